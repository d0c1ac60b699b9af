"""Tables as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from nnviz.data.dataset import Dataset, Progress

_FORMULA = re.compile(r"(?![-+]?\d+(\.\d*)?(e[-+]?\d+)?\Z)\s*[-+=@]|[\t\r]")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """An apostrophe goes before any text that a spreadsheet would run as a formula."""
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_as_text, header))
    writer.writerows([_as_text(c) if isinstance(c, str) else c for c in row] for row in rows)
    text = file.getvalue()
    encoding = "ascii" if text.isascii() else "utf-8-sig"  # Excel needs to be told.
    return text.encode(encoding, "replace")  # A file's name can hold bytes that are no letters.


def dataset_csv(data: Dataset, progress: Progress = lambda share: None) -> bytes:
    """Split after split, named in a column if there are three. Pixels run from 0 to 255."""
    target = data.target.own
    splits = dict(list(data.splits.items())[: 1 if data.is_typed else 3])
    is_named = data.validation is not None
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
    return f"'{cell}" if _FORMULA.match(cell) else cell
