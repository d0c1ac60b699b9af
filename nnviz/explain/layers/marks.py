"""What a layer puts on the canvas: a column, and the edges that lead to it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.kind import Maps
from nnviz.explain.parts import Weight
from nnviz.explain.patches import Patch, Pixel

HEAD_TOP, HEAD_WIDTH, HEAD_HEIGHT = 6, 106, 48
BODY_TOP, BODY_MARGIN, BAR_ROOM = 70, 22, 12
NEURON, CONSTANT, CONSTANT_ROOM = 42, 22, 32
ROOMY_PITCH, SCROLLING_PITCH, TIGHTEST_PITCH = 54, 42, 26
MAP, SCROLLING_MAP_PITCH, KERNEL_GAP = 40, 38, 4
CARD_WORDS, CARD_INSET, TILE_GAP = 94, 6, 3
"""The height of a card without its picture, and the spaces around and within that."""
CELL_FOR_A_NUMBER, LARGEST_CELL = 21, 34
FEW_MAPS, TIGHTEST_FOR_FEW_MAPS, FEW_NEURONS, TIGHTEST_FOR_FEW = 16, 12, 12, 15
"""So few are all shown, even if that makes them small."""

Wiring = Literal["weights", "kernels", "own", "vectors"]
"""What leads to a neuron or a map: a weight from each before it, a kernel, or its own alone.

In a text it may also be whole vectors, which the layer's weights make or mix.
"""

Edges = tuple[list[Weight], Matrix]
"""The shown edges of a layer, and a row x₁, y₁, x₂, y₂ for each.

An edge's source and target are keys of the two columns' `ys`. So it is an entry of W⁽ᵇ⁾ only
between neurons that are wired by weights, and elsewhere stands for all that joins its ends.
"""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> Self:
        return cls(x - width / 2, y - height / 2, width, height)

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def middle(self) -> tuple[float, float]:
        return self.left + self.width / 2, self.top + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        return 0 <= x - self.left <= self.width and 0 <= y - self.top <= self.height

    def patch(self, patch: Patch, shape: tuple[int, ...]) -> "Box":
        """Where a patch lies on this box, which shows a map of that shape."""
        down, across = self.height / shape[0], self.width / shape[1]
        corner = self.left + patch.columns.start * across, self.top + patch.rows.start * down
        return Box(*corner, len(patch.columns) * across, len(patch.rows) * down)


def head_at(x: float, width: float = HEAD_WIDTH) -> Box:
    return Box(x - width / 2, HEAD_TOP, width, HEAD_HEIGHT)


class Card(NamedTuple):
    """A closed block or layer, or a stack of several."""

    layers: range
    box: Box


@dataclass(frozen=True)
class Column:
    """A layer's neurons or its maps, of which a wide one shows a run. A picture is one of these."""

    layer: int
    width: int
    """How many neurons or maps it has."""
    x: float
    size: float
    shown: range
    ys: Mapping[int, float]
    """The height of each shown neuron or map, and under 0 that of the constant."""
    is_picture: bool = False
    shape: tuple[int, ...] = ()
    """The rows, columns and channels, where single pixels matter."""
    wiring: Wiring = "weights"
    follows: bool = False
    """Whether it scrolls with the column before it, to which it is wired one to one."""
    head_width: float = HEAD_WIDTH
    stretch: float = 0
    """The width to which small neurons or maps are drawn out, so that their values fit."""
    card: Card | None = None
    """The one that it is closed into. It then has no `ys`, and the card stands for its head."""

    def without_constant(self) -> Self:
        return replace(self, ys={i: y for i, y in self.ys.items() if i})

    @cached_property
    def has_maps(self) -> bool:
        return bool(self.shape) and not self.is_picture

    @property
    def indices(self) -> slice:
        """Where those that are shown lie in an array."""
        return slice(self.shown.start - 1, self.shown.stop - 1)

    @property
    def scrolls(self) -> bool:
        return len(self.shown) < self.width and not (self.is_picture or self.card)

    @property
    def has_scroll_bar(self) -> bool:
        return self.scrolls and not self.follows

    @property
    def head(self) -> Box:
        return self.card.box if self.card else head_at(self.x, self.head_width)

    @property
    def bottom(self) -> float:
        return self.card.box.bottom if self.card else self.ys[self.shown[-1]] + self.size / 2

    @property
    def scroll_bar(self) -> Box:
        width = min(self.head_width + 4, 130)
        return Box(self.x - width / 2, self.bottom + 4, width, 24)

    @cached_property
    def kernel_size(self) -> float:
        return min(self.size, max(0.6 * self.size, 22)) if self.wiring == "kernels" else 0

    @property
    def breadth(self) -> float:
        """From its inlets to its outlets."""
        if self.card:
            return self.card.box.width
        kernel = self.kernel_size and self.kernel_size + KERNEL_GAP
        return max(self.size, self.stretch) + kernel

    def box(self, index: int) -> Box:
        """The constant of a column of maps stands at their right, to keep its edges off them."""
        size = self.size if index else CONSTANT
        width = max(size, self.stretch) if index else size
        inset = max(self.breadth - width, 0) / 2 if self.has_maps else 0
        return Box.around(self.x + inset, self.ys[index], width, size)

    def kernel_box(self, index: int) -> Box:
        size = self.kernel_size
        return Box(self.x - self.breadth / 2, self.ys[index] - size / 2, size, size)

    def outlet(self, index: int) -> tuple[float, float]:
        box = self.box(index)
        return box.left + box.width, self.ys[index]

    def inlet(self, index: int) -> tuple[float, float]:
        return self.x - self.breadth / 2, self.ys[index]

    def place_of(self, neuron: int) -> int:
        """The key in `ys` of what shows a neuron: itself, its map or the picture."""
        if self.is_picture:
            return min(neuron, 1)
        return neuron and (neuron - 1) % self.width + 1

    def pixel_at(self, index: int, x: float, y: float) -> Pixel:
        box, (rows, columns, _) = self.box(index), self.shape
        row, column = (y - box.top) / box.height * rows, (x - box.left) / box.width * columns
        return Pixel(min(int(row), rows - 1), min(int(column), columns - 1), index - 1)

    def patch_boxes(self, patch: Patch) -> list[Box]:
        """Where a patch lies on each shown map that has a part in it."""
        maps = [self.box(i) for i in self.ys if i and (self.is_picture or i - 1 in patch.channels)]
        return [box.patch(patch, self.shape) for box in maps]


