"""Runs that are kept to be compared, and what tells them apart."""

from collections.abc import Sequence
from dataclasses import replace

from nnviz.document.project import Project
from nnviz.engine.initializers import INITIALIZATIONS
from nnviz.engine.losses import LOSSES
from nnviz.engine.optimizers import OPTIMIZERS

MAX_KEPT = 8


def kept(project: Project) -> Project:
    """A run's curve and its last weights, without what is needed only to go on from it."""
    checkpoint = replace(project.checkpoint, moments=(), updates=0)
    return replace(project, checkpoint=checkpoint, history=replace(project.history, waypoints=()))


def labels(projects: Sequence[Project]) -> list[str]:
    """Name each run by all that the runs don't have in common, or else by its length."""
    traits = [_traits(project) for project in projects]
    differing = [i for i, column in enumerate(zip(*traits, strict=True)) if len(set(column)) > 1]
    names = [", ".join(each[i] for i in differing) for each in traits]
    return [
        name if name and names.count(name) == 1 else f"{name}, {_length(project)}".lstrip(", ")
        for name, project in zip(names, projects, strict=True)
    ]


def is_comparable(first: Project, second: Project) -> bool:
    """Whether the line between their weights is a line in one loss landscape."""

    def setting(project: Project) -> object:
        return project.architecture, project.data.name, project.preprocessing.scales

    return setting(first) == setting(second)


def _length(project: Project) -> str:
    epochs = f"{round(project.epoch, 2):,.12g}"
    return "1 epoch" if epochs == "1" else f"{epochs} epochs"


def _traits(project: Project) -> tuple[str, ...]:
    settings, architecture, data = project.settings, project.architecture, project.data
    activations = [layer.activation for layer in architecture.layers]
    span = "" if settings.schedule == "constant" else f" over {settings.schedule_epochs}"
    return (
        data.name,
        f"{len(data.train):,} points",
        f"noise {data.options.noise or 0:g}",
        f"data seed {data.options.seed or 0}",
        "scaled" if project.preprocessing.scales else "unscaled",
        f"degree {project.preprocessing.degree}",
        "-".join(map(str, architecture.widths)),
        "/".join(activations[:1] if len(set(activations[:-1])) == 1 else activations[:-1])
        or "linear",
        f"{'softmax' if architecture.softmax else activations[-1]} output",
        LOSSES[settings.loss].label.lower(),
        OPTIMIZERS[settings.optimizer].label,
        f"γ {settings.learning_rate:g}",
        f"{settings.schedule} γ{span}",
        f"batch {settings.batch_size or 'all'}",
        f"L1 {settings.l1:g}",
        f"L2 {settings.l2:g}",
        f"{INITIALIZATIONS[settings.initialization].label.lower()} start",
        "augmented" if settings.augment else "plain",
        f"seed {settings.seed}",
    )
