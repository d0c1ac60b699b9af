"""pyqtgraph, set up the way that every panel uses it."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem, QGraphicsScene, QSizePolicy, QWidget

from nnviz.explain.formulas.terms import Formula
from nnviz.explain.numbers import tick_text
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.magnification import magnification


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
        # Qt's index loses track of items that change size, and would later paint freed ones.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(60, 60)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._placed: list[QGraphicsItem] = []

    def place(self, item: Any) -> Any:
        """Add an item that lasts until `clear`."""
        self._placed.append(item)
        self.addItem(item)
        return item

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
        self.setStyle(tickFont=theme.font(11), maxTickLevel=0, tickLength=0, tickAlpha=255)
        self.setStyle(hideOverlappingLabels=False, tickTextOffset=5)
        self.enableAutoSIPrefix(False)
        self.setWidth(38) if side == "left" else self.setHeight(19)

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [tick_text(value) for value in values]

    def set_ticks(self, ticks: list[list[tuple[Any, str]]] | None) -> None:
        """None leaves them to pyqtgraph. Setting them redraws the axis, so only a change does."""
        if ticks != self._tickLevels:
            self.setTicks(ticks)

    def name(self, text: str) -> None:
        self.setLabel(text.replace("&", "&amp;").replace("<", "&lt;"))
        self.label.setFont(theme.font(11))
        self.setWidth(54) if self.orientation == "left" else self.setHeight(34)


class Plot(Surface):
    """Axes whose ranges are set by the panel."""

    def __init__(self) -> None:
        super().__init__()
        self.left, self.bottom = Axis("left"), Axis("bottom")
        axes = {"left": self.left, "bottom": self.bottom}
        self.plot = pg.PlotItem(axisItems=axes, enableMenu=False)
        self.plot.hideButtons()
        self.plot.layout.setContentsMargins(0, 8, 12, 0)
        self.box = self.plot.getViewBox()
        self.box.setZValue(1)  # Over the grid lines.
        self.box.disableAutoRange()
        self.plot.setZValue(-1)
        self.setCentralItem(self.plot)
        self.resized.connect(self._follow_magnification)

    def add(self, item: Any) -> Any:
        self.box.addItem(item, ignoreBounds=True)
        self._thicken(item)
        return item

    def _follow_magnification(self) -> None:
        self.left.setTickDensity(1.3 / self.factor)
        self.bottom.setTickDensity(1 / self.factor)
        for item in self.box.childGroup.childItems():
            self._thicken(item)

    def _thicken(self, item: Any) -> None:
        """pyqtgraph measures lines and dots in the screen's pixels, whatever the view's scale."""
        if not isinstance(item, pg.PlotCurveItem | pg.ScatterPlotItem):
            return
        factor, ratio = getattr(item, "scales", (1, 1))
        item.scales = self.factor, self.devicePixelRatioF()
        if item.scales != (factor, ratio):
            pen = pg.mkPen(item.opts["pen"])
            pen.setWidthF(pen.widthF() * self.factor / factor * self.devicePixelRatioF() / ratio)
            item.setPen(pen)
            if isinstance(item, pg.ScatterPlotItem):  # Their size does follow a dense screen.
                item.setSize(item.opts["size"] * self.factor / factor)

    def show_range(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        if self.box.viewRange() != [list(x), list(y)]:
            self.box.setRange(xRange=x, yRange=y, padding=0)

    def to_data(self, position: QPointF) -> tuple[float, float]:
        point = self.box.mapSceneToView(position)
        return point.x(), point.y()

    def to_widget(self, x: float, y: float) -> QPointF:
        return QPointF(self.box.mapViewToScene(QPointF(x, y)))


class Picture(pg.ImageItem):  # type: ignore[misc]
    """RGBA pixels, stretched over a rectangle."""

    def __init__(self, area: QRectF | None = None, smooth: bool = False) -> None:
        super().__init__()
        self.area, self._smooth = area or QRectF(), smooth

    def show_pixels(self, pixels: NDArray[np.uint8]) -> None:
        self.setImage(np.ascontiguousarray(pixels), autoLevels=False)
        self.setRect(self.area)

    def paint(self, painter: QPainter, *args: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._smooth)
        super().paint(painter, *args)


class Caption(QGraphicsItem):
    """A formula whose baseline runs through a point. `anchor` is the share left of that point."""

    def __init__(
        self, x: float, y: float, size: int = 15, color: str | None = None, anchor: float = 0.5
    ) -> None:
        super().__init__()
        self.formula: Formula = ()
        self._size, self.color, self._anchor = size, color or theme.colors.ink, anchor
        self._box = QRectF()
        self.setPos(x, y)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def saying(self, formula: Formula) -> "Caption":
        if formula != self.formula:
            self.prepareGeometryChange()
            self.formula, size = formula, self._size
            width = typeset.width(formula, size)
            self._box = QRectF(-self._anchor * width - 2, -1.2 * size, width + 4, 1.7 * size)
            self.update()
        return self

    def boundingRect(self) -> QRectF:
        return self._box

    def paint(self, painter: QPainter, *args: Any) -> None:
        if not self.formula:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(
            self._box.adjusted(0, 0.35 * self._size, 0, -0.2 * self._size),
            QColor(theme.colors.card),
        )
        typeset.draw(painter, self.formula, 0, 0, self._size, self.color, self._anchor)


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
    elif isinstance(item, pg.PlotCurveItem | pg.ScatterPlotItem):
        item.setPen(renewed(pg.mkPen(item.opts["pen"])))
        if isinstance(item, pg.ScatterPlotItem):
            item.setBrush(renewed(pg.mkBrush(item.opts["brush"])))
    elif isinstance(item, QGraphicsRectItem):
        item.setPen(renewed(item.pen()))


def curve(color: str, width: float = 1.8) -> Any:
    return pg.PlotCurveItem(pen=pg.mkPen(color, width=width), antialias=True)


def tiled(tiles: NDArray[np.uint8], columns: int, gap: int) -> NDArray[np.uint8]:
    """Lay RGBA tiles of one size out in rows, with the card's color between them."""
    count, height, width, _ = tiles.shape
    rows = -(-count // columns)
    cells = np.full(
        (rows * columns, height + gap, width + gap, 4), heat_maps.rgba(theme.colors.card), np.uint8
    )
    cells[:count, :height, :width] = tiles
    by_row = cells.reshape(rows, columns, height + gap, width + gap, 4).swapaxes(1, 2)
    return by_row.reshape(rows * (height + gap), -1, 4)
