"""What every kind of layer can do. `before` is the shape of the values that it reads."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from nnviz.engine.activations import Activation
from nnviz.engine.arrays import Matrix

Shape = tuple[int, ...]


class Pass(ABC):
    """One layer's z, a and δ for some data points, one point a row.

    `inputs` is a⁽ᵇ⁻¹⁾ and `outputs` is a⁽ᵇ⁾, each behind the constant a₀ = 1. The next layer's
    `inputs` is this very `outputs`, so nothing is copied between layers.
    """

    def __init__(self, inputs: Matrix, width: int, h: Activation) -> None:
        self.inputs, self.h = inputs, h
        # Stored column by column, the part of a matrix behind its constant is still contiguous.
        self.outputs: Matrix = np.ones((len(inputs), 1 + width), inputs.dtype, order="F")
        self.a = self.outputs[:, 1:]
        self.z, self.delta = (np.empty_like(self.a, order="F") for _ in range(2))

    def read(self, x: Matrix) -> None:
        """Take the network's input, as the first layer does."""
        self.inputs[:, 1:] = x

    @abstractmethod
    def forward(self, W: Matrix) -> None:
        """Fill in z and a."""

    @abstractmethod
    def backward(self, W: Matrix, slope: Matrix) -> None:
        """From δ, fill in `slope` = ∂L̂/∂a⁽ᵇ⁻¹⁾."""

    @abstractmethod
    def differentiate(self, gradient: Matrix) -> None:
        """From δ, fill in `gradient` = ∂L̂/∂W⁽ᵇ⁾."""

    def through_activation(self) -> None:
        """Turn ∂L̂/∂a⁽ᵇ⁾, which the next layer has left in `delta`, into δ = ∂L̂/∂z⁽ᵇ⁾."""
        self.delta *= self.h.derivative(self.z, self.a)


class Kind(ABC):
    activation: str
    penalized: ClassVar[slice]
    """The rows of W that a penalty applies to."""

    @abstractmethod
    def output_shape(self, before: Shape) -> Shape: ...

    @abstractmethod
    def weight_shape(self, before: Shape) -> tuple[int, int]:
        """With the biases in row 0, or 0 × 0 for a layer without weights."""

    @abstractmethod
    def spread(self, before: Shape, is_last: bool) -> float:
        """The standard deviation that the weights start with."""

    @abstractmethod
    def cost(self, before: Shape) -> int:
        """The multiplications in a forward pass of one point."""

    @abstractmethod
    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        """`sparse` tells a first layer that many inputs are 0 at all the points of a batch."""
