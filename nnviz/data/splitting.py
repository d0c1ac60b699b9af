"""Dividing points into those for training, validation and testing, each class in proportion."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.data.dataset import DataOptions, Dataset, Origin, Provenance
from nnviz.data.denoising import denoising
from nnviz.data.inputs import Numbers
from nnviz.data.numerals import number_within
from nnviz.data.split import Split
from nnviz.engine.arrays import Indices, Matrix
from nnviz.errors import InputError, counted, whole_number

USUAL_SHARE, MOST_SHARE, MOST_FOLDS = 0.2, 0.95, 20
PARTS: dict[str, Origin] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing", "holdout"), "test"),
    **dict.fromkeys(("val", "valid", "validate", "validation", "dev"), "validation"),
}


def part_named(name: str) -> Origin | None:
    """Reads Train, training_set and seg_train alike."""
    words = re.findall("[a-z]+", unicodedata.normalize("NFKC", name).lower())
    return next((PARTS[word] for word in words if word in PARTS), None)


def hold_out(
    x: NDArray[Any], y: NDArray[Any], fraction: float, random: np.random.Generator
) -> tuple[Split, Split]:
    """Shuffle the points and set `fraction` of them aside, the same share of every class."""
    order = random.permutation(len(y))
    if y.ndim == 1:
        order = order[np.argsort(y[order], kind="stable")]
    held = _evenly(len(y), _count(fraction, len(y)))
    train, test = random.permutation(np.delete(order, held)), random.permutation(order[held])
    return Split(x[train], y[train]), Split(x[test], y[test])


def dealt(points: Split, shares: Sequence[float], random: np.random.Generator) -> list[Indices]:
    """The rows of parts that have these shares of every class, as nearly as whole groups allow."""
    _, first, unit, sizes = np.unique(
        points.units, return_index=True, return_inverse=True, return_counts=True
    )
    if len(sizes) < len(shares):
        raise InputError(
            f"The points are in {counted(len(sizes), 'group')}, and a group stays together, so "
            f"they can't be divided into {len(shares)} parts."
        )
    y, order = points.labels[first], random.permutation(len(sizes))
    # Groups of about one size take turns, or the small parts would get only the small groups.
    scale = -np.log2(sizes).astype(int)
    keys = (scale, y) if y.ndim == 1 else (y[:, 0], scale)
    order = order[np.lexsort([key[order] for key in keys])]
    sides, held, seen = np.zeros(len(sizes), int), [0] * len(shares), 0
    for each, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        seen += size
        lacks = [share * seen - has for share, has in zip(shares, held, strict=True)]
        sides[each] = side = lacks.index(max(lacks))
        held[side] += size
    for empty in np.setdiff1d(range(len(shares)), sides):
        spare = np.flatnonzero(sides == np.bincount(sides).argmax())
        sides[spare[sizes[spare].argmin()]] = empty
    return [np.flatnonzero(sides[unit] == side) for side in range(len(shares))]


def by_parts(parts: NDArray[np.str_], needs_test: bool) -> tuple[Indices, Indices, Indices]:
    """The shuffled rows of the training, the validation and the test points that `parts` names.

    If it names no test points, and some are needed, the validation points serve as those.
    """
    if needs_test and "test" not in parts:
        parts = np.where(parts == "validation", "test", parts)
    random = np.random.default_rng(0)
    train, test, validation = (
        random.permutation(np.flatnonzero(parts == part))
        for part in ("train", "test", "validation")
    )
    return train, validation, test


def with_splits(data: Dataset, train: Split, validation: Split | None, test: Split) -> Dataset:
    pool = Split.joined(train, validation) if validation else train
    return _divided(replace(data, test=test), pool, np.arange(len(train), len(pool)))


def with_validation(data: Dataset, fraction: float) -> Dataset:
    """Set this share of the training points aside, in place of any that are. 0 takes them back."""
    fraction = number_within(fraction, "The validation fraction", 0, MOST_SHARE)
    if not fraction:
        return set_aside(data, np.zeros(0, int))
    order = _stratified(data, 2)
    if data.input.is_prose:
        return set_aside(data, np.arange(len(order))[-_count(fraction, len(order)) :])
    if data.train.groups is not None:
        return set_aside(data, dealt(data.pool, [1 - fraction, fraction], _random(data))[1])
    return set_aside(data, order[_evenly(len(order), _count(fraction, len(order)))])


def ready_for_choosing(data: Dataset) -> Dataset:
    """Whatever chooses needs validation points, and gets a fifth if there are none."""
    return data if data.validation else with_validation(data, USUAL_SHARE)


def folds(data: Dataset, count: int) -> Iterator[Dataset]:
    """Each training or validation point is among the validation points of exactly one."""
    order = _stratified(data, whole_number(count, "The number of folds", 2, MOST_FOLDS))
    parts = [order[fold::count] for fold in range(count)]
    if data.input.is_prose:
        parts = np.array_split(np.arange(len(order)), count)
    elif data.train.groups is not None:
        parts = dealt(data.pool, [1 / count] * count, _random(data))
    return (set_aside(data, rows) for rows in parts)


def set_aside(data: Dataset, held: Indices) -> Dataset:
    """These rows of the pool become the validation points."""
    return _divided(data, data.pool, np.sort(held))


def with_fewer(data: Dataset, count: int) -> Dataset:
    """Train on just so many points. Each smaller set is part of every larger one."""
    count = whole_number(count, "The number of training points", 1, len(data.train))
    cut = with_splits(data, first_of_each(data.train, count), data.validation, data.test)
    return replace(cut, generated=0, options=DataOptions())


def first_of_each(split: Split, count: int) -> Split:
    """The first points of each class, in proportion, and `count` in all."""
    ranks = np.arange(len(split), dtype=float)
    for label in np.unique(split.labels) if split.labels.ndim == 1 else ():
        members = np.flatnonzero(split.labels == label)
        ranks[members] = (np.arange(len(members)) + 0.5) / len(members)
    return split.picked(np.sort(np.argsort(ranks, kind="stable")[:count]))


def with_test(data: Dataset, test: Split, *notes: str) -> Dataset:
    """New test points. The earlier ones join the training points."""
    if data.is_typed:
        raise InputError(
            "All points that you type are training points, so you can't add a test set."
        )
    joined = with_splits(data, Split.joined(data.test, data.train), data.validation, test)
    joined = joined if data.has_test else replace(data, test=test, provenance=Provenance.REAL)
    return replace(joined, notes=(*data.notes, *notes), options=DataOptions(), is_drawn=False)


def median_of(values: Matrix) -> float:
    """What fills the gaps of a column that has these numbers in its training rows."""
    return float(np.median(values)) if len(values) else 0


def _count(fraction: float, points: int) -> int:
    return min(max(round(fraction * points), 1), points - 1)


def _evenly(points: int, count: int) -> Indices:
    return ((np.arange(count) + 0.5) * points / count).astype(int)


def _stratified(data: Dataset, parts: int) -> Indices:
    """The pool's real points by class or by target, and otherwise at random."""
    if data.is_typed:
        raise InputError(
            "All points that you type are training points, so there can't be a validation set."
        )
    if not data.has_test:
        raise InputError("There are too few drawings for a validation set.")
    y = data.pool.labels
    if (count := len(y) - data.generated) < parts:
        raise InputError(f"{counted(count, 'training point')} can't be divided into {parts} parts.")
    order = _random(data).permutation(count)
    return order[np.argsort(y[order] if y.ndim == 1 else y[order, 0], kind="stable")]


