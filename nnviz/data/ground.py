"""Telling figures on a plain ground from photos."""

import numpy as np
from numpy.typing import NDArray


def plain_ground(pictures: NDArray[np.uint8]) -> float | None:
    """Its brightness from 0 to 1, if most of the pictures have a rim of one brightness."""
    edges = pictures[:, 0], pictures[:, -1], pictures[:, :, 0], pictures[:, :, -1]
    rims = np.hstack(edges).mean(axis=2) / 255
    grounds = np.median(rims, axis=1, keepdims=True)
    is_plain = np.median((np.abs(rims - grounds) < 0.08).mean(axis=1)) > 0.8
    return float(np.median(grounds)) if is_plain else None
