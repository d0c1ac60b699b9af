"""Layer normalization: the values of each point get mean 0 and variance 1 among themselves."""

from dataclasses import dataclass

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.kind import Pass, Positions, Shape, as_pictures
from nnviz.engine.layers.normalization import EPSILON, Normalization
from nnviz.errors import InputError


@dataclass(frozen=True)
class LayerNorm(Normalization):
    """It normalizes along the last axis: a list, a pixel's channels, or a position's vector.

    So it works alike in training and outside it, and on a batch of any size.
    """

    name = "layernorm"
    label = "Layer normalization"
    examples = ("layernorm",)
    takes_list = True

    @property
    def is_linear(self) -> bool:
        return False

    def output_shape(self, before: Shape) -> Shape:
        if before[-1] == 1:
            raise InputError(
                f"{self.label} compares a layer's neurons or maps with each other, so it needs "
                "at least two. A single one would always become 0."
            )
        return before

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        make = PositionNormPass if isinstance(before, Positions) else LayerNormPass
        return make(self, before, inputs)


class LayerNormPass(Pass):
    """Its arrays have the axes pixel, channel and point."""

    def forward(self, W: Matrix) -> None:
        """u = (a − mean) / √(variance + ε) and z = scale · u + shift."""
        shift, scale = W[:, :, None]
        x = as_pictures(self.inputs[:, 1:], (-1, len(scale)))
        self._u = u = x - x.mean(axis=1, keepdims=True)
        self._deviation = np.sqrt(np.square(u).mean(axis=1, keepdims=True) + EPSILON)
        u /= self._deviation
        np.add(scale * u, shift, as_pictures(self.z, u.shape[:2]))
        self.h.function(self.z, self.a)

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        u, delta = self._u, as_pictures(self.delta, self._u.shape[:2])
        if gradient is not None:
            gradient[:] = delta.sum(axis=(0, 2)), np.vecdot(delta, u).sum(axis=0)
        if slope is not None:
            g = W[1, :, None] * delta
            # Each value also moves the mean and the variance.
            g -= g.mean(axis=1, keepdims=True) + u * (g * u).mean(axis=1, keepdims=True)
            np.divide(g, self._deviation, as_pictures(slope, u.shape[:2]))


class PositionNormPass(Pass):
    """The same for a sequence's many rows, twice as fast: each sum is a product with a vector."""

    def __init__(self, layer: LayerNorm, before: Shape, inputs: Matrix) -> None:
        super().__init__(layer, before, inputs)
        self._u = self.buffer(before[-1])
        self._shares = np.full(before[-1], 1 / before[-1], inputs.dtype)
        self._ones = np.ones(len(inputs), inputs.dtype)

    def forward(self, W: Matrix) -> None:
        x, u, z = self.inputs[:, 1:], self._u, self.z
        np.subtract(x, (x @ self._shares)[:, None], u)
        self._factors = 1 / np.sqrt(np.square(u, z) @ self._shares + EPSILON)[:, None]
        u *= self._factors
        np.multiply(u, W[1], z)
        z += W[0]
        self.activate()

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        delta, products = self.delta, self.delta * self._u
        if gradient is not None:
            np.matmul(self._ones, delta, gradient[0])
            np.matmul(self._ones, products, gradient[1])
        if slope is not None:
            shares = W[1] * self._shares
            np.multiply(delta, W[1], slope)
            slope -= (delta @ shares)[:, None]
            slope -= np.multiply(self._u, (products @ shares)[:, None], products)
            slope *= self._factors
