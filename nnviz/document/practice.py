"""What a trained network practices on, in order to learn from a few drawings.

A handful would soon be learned by heart, so each comes with distorted copies. Where they only
correct the network, points that it is sure of already remind it of all the rest.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from nnviz.data.builtin.shipped import mnist_part
from nnviz.data.dataset import DIGITS, Dataset, Progress, Split, in_natural_order
from nnviz.data.handwriting.drawings import Drawing, drawings_in, labels_of, points_of
from nnviz.data.handwriting.styles import generated_digits
from nnviz.data.targets import Classes
from nnviz.document.project import ONE_CLASS, Project
from nnviz.document.taught import Correction, Taught
from nnviz.engine.budget import chunks
from nnviz.errors import InputError, counted

MOST_DRAWINGS, COPIES = 2000, 15
REMINDERS, GENERATED, SURE = 700, 300, 0.999
"""Points that the network doubts would pull at it harder than the drawings do."""


def practicing(project: Project, data: Dataset, progress: Progress) -> tuple[Project, Dataset]:
    """The project to start from and the data to train on, for a data set of drawings."""
    drawings, old = drawings_in(data.train, data.classes), project.taught
    is_known = set(data.classes) <= set(project.data.classes)
    if is_known:
        drawings = joined(old.drawings, drawings)
    are_classes = old.are_classes or not is_known
    classes = project.data.classes
    if are_classes:
        classes = in_natural_order({*data.classes, *labels_of(drawings)})
    if len(classes) < 2:
        raise InputError(ONE_CLASS.format(*classes))
    project = untaught(project)
    points = _with_copies(points_of(drawings, classes), project.settings.seed, data)
    note = f"It trains on {counted(len(drawings), 'drawing')}, with distorted copies."
    W = project.network.weights[-1]
    taught = Taught(drawings, are_classes, correction=None if are_classes else Correction(W, W))
    if not are_classes:
        points = Split.joined(points, reminders := _reminders(project, progress))
        note += f" So that it doesn't forget, {len(reminders):,} that it knows are among them."

    def recoded(split: Split) -> Split:
        return points_of(drawings_in(split, data.classes), classes)

    data = replace(
        data,
        target=Classes(classes, data.target.name),
        train=points,
        test=recoded(data.test) if data.has_test else points,
        validation=data.validation and recoded(data.validation),
        held=None if data.held is None else len(points) + np.arange(len(data.held)),
        notes=(*data.notes, note),
    )
    return replace(project, taught=taught), data


def joined(old: Sequence[Drawing], new: Sequence[Drawing]) -> tuple[Drawing, ...]:
    """A picture that is given again has its newer label."""
    return tuple({each.pixels: each for each in (*old, *new)}.values())


def untaught(project: Project) -> Project:
    """Drawings are always learned from the same start, so one that is removed leaves no trace.

    If the last layer has been trained or edited since, that work is kept instead.
    """
    *weights, W = project.network.weights
    taught = project.taught
    if taught.are_classes:
        W = np.zeros_like(W)
    elif taught.correction and np.array_equal(W, taught.correction.after):
        W = taught.correction.before
    return project.with_checkpoint(network=project.network.with_weights([*weights, W]))


def _with_copies(points: Split, seed: int, data: Dataset) -> Split:
    """A drawing and its copies are a group, and so stay on one side of any later split."""
    count = len(points)
    rows = np.tile(np.arange(count), 1 + min(COPIES, MOST_DRAWINGS // count))
    distort = data.input.augmentations[True]
    copies = distort(points.rows(rows[count:]), np.random.default_rng(seed))
    stored = np.vstack([points.stored, (255 * copies).round().astype(np.uint8)])
    return Split(stored, points.labels[rows], groups=rows)


def _reminders(project: Project, progress: Progress) -> Split:
    data = project.data
    if data.classes != DIGITS:
        count = min(len(data.train), REMINDERS + GENERATED)
        known = data.train.picked(np.linspace(0, len(data.train) - 1, count).astype(np.intp))
    elif data.is_stand_in or data.from_pen:
        known = Split.joined(mnist_part("train", REMINDERS), _other_hands())
    else:
        known = Split.joined(data.train.first(REMINDERS), _other_hands())
    doubts = np.zeros(len(known))
    for part in chunks(project.architecture, len(known), 100):
        progress(part.start / len(known))
        misses = project.predict(known.rows(part)) - data.target.wanted(known.labels[part])
        doubts[part] = np.abs(misses).max(axis=1)
    # A network that is sure of little is reminded of the half that it knows best.
    kept = doubts <= max(1 - SURE, np.median(doubts))
    return Split(known.stored[kept], known.labels[kept])


@cache
def _other_hands() -> Split:
    """Generated digits stand for the hands that MNIST lacks."""
    return generated_digits(GENERATED)
