"""A slope measured without backpropagation, to check it against."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.engine.initializers import Streams
from nnviz.engine.losses import loss_for, target_rows
from nnviz.engine.network import Network
from nnviz.engine.penalty import Penalty
from nnviz.engine.propagation import Propagation

EPSILON = 1e-5


class FiniteDifference(NamedTuple):
    above: float
    """The objective with the weight raised by ε."""
    below: float

    @property
    def slope(self) -> float:
        return (self.above - self.below) / (2 * EPSILON)


def finite_difference(
    network: Network,
    X: Matrix,
    y: Matrix,
    loss: str,
    layer: int,
    cell: tuple[int, int],
    penalty: Penalty | None = None,
    training: tuple[int, ...] | None = None,
    class_weights: Sequence[float] = (),
) -> FiniteDifference:
    """`training` is the seed, the step and any `frozen` of a trace, whose draws are then used."""
    architecture, weights = network.architecture, [W.astype(np.float64) for W in network.weights]
    ell = loss_for(architecture, loss, class_weights)
    run = Propagation(architecture, len(X), np.float64)
    targets, w = target_rows(y, len(X), architecture.outputs, ell), weights[layer - 1][cell]

    @np.errstate(all="ignore")
    def objective_at(change: float) -> float:
        weights[layer - 1][cell] = w + change
        statistics = [each.astype(np.float64) for each in network.statistics]
        f = run.forward(weights, statistics, X, Streams(*training) if training else None)
        total = ell.total(architecture, run.z[-1], f, targets) + run.divergence
        risk = total / ell.count(targets)
        return risk + penalty(architecture.penalized(weights)) if penalty else risk

    return FiniteDifference(objective_at(EPSILON), objective_at(-EPSILON))
