"""The shapes that SVG and TikZ both draw."""

from dataclasses import dataclass, field
from typing import NamedTuple

from nnviz.explain import colors
from nnviz.explain.layers.marks import Box
from nnviz.explain.symbols.terms import Formula

LETTER = 8
"""The room that a letter of 13 pixels gets."""
ARC = colors.LIGHT.ink, 1.6
"""The color and the width of a skip."""


class Edge(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float
    color: str = colors.LIGHT.muted
    width: float = 0.7
    opacity: float = 1
    arrow: bool = False

    @property
    def head(self) -> list[complex]:
        """The corners of its arrowhead, tip first."""
        tip, length = complex(self.x2, self.y2), 6 + self.width
        back = (complex(self.x1, self.y1) - tip) / abs(complex(self.x1, self.y1) - tip) * length
        return [tip, tip + back * (1 + 0.36j), tip + back * (1 - 0.36j)]


class Arc(NamedTuple):
    """A skip: up from `start`, over in a curve above `level`, and down to `end`."""

    start: tuple[float, float]
    end: tuple[float, float]
    level: float
    rise: float

    @property
    def curve(self) -> list[tuple[float, float]]:
        """The four points of a Bézier curve, which gets three quarters as high as its handles."""
        (left, _), (right, _), handles = self.start, self.end, self.level - self.rise * 4 / 3
        return [(left, self.level), (left, handles), (right, handles), (right, self.level)]

    @property
    def legs(self) -> list[Edge]:
        up = Edge(*self.start, self.start[0], self.level, *ARC)
        return [up, Edge(self.end[0], self.level, *self.end, *ARC, arrow=True)]


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    dashed: bool


class Label(NamedTuple):
    """`y` is its baseline, and `anchor` the share of it that lies left of `x`."""

    text: Formula
    x: float
    y: float
    size: float = 15
    anchor: float = 0.5
    backed: bool = False
    """Whether it hides the edges behind it."""


class Tile(NamedTuple):
    """A box, a map, some of its pixels or a window on it. An empty color paints nothing."""

    box: Box
    fill: str = ""
    outline: str = ""
    width: float = 1
    radius: float = 0
    """Of its corners."""


@dataclass
class Figure:
    """In pixels, with y running down. Each list is drawn over those before it."""

    bounds: Box = field(init=False)
    edges: list[Edge] = field(default_factory=list)
    tiles: list[Tile] = field(default_factory=list)
    rays: list[Edge] = field(default_factory=list)
    """From a window to the pixel that it gives, or from box to box."""
    arcs: list[Arc] = field(default_factory=list)
    circles: list[Circle] = field(default_factory=list)
    frames: list[Box] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)


def room_for(text: str, size: float = 13) -> float:
    """Capitals are wider than other letters, and East Asian characters wider still."""
    letters = sum(1.7 if ord(c) > 0x2E7F else 1.3 if c.isupper() else 1 for c in text)
    return LETTER * letters * (size / 13)
