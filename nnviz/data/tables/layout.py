"""Where the data lies in a grid: below any title and the header, and above any totals and notes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise, zip_longest

from nnviz.data.dataset import Progress
from nnviz.data.tables.grids import SPACES, Grid, Row, too_many_cells
from nnviz.data.tables.spelling import is_date, is_gap, is_number, label_key, narrowed, shapes_of
from nnviz.data.tables.table import BETWEEN, MAX_CELLS, MAX_COLUMNS
from nnviz.errors import InputError, counted

SAMPLE_ROWS, TITLE_ROWS, FOOTER_ROWS = 200, 40, 10
BLOCK_CELLS = 20_000

_RULE = re.compile(r"[-=_+:|,;\s\x1a]*|```\w*")
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean)\s*:?", re.I)


@dataclass(frozen=True)
class Body:
    header_row: int
    names: list[str]
    """As the header has them, so some may be empty."""
    columns: list[list[str]]
    """The `Blocks` of each."""
    rows: int
    notes: list[str]


def find_body(grid: Grid, name: str, header_row: int | None, progress: Progress) -> Body:
    rows = (row for row in grid.rows if not _RULE.fullmatch("".join(row[1])))
    top = [_stripped(row) for row in islice(rows, SAMPLE_ROWS + (header_row or 0))]
    if not top:
        raise InputError(f"{name} is empty.")
    width = Counter(len(cells) for _, cells in reversed(top)).most_common(1)[0][0]
    if max(len(cells) for _, cells in top) > MAX_COLUMNS:
        raise InputError(f"{name} is past the limit of {MAX_COLUMNS:,} columns.")
    if width * grid.height > MAX_CELLS + width * TITLE_ROWS:
        raise too_many_cells(name)
    header, start = _given_header(top, header_row) if header_row else _header(top)
    if header_row == 0:
        header, start = None, start if header is None else top.index(header)
    names = list(header[1]) if header else []
    width = max(width if start < len(top) else 0, len(names))
    if len(names) == width - 1 and _has_row_names([cells for _, cells in top[start:]], width):
        names.insert(0, "")
    if names and not any(names[0] == mark for mark in "#%"):
        names[0] = names[0].removeprefix("# ")
    notes: list[str] = []
    body = _even(_without_footer(chain(top[start:], rows), notes), header, width, grid)
    columns: list[list[str]] = [[] for _ in range(width)]
    count = 0
    while block := list(islice(body, max(BLOCK_CELLS // width, 50))):
        for blocks, cells in zip(columns, zip_longest(*block, fillvalue=""), strict=False):
            blocks.append(narrowed(BETWEEN.join(map(str.strip, cells))))
        count += len(block)
        progress(count / grid.height)
    if not count:
        raise InputError(f"{name} has no rows of data below its header.")
    return Body(
        header[0] if header else 0, names + [""] * (width - len(names)), columns, count, notes
    )


def _stripped(row: Row) -> Row:
    return row[0], [cell.strip() for cell in row[1]]


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(shapes_of(cell))


def _is_word(cell: str) -> bool:
    return not is_gap(cell) and not _is_value(cell)


def _given_header(top: list[Row], number: int) -> tuple[Row, int]:
    for i, row in enumerate(top):
        if row[0] == number:
            return row, i + 1
    raise InputError(f"Row {number:,} is empty, so it can't be the header.")


def _header(top: list[Row]) -> tuple[Row | None, int]:
    """Return the header, if there is one, and where the data starts."""
    rows = [cells for _, cells in top]
    lower = rows[len(rows) // 2 :][:40]
    usual = sorted(map(_filled, lower))[len(lower) // 2]
    numeric = [
        j
        for j, cells in enumerate(zip_longest(*lower, fillvalue=""))
        if sum(map(_is_value, cells)) > sum(map(_is_word, cells))
    ]

    def over_numbers(cells: list[str]) -> list[str]:
        return [cells[j] for j in numeric if j < len(cells)]

    def is_data(cells: list[str]) -> bool:
        found = over_numbers(cells)
        return sum(map(_is_value, found)) > sum(map(_is_word, found))

    def is_title(cells: list[str]) -> bool:
        return _filled(cells) < usual and _filled(cells) <= max(usual // 2, 1)

    def has_words(cells: list[str]) -> bool:
        return any(map(_is_word, over_numbers(cells)))

    def fit(i: int) -> tuple[bool, int, bool, int]:
        """Of rows that are equally full, the header follows a gap, and units follow the header."""
        fits = len(rows[i]) <= max(map(len, lower))
        words = sum(map(_is_word, over_numbers(rows[i])))
        return fits, words + _filled(rows[i]), i > 0 and top[i][0] > top[i - 1][0] + 1, -i

    # Lines such as "Rows:, 150" look like data too, but they are not full or the header follows.
    limit = min(len(rows), TITLE_ROWS)
    first = next((i for i in range(limit) if is_data(rows[i]) and _filled(rows[i]) >= usual), limit)
    named = [i for i in range(first) if not is_title(rows[i]) and has_words(rows[i])]
    if named:
        best = max(named, key=fit)
        start = best + 1
        if (
            start < first < limit
            and has_words(rows[start])
            and not any(map(_is_value, rows[start]))
        ):
            start += 1  # Past a row of units.
        return top[best], start
    start = next((i for i in range(limit) if is_data(rows[i]) or not is_title(rows[i])), 0)
    is_header = (
        _counts_columns(over_numbers(rows[start]), lower) if numeric else _is_unlike(rows[start:])
    )
    return (top[start], start + 1) if is_header else (None, start)


def _counts_columns(cells: list[str], lower: list[list[str]]) -> bool:
    """Whether these are names such as 0, 1, 2 or 2019, 2020."""
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return False
    first, steps = int(cells[0]), {int(b) - int(a) for a, b in pairwise(cells)}
    has_fractions = any("." in cell for row in lower for cell in row)
    return steps == {1} and (
        1800 < first < 2200 or (first == 0 and len(cells) > 2 and has_fractions)
    )


def _is_unlike(rows: list[list[str]]) -> bool:
    """In a table of words alone, a header is a row whose words don't come again below."""
    return not any(
        label_key(first) in map(label_key, rest)
        for first, *rest in zip_longest(*rows, fillvalue="")
        if first
    )


