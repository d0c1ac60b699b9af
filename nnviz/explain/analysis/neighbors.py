"""The training pictures that look most like a given one."""

import numpy as np

from nnviz.data.split import Split
from nnviz.engine.arrays import Indices, Matrix
from nnviz.engine.trainer import Breathe

ROWS_AT_ONCE = 1000


def nearest(split: Split, x: Matrix, count: int, breathe: Breathe) -> Indices:
    """The pictures with the least squared distance from x, pixel by pixel."""
    distances = []
    for start in range(0, len(split), ROWS_AT_ONCE):
        breathe()
        offsets = split.rows(slice(start, start + ROWS_AT_ONCE)) - x
        distances.append(np.einsum("ij,ij->i", offsets, offsets))
    return np.argsort(np.concatenate(distances), kind="stable")[:count]
