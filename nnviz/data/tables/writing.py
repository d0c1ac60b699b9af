"""Tables as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from nnviz.data.dataset import Dataset, Progress
from nnviz.data.tables.spelling import CELL_ENDS, CELL_PADDING, FORMULA_STARTS
from nnviz.data.two_columns import as_it_came

_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?")
_BEFORE_FORMULA = re.compile(rf"(?:\A|[{CELL_ENDS}]){CELL_PADDING}(?=[{FORMULA_STARTS}])")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """An apostrophe goes before any text that a spreadsheet would run as a formula.

    It may split on other signs than the comma, and then sees cells begin inside ours.
    """
    file = io.StringIO()
    plain = csv.writer(file, lineterminator="\n")
    quoting = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in chain([header], rows):
        cells = [_as_text(cell) if isinstance(cell, str) else cell for cell in row]
        (quoting if _continues_a_number(cells) else plain).writerow(cells)
    text = file.getvalue()
    encoding = "ascii" if text.isascii() else "utf-8-sig"  # Excel needs to be told.
    return text.encode(encoding, "replace")  # A file's name can hold bytes that are no letters.


def dataset_csv(data: Dataset, progress: Progress = lambda share: None) -> bytes:
    """Split after split, named in a column if there are several. Pixels run from 0 to 255."""
    data = as_it_came(data)
    target = data.target.own
    splits = dict(list(data.splits.items())[: 3 if data.has_test else 1])
    is_named = len(splits) > 1
    numbers = range(1, target.width + 1) if target.width > 1 else [""]
    header = data.input.header + [f"{target.name}{j}" for j in numbers]

    def rows() -> Iterator[list[Any]]:
        total, done = sum(map(len, splits.values())), 0
        for origin, split in splits.items():
            for x, y in zip(split.stored, split.labels, strict=True):
                progress((done := done + 1) / total)
                yield data.input.cells(x) + target.cells(y) + [origin] * is_named

    return csv_bytes(header + ["split"] * is_named, rows())


def _as_text(cell: str) -> str:
    return cell if _NUMBER.fullmatch(cell) else _BEFORE_FORMULA.sub(r"\g<0>'", cell)


def _continues_a_number(cells: Sequence[Any]) -> bool:
    """Where the comma is the decimal mark, the cells -1 and 5+A1 would be the formula -1,5+A1."""
    if len(cells) < 2 or not isinstance(text := cells[1], str):
        return False
    return str(cells[0]).startswith(("-", "+")) and bool(text) and not _NUMBER.fullmatch(text)
