"""What is drawn over the diagram: the part that is pointed at, and where a drop would land."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from nnviz.engine.architecture import Architecture
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.layers.marks import BODY_TOP, HEAD_TOP, NEURON, Box, Column
from nnviz.explain.parts import Channel, Neuron, Part, Weight, WeightMatrix, lit_weights
from nnviz.explain.patches import patches
from nnviz.explain.symbols.terms import Face, Formula
from nnviz.gui.canvas.cards import CORNER
from nnviz.gui.canvas.edges import Gap
from nnviz.gui.canvas.neurons import outline
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.canvas.pulled_skip import draw_pulled_skip
from nnviz.gui.widgets import theme, typeset

TAG_TYPE = 16
"""Words in a formula of this size are in the window's usual font."""


class Landing(NamedTuple):
    piece: Piece | None
    place: int
    text: str
    refused: bool
    """Also set where letting go would remove something."""
    carried: Part | None = None
    skip_from: int | None = None
    """The layer from which a skip is being pulled to the `place`."""
    frozen: int | None = None
    """Where the lock is being dragged to."""


def draw_lit_edges(
    painter: QPainter, part: Part | None, gaps: Iterable[Gap], architecture: Architecture
) -> None:
    lit = lit_weights(part, architecture)
    for gap in gaps:
        if lit and gap.layer == lit[0]:
            lines = gap.lines_of(*lit[1:])
            whole = isinstance(part, WeightMatrix)
            width = 3 if len(lines) == 1 else 1 if whole else 1.6
            width = width if gap.after.wiring == "weights" else min(width, 1.2)
            painter.setPen(theme.pen(theme.faded(theme.colors.ink, 0.45 if whole else 0.9), width))
            painter.drawLines(lines)


