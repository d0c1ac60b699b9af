"""The close-up as a widget: pointing moves the pixel, and the filter's numbers can be changed."""

from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from nnviz.data.tables.blocks import block_text
from nnviz.errors import InputError
from nnviz.explain.close_up import CloseUp
from nnviz.explain.parts import Neuron, Weight
from nnviz.gui.panels.filter.layout import Layout, fitted, lay_out
from nnviz.gui.panels.filter.painting import paint
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.grids import ARROWS, cell_at, cell_box
from nnviz.gui.widgets.inline_editor import InlineEditor
from nnviz.gui.widgets.magnification import magnification
from nnviz.gui.widgets.number_table import next_cell, starts_a_number
from nnviz.gui.widgets.weight_editing import WeightDrag, paste_kernel, type_weight

Key = Qt.Key
OPENERS = Key.Key_Return, Key.Key_Enter, Key.Key_F2


class Figure(QWidget):
    view: CloseUp

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.is_filling = workspace, False
        self._drag: WeightDrag | None = None
        self.setAccessibleName("The calculation of one pixel")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_view(self, view: CloseUp, is_filling: bool) -> None:
        self.view, self.is_filling = view, is_filling
        self.update()

    @property
    def boxes(self) -> Layout:
        """Without the magnification."""
        view, factor = self.view, magnification(self)
        counts = view.layer.window.size, 1 if view.kernel is None else 2, len(view.calculation())
        boxes = lay_out(self.width() / factor, self.height() / factor, *counts)
        return boxes._replace(
            source=fitted(boxes.source, view.source.shape),
            result=fitted(boxes.result, view.result.shape),
        )

    def box_of(self, weight: Weight) -> QRectF:
        view, boxes, factor = self.view, self.boxes, magnification(self)
        if weight.source:
            cell = divmod(view.weights.index(weight), len(view.patch))
            box = cell_box(boxes.kernel, view.patch.shape, *cell)
        else:
            box = boxes.entries[[entry.weight for entry in view.calculation()].index(weight)]
        return QTransform.fromScale(factor, factor).mapRect(box)

    def part_at(self, point: QPointF) -> Neuron | Weight | None:
        view, boxes, point = self.view, self.boxes, point / magnification(self)
        if place := cell_at(point, boxes.source, view.source.shape):
            return view.neuron_at(view.spot_over(*place))
        if place := cell_at(point, boxes.result, view.result.shape):
            return view.neuron_at((int(place[0]), int(place[1])))
        if place := cell_at(point, boxes.kernel, view.patch.shape):
            return view.weights[int(place[0]) * len(view.patch) + int(place[1])]
        lines = zip(view.calculation(), boxes.entries, strict=True)
        return next((entry.weight for entry, box in lines if box.contains(point)), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.solid(theme.colors.card))
            painter.scale(factor := magnification(self), factor)
            paint(painter, self.view, self.boxes, self._workspace.lit, self.is_filling)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag and event.buttons() & Qt.MouseButton.LeftButton:
            self._drag.move(event.position())
        elif not self.is_filling:
            part = self.part_at(event.position())
            is_weight = isinstance(part, Weight)
            self.setToolTip("Double-click to type a number, or drag it up or down" * is_weight)
            self._workspace.hover(part)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            part, self._drag = self.part_at(event.position()), None
            self._workspace.select(part or self.view.map)
            if isinstance(part, Weight):
                self._drag = WeightDrag(self._workspace, part, event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._drag = None
        if isinstance(part := self.part_at(event.position()), Weight):
            self._type(part)

    def leaveEvent(self, event: QEvent) -> None:
        if not self.is_filling:
            self._workspace.hover(None)

    def event(self, event: QEvent) -> bool:
        # The window's shortcuts must leave alone pasting, and the keys that start a number.
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and self._is_ours(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        weight, weights = self._weight, self.view.weights
        if event.key() in ARROWS:
            self._move(*ARROWS[event.key()])
        elif event.key() in OPENERS and weights:
            self._type(weight or weights[0])
        elif weight and starts_a_number(event):
            self._type(weight).insert(event.text())
        elif event.matches(QKeySequence.StandardKey.Copy) and self.view.kernel is not None:
            QApplication.clipboard().setText(block_text(self.view.kernel))
            self._workspace.note("Copied the kernel.")
        elif event.matches(QKeySequence.StandardKey.Paste) and weights:
            try:
                paste_kernel(self._workspace, weights[:-1])
            except InputError as error:
                self._workspace.refuse(str(error))
        else:
            super().keyPressEvent(event)

    def _is_ours(self, event: QKeyEvent) -> bool:
        if event.matches(QKeySequence.StandardKey.Paste):
            data = QApplication.clipboard().mimeData()
            is_picture = data is not None and data.hasImage()  # That is for the network to read.
            return self.view.kernel is not None and not is_picture
        return self._weight is not None and starts_a_number(event)

    @property
    def _weight(self) -> Weight | None:
        """The selected one, if it is shown."""
        return next((each for each in self.view.weights if each == self._workspace.selected), None)

    def _move(self, down: int, right: int) -> None:
        """Among the filter's numbers if one is selected, and else among the pixels."""
        view = self.view
        if weight := self._weight:
            index = view.weights.index(weight) + down * len(view.patch) + right
            self._go_to(view.weights[min(max(index, 0), len(view.weights) - 1)])
        else:
            (row, column), (rows, columns) = view.spot, view.result.shape
            spot = min(max(row + down, 0), rows - 1), min(max(column + right, 0), columns - 1)
            self._go_to(view.neuron_at(spot))

    def _go_to(self, part: Neuron | Weight) -> None:
        self._workspace.select(part)
        self._workspace.hover(None)

    def _type(self, weight: Weight) -> InlineEditor:
        self._go_to(weight)
        editor = type_weight(self, self.box_of(weight), self._workspace, weight)
        editor.moved_on.connect(partial(self._move_on, weight))
        return editor

    def _move_on(self, weight: Weight, down: int, right: int) -> None:
        entries, size = self.view.weights[:-1], len(self.view.patch)
        if weight in entries and (down or right):
            row, column = next_cell((size, size), *divmod(entries.index(weight), size), down, right)
            self._go_to(entries[row * size + column])
