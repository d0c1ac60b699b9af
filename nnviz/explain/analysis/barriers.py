"""The objective along the line between two networks. A hump proves that it is not convex."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import isqrt

import numpy as np

from nnviz.data.dataset import Progress
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.budget import seconds_for
from nnviz.engine.trainer import Breathe
from nnviz.errors import InputError, counted
from nnviz.explain.analysis.landscape import SampledObjective, SummedLoss, conditions
from nnviz.explain.formulas.objective import quantity
from nnviz.explain.numbers import loss_text
from nnviz.explain.patches import has_maps

SHARES = np.linspace(0, 1, 41)
SEARCH_SECONDS, OVERHEAD = 1, 1e-5
"""For the pairs of each hidden layer, and what one pair takes however small the network is."""


@dataclass(frozen=True, eq=False)
class Crossing:
    losses: Vector
    """At each of `SHARES` of the way."""
    quantity: str
    about: str = ""

    @property
    def barrier(self) -> float:
        """How far the loss rises above the straight line between its ends; 0 within rounding."""
        chord = (1 - SHARES) * self.losses[0] + SHARES * self.losses[-1]
        rise = float((self.losses - chord).max())
        return rise if rise > 1e-4 * chord.max() + 1e-7 else 0


def between_runs(
    project: Project, other: Project, name: str, breathe: Breathe, report: Progress = lambda _: None
) -> Crossing:
    """Each weight goes straight to the one in the same place. Neurons are not matched first."""
    loss = SampledObjective(project, breathe)
    losses = _along(loss, project.network.theta, other.network.theta, report)
    crossing = Crossing(losses, quantity(project))
    verdict = "stays below the straight line between the two ends, so there is no barrier here."
    if crossing.barrier:
        verdict = (
            f"rises {loss_text(crossing.barrier)} above the straight line between the two ends, "
        )
        verdict += "so it is not convex."
    line = (
        f"The weights move in a straight line from this run to “{name}”. Measured on "
        f"{counted(loss.points, 'point')}."
    )
    line += conditions(project)
    return replace(crossing, about=f"{line} The {crossing.quantity} {verdict}")


def across_a_swap(
    project: Project, breathe: Breathe, report: Progress = lambda _: None
) -> Crossing:
    """Two neurons or filters change places, which keeps f: the pair that is worst halfway."""
    architecture, loss = project.architecture, SampledObjective(project, breathe)
    heights, pairs = _halfway_losses(project, loss, breathe, lambda share: report(0.7 * share))
    if not heights:
        activations = [layer.activation for layer in architecture.layers]
        is_linear = activations == ["identity"] and not architecture.softmax
        if project.settings.frozen:
            raise InputError("Only frozen layers have two neurons to swap. Unfreeze one.")
        bowl = " The loss of a single linear layer is convex, so it has no barrier."
        if any(layer.looks_back for layer in architecture.layers):
            raise InputError("Swapping neurons needs a dense hidden layer. Add one.")
        if architecture.skips:
            raise InputError(
                "Swapping needs a hidden layer with two neurons and no skip connection."
            )
        raise InputError("No hidden layer has two neurons to swap." + bowl * is_linear)
    b, i, j = max(heights, key=lambda pair: heights[pair])
    theta = project.network.theta.copy()
    for W in _by_channel(architecture, architecture.matrices(theta), b):
        W[:, [i, j]] = W[:, [j, i]]
    losses = _along(loss, project.network.theta, theta, lambda share: report(0.7 + 0.3 * share))
    crossing = Crossing(losses, quantity(project))
    tried = counted(pairs, "pair")
    if len(heights) < pairs:
        tried = f"the {len(heights):,} most promising of {pairs:,} pairs"
    tried += f", on {counted(loss.points, 'point')}.{conditions(project)}"
    about = f"No barrier among {tried} "
    about += "Train longer: a barrier appears once the neurons have learned different things."
    if crossing.barrier:
        units = "filters" if has_maps(architecture, b) else "neurons"
        about = (
            f"Swapping {units} {i + 1} and {j + 1} of layer {b} gives the same function, but in "
            f"between the {crossing.quantity} rises by {loss_text(crossing.barrier)}. So it is "
            f"not convex. This is the highest barrier among {tried}"
        )
    return replace(crossing, about=about)


def _along(loss: SampledObjective, start: Vector, end: Vector, report: Progress) -> Vector:
    end, losses = end.astype(start.dtype), []
    for share in SHARES.tolist():
        report(share)
        losses.append(loss((1 - share) * start + share * end))
    return np.array(losses)


def _meets_a_skip(architecture: Architecture, b: int) -> bool:
    """Whether a skip reads the channels of layer b, or adds to them, which fixes their order."""
    return any(b <= end < architecture.reader(b) for skip in architecture.skips for end in skip)


def _looks_back(architecture: Architecture, b: int) -> bool:
    """Whether they go on to later positions, through weights that are laid out otherwise."""
    return any(layer.looks_back for layer in architecture.layers[b - 1 : architecture.reader(b)])


def _by_channel(architecture: Architecture, weights: Sequence[Matrix], b: int) -> list[Matrix]:
    """Views of all the weights that belong to a neuron or filter of layer b, which axis 1 counts.

    They are its own, then any shifts and scales, and last those that read it.
    """
    c, channels = architecture.reader(b), architecture.shapes[b - 1][1]
    out_of = weights[c - 1][1:].reshape(-1, channels, architecture.shapes[c - 1][1])
    return [*(W for W in weights[b - 1 : c - 1] if W.size), out_of]


def _halfway_losses(
    project: Project, loss: SampledObjective, breathe: Breathe, report: Progress
) -> tuple[dict[tuple[int, int, int], float], int]:
    """Halfway through a swap, both neurons have their mean z. Only what follows is redone."""
    network, architecture, penalty = project.network, project.architecture, project.settings.penalty
    signals = network.signals(loss.x, calibrated=True, frozen=project.settings.frozen)
    heights, pairs = {}, 0
    weights = architecture.matrices(network.theta.copy())
    free = [b for b in architecture.mixing[:-1] if b > project.settings.frozen]
    free = [b for b in free if b not in architecture.sampling]  # Each has draws of its own.
    layers = [
        b for b in free if not (_meets_a_skip(architecture, b) or _looks_back(architecture, b))
    ]
    for done, b in enumerate(layers):
        z, before, h = signals.z[b - 1], signals.a[b - 1], architecture.activations[b - 1]
        a, cut = before.copy(order="K"), architecture.last_cut(b)
        rest, start = architecture.after(cut), a if cut == b else [loss.x, *signals.a][cut]
        n = architecture.output_shapes[b][-1]
        summed = SummedLoss(rest, project.loss, loss.y, a.dtype)
        pairs += n * (n - 1) // 2
        affordable = max(isqrt(int(2 * SEARCH_SECONDS / (seconds_for(rest, len(a)) + OVERHEAD))), 2)
        *merged, out_of = _by_channel(architecture, weights, b)
        with np.errstate(all="ignore"):
            read = signals.a[architecture.reader(b) - 2]
            tried = list(combinations(_most_influential(read, out_of, affordable), 2))
            for count, (i, j) in enumerate(tried):
                breathe()
                report((done + count / len(tried)) / len(layers))
                a[:, i::n] = a[:, j::n] = h((z[:, i::n] + z[:, j::n]) / 2)
                saved = [W[:, [i, j]] for W in merged]
                for W, both in zip(merged, saved, strict=True):
                    W[:, [i, j]] = both.mean(axis=1, keepdims=True)
                height = summed(weights[cut:], start)
                a[:, i::n], a[:, j::n] = before[:, i::n], before[:, j::n]
                for W, both in zip(merged, saved, strict=True):
                    W[:, [i, j]] = both
                if penalty:  # Only its change counts, and only these two neurons' weights change.
                    own = np.array([np.r_[merged[0][1:, k], out_of[:, k].ravel()] for k in (i, j)])
                    height += loss.count * (2 * penalty([own.mean(axis=0)]) - penalty([own]))
                heights[b, i, j] = float(np.nan_to_num(height))
    return heights, pairs


def _most_influential(a: Matrix, out_of: Matrix, count: int) -> list[int]:
    spread = a.std(axis=0).reshape(-1, out_of.shape[1]).mean(axis=0)
    influence = spread * np.sqrt(np.square(out_of).sum(axis=(0, 2)))
    return sorted(np.argsort(-influence)[:count].tolist())
