"""A table as it was read: named columns, each of one kind."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Literal

import numpy as np

from nnviz.data.tables.spelling import NO_VALUE, label_key
from nnviz.engine.arrays import Flags, Indices, Vector
from nnviz.errors import InputError

MAX_CELLS, MAX_COLUMNS = 50_000_000, 10_000
MAX_CATEGORIES = 256
NAMES_THE_SPLIT = "it says whether a row is for training or testing"
BETWEEN = "\0"

_REGIONS = {"eu", "emea", "apac", "latam", "af", "as", "oc", "sa"}

Kind = Literal["number", "category", "text"]
Blocks = Sequence[str]
"""A column's cells, some thousands to a string with `BETWEEN` between them.

That takes a tenth of the memory of a string for each cell, and long work can pause between blocks.
"""
MIXES_UNITS = "its numbers have different units"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    missing: int
    blocks: Blocks
    numbers: Vector | None = None
    """For the kind "number", with NaN in the gaps."""
    currency: str = ""
    identifier: str | None = None
    """Why it tells the rows apart and doesn't describe them, if so."""
    note: str = ""
    """What had to be decided in reading it."""
    percents: Flags | None = None
    """Which cells have a percent sign, if any. 20% is read as 20."""
    multiplied: Vector | None = None
    """The numbers if a K or an M after them counts, where it may also be a unit."""
    stand_in: float | None = None
    """The number that was taken as a gap."""
    declared: tuple[str, ...] = ()
    """The labels that the file's header lists. They stay apart, however alike they are."""

    @cached_property
    def mean(self) -> float | None:
        if self.numbers is None:
            return None
        present = self.numbers[~np.isnan(self.numbers)]
        return float(np.sum(present / len(present)))  # The sum itself might overflow.

    def labels(self) -> Counter[str]:
        return count_labels(self.blocks, declared=self.declared)

    def cells(self) -> Iterator[str]:
        return chain.from_iterable(block.split(BETWEEN) for block in self.blocks)

    def values(self) -> Iterator[str | float | None]:
        """For a file that is written: numbers in one spelling, and all else as it was typed."""
        if self.numbers is None or self.identifier:
            return self.cells()
        return (None if x != x else int(x) if x.is_integer() else x for x in self.numbers.tolist())


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    rows: int
    columns: tuple[Column, ...]
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    header_row: int = 1
    """Counted from 1, as in an editor or a spreadsheet. 0 if there is no header."""
    notes: tuple[str, ...] = ()
    target: str | None = None
    """The one that the header names."""
    percent_columns: frozenset[str] = frozenset()
    """Those that a workbook shows as percent, and holds as shares."""
    tidying: tuple[str, ...] = ()
    """The notes that say what tidying changed."""
    encoding: str | None = None
    """That of a text file."""
    lines: Indices | None = None
    """The number of each row in its file, counted like `header_row`."""

    def lines_of(self, rows: Flags) -> Indices | None:
        return None if self.lines is None else self.lines[: self.rows][rows]


def too_many_cells(what: str) -> InputError:
    return InputError(f"{what} is past the limit of {MAX_CELLS:,} cells.")


def count_labels(
    blocks: Blocks, tick: Callable[[], None] = lambda: None, declared: Sequence[str] = ()
) -> Counter[str]:
    """How often each label occurs, under its most frequent spelling. Gaps are left out."""
    spellings: Counter[str] = Counter()
    for block in blocks:
        spellings.update(block.split(BETWEEN))
        tick()
    listed = [label for label in declared if label in spellings and label not in ("", "?")]
    counts = Counter({label: spellings.pop(label, 0) for label in dict.fromkeys(listed)})
    chosen = {label_key(label): label for label in counts}
    for i, (spelling, count) in enumerate(spellings.most_common()):
        if (key := label_key(spelling)) not in NO_VALUE:
            counts[chosen.setdefault(key, " ".join(spelling.split()))] += count
        if i % 2000 == 0:
            tick()
    if "NA" in spellings and len(_REGIONS & chosen.keys()) > 1:
        counts["NA"] = spellings["NA"]  # North America
    return counts
