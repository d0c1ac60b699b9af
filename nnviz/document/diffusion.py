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

STEPS = 50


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

    A step takes away some of the noise that the network finds, and adds a little that is fresh.
    """
    target, times = _target(project), np.linspace(1, 0, STEPS + 1).tolist()
    # Each step has its own stream, so asking for more points leaves the first ones as they were.
    first, *streams = np.random.default_rng(seed).spawn(STEPS + 1)
    x = first.standard_normal((count, 2))
    yield Cloud(1, target.in_units(x))
    for (t, earlier), random in zip(pairwise(times), streams, strict=True):
        (kept, kept_earlier), (added, added_earlier) = shares([t, earlier])
        beta = 1 - (kept / kept_earlier) ** 2
        noise, fresh = _noise_in(project, target.in_units(x), t), random.standard_normal(x.shape)
        x = (x - beta / added * noise) / np.sqrt(1 - beta)
        x += np.sqrt(beta) * added_earlier / added * fresh
        yield Cloud(earlier, target.in_units(x))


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
