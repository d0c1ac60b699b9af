"""The matrices inside an attention layer, and the slopes of the loss by them."""

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.attention import Heads


def head_values(heads: Heads, W: Matrix, deltas: Matrix, points: slice) -> dict[str, Matrix]:
    """By their letters, with the axes point, head and position. dQ is ∂L̂/∂Q, and so on.

    The engine keeps neither the slopes nor the scores that the mask hides.
    """
    Q, K, V, _, P, mixed = (each[points] for each in heads)
    n, count, length, size = Q.shape
    arriving = deltas[points].reshape(n, length, -1) @ W[1:, 3 * count * size :].T
    dO = arriving.reshape(n, length, count, size).swapaxes(1, 2)
    dP, root = dO @ V.mT, np.sqrt(size)
    dS = P * (dP - (P * dP).sum(axis=-1, keepdims=True))
    onward = {"Q": Q, "K": K, "V": V, "S": Q @ K.mT / root, "P": P, "O": mixed}
    back = {"dO": dO, "dP": dP, "dV": P.mT @ dO, "dS": dS}
    return {**onward, **back, "dQ": dS @ K / root, "dK": dS.mT @ Q / root}


def side_by_side(values: Matrix) -> Matrix:
    """The columns of all heads, with a row for each position of each point."""
    n, count, length, size = values.shape
    return values.swapaxes(1, 2).reshape(n * length, count * size)
