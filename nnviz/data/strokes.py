"""From pen strokes to a picture prepared like MNIST's digits.

Those were scaled to fit 20 × 20 pixels with their proportions kept, antialiased, and placed in
28 × 28 by their center of mass. The strokes are scaled before they are inked, so neither the size
of a drawing nor its place on the pad changes the picture.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from nnviz.data.shipped import SIDE
from nnviz.engine.arrays import Matrix

BOX = 20
PEN_WIDTH = 2.6
"""In pixels of the picture; about that of a typical MNIST digit."""
_DETAIL = 0.25
"""Pen movements below this many pixels don't show, and are merged."""
_ROWS, _COLUMNS = np.indices((SIDE, SIDE)).reshape(2, -1)
_PIXELS = _COLUMNS + 1j * _ROWS


def picture_of(strokes: Sequence[ArrayLike]) -> Matrix | None:
    """Return 28 × 28 values in [0, 1] for strokes of (x, y) points, y down; None for no ink."""
    paths = [np.reshape(stroke, (-1, 2)) @ np.array([1, 1j]) for stroke in strokes]
    paths = [path for path in paths if len(path)]
    if not paths:
        return None
    points = np.concatenate(paths)
    corner = complex(points.real.min(), points.imag.min())
    size = complex(np.ptp(points.real), np.ptp(points.imag))
    scale = (BOX - PEN_WIDTH) / (max(size.real, size.imag) or 1)
    paths = [_thinned((path - corner - size / 2) * scale) for path in paths]
    middle = complex(SIDE / 2, SIDE / 2)
    first = _ink(paths, middle)
    center_of_mass = np.average(_PIXELS, weights=first)
    return _ink(paths, 2 * middle - center_of_mass).reshape(SIDE, SIDE).astype(np.float32)


def _thinned(path: np.ndarray) -> np.ndarray:
    """Drop the points that add no detail. A dot comes back as a segment of length 0."""
    traveled = np.cumsum(np.abs(np.diff(path, prepend=path[0])))
    _, kept = np.unique(traveled // _DETAIL, return_index=True)
    return np.append(path[kept], path[-1])


def _ink(paths: Sequence[np.ndarray], origin: complex) -> Matrix:
    """How much of each pixel the pen covers, from its distance to the nearest segment."""
    starts = np.concatenate([path[:-1] for path in paths]) + origin
    directions = np.concatenate([np.diff(path) for path in paths])
    distance = np.full(SIDE * SIDE, np.inf)
    for first in range(0, len(starts), 64):
        offset = _PIXELS - starts[first : first + 64, None]
        direction = directions[first : first + 64, None]
        along = (offset * direction.conj()).real / np.maximum(np.abs(direction) ** 2, 1e-12)
        nearest = np.abs(offset - along.clip(0, 1) * direction).min(axis=0)
        distance = np.minimum(distance, nearest)
    cover: Matrix = (PEN_WIDTH / 2 + 0.5 - distance).clip(0, 1)
    return cover
