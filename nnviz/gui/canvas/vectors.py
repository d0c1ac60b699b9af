"""Drawing a text's way through the layers: its characters, their vectors, and where they meet."""

from functools import cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from nnviz.engine.arrays import Matrix, Vector
from nnviz.explain.blocks import name_of
from nnviz.explain.colors import Ramp
from nnviz.explain.diagram.folding import units_of
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.diagram.vectors import KEY, TOP, shows_attention
from nnviz.explain.layers.marks import Card, Column
from nnviz.explain.numbers import percent_text
from nnviz.gui.canvas import maps
from nnviz.gui.canvas.cards import CORNER, LINE
from nnviz.gui.canvas.results import PERCENT, draw_bar
from nnviz.gui.widgets import heat_maps, theme, typeset

FAINTEST, SHADES = 0.04, 6
"""A smaller share gets no line."""
RANK_PITCH, MOST_RANKS = 27, 8


def curve(start: QPointF, end: QPointF) -> QPainterPath:
    way, x = QPainterPath(start), (start.x() + end.x()) / 2
    way.cubicTo(QPointF(x, start.y()), QPointF(x, end.y()), end)
    return way


def draw_key(painter: QPainter, box: QRectF, text: str, is_chosen: bool) -> None:
    colors = theme.colors
    rim = None if is_chosen else theme.pen(colors.faint)
    theme.draw_box(painter, box, 5, colors.ink if is_chosen else colors.card, rim)
    size, ink = theme.TYPE + 2 * (box.height() > 18), colors.card if is_chosen else colors.ink
    typeset.write(painter, text, box.adjusted(-12, 0, 12, 0), size, ink, bold=True)


def draw_vectors(painter: QPainter, column: Column, values: Vector | None, ramp: Ramp) -> None:
    """Those of a layer share one scale."""
    boxes = [column.box(position) for position in column.shown]
    tiles: Matrix = np.zeros((len(boxes), 1, 1))
    if values is not None:
        tiles = values.reshape(-1, 1, column.width)[column.indices]
    colors = heat_maps.signed_colors(tiles, maps.full_scale(tiles, 2), ramp)
    maps.draw_tiles(painter, boxes, colors)
    if values is not None:
        maps.draw_numbers(painter, boxes, tiles, colors)


def draw_frames(painter: QPainter, column: Column, chosen: int) -> None:
    """The places of characters that aren't there yet are dashed."""
    colors, shown = theme.colors, column.shown
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(theme.pen(colors.line, 1, dashed=True))
    for position in column.ys.keys() - shown:
        painter.drawRoundedRect(QRectF(*column.box(position)), 4, 4)
    faint, bold = theme.pen(colors.faint), theme.pen(colors.ink, 1.6)
    for position in shown if column.layer else ():
        painter.setPen(bold if position == chosen else faint)
        box = QRectF(*column.box(position)).adjusted(-0.5, -0.5, 0.5, 0.5)
        painter.drawRoundedRect(box, 2.5, 2.5)


def draw_shares(
    painter: QPainter, column: Column, left: float, right: float, shares: Matrix, chosen: int
) -> None:
    """A line for what each position takes from each other. Those into the chosen one stand out.

    What comes from before the first row is summed into one pale band from above it.
    """
    ys, first, color = column.ys, column.shown.start, theme.colors.positive
    seen = np.fmax(shares[column.indices, column.indices], 0)
    lines: list[list[QLineF]] = [[] for _ in range(SHADES + 1)]
    for t, s in np.argwhere(seen > FAINTEST).tolist():
        if first + t != chosen:
            line = QLineF(left, ys[first + s], right, ys[first + t])
            lines[round(SHADES * float(seen[t, s]))].append(line)
    for shade, alike in enumerate(lines):
        painter.setPen(_thread_pen(color, shade))
        painter.drawLines(alike)
    end = QPointF(right, ys[chosen])
    if (earlier := float(shares[chosen - 1, : first - 1].sum())) > FAINTEST:
        pale = theme.pen(theme.faded(color, 0.2), 7 * earlier**0.7)
        painter.strokePath(curve(QPointF(left, TOP - 8), end), pale)
    for y, share in zip(ys.values(), seen[chosen - first].tolist(), strict=False):
        if share > FAINTEST / 4:
            _draw_ribbon(painter, curve(QPointF(left, y), end), share, color)