def column_of(architecture: Architecture, b: int, x: float, room: float, scrolled: int) -> Column:
    layer, shape = architecture.layers[b - 1], architecture.output_shapes[b]
    if not b:  # Where the input is to be shown as a picture, that takes this column's place.
        return _column_of_neurons(architecture, b, x, room, scrolled)
    make = _column_of_maps if isinstance(shape, Maps) else _column_of_neurons
    wiring: Wiring = "own" if not layer.mixes else "kernels" if layer.slides else "weights"
    return replace(make(architecture, b, x, room, scrolled), wiring=wiring)


def _column_of_neurons(
    architecture: Architecture, b: int, x: float, room: float, scrolled: int
) -> Column:
    d, constant = architecture.widths[b], b < architecture.depth
    above = CONSTANT_ROOM if constant else 0
    count, below = d, -BAR_ROOM if d * TIGHTEST_PITCH > room - above else 0
    if d * (TIGHTEST_FOR_FEW if d <= FEW_NEURONS else TIGHTEST_PITCH) > room - above - below:
        below = BAR_ROOM
        count = min(max(round((room - above - below) / SCROLLING_PITCH), 1), d)
    pitch = min((room - above - below) / count, ROOMY_PITCH)
    shown, ys = _rows(d, count, pitch, room + above - below, scrolled)
    if not constant:
        del ys[0]
    return Column(b, d, x, min(NEURON, 0.86 * pitch), shown, ys)


def _column_of_maps(
    architecture: Architecture, b: int, x: float, room: float, scrolled: int
) -> Column:
    """The maps are as large as their rows allow."""
    shape = architecture.output_shapes[b]
    count = channels = shape[2]
    below = -BAR_ROOM  # Without a scroll bar, the maps take its room.
    tightest = TIGHTEST_FOR_FEW_MAPS if channels <= FEW_MAPS else TIGHTEST_PITCH
    if channels * tightest > room - CONSTANT_ROOM - below:
        below = BAR_ROOM
        count = min(max(round((room - CONSTANT_ROOM - below) / SCROLLING_MAP_PITCH), 1), channels)
    pitch = min((room - CONSTANT_ROOM - below) / count, 4 * MAP)
    shown, ys = _rows(channels, count, pitch, room + CONSTANT_ROOM - below, scrolled)
    size = min(pitch - max(0.1 * pitch, 2.5), max(LARGEST_CELL * max(shape[:2]), MAP))
    return Column(b, channels, x, size, shown, ys, shape=shape)


def _rows(
    total: int, count: int, pitch: float, room: float, scrolled: int
) -> tuple[range, dict[int, float]]:
    top = BODY_TOP + (room - count * pitch) / 2
    first = 1 + min(max(scrolled, 0), total - count)
    shown = range(first, first + count)
    ys = {index: top + (row + 0.5) * pitch for row, index in enumerate(shown)}
    return shown, {0: top - CONSTANT_ROOM / 2} | ys


def edges_between(before: Column, own: Column) -> Edges:
    if before.card or own.card:
        pairs = []
    elif own.wiring == "own":
        pairs = [(before.place_of(j), j) for j in own.shown if before.place_of(j) in before.ys]
    else:
        pairs = [(i, j) for i in before.ys for j in own.shown]
    lines = [(*before.outlet(i), *own.inlet(j)) for i, j in pairs]
    return [Weight(own.layer, i, j) for i, j in pairs], np.array(lines).reshape(-1, 4)
