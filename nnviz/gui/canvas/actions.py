"""Every edit of the canvas as an action, for the keyboard, the menu bar and the context menu."""

from collections.abc import Callable
from functools import partial
from math import prod

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QAction

from nnviz.data.features import check_degree, feature_count
from nnviz.data.numerals import read_whole_number
from nnviz.document import edits, surgery
from nnviz.document.surgery.ready_blocks import READY_BLOCKS
from nnviz.document.surgery.settings import check_activation, step_count
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.layers import KINDS
from nnviz.engine.layers.dense import Layer
from nnviz.errors import InputError
from nnviz.explain.blocks import blocks_around
from nnviz.explain.layers.tiles import TILES
from nnviz.explain.parts import (
    Channel,
    InputStage,
    Neuron,
    Softmax,
    Weight,
    WeightMatrix,
    WholeLayer,
)
from nnviz.gui.canvas import pieces
from nnviz.gui.canvas.diagram_view import DiagramView
from nnviz.gui.canvas.pieces import Piece, removal
from nnviz.gui.dialogs.layer_settings import LayerSettings
from nnviz.gui.widgets import weight_editing
from nnviz.gui.widgets.card import add_action, add_choice, passing_menu
from nnviz.gui.widgets.inline_editor import InlineEditor

LISTED_DEGREES = 8


