"""Flat slices through the space of all weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.initializers import Purpose, random_stream
from nnviz.engine.network import Network


@dataclass(frozen=True, eq=False)
class Plane:
    origin: Vector
    directions: Matrix
    """Two rows, of length 1 and at a right angle."""

    def at(self, s: float, t: float) -> Vector:
        return self.origin + np.array([s, t], self.origin.dtype) @ self.directions

    def project(self, path: Sequence[Vector]) -> tuple[Matrix, float]:
        """The path's coordinates, and their share of its squared distance from the origin."""
        offsets = _offsets(path, self.origin)
        places = offsets @ self.directions.T.astype(np.float64)
        total = float(np.vdot(offsets, offsets))
        return places, min(float(np.vdot(places, places)) / total, 1) if total else 1.0


def principal_plane(path: Sequence[Vector]) -> Plane | None:
    """Of all planes through the path's end, the one nearest to the path. None if it never moved."""
    offsets = _offsets(path, path[-1])
    # The path has far fewer points than dimensions, so its Gram matrix is the small one.
    sizes, mixes = np.linalg.eigh(offsets @ offsets.T)
    if not sizes[-1] > 0:
        return None
    mixes = mixes[:, :-3:-1] * -np.copysign(1, mixes[0, :-3:-1])  # The start lies left and below.
    first, second = mixes.T @ offsets
    if sizes[-2] < 1e-10 * sizes[-1]:  # A straight path leaves the second direction free.
        second = random_stream(0, Purpose.PLANE).normal(size=len(first))
    return _spanned(path[-1], first, second)


def random_plane(network: Network, seed: int) -> Plane:
    """Each layer moves in proportion to its own weights, or one would drown out the rest."""
    random = random_stream(seed, Purpose.PLANE)
    directions = random.normal(size=(2, network.architecture.parameters))
    for direction in directions:
        for part, W in zip(network.architecture.matrices(direction), network.weights, strict=True):
            part *= np.sqrt(np.square(W, dtype=np.float64).sum() / max(W.size, 1)) or 1
    return _spanned(network.theta, *directions)


def axis_plane(theta: Vector, first: int, second: int) -> Plane:
    """Two entries of θ vary, and the others keep their values."""
    directions = np.zeros((2, len(theta)), theta.dtype)
    directions[0, first] = directions[1, second] = 1
    return Plane(theta, directions)


def _offsets(path: Sequence[Vector], origin: Vector) -> Matrix:
    return np.array(path, np.float64) - origin


def _spanned(origin: Vector, first: Vector, second: Vector) -> Plane:
    first = first / np.linalg.norm(first)
    second = second - (second @ first) * first
    return Plane(origin, np.array([first, second / np.linalg.norm(second)], origin.dtype))
