"""The penalty on large weights. Training descends the objective J = L̂ + penalty."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix


@np.errstate(over="ignore")
def sum_of_sizes(weights: Sequence[Matrix]) -> float:
    return sum(float(np.abs(w).sum()) for w in weights)


def sum_of_squares(weights: Sequence[Matrix]) -> float:
    return sum(float(np.vdot(w, w)) for w in weights)


class Penalty(NamedTuple):
    """l1 Σ|w| + l2 Σw². It is false when it adds nothing."""

    l1: float = 0
    l2: float = 0

    def __bool__(self) -> bool:
        return bool(self.l1 or self.l2)

    def __call__(self, weights: Sequence[Matrix]) -> float:
        """`weights` are those that it applies to, as `Architecture.penalized` picks them."""
        # A term that is off is skipped, since 0 times a sum that overflows isn't 0.
        terms = (self.l1, sum_of_sizes), (self.l2, sum_of_squares)
        return sum(strength * total(weights) for strength, total in terms if strength)

    def add_slopes(
        self, architecture: Architecture, weights: Sequence[Matrix], gradients: Sequence[Matrix]
    ) -> None:
        """Turn each ∂L̂/∂W⁽ᵇ⁾ into ∂J/∂W⁽ᵇ⁾."""
        for layer, W, gradient in zip(architecture.layers, weights, gradients, strict=True):
            w = W[layer.penalized]
            gradient[layer.penalized] += self.l1 * np.sign(w) + 2 * self.l2 * w
