"""Bringing arrays into one layout: a point in each row, and pictures as bytes."""

from math import isqrt, prod

import numpy as np

from nnviz.data.arrays.files import Array, shape_text
from nnviz.errors import InputError

OVERSHOOT = 0.25
"""Resizing leaves some pixels this far outside 0 to 1."""
SMALLEST_SIDE, SMALLEST_FLAT_SIDE, MNIST_PIXELS = 4, 16, 784


def aligned(X: Array, y: Array, names: str) -> tuple[Array, Array]:
    """The points lie along the first or the last axis of each, whichever agree."""
    y = np.atleast_1d(y.squeeze()) if y.size > 1 else y.ravel()
    for x_axis, y_axis in ((0, 0), (-1, -1), (0, -1), (-1, 0)):
        if X.size and X.ndim and y.ndim <= 2 and X.shape[x_axis] == y.shape[y_axis]:
            is_stack = X.ndim == 4 and X.shape[2] in (1, 3) and X.shape[3] == y.shape[y_axis] > 4
            return np.moveaxis(X, -1 if is_stack else x_axis, 0), np.moveaxis(y, y_axis, 0)
    raise InputError(
        f"{names} don't fit together: they are {shape_text(X.shape)} and {shape_text(y.shape)}, "
        "but each point needs one target."
    )


def points_first(X: Array, inputs: int) -> Array:
    """Where there are no targets to count the points by."""
    if X.ndim > 1 and prod(X.shape[1:]) != inputs and prod(X.shape[:-1]) == inputs:
        return np.moveaxis(X, -1, 0)
    return X[None] if X.size == inputs and prod(X.shape[1:]) != inputs else np.atleast_1d(X)


def is_one_hot(y: Array) -> bool:
    if y.ndim != 2 or y.dtype.kind not in "biuf":
        return False
    return bool(((y == 0) | (y == 1)).all() and (y.sum(axis=1) == 1).all())


def pictures_of(X: Array, is_matlab: bool, shape: tuple[int, ...] = ()) -> Array | None:
    """Bytes by point, row, column and channel, or None if these are no pictures.

    `shape` is that of the pictures that are expected.
    """
    if X.ndim == 2:
        side = isqrt(X.shape[1])
        rows, columns, channels = shape or (side, side, 1)
        if rows * columns * channels != X.shape[1] or (not shape and side < SMALLEST_FLAT_SIDE):
            return None
        # MATLAB flattens column by column, but the copies of MNIST keep their order.
        if is_matlab and X.shape[1] != MNIST_PIXELS:
            X = X.reshape(len(X), channels, columns, rows).transpose(0, 3, 2, 1)
        else:
            X = X.reshape(len(X), rows, columns, channels)
        is_sure = bool(shape)
    else:
        X = X[..., None] if X.ndim == 3 else X
        if X.ndim == 4 and X.shape[1] in (1, 3) and X.shape[3] not in (1, 3):
            X = np.moveaxis(X, 1, -1)
        if X.ndim != 4 or X.shape[3] not in (1, 3) or min(X.shape[1:3]) < SMALLEST_SIDE:
            return None
        is_sure = bool(shape) or X.dtype == np.uint8 or min(X.shape[1:3]) >= SMALLEST_FLAT_SIDE
    if not (span := _span(X, is_sure)):
        return None
    (black, white), pixels = span, np.empty(X.shape, np.uint8)
    for start in range(0, len(X), 256):
        shares = (X[start : start + 256].astype(np.float32) - black) / (white - black)
        pixels[start : start + 256] = (255 * shares.clip(0, 1)).round()
    return pixels


def _span(X: Array, is_sure: bool) -> tuple[int, int] | None:
    """What stands for black and for white. In doubt, pixels must use their range."""
    low, high = float(X.min()), float(X.max())
    if low >= -OVERSHOOT and high <= 1 + OVERSHOOT:
        return (0, 1) if is_sure or (high > 0.5 and X.mean() > -low / 4) else None
    if low >= 0 and high <= 255:
        return (0, 255) if is_sure or high > 127 else None
    return (-1, 1) if is_sure and low >= -1 and high <= 1 else None
