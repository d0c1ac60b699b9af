"""The diagram of a network on text: a row for each character, and in each layer its vector."""

from bisect import bisect_left
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, pairwise
from math import ceil

from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.dense import Layer
from nnviz.explain.blocks import blocks_of
from nnviz.explain.diagram.folding import Focus, closed_runs
from nnviz.explain.diagram.geometry import ARC_LEVELS, ARC_ROOM, Diagram
from nnviz.explain.diagram.layout import EASES, HEAD_GAP, MARGIN, Span
from nnviz.explain.diagram.meetings import is_chain, meets
from nnviz.explain.diagram.wording import headings
from nnviz.explain.layers.marks import BODY_TOP, HEAD_TOP, Box, Card, Column, Wiring, head_at
from nnviz.explain.parts import Neuron, Part, Softmax, Weight, WholeLayer
from nnviz.explain.positions import vector_width
from nnviz.explain.probe import Passage

PITCH, FEWEST_ROWS, TOP, FOOT, CARD_RIM = Span(17, 34), 7, BODY_TOP + 6, 10, 7
KEY, LETTER, NUMBER, WIDEST_VECTOR = 26, 6.9, 40, 170
"""The widths of a character's key, of a letter in a head, and of a cell with its number."""
INPUT, CARD, BLOCK, LIKELIEST = Span(44, 60), Span(52, 80), Span(90, 170), Span(96, 170)
FAN = Span(16, 76)
GAP, MEETING_GAP, CHAIN_GAP, CARD_GAP = Span(10, 36), Span(46, 110), Span(26, 50), Span(7, 26)


@dataclass(frozen=True)
class Vectors(Column):
    """`shown` and `ys` go by position, from 1. A vector is `stretch` wide, and `size` high."""

    @property
    def scrolls(self) -> bool:
        return False

    @property
    def breadth(self) -> float:
        return self.card.box.width if self.card else self.stretch

    @property
    def bottom(self) -> float:
        return self.card.box.bottom if self.card else max(self.ys.values()) + self.size / 2

    def box(self, index: int) -> Box:
        """In a card it stands at the right."""
        x = self.card.box.right - CARD_RIM - self.stretch / 2 if self.card else self.x
        return Box.around(x, self.ys[index], self.stretch, self.size)

    def place_of(self, neuron: int) -> int:
        return ceil(neuron / self.width)


@dataclass(frozen=True)
class TextDiagram(Diagram):
    passage: Passage = field(kw_only=True)

    @property
    def is_ranked(self) -> bool:
        return True

    def matrix_head(self, b: int) -> Box | None:
        return None

    def is_pixel(self, part: Part | None) -> bool:
        return False

    def box_of(self, part: Part | None) -> Box | None:
        match part:
            case Neuron(b, index) if index and self.is_open(b):
                column = self.columns[b]
                if (position := column.place_of(index)) not in column.shown:
                    return None
                left, top, width, height = column.box(position)
                cell = width / column.width
                return Box(left + (index - 1) % column.width * cell, top, cell, height)
            case Neuron(b) | Weight(b):
                return self.columns[b].head
        return super().box_of(part)

    def rows_of(self, part: Part | None) -> list[tuple[int, int]]:
        """A neuron works at every position, so it goes by its place in the vector."""
        if isinstance(part, Neuron):
            return [(part.layer, (part.index - 1) % self.columns[part.layer].width + 1)]
        return []

    def part_at(self, x: float, y: float) -> Part | None:
        if self.softmax and self.softmax.left <= x and y > BODY_TOP:
            return Softmax() if x <= self.softmax.right else None
        return super().part_at(x, y)

    def _part_of(self, column: Column, x: float, y: float) -> Part | None:
        for position in () if column.card else column.shown:
            if (box := column.box(position)).contains(x, y):
                cell = min(int((x - box.left) / box.width * column.width), column.width - 1)
                return Neuron(column.layer, (position - 1) * column.width + cell + 1)
        return None

    def _edge_at(self, b: int, x: float, y: float) -> Part | None:
        column = self.columns[b]
        is_among = meets(self.architecture, b) and TOP < y < column.bottom and not column.card
        return WholeLayer(b) if is_among else None


def lay_out_text(
    project: Project, width: float, height: float, passage: Passage, focus: Focus | None
) -> TextDiagram:
    architecture = project.architecture
    runs, ease, steps = _across(architecture, width, focus or Focus())
    columns = _columns(architecture, height, len(passage.characters), passage.chosen)
    width = max(width, sum(steps))
    spare = (width - sum(steps)) / (len(steps) - 1)
    xs = accumulate(step + spare * bool(i) for i, step in enumerate(steps))
    placed: list[Column] = []
    for column, x in zip(_sized(architecture, columns, runs, ease), xs, strict=False):
        if card := column.card:
            card = card._replace(box=card.box._replace(left=x - card.box.width / 2))
        own = card.layers if card else [column.layer]
        placed += [replace(column, layer=b, width=columns[b].width, x=x, card=card) for b in own]
    results = LIKELIEST.at(ease)
    softmax = head_at(width - MARGIN - results / 2, results) if architecture.softmax else None
    return TextDiagram(architecture, width, height, tuple(placed), None, softmax, passage=passage)


