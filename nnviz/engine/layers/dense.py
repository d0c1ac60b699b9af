"""The dense layer: each neuron reads every value of the layer before, or of its position."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import Self

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.kind import (
    Flat,
    Gap,
    Kind,
    Pass,
    Positions,
    Shape,
    activation_setting,
    int_setting,
)

MAX_WIDTH = 4096
WIDEST_COPY = 512
"""A new dense layer copies up to this many values. Past that, it copies the next layer's z."""


@dataclass(frozen=True)
class Layer(Kind):
    """`width` neurons that share one activation function."""

    width: int = int_setting("A layer's width", 1, MAX_WIDTH, "The number of its neurons")
    activation: str = activation_setting()
    name = "dense"
    label = "Dense layer"
    examples = ("200:relu",)
    mixes = takes_list = True
    input_order = "C"

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        inputs, after = prod(gap.before.row), gap.reader.units
        yield cls(inputs if inputs <= max(WIDEST_COPY, after) else max(after, 64), gap.activation)

    def output_shape(self, before: Shape) -> Shape:
        is_sequence = isinstance(before, Positions)
        return Positions((before[0], self.width)) if is_sequence else Flat((self.width,))

    def weight_shape(self, before: Shape) -> tuple[int, int]:
        return 1 + prod(before.row), self.width

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        if isinstance(before, Positions) and self.activation == "relu":
            return RectifiedPass(self, before, inputs)
        # Before a narrow layer, picking the inputs out costs more than it saves.
        make = SparsePass if sparse and self.width >= 64 else DensePass
        return make(self, before, inputs)


class DensePass(Pass):
    def forward(self, W: Matrix) -> None:
        """z⁽ᵇ⁾ = a⁽ᵇ⁻¹⁾ W⁽ᵇ⁾ and a⁽ᵇ⁾ = h⁽ᵇ⁾(z⁽ᵇ⁾)."""
        np.matmul(self.inputs, W, self.z)
        if self.z is not self.a:
            self.h.function(self.z, self.a)

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        if slope is not None:
            # Row 0 is left out: nothing feeds the constant, so no δ flows to it.
            np.matmul(self.delta, W[1:].T, slope)
        if gradient is not None:
            self._differentiate(gradient)

    def _differentiate(self, gradient: Matrix) -> None:
        if gradient.size < 10_000:  # `dot` starts sooner, but holds the GIL while it clears memory.
            self.inputs.T.dot(self.delta, gradient)
        else:
            np.matmul(self.inputs.T, self.delta, gradient)


class RectifiedPass(DensePass):
    """For a sequence's many rows. Training needs no z, as a tells where ReLU's slope is 1."""

    def forward(self, W: Matrix) -> None:
        z = np.matmul(self.inputs, W, self.a if self.trains else self.z)
        np.maximum(z, np.zeros((len(z), 1), z.dtype), out=self.a)  # A single 0 takes much longer.

    def through_activation(self) -> None:
        self.delta *= self.a > 0


class SparsePass(DensePass):
    """Leaves out the inputs that are 0 at every point, as a third of a batch's pixels are.

    Their rows of W⁽¹⁾ add nothing to z⁽¹⁾, and have no gradient.
    """

    def read(self, x: Matrix) -> None:
        self._rows = np.concatenate(([True], x.any(axis=0))).nonzero()[0]
        self.inputs = x[:, self._rows - 1]
        self.inputs[:, 0] = 1

    def forward(self, W: Matrix) -> None:
        super().forward(W.take(self._rows, axis=0))

    def _differentiate(self, gradient: Matrix) -> None:
        gradient.fill(0)
        gradient[self._rows] = self.inputs.T @ self.delta
