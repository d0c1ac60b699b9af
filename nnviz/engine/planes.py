"""Flat slices through the space of all weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.initializers import Purpose, random_stream
from nnviz.engine.network import Network

AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class Plane:
    origin: Vector
    directions: Matrix
    """Two rows, of length 1 and at a right angle."""

    def at(self, s: float, t: float) -> Vector:
        return self.origin + np.array([s, t], self.origin.dtype) @ self.directions

    def project(self, path: Sequence[Vector]) -> tuple[Matrix, float]:
        """The path's coordinates, and their share of its squared distance from the origin."""
        places, total = np.zeros((len(path), 2)), 0.0
        for part, offsets in _offsets(path, self.origin):
            places += offsets @ self.directions[:, part].T
            total += float(np.vdot(offsets, offsets))
        return places, min(float(np.vdot(places, places)) / total, 1) if total else 1.0


def principal_plane(path: Sequence[Vector]) -> Plane | None:
    """Of all planes through the path's end, the one nearest to the path. None if it never moved."""
    # The path has far fewer points than dimensions, so its Gram matrix is the small one.
    sizes, mixes = np.linalg.eigh(sum(each @ each.T for _, each in _offsets(path, path[-1])))
    if not sizes[-1] > 0:
        return None
    mixes = mixes[:, :-3:-1] * -np.copysign(1, mixes[0, :-3:-1])  # The start lies left and below.
    directions = np.hstack([mixes.T @ each for _, each in _offsets(path, path[-1])])
    if sizes[-2] < 1e-10 * sizes[-1]:  # A straight path leaves the second direction free.
        directions[1] = random_stream(0, Purpose.PLANE).normal(size=len(path[-1]))
    return _spanned(path[-1], directions)


def random_plane(network: Network, seed: int, frozen: int = 0) -> Plane:
    """Each layer moves in proportion to its own weights, or one would drown out the rest."""
    random = random_stream(seed, Purpose.PLANE)
    directions = random.normal(size=(2, network.architecture.parameters))
    directions[:, : sum(W.size for W in network.weights[:frozen])] = 0
    for direction in directions:
        for part, size in zip(network.architecture.matrices(direction), network.sizes, strict=True):
            part *= size or 1
    return _spanned(network.theta, directions)


def axis_plane(network: Network, *weights: tuple[int, tuple[int, int]]) -> Plane:
    """Two weights vary, each given by its layer and its cell. The others keep their values."""
    directions = np.zeros((2, len(network.theta)), network.theta.dtype)
    for direction, (b, cell) in zip(directions, weights, strict=True):
        network.architecture.matrices(direction)[b - 1][cell] = 1
    return Plane(network.theta, directions)


def _offsets(path: Sequence[Vector], origin: Vector) -> Iterator[tuple[slice, Matrix]]:
    """A part of the weights at a time: in float64, a large network's path would fill memory."""
    for start in range(0, len(origin), AT_ONCE):
        part = slice(start, start + AT_ONCE)
        yield part, np.array([theta[part] for theta in path], np.float64) - origin[part]


def _spanned(origin: Vector, directions: Matrix) -> Plane:
    """It works in place, since each direction is twice the size of the network."""
    first, second = directions
    first /= np.linalg.norm(first)
    second -= (second @ first) * first
    second /= np.linalg.norm(second)
    return Plane(origin, directions.astype(origin.dtype))
