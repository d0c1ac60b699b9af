"""Matrices that stand in for a layer. Like a W⁽ᵇ⁾, each has its constant term in row 0."""

from typing import NamedTuple

import numpy as np

from nnviz.engine.activations import Activation
from nnviz.engine.arrays import Matrix, Vector


class Lines(NamedTuple):
    """One straight line for each neuron: a diagonal matrix that is not written out."""

    slope: Vector
    shift: Vector

    def matrix(self) -> Matrix:
        W = np.eye(len(self.slope) + 1, len(self.slope), -1, self.slope.dtype)
        return self.after(W)

    def after(self, W: Matrix) -> Matrix:
        both = W * self.slope
        both[0] += self.shift
        return both

    def before(self, W: Matrix) -> Matrix:
        both = W * np.insert(self.slope, 0, 1)[:, None]
        both[0] += self.shift @ W[1:]
        return both


def chain(first: Matrix, second: Matrix) -> Matrix:
    """The one matrix that does what these two do in turn, with no activation between them."""
    both = first @ second[1:]
    both[0] += second[0]
    return both


def passage(values: Matrix, h: Activation) -> tuple[Lines, Lines]:
    """Weights into and out of a layer that gives these values back.

    The first move the values onto the straight stretch of h, and the second undo that.
    """
    start, end = h.straight
    low, high = values.min(axis=0).astype(np.float64), values.max(axis=0).astype(np.float64)
    if np.isinf(end):
        scale, shift = np.ones_like(low), np.maximum(start - low, 0)
        slope, offset = 1.0, 0.0
    else:
        scale = (end - start) / np.maximum(high - low, end - start)
        shift = (start + end - scale * (low + high)) / 2
        z = np.linspace(start, end, 33)
        slope, offset = np.polyfit(z, h(z), 1)
    back = 1 / (slope * scale)
    lines = np.array([scale, shift, back, -(offset + slope * shift) * back], values.dtype)
    return Lines(*lines[:2]), Lines(*lines[2:])


def straightened(z: Matrix, a: Matrix) -> Lines:
    """For each neuron, the straight line that comes nearest to taking these z to these a."""
    centered = z - z.mean(axis=0, dtype=np.float64)
    slope = (centered * a).sum(axis=0) / np.maximum((centered**2).sum(axis=0), 1e-12)
    return Lines(*np.array([slope, (a - slope * z).mean(axis=0)], z.dtype))


def fitted(a: Matrix, z: Matrix) -> Matrix:
    """Weights that take these a near to these z. A little ridge keeps them small."""
    a_mean, z_mean = a.mean(axis=0), z.mean(axis=0)
    a, z = a - a_mean, z - z_mean
    ridge = (1e-3 * np.vdot(a, a) / min(a.shape) + 1e-9) * np.eye(min(a.shape), dtype=a.dtype)
    # Both forms give the same weights, and the smaller system is the quicker.
    if a.shape[1] <= len(a):
        W = np.linalg.solve(a.T @ a + ridge, a.T @ z)
    else:
        W = a.T @ np.linalg.solve(a @ a.T + ridge, z)
    return np.vstack([z_mean - a_mean @ W, W])
