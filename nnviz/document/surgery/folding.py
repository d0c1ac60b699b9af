"""Straight lines, one for each channel or neuron, that pass into and out of a layer's weights."""

from collections.abc import Sequence

import numpy as np

from nnviz.document.linear_maps import Lines
from nnviz.document.surgery.learned import Learned
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.normalization import EPSILON


def statistics_of(values: Matrix) -> Matrix:
    mean, variance = values.mean(axis=0, dtype=np.float64), values.var(axis=0, dtype=np.float64)
    return np.array([mean, variance], values.dtype)


def normalizing(statistics: Matrix, lines: Lines) -> Learned:
    """The batch normalization that has these statistics, and yet does just what these lines do."""
    mean, variance = statistics
    shift, scale = lines.slope * mean + lines.shift, lines.slope * np.sqrt(variance + EPSILON)
    return Learned(np.array([shift, scale]), statistics)


def lines_of(normalization: Learned) -> Lines:
    (shift, scale), (mean, variance) = normalization.W, normalization.statistics
    slope = scale / np.sqrt(variance + EPSILON)
    return Lines(slope, shift - slope * mean)


def next_weighted(learned: Sequence[Learned], b: int) -> int:
    """The index of the first layer after layer b that has weights."""
    return next(i for i in range(b, len(learned)) if learned[i].W.size)


def fold_forward(learned: list[Learned], layers: Sequence[AnyLayer], b: int, lines: Lines) -> None:
    """Have the first layer after b that has weights do the work of these lines too.

    That is exact, unless a falling line meets max pooling or a shift meets a padding of zeros.
    A layer that normalizes each point by itself has no room for lines, and stays as it is.
    """
    i = next_weighted(learned, b)
    old = learned[i]
    if not layers[i].is_linear:
        return
    if layers[i].mixes:
        pixels = (len(old.W) - 1) // len(lines.slope)
        learned[i] = Learned(Lines(*np.tile(lines, pixels)).before(old.W))
        return
    own, (mean, variance) = lines_of(old), old.statistics
    slope = np.where(np.abs(lines.slope) < 1e-4, 1, lines.slope)  # A flat line has no way back.
    learned[i] = normalizing(
        np.array([(mean - lines.shift) / slope, variance / slope**2]),
        Lines(own.slope * lines.slope, own.slope * lines.shift + own.shift),
    )
