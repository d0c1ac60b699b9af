"""The convolutional layer: each filter is one neuron, applied to every patch of a picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import as_strided

from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.arrays import Flags, Matrix, aligned
from nnviz.engine.layers.by_picture import FoldedPass, PicturePass
from nnviz.engine.layers.kind import (
    Gap,
    Kind,
    Maps,
    Pass,
    Shape,
    Window,
    activation_setting,
    as_pictures,
    int_setting,
    slide,
)
from nnviz.engine.layers.pooling import MaxPool, keep_first

MAX_PADDING = 32
TILE = 2**18
"""About how many values a pass works on at a time, so that they stay in the processor's cache."""
SMALL_PRODUCT = 10**6
"""Up to so many multiplications, OpenBLAS works in place, which takes a quarter less time."""


@dataclass(frozen=True)
class Conv(Kind):
    """Cross-correlation of `filters` square kernels with a picture that is padded with zeros.

    A column of W is one filter: its bias, then its kernel by row, column and channel.
    """

    filters: int = int_setting(
        "The number of filters",
        1,
        1024,
        "Each filter looks for one pattern, and makes one feature map",
    )
    kernel: int = int_setting(
        "A kernel's size", 1, 64, "The width and height of the kernel, in pixels"
    )
    activation: str = activation_setting()
    stride: int = int_setting("The stride", 1, 64, "How many pixels the kernel moves at a time", 1)
    padding: int = int_setting(
        "The padding",
        0,
        MAX_PADDING,
        "How many rows and columns of zeros are added on each side of the picture",
        0,
    )
    name = "conv"
    label = "Convolution"
    examples = "conv:32:3:relu", "conv:32:3:relu:stride=2:padding=1"
    mixes = slides = True
    unit, width_field = "filter", "filters"

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        """LeNet's on a digit, and then ever more modest ones."""
        side, channels, h = min(gap.before[:2]), gap.before[-1], gap.activation
        filters = min(max(2 * channels, 8), 64)
        if gap.reader.slides:
            yield cls(max(channels, 8), 3, h, padding=1)  # The later layers keep their picture.
        if side >= 12:
            yield cls(filters, 5, h)
        if side >= 5:
            yield cls(filters, 3, h)
        for stride in (1, 2, 4):
            yield cls(filters, 3, h, stride, padding=1)

    @property
    def window(self) -> Window:
        return Window(self.kernel, self.stride, self.padding, all_channels=True)

    def output_shape(self, before: Shape) -> Shape:
        return slide(self, before, self.filters)

    def padded_shape(self, before: Shape) -> tuple[int, int, int]:
        return before[0] + 2 * self.padding, before[1] + 2 * self.padding, before[2]

    def weight_shape(self, before: Shape) -> tuple[int, int]:
        return 1 + self.kernel**2 * before[2], self.filters

    def footprint(self, before: Shape) -> int:
        return super().footprint(before) + (prod(self.padded_shape(before)) if self.padding else 0)

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return ConvPass(self, before, inputs, 1)

    def make_joint_pass(self, following: Kind, before: Shape, inputs: Matrix) -> Pass | None:
        is_monotone = ACTIVATIONS[self.activation].is_monotone
        if isinstance(following, MaxPool) and following.is_tiled and is_monotone:
            return ConvPass(self, before, inputs, following.size)
        return None

    def make_pass_for_few(self, before: Shape, inputs: Matrix, folded: Kind | None) -> Pass:
        if folded and self.activation == "identity":
            return FoldedPass(self, before, inputs, folded)
        return PicturePass(self, before, inputs)