class CanvasActions:
    """They apply to what is selected, and their keys work while the canvas has the focus."""

    def __init__(self, view: DiagramView) -> None:
        self._view, self._workspace = view, view.workspace
        self.more = self.add("Add a neuron or filter", partial(self.grow, 1), "+", "=")
        self.fewer = self.add("Remove the last neuron or filter", partial(self.grow, -1), "-")
        self.type = self.add(
            "Edit the selected layer or weight…", self.type_value, "Return", "Enter", "F2"
        )
        self.delete = self.add("Remove", self._remove, "Del", "Backspace")
        self.delete_block = self.add("Remove the block", self._remove_block, "Shift+Del")
        self.freeze = self.add("Freeze up to this layer, or unfreeze", self._freeze, "F")
        self.inserts: dict[Piece, QAction] = {}
        for name, tile in TILES.items():
            if name in KINDS and KINDS[name].embeds:
                continue
            piece, keys = pieces.layer_piece(name), [tile.key]
            what = (KINDS.get(name) or READY_BLOCKS[name]).label.lower()
            if name == Layer.name:
                what, keys = "a layer", [*keys, "Ins"]
            insert = partial(pieces.drop, piece, self._workspace)
            self.inserts[piece] = self.add(f"Insert {what}", insert, *keys)
        self.left = self.add("Move the layer left", partial(self._move, -1), "Ctrl+Left")
        self.right = self.add("Move the layer right", partial(self._move, 1), "Ctrl+Right")
        self.activation = self.add("Activation…", self.choose_activation, "A")
        self.softmax = self.add("Softmax on or off", self._toggle_softmax, "S")
        self.stage = self.add("Polynomial features and scaling…", self.choose_stage, "P")
        self.copy = self.add("Copy the matrix", self._copy, "Ctrl+C")
        self.paste = self.add("Paste a matrix", self._paste)
        self.groups = (
            [self.more, self.fewer, self.type, self.delete, self.delete_block],
            list(self.inserts.values()),
            [self.left, self.right, self.activation, self.softmax, self.stage, self.freeze],
            [self.copy],
        )

    def add(self, text: str, run: Callable[[], object], *keys: str) -> QAction:
        action = add_action(self._view, text, run, *keys)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        return action

    def for_selection(self) -> list[QAction]:
        project = self._workspace.project
        layers = project.architecture.layers
        inserts = [action for piece, action in self.inserts.items() if piece.suits(project.data)]
        ends = [] if project.data.input.is_text else [self.softmax, self.stage]
        match self._workspace.selected:
            case Weight():
                return [self.type, self.delete, self.copy, self.paste]
            case WeightMatrix():
                return [*inserts, self.copy, self.paste]
            case Softmax():
                return [self.delete]
            case InputStage():
                return [self.stage]
            case Neuron(b) | Channel(b) | WholeLayer(b):
                hidden = 0 < b < project.architecture.depth
                resizes = surgery.is_resizable(project, project.architecture.origin(b))
                is_whole = isinstance(self._workspace.selected, WholeLayer)
                offered = {
                    self.delete: hidden if is_whole else resizes,
                    self.delete_block: bool(blocks_around(project.architecture, b)),
                    self.more: resizes,
                    self.type: resizes or hidden,
                    self.activation: b > 0 and layers[b - 1].has_activation,
                    **dict.fromkeys(inserts, True),
                    self.left: hidden and b > 1,
                    self.right: hidden and b < project.architecture.depth - 1,
                    self.softmax: b == project.architecture.depth and bool(ends),
                    self.stage: b == 0 and bool(ends),
                    self.freeze: hidden,
                }
                return [action for action, applies in offered.items() if applies]
        return [*inserts, *ends]

    def grow(self, by: int) -> None:
        """For a selected weight, this nudges the weight."""
        workspace, b = self._workspace, self._layer
        own, layers = pieces.selected_layer(workspace), workspace.project.architecture.layers
        if isinstance(workspace.selected, Weight):
            weight_editing.nudge_weight(workspace, workspace.selected, by)
        elif own and (name := layers[own - 1].count_field):
            workspace.edit(f"Change the {name} of layer {own}", step_count, own, by)
        elif by > 0:
            pieces.drop(Piece("neuron"), workspace)
        else:
            last = Neuron(b, workspace.project.architecture.widths[b])
            workspace.edit(*removal(last, workspace.project))

    def type_value(self) -> None:
        view, workspace, b = self._view, self._workspace, self._layer
        view.labels_selection = False
        view.show_drag(None, None)
        if isinstance(workspace.selected, Weight):
            over = QRectF(view.place_of(workspace.selected), QRectF().size())
            weight_editing.type_weight(view, over, workspace, workspace.selected)
            return
        if b and not isinstance(workspace.project.architecture.layers[b - 1], Layer):
            LayerSettings(view.desk, view, b).open_beside(self._head_on_screen(b))
            return

        def commit(text: str) -> None:
            width = read_whole_number(text, "A layer's width")
            workspace.apply(f"Set the width of layer {b}", surgery.set_width, b, width)

        width = prod(workspace.project.architecture.output_shapes[b].row)
        InlineEditor(view, self._head(b), str(width), commit, workspace)

    def choose_activation(self) -> None:
        b = max(pieces.usual_place(Piece("activation"), self._workspace), 1)
        layer = self._workspace.project.architecture.layers[b - 1]
        try:
            check_activation(layer)
        except InputError as error:
            self._workspace.refuse(str(error))
            return
        menu = passing_menu(self._view)
        for name, activation in ACTIVATIONS.items():
            use = partial(pieces.drop, Piece("activation", name), self._workspace, b)
            add_choice(menu, activation.label, use, name == layer.activation)
        menu.popup(self._head_on_screen(b).bottomLeft())

    def choose_stage(self) -> None:
        workspace, menu = self._workspace, passing_menu(self._view)
        data, preprocessing = workspace.project.data, workspace.project.preprocessing
        if data.input.is_text:
            workspace.refuse("Polynomial features and scaling are for numbers, and not for text.")
            return
        for degree in range(1, max(LISTED_DEGREES, preprocessing.degree + 1) + 1):
            count = feature_count(data.inputs, degree) + 1
            text = f"Degree {degree}: {count:,} features with the constant"
            text = text if degree > 1 else "No polynomial features"
            use = partial(workspace.edit, f"Use degree {degree}", surgery.set_degree, degree)
            add_choice(menu, text, use, degree == preprocessing.degree)
            try:
                check_degree(data.inputs, degree)
            except InputError:
                break  # The first that is too large stays listed, to show why.
        if data.input.names:
            menu.addSeparator()
            scales = preprocessing.scales
            switch = partial(workspace.edit, "Scaling", edits.set_scaling, not scales)
            add_choice(menu, "Scale the inputs (restarts training)", switch, scales)
        menu.popup(self._head_on_screen(0).bottomLeft())

    @property
    def _layer(self) -> int:
        return pieces.usual_place(Piece("neuron"), self._workspace)

    def _head(self, b: int) -> QRectF:
        return self._view.scene.transform.mapRect(QRectF(*self._view.diagram.columns[b].head))

    def _head_on_screen(self, b: int) -> QRect:
        return self._head(b).toRect().translated(self._view.mapToGlobal(QPoint()))

    def _remove(self) -> None:
        self._workspace.edit(*removal(self._workspace.selected, self._workspace.project))

    def _remove_block(self) -> None:
        workspace, b = self._workspace, pieces.selected_layer(self._workspace) or 0
        if blocks := blocks_around(workspace.project.architecture, b):
            first, last, name = blocks[-1].first, blocks[-1].last, blocks[-1].name
            workspace.edit(f"Remove {name.lower()}", surgery.remove_layers, first, last)
        else:
            workspace.refuse(
                "Select a layer inside a block first. A block is the layers that a skip "
                "connection jumps over."
            )

    def _freeze(self) -> None:
        """Without a selection it freezes all layers but the last. A second time unfreezes them."""
        project, b = self._workspace.project, pieces.selected_layer(self._workspace)
        most, frozen = project.architecture.depth - 1, project.settings.frozen
        count = (frozen or most) if b is None else min(b, most)
        pieces.freeze(self._workspace, 0 if count == frozen else count)

    def _move(self, by: int) -> None:
        b = self._layer
        if self._workspace.edit("Move a layer", surgery.move_layer, b, b + by):
            self._workspace.select(WholeLayer(b + by))

    def _toggle_softmax(self) -> None:
        on = not self._workspace.project.architecture.softmax
        self._workspace.edit(f"Turn softmax {'on' if on else 'off'}", surgery.set_softmax, on)

    def _copy(self) -> None:
        weight_editing.copy_matrix(self._workspace, self._workspace.focus.layer)

    def _paste(self) -> None:
        selected = self._workspace.selected
        at = selected if isinstance(selected, Weight) else None
        try:
            weight_editing.paste_matrix(self._workspace, self._workspace.focus.layer, at)
        except InputError as error:
            self._workspace.refuse(str(error))
