"""The forward and the backward pass. Training, prediction and `trace` all run this code."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import DTypeLike

from nnviz.engine.activations import softmax
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix


class Propagation:
    """Room for every z, a and δ of `points` data points, one point a row.

    Entry b − 1 of `z`, `a` and `delta` belongs to layer b. `inputs[b - 1]` is what that layer
    reads: a⁽ᵇ⁻¹⁾ behind the constant a₀ = 1.
    """

    def __init__(self, architecture: Architecture, points: int, dtype: DTypeLike) -> None:
        self.architecture = architecture
        first, *others = architecture.widths
        # Stored column by column, the part of a matrix behind its constant is still contiguous.
        self.z = [np.empty((points, d), dtype, order="F") for d in others]
        self.delta = [np.empty_like(z) for z in self.z]
        extended = [np.ones((points, 1 + d), dtype, order="F") for d in others]
        self.a = [a[:, 1:] for a in extended]
        self.inputs = [np.ones((points, 1 + first), dtype), *extended[:-1]]
        self._layers = list(zip(self.z, architecture.activations, self.a, strict=True))

    def forward(self, weights: Sequence[Matrix], x: Matrix) -> Matrix:
        """Fill in z⁽ᵇ⁾ = a⁽ᵇ⁻¹⁾ W⁽ᵇ⁾ and a⁽ᵇ⁾ = h⁽ᵇ⁾(z⁽ᵇ⁾) for b = 1 … B, and return f(x)."""
        self.inputs[0][:, 1:] = x
        return self._through_layers(weights)

    def _through_layers(self, weights: Sequence[Matrix]) -> Matrix:
        for i, (z, h, a) in enumerate(self._layers):
            np.matmul(self.inputs[i], weights[i], z)
            h.function(z, a)
        return softmax(a) if self.architecture.softmax else a

    def backward(
        self, weights: Sequence[Matrix], slope: Matrix, n: int, gradients: Sequence[Matrix]
    ) -> None:
        """Fill in δ⁽ᵇ⁾ = ∂L̂/∂z⁽ᵇ⁾ and `gradients`, where L̂ is a mean over n points.

        `slope` is ∂ℓ/∂z⁽ᴮ⁾ for the points of the last forward pass.
        """
        delta = np.divide(slope, n, self.delta[-1])
        for i in range(len(weights) - 1, -1, -1):
            self.inputs[i].T.dot(delta, gradients[i])
            if i > 0:
                z, h, a = self._layers[i - 1]
                # Row 0 is left out: nothing feeds the constant, so no δ flows to it.
                delta = np.matmul(delta, weights[i][1:].T, self.delta[i - 1])
                delta *= h.derivative(z, a)


class SparsePropagation(Propagation):
    """Leaves out the inputs that are 0 at every point, as a third of a batch's pixels are.

    Their rows of W⁽¹⁾ add nothing to z⁽¹⁾, and have no gradient.
    """

    def forward(self, weights: Sequence[Matrix], x: Matrix) -> Matrix:
        self._rows = np.concatenate(([True], x.any(axis=0))).nonzero()[0]
        self.inputs[0] = x[:, self._rows - 1]
        self.inputs[0][:, 0] = 1
        return self._through_layers([weights[0].take(self._rows, axis=0), *weights[1:]])

    def backward(
        self, weights: Sequence[Matrix], slope: Matrix, n: int, gradients: Sequence[Matrix]
    ) -> None:
        whole, *others = gradients
        part = np.empty_like(whole[: len(self._rows)])
        super().backward(weights, slope, n, [part, *others])
        whole.fill(0)
        whole[self._rows] = part


class Propagations(dict[int, Propagation]):
    """One `Propagation` for each number of points that is asked for, made when first needed."""

    def __init__(self, architecture: Architecture, dtype: DTypeLike, sparse: bool = False) -> None:
        self._architecture, self._dtype = architecture, dtype
        # Before a narrow layer, picking the inputs out costs more than it saves.
        self._kind = SparsePropagation if sparse and architecture.widths[1] >= 64 else Propagation

    def __missing__(self, points: int) -> Propagation:
        self[points] = self._kind(self._architecture, points, self._dtype)
        return self[points]


def chunk_size(architecture: Architecture) -> int:
    """How many points one pass takes at most, which bounds its memory and its time."""
    return min(max(2**27 // architecture.parameters, 128), 4096)


def chunks(architecture: Architecture, points: int) -> Iterator[slice]:
    size = chunk_size(architecture)
    return (slice(start, start + size) for start in range(0, points, size))
