"""A second table, read as further points of a data set."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from nnviz.data.dataset import Dataset, Progress
from nnviz.data.inputs import Pictures
from nnviz.data.numerals import is_numeral
from nnviz.data.split import Split
from nnviz.data.tables.encoding import category_codes, encode, placeholders_of
from nnviz.data.tables.ids import ids_of
from nnviz.data.tables.pixels import pictures_in
from nnviz.data.tables.placeholders import placeholders_in_new
from nnviz.data.tables.plan import column_named, only_rows, propose, targets_of
from nnviz.data.tables.spelling import label_key
from nnviz.data.tables.table import Column, Table
from nnviz.engine.arrays import Flags, Indices, Vector
from nnviz.errors import InputError, counted, some


def points_in_table(table: Table, data: Dataset, progress: Progress) -> tuple[Split, list[str]]:
    """Its rows that have a target, encoded like those of the data, and notes on them."""
    pixels, name = None, data.target.name
    if isinstance(data.input, Pictures):
        pixels, spare = pictures_in(table, data.input)
        if not spare:
            raise InputError(f"{table.name} has pixels, but no column of labels.")
        name = propose(table).target
    target = column_named(table, name)
    if data.classes:
        codes = class_codes(target, data.classes)
        y, known = codes[codes >= 0], codes >= 0
    else:
        y, known, _ = targets_of(_without_placeholders(target, data), "number")
    notes = []
    if not known.all():
        cells = [repr(cell[:30]) for cell in dict.fromkeys(compress(target.cells(), ~known))]
        unknown = f"{target.name} is missing{' or none of the classes' * bool(data.classes)}"
        if not known.any():
            raise InputError(f"In every row of {table.name}, {unknown}: {some(cells)}.")
        rows = counted(int((~known).sum()), "row")
        notes.append(f"Left out {rows} of {table.name} whose {unknown}: {some(cells)}.")
    groups = [c for c in table.columns if label_key(c.name) == label_key(data.group)]
    ids = ids_of(groups[0])[known] if groups and data.train.ids is not None else None
    names = table.lines_of(known)
    if pixels is not None:
        return Split(pixels[known], y, groups=ids, ids=ids, names=names), [*table.notes, *notes]
    others = tuple(only_rows(column, known) for column in table.columns if column is not target)
    inputs, loosely = replace(table, rows=len(y), columns=others), not data.input.encoding
    x, said, gaps = encode(data.columns, inputs, progress, loosely)
    points = Split(x, y, None if loosely else gaps, groups=ids, ids=ids, names=names)
    return points, [*table.notes, *notes, *said]


def are_placeholders(y: Vector, data: Dataset) -> Flags:
    """Which of these further targets mark a gap."""
    if data.is_stand_in or not len(data.train):
        return np.zeros(len(y), bool)
    span = float(data.train.labels.min()), float(data.train.labels.max())
    return np.isin(y, placeholders_in_new(y, span, placeholders_of(data.columns)))


def _without_placeholders(target: Column, data: Dataset) -> Column:
    if (y := target.numbers) is None:
        return target
    return replace(target, numbers=np.where(are_placeholders(y, data), np.nan, y))


def class_codes(column: Column, classes: Sequence[str]) -> Indices:
    """Negative where it is unknown. 1.0 is the class 1, and a final period doesn't count."""
    if column.numbers is not None and all(map(is_numeral, classes)):
        index = {float(name): i for i, name in enumerate(classes)}
        return np.array([index.get(number, -1) for number in column.numbers.tolist()], np.int64)
    return category_codes(column, classes).astype(np.int64)
