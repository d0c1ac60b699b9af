"""What is predicted from what, and the data set that follows from it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nnviz.data.copies import first_of, linked
from nnviz.data.dataset import DataOptions, Dataset, Progress, in_natural_order
from nnviz.data.groups import NONE
from nnviz.data.handwriting.strokes import SIDE
from nnviz.data.inputs import Digits, Input, InputColumn, Numbers
from nnviz.data.split import Split
from nnviz.data.splitting import (
    USUAL_SHARE,
    by_parts,
    dealt,
    hold_out,
    median_of,
    part_named,
    with_splits,
)
from nnviz.data.tables.encoding import category_codes, encode
from nnviz.data.tables.ids import groups_of, ids_of, repeating_ids
from nnviz.data.tables.pixels import PIXELS, as_pixels, pixel_columns
from nnviz.data.tables.spelling import is_gap, label_key
from nnviz.data.tables.table import (
    BETWEEN,
    MAX_CATEGORIES,
    MIXES_UNITS,
    NAMES_THE_SPLIT,
    Column,
    Table,
)
from nnviz.data.tables.words import commonest_words, holds_sentences
from nnviz.data.targets import Classes, Target, Values
from nnviz.engine.arrays import Flags, Indices
from nnviz.errors import InputError, counted, listing, some

FEW_CLASSES, FEW_ROWS, LARGEST = 10, 10, 1e30

Task = Literal["classes", "number"]

_TARGET_NAMES = (
    re.compile(r"target|labels?|class|outcome|response|y [a-z].*"),
    re.compile(r"survived|species|diagnosis|churn|quality|(sale ?)?price|mpg"),
)
"""The surer kind first. A plain y is not among them, since it is as often a coordinate."""


@dataclass(frozen=True)
class Plan:
    target: str
    inputs: tuple[str, ...]
    task: Task
    group: str = ""
    """The column whose rows stay together where they have one value, as copies do; or `NONE`."""


def propose(table: Table, target: str | None = None, group: str | None = None) -> Plan:
    """Without a `group`, it is the column whose IDs repeat, if there is one."""
    plan = _without_groups(table, target)
    chosen = column_named(table, plan.target)
    ids = [column.name for column in repeating_ids(table, chosen, plan.task == "classes")]
    if group is None:
        group = ids[0] if ids else ""
    elif group:
        group = NONE if label_key(group) == NONE else column_named(table, group).name
    if group == plan.target:
        raise InputError(f"{group} is the target, so it can't be the group as well.")
    inputs = tuple(name for name in plan.inputs if name not in (*ids, group))
    return replace(plan, inputs=inputs or plan.inputs, group=group)


def _without_groups(table: Table, target: str | None) -> Plan:
    target = table.target if target is None else target
    pixels, spare = pixel_columns(table) or ([], [])
    if target is None and spare and as_pixels(pixels) is not None:
        target = _likely_target(replace(table, columns=tuple(spare))).name
    chosen = _likely_target(table) if target is None else column_named(table, target)
    if chosen in spare and as_pixels(pixels) is not None:
        cells = set(chosen.cells())
        are_labels = len(cells) <= MAX_CATEGORIES and not any("." in cell for cell in cells)
        task: Task = "classes" if are_labels else _likely_task(chosen)
        return Plan(chosen.name, tuple(column.name for column in pixels), task)
    others = [column for column in table.columns if column is not chosen]
    # Sentences, or else a count, are a fair input where there is no other.
    inputs = (
        [c for c in others if not c.identifier]
        or list(filter(holds_sentences, others))
        or [c for c in others if c.kind == "number"]
    )
    is_declared = chosen.name == table.target and chosen.numbers is not None
    task = "number" if is_declared else _likely_task(chosen)
    return Plan(chosen.name, tuple(column.name for column in inputs), task)


def make_dataset(
    table: Table,
    plan: Plan,
    *,
    test_fraction: float | None = None,
    seed: int = 0,
    progress: Progress = lambda share: None,
    needs_test: bool = True,
) -> Dataset:
    """A column that names each row's split is followed, unless a `test_fraction` is given.

    The split has yet to go through `kept_together`.
    """
    column = column_named(table, plan.target)
    if not plan.inputs:
        off = [c for c in table.columns if c.identifier and c is not column]
        reasons = "".join(f" {c.name} is not used, because {c.identifier}." for c in off[:3])
        raise InputError(f"No column is left to predict {column.name} from.{reasons}")
    y, known, target = targets_of(column, plan.task)
    if len(y) < 2:
        raise InputError(f"Only {counted(len(y), 'row')} has a {target.name}. Training needs two.")
    by_name = {each.name: each for each in table.columns}
    inputs = tuple(only_rows(by_name[name], known) for name in plan.inputs)
    ids = None if plan.group in ("", NONE) else ids_of(by_name[plan.group])[known]
    sentences = [] if plan.group == NONE else list(filter(holds_sentences, inputs))
    groups = _same_sentences(sentences, ids) if sentences else ids
    # Row numbers are split first, so that what fills the gaps comes from the training rows alone.
    if test_fraction is None and (named := _named_rows(table, column, known, needs_test)):
        (rows, how), options = named, DataOptions()
    else:
        fraction, random = test_fraction or USUAL_SHARE, np.random.default_rng(seed)
        kept, held = hold_out(np.arange(len(y)), y, fraction, random)
        rows, how = (kept.stored, np.zeros(0, int), held.stored), []
        if sentences:  # The words are chosen on these training rows, so the split must be final.
            parts = dealt(Split(y, y, groups=groups), [1 - fraction, fraction], random)
            rows = random.permutation(parts[0]), rows[1], random.permutation(parts[1])
        options = DataOptions(test_fraction=fraction, seed=seed)
    notes = [*table.notes, *_target_notes(column, known, target.classes), *how]
    input: Input
    if target.classes and (pixels := as_pixels(inputs)) is not None:
        input, points, options = Digits(), Split(pixels, y), DataOptions()
        taken = f"The {PIXELS} columns are read as pictures of {SIDE} × {SIDE} pixels."
        notes.insert(len(table.notes), taken)
    else:
        input = Numbers.of_table(tuple(_encoding(each, rows[0]) for each in inputs))
        used = replace(table, rows=len(y), columns=inputs)
        x, said, gaps = encode(input.encoding, used, progress)
        points, notes = Split(x, y, gaps), notes + said
        notes += [
            f"{each.name} gives {counted(len(each.words), 'input')}: each counts one of its most "
            "common words."
            for each in input.encoding
            if each.words
        ]
    points = replace(points, names=table.lines_of(known), groups=groups, ids=ids)
    train, validation, test = map(points.picked, rows)
    data = Dataset(table.name, input, target, train, test, notes=tuple(notes), options=options)
    data = with_splits(data, train, validation, test) if validation else data
    return replace(data, is_drawn=not (how or sentences), group=plan.group)


def _same_sentences(columns: Sequence[Column], ids: Indices | None) -> Indices:
    """Groups of the rows that have the same sentences, or the same ID."""
    codes = np.column_stack([groups_of(column) for column in columns])
    own = np.arange(len(codes))
    same = first_of(np.unique(codes, axis=0, return_inverse=True)[1].ravel())
    same = np.where((codes < 0).all(axis=1), own, same)
    return same if ids is None else linked(same, own, np.where(ids < 0, own, first_of(ids)))


def _named_rows(
    table: Table, target: Column, known: Flags, needs_test: bool
) -> tuple[tuple[Indices, Indices, Indices], list[str]] | None:
    """The training, validation and test rows, if a column names enough of them, and a note."""
    namers = [c for c in table.columns if c.identifier == NAMES_THE_SPLIT and c is not target]
    if not namers:
        return None
    rows = by_parts(_named_parts(namers[0], known), needs_test)
    train, validation, test = map(len, rows)
    if not train or (needs_test and not test):
        return None
    uses = [f"{counted(train if needs_test else train + test, 'row')} for training"]
    uses += [f"{validation:,} for validation"] if validation else []
    uses += [f"{test:,} for testing"] if needs_test else []
    return rows, [f"The column {namers[0].name} splits the data: {listing(uses, 'and')}."]


def _named_parts(column: Column, known: Flags) -> NDArray[np.str_]:
    """Rows that name no split are for training."""
    parts = {
        cell: "train" if is_gap(cell) else part_named(cell)
        for cell in dict.fromkeys(column.cells())
    }
    if odd := [repr(cell[:30]) for cell, part in parts.items() if part is None]:
        raise InputError(
            f"{column.name} names each row's split, but also holds {some(odd)}. "
            "Write train, validation or test there."
        )
    return np.array([parts[cell] for cell in compress(column.cells(), known)])


def _target_notes(target: Column, known: Flags, classes: Sequence[str]) -> Iterator[str]:
    if not known.all():
        gaps = [repr(cell[:30]) for cell in dict.fromkeys(compress(target.cells(), ~known)) if cell]
        spelled = f" (cells with {some(gaps)} count as missing)" if gaps else ""
        yield f"Left out {counted(int((~known).sum()), 'row')} with no {target.name}{spelled}."
    if target.kind == "text":
        yield f"{target.name} is read as {len(classes)} classes, although {target.identifier}."
    if known.sum() < FEW_ROWS:
        yield (
            "This table has few rows, and some of them are used as the test set. To train on all "
            "of them, as for a truth table, type them into a blank project."
        )


def column_named(table: Table, name: str) -> Column:
    """By its name, or by its place from 1."""
    for column in table.columns:
        if label_key(column.name) == label_key(name):
            return column
    if re.fullmatch(r"[0-9]{1,5}", name.strip()) and 1 <= int(name) <= len(table.columns):
        return table.columns[int(name) - 1]
    names = some([column.name for column in table.columns], 100)
    raise InputError(f"{table.name} has no column named {name!r}. Its columns are {names}.")


def _varies(column: Column) -> bool:
    if column.numbers is None:
        return len(column.labels()) > 1
    return bool(np.nanmin(column.numbers) < np.nanmax(column.numbers))


def _likely_target(table: Table) -> Column:
    fair = [column for column in table.columns if not column.identifier] or list(table.columns)
    # Prices in several currencies are still what is meant, and the user has to hear of them.
    meant = [column for column in table.columns if column in fair or _mixes_units(column)]
    for names in _TARGET_NAMES:
        for column in reversed(meant):
            if names.fullmatch(label_key(column.name)):
                return column
    # A last column that is mostly empty holds remarks.
    fair = [column for column in fair if 2 * column.missing <= table.rows] or fair
    last = table.columns[-1]
    # A last column of one label is a target with a single class, which the user has to hear of.
    if last in fair and (_varies(last) or last.kind == "category"):
        return last
    # Without a header, the target is at one end or the other.
    return next(filter(_varies, reversed(fair) if table.header_row else fair), fair[-1])


def _mixes_units(column: Column) -> bool:
    return MIXES_UNITS in (column.identifier or "")


def _likely_task(column: Column) -> Task:
    if column.numbers is None:
        return "classes"
    present = column.numbers[~np.isnan(column.numbers)]
    values = np.unique(present)
    is_label = label_key(column.name) in ("label", "class")
    most = MAX_CATEGORIES if is_label else FEW_CLASSES
    is_few = len(values) <= max(2, min(most, len(present) / 3))
    are_codes = (values == values.round()).all() and np.abs(values).max() < 1000
    return "classes" if is_few and are_codes and not column.currency else "number"


def targets_of(column: Column, task: Task) -> tuple[NDArray[Any], Flags, Target]:
    """The labels of the rows that have one, which rows those are, and what they mean."""
    y: Indices
    if column.numbers is not None:
        known = ~np.isnan(column.numbers)
        if task == "number":
            _check_size(column)
            return column.numbers[known, None], known, Values(1, column.name, column.currency)
        values, y = np.unique(column.numbers[known], return_inverse=True)
        classes = tuple(f"{value:.15g}" for value in values[: MAX_CATEGORIES + 1])
    elif _mixes_units(column):
        raise InputError(
            f"{column.name} can't be predicted, since {column.identifier}. Convert them to the "
            "same unit."
        )
    elif task == "number":
        raise InputError(f"{column.name} holds words, so it can only be predicted as classes.")
    else:
        classes = in_natural_order(column.labels())
        codes = category_codes(column, classes)
        known, y = codes >= 0, codes[codes >= 0]
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no values"
        raise InputError(f"{column.name} has {found}, and training needs at least two classes.")
    if len(classes) > MAX_CATEGORIES:
        raise InputError(f"{column.name} is past the limit of {MAX_CATEGORIES} classes.")
    return y.astype(np.int64), known, Classes(classes, column.name)


def class_sizes_text(table: Table, plan: Plan) -> str:
    """A sentence on the target's classes, if it has any that can be trained on."""
    with suppress(InputError):
        y, _, target = targets_of(column_named(table, plan.target), plan.task)
        if isinstance(target, Classes):
            return target.sizes_text(y)
    return ""


def _check_size(column: Column) -> None:
    if column.numbers is not None and np.nanmax(np.abs(column.numbers), initial=0) > LARGEST:
        raise InputError(f"{column.name} has numbers past the limit of {LARGEST:g}.")


def only_rows(column: Column, kept: Flags) -> Column:
    if kept.all():
        return column
    if column.numbers is not None:
        arrays: dict[str, Any] = {
            name: getattr(column, name) for name in ("numbers", "percents", "multiplied")
        }
        return replace(column, **{name: a[kept] for name, a in arrays.items() if a is not None})
    return replace(column, blocks=[BETWEEN.join(compress(column.cells(), kept))])


def _encoding(column: Column, training_rows: Indices) -> InputColumn:
    if holds_sentences(column):
        return InputColumn(column.name, words=commonest_words(column, training_rows))
    if column.numbers is None:
        frequent = column.labels().most_common(MAX_CATEGORIES)
        return InputColumn(column.name, in_natural_order(label for label, _ in frequent))
    _check_size(column)
    values = column.numbers[training_rows]
    return InputColumn(
        column.name,
        fill=median_of(values[~np.isnan(values)]),
        stand_in=column.stand_in,
        in_percent=column.percents is not None,
    )
