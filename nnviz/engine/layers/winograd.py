"""A 3 × 3 convolution with a quarter of the multiplications: F(4 × 4, 3 × 3) in Lavin and Gray,
"Fast Algorithms for Convolutional Neural Networks" (2016).

A tile of 6 × 6 pixels and a kernel are polynomials. It takes both at six places along each side,
multiplies those values, and turns the products into 4 × 4 sums.
"""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.kind import Shape, Window


def _powers(count: int) -> Matrix:
    """It takes a polynomial with so many terms at five places that round well, and at ∞."""
    places = np.vander([0, 1, -1, 0.5, -2], count, increasing=True)
    return np.vstack([places, np.eye(count)[-1]])


_OF_TILES, _OF_KERNELS, _TO_SUMS = (
    np.kron(side, side) for side in (np.linalg.inv(_powers(6)).T, _powers(3), _powers(4).T)
)


def pays(window: Window, before: Shape, shape: Shape) -> bool:
    """Turning the tiles needs many channels to be worth it, and turning the kernels many pixels."""
    is_large = min(before[2], shape[2]) >= 32 and shape[0] * shape[1] >= 2 * shape[2]
    return is_large and (window.size, window.stride) == (3, 1)


def correlate(x: Matrix, kernels: Matrix, padding: int) -> Matrix:
    """One picture's sums, by row, column and filter. `kernels` is a W without its biases."""
    rows, columns = (side + 2 * padding - 2 for side in x.shape[:2])
    down, across, channels = -(-rows // 4), -(-columns // 4), x.shape[2]
    padded = np.zeros((4 * down + 2, 4 * across + 2, channels), x.dtype)
    padded[padding : padding + x.shape[0], padding : padding + x.shape[1]] = x
    row, column, channel = padded.strides
    shape, steps = (6, 6, down, across, channels), (row, column, 4 * row, 4 * column, channel)
    tiles = _OF_TILES.astype(x.dtype) @ as_strided(padded, shape, steps).reshape(36, -1)
    turned = _OF_KERNELS.astype(x.dtype) @ kernels.reshape(9, -1)
    products = tiles.reshape(36, -1, channels) @ turned.reshape(36, channels, -1)
    sums: Matrix = _TO_SUMS.astype(x.dtype) @ products.reshape(36, -1)
    maps = sums.reshape(4, 4, down, across, -1).transpose(2, 0, 3, 1, 4)
    return maps.reshape(4 * down, 4 * across, -1)[:rows, :columns]
