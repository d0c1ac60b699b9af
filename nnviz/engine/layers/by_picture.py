"""The convolution of a few pictures, one by one: a matrix with a row for each patch, times W."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import as_strided

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers import winograd
from nnviz.engine.layers.kind import Kind, Pass, Shape, as_pictures
from nnviz.engine.layers.normalization import EPSILON

BAND = 2**17
"""About how many values of patches are gathered at a time, so that they stay in the cache."""
FEWEST_PIXELS = 400
"""In a band, since each product reads all of W."""


class PicturePass(Pass):
    def __init__(
        self, layer: Kind, before: Shape, inputs: Matrix, last: Kind | None = None
    ) -> None:
        """`last` is a later layer whose work it does too."""
        super().__init__(last or layer, before, inputs, layer.output_shape(before))
        self._window = layer.window

    def forward(self, W: Matrix) -> None:
        for x, z in _each((self.inputs[:, 1:], self.before), (self.z, self.shape)):
            for band, sums in self._sums(x, W[1:]):
                np.add(sums, W[0], z[band])
        self.h.function(self.z, self.a)

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        if gradient is not None:
            gradient.fill(0)
            for x, delta in _each((self.inputs[:, 1:], self.before), (self.delta, self.shape)):
                patches, delta = self._patches(self._padded(x)), np.ascontiguousarray(delta)
                gradient[0] += delta.sum(axis=(0, 1))
                for band in self._bands():
                    rows = patches[band].reshape(-1, len(W) - 1)
                    gradient[1:] += rows.T @ delta[band].reshape(len(rows), -1)
        if slope is not None:
            size, _, p, _ = self._window
            for result, delta in _each((slope, self.before), (self.delta, self.shape)):
                padded = self._padded(np.zeros(self.before, slope.dtype))
                patches, delta = self._patches(padded), np.ascontiguousarray(delta)
                for band in self._bands():
                    own = patches[band]
                    shares = (delta[band].reshape(-1, W.shape[1]) @ W[1:].T).reshape(own.shape)
                    for i, j in product(range(size), repeat=2):  # The patches overlap.
                        total, share = own[:, :, i, j], shares[:, :, i, j]
                        if self.before[2] < 8:  # NumPy is slow in runs as short as a few channels.
                            total, share = total.mT, share.mT
                        np.add(total, share, total, order="C")
                result[:] = padded[p : p + self.before[0], p : p + self.before[1]]

    def _sums(self, x: Matrix, kernels: Matrix) -> Iterator[tuple[slice, Matrix]]:
        """Each band of one picture's z, without the biases."""
        patches = self._patches(self._padded(x))
        for band in self._bands():
            sums = patches[band].reshape(-1, len(kernels)) @ kernels
            yield band, sums.reshape(-1, *self.shape[1:])

    def _padded(self, x: Matrix) -> Matrix:
        (rows, columns, channels), p = x.shape, self._window.padding
        padded = np.zeros((rows + 2 * p, columns + 2 * p, channels), x.dtype)
        padded[p : p + rows, p : p + columns] = x
        return padded

    def _patches(self, padded: Matrix) -> Matrix:
        """A view by output pixel, and then by the kernel's row, column and channel."""
        size, stride, _, _ = self._window
        steps = (stride * step for step in padded.strides[:2])
        shape = *self.shape[:2], size, size, self.before[2]
        return as_strided(padded, shape, (*steps, *padded.strides))

    def _bands(self) -> Iterator[slice]:
        """Runs of output rows."""
        rows, columns, _ = self.shape
        pixels = max(BAND // (self._window.size**2 * self.before[2]), FEWEST_PIXELS)
        step = -(-pixels // columns)
        return (slice(i, i + step) for i in range(0, rows, step))


class FoldedPass(PicturePass):
    """It also does the batch normalization that follows, which outside training is a straight line.

    It keeps only that layer's a, and never goes backward.
    """

    def fold(self, W: Matrix, statistics: Matrix) -> None:
        """Take the normalization's weights, before a forward pass."""
        self._scale = W[1] / np.sqrt(statistics[1] + EPSILON)
        self._shift = W[0] - self._scale * statistics[0]

    def forward(self, W: Matrix) -> None:
        # Repeated for a row of pixels, they let NumPy work in long runs.
        line = self._scale, self._shift + self._scale * W[0]
        scale, shift = (each[None].repeat(self.shape[1], axis=0) for each in line)
        for x, a in _each((self.inputs[:, 1:], self.before), (self.a, self.shape)):
            if winograd.pays(self._window, self.before, self.shape):
                bands = iter([(slice(None), winograd.correlate(x, W[1:], self._window.padding))])
            else:
                bands = self._sums(x, W[1:])
            for band, z in bands:
                z *= scale
                z += shift
                self.h.function(z, a[band])


def _each(*buffers: tuple[Matrix, Shape]) -> Iterator[tuple[Matrix, ...]]:
    """Point by point, a view of its maps in each of these buffers."""
    return zip(*(np.moveaxis(as_pictures(*each), -1, 0) for each in buffers), strict=True)
