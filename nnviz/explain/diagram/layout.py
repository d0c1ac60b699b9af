"""Fitting a network into the canvas. Nothing shrinks but the gaps, the heads and the pictures."""

from bisect import bisect_left
from collections.abc import Container, Mapping
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from nnviz.document.project import Project
from nnviz.explain.blocks import blocks_of
from nnviz.explain.diagram.folding import Focus, closed_runs, first_focus
from nnviz.explain.diagram.geometry import (
    ARC_LEVELS,
    ARC_ROOM,
    Diagram,
    has_many_classes,
    has_stage,
)
from nnviz.explain.layers.marks import (
    BAR_ROOM,
    BODY_MARGIN,
    BODY_TOP,
    CARD_INSET,
    CARD_WORDS,
    CELL_FOR_A_NUMBER,
    CONSTANT,
    CONSTANT_ROOM,
    MAP,
    NEURON,
    TILE_GAP,
    Box,
    Card,
    Column,
    column_of,
    head_at,
)

MIN_HEIGHT, ROOMY_HEIGHT, SNUG_PITCH = 200, 380, 50
MARGIN, HEAD_GAP, INPUT_NAME, FEATURE_NAMES = 6, 4, 18, 56
PICTURE, PICTURE_IN_MAPS, LARGEST_MAP = 132, 2.4, 144
SMALLEST_DISK = 30
VALUED_CELL = 32, 15
"""The width and the least height of a pixel that has its value written in it."""
CARD_ROOM = 60
"""The height that a card leaves free, for the sheets of a stack and for its skip."""
EASES = np.linspace(1, 0, 21).tolist()


class Span(NamedTuple):
    """A width, from the least that holds its words to the most that it can use."""

    least: float
    most: float

    def at(self, ease: float) -> float:
        return self.least + ease * (self.most - self.least)


CARD, STAGE, INPUT = Span(60, 88), Span(84, 106), Span(66, 108)
BARS, NAMED_BARS, RANKING = Span(70, 124), Span(104, 132), Span(116, 170)
EDGE_ROOM = {"weights": Span(34, 70), "kernels": Span(20, 44), "own": Span(12, 18)}
CARD_GAP = Span(12, 28)


def lay_out(
    project: Project,
    width: float,
    height: float,
    scroll: Mapping[int, int],
    focus: Focus | None = None,
    valued: Container[int] = (),
    name_room: tuple[float, float] = (0, 0),
) -> Diagram:
    """`scroll` gives, by `origin`, how many rows are scrolled past. The neurons or pixels
    of the `valued` layers have their values written in them. `name_room` is the least width
    of the inputs' names and of the classes' names.

    The diagram is wider than asked only if not even one open layer fits between two cards.
    """
    architecture = project.architecture
    levels = max((block.height for block in blocks_of(architecture)), default=0)
    columns = _columns(project, height - ARC_ROOM * min(levels, ARC_LEVELS), scroll)
    for b, column in enumerate(columns):
        if b in valued and column.size < SMALLEST_DISK and not (column.shape or column.is_picture):
            columns[b] = replace(column, stretch=NEURON)
        elif b in valued and column.has_maps:
            columns[b] = replace(column, stretch=VALUED_CELL[0] * column.shape[1])
    row = _Row(project, columns, name_room)

    def fits(runs: list[range], ease: float) -> bool:
        return sum(row.spacings(row.sized(runs, ease), ease)) <= width

    # The output layer closes only where the likeliest classes can stand in for it.
    for closes_output in (has_many_classes(architecture), architecture.softmax):
        closable = range(1, architecture.depth + closes_output)
        runs = closed_runs(architecture, closable, focus or first_focus(architecture), fits)
        if fits(runs, 0):
            break
    return row.placed(runs, width, height)


def bare_columns(project: Project, width: float, height: float) -> list[Column]:
    """The columns of neurons alone, evenly spaced, with no margins and no picture."""
    columns = _columns(project, height, {}, with_picture=False)
    xs = np.linspace(0, width, len(columns)).tolist()
    return [replace(column, x=x) for column, x in zip(columns, xs, strict=True)]


