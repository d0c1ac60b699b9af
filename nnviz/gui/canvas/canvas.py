"""The canvas: the diagram, with pointing, clicking, dragging, dropping and the arrow keys."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from nnviz.errors import InputError
from nnviz.explain.blocks import Block, blocks_around
from nnviz.explain.diagram import navigation
from nnviz.explain.parts import InputStage, Neuron, Part, Weight, WeightMatrix, WholeLayer
from nnviz.gui.canvas import pieces
from nnviz.gui.canvas.actions import CanvasActions
from nnviz.gui.canvas.diagram_view import DiagramView
from nnviz.gui.canvas.gestures import DragOff, Gesture, MoveLock, Pan, gesture_for
from nnviz.gui.canvas.heads import Control, control_at
from nnviz.gui.canvas.overlay import Landing
from nnviz.gui.canvas.pieces import Piece, PieceData
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets.card import passing_menu
from nnviz.gui.widgets.inline_editor import InlineEditor

WHEEL_NOTCH, PAN_STEP = 120, 60
Key, Cursor = Qt.Key, Qt.CursorShape
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}


class Canvas(DiagramView):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setAccessibleName("Network diagram")
        self.setAcceptDrops(True)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.edits = CanvasActions(self)
        self._in_or_out = self.edits.add(
            "Switch between a feature map and its pixels", self._go_in_or_out, "M"
        )
        self._close = self.edits.add("Close the block", self._close_selected, "Q")
        self._wheel, self._has_moved = 0, False
        self._pressed_at: QPointF | None = None
        self._gesture: Gesture | None = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at, self.labels_selection = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, start = event.position(), self._pressed_at
        if start is None:
            if not isinstance(QApplication.focusWidget(), InlineEditor):
                self._point_at(point)
            return
        self._drop_outdated_gesture()
        is_far = (point - start).manhattanLength() >= QApplication.startDragDistance()
        if is_far and not self._gesture:
            self._gesture = gesture_for(self, self._part_at(start), start)
        if self._gesture:
            self.pointer = point
            self._gesture.move(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._pressed_at is None:
            return
        self._drop_outdated_gesture()
        gesture, start = self._gesture, self._pressed_at
        self._gesture = self._pressed_at = None
        if gesture is None:
            self._click(start)
        elif isinstance(gesture, DragOff | MoveLock):
            gesture.finish()
        self.workspace.hover(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._has_moved:
            return  # The first click has put something else under the pointer.
        if isinstance(part := self._part_at(event.position()), Weight):
            self.workspace.select(part)
            self.edits.type_value()
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.workspace.hover(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.pointer and not self._gesture:  # What it pointed at has moved away.
            self.leaveEvent(event)
        super().resizeEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        where = QPointF(event.pos())
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.workspace.select(self._part_at(where))
        elif self.workspace.selected:
            where = self.place_of(self.workspace.selected)
        menu = passing_menu(self)
        menu.addActions(self.edits.for_selection())
        if navigation.in_or_out(self.workspace.selected, self.diagram.architecture):
            menu.addAction(self._in_or_out)
        if self._selected_block():
            menu.addAction(self._close)
        menu.popup(self.mapToGlobal(where.toPoint()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Over a wide layer the wheel scrolls its neurons. Elsewhere, or with Ctrl, it zooms."""
        x, turn = self.scene.to_diagram(event.position())[0], event.angleDelta().y()
        column = self.diagram.nearest_column(x)
        zooms = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if column.scrolls and abs(x - column.x) < column.head.width and not zooms:
            self._wheel -= 2 * turn
            rows = int(self._wheel / WHEEL_NOTCH)
            self._wheel -= rows * WHEEL_NOTCH
            self.scroll_layer(column.layer, rows)
        else:
            self.zoom_by(1.15 ** (turn / WHEEL_NOTCH), event.position())
        self._point_at(event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        workspace, architecture = self.workspace, self.workspace.project.architecture
        if event.key() == Key.Key_Escape and (self._gesture or workspace.selected):
            self._cancel_gesture() if self._gesture else workspace.select(None)
        elif event.key() in ARROWS:
            right, down = ARROWS[Key(event.key())]
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.pan(QPointF(-PAN_STEP * right, -PAN_STEP * down))
                return
            has_stage, part = self.diagram.stage is not None, workspace.selected
            if passage := self.passage:
                count = len(passage.characters)
                self._select_by_key(navigation.in_text(part, right, down, architecture, count))
            elif right:
                self._select_by_key(navigation.beside(part, right, architecture, has_stage))
            else:
                self._select_by_key(navigation.below(part, down, architecture))
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDropEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDropEvent) -> None:
        # A senseless drop is accepted too, or Qt would swallow it before its reason is shown.
        if found := self._piece_and_place(event):
            event.acceptProposedAction()
            landing = self.landing
            if landing is None or landing[:2] != found:
                try:
                    landing = Landing(*found, pieces.preview(*found, self.workspace.project), False)
                except InputError as error:
                    landing = Landing(*found, str(error), True)
            self.show_drag(landing, event.position())

    def dragLeaveEvent(self, event: QEvent) -> None:
        self.show_drag(None, None)

    def dropEvent(self, event: QDropEvent) -> None:
        self.show_drag(None, None)
        if found := self._piece_and_place(event):
            event.acceptProposedAction()
            self.setFocus()
            pieces.drop(found[0], self.workspace, place=found[1])
            self.refresh()
            self.open_layers(found[1])

    def _select_by_key(self, part: Part) -> None:
        self.labels_selection = True
        self.workspace.hover(None)
        self._select(part)

    def _select(self, part: Part | None) -> None:
        """In a text, a neuron also chooses its position."""
        if isinstance(part, Neuron) and self.passage and (probe := self.workspace.probe):
            position = self.diagram.columns[part.layer].place_of(part.index) - 1
            self.workspace.follow(probe.at(position))
        self.workspace.select(part)

    def _go_in_or_out(self) -> None:
        if part := navigation.in_or_out(self.workspace.selected, self.diagram.architecture):
            self._select_by_key(part)

    def _selected_block(self) -> Block | None:
        b = pieces.selected_layer(self.workspace) or 0
        return next(reversed(blocks_around(self.diagram.architecture, b)), None)

    def _close_selected(self) -> None:
        if block := self._selected_block():
            self.close_block(block)

    def _is_on_card(self, position: QPointF) -> bool:
        return self.diagram.card_at(*self.scene.to_diagram(position)) is not None

    def _piece_and_place(self, event: QDropEvent) -> tuple[Piece, int] | None:
        data = event.mimeData()
        if not isinstance(data, PieceData):
            return None
        x, _ = self.scene.to_diagram(event.position())
        return data.piece, pieces.place_at(data.piece, self.diagram, x)

    def _part_at(self, position: QPointF) -> Part | None:
        if self.lock_at(position):
            return None
        part = self.diagram.part_at(*self.scene.to_diagram(position))
        if isinstance(part, WeightMatrix):
            return self.workspace.notation.matrix(part.layer).part
        return part

    def _control_at(self, position: QPointF) -> Control | None:
        return control_at(self.diagram, self.workspace.project, *self.scene.to_diagram(position))

    def _point_at(self, position: QPointF) -> None:
        self.labels_selection = False
        self.pointer, part = position, self._part_at(position)
        if self.lock_at(position):
            self.setCursor(Cursor.SizeHorCursor)
        elif (
            self._control_at(position) or self._is_on_card(position) or isinstance(part, InputStage)
        ):
            self.setCursor(Cursor.PointingHandCursor)
        elif self.diagram.is_pixel(part):
            self.setCursor(Cursor.CrossCursor)
        else:
            self.setCursor(Cursor.SizeVerCursor if isinstance(part, Weight) else Cursor.ArrowCursor)
        self.workspace.hover(part)
        self.update()

    def _click(self, position: QPointF) -> None:
        control, part = self._control_at(position), self._part_at(position)
        self._has_moved = self._is_on_card(position) or bool(control and control.kind == "close")
        if control and control.kind == "close":
            self.close_block(blocks_around(self.diagram.architecture, control.layer)[-1])
            return
        if isinstance(part, WholeLayer) and self._has_moved:
            self.open_layers(part.layer)
        if control and control.kind in ("up", "down"):
            page = len(self.diagram.columns[control.layer].shown)
            self.scroll_layer(control.layer, page if control.kind == "down" else -page)
            return
        self._select(WholeLayer(control.layer) if control else part)
        match control.kind if control else part:
            case "more":
                self.edits.grow(1)
            case "fewer":
                self.edits.grow(-1)
            case "width":
                self.edits.type_value()
            case "activation":
                self.edits.choose_activation()
            case InputStage():
                self.edits.choose_stage()

    def _drop_outdated_gesture(self) -> None:
        """A key can change the network in mid-drag, and take away what is being dragged."""
        if self.shown.differs("dragged", self.workspace.project.architecture) and self._gesture:
            self._gesture = Pan(self, self.pointer or QPointF())
            self.show_drag(None, None)

    def _cancel_gesture(self) -> None:
        self._gesture = self._pressed_at = None
        self.show_drag(None, None)
