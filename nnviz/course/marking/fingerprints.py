"""Finds networks whose weights are closer than two separate runs of training could bring them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.arrays import Vector

SAMPLE = 256
"""The weights that are kept of each layer."""
CHANCE = 1e-12
"""How likely a match may be by accident. A class of 200 has 19,900 pairs."""
FEWEST_NEURONS = 6
"""Fewer have so few ways to solve a task that separate runs may end close together."""
WIDEST_ANGLE = 0.6
"""As a sine."""
SAME = 1e-7


@dataclass(frozen=True, eq=False)
class Fingerprint:
    shapes: tuple[tuple[int, int], ...]
    directions: tuple[Vector, ...]
    """For each layer with neurons, a sample of its weights that is scaled to length 1."""
    reach: float
    """The sine of the angle within which another network is suspiciously close."""


def fingerprint(project: Project) -> Fingerprint | None:
    """None for weights that anyone could arrive at: a single minimum's, or typed ones."""
    matrices = [project.network.weights[b - 1] for b in project.architecture.mixing]
    neurons = sum(_working_neurons(np.square(W, dtype=float).sum(0)) for W in matrices[:-1])
    samples = [_sample(W.ravel()) for W in matrices]
    is_typed = project.data.is_typed or all(np.allclose(s, s.round(2)) for s in samples)
    if neurons < 1.5 or is_typed or not all(s.any() for s in samples):
        return None
    if project.settings.l1 or project.settings.l2:
        neurons /= 2  # A penalty draws different starts to the same few minima.
    # In d dimensions, about sinᵈ of all directions lie within an angle. A neuron counts as one.
    reach = min(CHANCE ** (1 / neurons), WIDEST_ANGLE) if neurons >= FEWEST_NEURONS else SAME
    directions = tuple(s / np.linalg.norm(s) for s in samples)
    return Fingerprint(tuple(W.shape for W in matrices), directions, reach)


def _working_neurons(squares: Vector) -> float:
    """Neurons of one size count 1 each, and those that have faded count next to nothing."""
    return float(squares.sum() ** 2 / np.square(squares).sum()) if squares.max() > 1e-30 else 0


def _sample(weights: Vector) -> Vector:
    random = np.random.default_rng(0)
    return random.choice(weights, min(SAMPLE, len(weights)), replace=False).astype(float)


def close_pairs(prints: Sequence[Fingerprint | None]) -> Iterator[tuple[int, int, bool]]:
    """The places of two that are close in every layer, and whether they are the same."""
    groups: dict[object, dict[int, Fingerprint]] = defaultdict(dict)
    for place, each in enumerate(prints):
        if each:
            groups[each.shapes][place] = each
    for group in groups.values():
        places, reach = list(group), np.array([each.reach for each in group.values()])
        cosines = np.ones((len(group), len(group)))
        for layer in map(np.array, zip(*(e.directions for e in group.values()), strict=True)):
            np.minimum(cosines, layer @ layer.T, out=cosines)
        sines = np.sqrt(1 - cosines.clip(0) ** 2)
        for i, j in np.argwhere(np.triu(sines <= np.minimum.outer(reach, reach), 1)):
            yield places[i], places[j], bool(sines[i, j] <= SAME)
