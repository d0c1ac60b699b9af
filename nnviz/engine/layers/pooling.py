"""Pooling: each channel shrinks, as one value stands for a square window of its pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import Self

import numpy as np

from nnviz.engine.arrays import Flags, Matrix
from nnviz.engine.layers.kind import (
    Gap,
    Kind,
    Pass,
    Shape,
    Window,
    as_pictures,
    int_setting,
    setting,
    slide,
)
from nnviz.errors import InputError, whole_number


def _checked_stride(value: object) -> int | None:
    return None if value is None else whole_number(value, "The stride", 1, 64)


@dataclass(frozen=True)
class Pool(Kind):
    """Rows or columns that fill no window are left out."""

    size: int = int_setting(
        "A pooling window's size", 1, 64, "The width and height of the window, in pixels"
    )
    stride: int | None = setting(
        _checked_stride, "How many pixels the window moves at a time", None
    )
    """None if it is the window's size, so that windows lie side by side. `window` has a number."""
    padding: int = int_setting(
        "The padding", 0, 32, "How many pixels a window may reach over the picture's edge", 0
    )
    slides = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.stride == self.size:
            object.__setattr__(self, "stride", None)
        if 2 * self.padding > self.size:
            raise InputError(
                f"The padding can be at most half of a pooling window's size: {self.size // 2} "
                f"for a size of {self.size}, not {self.padding}."
            )

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        yield cls(2)

    @property
    def window(self) -> Window:
        return Window(self.size, self.stride or self.size, self.padding)

    @property
    def is_tiled(self) -> bool:
        """Whether its windows lie side by side, and within the picture."""
        return not (self.stride or self.padding)

    def cost(self, before: Shape) -> int:
        return prod(before) if self.is_tiled else self.size**2 * prod(self.output_shape(before))

    def output_shape(self, before: Shape) -> Shape:
        return slide(self, before, before[-1])


@dataclass(frozen=True)
class MaxPool(Pool):
    """Keeps the largest value of each `size` × `size` window. The padding never wins."""

    name = "maxpool"
    label = "Max pooling"
    examples = ("maxpool:2",)

    @property
    def is_linear(self) -> bool:
        return self.size == 1

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return MaxPoolPass(self, before, inputs)


@dataclass(frozen=True)
class AvgPool(Pool):
    """Takes the mean of each `size` × `size` window. The padding counts as zeros."""

    name = "avgpool"
    label = "Average pooling"
    examples = ("avgpool:2",)

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return AvgPoolPass(self, before, inputs)


class PoolPass(Pass):
    layer: Pool

    def __init__(self, layer: Pool, before: Shape, inputs: Matrix) -> None:
        super().__init__(layer, before, inputs)
        rows, columns = (_places(layer.window, before[i], self.shape[i]) for i in (0, 1))
        self._places = [((i, j), (k, m)) for i, k in rows for j, m in columns]
        """For each place in a window, row by row: the windows with a pixel there, and those."""

    def _combine(self, operation: np.ufunc, start: float) -> None:
        x, a = as_pictures(self.inputs[:, 1:], self.before), as_pictures(self.a, self.shape)
        (windows, pixels), *others = self._places
        if self.layer.window.padding:
            a.fill(start)
        a[windows] = x[pixels]
        for windows, pixels in others:
            operation(a[windows], x[pixels], out=a[windows])


class MaxPoolPass(PoolPass):
    def forward(self, W: Matrix) -> None:
        self._combine(np.maximum, -np.inf)

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        if slope is not None:
            a, delta = as_pictures(self.a, self.shape), as_pictures(self.delta, self.shape)
            x, result = (as_pictures(each, self.before) for each in (self.inputs[:, 1:], slope))
            slope.fill(0)
            taken = np.zeros(a.shape, bool)  # In a tie, only the first pixel gets δ.
            for windows, pixels in self._places:
                wins = (x[pixels] == a[windows]) > taken[windows]
                taken[windows] |= wins
                if self.layer.is_tiled:
                    np.multiply(delta, wins, result[pixels])
                else:
                    result[pixels] += delta[windows] * wins


class AvgPoolPass(PoolPass):
    def forward(self, W: Matrix) -> None:
        self._combine(np.add, 0)
        self.a /= self.layer.window.size**2

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        if slope is not None:
            share = as_pictures(self.delta, self.shape) / self.layer.window.size**2
            slope.fill(0)
            result = as_pictures(slope, self.before)
            for windows, pixels in self._places:
                result[pixels] += share[windows]


def _places(window: Window, side: int, count: int) -> list[tuple[slice, slice]]:
    """Along a side with `count` windows, by place: those with a pixel there, and their pixels."""
    places, stride = [], window.stride
    for offset in range(-window.padding, window.size - window.padding):
        first, last = max(-(offset // stride), 0), min((side - 1 - offset) // stride, count - 1)
        if first <= last:
            pixels = slice(first * stride + offset, last * stride + offset + 1, stride)
            places.append((slice(first, last + 1), pixels))
    return places


def keep_first(maxima: Flags) -> Flags:
    """Of several flags along axis 0, leave only the first: a tie must not get δ twice."""
    taken = maxima[0].copy()
    for flags in maxima[1:]:
        np.greater(flags, taken, flags)
        taken |= flags
    return maxima