def _random(data: Dataset) -> np.random.Generator:
    return np.random.default_rng([data.options.seed or 0, 1])


def _divided(data: Dataset, pool: Split, held: Indices) -> Dataset:
    if data.target.denoises:
        return denoising(_divided(data.without_noise, pool.without_noise(), held))
    if not len(held):
        return _refilled(replace(data, train=pool, validation=None, held=None))
    train = pool.picked(np.delete(np.arange(len(pool)), held))
    return _refilled(replace(data, train=train, validation=pool.picked(held), held=held))


def _refilled(data: Dataset) -> Dataset:
    """What fills the gaps is learned from the training rows alone."""
    if not data.input.encoding:
        return data
    train, encoding, notes, fills = data.train, [], data.notes, list[float]()
    for column in data.input.encoding:
        if column.is_number:
            values, old = train.stored[:, len(fills)], column.fill
            known = values if train.gaps is None else values[~train.gaps[:, len(fills)]]
            column = replace(column, fill=median_of(known))
            said = (f" in {column.name} with {fill:.6g}" for fill in (old, column.fill))
            pattern, text = re.escape(next(said)) + r"(?!\.?\d)", next(said).replace("\\", r"\\")
            notes = tuple(re.sub(pattern, text, note) for note in notes)
        encoding.append(column)
        fills += [column.fill] * len(column.input_names)

    def filled(split: Split) -> Split:
        gaps = split.gaps
        return split if gaps is None else replace(split, stored=np.where(gaps, fills, split.stored))

    return data.with_each(filled, input=Numbers.of_table(tuple(encoding)), notes=notes)
