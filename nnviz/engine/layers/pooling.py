"""Pooling: each channel shrinks, as one value stands for a square window of its pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from nnviz.engine.arrays import Flags, Matrix
from nnviz.engine.layers.kind import Gap, Kind, Pass, Shape, Window, as_pictures, int_setting, slide


@dataclass(frozen=True)
class Pool(Kind):
    """The windows don't overlap, and rows or columns that fill no window are left out."""

    size: int = int_setting(
        "A pooling window's size", 1, 64, "The side of the square of pixels that becomes one"
    )
    slides = True

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        yield cls(2)

    @property
    def window(self) -> Window:
        return Window(self.size, stride=self.size)

    def output_shape(self, before: Shape) -> Shape:
        return slide(self, before, before[-1])


@dataclass(frozen=True)
class MaxPool(Pool):
    """Keeps the largest value of each `size` × `size` window."""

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
    """Takes the mean of each `size` × `size` window."""

    name = "avgpool"
    label = "Average pooling"
    examples = ("avgpool:2",)

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return AvgPoolPass(self, before, inputs)


class PoolPass(Pass):
    def _places(self, values: Matrix) -> list[Matrix]:
        """For each place in a window, row by row, a view of the pixels that stand there."""
        size, (rows, columns, _) = self.layer.window.size, self.shape
        covered = as_pictures(values, self.before)[: rows * size, : columns * size]
        return [covered[i::size, j::size] for i, j in np.ndindex(size, size)]

    def _combine(self, operation: np.ufunc) -> None:
        first, *others = self._places(self.inputs[:, 1:])
        a = as_pictures(self.a, self.shape)
        a[:] = first
        for place in others:
            operation(a, place, out=a)


class MaxPoolPass(PoolPass):
    def forward(self, W: Matrix) -> None:
        self._combine(np.maximum)

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        if slope is not None:
            a, delta = as_pictures(self.a, self.shape), as_pictures(self.delta, self.shape)
            winners = keep_first(np.array([each == a for each in self._places(self.inputs[:, 1:])]))
            slope.fill(0)
            for place, wins in zip(self._places(slope), winners, strict=True):
                np.multiply(delta, wins, place)


class AvgPoolPass(PoolPass):
    def forward(self, W: Matrix) -> None:
        self._combine(np.add)
        self.a /= self.layer.window.size**2

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        if slope is not None:
            share = as_pictures(self.delta, self.shape) / self.layer.window.size**2
            slope.fill(0)
            for place in self._places(slope):
                place[:] = share


def keep_first(maxima: Flags) -> Flags:
    """Of several flags along axis 0, leave only the first: a tie must not get δ twice."""
    taken = maxima[0].copy()
    for flags in maxima[1:]:
        np.greater(flags, taken, flags)
        taken |= flags
    return maxima
