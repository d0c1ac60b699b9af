"""Where each part of a network's diagram stands."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.explain.layers.marks import (
    BAR_ROOM,
    BODY_MARGIN,
    BODY_TOP,
    CELL_FOR_A_NUMBER,
    CONSTANT,
    CONSTANT_ROOM,
    HEAD_WIDTH,
    MAP,
    Box,
    Column,
    Edges,
    column_of,
    edges_between,
    head_at,
)
from nnviz.explain.parts import (
    Channel,
    InputStage,
    Neuron,
    Part,
    Softmax,
    Weight,
    WeightMatrix,
    WholeLayer,
)
from nnviz.explain.patches import Patch, neuron_at, pixel_of

MIN_HEIGHT, SNUG_PITCH = 380, 50
MARGIN = 72
MIN_SPACING = 164
STAGE_SPACING, SOFTMAX_SPACING, FEATURE_NAMES = 124, 136, 56
PICTURE = 132
HEAD_GAP, MATRIX_HEAD = 5, 54
EDGE_ROOM = {"weights": 70, "kernels": 44, "own": 18}
PICTURE_IN_MAPS, LARGEST_MAP = 2.4, 144


@dataclass(frozen=True)
class Diagram:
    architecture: Architecture
    width: float
    height: float
    columns: tuple[Column, ...]
    stage_x: float | None = None
    softmax_x: float | None = None

    def matrix_head(self, b: int) -> Box | None:
        """It stands between two heads or over the kernels. Other layers have none."""
        before, column = self.columns[b - 1 : b + 1]
        if column.wiring == "kernels":
            kernel, top = column.kernel_box(column.shown[0]), column.box(column.shown[0]).top
            left = kernel.left + min(kernel.width / 2 - 17, kernel.width - 32)
            return Box(left, top - 27, 34, 22)
        if column.wiring == "own":
            return None
        left, right = before.head.left + before.head.width, column.head.left
        return head_at((left + right) / 2, min(right - left - 2, HEAD_WIDTH))

    def edges(self, b: int) -> Edges:
        return edges_between(*self.columns[b - 1 : b + 1])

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
        if part_of_column := self._part_of(column, x, y):
            return part_of_column
        for layer in (column.layer, b):
            if layer and (head := self.matrix_head(layer)) and head.contains(x, y):
                return WeightMatrix(layer)
        return None if b is None else self._edge_at(b, x, y)

    def box_of(self, part: Part | None) -> Box | None:
        match part:
            case Neuron(layer, index) if index and self.columns[layer].shape:
                pixel = Patch(layer, *(range(i, i + 1) for i in pixel_of(self.architecture, part)))
                return next(iter(self.columns[layer].patch_boxes(pixel)), None)
            case Neuron(layer, index) if index in self.columns[layer].ys:
                return self.columns[layer].box(index)
            case Channel(layer, index) if index in self.columns[layer].ys:
                column = self.columns[layer]
                return Box.around(column.x, column.ys[index], column.breadth, column.size)
            case Weight(layer, _, target) if self.columns[layer].wiring != "weights":
                column = self.columns[layer]
                if target in column.ys:
                    return column.kernel_box(target) if column.kernel_size else column.box(target)
            case WholeLayer(layer):
                return self.columns[layer].head
            case WeightMatrix(layer):
                return self.matrix_head(layer) or self.columns[layer].head
            case Softmax() if self.softmax_x:
                return head_at(self.softmax_x)
            case InputStage() if self.stage_x:
                return head_at(self.stage_x)
        return None

    def is_pixel(self, part: Part | None) -> bool:
        return isinstance(part, Neuron) and part.index > 0 and self.columns[part.layer].has_maps

    def rows_of(self, part: Part | None) -> list[tuple[int, int]]:
        """The layer and the key in its `ys` of each neuron or map that a part belongs to."""
        match part:
            case Neuron(b, index):
                return [(b, self.columns[b].place_of(index))]
            case Channel(b, index):
                return [(b, min(index, 1) if self.columns[b].is_picture else index)]
            case Weight(b, source, target) if self.columns[b].wiring == "weights":
                return [(b - 1, self.columns[b - 1].place_of(source)), (b, target)]
            case Weight(b, _, target):
                return [(b, target)]
        return []

    def middle_of(self, part: Part) -> tuple[float, float]:
        """For a part that is scrolled out of sight, the middle of its column."""
        if box := self.box_of(part):
            return box.left + box.width / 2, box.top + box.height / 2
        match part:
            case Weight(b, source, target) if self.columns[b].wiring == "weights":
                x1, y1 = self.middle_of(Neuron(b - 1, source))
                x2, y2 = self.middle_of(Neuron(b, target))
                return (x1 + x2) / 2, (y1 + y2) / 2
            case Neuron(b) | Channel(b) | Weight(b):
                return self.columns[b].x, self.height / 2
        return self.middle_of(WholeLayer(0))

    def _part_of(self, column: Column, x: float, y: float) -> Part | None:
        b = column.layer
        for index in column.ys:
            if column.box(index).contains(x, y):
                if index and column.has_maps:
                    return neuron_at(self.architecture, b, column.pixel_at(index, x, y))
                return WholeLayer(0) if index and column.is_picture else Neuron(b, index)
            if index and column.kernel_size and column.kernel_box(index).contains(x, y):
                return Channel(b, index)
        return None

    def _edge_at(self, b: int, x: float, y: float) -> Part | None:
        """An edge that is no single weight stands for what it leads to."""
        weights, lines = self.edges(b)
        x1, y1, x2, y2 = lines.T
        off = np.abs((x2 - x1) * (y - y1) - (y2 - y1) * (x - x1)) / np.hypot(x2 - x1, y2 - y1)
        off[(x < x1) | (x > x2)] = np.inf
        if off.min(initial=np.inf) > 4:
            return None
        weight, (before, column) = weights[int(off.argmin())], self.columns[b - 1 : b + 1]
        if column.has_maps:
            return Channel(b, weight.target)
        bundled = weight.source and (before.is_picture or before.has_maps)
        return Neuron(b, weight.target) if bundled or column.wiring == "own" else weight


def has_stage(project: Project) -> bool:
    return bool(project.data.input.names) or project.preprocessing.degree > 1


def least_size(project: Project) -> tuple[float, float]:
    if project.architecture.is_dense:
        return sum(_margins(project)) + MIN_SPACING * project.architecture.depth, MIN_HEIGHT
    columns = _columns(project, MIN_HEIGHT, {}, False)
    return sum(_spacings(project, _shrunk(columns, MAP))), MIN_HEIGHT


def snug_height(project: Project) -> float:
    """Less than the usual least height, if all the neurons of a small network fit in it."""
    if project.data.input.image_shape:
        return MIN_HEIGHT
    rows = max(project.architecture.widths)
    return min(BODY_TOP + CONSTANT_ROOM + max(rows, 2) * SNUG_PITCH + BODY_MARGIN, MIN_HEIGHT)


def lay_out(
    project: Project, width: float, height: float, scroll: Mapping[int, int], bare: bool = False
) -> Diagram:
    """Fill at least `least_size`. `scroll` gives, by `origin`, how many rows are scrolled past.

    A `bare` diagram is its columns of neurons alone, with no margins and no picture.
    """
    architecture = project.architecture
    columns = _columns(project, height, scroll, bare)
    if bare or architecture.is_dense:
        left, right = (0, 0) if bare else _margins(project)
        xs = np.linspace(left, width - right, len(columns)).tolist()
    else:
        columns, xs = _packed(project, columns, width)
    placed = tuple(replace(column, x=x) for column, x in zip(columns, xs, strict=True))
    stage_x = MARGIN if has_stage(project) and not bare else None
    softmax_x = width - MARGIN if architecture.softmax and not bare else None
    return Diagram(architecture, width, height, placed, stage_x, softmax_x)


def _columns(
    project: Project, height: float, scroll: Mapping[int, int], bare: bool
) -> list[Column]:
    """All at x = 0. Only a column that weights lead away from has the constant."""
    architecture, room = project.architecture, height - BODY_TOP - BODY_MARGIN
    scrolled = (scroll.get(architecture.origin(b), 0) for b in range(architecture.depth + 1))
    columns = [column_of(architecture, b, 0, room, rows) for b, rows in enumerate(scrolled)]
    shape = architecture.output_shapes[0] if columns[1].has_maps else ()
    if project.data.input.image_shape and not bare:
        middle = BODY_TOP + (room + (CONSTANT_ROOM + BAR_ROOM) * bool(shape)) / 2
        ys = {0: middle - PICTURE / 2 - CONSTANT, 1: middle}
        columns[0] = Column(0, architecture.widths[0], 0, PICTURE, range(1, 2), ys, True, shape)
    for b, (before, own) in enumerate(pairwise(columns)):
        if own.wiring != "weights":
            columns[b] = replace(columns[b], ys={i: before.ys[i] for i in before.shown})
        if own.wiring == "own" and not before.is_picture:
            columns[b + 1] = replace(own, follows=True)
    return columns


def _packed(
    project: Project, columns: list[Column], width: float
) -> tuple[list[Column], list[float]]:
    """The columns with the largest maps that fit, and their places. Edges get what is left."""
    for size in range(LARGEST_MAP, MAP - 1, -4):
        shrunk = _shrunk(columns, size)
        spacings = _spacings(project, shrunk)
        if sum(spacings) <= width:
            break
    shares = [0.0, *(EDGE_ROOM[column.wiring] for column in columns[1:])]
    spare = (width - sum(spacings)) / sum(shares)
    return shrunk, list(accumulate(s + spare * n for s, n in zip(spacings, shares, strict=False)))


def _shrunk(columns: list[Column], size: float) -> list[Column]:
    """With no map larger than `size`, and a picture that suits them."""
    size = min(size, max(MAP, *(c.size for c in columns[1:])))
    legible = (CELL_FOR_A_NUMBER + 1) * max(columns[0].shape, default=0)
    picture = min(PICTURE_IN_MAPS * size, max(PICTURE, legible if legible < 180 else 0))
    return [
        replace(c, size=picture if c.is_picture else min(c.size, size)) if c.shape else c
        for c in columns
    ]


def _spacings(project: Project, columns: list[Column]) -> list[float]:
    """The least distances from the left side to the first column, and so on to the right side."""
    left, right = _margins(project)
    if columns[0].shape:
        left = max(columns[0].size, HEAD_WIDTH) / 2 + 12
    if project.architecture.softmax:
        right = MARGIN + HEAD_WIDTH + HEAD_GAP
    spacings = [left]
    for a, b in pairwise(columns):
        gap = MATRIX_HEAD if b.wiring == "weights" else HEAD_GAP
        heads = (a.head.width + b.head.width) / 2 + gap
        spacings.append(max(heads, (a.breadth + b.breadth) / 2 + EDGE_ROOM[b.wiring]))
    return [*spacings, right]


def _margins(project: Project) -> tuple[float, float]:
    left = MARGIN + (STAGE_SPACING if has_stage(project) else 0)
    if project.data.input.image_shape:
        left += 22
    if project.preprocessing.degree > 1:
        left += FEATURE_NAMES
    return left, MARGIN + (SOFTMAX_SPACING if project.architecture.softmax else 0)
