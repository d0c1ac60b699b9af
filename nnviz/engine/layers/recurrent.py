"""The recurrent layer: each position reads its own vector and the state of the one before."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.dense import MAX_WIDTH
from nnviz.engine.layers.kind import (
    Gap,
    Kind,
    Pass,
    Positions,
    Shape,
    activation_setting,
    int_setting,
)


@dataclass(frozen=True)
class Recurrent(Kind):
    """The rows of W are the bias, the input's, then the last state's. The state starts at 0."""

    width: int = int_setting(
        "A recurrent layer's width", 1, MAX_WIDTH, "The number of neurons that hold its state"
    )
    activation: str = activation_setting("tanh")
    name = "rnn"
    label = "Recurrent layer"
    examples = ("rnn:64",)
    mixes = needs_sequence = looks_back = True

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        yield cls(64)

    @property
    def is_linear(self) -> bool:
        return False

    def output_shape(self, before: Shape) -> Shape:
        return Positions((before[0], self.width))

    def weight_shape(self, before: Shape) -> tuple[int, int]:
        return 1 + before[-1] + self.width, self.width

    def spread(self, before: Shape, is_last: bool) -> float:
        """The state meets the same weights again and again, so they must not swell it."""
        return float((before[-1] + self.width) ** -0.5)

    def footprint(self, before: Shape) -> int:
        return 2 * super().footprint(before)

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return RecurrentPass(self, before, inputs)


class RecurrentPass(Pass):
    """Its own arrays have the axes position, neuron and point, so that each step is contiguous."""

    def forward(self, W: Matrix) -> None:
        own = self.inputs.shape[1]
        np.matmul(self.inputs, W[:own], self.z)
        self._z = z = self._in_turn(self.z).copy()
        self._a = a = np.empty_like(z)
        for t in range(self.length):
            if t:
                z[t] += W[own:].T @ a[t - 1]
            self.h.function(z[t], a[t])
        self._in_turn(self.z)[:] = z
        self._in_turn(self.a)[:] = a
        self._loop = W[own:]

    def through_activation(self) -> None:
        super().through_activation()
        self.through_time()

    def through_time(self) -> None:
        delta, slopes = self._in_turn(self.delta).copy(), self.h.derivative(self._z, self._a)
        for t in range(self.length - 1, 0, -1):
            delta[t - 1] += slopes[t - 1] * (self._loop @ delta[t])
        self._in_turn(self.delta)[:] = delta

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        own = self.inputs.shape[1]
        if slope is not None:
            np.matmul(self.delta, W[1:own].T, slope)
        if gradient is not None:
            np.matmul(self.inputs.T, self.delta, gradient[:own])
            last = np.empty_like(self.a)
            last[1:] = self.a[:-1]
            last[:: self.length] = 0
            np.matmul(last.T, self.delta, gradient[own:])

    def _in_turn(self, values: Matrix) -> Matrix:
        return self.by_position(values).transpose(2, 0, 1)
