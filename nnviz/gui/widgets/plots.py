"""pyqtgraph, set up the way that every panel uses it."""

from collections.abc import Sequence
from typing import Any, Literal, cast
from weakref import WeakSet

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QGraphicsGridLayout,
    QGraphicsItem,
    QGraphicsRectItem,
    QGraphicsScene,
    QSizePolicy,
    QWidget,
)
from shiboken6 import isValid

from nnviz.explain.numbers import tick_text
from nnviz.gui.widgets import heat_maps, theme
from nnviz.gui.widgets.magnification import magnification
from nnviz.gui.widgets.plot_items import CACHED, Caption, Picture, Points

_SCENES: WeakSet[QGraphicsScene] = WeakSet()


def gather_changes() -> None:
    """Before the window is painted. Or each scene that has changed would have it painted again."""
    for scene in filter(isValid, list(_SCENES)):
        QApplication.sendPostedEvents(scene, QEvent.Type.MetaCall)


class Surface(pg.GraphicsView):  # type: ignore[misc]
    """A scene in the widget's own pixels, which reports the pointer and never pans or zooms."""

    resized = Signal()
    pointed = Signal(object)
    """The pointer's position, or None once it has left."""
    pressed = Signal(QPointF)
    dragged = Signal(QPointF)
    double_clicked = Signal(QPointF)

    factor = 1.0
    """Its magnification. Its size and the pointer's positions are given without that."""

    def __init__(self) -> None:
        super().__init__(background=theme.colors.card)
        _SCENES.add(self.scene())
        # Qt's index loses track of items that change size, and would later paint freed ones.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(60, 60)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._placed: list[QGraphicsItem] = []

    def place(self, item: Any) -> Any:
        """Add an item that lasts until `clear`."""
        self._placed.append(item)
        self.addItem(item)
        return item

    def marker(self, width: float) -> QGraphicsRectItem:
        """A frame for the part that is lit."""
        self.addItem(frame := QGraphicsRectItem())
        frame.setPen(theme.pen(theme.colors.ink, width))
        frame.setZValue(1)
        return frame

    def clear(self) -> None:
        while self._placed:
            self.removeItem(self._placed.pop())

    def size(self) -> QSize:
        return QWidget.size(self) / self.factor

    def width(self) -> int:
        return self.size().width()

    def height(self) -> int:
        return self.size().height()

    def updateMatrix(self, propagate: bool = True) -> None:
        self.setSceneRect(self.range)
        self.setTransform(QTransform.fromScale(self.factor, self.factor))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() != QEvent.Type.StyleChange:
            return
        if self.factor != magnification(self):
            self.resizeEvent(QResizeEvent(self.size(), self.size()))
        if self.backgroundBrush().color().name() != theme.colors.card:
            self.setBackground(theme.colors.card)
            for item in self.scene().items():
                _recolor(item)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.factor = magnification(self)
        super().resizeEvent(event)
        if event is not None:
            self.resized.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        held = event.buttons() & Qt.MouseButton.LeftButton
        (self.dragged if held else self.pointed).emit(event.position() / self.factor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit(event.position() / self.factor)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        self.double_clicked.emit(event.position() / self.factor)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: Literal["left", "bottom"]) -> None:
        super().__init__(side, pen=pg.mkPen(theme.colors.line), textPen=theme.colors.muted)
        self.setStyle(tickFont=theme.font(theme.TYPE), maxTickLevel=0, tickLength=0, tickAlpha=255)
        self.setStyle(hideOverlappingLabels=False, tickTextOffset=5)
        self.enableAutoSIPrefix(False)
        self.setCacheMode(CACHED)
        self.setWidth(42) if side == "left" else self.setHeight(21)

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [tick_text(value) for value in values]

    def set_ticks(self, ticks: list[list[tuple[Any, str]]] | None) -> None:
        """None leaves them to pyqtgraph. Setting them redraws the axis, so only a change does."""
        if ticks != self._tickLevels:
            self.setTicks(ticks)

    def name(self, text: str) -> None:
        self.setLabel(text.replace("&", "&amp;").replace("<", "&lt;"))
        self.label.setFont(theme.font(theme.TYPE))
        self.resizeEvent()  # Centers it.
        self.setWidth(60) if self.orientation == "left" else self.setHeight(38)

    def name_briefly(self, text: str) -> None:
        """For a short name beside short numbers."""
        self.name(text)
        self.setWidth(34) if self.orientation == "left" else self.setHeight(33)


