"""What a layer puts on the canvas: a column, and the edges that lead to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.explain.parts import Weight

HEAD_TOP, HEAD_WIDTH, HEAD_HEIGHT = 12, 106, 48
BODY_TOP, BODY_MARGIN = 70, 22
NEURON, CONSTANT, CONSTANT_ROOM = 42, 22, 32
ROOMY_PITCH, SCROLLING_PITCH, TIGHTEST_PITCH = 54, 42, 26

Edges = tuple[list[Weight], Matrix]
"""The shown weights of a layer, and a row x₁, y₁, x₂, y₂ for each."""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> Self:
        return cls(x - width / 2, y - height / 2, width, height)

    def contains(self, x: float, y: float) -> bool:
        return 0 <= x - self.left <= self.width and 0 <= y - self.top <= self.height


def head_at(x: float, width: float = HEAD_WIDTH) -> Box:
    return Box(x - width / 2, HEAD_TOP, width, HEAD_HEIGHT)


@dataclass(frozen=True)
class Column:
    """A layer. A wide one shows a run of its neurons, and a picture stands for all its pixels."""

    layer: int
    width: int
    x: float
    size: float
    shown: range
    ys: Mapping[int, float]
    """The height of each shown neuron, and under 0 that of the constant."""
    is_picture: bool = False

    @property
    def scrolls(self) -> bool:
        return len(self.shown) < self.width and not self.is_picture

    @property
    def head(self) -> Box:
        return head_at(self.x)

    @property
    def bottom(self) -> float:
        return self.ys[self.shown[-1]] + self.size / 2

    @property
    def scroll_bar(self) -> Box:
        return Box(self.x - HEAD_WIDTH / 2 - 12, self.bottom + 4, HEAD_WIDTH + 24, 24)

    def box(self, index: int) -> Box:
        size = self.size if index else CONSTANT
        return Box.around(self.x, self.ys[index], size, size)

    def outlet(self, index: int) -> tuple[float, float]:
        return self.x + (self.size if index else CONSTANT) / 2, self.ys[index]

    def inlet(self, index: int) -> tuple[float, float]:
        return self.x - self.size / 2, self.ys[index]


def column_of_neurons(
    architecture: Architecture, b: int, x: float, room: float, scrolled: int
) -> Column:
    d, constant = architecture.widths[b], b < architecture.depth
    above = CONSTANT_ROOM if constant else 0
    count, below = d, 0
    if d * TIGHTEST_PITCH > room - above:
        below = 12
        count = int((room - above - below) // SCROLLING_PITCH)
    pitch = min((room - above - below) / count, ROOMY_PITCH)
    top = BODY_TOP + (room + above - below - count * pitch) / 2
    first = 1 + min(max(scrolled, 0), d - count)
    shown = range(first, first + count)
    ys = {0: top - CONSTANT_ROOM / 2} if constant else {}
    ys |= {index: top + (row + 0.5) * pitch for row, index in enumerate(shown)}
    return Column(b, d, x, min(NEURON, 0.86 * pitch), shown, ys)
