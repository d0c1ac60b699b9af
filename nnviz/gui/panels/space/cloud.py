"""A thousand moving dots as one picture. Qt would take a frame's time to draw them one by one."""

from functools import cache

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from pyqtgraph.graphicsItems.ScatterPlotItem import renderSymbol
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen, QTransform

from nnviz.engine.arrays import Indices, Matrix
from nnviz.explain.analysis.space import SHADES
from nnviz.gui.widgets import heat_maps, theme
from nnviz.gui.widgets.plot_items import SHAPES, draw_symbols, is_vector

COVERED = 0.8
"""How many times over all ellipses together may cover the plot."""
Dot = tuple[str, str]
"""A color and a shape."""


def dots_for(classes: int) -> tuple[Dot, ...]:
    """One for each class, or without any, shades from the lowest target to the highest."""
    if classes:
        return tuple((theme.class_color(i), SHAPES[i % len(SHAPES)]) for i in range(classes))
    low, high = map(heat_maps.rgba, (theme.colors.negative, theme.colors.positive))
    return tuple(
        (f"#{bytes(each[:3].tolist()).hex()}", "o")
        for each in np.linspace(low, high, SHADES, dtype=int)
    )


def draw_cloud(
    painter: QPainter,
    box: QRectF,
    places: Matrix,
    labels: Indices,
    dots: tuple[Dot, ...],
    size: float,
) -> None:
    """`places` lie in the unit square, which stands for `box`."""
    inside = ((places >= 0) & (places <= 1)).all(axis=1)
    if is_vector(painter):
        spots = np.abs(places - (0, 1)) * (box.width(), box.height()) + (box.left(), box.top())
        painter.save()
        painter.setPen(Qt.PenStyle.NoPen)
        for label, (color, shape) in enumerate(dots):
            painter.setBrush(theme.solid(color))
            draw_symbols(painter, shape, size, spots[inside & (labels == label)])
        painter.restore()
        return
    ratio = painter.deviceTransform().m11()
    stamps = _stamps(dots, round(size * ratio, 1))
    side = stamps.shape[1]
    width, height = (max(round(each * ratio), 1) for each in (box.width(), box.height()))
    columns, rows = (np.abs(places[inside] - (0, 1)) * (width, height)).astype(int).T
    pixels = np.zeros((height + side, width + side), np.uint32)
    within = np.add.outer(np.arange(side) * (width + side), np.arange(side))
    where, colors = np.add.outer(rows * (width + side) + columns, within), stamps[labels[inside]]
    # A dot's soft rim goes first, so that it cuts no hole into another dot.
    for is_part in (colors > 0x10FFFFFF, colors > 0xC0FFFFFF):
        pixels.ravel()[where[is_part]] = colors[is_part]
    image = QImage(
        pixels.data, width + side, height + side, QImage.Format.Format_ARGB32_Premultiplied
    )
    image.setDevicePixelRatio(ratio)
    corner = box.translated(-(side // 2) / ratio, -(side // 2) / ratio).topLeft()
    painter.drawImage(corner, image)


def draw_ellipses(
    painter: QPainter, box: QRectF, places: Matrix, shapes: Matrix, colors: list[str]
) -> None:
    """Each shape turns a circle into an ellipse. Large ones are fewer, or all would be a smear."""
    areas = np.pi * np.abs(np.linalg.det(shapes)).clip(max=1)
    count = max(int((areas.cumsum() < COVERED).sum()), 1)
    painter.save()
    painter.setClipRect(box)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    square = QTransform(box.width(), 0, 0, -box.height(), box.left(), box.bottom())
    square *= painter.transform()
    for (x, y), shape, color in zip(
        places[:count].tolist(), shapes.clip(-3, 3), colors, strict=False
    ):
        (a, b), (c, d) = shape.tolist()
        painter.setTransform(QTransform(a, c, b, d, x, y) * square)
        painter.setPen(QPen(theme.faded(color, 0.5), 0))
        painter.setBrush(theme.faded(color, 0.16))
        painter.drawEllipse(QRectF(-1, -1, 2, 2))
    painter.restore()


@cache
def _stamps(dots: tuple[Dot, ...], size: float) -> NDArray[np.uint32]:
    stamps = []
    for color, shape in dots:
        image = renderSymbol(shape, size, pg.mkPen(None), pg.mkBrush(color))
        image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        stamps.append(
            np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()
        )
    return np.array(stamps)
