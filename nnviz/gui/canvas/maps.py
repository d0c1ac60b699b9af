"""Drawing a column of feature maps, and the kernels that make them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from nnviz.engine.arrays import Flags, Matrix, Vector
from nnviz.explain.colors import Ramp
from nnviz.explain.layers.marks import Box, Column
from nnviz.explain.numbers import number_text
from nnviz.gui.widgets import heat_maps, theme, typeset

DECK = 2
"""How far each card behind a kernel shows, where it has more channels than the one in front."""


def draw_maps(
    painter: QPainter,
    column: Column,
    values: Vector | None,
    kept: Flags | None = None,
    ramp: Ramp | None = None,
) -> None:
    """All maps of a layer share one scale. Pixels that aren't `kept` are gray."""
    known = np.zeros(column.shape) if values is None else values.reshape(column.shape)
    maps = _shown(column, known)
    colors = heat_maps.signed_colors(maps, full_scale(known, 4), ramp or theme.colors.values)
    if kept is not None:
        colors[~_shown(column, kept.reshape(column.shape))] = heat_maps.rgba(theme.colors.faint)
    boxes = [column.box(index) for index in column.shown]
    draw_tiles(painter, boxes, colors)
    if values is not None:
        draw_numbers(painter, boxes, maps, colors)


def draw_kernels(painter: QPainter, before: Column, column: Column, W: Matrix) -> None:
    """Over a color picture a kernel is in color. Over maps, its strongest channel is in front."""
    channels = before.shape[2]
    side = round(((len(W) - 1) / channels) ** 0.5)
    kernels = W[1:, column.indices].T.reshape(-1, side, side, channels)
    boxes, scale = [column.kernel_box(index) for index in column.shown], full_scale(W[1:], 2.2)
    with np.errstate(all="ignore"):
        if before.is_picture and channels == 3:
            shades = np.nan_to_num(127.5 + 127.5 * kernels / np.abs(W[1:]).max(), nan=127.5)
            draw_tiles(painter, boxes, np.insert(shades.astype(np.uint8), 3, 255, axis=3))
            return
        strongest = np.square(kernels).sum(axis=(1, 2)).argmax(axis=1)
    fronts = kernels[np.arange(len(kernels)), :, :, strongest]
    colors = heat_maps.signed_colors(fronts, scale)
    boxes = [_front(before, box) for box in boxes]
    draw_tiles(painter, boxes, colors)
    draw_numbers(painter, boxes, fronts, colors)


def hides_channels(before: Column) -> bool:
    """Whether a kernel that reads this column shows only one of its channels."""
    return before.has_maps and before.width > 1


def draw_frames(painter: QPainter, before: Column, column: Column) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(theme.pen(theme.faded(theme.colors.muted, 0.8)))
    painter.drawRects([QRectF(*column.box(index)) for index in column.shown])
    for index in column.shown if column.kernel_size else ():
        whole = column.kernel_box(index)
        front = QRectF(*_front(before, whole))
        painter.setPen(theme.pen(theme.colors.faint))
        painter.drawRect(front)
        for depth in (1, 2) if front.width() < whole.width else ():
            card = front.translated(-DECK * depth, -DECK * depth)
            painter.drawPolyline([card.bottomLeft(), card.topLeft(), card.topRight()])
    painter.restore()


def draw_numbers(
    painter: QPainter, boxes: list[Box], tiles: Matrix, colors: NDArray[np.uint8]
) -> None:
    """Each pixel's value, if there is room for it."""
    height, width = boxes[0].height / tiles.shape[1], boxes[0].width / tiles.shape[2]
    if min(height, width) < theme.TYPE + 2:
        return
    for digits in (2, 1):
        texts = [_cell_text(value, digits) for value in tiles.ravel().tolist()]
        if max(typeset.line_width(text, theme.TYPE) for text in texts) <= width + 3:
            break
    else:
        return
    for (i, row, column), text in zip(np.ndindex(tiles.shape), texts, strict=True):
        cell = QRectF(boxes[i].left + column * width, boxes[i].top + row * height, width, height)
        ink = theme.text_on(QColor(*colors[i, row, column].tolist()))
        typeset.write(painter, text, cell.adjusted(-6, 0, 6, 0), theme.TYPE, ink)


def _cell_text(value: float, digits: int) -> str:
    if not round(value, digits):
        return "≈0" if value else "0"
    text = number_text(round(value, digits), digits)
    return text.replace("0.", ".") if abs(value) < 1 else text


def _shown(column: Column, pictures: NDArray[Any]) -> NDArray[Any]:
    return pictures[:, :, column.indices].transpose(2, 0, 1)


def full_scale(values: Matrix, spreads: float) -> float:
    """The size that gets the full color. A few outliers must not make the rest pale."""
    with np.errstate(all="ignore"):
        spread = float(np.vdot(values, values) / values.size) ** 0.5
        scale = min(float(np.abs(values).max()), spreads * spread)
    return scale if 1e-30 < scale < np.inf else 1


def _front(before: Column, box: Box) -> Box:
    inset = 2 * DECK if hides_channels(before) else 0
    return Box(box.left + inset, box.top + inset, box.width - inset, box.height - inset)


def draw_tiles(painter: QPainter, boxes: list[Box], colors: NDArray[np.uint8]) -> None:
    """From one image. Pixels stay crisp, unless they are smaller than the screen's."""
    _, height, width, _ = colors.shape
    image = heat_maps.image(colors.reshape(-1, width, 4))
    is_reduced = boxes[0].width * painter.deviceTransform().m11() < width
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, is_reduced)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for i, box in enumerate(boxes):
        painter.drawImage(QRectF(*box), image, QRectF(0, i * height, width, height))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