class ConvPass(Pass):
    """For each output pixel, Wᵀ multiplies a matrix that has that pixel's patch of each point.

    With `pool` above 1 it does the max pooling that follows. A monotone h keeps the order of the z
    in a window, so the bias and h need only be applied to the largest.
    """

    layer: Conv

    def __init__(self, layer: Conv, before: Shape, inputs: Matrix, pool: int) -> None:
        rows, columns, filters = layer.output_shape(before)
        shape = Maps((rows // pool, columns // pool, filters))
        super().__init__(layer, before, inputs, shape)
        self._pool, n = pool, len(inputs)
        self._padded = as_pictures(inputs[:, 1:], before)
        if layer.padding:
            self._padded = np.zeros((*layer.padded_shape(before), n), inputs.dtype)
        self._patches = self._windows(self._padded)
        entries = layer.weight_shape(before)[0] - 1
        shapes = (entries, n), (filters, n), (entries, filters)
        # A single point is seldom differentiated, so its gradient's terms count for less.
        values = n * (entries + filters) + entries * filters // (16 if n == 1 else 1)
        self._tiles = _tiles(shape[0], shape[1], TILE // (pool**2 * values))
        most = pool**2 * prod(side.stop for side in self._tiles[0])
        self._columns, self._sums, self._terms, self._turned = (
            aligned((most, *s), inputs.dtype) for s in (*shapes, (n, filters))
        )
        self._winners: dict[int, Flags] = {}

    def forward(self, W: Matrix) -> None:
        if self.layer.padding:
            self._inside(self._padded)[:] = as_pictures(self.inputs[:, 1:], self.before)
        z, kernels = as_pictures(self.z, self.shape), np.ascontiguousarray(W[1:].T)
        biases = W[0, :, None].repeat(len(self.z), axis=1)
        for i, tile in enumerate(self._tiles):
            columns, own = self._gathered(tile), z[tile]
            sums = _multiply(kernels, columns, self._sums)
            candidates = sums.reshape(self._pool**2, *own.shape)
            best = candidates[0]
            if self._pool > 1:
                best = np.maximum.reduce(candidates, out=own)
                if self.trains:
                    self._winners[i] = keep_first(candidates == best)
            np.add(best, biases, own)
        self.h.function(self.z, self.a)

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        delta = as_pictures(self.delta, self.shape)
        if gradient is not None:
            gradient.fill(0)
            gradient[0] = delta.sum(axis=(0, 1)).sum(axis=1)
        if slope is not None:
            padded = np.zeros(self._padded.shape, slope.dtype)
            shares = self._windows(padded)
        for i, tile in enumerate(self._tiles):
            deltas = delta[tile]
            count = self._pool**2 * prod(deltas.shape[:2])
            if self._pool > 1:
                winners = self._winners[i]
                deltas = np.multiply(winners, deltas, self._sums[:count].reshape(winners.shape))
            deltas = deltas.reshape(count, *delta.shape[2:])
            if gradient is not None:
                turned = deltas.mT
                if len(W) > 64:  # For many patch entries, a copy that lies this way pays.
                    turned = np.positive(turned, self._turned[:count])
                terms = _multiply(self._gathered(tile), turned, self._terms)
                gradient[1:] += terms.sum(axis=0)
            if slope is not None:
                targets = shares[:, :, *tile]
                columns = _multiply(W[1:], deltas, self._columns).reshape(targets.shape)
                for pixel in product(*map(range, targets.shape[:4])):  # Their patches overlap.
                    np.add(targets[pixel], columns[pixel], targets[pixel])
        if slope is not None:
            as_pictures(slope, self.before)[:] = self._inside(padded)

    def _gathered(self, tile: tuple[slice, slice]) -> Matrix:
        """For each pixel, a row for each entry of the kernel and a column for each point."""
        patches = self._patches[:, :, *tile]
        columns = self._columns[: prod(patches.shape[:4])]
        columns.reshape(patches.shape)[:] = patches
        return columns

    def _windows(self, padded: Matrix) -> Matrix:
        """A view by place in the pool; output pixel; kernel row, column and channel; and point."""
        k, stride, pool = self.layer.kernel, self.layer.stride, self._pool
        shape = pool, pool, *self.shape[:2], k, k, *padded.shape[2:]
        steps = [by * step for by in (stride, pool * stride) for step in padded.strides[:2]]
        return as_strided(padded, shape, (*steps, *padded.strides))

    def _inside(self, padded: Matrix) -> Matrix:
        p = self.layer.padding
        return padded[p : p + self.before[0], p : p + self.before[1]]


def _multiply(left: Matrix, right: Matrix, buffer: Matrix) -> Matrix:
    """`left @ right` for each pixel, in blocks of rows if that makes the products small."""
    (rows, inner), out = left.shape[-2:], buffer[: len(right)]
    most = SMALL_PRODUCT // (inner * right.shape[-1])
    block = next((size for size in range(min(most, rows), 15, -1) if not rows % size), rows)
    blocks = left.reshape(-1, rows // block, block, inner)
    np.matmul(blocks, right[:, None], out.reshape(len(out), rows // block, block, -1))
    return out


def _tiles(rows: int, columns: int, pixels: int) -> list[tuple[slice, slice]]:
    """Cover a map with rectangles of about so many pixels. The first is the largest."""
    across = -(-columns // -(-columns // max(pixels, 1)))
    down = min(max(pixels // columns, 1), rows)
    corners = product(range(0, rows, down), range(0, columns, across))
    return [(slice(i, i + down), slice(j, j + across)) for i, j in corners]
