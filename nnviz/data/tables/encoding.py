"""From a table's columns to a network's inputs."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from nnviz.data.dataset import Progress
from nnviz.data.inputs import InputColumn
from nnviz.data.numerals import is_number
from nnviz.data.tables.placeholders import placeholders_in_new
from nnviz.data.tables.spelling import NO_VALUE, is_gap, label_key
from nnviz.data.tables.table import BETWEEN, Column, Table
from nnviz.data.tables.words import count_words
from nnviz.engine.arrays import Flags, Indices, Matrix
from nnviz.errors import InputError, counted, some

MAX_VALUES = 100_000_000
MISSING, UNSEEN = -1, -2
MOST_SHARE = 5
"""A column of percentages that never passes this was read as shares."""


def encode(
    wanted: Sequence[InputColumn],
    table: Table,
    progress: Progress = lambda share: None,
    loosely: bool = False,
) -> tuple[Matrix, list[str], Flags | None]:
    """Return the inputs of every row, notes on them, and which fill a gap, if any does.

    `loosely` lets "mass" find the column "body_mass_g".
    """
    width = sum(len(each.input_names) for each in wanted)
    if width * table.rows > MAX_VALUES:
        raise InputError(
            f"{table.rows:,} rows of {width:,} inputs are past the limit of {MAX_VALUES:,} values. "
            "Each category or word is an input, so leave out the columns that have many."
        )
    x, start = np.zeros((table.rows, width)), 0
    notes, filled, is_filled = [], [], np.zeros(x.shape, bool)
    placeholders = placeholders_of(wanted)
    for each, column in zip(wanted, _matched(wanted, table, loosely), strict=True):
        if each.words:
            count_words(column, each.words, x[:, start : start + len(each.words)])
            gaps, stand_in = column.missing, "no words"
        elif each.categories:
            codes = category_codes(column, each.categories)
            rows = np.flatnonzero(codes >= 0)
            x[rows, start + codes[rows]] = 1
            if (codes == UNSEEN).any():
                notes.append(_unseen(column, codes))
            gaps, stand_in = int((codes == MISSING).sum()), "no category"
        else:
            numbers = _as_trained(each, column, table, placeholders)
            notes += _far_outside(each, numbers)
            is_filled[:, start] = missing = np.isnan(numbers)
            x[:, start] = np.where(missing, each.fill, numbers)
            gaps, stand_in = int(missing.sum()), f"{each.fill:.6g}"
        if gaps:
            filled.append(f"{gaps:,} in {column.name} with {stand_in}")
        start += len(each.input_names)
        progress(start / width)
    notes = [f"Filled in missing values: {some(filled)}.", *notes] if filled else notes
    return x, notes, is_filled if is_filled.any() else None


def placeholders_of(columns: Sequence[InputColumn]) -> set[float]:
    return {each.stand_in for each in columns if each.stand_in is not None}


def category_codes(column: Column, categories: Sequence[str]) -> Indices:
    """The index of each row's category, or MISSING, or UNSEEN."""
    index = dict.fromkeys(NO_VALUE, MISSING) | {label_key(c): i for i, c in enumerate(categories)}
    undotted = {key.removesuffix("."): code for key, code in index.items() if key} | index
    undotted.pop("")
    exact = {category: i for i, category in enumerate(categories)}
    pieces = []
    for block in column.blocks:
        cells = block.split(BETWEEN)
        keys = {cell: label_key(cell) for cell in set(cells)}
        codes = {
            cell: exact.get(cell, index.get(key, undotted.get(key.removesuffix("."), UNSEEN)))
            for cell, key in keys.items()
        }
        pieces.append(np.array([codes[cell] for cell in cells]))
    return np.concatenate(pieces)


def _unseen(column: Column, codes: Indices) -> str:
    cells = Counter(c for c, code in zip(column.cells(), codes, strict=True) if code == UNSEEN)
    names = some([repr(cell[:30]) for cell in cells])
    return (
        f"{column.name} has categories that the network has not seen, in "
        f"{counted(cells.total(), 'row')}: {names}. They are treated as missing."
    )


def _as_trained(wanted: InputColumn, column: Column, table: Table, known: set[float]) -> Matrix:
    """A new case's numbers, in the units that the training rows were read in."""
    numbers = _numbers(column, table)
    if wanted.span is None:
        return numbers
    top, largest = max(map(abs, wanted.span)), float(np.nanmax(np.abs(numbers), initial=0))
    if column.multiplied is not None and top >= 1000 > largest:
        numbers = column.multiplied
    # A workbook holds 20% as 0.2, and a text file as it is typed.
    if column.percents is not None and not wanted.in_percent and top <= MOST_SHARE:
        numbers = np.where(column.percents, numbers / 100, numbers)
    elif column.name in table.percent_columns and (wanted.in_percent or top > MOST_SHARE):
        numbers = numbers * 100
    gaps = placeholders_in_new(numbers, wanted.span, known)
    gaps += [] if wanted.stand_in is None else [wanted.stand_in]
    return np.where(np.isin(numbers, gaps), np.nan, numbers)


def _far_outside(wanted: InputColumn, numbers: Matrix) -> list[str]:
    """Further from the training rows' range than that is long."""
    low, high = wanted.span or (0, 0)
    far = numbers[(low < high) & ((numbers < 2 * low - high) | (numbers > 2 * high - low))]
    if not len(far):
        return []
    return [
        f"{wanted.name} is far outside the training range ({low:.6g} to {high:.6g}) in "
        f"{counted(len(far), 'row')}, such as {far[0]:.6g}. The prediction there may be far off."
    ]


def _numbers(column: Column, table: Table) -> Matrix:
    if column.numbers is not None:
        return column.numbers
    words = [cell for cell in column.cells() if not is_gap(cell)]
    if words:
        word = next((cell for cell in words if not is_number(cell)), words[0])
        raise InputError(f"{column.name} must hold finite numbers, not {word[:40]!r}.")
    return np.full(table.rows, np.nan)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", label_key(name))


def _matched(wanted: Sequence[InputColumn], table: Table, loosely: bool) -> list[Column]:
    are_unnamed = [each.name for each in wanted] == [f"input {i + 1}" for i in range(len(wanted))]
    if (are_unnamed or not table.header_row) and len(table.columns) == len(wanted):
        return list(table.columns)
    exact = {label_key(column.name): column for column in table.columns}

    def find(name: str) -> Column | None:
        if label_key(name) in exact:
            return exact[label_key(name)]
        words = _words(name)
        alike = [
            column
            for column in table.columns[:500]
            if "".join(words) == "".join(_words(column.name))
            or (loosely and set(words) <= set(_words(column.name)))
        ]
        return alike[0] if words and len(alike) == 1 else None

    found = [find(each.name) for each in wanted]
    if lacking := [each.name for each, column in zip(wanted, found, strict=True) if not column]:
        has = some([column.name for column in table.columns], 30)
        raise InputError(
            f"The network needs {some(lacking, 30)}, which {table.name} doesn't have. "
            + (f"Its columns are {has}." if table.header_row else "It has no header with names.")
        )
    return [column for column in found if column]
