"""What a trained network practices on, in order to learn from a few drawings.

A handful would soon be learned by heart, so each comes with distorted copies. Where they only
correct the network, points that it is sure of already remind it of all the rest.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator

from nnviz.data.augmentation import distort
from nnviz.data.builtin.shipped import mnist_part
from nnviz.data.dataset import DIGITS, Dataset, Progress, in_natural_order
from nnviz.data.handwriting.drawings import Drawing, drawings_in, labels_of, points_of
from nnviz.data.handwriting.styles import generated_digits
from nnviz.data.inputs import Digits
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document.project import ONE_CLASS, Project
from nnviz.document.taught import Correction, Taught
from nnviz.engine.arrays import Indices
from nnviz.engine.budget import chunks
from nnviz.errors import InputError, counted

MOST_DRAWINGS, COPIES = 2000, 30
MISREAD_COPIES = 45
"""For all the misread drawings together. They look like another class, and copies more so."""
REMINDERS, GENERATED, SURE = 700, 300, 0.999
"""Points that the network doubts would pull at it harder than the drawings do."""
GUARDS, MOST_GUARDS, FAIRLY_SURE = 200, 4000, 0.9
"""Each misread drawing moves a boundary. Distorted reminders lie near those, and hold them back."""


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
    points, random = points_of(drawings, classes), np.random.default_rng(project.settings.seed)
    copies = np.full(len(points), min(COPIES, MOST_DRAWINGS // len(points)))
    note = f"The network trains on {counted(len(drawings), 'drawing')}, with distorted copies."
    if are_classes:
        points, taught = _with_copies(points, copies, random), Taught(drawings, True)
    else:
        is_misread = project.data.target.answered(project.predict(points.x)) != points.labels
        misread = int(is_misread.sum())
        copies[is_misread] = min(COPIES // 2, MISREAD_COPIES // max(misread, 1))
        reminders = _reminders(project, min(GUARDS * misread, MOST_GUARDS), random, progress)
        points = Split.joined(_with_copies(points, copies, random), reminders)
        note += (
            f" It also repeats {len(reminders):,} old training pictures, so that it doesn't "
            "forget them."
        )
        W = project.network.weights[-1]
        taught = Taught(drawings, correction=Correction(W, W))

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


def _with_copies(points: Split, copies: Indices, random: Generator) -> Split:
    """A drawing and its copies are a group, and so stay on one side of any later split."""
    points = replace(points, groups=np.arange(len(points)))
    return Split.joined(points, _distorted(points, np.arange(len(points)).repeat(copies), random))


def _distorted(points: Split, rows: Indices, random: Generator) -> Split:
    picked = points.picked(rows)
    if not len(rows):
        return picked
    x = distort(picked.x, random, Digits().image_shape)
    return replace(picked, stored=(255 * x).round().astype(np.uint8))


def _reminders(project: Project, guards: int, random: Generator, progress: Progress) -> Split:
    data, count = project.data, REMINDERS + GENERATED + guards
    own = data.train
    if data.classes == DIGITS and (data.is_stand_in or data.from_pen):
        own = mnist_part("train", count)
    known = Split(own.stored, own.labels).first(count)
    if data.classes == DIGITS:
        known = Split.joined(_other_hands(), known)
    plain = known.first(REMINDERS + GENERATED)
    points = Split.joined(plain, _distorted(known, np.arange(guards) % len(known), random))
    doubts = np.zeros(len(points))
    for part in chunks(project.architecture, len(points), 100):
        progress(part.start / len(points))
        misses = project.predict(points.rows(part)) - data.target.wanted(points.labels[part])
        doubts[part] = np.abs(misses).max(axis=1)
    limits = np.where(np.arange(len(points)) < len(plain), 1 - SURE, 1 - FAIRLY_SURE)
    # A network that is sure of little is reminded of the half that it knows best.
    return points.picked(np.flatnonzero(doubts <= np.maximum(limits, np.median(doubts))))


@cache
def _other_hands() -> Split:
    """Generated digits stand for the hands that MNIST lacks."""
    return generated_digits(GENERATED)
