"""The canvas: the diagram, with pointing, clicking, scrolling and dropping."""

from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu

from nnviz.data.numerals import read_whole_number
from nnviz.document import edits, surgery
from nnviz.engine.activations import ACTIVATIONS
from nnviz.errors import InputError
from nnviz.explain.parts import InputStage
from nnviz.gui import pieces
from nnviz.gui.canvas.diagram_view import DiagramView
from nnviz.gui.canvas.heads import Control, control_at
from nnviz.gui.canvas.overlay import Landing
from nnviz.gui.inline_editor import InlineEditor
from nnviz.gui.pieces import Piece, PieceData
from nnviz.gui.workspace import Workspace

WHEEL_NOTCH = 120


class Canvas(DiagramView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setAccessibleName("Network diagram")
        self.setAcceptDrops(True)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._wheel = 0

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.workspace.hover(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point = self.scene.to_diagram(event.position())
        part = self.diagram.part_at(*point)
        if control := control_at(self.diagram, *point):
            self._operate(control)
        elif isinstance(part, InputStage):
            scales = self.workspace.project.preprocessing.scales
            self.workspace.edit("Scaling", edits.set_scaling, not scales)
        else:
            self.workspace.select(part)

    def wheelEvent(self, event: QWheelEvent) -> None:
        column = self.diagram.nearest_column(self.scene.to_diagram(event.position())[0])
        if column.scrolls:
            self._wheel -= 2 * event.angleDelta().y()
            rows = int(self._wheel / WHEEL_NOTCH)
            self._wheel -= rows * WHEEL_NOTCH
            self.scroll_layer(column.layer, rows)
            self._point_at(event.position())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        # A senseless drop is accepted too, or Qt would swallow it before its reason is shown.
        if found := self._piece_and_place(event):
            event.acceptProposedAction()
            if self.landing is None or self.landing[:2] != found:
                try:
                    self.landing = Landing(
                        *found, pieces.preview(*found, self.workspace.project), False
                    )
                except InputError as error:
                    self.landing = Landing(*found, str(error), True)
            self.pointer = event.position()
            self.update()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.landing = self.pointer = None
        self.update()

    def dropEvent(self, event: QDropEvent) -> None:
        self.dragLeaveEvent(QDragLeaveEvent())
        if found := self._piece_and_place(event):
            event.acceptProposedAction()
            pieces.drop(*found, self.workspace)

    def _piece_and_place(self, event: QDropEvent) -> tuple[Piece, int] | None:
        data = event.mimeData()
        if not isinstance(data, PieceData):
            return None
        x, _ = self.scene.to_diagram(event.position())
        return data.piece, pieces.place_at(data.piece, self.diagram, x)

    def _point_at(self, position: QPointF) -> None:
        point = self.scene.to_diagram(position)
        self.pointer, part = position, self.diagram.part_at(*point)
        clickable = control_at(self.diagram, *point) or isinstance(part, InputStage)
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor
        )
        self.workspace.hover(part)
        if part:
            self.update()

    def _operate(self, control: Control) -> None:
        b = control.layer
        column = self.diagram.columns[b]
        head = self.scene.transform.mapRect(QRectF(*column.head))
        match control.kind:
            case "up" | "down":
                self.scroll_layer(b, len(column.shown) * (1 if control.kind == "down" else -1))
            case "more":
                pieces.drop(Piece("neuron"), b, self.workspace)
            case "fewer":
                self.workspace.edit("Remove a neuron", surgery.set_width, b, column.width - 1)
            case "width":
                InlineEditor(self, head, str(column.width), partial(self._type_width, b))
            case "activation":
                menu = QMenu(self)
                menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
                for name, activation in ACTIVATIONS.items():
                    use = partial(pieces.drop, Piece("activation", name), b, self.workspace)
                    menu.addAction(activation.label, use)
                menu.popup(self.mapToGlobal(head.bottomLeft().toPoint()))

    def _type_width(self, layer: int, text: str) -> None:
        width = read_whole_number(text, "A layer's width")
        self.workspace.apply(f"Set the width of layer {layer}", surgery.set_width, layer, width)
