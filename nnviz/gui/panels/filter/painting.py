"""Drawing the close-up: map, patch × kernel, calculation, map."""

import re
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QStaticText

from nnviz.engine.arrays import Flags, Matrix
from nnviz.explain.close_up import CloseUp, Spot, cell_texts, channel_names
from nnviz.explain.colors import Ramp
from nnviz.explain.parts import Part
from nnviz.gui.panels.filter.layout import CAPTION, LEAST_CELL, Layout
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.grids import cell_box

TINT = 0.55
"""How much of its color a cell has behind a number."""


def paint(
    painter: QPainter, view: CloseUp, layout: Layout, lit: Part | None, filling: bool
) -> None:
    """While `filling`, the result is shown only as far as the window has come."""
    colors, size = theme.colors, view.layer.window.size
    source = _source_pixels(view)
    result = heat_maps.signed_colors(view.result, _reach(view.result), colors.values)
    if filling:
        done = view.spot[0] * view.result.shape[1] + view.spot[1] + 1
        result.reshape(-1, 4)[done:] = heat_maps.rgba(colors.line)
    for box, pixels in ((layout.source, source), (layout.result, result)):
        painter.drawImage(box, heat_maps.image(pixels))
        _outline(painter, box, colors.line)
    window = cell_box(layout.source, source.shape, *view.corner, size)
    pixel = cell_box(layout.result, result.shape, *view.spot)
    for box in (window, pixel.adjusted(-1, -1, 1, 1)):
        _outline(painter, box, colors.card, 4)
        _outline(painter, box, colors.path, 2)

    _grid(painter, layout.patch, view.patch, _reach(view.source), colors.values, view.padding)
    _outline(painter, layout.patch, colors.path, 2)
    marked: Spot | None = view.winner
    if view.kernel is not None:
        _grid(painter, layout.kernel, view.kernel, _reach(view.kernel), colors.weights)
        _outline(painter, layout.kernel, colors.faint)
        if lit in view.weights[:-1]:
            marked = divmod(view.weights.index(lit), size)
            _outline(painter, cell_box(layout.kernel, (size, size), *marked), colors.ink, 2)
    if marked:
        _outline(painter, cell_box(layout.patch, (size, size), *marked), colors.ink, 2)
    _calculation(painter, view, layout, lit)
    _labels(painter, view, layout)


def _reach(values: Matrix) -> float:
    largest = float(np.abs(values).max())
    return largest if 1e-30 < largest < np.inf else 1


def _source_pixels(view: CloseUp) -> NDArray[np.uint8]:
    colors, p = theme.colors, view.layer.window.padding
    if view.map.layer == 1:
        pixels = heat_maps.signed_colors(view.source, 1, ("#000000", "#000000", "#ffffff"))
    else:
        pixels = heat_maps.signed_colors(view.source, _reach(view.source), colors.values)
    if p:
        pixels[:p] = pixels[-p:] = pixels[:, :p] = pixels[:, -p:] = heat_maps.rgba(colors.faint)
    return pixels


def _grid(
    painter: QPainter,
    box: QRectF,
    values: Matrix,
    reach: float,
    ramp: Ramp,
    padding: Flags | None = None,
) -> None:
    size = len(values)
    across, down = box.width() / size, box.height() / size
    has_numbers = across >= LEAST_CELL[0] and down >= LEAST_CELL[1]
    pixels = heat_maps.signed_colors(values, reach / TINT if has_numbers else reach, ramp)
    if padding is not None:
        pixels[padding] = heat_maps.rgba(theme.colors.faint)
    painter.drawImage(box, heat_maps.image(pixels))
    if not has_numbers:
        return
    left, top, card = box.x(), box.y(), theme.solid(theme.colors.card)
    for i in range(1, size):
        painter.fillRect(QRectF(left + i * across, top, 1, box.height()), card)
        painter.fillRect(QRectF(left, top + i * down, box.width(), 1), card)
    painter.setFont(theme.font(theme.TYPE))
    painter.setPen(theme.solid(theme.colors.ink))
    for index, text in enumerate(_fitting_texts(values, across)):
        (i, j), (prepared, width, height) = divmod(index, size), _prepared(text, theme.TYPE)
        x, y = left + (j + 0.5) * across - width / 2, top + (i + 0.5) * down - height / 2
        painter.drawStaticText(round(x), round(y), prepared)


