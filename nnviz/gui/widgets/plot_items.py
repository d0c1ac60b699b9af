"""What plots are made of. pyqtgraph's own items work out their bounds in Python at every frame."""

import cmath
from math import ceil, tau
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike, NDArray
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols, renderSymbol
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QPaintEngine, QPainter, QPen, QPixmap, QTransform, qGray
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPixmapItem, QGraphicsRectItem

from nnviz.engine.arrays import Matrix
from nnviz.explain.symbols.terms import Formula
from nnviz.gui.widgets import heat_maps, theme, typeset

CACHED = QGraphicsItem.CacheMode.DeviceCoordinateCache
ANTIALIASING = QPainter.RenderHint.Antialiasing
MOST_DOTS = 1200
"""Of each split."""
REACH = 14
"""How many pixels from a dot a click still takes it."""
SHAPES = ("o", "o", "s", "p", "t1", "d", "t", "h", "t2", "t3")
"""Of each class's dots. From the third class on, color isn't all that tells them apart."""


def is_vector(painter: QPainter) -> bool:
    """Whether it writes shapes to a file, where the shortcuts for the screen would show."""
    return painter.paintEngine().type() != QPaintEngine.Type.Raster


def draw_symbols(painter: QPainter, shape: str, size: float, places: Matrix) -> None:
    outline = QTransform.fromScale(size, size).map(Symbols[shape])
    for x, y in places.tolist():
        painter.drawPath(outline.translated(x, y))


class Points(QGraphicsRectItem):
    """Points of the data, in a plot's box."""

    def __init__(self, box: Any, pen: QPen) -> None:
        super().__init__(box.rect(), box)
        self.setPen(pen)
        self.hide()
        self.points: Matrix = np.empty((0, 2))

    def show_points(self, x: ArrayLike, y: ArrayLike) -> None:
        points = np.column_stack([x, y])
        if not np.array_equal(points, self.points):
            self.points = points
            self.setVisible(len(points) > 0)
            self.update()

    def places(self) -> Matrix:
        box: Any = self.parentItem()
        (left, right), (low, high) = box.state["viewRange"]
        scale = self.rect().width() / (right - left), self.rect().height() / (low - high)
        return np.asarray(((self.points - (left, high)) * scale).clip(-1e4, 1e4))

    def polygon(self) -> Any:
        line = pg.functions.create_qpolygonf(len(self.points))
        pg.functions.ndarray_from_qpolygonf(line)[:] = self.places()
        return line


class Curve(Points):
    def __init__(self, box: Any, color: str, width: float = 1.8, joined: bool = True) -> None:
        """Points that aren't `joined` are the ends of separate lines, two by two."""
        super().__init__(box, QPen(QColor(color), 0))
        self._width, self._is_joined = width, joined

    def paint(self, painter: QPainter, *args: Any) -> None:
        """Hairlines side by side look like a wide line, and Qt draws them ten times as fast."""
        line, pixels = self.polygon(), painter.deviceTransform().m11()
        pen, radius = self.pen(), max(self._width * pixels - 1, 0) / 2
        if is_vector(painter):
            pen, radius = theme.pen(pen.color(), self._width), 0
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        count = max(ceil(7 * radius), 3) if radius else 1
        painter.setRenderHint(ANTIALIASING)
        painter.setPen(pen)
        for offset in (cmath.rect(radius / pixels, tau * i / count) for i in range(count)):
            moved = line.translated(offset.real, offset.imag)
            painter.drawPolyline(moved) if self._is_joined else painter.drawLines(moved.toList())


class Band(Points):
    """A tinted area, whose points are its outline."""

    def __init__(self, box: Any, color: str) -> None:
        super().__init__(box, QPen(Qt.PenStyle.NoPen))
        self.setBrush(theme.faded(color, 0.16))

    def paint(self, painter: QPainter, *args: Any) -> None:
        painter.setPen(self.pen())
        painter.setBrush(self.brush())
        painter.drawPolygon(self.polygon())


