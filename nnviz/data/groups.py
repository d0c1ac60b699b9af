"""Keeping copies, and the rows of one person, on one side of every split."""

from dataclasses import replace

import numpy as np

from nnviz.data.copies import among, first_of, linked, originals
from nnviz.data.dataset import NAMES, Dataset, Origin
from nnviz.data.split import Split
from nnviz.data.splitting import USUAL_SHARE, dealt, with_splits
from nnviz.engine.arrays import Flags
from nnviz.errors import InputError, counted

NONE = "none"
"""In place of a group's column, it keeps nothing together."""


def kept_together(data: Dataset) -> Dataset:
    """Copies become groups, beside those that the points have from a column.

    A split that was drawn at random is drawn again, by groups. One that came with the data stays,
    but loses the held-out points that belong to a group of the training points. Text comes with its
    groups.
    """
    if (column := data.group) == NONE or not data.has_test or data.input.is_text:
        return data
    points, noun = Split.joined(*data.splits.values()), noun_of(data)
    own, first = np.arange(len(points)), originals(points, data.input)
    notes = (
        [f"Rows with the same {column} stay together in the training, validation or test set."]
        if column
        else []
    )
    if copies := int((first < own).sum()):
        are = "is a copy" if copies == 1 else "are copies"
        notes.append(
            f"{counted(copies, noun)} {are} of others. Copies stay together in the training, "
            "validation or test set."
        )
    if not notes:
        return data
    points = replace(points, groups=linked(first, own, first_of(points.units)))
    share = len(data.test) / len(points)
    if data.validation or not data.is_drawn:
        parts = _without_trained_groups(data, points)
        if parts["test"] or not data.test:
            notes += [
                f"So {counted(count, f'{NAMES[origin]} {noun}')} had to be left out."
                for origin, split in data.splits.items()
                if (count := len(split) - len(parts[origin]))
            ]
            data = replace(data, notes=(*notes, *data.notes))
            return with_splits(data, parts["train"], parts.get("validation"), parts["test"])
        share = USUAL_SHARE
        notes.append(
            f"All the test {noun}s were copies of training {noun}s, so nnviz chose a new test set."
        )
    random = np.random.default_rng(data.options.seed or 0)
    train, test = (
        points.picked(random.permutation(rows))
        for rows in dealt(points, [1 - share, share], random)
    )
    return with_splits(replace(data, notes=(*notes, *data.notes)), train, None, test)


def _without_trained_groups(data: Dataset, points: Split) -> dict[Origin, Split]:
    """`points` are its splits in a row, and each group is numbered by its first point."""
    parts, start, groups = {}, 0, points.units
    for origin, split in data.splits.items():
        rows = np.arange(start, start + len(split))
        parts[origin] = points.picked(rows[groups[rows] >= start])
        start += len(split)
    return parts


def new_to(data: Dataset, test: Split, name: str) -> tuple[Split, list[str]]:
    """Further test points, without copies of the data's own or rows of its groups; and notes."""
    own, noun = Split.joined(*data.splits.values()), noun_of(data)
    is_copy = among(test, own, data.input)
    if is_copy.all():
        raise InputError(
            f"Every {noun} of {name} is also in {data.name}, so it can't test the network. "
            f"Give {noun}s that the network won't train on."
        )
    is_known = in_groups_of(test, own) & ~is_copy
    if (is_copy | is_known).all():
        raise InputError(
            f"Every {data.group} of {name} is also in {data.name}, so it can't test the network. "
            "To test on it anyway, use --group none."
        )
    notes = [
        f"Left out {counted(int(rows.sum()), f'test {noun}')} {which} {data.name} has too."
        for rows, which in ((is_copy, "that"), (is_known, f"whose {data.group}"))
        if rows.any()
    ]
    return test.picked(np.flatnonzero(~(is_copy | is_known))), notes


def in_groups_of(points: Split, known: Split) -> Flags:
    """Which points share their value in the group's column with a `known` one."""
    if points.ids is None or known.ids is None:
        return np.zeros(len(points), bool)
    return np.isin(points.ids, known.ids[known.ids >= 0])


def noun_of(data: Dataset) -> str:
    if data.input.is_text:
        return data.noun
    return "picture" if data.input.image_shape else "row"
