"""Rows of cells, from delimited text, text aligned by spaces, or a workbook's sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nnviz.data.tables.declarations import (
    Declared,
    has_weights,
    is_arff,
    read_arff,
    with_orange_header,
)
from nnviz.data.tables.delimiters import Row, readings


@dataclass(frozen=True)
class Grid:
    rows: Iterator[Row]
    height: int
    """How many rows to expect at most."""
    delimiter: str = ""
    ends_abruptly: bool = False
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    declared: Sequence[Declared] = ()
    """What the header says of each column. The first row then has just their names."""
    text: str = ""
    percent_columns: frozenset[int] = frozenset()
    notes: Sequence[str] = ()
    encoding: str | None = None


def text_grid(text: str) -> Grid:
    notes = []
    if is_arff(text):
        delimiter, (declared, rows) = ",", read_arff(text)
        if has_weights(text):
            notes.append("The weights of the rows are ignored: each row counts once.")
    else:
        delimiter, rows = next(readings(text))
        declared, rows = with_orange_header(rows)
    height = text.count("\n") + 1
    ends_abruptly = not text.endswith("\n")
    return Grid(rows, height, delimiter, ends_abruptly, declared=declared, text=text, notes=notes)
