"""Which of a grid's first rows is its header, if any is."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from nnviz.data.inputs import InputColumn
from nnviz.data.numerals import is_number, shapes_of
from nnviz.data.tables.delimiters import Row
from nnviz.data.tables.spelling import is_date, is_value, is_word, label_key

TITLE_ROWS = 40

_UNIT = re.compile(
    r"[(\[].*[)\]]|\S*[%°²³µ/$€£]\S*|[kcm]?[gmls]|h|min|sec|in|ft|lbs?|years?|days?|count|eur|usd",
    re.I,
)


def filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def find_header(top: list[Row], expected: Sequence[InputColumn]) -> tuple[Row | None, int]:
    """Return the header, if there is one, and where the data starts.

    `expected` are the columns that the table is known to hold, if it is one of new cases.
    """
    names = {label_key(column.name) for column in expected}
    for i, row in enumerate(top[:TITLE_ROWS] if names else []):
        if names <= set(map(label_key, row[1])):
            header, start = _guess(top)
            return (header, start) if header is row else (row, i + 1)
    header, start = _guess(top)
    if header and any(
        label_key(cell) in map(label_key, column.categories)
        for cell, column in zip(header[1], expected, strict=False)
    ):
        return None, [row[0] for row in top].index(header[0])
    return header, start


def _guess(top: list[Row]) -> tuple[Row | None, int]:
    rows = [cells for _, cells in top]
    lower = rows[len(rows) // 2 :][:40]
    usual = sorted(map(filled, lower))[len(lower) // 2]
    numeric = [
        j
        for j, cells in enumerate(zip_longest(*lower, fillvalue=""))
        if sum(map(is_value, cells)) > sum(map(is_word, cells))
    ]

    def over_numbers(cells: list[str]) -> list[str]:
        return [cells[j] for j in numeric if j < len(cells)]

    def is_data(cells: list[str]) -> bool:
        found = over_numbers(cells)
        return sum(map(is_value, found)) > sum(map(is_word, found))

    def is_title(cells: list[str]) -> bool:
        return filled(cells) < usual and filled(cells) <= max(usual // 2, 1)

    def has_words(cells: list[str]) -> bool:
        return any(map(is_word, over_numbers(cells)))

    def shares_a_label(cells: list[str]) -> bool:
        labels = {(j, cell) for j, cell in enumerate(cells) if j not in numeric and is_word(cell)}
        return any(labels.intersection(enumerate(row)) for row in rows if is_data(row))

    def fit(i: int) -> tuple[bool, int, bool, int]:
        """Of rows that are equally full, the header follows a gap, and units follow the header."""
        fits = len(rows[i]) <= max(map(len, lower))
        words = sum(map(is_word, over_numbers(rows[i])))
        return fits, words + filled(rows[i]), i > 0 and top[i][0] > top[i - 1][0] + 1, -i

    # Lines such as "Rows:, 150" look like data too, but they are not full or the header follows.
    limit = min(len(rows), TITLE_ROWS)
    first = next((i for i in range(limit) if is_data(rows[i]) and filled(rows[i]) >= usual), limit)
    named = [i for i in range(first) if not is_title(rows[i]) and has_words(rows[i])]
    if named and _recurs(rows[named[0]], rows):
        return None, next(i for i in range(limit) if not is_title(rows[i]))
    has_two_rows = first > 1 and bool(named) and named[0] >= first - 2
    if has_two_rows and (joined := _joined(rows[first - 2], rows[first - 1])):
        return (top[first - 1][0], joined), first
    if named:
        best = max(named, key=fit)
        second = rows[best + 1] if best + 1 < first < limit else []
        if not has_words(second) or any(map(is_value, second)) or shares_a_label(second):
            return top[best], best + 1
        # The second row is the header under a title, unless it gives units or longer descriptions.
        follows_title = (
            filled(second) == filled(rows[best])
            and not any(map(_UNIT.fullmatch, second))
            and len("".join(second)) < len("".join(rows[best]))
        )
        return top[best + follows_title], best + 2
    start = next((i for i in range(limit) if is_data(rows[i]) or not is_title(rows[i])), 0)
    is_header = _is_heading_series(rows[start:], numeric) if numeric else _is_unlike(rows[start:])
    return (top[start], start + 1) if is_header else (None, start)


def _recurs(cells: list[str], rows: list[list[str]]) -> bool:
    """Whether most of its words come again in their columns, in rows that are no copy of it."""
    keys = [label_key(cell) for cell in cells]
    others = [row for row in ([label_key(cell) for cell in row] for row in rows) if row != keys]
    seen = {(j, key) for row in others for j, key in enumerate(row)}
    found = [(j, keys[j]) in seen for j, cell in enumerate(cells) if is_word(cell)]
    has_copies = len(others) < len(rows) - 1
    return len(found) > 1 and sum(found) >= (0.5 if has_copies else 0.75) * len(found)


def _joined(upper: list[str], lower: list[str]) -> list[str] | None:
    """Two rows of names, if the upper one spans columns and has names that are merged downward."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    spans = any(not above and below for above, below in pairs[1:])
    hangs = any(above and below in ("", above) for above, below in pairs)
    has_units = sum(bool(_UNIT.fullmatch(cell)) for cell in lower) > filled(lower) / 2
    return [below or above for above, below in pairs] if spans and hangs and not has_units else None


def _is_heading_series(rows: list[list[str]], numeric: list[int]) -> bool:
    """Whether the values in the first row are names, as years, dates or 0, 1, 2 can be."""
    first, *below = rows
    columns = dict(enumerate(zip_longest(*below, fillvalue="")))
    heads = {j: first[j] for j in numeric if j < len(first) and j in columns}
    dated = [j for j, cell in heads.items() if is_date(shapes_of(cell))]
    if any(any(map(is_number, columns[j])) for j in dated):
        return len(dated) > 1
    whole = {j: int(cell) for j, cell in heads.items() if cell.isdecimal() and len(cell) < 5}
    steps = {b - a for a, b in pairwise(whole.values())}
    if not steps or sum(map(is_value, heads.values())) > len(whole):
        return False
    under = [cell for j in whole for cell in columns[j]]
    are_years = [cell.isdecimal() and len(cell) == 4 and "1800" < cell < "2200" for cell in under]
    if all(1800 < year < 2200 for year in whole.values()) and 0 not in steps:
        return steps == {1} or 2 * sum(are_years) < len(under)
    has_name = any(is_word(heads[j]) and not any(map(is_word, columns[j])) for j in heads)
    if min(steps) > 0 and has_name:
        return True
    has_fractions = any(is_number(cell) and not cell.lstrip("-").isdecimal() for cell in under)
    has_corner = not first[0] and all(columns.get(0, [""]))
    is_even = len(steps) == 1 and min(steps) > 0
    return is_even and (has_corner or (has_fractions and len(whole) > 2))


def _is_unlike(rows: list[list[str]]) -> bool:
    """In a table of words alone, a header is a row whose words don't come again below."""
    return not any(
        label_key(first) in map(label_key, rest)
        for first, *rest in zip_longest(*rows, fillvalue="")
        if first
    )