def open_size(project: Project, ease: float) -> tuple[float, float]:
    """The room that it takes to show every layer open."""
    row, rows = _Row(project, _columns(project, ROOMY_HEIGHT, {})), max(project.architecture.widths)
    snug = BODY_TOP + CONSTANT_ROOM + max(rows, 2) * SNUG_PITCH + BODY_MARGIN
    return sum(row.spacings(row.sized([], ease), ease)), min(snug, ROOMY_HEIGHT)


def _columns(
    project: Project, height: float, scroll: Mapping[int, int], with_picture: bool = True
) -> list[Column]:
    """All open, at x = 0. Only a column that weights lead away from has the constant."""
    architecture, room = project.architecture, height - BODY_TOP - BODY_MARGIN
    scrolled = (scroll.get(architecture.origin(b), 0) for b in range(architecture.depth + 1))
    columns = [column_of(architecture, b, 0, room, rows) for b, rows in enumerate(scrolled)]
    shape = architecture.output_shapes[0] if columns[1].has_maps else ()
    if project.data.input.image_shape and with_picture:
        middle = BODY_TOP + (room + (CONSTANT_ROOM + BAR_ROOM) * bool(shape)) / 2
        ys, size = {0: 0, 1: middle}, room - 2 * CONSTANT_ROOM + 2 * BAR_ROOM * bool(shape)
        columns[0] = Column(0, architecture.widths[0], 0, size, range(1, 2), ys, True, shape)
    for b, (before, own) in enumerate(pairwise(columns)):
        if own.wiring != "weights":
            columns[b] = columns[b].without_constant()
        if own.wiring == "own" and not before.is_picture:
            columns[b + 1] = replace(own, follows=True)
    return columns


def _level_with(card: Card, column: Column, height: float) -> Column:
    middle = (column.ys[column.shown[0]] + column.ys[column.shown[-1]]) / 2
    down = min(card.box.middle[1] - middle, max(height - 2 * BODY_MARGIN - column.bottom, 0))
    return replace(column, ys={i: y + max(down, 0) for i, y in column.ys.items()})


