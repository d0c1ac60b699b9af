"""Diffusion's way back: a network that knows the noise in a point turns noise into new points.

All points here are in the data's units.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nnviz.data.noising import at_time, noised, shares
from nnviz.data.targets import Noise
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.errors import InputError

__all__ = ["STEPS", "Cloud", "dissolved", "noised", "shares", "steps_back", "way_back"]

STEPS, MARGIN = 50, 0.5


class Cloud(NamedTuple):
    t: float
    points: Matrix


def dissolved(project: Project, t: float) -> Matrix:
    """The training points at time t. Each keeps its own noise, and so moves smoothly with t."""
    train = project.data.train
    assert train.clean is not None
    return _target(project).noised(train.clean, t, train.y)


def way_back(project: Project, points: Matrix, t: float) -> Matrix:
    """For each point at time t, the arrow that takes away the noise which the network finds."""
    return -shares(t)[1] * _noise_in(project, points, t) * _target(project).spread


def steps_back(project: Project, count: int, seed: int = 0) -> Iterator[Cloud]:
    """Pure noise at t = 1, and the cloud after each of the `STEPS`. The last one is new points.

    A step guesses the clean point from the noise that the network finds, goes a part of the way
    there, and adds a little fresh noise.
    """
    target, times = _target(project), np.linspace(1, 0, STEPS + 1).tolist()
    # Each step has its own stream, so asking for more points leaves the first ones as they were.
    first, *streams = np.random.default_rng(seed).spawn(STEPS + 1)
    x, (low, high) = first.standard_normal((count, 2)), _bounds(project)
    yield Cloud(1, target.in_units(x))
    for (t, earlier), random in zip(pairwise(times), streams, strict=True):
        (kept, kept_earlier), (added, added_earlier) = shares([t, earlier])
        beta = 1 - (kept / kept_earlier) ** 2
        noise, fresh = _noise_in(project, target.in_units(x), t), random.standard_normal(x.shape)
        # Early guesses magnify the network's errors up to 48 times, and would throw points far out.
        guess = np.clip((x - added * noise) / kept, low, high)
        x = (kept_earlier * beta * guess + np.sqrt(1 - beta) * added_earlier**2 * x) / added**2
        x += np.sqrt(beta) * added_earlier / added * fresh
        yield Cloud(earlier, target.in_units(x))


def _bounds(project: Project) -> Matrix:
    """The corners of a box around the training points, in the units of the noise."""
    target, x = _target(project), project.data.without_noise.train.x
    corners = (np.array([x.min(axis=0), x.max(axis=0)]) - target.center) / target.spread
    return np.array([corners[0] - MARGIN, corners[1] + MARGIN])


def _noise_in(project: Project, points: Matrix, t: float) -> Matrix:
    with np.errstate(all="ignore"):
        x = project.preprocessing.inputs(at_time(points, t))
        is_within = np.abs(x).max(initial=0) < np.finfo(np.float32).max
        x = x.astype(project.network.theta.dtype)
        if not (is_within and np.isfinite(noise := project.network(x)).all()):
            raise InputError("The network's output overflows, because its weights are too large.")
    return noise


def _target(project: Project) -> Noise:
    assert isinstance(project.data.target, Noise)
    return project.data.target
