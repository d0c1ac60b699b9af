"""Tables that take time to measure."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np

from nnviz.course.situation import Finding, Situation
from nnviz.course.starts import trained
from nnviz.data.builtin.altered_digits import scrambled
from nnviz.data.dataset import Dataset
from nnviz.document.evaluation import evaluate
from nnviz.document.layer_text import read_layers
from nnviz.document.project import Project
from nnviz.engine.layers import AnyLayer
from nnviz.engine.propagation import Propagation
from nnviz.engine.trainer import Breathe
from nnviz.errors import InputError
from nnviz.explain.analysis.barriers import across_a_swap
from nnviz.explain.numbers import loss_text, number_text

TIMED_POINTS = 2000
SEEDS = 1, 2, 3


def timing(now: Situation, breathe: Breathe) -> Finding:
    """Both ways run the engine's own forward pass, with their memory set aside beforehand."""
    project, network = now.project, now.project.network
    x = project.preprocessing.inputs(project.data.train.rows(slice(TIMED_POINTS)))
    single, whole = (Propagation(project.architecture, n, x.dtype) for n in (1, len(x)))
    looped, loop = np.empty((len(x), project.architecture.outputs)), 0.0
    for i, point in enumerate(x):
        breathe()
        start = perf_counter()
        looped[i] = single.forward(network.weights, network.statistics, point)
        loop += perf_counter() - start
    whole.forward(network.weights, network.statistics, x)  # This pays for touching its memory.
    start = perf_counter()
    at_once = whole.forward(network.weights, network.statistics, x)
    product = perf_counter() - start
    return Finding(
        [["loop", number_text(1000 * loop)], ["products", number_text(1000 * product)]],
        {
            "timed": f"{len(x):,}",
            "ratio": number_text(loop / product, 2),
            "difference": number_text(float(np.abs(looped - at_once).max()), 1),
        },
    )


def swap(now: Situation, breathe: Breathe) -> Finding:
    losses = across_a_swap(now.project, breathe).losses
    heights = {"as it is": losses[0], "highest between": losses.max(), "swapped": losses[-1]}
    return Finding([[name, loss_text(loss)] for name, loss in heights.items()])


def best_plane(now: Situation, breathe: Breathe) -> Finding:
    """That of the training points' first two principal components."""
    data = now.project.data
    if not data.target.reconstructs:
        raise InputError("Only an autoencoder can be compared with the principal components.")
    train, held_out = data.train.x, data.splits[now.held_out].x
    mean = train.mean(axis=0)
    plane = np.linalg.eigh((train - mean).T @ (train - mean))[1][:, -2:]
    missed = (held_out - mean) - (held_out - mean) @ plane @ plane.T
    errors = {"the plane": np.sqrt(np.square(missed).mean()), "yours": now.score(now.held_out).rmse}
    return Finding([[name, number_text(error or 0)] for name, error in errors.items()])


def _afresh(project: Project, hidden: Sequence[AnyLayer], data: Dataset, seed: int) -> Project:
    fresh = Project.create(data, hidden, degree=project.preprocessing.degree, seed=seed)
    return replace(fresh, settings=replace(project.settings, seed=seed))


def _contest(now: Situation, data: Dataset, seed: int, breathe: Breathe) -> list[str]:
    """The accuracies of the task's rival and of the network, each trained from its start."""
    project = now.project
    if not (data.classes and project.settings.stop_epoch):
        raise InputError("This comparison needs classes, and an epoch to stop at.")
    both = read_layers(now.task.rival), project.architecture.layers[:-1]
    runs = (trained(_afresh(project, hidden, data, seed), breathe) for hidden in both)
    return [f"{evaluate(run).of(now.held_out).accuracy:.0%}" for run in runs]


def scrambling(now: Situation, breathe: Breathe) -> Finding:
    data, seed = now.project.data, now.project.settings.seed
    sets = {"in order": data, "scrambled": scrambled(data)}
    return Finding([[name, *_contest(now, each, seed, breathe)] for name, each in sets.items()])


def seeds(now: Situation, breathe: Breathe) -> Finding:
    return Finding([[str(s), *_contest(now, now.project.data, s, breathe)] for s in SEEDS])