def _has_row_names(rows: list[list[str]], width: int) -> bool:
    """R writes no name over its column of row names."""
    return len({cells[0] for cells in rows}) == len(rows) and any(
        len(cells) == width and cells[-1] for cells in rows
    )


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
    if first in column or not _is_word(first):
        return False
    usual = sorted(_filled(cells) for _, cells in above)[len(above) // 2]
    is_alone = _filled(row[1]) == 1 and usual > 1
    is_remark = not any(map(_is_word, column[: len(column) // 2 + 1])) or re.search(
        r"[\s:#]", first
    )
    return bool(_SUMMARY.fullmatch(first) or first.endswith(":") or (is_alone and is_remark))


def _even(rows: Iterator[Row], header: Row | None, width: int, grid: Grid) -> Iterator[list[str]]:
    """Rows of one length. Where cells are too many or too few, it is unknown which is which."""
    short: list[Row] = []
    line = 0
    for line, cells in rows:
        if header and cells == header[1]:
            continue  # Files that were joined have their header again.
        if len(cells) != width:
            if cells[0].startswith("#"):
                continue
            if any(map(str.strip, cells[width:])) or (
                len(cells) < width and grid.delimiter == SPACES
            ):
                raise InputError(
                    f"Line {line:,} has {counted(len(cells), 'cell')}, but the table has "
                    f"{counted(width, 'column')}. Put quotation marks around any cell with "
                    f"{grid.delimiter!r} in it, and write NA for an empty one."
                )
            if len(cells) < width:
                short = [*short[:1], (line, cells)]
            cells = (cells + [""] * width)[:width]
        yield cells
    if grid.ends_abruptly and len(short) == 1 and short[0][0] == line:
        raise InputError(
            f"The file seems cut off: its last line, {line:,}, has only {len(short[0][1]):,} of "
            f"the {width:,} cells. Complete or remove that line."
        )
