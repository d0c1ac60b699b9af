"""The quick way through a long table that holds plain numbers, gaps and labels."""

import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nnviz.data.dataset import Progress
from nnviz.data.tables.kinds import numbering
from nnviz.data.tables.spelling import is_gap, tidied
from nnviz.data.tables.table import BETWEEN, Blocks, Column, Table
from nnviz.engine.arrays import Vector

HEAD_LINES, TAIL_LINES, BLOCK_LINES, BLOCK_CELLS = 300, 40, 2000, 100_000


class _Cells(Sequence[str]):
    """A column's blocks, which are spelled out only when they are asked for."""

    def __init__(self, rows: Any, cell: Callable[[Any], str]) -> None:
        self._rows, self._cell = rows, cell

    def __len__(self) -> int:
        return -(-len(self._rows) // BLOCK_LINES)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        start = range(len(self))[index] * BLOCK_LINES
        return BETWEEN.join(map(self._cell, self._rows[start : start + BLOCK_LINES]))


def column_of_numbers(name: str, numbers: Vector, cells: Blocks | None = None) -> Column:
    gaps = int(np.isnan(numbers).sum())
    cells = cells or _Cells(numbers, lambda number: f"{number:.15g}" * bool(number == number))
    return Column(name, "number", gaps, cells, numbers, identifier=numbering(name, numbers))


def _cell(delimiter: str, j: int, line: str) -> str:
    return line.split(delimiter, j + 1)[j].strip()


def sample_of(text: str) -> str | None:
    """Its first and its last lines, if it has many more."""
    head = re.match(rf"(?:.*\n){{{HEAD_LINES}}}", text)
    if head is None or len(text) < 3 * head.end():
        return None
    return head[0] + "\n".join(text[-head.end() :].rstrip().split("\n")[1:][-TAIL_LINES:]) + "\n"


def continued(
    sample: Table,
    text: str,
    delimiter: str,
    labeled: Callable[[str, Blocks], Column],
    progress: Progress,
) -> Table | None:
    """The whole table, if NumPy reads it all, and its first lines just as they were read."""
    first = HEAD_LINES + TAIL_LINES - sample.rows
    lines = text.rstrip("\n").split("\n")[first:]
    is_odd = any(each.missing > sample.rows / 2 for each in sample.columns)
    if sample.notes or is_odd or delimiter not in (",", ";", "\t") or any('"' in k for k in lines):
        return None
    numeric = {j: c for j, c in enumerate(sample.columns) if c.numbers is not None}
    words: dict[int, list[str]] = {j: [] for j in range(len(sample.columns)) if j not in numeric}
    gaps = {cell for c in numeric.values() if c.missing for cell in c.cells() if is_gap(cell)}
    kinds = np.dtype([(str(j), "U1" if j in words else float) for j in range(len(sample.columns))])
    numbers = {j: np.empty(len(lines)) for j in numeric}
    step = min(BLOCK_CELLS // len(sample.columns), BLOCK_LINES)
    read = partial(np.loadtxt, delimiter=delimiter, comments=None)
    for start in range(0, len(lines), step):
        progress(start / len(lines))
        part = lines[start : start + step]
        try:
            with warnings.catch_warnings(action="error"):
                block: Any = read(_with_nan(part, gaps, delimiter), kinds, ndmin=1)
                labels = read(part, object, usecols=list(words), ndmin=2).T if words else ()
        except (ValueError, UserWarning):
            return None
        if len(block) != len(part):
            return None
        for j, own in numbers.items():
            own[start : start + step] = block[str(j)]
        for blocks, cells in zip(words.values(), labels, strict=True):
            blocks.append(tidied(BETWEEN.join(map(str.strip, cells))))
    for j, own in numbers.items():
        known = np.asarray(numeric[j].numbers)[:-TAIL_LINES]
        if np.isinf(own).any() or not np.array_equal(own[: len(known)], known, equal_nan=True):
            return None
    columns = (
        labeled(c.name, words[j])
        if j in words
        else column_of_numbers(c.name, numbers[j], _Cells(lines, partial(_cell, delimiter, j)))
        for j, c in enumerate(sample.columns)
    )
    places = first + 1 + np.arange(len(lines))
    table = replace(sample, rows=len(lines), columns=tuple(columns), lines=places)
    return None if any(table.columns[j].kind == "number" for j in words) else table


def _with_nan(lines: list[str], gaps: set[str], delimiter: str) -> list[str]:
    if not gaps:
        return lines
    between = f"{delimiter}\n{delimiter}"
    text = f"{delimiter}{between.join(lines)}{delimiter}"
    for gap in [*gaps] * 2:  # Two in a row share a delimiter.
        text = text.replace(f"{delimiter}{gap}{delimiter}", f"{delimiter}nan{delimiter}")
    return text[1:-1].split(between)
