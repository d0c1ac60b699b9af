"""Teaching a network on the pad. A drawing is kept at once, and learned afterwards."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnviz.data.dataset import Progress
from nnviz.data.handwriting.drawings import Drawing, drawn_data, labels_of
from nnviz.document.practice import MOST_DRAWINGS, joined, untaught
from nnviz.document.project import Project
from nnviz.document.training import train
from nnviz.document.transfer import transfer
from nnviz.errors import InputError


def add_drawings(project: Project, *new: Drawing) -> Project:
    drawings = joined(project.taught.drawings, new)
    if len(drawings) > MOST_DRAWINGS:
        raise InputError(f"A project keeps {MOST_DRAWINGS:,} drawings at most.")
    return _with_drawings(project, drawings)


def remove_drawing(project: Project, drawing: Drawing) -> Project:
    return _with_drawings(project, [each for each in project.taught.drawings if each != drawing])


def _with_drawings(project: Project, drawings: Sequence[Drawing]) -> Project:
    if tuple(drawings) == project.taught.drawings:
        return project
    return replace(
        project, taught=replace(project.taught, drawings=tuple(drawings), is_pending=True)
    )


def has_own_classes(project: Project) -> bool:
    """Whether the drawings' labels are to be the classes, in place of those of the data."""
    labels = labels_of(project.taught.drawings)
    return project.taught.are_classes or not set(labels) <= set(project.data.classes)


def can_learn(project: Project) -> bool:
    return not has_own_classes(project) or len(labels_of(project.taught.drawings)) > 1


def awaits_training(project: Project) -> bool:
    """Drawings from a file become the data, but have changed no weight yet."""
    correction = project.taught.correction
    is_corrected = correction is not None and not np.array_equal(*correction)
    return not (project.checkpoint.step or is_corrected)


def learned(project: Project, progress: Progress = lambda share: None) -> Project:
    """It learns as `nnviz train --from` does. If that only corrects it, its data stays."""
    taught = project.taught
    if not taught.drawings:
        return replace(untaught(project), taught=replace(taught, is_pending=False, correction=None))
    data = drawn_data("Your drawings", taught.drawings)
    start = transfer(project, data, progress=lambda share: progress(0.3 * share))
    epochs = start.defaults.epochs
    trained = train(
        start,
        progress=lambda share: progress(0.3 + 0.5 * share),
        on_epoch=lambda now, seconds: progress(0.8 + 0.2 * now.epoch / epochs),
    )
    if trained.taught.are_classes:
        return replace(trained, experiments=project.experiments)
    W = trained.network.weights[-1]
    assert trained.taught.correction
    correction = trained.taught.correction._replace(after=W)
    network = project.network.with_weights([*project.network.weights[:-1], W])
    project = project.with_checkpoint(network=network)
    return replace(project, taught=replace(trained.taught, correction=correction))
