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
from nnviz.document.layer_text import layers_text, read_layers
from nnviz.document.project import Project
from nnviz.engine.layers import AnyLayer
from nnviz.engine.propagation import Propagation
from nnviz.engine.trainer import Breathe
from nnviz.errors import InputError
from nnviz.explain.analysis.barriers import across_a_swap
from nnviz.explain.numbers import loss_text, number_text

TIMED_POINTS = 2000
TIMED_ROUNDS = 5
SEEDS = 1, 2, 3
BREAK = "\N{LINE SEPARATOR}"
"""Without it, two headings side by side can read as one."""


def timing(now: Situation, breathe: Breathe) -> Finding:
    """Both ways run the engine's own forward pass, with their memory set aside beforehand.

    Each counts with its quickest round, since another program may hold up any one of them.
    """
    project, network = now.project, now.project.network
    x = project.preprocessing.inputs(project.data.train.rows(slice(TIMED_POINTS)))
    single, whole = (Propagation(project.architecture, n, x.dtype) for n in (1, len(x)))
    looped = np.empty((len(x), project.architecture.outputs))
    loops, products = np.zeros(TIMED_ROUNDS), np.zeros(TIMED_ROUNDS)
    for turn in range(TIMED_ROUNDS):
        for i, point in enumerate(x):
            breathe()
            start = perf_counter()
            looped[i] = single.forward(network.weights, network.statistics, point)
            loops[turn] += perf_counter() - start
        start = perf_counter()
        at_once = whole.forward(network.weights, network.statistics, x)
        products[turn] = perf_counter() - start
    times = {"loop": loops.min(), "matrix products": products.min()}
    return Finding(
        [[name, number_text(1000 * seconds)] for name, seconds in times.items()],
        {
            "timed": f"{len(x):,}",
            "ratio": number_text(loops.min() / products.min(), 2),
            "difference": number_text(float(np.abs(looped - at_once).max()), 1),
        },
    )


def swap(now: Situation, breathe: Breathe) -> Finding:
    losses = across_a_swap(now.project, breathe).losses
    heights = {"original": losses[0], "worst in between": losses.max(), "swapped": losses[-1]}
    rows = [[name, loss_text(loss)] for name, loss in heights.items()]
    return Finding(rows, {"peak": rows[1][1]})


def best_plane(now: Situation, breathe: Breathe) -> Finding:
    """That of the training points' first two principal components."""
    data = now.project.data
    if not data.target.reconstructs:
        raise InputError("Only an autoencoder can be compared with the principal components.")
    train, held_out = data.train.x, data.splits[now.held_out].x
    mean = train.mean(axis=0)
    plane = np.linalg.eigh((train - mean).T @ (train - mean))[1][:, -2:]
    missed = (held_out - mean) - (held_out - mean) @ plane @ plane.T
    best, own = np.sqrt(np.square(missed).mean()), now.score(now.held_out).rmse or 0
    rows = ("principal components", number_text(best)), ("autoencoder", number_text(own))
    return Finding(rows, {"plane_rmse": rows[0][1]}, ("method", f"{now.held_out} RMSE"))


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
    return [f"{evaluate(run).of(now.held_out).accuracy:.1%}" for run in runs]


def _contest_columns(now: Situation) -> tuple[str, str, str]:
    """The two networks are named for a kind of layer that only one has, or else by their layers."""
    rival, own = read_layers(now.task.rival), now.project.architecture.layers[:-1]
    measure = f"{now.held_out} accuracy"
    kinds = {layer.label for layer in rival}
    if extra := [layer.label.lower() for layer in own if layer.label not in kinds]:
        return measure, f"without{BREAK}{extra[0]}", f"with{BREAK}{extra[0]}"
    return measure, layers_text(rival).replace(",", ", "), layers_text(own).replace(",", ", ")


def scrambling(now: Situation, breathe: Breathe) -> Finding:
    data, seed = now.project.data, now.project.settings.seed
    sets = {"normal": data, "shuffled": scrambled(data)}
    rows = [[name, *_contest(now, each, seed, breathe)] for name, each in sets.items()]
    return Finding(rows, columns=_contest_columns(now))


def seeds(now: Situation, breathe: Breathe) -> Finding:
    rows = [[f"seed {seed}", *_contest(now, now.project.data, seed, breathe)] for seed in SEEDS]
    return Finding(rows, columns=_contest_columns(now))