@lru_cache(8)
def _across(
    architecture: Architecture, width: float, focus: Focus
) -> tuple[list[range], float, list[float]]:
    """What is closed, the ease that fits, and the spacings. None depends on the text.

    A transformer block is closed until it is asked for.
    """
    resting = {
        block.number
        for block in blocks_of(architecture)
        if block.is_transformer and set(focus.layers).isdisjoint(block.layers)
    }
    columns = _columns(architecture, height=2 * TOP, count=1, chosen=0)

    def spacings(runs: list[range], ease: float) -> list[float]:
        return _spacings(architecture, _sized(architecture, columns, runs, ease), ease)

    runs = closed_runs(
        architecture,
        range(1, architecture.depth + 1),
        focus._replace(shut=focus.shut | resting),
        lambda runs, _: sum(spacings(runs, 0)) <= width,
    )
    ease = EASES[bisect_left(EASES[:-1], True, key=lambda e: sum(spacings(runs, e)) <= width)]
    return runs, ease, spacings(runs, ease)


def _columns(architecture: Architecture, height: float, count: int, chosen: int) -> list[Vectors]:
    """A long text shows its end, or else the `chosen` position, from 0, among those before it.

    Below a short one, `ys` goes on with the places of the next characters.
    """
    levels = min(max((block.height for block in blocks_of(architecture)), default=0), ARC_LEVELS)
    room, length = height - TOP - FOOT - ARC_ROOM * levels, architecture.widths[0]
    rows = max(min(max(count, FEWEST_ROWS), length, int(room / PITCH.least)), 1)
    first = max(count - rows, 0)
    first = 1 + (first if chosen >= first else max(chosen + 1 - rows, 0))
    pitch = min(room / rows, PITCH.most)
    top = TOP + (room - rows * pitch) / 2
    ys = {first + row: top + (row + 0.5) * pitch for row in range(rows)}
    shown, size = range(first, min(first + rows, count + 1)), min(pitch - 3, 0.42 * pitch + 7.5)
    widths = [vector_width(architecture, b) for b in range(architecture.depth + 1)]
    return [
        Vectors(b, width, 0, size, shown, ys, wiring=_wiring(architecture, b))
        for b, width in enumerate(widths)
    ]


def _wiring(architecture: Architecture, b: int) -> Wiring:
    if not b or isinstance(architecture.layers[b - 1], Layer):
        return "weights"
    return "vectors" if architecture.shapes[b - 1][0] else "own"


def _sized(
    architecture: Architecture, columns: list[Vectors], runs: list[range], ease: float
) -> list[Vectors]:
    """What stands side by side: the open columns, and for each card the last of its columns."""
    cards, hidden = {run[-1]: run for run in runs}, {b for run in runs for b in run[:-1]}
    key = min(max(columns[0].size, 1.6 * columns[0].size - 9), KEY)
    row = [replace(columns[0], head_width=INPUT.at(ease), stretch=KEY, size=key)]
    for column in (column for column in columns[1:] if column.layer not in hidden):
        if run := cards.get(column.layer):
            is_wide = shows_attention(architecture, run)
            width = (BLOCK if is_wide else CARD).at(ease)
            box = Box(0, HEAD_TOP, width, column.bottom + CARD_RIM - HEAD_TOP)
            vector = 0.34 * width if is_wide else width - 2 * CARD_RIM
            row.append(replace(column, card=Card(run, box), head_width=width, stretch=vector))
            continue
        lines = headings(architecture, column.layer)
        least, most = (10 + LETTER * max(len(line[i]) for line in lines) for i in (-1, 0))
        head = Span(max(least, 40), max(most, 70))
        numbers = min(NUMBER * column.width, WIDEST_VECTOR)
        vector = Span(numbers if column.width < 3 else head.least - 14, numbers).at(ease)
        row.append(replace(column, head_width=max(head.at(ease), vector + 8), stretch=vector))
    return row


def _spacings(architecture: Architecture, row: list[Vectors], ease: float) -> list[float]:
    """The least distances from the left side to the first, and so on to the right side."""
    spacings = [MARGIN + row[0].head_width / 2]
    for a, b in pairwise(row):
        gap = MEETING_GAP if meets(architecture, b.layer) and not b.card else GAP
        gap = CHAIN_GAP if is_chain(architecture, a.layer) and not a.card else gap
        heads = (a.head_width + b.head_width) / 2
        heads += CARD_GAP.at(ease) if a.card or b.card else HEAD_GAP
        spacings.append(max(heads, (a.breadth + b.breadth) / 2 + gap.at(ease)))
    last = max(row[-1].head_width / 2 + HEAD_GAP, row[-1].breadth / 2 + FAN.at(ease))
    return [*spacings, last + architecture.softmax * LIKELIEST.at(ease) + MARGIN]


def shows_attention(architecture: Architecture, layers: range) -> bool:
    """Whether a card holds transformer blocks, and nothing else."""
    blocks = [block for block in blocks_of(architecture) if block.is_transformer]
    whole = [block.layers for block in blocks if block.first in layers and block.last in layers]
    return sum(map(len, whole)) == len(layers)