@lru_cache(4096)
def _prepared(text: str, size: int) -> tuple[QStaticText, float, float]:
    """Unlike `typeset.write`, whose cache the many numbers of a training run would flood."""
    prepared = QStaticText(text)
    prepared.setTextFormat(Qt.TextFormat.PlainText)
    prepared.prepare(font=theme.font(size))
    return prepared, prepared.size().width(), prepared.size().height()


def _calculation(painter: QPainter, view: CloseUp, layout: Layout, lit: Part | None) -> None:
    colors, entries = theme.colors, view.calculation()
    for entry, box in zip(entries, layout.entries, strict=True):
        is_last, inside = entry is entries[-1], box.adjusted(3, 0, -3, 0)
        if entry.weight:
            field = box.adjusted(0, 1, 0, -1)
            painter.fillRect(field, theme.solid(colors.page))
            if lit == entry.weight:
                _outline(painter, field, colors.ink, 2)
        if layout.is_column:
            typeset.write(painter, entry.label, inside, theme.TYPE, anchor=0)
            typeset.write(painter, entry.text, inside, theme.TYPE, colors.ink, 1, bold=is_last)
        else:
            text, room = f"{entry.label} {entry.text}", box.adjusted(-6, 0, 6, 0)
            typeset.write(painter, text, room, theme.TYPE, colors.ink)


def _labels(painter: QPainter, view: CloseUp, layout: Layout) -> None:
    architecture, b = view.network.architecture, view.map.layer
    _, stride, padding, has_kernel = view.layer.window
    name = channel_names(architecture, b)[view.channel]
    name = name if b == 1 else f"layer {b - 1}, {name}"
    read = f"{name}, padded" if padding else name
    row, column = view.spot
    boxes = {
        read: layout.source,
        "patch" if has_kernel else "window": layout.patch,
        f"kernel, stride {stride}" if stride > 1 else "kernel": layout.kernel,
        "": layout.entries[0].united(layout.entries[-1]) if layout.is_column else QRectF(),
        f"row {row + 1}, column {column + 1}": layout.result,
    }
    boxes = {text: box for text, box in boxes.items() if not box.isEmpty()}
    bottom = max(box.bottom() for box in boxes.values())
    metrics = QFontMetricsF(theme.font(theme.TYPE))
    end = layout.width
    for text, box in reversed(boxes.items()):  # The last is long, and may push the others left.
        width = metrics.horizontalAdvance(text) + 2
        x = max(min(box.center().x() - width / 2, end - width), 0)
        end = x - 6
        typeset.write(painter, text, QRectF(x, bottom + 1, width, CAPTION - 1), theme.TYPE)
    middle = round(layout.patch.center().y())
    for left, right in pairwise(boxes.values()):
        room = QRectF(left.right(), middle - 10, right.left() - left.right(), 20)
        typeset.write(painter, "×" if right is layout.kernel else "→", room, 13)


def _outline(painter: QPainter, box: QRectF, color: str, width: float = 1) -> None:
    painter.setPen(theme.pen(color, width))
    painter.drawRect(box)


def _fitting_texts(values: Matrix, width: float) -> list[str]:
    """With as many digits as fit a cell. The 0 before a point goes before a decimal does."""
    for digits in (4, 3, 2)[width < 44 :]:
        whole = cell_texts(values, digits)
        for texts in (whole, [re.sub(r"\b0\.", ".", text) for text in whole]):
            if typeset.line_width(max(texts, key=len), theme.TYPE) <= width + 2:
                return texts
    return texts
