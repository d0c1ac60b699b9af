"""The penalty on large weights. Training descends the objective J = L̂ + penalty."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix


@dataclass(frozen=True)
class Penalty:
    """l1 Σ|w| + l2 Σw². It is false when it adds nothing."""

    l1: float = 0
    l2: float = 0

    def __bool__(self) -> bool:
        return bool(self.l1 or self.l2)

    @np.errstate(all="ignore")
    def __call__(self, weights: Sequence[Matrix]) -> float:
        """`weights` are those that it applies to, as `Architecture.penalized` picks them."""
        # A term that is off is skipped, since 0 times a sum that overflows isn't 0.
        sizes = sum(float(np.abs(w).sum()) for w in weights if self.l1)
        squares = sum(float(np.vdot(w, w)) for w in weights if self.l2)
        return self.l1 * sizes + self.l2 * squares

    def add_slopes(
        self, architecture: Architecture, weights: Sequence[Matrix], gradients: Sequence[Matrix]
    ) -> None:
        """Turn each ∂L̂/∂W⁽ᵇ⁾ into ∂J/∂W⁽ᵇ⁾."""
        for layer, W, gradient in zip(architecture.layers, weights, gradients, strict=True):
            w = W[layer.penalized]
            gradient[layer.penalized] += self.l1 * np.sign(w) + 2 * self.l2 * w