def draw_chain(painter: QPainter, column: Column, chosen: int) -> None:
    """An arrow from each state to the next. Those up to the chosen one led to it."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    x, step = column.x + column.breadth / 2 + 2, min(column.size / 4, 4)
    for position in column.shown[1:]:
        y1, y2 = column.ys[position - 1] + step, column.ys[position] - step
        way = QPainterPath(QPointF(x, y1))
        way.cubicTo(x + 17, y1, x + 17, y2, x, y2)
        color = theme.faded(theme.colors.positive, 1 if position <= chosen else 0.3)
        painter.setPen(theme.pen(color, 1.8))
        painter.drawPath(way)
        painter.drawPolyline([QPointF(x + 4, y2 - 4), QPointF(x, y2), QPointF(x + 5, y2 + 3)])


def draw_card(painter: QPainter, diagram: Diagram, card: Card) -> None:
    """Its rim and its name. A stack shows the edges of those behind it."""
    architecture, box, colors = diagram.architecture, QRectF(*card.box), theme.colors
    is_block = shows_attention(architecture, card.layers)
    rim = theme.pen(theme.faded(colors.excited, 0.55) if is_block else colors.faint, 1.2)
    theme.draw_box(painter, box, CORNER, None, rim)
    if len(units_of(architecture, card.layers)) > 1:
        painter.drawLine(box.topLeft() + QPointF(9, -3), box.topRight() + QPointF(-9, -3))
    what, which = name_of(architecture, card.layers[0], card.layers[-1]).split(maxsplit=1)
    if not is_block and " " in which:
        what, which = "Layers", f"{card.layers[0]}–{card.layers[-1]}"
    line = QRectF(box.left(), box.top() + 6, box.width(), LINE)
    typeset.write(painter, what, line, theme.TYPE, colors.ink, bold=is_block)
    typeset.write(painter, which, line.translated(0, LINE + 1), theme.TYPE, colors.ink)
    pill = QRectF(box.center().x() - 22, box.top() + 45, 44, 19)
    theme.draw_box(painter, pill, 9.5, colors.card, rim)
    typeset.write(painter, "open", pill.translated(0, -1), theme.TYPE, colors.excited)


def draw_likeliest(
    painter: QPainter,
    diagram: Diagram,
    shares: Vector,
    names: tuple[str, ...],
    chosen: int,
    wanted: int,
) -> None:
    """The `wanted` token, if there is one, is listed however unlikely it is."""
    head, column, colors = diagram.softmax, diagram.columns[-1], theme.colors
    assert head
    room, shares = diagram.height - TOP - 6, np.fmax(shares, 0)
    count = max(min(MOST_RANKS, len(shares), int(room // (RANK_PITCH - 4))), 1)
    order = np.argsort(-shares, kind="stable")[:count].tolist()
    if wanted >= 0 and wanted not in order:
        order[-1] = wanted
    pitch = min(room / count, RANK_PITCH)
    lowest = max(column.bottom + 4 - count * pitch, TOP - 4)
    top = min(max(column.ys[chosen] - count * pitch / 2, TOP - 4), lowest)
    start = QPointF(column.x + column.breadth / 2 + 1, column.ys[chosen])
    for rank, token in enumerate(order):
        y, share = top + (rank + 0.5) * pitch, float(shares[token])
        key = QRectF(head.left + 2, y - 10, KEY - 2, 20)
        _draw_ribbon(painter, curve(start, QPointF(key.left(), y)), share, colors.excited)
        draw_key(painter, key, names[token], token == wanted)
        track = QRectF(key.right() + 4, y - 5, head.right - key.right() - PERCENT - 2, 10)
        draw_bar(painter, track, share, colors.excited)
        box = QRectF(head.right - 2 * PERCENT, y - 8, 2 * PERCENT, 16)
        typeset.write(painter, percent_text(share), box, theme.TYPE, anchor=1)


def _draw_ribbon(painter: QPainter, way: QPainterPath, share: float, color: str) -> None:
    painter.strokePath(way, _ribbon_pen(color, round(share, 3)))


@cache
def _ribbon_pen(color: str, share: float) -> QPen:
    """Up to a width of 1, Qt takes a far cheaper path."""
    width = 7 * share**0.7
    return theme.pen(theme.faded(color, 0.3 + 0.7 * min(2 * share, 1)), width if width > 1.4 else 1)


@cache
def _thread_pen(color: str, shade: int) -> QPen:
    return theme.pen(theme.faded(color, 0.1 + 0.3 * shade / SHADES))