class _Row:
    """What stands side by side: the open columns, and for each card the last of its columns."""

    def __init__(
        self, project: Project, columns: list[Column], name_room: tuple[float, float] = (0, 0)
    ) -> None:
        self._project, self._columns, self._name_room = project, columns, name_room
        self._open = cache(self._opened)

    def sized(self, runs: list[range], ease: float, largest: float = MAP) -> list[Column]:
        """With no map above the `largest` size."""
        cards, hidden = {run[-1]: run for run in runs}, {b for run in runs for b in run[:-1]}
        return [
            self._closed(cards[b], ease) if b in cards else self._open(b, ease, largest)
            for b in range(len(self._columns))
            if b not in hidden
        ]

    def spacings(self, row: list[Column], ease: float) -> list[float]:
        """The least distances from the left side to the first, and so on to the right side."""
        stage, results = self._ends(row, ease)
        first = max(row[0].head_width, row[0].size + 2 * INPUT_NAME * (not row[0].is_picture))
        left = MARGIN + first / 2 + (stage and stage + HEAD_GAP)
        spacings = [left + FEATURE_NAMES * (self._project.preprocessing.degree > 1)]
        for a, b in pairwise(row):
            edges = CARD_GAP if a.card or b.card else EDGE_ROOM[b.wiring]
            heads = (a.head_width + b.head_width) / 2 + HEAD_GAP
            spacings.append(max(heads, (a.breadth + b.breadth) / 2 + edges.at(ease)))
        gap = CARD_GAP.at(ease) if row[-1].card else HEAD_GAP
        return [*spacings, row[-1].head_width / 2 + (results and results + gap) + MARGIN]

    def placed(self, runs: list[range], width: float, height: float) -> Diagram:
        """Heads and cards grow first, then the maps, and the edges get what is left."""
        tries = [(1.0, size) for size in range(LARGEST_MAP, MAP, -4)] + [(e, MAP) for e in EASES]

        def fits(each: tuple[float, int]) -> bool:
            return sum(self.spacings(self.sized(runs, *each), each[0])) <= width

        ease, largest = tries[bisect_left(tries, True, hi=len(tries) - 1, key=fits)]
        spacings = self.spacings(row := self.sized(runs, ease, largest), ease)
        width = max(width, sum(spacings))
        shares = [0.0, *(EDGE_ROOM["kernels" if c.card else c.wiring].most for c in row[1:])]
        spare = (width - sum(spacings)) / sum(shares)
        xs = accumulate(s + spare * n for s, n in zip(spacings, shares, strict=False))
        columns: list[Column] = []
        for column, x in zip(row, xs, strict=True):
            if card := column.card:
                columns[-1] = columns[-1].without_constant()
                columns += self._inside(card, x, height)
            else:
                follows = column.follows and not columns[-1].card
                columns.append(replace(column, x=x, follows=follows))
        if (card := columns[-2].card) and not columns[-1].card:
            columns[-1] = _level_with(card, columns[-1], height)
        stage, results = self._ends(row, ease)
        return Diagram(
            self._project.architecture,
            width,
            height,
            tuple(columns),
            head_at(MARGIN + stage / 2, stage) if stage else None,
            head_at(width - MARGIN - results / 2, results) if results else None,
        )

    def _ends(self, row: list[Column], ease: float) -> tuple[float, float]:
        """The widths of the input stage and of softmax, or 0."""
        project, data = self._project, self._project.data
        bars = NAMED_BARS if data.classes and not data.classifies_digits else BARS
        bars = RANKING if row[-1].card or has_many_classes(project.architecture) else bars
        left, right = map(max, (STAGE.at(ease), bars.at(ease)), self._name_room)
        return left if has_stage(project) else 0, right if project.architecture.softmax else 0

    def _opened(self, b: int, ease: float, largest: float) -> Column:
        column = self._columns[b]
        column = replace(column, head_width=self._head(column).at(ease))
        if column.has_maps:
            size = min(column.size, largest)
            has_values = size >= VALUED_CELL[1] * column.shape[0]
            return replace(column, size=size, stretch=has_values * ease * column.stretch)
        if not column.is_picture:
            return column
        legible = (CELL_FOR_A_NUMBER + 1) * max(column.shape, default=0)
        most: float = max(PICTURE, legible if legible < 180 else 0)
        if column.shape:
            maps = max(MAP, *(each.size for each in self._columns[1:]))
            most = min(most, PICTURE_IN_MAPS * min(largest, maps))
        size, middle = min(Span(INPUT.least, most).at(ease), column.size), column.ys[1]
        constant = {0: middle - size / 2 - CONSTANT} if 0 in column.ys else {}
        return replace(column, size=size, ys=constant | {1: middle})

    def _head(self, column: Column) -> Span:
        b, digits = column.layer, 8 * len(str(column.width))
        if not b:
            if column.shape:
                written = 14 + 8 * len("×".join(map(str, column.shape)))
                return Span(max(INPUT.least, written), max(80, written))
            return Span(INPUT.least, 98 + digits)
        if column.wiring == "own":
            shapes = self._project.architecture.output_shapes
            if shapes[b] != shapes[b - 1]:
                return Span(68, 84)
            return Span(56, 72) if column.shape else Span(58, 70 + digits)
        return Span(64 + digits, 116 + digits + 6 * len(str(b)))

    def _closed(self, layers: range, ease: float) -> Column:
        card = Card(layers, Box(0, 0, CARD.at(ease), 0))
        return replace(self._columns[layers[-1]], card=card, head_width=card.box.width)

    def _inside(self, card: Card, x: float, height: float) -> list[Column]:
        """A card stands level with the input. Only its last layer is pictured."""
        first, width = self._columns[0], card.box.width
        middle = (first.ys[first.shown[0]] + first.ys[first.shown[-1]]) / 2
        pitch, count = (width - 2 * CARD_INSET + TILE_GAP) / 2, self._columns[card.layers[-1]].width
        rows = 3 if CARD_WORDS + 3 * pitch + CARD_ROOM + BODY_TOP < height and count > 4 else 2
        tall = CARD_WORDS + rows * pitch - TILE_GAP
        middle = max(min(middle, height - tall / 2 - ARC_ROOM - 8), tall / 2 + 16)
        card = card._replace(box=Box.around(x, middle, width, tall))
        return [
            replace(
                self._columns[b],
                x=x,
                ys={},
                shown=range(1, 1 + min(count, 2 * rows) * (b == card.layers[-1])),
                card=card,
                head_width=width,
            )
            for b in card.layers
        ]
