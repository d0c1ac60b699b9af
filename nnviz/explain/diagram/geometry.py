"""Where each part of a network's diagram stands."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.explain.blocks import Block, blocks_around, skipped_blocks
from nnviz.explain.diagram.folding import units_of
from nnviz.explain.layers.marks import (
    FEW_NEURONS,
    HEAD_HEIGHT,
    HEAD_TOP,
    HEAD_WIDTH,
    Box,
    Card,
    Column,
    Edges,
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

NAME_WIDTH = 24
"""An input's symbol stands this far to its left, and counts as part of it."""
MATRIX_HEAD, STEPPER = 44, 42
"""The least room between two heads for the name of W, and the width of a head's − and +."""
ARC_ROOM, ARC_LEVELS, ARC_LABEL, LONG_ARC_LABEL, PLUS = 23, 3, 88, 162, 16


class Arc(NamedTuple):
    """A skip: down from the foot of one column or card, along, and up into the ⊕ of another."""

    block: Block
    start: tuple[float, float]
    depth: float
    plus: Box
    owner: Block
    """What its label names: its block, or the transformer block of which that is a half."""

    @property
    def label(self) -> Box | None:
        """A click on it closes the block. A transformer block has it on its second skip."""
        if self.owner.last != self.block.last:
            return None
        room = self.plus.left - self.start[0] - 8
        middle = (self.start[0] + self.plus.left) / 2
        width = LONG_ARC_LABEL if self.owner.is_transformer else ARC_LABEL
        return Box.around(middle, self.depth, width if room > width else 20, 20)


@dataclass(frozen=True)
class Diagram:
    architecture: Architecture
    width: float
    height: float
    columns: tuple[Column, ...]
    """One for each layer, open or not."""
    stage: Box | None = None
    softmax: Box | None = None
    """The heads of the input stage and of softmax."""

    @cached_property
    def cards(self) -> list[Card]:
        return list(dict.fromkeys(column.card for column in self.columns if column.card))

    @cached_property
    def open_columns(self) -> list[Column]:
        return [column for column in self.columns if not column.card]

    @cached_property
    def arcs(self) -> list[Arc]:
        """Of the blocks that have an open layer. A card shows its own skips."""
        arcs, ends = [], {b for _, b in self.architecture.skips}
        for block in skipped_blocks(self.architecture):
            if all(self.columns[b].card for b in block.layers):
                continue
            source, end = self.columns[block.first - 1], self.columns[block.last]
            around = blocks_around(self.architecture, block.last)
            depth = self.height - 14 - ARC_ROOM * (min(len(around), ARC_LEVELS) - 1)
            top = min(_foot(end) + PLUS / 2, depth - PLUS / 2 - 6 * (not end.has_scroll_bar))
            start = source.x + PLUS * (block.first - 1 in ends), min(_foot(source), depth)
            arcs.append(Arc(block, start, depth, Box.around(end.x, top, PLUS, PLUS), around[-1]))
        return arcs

    @cached_property
    def has_room_between_heads(self) -> bool:
        pairs = pairwise(self.columns)
        dense = [(a, b) for a, b in pairs if b.wiring == "weights" and not (a.card or b.card)]
        return all(b.head.left - a.head.right >= MATRIX_HEAD for a, b in dense)

    @property
    def is_ranked(self) -> bool:
        """Whether softmax lists the likeliest classes, in place of a bar beside each output."""
        hides_some = self.columns[-1].scrolls or not self.is_open(-1)
        return has_many_classes(self.architecture) or hides_some

    def is_open(self, b: int) -> bool:
        return not self.columns[b].card

    def card_at(self, x: float, y: float) -> Card | None:
        return next((card for card in self.cards if card.box.contains(x, y)), None)

    def unit_at(self, card: Card, y: float) -> range:
        """The block or layer that a click opens. A stack's first one is at its top."""
        units = units_of(self.architecture, card.layers)
        share = (y - card.box.top) / card.box.height
        return units[min(max(int(share * len(units)), 0), len(units) - 1)]

    def matrix_head(self, b: int) -> Box | None:
        """It stands between two heads, or below the gap between them, or over the kernels."""
        before, column = self.columns[b - 1 : b + 1]
        if column.card or column.wiring == "own":
            return None
        if column.wiring == "kernels":
            kernel, top = column.kernel_box(column.shown[0]), column.box(column.shown[0]).top
            left = kernel.left + min(kernel.width / 2 - 17, kernel.width - 32)
            return Box(left, top - 27, 34, 22)
        if before.card:
            return None
        if self.has_room_between_heads:
            left, right = before.head.right, column.head.left
            return head_at((left + right) / 2, min(right - left - 2, HEAD_WIDTH))
        width = min(column.x - before.x - STEPPER - 2, HEAD_WIDTH)
        return Box((before.x + column.x - width) / 2, HEAD_TOP + HEAD_HEIGHT + 1, width, 21)

    def edges(self, b: int) -> Edges:
        return edges_between(*self.columns[b - 1 : b + 1])

    def nearest_column(self, x: float) -> Column:
        """Of a card, its last one."""
        return min(reversed(self.columns), key=lambda column: abs(column.x - x))

    def gap_at(self, x: float) -> int | None:
        """The layer whose weights cross this x."""
        b = sum(column.x <= x for column in self.columns)
        return b if 0 < b < len(self.columns) else None

    def part_at(self, x: float, y: float) -> Part | None:
        column, b = self.nearest_column(x), self.gap_at(x)
        for part, head in ((InputStage(), self.stage), (Softmax(), self.softmax)):
            if head and head.contains(x, y):
                return part
        if card := self.card_at(x, y):
            return WholeLayer(self.unit_at(card, y).start)
        for arc in self.arcs:
            is_on_it = arc.start[0] < x < arc.plus.right and abs(y - arc.depth) < 5
            if is_on_it or arc.plus.contains(x, y):
                return WholeLayer(arc.block.last)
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
            case Neuron(b) | Channel(b) | Weight(b) if not self.is_open(b):
                return self.columns[b].head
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
            case Softmax():
                return self.softmax
            case InputStage():
                return self.stage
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
                return [
                    (b - 1, self.columns[b - 1].place_of(source)),
                    (b, self.columns[b].place_of(target)),
                ]
            case Weight(b, _, target):
                return [(b, target)]
        return []

    def middle_of(self, part: Part) -> tuple[float, float]:
        """For a part that is scrolled out of sight, the middle of its column."""
        if box := self.box_of(part):
            return box.middle
        match part:
            case Weight(b, source, target) if self.columns[b].wiring == "weights":
                x1, y1 = self.middle_of(Neuron(b - 1, source))
                x2, y2 = self.middle_of(Neuron(b, self.columns[b].place_of(target)))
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
            is_named = index and not b and not (column.is_picture or column.has_maps)
            if is_named and column.box(index).contains(x + NAME_WIDTH, y):
                return Neuron(0, index)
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


def has_many_classes(architecture: Architecture) -> bool:
    """Whether there are too many classes for a bar each."""
    return architecture.softmax and architecture.outputs > FEW_NEURONS


def _foot(column: Column) -> float:
    return column.bottom + (26 if column.has_scroll_bar else 3)