def draw_ring(painter: QPainter, part: Part | None, diagram: Diagram, round_: bool) -> None:
    box = diagram.box_of(part)
    if box is None:
        return
    painter.setPen(theme.pen(theme.colors.ink, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if diagram.card_at(*box.middle):
        theme.draw_box(painter, QRectF(*box), CORNER, None, theme.pen(theme.colors.ink, 1.4))
    elif isinstance(part, Neuron) and part.index and diagram.columns[part.layer].shape:
        _draw_outlines(painter, [box], 1.6)
    elif isinstance(part, Channel | Weight):
        painter.drawRoundedRect(QRectF(*box).adjusted(-2.5, -2.5, 2.5, 2.5), 4, 4)
    elif isinstance(part, Neuron):
        outline(painter, QRectF(*box).adjusted(-3, -3, 3, 3), round_ or part.index == 0)
    else:
        glow = theme.faded(theme.colors.glow, 0.25)
        theme.draw_box(painter, QRectF(*box), 8, glow, theme.pen(theme.colors.ink, 1.4))


def draw_patches(painter: QPainter, part: Part | None, diagram: Diagram) -> None:
    """What a pixel depends on in each column before it. The patch that it reads has its padding."""
    if not (isinstance(part, Neuron) and diagram.is_pixel(part)):
        return
    *earlier, read, _ = patches(diagram.architecture, part)
    for patch in [*(each.inside(diagram.architecture) for each in earlier), read]:
        if patch.rows and patch.columns:
            boxes = diagram.columns[patch.layer].patch_boxes(patch)
            _draw_outlines(painter, boxes, 1.6 if patch is read or patch.layer == 0 else 0.9)


def _draw_outlines(painter: QPainter, boxes: list[Box], width: float) -> None:
    """In two tones, to stand out on dark and on light pixels, and outside them, to hide none."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for color, out in (theme.colors.card, width), (theme.colors.path, width / 2):
        pen = theme.pen(color, 2 * out)
        pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
        painter.setPen(pen)
        painter.drawRects([QRectF(*box).adjusted(-out, -out, out, out) for box in boxes])


def draw_landing(
    painter: QPainter, landing: Landing, diagram: Diagram, pointer: tuple[float, float]
) -> None:
    color = theme.colors.refusal if landing.refused else theme.colors.positive
    dashes = theme.pen(color, 1.8, dashed=True)
    if home := diagram.box_of(landing.carried):
        for spot in (home, Box.around(*pointer, home.width, home.height)):
            theme.draw_box(painter, QRectF(*spot), 9, theme.faded(theme.colors.card, 0.75), dashes)
    if landing.skip_from is not None:
        color = color if landing.refused else theme.colors.excited
        draw_pulled_skip(painter, diagram, landing.skip_from, landing.place, pointer, color)
    if landing.piece is None:
        return
    kind, place = landing.piece.kind, landing.place
    if landing.piece.fills_gap and place == 0:
        return
    column = diagram.columns[place]
    x, width = column.x, max(column.head.width, column.breadth) + 8
    if landing.piece.fills_gap:
        x, width = _slot(diagram.columns[place - 1], column)
    elif kind == "softmax" and not landing.refused and diagram.softmax:
        x = diagram.softmax.middle[0]
    band = QRectF(x - width / 2, HEAD_TOP - 4, width, diagram.height - HEAD_TOP)
    theme.draw_box(painter, band, 10, theme.faded(color, 0.08), theme.pen(color, 1.5, dashed=True))
    if landing.refused or landing.carried or (kind == "layer" and not landing.piece.fills_gap):
        return
    middle = (BODY_TOP + diagram.height) / 2
    ghosts = {
        "neuron": [min(column.bottom + 8 + column.size / 2, band.bottom() - column.size / 2 - 2)],
        "layer": [middle] if landing.piece.name else [middle - 54, middle, middle + 54],
    }
    size = column.size if kind == "neuron" else min(NEURON, width - 8)
    painter.setBrush(theme.faded(theme.colors.card, 0.92))
    for y in ghosts.get(kind, []):
        box = QRectF(*Box.around(x, y, size, size))
        painter.setPen(dashes)
        outline(painter, box, False)
        typeset.write(painter, "+", box, 20, color)


def _slot(before: Column, after: Column) -> tuple[float, float]:
    """The middle and the width of the place for a new layer. Maps leave it little room."""
    if not (before.has_maps or after.has_maps or before.card or after.card):
        return (before.x + after.x) / 2, NEURON + 22
    left, right = before.x + before.breadth / 2, after.x - after.breadth / 2
    return (left + right) / 2, min(max(right - left - 6, 28), NEURON + 22)


def draw_tag(
    painter: QPainter,
    lines: list[Formula],
    near: QPointF | None,
    room: QRectF,
    color: str | None = None,
) -> None:
    """A dark label above and to the right of a point, moved and wrapped to stay in the room.

    Without a point it lies at the room's top.
    """
    lines = [part for line in lines for part in _wrapped(line, room.width() - 26)]
    width = max(typeset.width(line, TAG_TYPE) for line in lines) + 22
    leading = 20
    height = 12 + leading * len(lines)
    box = QRectF(0, room.top(), width, height)
    if near is None:
        box.moveLeft(room.center().x() - width / 2)
    else:
        box.moveTo(max(min(near.x() + 14, room.right() - width - 2), 2), near.y() - 10 - height)
        if box.top() < BODY_TOP - 6:
            box.moveTop(min(max(near.y() + 22, BODY_TOP - 4), room.bottom() - height - 2))
    theme.draw_box(painter, box, 6, color or theme.colors.ink)
    for i, line in enumerate(lines):
        y = box.top() + 21 + leading * i
        typeset.draw(painter, line, box.left() + 11, y, TAG_TYPE, theme.colors.card, anchor=0)


def _wrapped(line: Formula, room: float) -> list[Formula]:
    """Broken between terms, and between the words of a sentence."""
    if typeset.width(line, TAG_TYPE) <= room:
        return [line]
    lines: list[Formula] = [()]
    for term in line:
        pieces = [term.source] if term.face is Face.LATEX else re.split("(?<= )", term.source)
        for piece in (replace(term, source=source) for source in pieces):
            if lines[-1] and typeset.width((*lines[-1], piece), TAG_TYPE) > room:
                lines.append(())
            lines[-1] += (piece,)
    return lines
