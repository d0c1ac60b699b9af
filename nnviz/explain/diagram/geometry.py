"""Where each part of a network's diagram stands."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from nnviz.document.project import Project
from nnviz.explain.parts import InputStage, Neuron, Part, Softmax, Weight, WeightMatrix, WholeLayer

HEAD_TOP, HEAD_WIDTH, HEAD_HEIGHT = 12, 106, 48
BODY_TOP, BODY_MARGIN = 70, 22
MIN_HEIGHT = 380
MARGIN = 72
MIN_SPACING = 164
STAGE_SPACING, SOFTMAX_SPACING, FEATURE_NAMES = 124, 136, 56
NEURON, CONSTANT, PICTURE = 42, 22, 132
ROOMY_PITCH, SCROLLING_PITCH, TIGHTEST_PITCH = 54, 42, 26
CONSTANT_ROOM = 32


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


@dataclass(frozen=True)
class Diagram:
    width: float
    height: float
    columns: tuple[Column, ...]
    stage_x: float | None
    softmax_x: float | None

    def matrix_head(self, b: int) -> Box:
        left, right = self.columns[b - 1].x, self.columns[b].x
        return head_at((left + right) / 2, min(right - left - HEAD_WIDTH - 2, HEAD_WIDTH))

    def edges(self, b: int) -> tuple[list[Weight], np.ndarray]:
        """The shown weights of layer b, and a row x₁, y₁, x₂, y₂ for each."""
        before, after = self.columns[b - 1 : b + 1]
        weights = [Weight(b, i, j) for i in before.ys for j in after.shown]
        lines = [(*before.outlet(w.source), *after.inlet(w.target)) for w in weights]
        return weights, np.array(lines)

    def nearest_column(self, x: float) -> Column:
        return min(self.columns, key=lambda column: abs(column.x - x))

    def gap_at(self, x: float) -> int | None:
        """The layer whose weights cross this x."""
        b = sum(column.x <= x for column in self.columns)
        return b if 0 < b < len(self.columns) else None

    def part_at(self, x: float, y: float) -> Part | None:
        column, b = self.nearest_column(x), self.gap_at(x)
        for part, head_x in ((InputStage(), self.stage_x), (Softmax(), self.softmax_x)):
            if head_x is not None and head_at(head_x).contains(x, y):
                return part
        if column.head.contains(x, y):
            return WholeLayer(column.layer)
        for index in column.ys:
            if column.box(index).contains(x, y):
                whole = index and column.is_picture
                return WholeLayer(0) if whole else Neuron(column.layer, index)
        if b is None:
            return None
        if self.matrix_head(b).contains(x, y):
            return WeightMatrix(b)
        return self._edge_at(b, x, y)

    def box_of(self, part: Part | None) -> Box | None:
        match part:
            case Neuron(layer, index) if index in self.columns[layer].ys:
                return self.columns[layer].box(index)
            case WholeLayer(layer):
                return self.columns[layer].head
            case WeightMatrix(layer):
                return self.matrix_head(layer)
            case Softmax() if self.softmax_x:
                return head_at(self.softmax_x)
            case InputStage() if self.stage_x:
                return head_at(self.stage_x)
        return None

    def middle_of(self, part: Part) -> tuple[float, float]:
        """For a part that is scrolled out of sight, the middle of its column."""
        match part:
            case Weight(b, source, target):
                ends = np.array(
                    [self.middle_of(Neuron(b - 1, source)), self.middle_of(Neuron(b, target))]
                )
                return float(ends[:, 0].mean()), float(ends[:, 1].mean())
            case Neuron(b, index):
                return self.columns[b].x, self.columns[b].ys.get(index, self.height / 2)
        box = self.box_of(part) or self.columns[0].head
        return box.left + box.width / 2, box.top + box.height / 2

    def _edge_at(self, b: int, x: float, y: float) -> Part | None:
        weights, lines = self.edges(b)
        x1, y1, x2, y2 = lines.T
        off = np.abs((x2 - x1) * (y - y1) - (y2 - y1) * (x - x1)) / np.hypot(x2 - x1, y2 - y1)
        off[(x < x1) | (x > x2)] = np.inf
        if off.min() > 4:
            return None
        weight = weights[int(off.argmin())]
        bundled = weight.source and self.columns[b - 1].is_picture
        return Neuron(b, weight.target) if bundled else weight


def has_stage(project: Project) -> bool:
    return project.data.is_table or project.preprocessing.degree > 1


def least_size(project: Project) -> tuple[float, float]:
    architecture = project.architecture
    return sum(_margins(project)) + MIN_SPACING * architecture.depth, MIN_HEIGHT


def lay_out(
    project: Project, width: float, height: float, scroll: Mapping[int, int], bare: bool = False
) -> Diagram:
    """Fill at least `least_size`. `scroll` gives, by layer, how many neurons are scrolled past.

    A `bare` diagram is its columns of neurons alone, with no margins and no picture.
    """
    architecture = project.architecture
    left, right = (0, 0) if bare else _margins(project)
    xs = np.linspace(left, width - right, architecture.depth + 1).tolist()
    room = height - BODY_TOP - BODY_MARGIN
    columns = [
        _column(b, d, x, room, scroll.get(b, 0), constant=b < architecture.depth)
        for b, (d, x) in enumerate(zip(architecture.widths, xs, strict=True))
    ]
    if bare:
        return Diagram(width, height, tuple(columns), None, None)
    if project.data.picture:
        middle = BODY_TOP + room / 2
        ys = {0: middle - PICTURE / 2 - CONSTANT, 1: middle}
        columns[0] = Column(0, architecture.inputs, left, PICTURE, range(1, 2), ys, is_picture=True)
    stage_x = MARGIN if has_stage(project) else None
    softmax_x = width - MARGIN if architecture.softmax else None
    return Diagram(width, height, tuple(columns), stage_x, softmax_x)


def _margins(project: Project) -> tuple[float, float]:
    left = MARGIN + (STAGE_SPACING if has_stage(project) else 0)
    if project.data.picture:
        left += 22
    if project.preprocessing.degree > 1:
        left += FEATURE_NAMES
    return left, MARGIN + (SOFTMAX_SPACING if project.architecture.softmax else 0)


def _column(b: int, d: int, x: float, room: float, scrolled: int, constant: bool) -> Column:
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
