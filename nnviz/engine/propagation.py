"""The forward and the backward pass. Training, prediction and `trace` all run this code."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import DTypeLike

from nnviz.engine.activations import softmax
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.kind import Pass


class Propagation:
    """Each layer's pass over `points` data points. Entry b − 1 of a list belongs to layer b."""

    def __init__(
        self, architecture: Architecture, points: int, dtype: DTypeLike, sparse: bool = False
    ) -> None:
        self._softmax = architecture.softmax
        self.layers: list[Pass] = []
        inputs = np.ones((points, 1 + architecture.inputs), dtype)
        for layer, before in architecture.placed:
            self.layers.append(layer.make_pass(before, inputs, sparse and not self.layers))
            inputs = self.layers[-1].outputs
        self.z = [layer.z for layer in self.layers]
        self.a = [layer.a for layer in self.layers]
        self.delta = [layer.delta for layer in self.layers]

    def forward(self, weights: Sequence[Matrix], x: Matrix) -> Matrix:
        """Fill in z⁽ᵇ⁾ and a⁽ᵇ⁾ for b = 1 … B, and return f(x)."""
        self.layers[0].read(x)
        for i, layer in enumerate(self.layers):
            layer.forward(weights[i])
        return softmax(layer.a) if self._softmax else layer.a

    def backward(
        self, weights: Sequence[Matrix], slope: Matrix, n: int, gradients: Sequence[Matrix]
    ) -> None:
        """Fill in δ⁽ᵇ⁾ = ∂L̂/∂z⁽ᵇ⁾ and any `gradients`, where L̂ is a mean over n points.

        `slope` is ∂ℓ/∂z⁽ᴮ⁾ for the points of the last forward pass.
        """
        layers = self.layers
        np.divide(slope, n, self.delta[-1])
        for i in range(len(layers) - 1, 0, -1):
            layers[i].backward(weights[i], self.delta[i - 1])
            layers[i - 1].through_activation()
        for i, gradient in enumerate(gradients):
            layers[i].differentiate(gradient)


class Propagations(dict[int, Propagation]):
    """One `Propagation` for each number of points that is asked for, made when first needed."""

    def __init__(self, architecture: Architecture, dtype: DTypeLike, sparse: bool = False) -> None:
        self._architecture, self._dtype, self._sparse = architecture, dtype, sparse

    def __missing__(self, points: int) -> Propagation:
        self[points] = Propagation(self._architecture, points, self._dtype, self._sparse)
        return self[points]


def chunk_size(architecture: Architecture) -> int:
    """How many points one pass takes at most, which bounds its time and its memory."""
    in_time = min(max(2**27 // architecture.cost, 128), 4096)
    return min(in_time, max(2**26 // sum(architecture.widths[1:]), 1))


def chunks(architecture: Architecture, points: int, most: int = 4096) -> Iterator[slice]:
    size = min(chunk_size(architecture), most)
    return (slice(start, start + size) for start in range(0, points, size))
