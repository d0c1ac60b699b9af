"""The loss along the straight line between two networks. A hump on it proves L̂ is not convex."""

from dataclasses import dataclass, replace
from itertools import combinations
from math import isqrt

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.losses import LOSSES
from nnviz.engine.propagation import Propagation
from nnviz.engine.trainer import Breathe
from nnviz.errors import InputError, counted
from nnviz.explain.analysis.landscape import SampledLoss
from nnviz.explain.numbers import loss_text

SHARES = np.linspace(0, 1, 41)
SEARCH_BUDGET = 3e10
"""Multiplications for each hidden layer's pairs, which is a few seconds' worth."""


@dataclass(frozen=True, eq=False)
class Crossing:
    losses: Vector
    """At each of `SHARES` of the way."""
    about: str

    @property
    def barrier(self) -> float:
        """How far the loss rises above the straight line between its ends; 0 within rounding."""
        chord = (1 - SHARES) * self.losses[0] + SHARES * self.losses[-1]
        rise = float((self.losses - chord).max())
        return rise if rise > 1e-4 * chord.max() + 1e-7 else 0


def between_runs(project: Project, other: Project, name: str, breathe: Breathe) -> Crossing:
    loss = SampledLoss(project, breathe)
    crossing = Crossing(_along(loss, project.network.theta, other.network.theta), "")
    verdict = "The loss stays below the line between its ends, so this pair shows no barrier."
    if crossing.barrier:
        verdict = (
            f"The loss rises {loss_text(crossing.barrier)} above the line between its ends, which "
            "a convex function never does."
        )
    return replace(
        crossing, about=f"From this run to “{name}”, on {counted(loss.points, 'point')}. {verdict}"
    )


def across_a_swap(project: Project, breathe: Breathe) -> Crossing:
    """Two hidden neurons change places, which leaves f as it is: the pair that is worst halfway."""
    loss = SampledLoss(project, breathe)
    heights, pairs = _halfway_losses(project, loss, breathe)
    if not heights:
        convex = (
            project.architecture.depth == 1
            and project.architecture.layers[0].activation == "identity"
        )
        raise InputError(
            "No hidden layer has two neurons to swap."
            + " A single linear layer has one bowl, with no barrier anywhere."
            * (convex and not project.architecture.softmax)
        )
    b, i, j = max(heights, key=lambda pair: heights[pair])
    theta = project.network.theta.copy()
    into, out_of = project.architecture.matrices(theta)[b - 1 : b + 1]
    into[:, [i, j]], out_of[[i + 1, j + 1]] = into[:, [j, i]], out_of[[j + 1, i + 1]]
    crossing = Crossing(_along(loss, project.network.theta, theta), "")
    tried = (
        counted(pairs, "pair")
        if len(heights) == pairs
        else f"the {len(heights):,} likeliest of {pairs:,} pairs"
    )
    about = f"No barrier among {tried}, on {counted(loss.points, 'point')}. "
    about += "One appears once training has given the neurons different work."
    if crossing.barrier:
        about = (
            f"Swapping neurons {i + 1} and {j + 1} of layer {b} keeps the function, yet on the way "
            f"the loss rises by {loss_text(crossing.barrier)}: it is not convex. The highest "
            f"among {tried}, on {counted(loss.points, 'point')}."
        )
    return replace(crossing, about=about)


def _along(loss: SampledLoss, start: Vector, end: Vector) -> Vector:
    end = end.astype(start.dtype)
    return np.array([loss((1 - share) * start + share * end) for share in SHARES.tolist()])


def _halfway_losses(
    project: Project, loss: SampledLoss, breathe: Breathe
) -> tuple[dict[tuple[int, int, int], float], int]:
    """Halfway through a swap, both neurons have their mean z. Only what follows is redone."""
    network, architecture = project.network, project.architecture
    signals, heights, pairs = network.signals(loss.x), {}, 0
    ell = LOSSES[project.settings.loss].total
    for b in _swappable(architecture):
        z, a, h = signals.z[b - 1], signals.a[b - 1].copy(), architecture.activations[b - 1]
        rest = replace(architecture, inputs=a.shape[1], layers=architecture.layers[b:])
        run = Propagation(rest, len(a), a.dtype)
        pairs += a.shape[1] * (a.shape[1] - 1) // 2
        affordable = isqrt(int(2 * SEARCH_BUDGET / (len(a) * rest.cost + 3e5)))
        with np.errstate(all="ignore"):
            for i, j in combinations(
                _most_influential(a, network.weights[b], max(affordable, 2)), 2
            ):
                breathe()
                a[:, i] = a[:, j] = h((z[:, i] + z[:, j]) / 2)
                f = run.forward(network.weights[b:], a)
                heights[b, i, j] = float(np.nan_to_num(ell(rest, run.z[-1], f, loss.y)))
                a[:, [i, j]] = signals.a[b - 1][:, [i, j]]
    return heights, pairs


def _swappable(architecture: Architecture) -> list[int]:
    """The layers in which each neuron has a column of weights to itself, and a row of the next."""
    shapes, hidden = architecture.shapes, enumerate(architecture.widths[1:-1], 1)
    return [b for b, d in hidden if shapes[b - 1][1] == d == shapes[b][0] - 1]


def _most_influential(a: Matrix, out_of: Matrix, count: int) -> list[int]:
    influence = a.std(axis=0) * np.linalg.norm(out_of[1:], axis=1)
    return sorted(np.argsort(-influence)[:count].tolist())
