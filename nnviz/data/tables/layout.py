"""Where the data lies in a grid: below any title and the header, and above any totals and notes."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

import numpy as np

from nnviz.data.dataset import Progress
from nnviz.data.inputs import InputColumn
from nnviz.data.tables.delimiters import SPACES, Row
from nnviz.data.tables.grids import Grid
from nnviz.data.tables.headers import TITLE_ROWS, filled, find_header
from nnviz.data.tables.spelling import is_word, tidied
from nnviz.data.tables.table import BETWEEN, MAX_CELLS, MAX_COLUMNS, too_many_cells
from nnviz.engine.arrays import Indices
from nnviz.errors import InputError, counted

SAMPLE_ROWS, FOOTER_ROWS = 200, 10
BLOCK_CELLS = 20_000

_RULE = re.compile(r"[-=_+:|,;\s\x1a]*|```\w*")
_NOTE = re.compile(r".*:$|[^\W\d][\w ]*:\s|[*†©]|copyright\b", re.I)
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean)\s*:?", re.I)


@dataclass(frozen=True)
class Body:
    header_row: int
    names: list[str]
    """As the header has them, so some may be empty."""
    columns: list[list[str]]
    """The `Blocks` of each."""
    lines: Indices
    """The number of each row in the file."""
    notes: list[str]


def find_body(
    grid: Grid,
    name: str,
    header_row: int | None,
    expected: Sequence[InputColumn],
    progress: Progress,
) -> Body:
    rows: Iterator[Row] = (row for row in grid.rows if not _RULE.fullmatch("".join(row[1])))
    top = [_stripped(row) for row in islice(rows, SAMPLE_ROWS + (header_row or 0))]
    if not top:
        raise InputError(f"{name} is empty.")
    width = Counter(len(cells) for _, cells in reversed(top)).most_common(1)[0][0]
    if max(len(cells) for _, cells in top) > MAX_COLUMNS:
        raise InputError(f"{name} is past the limit of {MAX_COLUMNS:,} columns.")
    if width * grid.height > MAX_CELLS + width * TITLE_ROWS:
        raise too_many_cells(name)
    header_row = top[0][0] if grid.declared else header_row
    header, start = _given_header(top, header_row) if header_row else find_header(top, expected)
    if header_row == 0:
        header, start = None, start if header is None else [row[0] for row in top].index(header[0])
    names = list(header[1]) if header else []
    width = max(width if start < len(top) else 0, len(names))
    if len(names) == width - 1 and _has_row_names([cells for _, cells in top[start:]], width):
        names.insert(0, "")
    if header and len(names) > 2 and start + 1 < len(top) and _names_the_index(top, start):
        names[0], start = top[start][1][0], start + 1
    if names:
        names[0] = names[0].removeprefix("# ")
    notes: list[str] = []
    rows = chain(top[start:], rows)
    body = _even(rows if grid.declared else _without_footer(rows, notes), header, width, grid)
    columns: list[list[str]] = [[] for _ in range(width)]
    lines = array("q")
    while block := list(islice(body, max(BLOCK_CELLS // width, 50))):
        numbers, rows_of_cells = zip(*block, strict=True)
        for blocks, cells in zip(columns, zip_longest(*rows_of_cells, fillvalue=""), strict=False):
            blocks.append(tidied(BETWEEN.join(map(str.strip, cells))))
        lines.extend(numbers)
        progress(len(lines) / grid.height)
    if not lines:
        raise InputError(f"{name} has no rows of data below its header.")
    names += [""] * (width - len(names))
    return Body(header[0] if header else 0, names, columns, np.array(lines), notes)


def _stripped(row: Row) -> Row:
    return row[0], [cell.strip() for cell in row[1]]


def _given_header(top: list[Row], number: int) -> tuple[Row, int]:
    for i, row in enumerate(top):
        if row[0] == number:
            return row, i + 1
    raise InputError(f"Row {number:,} is empty, so it can't be the header.")


def _names_the_index(top: list[Row], start: int) -> bool:
    """Under a header of several rows, pandas gives the first column's name a row of its own."""
    cells = top[start][1]
    return start > 1 and filled(cells) == 1 and is_word(cells[0]) and filled(top[-1][1]) > 2


def _has_row_names(rows: list[list[str]], width: int) -> bool:
    """R writes no name over its column of row names."""
    are_distinct = len({cells[0] for cells in rows}) == len(rows)
    return are_distinct and any(len(cells) == width and cells[-1] for cells in rows)


def _without_footer(rows: Iterator[Row], notes: list[str]) -> Iterator[Row]:
    last = list(islice(rows, 3 * FOOTER_ROWS))
    while more := list(islice(rows, 500)):
        last += more
        yield from last[: -3 * FOOTER_ROWS]
        del last[: -3 * FOOTER_ROWS]
    last = [_stripped(row) for row in last]
    end = len(last)
    while end > max(len(last) - FOOTER_ROWS, 1) and _is_footer(last[end - 1], last[: end - 1]):
        end -= 1
    if end < len(last):
        start = next(filter(None, last[end][1]))[:30]
        notes.append(f"Left out {counted(len(last) - end, 'line')} below the data, from {start!r}.")
    yield from last[:end]


def _is_footer(row: Row, above: list[Row]) -> bool:
    j, first = next((j, cell) for j, cell in enumerate(row[1]) if cell)
    column = [cells[j] for _, cells in above if j < len(cells)]
    if first in column or not is_word(first):
        return False
    usual = sorted(filled(cells) for _, cells in above)[len(above) // 2]
    is_alone = filled(row[1]) == 1 and usual > 1
    is_remark = not any(map(is_word, column[: len(column) // 2 + 1])) or re.search(r"[\s:#]", first)
    is_note = _NOTE.match(first) and not any(map(_NOTE.match, column[: len(column) // 2 + 1]))
    return bool(_SUMMARY.fullmatch(first) or is_note or (is_alone and is_remark))


def _even(rows: Iterator[Row], header: Row | None, width: int, grid: Grid) -> Iterator[Row]:
    """Rows of one length. Where cells are too many or too few, it is unknown which is which."""
    short: list[Row] = []
    line = 0
    for line, cells in rows:
        if header and cells == header[1]:
            continue  # Files that were joined have their header again.
        if len(cells) != width:
            if cells[0].startswith("#"):
                continue
            has_lost_a_gap = len(cells) < width and grid.delimiter == SPACES
            if has_lost_a_gap or any(map(str.strip, cells[width:])):
                raise InputError(
                    f"Line {line:,} has {counted(len(cells), 'cell')}, but the table has "
                    f"{counted(width, 'column')}. Put quotation marks around any cell with "
                    f"{grid.delimiter!r} in it, and write NA for an empty one."
                )
            if len(cells) < width:
                short = [*short[:1], (line, cells)]
            cells = (cells + [""] * width)[:width]
        yield line, cells
    if grid.ends_abruptly and len(short) == 1 and short[0][0] == line:
        raise InputError(
            f"The file seems cut off: its last line, {line:,}, has only {len(short[0][1]):,} of "
            f"the {width:,} cells. Complete or remove that line."
        )
