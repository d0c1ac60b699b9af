"""Thinning a curve without changing how it looks."""

import numpy as np
from numpy.typing import NDArray

from nnviz.engine.arrays import Vector


def outline(x: Vector, y: Vector, step: float) -> NDArray[np.bool_]:
    """Which points to keep: both ends, and the lowest and the highest in each `step` of x.

    The steps start at x = 0, so that a growing curve holds still behind its end.
    """
    bins = np.floor(x / step)
    is_first = np.append(True, bins[1:] != bins[:-1])[: len(x)]
    starts, groups = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    if 2 * len(starts) >= len(x):
        return np.ones(len(x), bool)
    kept = np.zeros(len(x), bool)
    kept[[0, -1]] = True
    for extreme in (np.minimum, np.maximum):
        hits = np.flatnonzero(y == extreme.reduceat(y, starts)[groups])
        kept[hits[np.diff(groups[hits], prepend=-1) > 0]] = True
    return kept