class Dots(Points):
    def __init__(
        self, box: Any, size: float, rim: QPen, fill: str | None, shape: str = "o"
    ) -> None:
        super().__init__(box, rim)
        self.setBrush(QBrush(QColor(fill)) if fill else QBrush())
        self.setZValue(1)
        self._size, self._shape = size, shape

    def paint(self, painter: QPainter, *args: Any) -> None:
        if is_vector(painter):
            (rim := self.pen()).setCosmetic(False)
            painter.setPen(rim)
            painter.setBrush(self.brush())
            draw_symbols(painter, self._shape, self._size, self.places())
            return
        pixels, rim = painter.deviceTransform().m11(), pg.mkPen(self.pen())
        rim.setWidthF(pixels * rim.widthF())
        rim.setCosmetic(True)
        dot = renderSymbol(self._shape, pixels * self._size, rim, self.brush())
        dot.setDevicePixelRatio(pixels)
        for x, y in (self.places() - dot.width() / pixels / 2).tolist():
            painter.drawImage(QPointF(x, y), dot)


class Picture(QGraphicsPixmapItem):
    """RGBA pixels, stretched over a rectangle."""

    def __init__(self, area: QRectF | None = None, smooth: bool = False) -> None:
        super().__init__()
        self.area, self.pixels = area or QRectF(), np.zeros((1, 1, 4), np.uint8)
        self.setRect(self.area)
        self.setShapeMode(QGraphicsPixmapItem.ShapeMode.BoundingRectShape)
        if smooth:
            self.setTransformationMode(Qt.TransformationMode.SmoothTransformation)

    def show_pixels(self, pixels: NDArray[np.uint8]) -> None:
        is_alike, self.pixels = pixels.shape == self.pixels.shape, pixels
        self.setPixmap(QPixmap.fromImage(heat_maps.image(pixels)))
        if not is_alike:
            self.setRect(self.area)

    def setRect(self, area: QRectF) -> None:
        whole = area.toRect()  # Between pixels, a cell's rim would depend on what else is painted.
        area = self.area = QRectF(whole.topLeft(), whole.size().expandedTo(QSize(1, 1)))
        rows, columns, _ = self.pixels.shape
        across, down = area.width() / columns, area.height() / rows
        self.setTransform(QTransform(across, 0, 0, down, area.left(), area.top()))


class Caption(QGraphicsRectItem):
    """A formula whose baseline runs through a point. `anchor` is the share left of that point."""

    def __init__(
        self,
        x: float,
        y: float,
        size: int = theme.FORMULA_TYPE,
        color: str | None = None,
        anchor: float = 0.5,
    ) -> None:
        super().__init__()
        self.formula: Formula = ()
        self._size, self.color, self._anchor = size, color or theme.colors.ink, anchor
        self.setPos(x, y)
        self.setCacheMode(CACHED)

    def saying(self, formula: Formula) -> "Caption":
        if formula != self.formula:
            self.formula, size = formula, self._size
            width = typeset.width(formula, size)
            self.setRect(-self._anchor * width - 2, -1.2 * size, width + 4, 1.7 * size)
            self.update()
        return self

    def paint(self, painter: QPainter, *args: Any) -> None:
        painter.setRenderHint(ANTIALIASING)
        typeset.draw(painter, self.formula, 0, 0, self._size, self.color, self._anchor)


class LegendEntry(Caption):
    """A dash in its line's color, and a name. That has the color too, unless it is too pale."""

    def paint(self, painter: QPainter, *args: Any) -> None:
        painter.setRenderHint(ANTIALIASING)
        own, card = (qGray(QColor(each).rgb()) for each in (self.color, theme.colors.card))
        ink = self.color if abs(own - card) > 90 else theme.colors.muted
        dash, name, size = self.formula[:1], self.formula[1:], self._size
        typeset.draw(painter, dash, 0, 0, size, self.color, 0)
        typeset.draw(painter, name, typeset.width(dash, size), 0, size, ink, 0)
