"""A closed block, or a stack of blocks or layers: its name, a live picture and its shape."""

from math import ceil

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from nnviz.engine.arrays import Vector
from nnviz.explain.blocks import blocks_around, name_of
from nnviz.explain.colors import Ramp
from nnviz.explain.diagram.folding import units_of
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.layers.marks import CARD_INSET, CARD_WORDS, TILE_GAP, Box, Card, Column
from nnviz.explain.numbers import strengths
from nnviz.gui.canvas import links, maps, neurons
from nnviz.gui.canvas.faces import Face
from nnviz.gui.widgets import heat_maps, theme, typeset

CORNER, NAME_ROOM, LINE, SHEET = 10, 46, 17, 5
DOTS_ACROSS = 4


def draw_card(painter: QPainter, diagram: Diagram, card: Card) -> None:
    """All but its picture, which shows through."""
    architecture, box, colors = diagram.architecture, QRectF(*card.box), theme.colors
    units, column = units_of(architecture, card.layers), diagram.columns[card.layers[-1]]
    has_skips = any(blocks_around(architecture, b) for b in card.layers)
    rim = theme.pen(theme.faded(colors.excited, 0.55) if has_skips else colors.faint, 1.2)
    painter.save()
    for sheet in range(1, min(len(units), 3)):  # The top edges of those behind it.
        top = box.top() - SHEET * sheet
        painter.setClipRect(QRectF(box.left(), top - 1, box.width(), SHEET + 1))
        behind = box.adjusted(SHEET * sheet, -SHEET * sheet, -SHEET * sheet, 0)
        theme.draw_box(painter, behind, 7, colors.page, rim)
    painter.restore()
    theme.draw_box(painter, box, CORNER, None, rim)
    what, which = name_of(architecture, card.layers[0], card.layers[-1]).split()
    line = QRectF(box.left(), box.top() + 7, box.width(), LINE)
    typeset.write(painter, what, line, theme.TYPE)
    typeset.write(painter, which, line.translated(0, LINE), theme.TYPE + 2, colors.ink, bold=True)
    rows, unit = "×".join(map(str, column.shape[:2])), "map" if column.shape else "neuron"
    unit += "s" if column.width > 1 else ""
    lines = (rows, f"{column.width} {unit}") if rows else (f"{column.width:,}", unit)
    line.moveTop(_picture(card).bottom + 5)
    for text in lines:
        shorter = typeset.first_fitting((text, f"×{column.width}"), box.width() - 2, theme.TYPE)
        typeset.write(painter, shorter, line, theme.TYPE)
        line.translate(0, LINE)
    ends = {b for arc in diagram.arcs for b in (arc.block.first - 1, arc.block.last)}
    if has_skips and ends.isdisjoint(card.layers):
        _draw_skip(painter, box)


def draw_picture(
    painter: QPainter,
    card: Card,
    column: Column,
    values: Vector | None,
    faces: list[Face],
    ramp: Ramp,
) -> None:
    """What its last layer gives: the first faces, or the strongest maps or values."""
    area, known = _picture(card), np.zeros(column.shape or column.width)
    theme.draw_box(painter, QRectF(*card.box), CORNER, theme.faded(theme.colors.page, 0.55))
    known = known if values is None else np.asarray(values, float).reshape(known.shape)
    if faces:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for face, box in zip(faces, _grid(area, len(faces)), strict=True):
            neurons.draw_face(painter, face, QRectF(*box))
    elif column.shape and column.shape[:2] != (1, 1):
        with np.errstate(all="ignore"):
            strongest = np.argsort(-np.einsum("rcm,rcm->m", known, known))[: len(column.shown)]
        tiles = known[:, :, np.sort(strongest)].transpose(2, 0, 1)
        boxes = _grid(area, len(tiles))
        maps.draw_tiles(
            painter, boxes, heat_maps.signed_colors(tiles, maps.full_scale(tiles, 3), ramp)
        )
        painter.setPen(theme.pen(theme.colors.line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRects([QRectF(*box) for box in boxes])
    else:
        across = DOTS_ACROSS if known.size > len(column.shown) else 2
        count = across * round(across * area.height / area.width)
        strongest = np.sort(np.argsort(-np.abs(known.ravel()), kind="stable")[:count])
        shares = strengths(known.ravel()[strongest]).tolist()
        painter.setPen(theme.pen(theme.colors.faint, 0.8))
        for share, box in zip(shares, _grid(area, len(shares), across), strict=True):
            painter.setBrush(heat_maps.signed_color(share, ramp))
            painter.drawEllipse(QRectF(*box))


def draw_pointed(painter: QPainter, diagram: Diagram, card: Card, unit: range) -> None:
    """Along a stack's side, a mark shows which of its parts the pointer is at."""
    units, box = units_of(diagram.architecture, card.layers), card.box
    if len(units) > 1:
        rail = QRectF(box.right + 3, box.top, 4, box.height)
        theme.draw_box(painter, rail, 2, theme.colors.line)
        step = box.height / len(units)
        mark = QRectF(rail.left(), rail.top() + units.index(unit) * step, 4, max(step, 5))
        theme.draw_box(painter, mark, 2, theme.colors.ink)


def _picture(card: Card) -> Box:
    left, top, width, height = card.box
    return Box(left + CARD_INSET, top + NAME_ROOM, width - 2 * CARD_INSET, height - CARD_WORDS)


def _grid(area: Box, count: int, across: int = 2) -> list[Box]:
    across = min(across, count)
    pitch = (area.width + TILE_GAP) / across
    top = area.top + (area.height + TILE_GAP - ceil(count / across) * pitch) / 2
    side = pitch - TILE_GAP
    return [
        Box(area.left + i % across * pitch, top + i // across * pitch, side, side)
        for i in range(count)
    ]


def _draw_skip(painter: QPainter, box: QRectF) -> None:
    """The arc of an open block, in small."""
    y, left, right = box.bottom(), box.center().x() - 17, box.center().x() + 17
    way = QPainterPath(QPointF(left, y))
    way.cubicTo(left, y + 17, right, y + 17, right, y)
    painter.setPen(theme.pen(theme.colors.excited, 1.6))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPath(way)
    links.draw_plus(painter, QRectF(right - 6, y - 6, 12, 12))
