"""The code of a variational autoencoder: drawn at random from a cloud that the layer works out."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import NamedTuple, Self

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.dense import MAX_WIDTH
from nnviz.engine.layers.kind import Flat, Gap, Kind, Pass, Positions, Shape, int_setting
from nnviz.errors import InputError


@dataclass(frozen=True)
class Sample(Kind):
    """z = μ + σ ε in training, and μ otherwise. W has the columns of μ, then those of log σ²."""

    width: int = int_setting("A code's width", 1, MAX_WIDTH, "How many numbers the code has")
    name = "sample"
    label = "Sample"
    examples = ("sample:20",)
    mixes = takes_list = samples = True
    input_order = "C"

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        yield cls(min(prod(gap.before), 20))

    def output_shape(self, before: Shape) -> Shape:
        if isinstance(before, Positions):
            raise InputError("A Sample layer works on pictures and tables, but not on text.")
        return Flat((self.width,))

    def weight_shape(self, before: Shape) -> tuple[int, int]:
        return 1 + prod(before), 2 * self.width

    def footprint(self, before: Shape) -> int:
        return 4 * self.width

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return SamplePass(self, before, inputs)


class Cloud(NamedTuple):
    """What a Sample layer worked out, with a row for each point."""

    mean: Matrix
    """μ."""
    log_variance: Matrix
    """log σ²."""
    noise: Matrix
    """ε, which is 0 where nothing was drawn."""

    @property
    def sums(self) -> Matrix:
        """μ beside log σ², as the columns of W give them."""
        return np.hstack([self.mean, self.log_variance])

    @property
    def deviation(self) -> Matrix:
        """σ."""
        return np.asarray(np.exp(self.log_variance / 2))

    @property
    def divergences(self) -> Matrix:
        """½ (μ² + σ² − 1 − log σ²). A row sums to its cloud's divergence from N(0, I)."""
        return np.asarray((self.mean**2 + np.expm1(self.log_variance) - self.log_variance) / 2)

    def slopes(self, delta: Matrix, share: float) -> Matrix:
        """∂L̂/∂μ beside ∂L̂/∂ log σ², from δ. L̂ has `share` times each point's divergence."""
        by_log_variance = share * np.expm1(self.log_variance) / 2 if share else 0 * delta
        if self.noise.any():
            by_log_variance += delta * self.noise * self.deviation / 2
        return np.hstack([delta + share * self.mean, by_log_variance])


class SamplePass(Pass):
    knows_training = True
    cloud: Cloud
    share = 0.0
    """1/n if the backward pass is that of a mean loss, and 0 if it leaves the divergence out."""

    def forward(self, W: Matrix) -> None:
        mean, log_variance = np.hsplit(self.inputs @ W, 2)
        self.cloud = Cloud(mean, log_variance, np.zeros_like(mean))
        self.z[:] = mean
        if self.random:
            # The stream is used point by point, so a draw doesn't depend on how a batch is cut up.
            self.cloud.noise[:] = self.random.standard_normal(mean.shape, np.float32)
            self.z += self.cloud.deviation * self.cloud.noise

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        slopes = self.cloud.slopes(self.delta, self.share)
        if slope is not None:
            np.matmul(slopes, W[1:].T, slope)
        if gradient is not None:
            np.matmul(self.inputs.T, slopes, gradient)
