"""One weight matrix as numbers, to read, type and paste."""

from PySide6.QtCore import QEvent, QModelIndex, QRectF, Qt
from PySide6.QtGui import QColor

from nnviz.data.inputs import Text
from nnviz.errors import InputError
from nnviz.explain.analysis import listings
from nnviz.explain.layers.explainer import MatrixLabels
from nnviz.explain.numbers import number_text, weight_scale
from nnviz.explain.parts import (
    Part,
    Weight,
    WeightMatrix,
    WholeLayer,
    exists,
    lights_up,
    lit_weights,
)
from nnviz.explain.symbols.terms import formula, words
from nnviz.explain.symbols.writing import DIGITS
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import heat_maps, theme, weight_editing
from nnviz.gui.widgets.card import Choice, button, label, show_text
from nnviz.gui.widgets.inline_editor import InlineEditor
from nnviz.gui.widgets.number_table import NumberTable
from nnviz.gui.widgets.panel import Panel, Place, Side


class MatrixPanel(Panel):
    """It shows the matrix that was pointed at last, or that of the stage just stepped to."""

    name = "Matrix"
    places = (
        Place(Mode.FORMULAS, Side.BELOW, 3, presented=False),
        Place(Mode.STEPS, Side.RIGHT, 3, presented=False),
    )
    rest = 0.1

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        workspace = desk.workspace
        self.layer, self._scale = 1, 1.0
        self._passed_over: Part | None = None
        """What was selected before the stage changed."""
        self._project, self._notation = workspace.project, workspace.notation
        self.table = NumberTable(self, "Weights as numbers")
        self.table.setToolTip("Type over a weight, or paste a whole matrix from a spreadsheet")
        self.choice = Choice("Which matrix", self._choose)
        self._labels: MatrixLabels
        self.absence = label("", "remark", wraps=True)
        self.absence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = (
            button("Copy", self.copy, "Copy the whole matrix", "link"),
            button("Paste", self.table.paste, "Paste a whole matrix", "link"),
        )
        self.header.setSpacing(2)
        self.header.add(*self.buttons, self.choice)
        self.key = label("", "remark", shrinks=True)
        self.body.add((self.table, 1), (self.absence, 1), self.key)
        self.table.entered.connect(lambda index: workspace.hover(self._weight(index)))
        self.table.viewportEntered.connect(lambda: workspace.hover(None))
        self.table.selectionModel().currentChanged.connect(self._select)

    def refresh(self) -> None:
        workspace = self.workspace
        architecture, lit = workspace.project.architecture, workspace.lit
        staged = self._layer_of_stage()
        subject = workspace.project, workspace.notation, lit, staged
        if not self.shown.differs("all", *subject, self.factor):
            return
        self._project, self._notation = workspace.project, workspace.notation
        if self.shown.differs("stage", staged) and staged:
            self.layer, self._passed_over = staged, lit
        elif lit != self._passed_over:
            self._passed_over = None
        block = None if self._passed_over else lit_weights(lit, architecture)
        b = self.layer = block[0] if block else min(self.layer, architecture.depth)
        self._scale = weight_scale(workspace.project.network)
        self.choice.offer([(each, f"Layer {each}") for each in range(1, architecture.depth + 1)], b)
        try:
            self._labels = self._notation.matrix_labels(b)
        except InputError as error:
            self.readout.say(())
            self.table.show_cells((0, 0))
            self._show_words(absence=str(error))
            return
        self.readout.say(formula(self._notation.matrix(b), words(f"  {self._notation.shape(b)}")))
        rows, columns = architecture.shapes[b - 1]
        self.table.show_cells(
            (columns, rows) if self._notation.splits(self.layer) else (rows, columns)
        )
        # Only now may the table come into view, or it would ask for the cells of its old shape.
        self._show_words(key=self._labels.key)
        if block and self.shown.differs("lit", lit) and not self.table.underMouse():
            first = Weight(b, block[1][0] if len(block[1]) == 1 else 1, block[2][0])
            if exists(first, architecture):
                self.table.scrollTo(self.table.model().index(*self._notation.cell_of(first)))

    def listing(self) -> listings.Listing | None:
        return listings.of_weights(self.workspace.project)

    def leaveEvent(self, event: QEvent) -> None:
        self.workspace.hover(None)

    def text(self, row: int, column: int) -> str:
        value = self._value(row, column)
        return number_text(value, DIGITS - (abs(value) < 0.001))  # Its zeros take room too.

    def color(self, row: int, column: int) -> QColor:
        weight, lit = self._notation.weight_at(self.layer, row, column), self.workspace.lit
        if not isinstance(lit, WeightMatrix) and lights_up(weight, lit, self._project.architecture):
            return QColor(theme.colors.glow)
        return heat_maps.signed_color(
            0.55 * min(max(self._value(row, column) / self._scale, -1), 1)
        )

    def row_name(self, row: int) -> str:
        return self._name(row, 0, of_target=self._notation.splits(self.layer))

    def column_name(self, column: int) -> str:
        return self._name(0, column, of_target=not self._notation.splits(self.layer))

    def open_editor(self, row: int, column: int, over: QRectF) -> InlineEditor:
        weight = self._notation.weight_at(self.layer, row, column)
        return weight_editing.type_weight(self.table, over, self.workspace, weight)

    def copy(self) -> None:
        weight_editing.copy_matrix(self.workspace, self.layer)

    def paste(self, row: int, column: int) -> None:
        at = self._notation.weight_at(self.layer, row, column)
        weight_editing.paste_matrix(self.workspace, self.layer, at)

    def _layer_of_stage(self) -> int | None:
        """The layer whose weights the stage uses. A δ comes back through those of the next."""
        stepper, architecture = self.desk.stepper, self.workspace.project.architecture
        if self.workspace.mode is not Mode.STEPS:
            return None
        stage = stepper.stage
        b = min(stage.layer + (stage.kind == "delta"), architecture.depth)
        b = {"input": 1, "update": self.workspace.focus.layer}.get(stage.kind, b)
        return b if b in architecture.weighted else None

    def _choose(self, b: int) -> None:
        self.layer, self._passed_over = b, None
        self.shown.differs("all")  # The table needs its new shape even if the selection stays.
        has_weights = self._project.network.weights[b - 1].size
        self.workspace.select(WeightMatrix(b) if has_weights else WholeLayer(b))
        self.refresh()

    def _show_words(self, key: str = "", absence: str = "") -> None:
        show_text(self.key, key)
        show_text(self.absence, absence)
        for each in (self.table, *self.buttons):
            each.setVisible(not absence)

    def _name(self, row: int, column: int, of_target: bool) -> str:
        weight, labels = self._notation.weight_at(self.layer, row, column), self._labels
        text, layer = self._project.data.input, self._project.architecture.layers[self.layer - 1]
        if layer.embeds and isinstance(text, Text) and not of_target:
            return f"{weight.source}: {text.symbols[weight.source]}"
        return labels.target(weight.target) if of_target else labels.source(weight.source)

    def _value(self, row: int, column: int) -> float:
        weight = self._notation.weight_at(self.layer, row, column)
        return weight.among(self._project.network.weights)

    def _weight(self, index: QModelIndex) -> Weight:
        return self._notation.weight_at(self.layer, index.row(), index.column())

    def _select(self, index: QModelIndex) -> None:
        if index.isValid():
            self.workspace.select(self._weight(index))
