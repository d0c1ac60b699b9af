"""Normalization: values get mean 0 and variance 1, then a learned scale and shift."""

from dataclasses import dataclass
from math import prod

import numpy as np

from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.layers.kind import Kind, Pass, Shape, activation_setting, as_pictures
from nnviz.errors import InputError

EPSILON, MOMENTUM = 1e-5, 0.1
BATCH_OF_ONE = (
    "Batch normalization compares the points of a batch, so it can't train on a batch of one."
)


@dataclass(frozen=True)
class Normalization(Kind):
    """Row 0 of W is the shift and row 1 the scale, with a column for each channel or neuron."""

    activation: str = activation_setting("identity")
    normalizes = True
    starting_mean = 1

    def weight_shape(self, before: Shape) -> tuple[int, int]:
        return 2, before[-1]


@dataclass(frozen=True)
class BatchNorm(Normalization):
    """Training takes each channel's mean and variance over the batch.

    All else takes their running averages, which are the two rows of the layer's statistics.
    """

    name = "batchnorm"
    label = "Batch normalization"
    examples = "batchnorm", "batchnorm:relu"
    needs_whole_batch = True

    def starting_statistics(self, before: Shape) -> Matrix:
        return np.repeat([[0.0], [1.0]], before[-1], axis=1)

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return BatchNormPass(self, before, inputs)


class BatchNormPass(Pass):
    """Its arrays have the axes pixel, channel and point."""

    knows_training = True

    def __init__(self, layer: BatchNorm, before: Shape, inputs: Matrix) -> None:
        super().__init__(layer, before, inputs)
        self._shape = prod(before[:-1]), before[-1]
        self._count = len(inputs) * self._shape[0]
        self._centered = np.empty((*self._shape, len(inputs)), inputs.dtype)

    def forward(self, W: Matrix) -> None:
        x, m = as_pictures(self.inputs[:, 1:], self._shape), self._count
        mean, variance = self.statistics
        if self.random and m < 2:
            raise InputError(BATCH_OF_ONE)
        if self.random or self.calibrates:
            mean = _sums(x) / m
        centered = np.subtract(x, self._for_points(mean), self._centered)
        if self.calibrates:
            self.statistics = np.array([mean, variance := _products(centered, centered) / m])
        elif self.random:
            variance = _products(centered, centered) / m
            # The running variance estimates that of all the data, and so divides by m − 1.
            self.statistics += MOMENTUM * ([mean, variance * m / (m - 1)] - self.statistics)
        self._deviation = np.sqrt(variance.astype(x.dtype) + EPSILON)
        z = as_pictures(self.z, self._shape)
        np.multiply(centered, self._for_points(W[1] / self._deviation), z)
        z += self._for_points(W[0])
        self.h.function(self.z, self.a)

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        delta, deviation = as_pictures(self.delta, self._shape), self._deviation
        by_shift, by_scale = _sums(delta), _products(delta, self._centered) / deviation
        if gradient is not None:
            gradient[:] = by_shift, by_scale
        if slope is not None:
            result = as_pictures(slope, self._shape)
            if self.random:  # Each input also moves the batch's mean and variance.
                factor = self._for_points(-by_scale / (self._count * deviation))
                np.multiply(self._centered, factor, result)
                result -= self._for_points(by_shift / self._count)
                delta = np.add(result, delta, result)
            np.multiply(delta, self._for_points(W[1] / deviation), result)

    def _for_points(self, values: Vector) -> Matrix:
        """Repeated in memory, it lets NumPy work through a whole pixel in one run."""
        return values[:, None].repeat(len(self.z), axis=1)


def _sums(values: Matrix) -> Vector:
    sums: Vector = values.sum(axis=0).sum(axis=1)
    return sums


def _products(first: Matrix, second: Matrix) -> Vector:
    products: Vector = np.vecdot(first, second).sum(axis=0)
    return products
