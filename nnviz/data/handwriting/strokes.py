"""From pen strokes to a picture prepared like MNIST's digits.

Those were scaled to fit 20 × 20 pixels with their proportions kept, antialiased, and placed in
28 × 28 by their center of mass. The strokes are scaled before they are inked, so neither the size
of a drawing nor its place on the pad changes the picture.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from nnviz.engine.arrays import Matrix

SIDE = 28
"""The height and width of an MNIST picture."""
BOX = 20
PEN_WIDTH = 2.6
"""In pixels of the picture; about that of a typical MNIST digit."""
PAD_PEN_WIDTH = 0.058
"""On screen, as a share of the pad's height."""
_DETAIL = 0.25
"""Pen movements below this many pixels don't show, and are merged."""
_ROWS, _COLUMNS = np.indices((SIDE, SIDE), np.float32).reshape(2, -1)
_MIDDLE = complex(SIDE / 2, SIDE / 2)


def picture_of(
    strokes: Sequence[ArrayLike], pad: tuple[float, float] | None = None
) -> Matrix | None:
    """Return 28 × 28 values in [0, 1] for strokes of (x, y) points, y down; None for no ink.

    Given the pad's width and height, the whole pad is merely shrunk, with no centering or scaling.
    """
    paths = [np.reshape(stroke, (-1, 2)) @ np.array([1, 1j]) for stroke in strokes]
    paths = [path for path in paths if len(path)]
    if not paths:
        return None
    if pad:
        paths = [_thinned((path - complex(*pad) / 2) * SIDE / max(pad)) for path in paths]
        return _ink(paths, _MIDDLE - 0.5 - 0.5j, PAD_PEN_WIDTH * SIDE * pad[1] / max(pad))
    paths = _without_specks(paths)
    points = np.concatenate(paths)
    corner = complex(points.real.min(), points.imag.min())
    size = complex(np.ptp(points.real), np.ptp(points.imag))
    longest = max(size.real, size.imag) or 1
    paths = [_thinned((path - corner - size / 2) / longest * (BOX - PEN_WIDTH)) for path in paths]
    first = _ink(paths, _MIDDLE, PEN_WIDTH)
    return _ink(paths, _MIDDLE + way_to_middle(first), PEN_WIDTH)


def way_to_middle(picture: Matrix) -> complex:
    """The move, right + down·j, that takes a picture's center of mass to where MNIST has it."""
    ink = picture.ravel() / picture.sum()
    return _MIDDLE - complex(ink @ _COLUMNS, ink @ _ROWS)


def _without_specks(paths: list[np.ndarray]) -> list[np.ndarray]:
    """A dot far from the digit is a slip of the pen, and fitting it in would shrink the digit."""
    sizes = [np.abs(path - path[0]).max() for path in paths]
    size = max(sizes)
    digit = np.concatenate([path for path, s in zip(paths, sizes, strict=True) if s >= size / 12])
    return [
        path
        for path, s in zip(paths, sizes, strict=True)
        if s >= size / 12 or np.abs(digit - path[0]).min() < size / 2
    ]


def _thinned(path: np.ndarray) -> np.ndarray:
    """Drop the points that add no detail. A dot comes back as a segment of length 0."""
    steps = np.abs(path[1:] - path[:-1]).cumsum() // _DETAIL
    is_further = steps > np.concatenate([[0], steps[:-1]])
    return np.concatenate([path[:1], path[1:][is_further], path[-1:]])


def _ink(paths: Sequence[np.ndarray], origin: complex, pen_width: float) -> Matrix:
    """How much of each pixel the pen covers, from its distance to the nearest segment."""
    starts = (np.concatenate([path[:-1] for path in paths]) + origin).astype(np.complex64)[:, None]
    ways = np.concatenate([path[1:] - path[:-1] for path in paths]).astype(np.complex64)[:, None]
    squares = np.full(SIDE * SIDE, np.inf, np.float32)
    for first in range(0, len(starts), 32):
        start, way = starts[first : first + 32], ways[first : first + 32]
        right, down = _COLUMNS - start.real, _ROWS - start.imag
        unit = way / np.maximum(np.abs(way) ** 2, 1e-12)
        along = (right * unit.real + down * unit.imag).clip(0, 1)
        right -= along * way.real
        down -= along * way.imag
        squares = np.minimum(squares, (right * right + down * down).min(axis=0))
    cover: Matrix = (pen_width / 2 + 0.5 - np.sqrt(squares)).clip(0, 1)
    return cover.reshape(SIDE, SIDE)
