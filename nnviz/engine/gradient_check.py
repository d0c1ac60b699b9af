"""A slope measured without backpropagation, to check it against."""

from typing import NamedTuple

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.engine.network import Network
from nnviz.engine.penalty import Penalty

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
) -> FiniteDifference:
    def objective_at(change: float) -> float:
        weights = [W.astype(np.float64) for W in network.weights]
        weights[layer - 1][cell] += change
        risk = Network(network.architecture, weights).trace(X, y, loss).loss
        return risk + penalty(network.architecture.penalized(weights)) if penalty else risk

    return FiniteDifference(objective_at(EPSILON), objective_at(-EPSILON))