class Plot(Surface):
    """Axes whose ranges are set by the panel."""

    def __init__(self) -> None:
        super().__init__()
        self.left, self.bottom = Axis("left"), Axis("bottom")
        # A PlotItem would do too, but it builds a whole form of settings that nobody sees.
        self.plot, self.box = pg.GraphicsWidget(), pg.ViewBox(enableMenu=False)
        self.frame = QGraphicsGridLayout(self.plot)
        self.frame.setSpacing(0)
        self.frame.setContentsMargins(0, 8, 12, 0)
        for item, cell in ((self.left, (0, 0)), (self.box, (0, 1)), (self.bottom, (1, 1))):
            self.frame.addItem(item, *cell)
        for axis in (self.left, self.bottom):
            axis.linkToView(self.box)
        self.box.setZValue(1)  # Over the grid lines.
        self.box.disableAutoRange()
        self.plot.setZValue(-1)
        self.setCentralItem(self.plot)
        self.resized.connect(self._follow_magnification)
        self.box.sigResized.connect(self._fit_to_box)

    def backdrop(self) -> Picture:
        """A picture that fills the plot, behind all else."""
        picture = Picture(self.box.rect(), smooth=True)
        picture.setParentItem(self.box)
        picture.setZValue(-2)
        return picture

    def keep_square(self) -> None:
        """For a plane, on every change of size. Or a circle would look like an ellipse."""
        left, top, right, bottom = cast(tuple[float, ...], self.frame.getContentsMargins())
        across = self.left.maximumWidth() + left + right
        down = self.bottom.maximumHeight() + top + bottom
        side = min(self.width() - across, self.height() - down)
        whole = QRectF(0, 0, side + across, side + down)
        whole.moveCenter(QPointF(self.width(), self.height()) / 2)
        self.plot.setGeometry(QRectF(whole.toRect()))

    def _fit_to_box(self) -> None:
        for item in self.box.childItems():
            if isinstance(item, Points | Picture):
                item.setRect(self.box.rect())

    def _follow_magnification(self) -> None:
        self.left.setTickDensity(1.3 / self.factor)
        self.bottom.setTickDensity(1 / self.factor)

    def show_range(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        if self.box.viewRange() != [list(x), list(y)]:
            self.box.setRange(xRange=x, yRange=y, padding=0)
            for item in self.box.childItems():
                item.update()

    def to_data(self, position: QPointF) -> tuple[float, float]:
        point = self.box.mapSceneToView(position)
        return point.x(), point.y()

    def to_widget(self, x: float, y: float) -> QPointF:
        return QPointF(self.box.mapViewToScene(QPointF(x, y)))


def _recolor(item: Any) -> None:
    def renewed(tool: Any) -> Any:
        tool.setColor(theme.renewed(tool.color()))
        return tool

    if isinstance(item, Axis):
        item.setPen(theme.colors.line)
        item.setTextPen(theme.colors.muted)
    elif isinstance(item, Caption):
        item.color = theme.renewed(QColor(item.color)).name()
        item.update()
    elif isinstance(item, QGraphicsRectItem):
        item.setPen(renewed(item.pen()))
        item.setBrush(renewed(item.brush()))


def tiled(tiles: NDArray[np.uint8], columns: int, gap: int, color: str = "") -> NDArray[np.uint8]:
    """Lay RGBA tiles of one size out in rows, with a color between them: by default the card's."""
    count, height, width, _ = tiles.shape
    rows = -(-count // columns)
    blank = np.array(heat_maps.rgba(color or theme.colors.card), np.uint8).view(np.uint32)
    cells = np.full((rows * columns, height + gap, width + gap), blank)
    cells[:count, :height, :width] = tiles.view(np.uint32)[..., 0]
    by_row = cells.reshape(rows, columns, height + gap, width + gap).swapaxes(1, 2)
    return by_row.reshape(rows * (height + gap), -1, 1).copy().view(np.uint8)
