"""Random changes to pictures, so that training never sees the same one twice."""

from functools import cache

import numpy as np
from numpy.random import Generator

from nnviz.engine.arrays import Indices, Matrix

# Standard deviations: of the angle in radians, of the stretch and the slant, and in pixels.
TURN, STRETCH, SLANT, SHIFT, ELASTIC = 0.1, 0.07, 0.1, 0.7, 0.75
THINNEST, THICKEST = -0.9, 0.8
KNOTS = 5
"""The elastic distortion moves a grid of this many by this many points, and blends between them."""
PHOTO_SHIFT = 1 / 12
"""The most that a photo moves each way, as a share of its side."""
_BORDER = 2


def shift_and_flip(x: Matrix, random: Generator, shape: tuple[int, ...]) -> Matrix:
    """Move each photo by whole pixels, and mirror half of them. Its edge fills the gap."""
    n, (height, width) = len(x), shape[:2]

    def shifted(size: int) -> Indices:
        most = max(round(PHOTO_SHIFT * size), 1)
        return (np.arange(size) + random.integers(-most, most + 1, (n, 1))).clip(0, size - 1)

    rows, columns = shifted(height), shifted(width)
    columns = np.where(random.random((n, 1)) < 0.5, width - 1 - columns, columns)
    rows += height * np.arange(n)[:, None]
    places = rows[:, :, None] * width + columns[:, None, :]
    return x.reshape(n * height * width, -1).take(places.ravel(), axis=0).reshape(x.shape)


def distort(x: Matrix, random: Generator, shape: tuple[int, ...]) -> Matrix:
    """Give each drawing its own affine and elastic distortion and its own stroke thickness."""
    n, (height, width) = len(x), shape
    moves = random.standard_normal((2, n, 3 + KNOTS**2), np.float32)
    moves *= np.array([SHIFT, STRETCH, STRETCH, *[ELASTIC] * KNOTS**2], np.float32)
    turn, slant = random.standard_normal((2, n), np.float32)
    moves[0, :, 2], moves[1, :, 1] = TURN * turn, SLANT * slant - TURN * turn
    moves[0, :, 1] += 1
    moves[1, :, 2] += 1
    # Where each pixel comes from, as a row and a column of the picture with a blank border.
    down, across = moves @ _basis(shape)
    down += (height - 1) / 2 + _BORDER
    across += (width - 1) / 2 + _BORDER
    padded = np.zeros((n, height + 2 * _BORDER, width + 2 * _BORDER), np.float32)
    padded[:, _BORDER:-_BORDER, _BORDER:-_BORDER] = x.reshape(n, height, width)
    _vary_thickness(padded, random)
    return _sample(padded, down, across)


@cache
def _basis(shape: tuple[int, ...]) -> Matrix:
    """Rows over the pixels: a constant, the two coordinates, and a bump around each knot."""
    places = [np.arange(size) - (size - 1) / 2 for size in shape]
    bumps = []
    for place in places:
        knots = np.linspace(place[0], place[-1], KNOTS)
        bumps.append(np.exp(-(((place - knots[:, None]) / (knots[1] - knots[0])) ** 2)))
    down, across = np.meshgrid(*places, indexing="ij")
    rows = [np.ones(down.size), down.ravel(), across.ravel(), np.kron(*bumps)]
    return np.vstack(rows).astype(np.float32)


def _vary_thickness(padded: Matrix, random: Generator) -> None:
    """Ink spreads to pixels that have inked neighbors, or fades where they have few."""
    n, _, width = padded.shape
    flat = padded.reshape(n, -1)
    inner = flat[:, width:-width]
    near = flat[:, : -2 * width] + flat[:, 2 * width :]
    near += flat[:, width - 1 : -width - 1]
    near += flat[:, width + 1 : -width + 1]
    amount = random.uniform(THINNEST, THICKEST, (n, 1)).astype(np.float32)
    near *= np.abs(amount) / 4
    inner += near
    inner += np.minimum(amount, 0)
    inner *= 1 - np.minimum(amount, 0) / 2
    np.clip(inner, 0, 1, out=inner)


def _sample(padded: Matrix, down: Matrix, across: Matrix) -> Matrix:
    """Bilinear interpolation."""
    n, height, width = padded.shape
    np.clip(down, 0, height - 1.001, out=down)
    np.clip(across, 0, width - 1.001, out=across)
    row, column = np.floor(down), np.floor(across)
    down -= row
    across -= column
    corner = (row * width + column).astype(np.intp)
    corner += np.arange(n)[:, None] * (height * width)
    flat = padded.ravel()
    top, top_right, bottom, bottom_right = (
        flat[offset:].take(corner) for offset in (0, 1, width, width + 1)
    )
    top += (top_right - top) * across
    bottom += (bottom_right - bottom) * across
    top += (bottom - top) * down
    return np.asarray(top)
