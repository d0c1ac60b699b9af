"""What a column of cells holds: numbers, categories or free text, and whether it names the rows."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import nan

import numpy as np

from nnviz.data import numerals
from nnviz.data.numerals import COMMA, POINT, decimal_marks, is_doubtful, shapes_of
from nnviz.data.tables.measurements import Measurements, find_measurements
from nnviz.data.tables.spelling import is_date, is_gap
from nnviz.data.tables.table import (
    BETWEEN,
    MAX_CATEGORIES,
    MIXES_UNITS,
    Blocks,
    Column,
    count_labels,
)
from nnviz.engine.arrays import Vector
from nnviz.errors import InputError, counted, some

MOST_STRAYS = 0.1
"""The share of a column of numbers that may be typing errors."""

Tick = Callable[[], None]

_SURE_DECIMAL = re.compile(r"(?<![\d.,])0([.,])\d")
_ID_NAME = re.compile(
    r"(?i:(.*[\s_.-])?(id|uuid|guid)|id[\s_.-].*|(s|sr|sl|serial|row)?[\s_.]*(no|nr|num|number)\.?|"
    r"#|index|idx|row|unnamed: 0|)|.*[a-z](Id|ID)"
)


@dataclass(frozen=True)
class Survey:
    """A first look at a column. Its numbers can't be read before all columns have had one."""

    name: str
    blocks: Blocks
    numerals: Counter[str]
    """How often each shape of a number occurs."""
    others: Counter[str]
    """The same for all else but gaps."""
    typed: Blocks | None = None
    """The cells as they were, if `blocks` has their numbers alone."""
    note: str = ""
    units: tuple[str, ...] = ()
    """Several, if its numbers can't be compared."""
    measured: Measurements | None = None

    @property
    def is_numeric(self) -> bool:
        numbers, strays = self.numerals.total(), self.others.total()
        if strays <= 1:
            return numbers > 2 * strays
        # In 0, 1, 2, 3+ the last is no typing error but a category.
        return strays <= MOST_STRAYS * numbers and len(count_labels(self.blocks[:1])) > 12

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves."""
        marks = {min(found) for shape in self.numerals if len(found := decimal_marks(shape)) == 1}
        if not marks and any(map(is_doubtful, self.numerals)):
            return {m[1] for block in self.blocks if (m := _SURE_DECIMAL.search(block))}
        return marks


def survey(name: str, blocks: Blocks, tick: Tick) -> Survey:
    found = _count_shapes(name, blocks, tick)
    measured = find_measurements(found.numerals.total(), found.others)
    if measured is None:
        return found
    if len(measured.units) > 1:
        return replace(found, units=measured.units)
    has_fractions = any(mark in shape for shape in found.numerals for mark in (POINT, COMMA))
    if measured.has_bounds and not has_fractions and len(count_labels(blocks[:1])) <= 12:
        return found  # In 1, 2, >2 the last is a category.
    bare, example = [], ""
    for block in blocks:
        cells = list(zip(block.split(BETWEEN), shapes_of(block).split(BETWEEN), strict=True))
        bare.append(BETWEEN.join(cell[measured.spans.get(s, slice(None))] for cell, s in cells))
        example = example or next((cell for cell, s in cells if s in measured.spans), "")
        tick()
    number = example[measured.spans[shapes_of(example)]]
    if measured.multiplies and shapes_of(example) in measured.factors:
        number += f" × {measured.factors[shapes_of(example)]:,.0f}"
    note = f"In {name}, cells such as {example!r} are read as {number}."
    return replace(_count_shapes(name, bare, tick), typed=blocks, note=note, measured=measured)


def _count_shapes(name: str, blocks: Blocks, tick: Tick) -> Survey:
    shapes: Counter[str] = Counter()
    for block in blocks:
        shapes.update(shapes_of(block).split(BETWEEN))
        tick()
    numbers: Counter[str] = Counter()
    others: Counter[str] = Counter()
    for i, (shape, count) in enumerate(shapes.items()):
        if not is_gap(shape.replace("/9!", "/0!")):
            (numbers if "9" in shape and decimal_marks(shape) else others)[shape] = count
        if i % 2000 == 0:
            tick()
    return Survey(name, blocks, numbers, others)


def read_column(found: Survey, file_marks: set[str], delimiter: str, tick: Tick) -> Column:
    """`file_marks` are the decimal marks that any of the table's columns prove."""
    if not found.is_numeric:
        return _as_labels(found, tick)
    if len(units := numerals.units_of(found.numerals)) > 1:
        return _as_labels(replace(found, units=tuple(sorted(units))), tick)
    mark = _decimal_mark(found, file_marks, delimiter)
    plain = {shape for shape in found.numerals if numerals.is_plain(shape, mark)}
    pieces = []
    for block in found.blocks:
        pieces.append(_numbers(block, found, mark, plain))
        tick()
    numbers = np.concatenate(pieces)
    strays = found.others.total() + int(np.isinf(numbers).sum())
    numbers[np.isinf(numbers)] = nan
    if np.isnan(numbers).all():
        return _as_labels(found, tick)
    note = found.note
    currency = units.pop() if len(units) == 1 and units <= set(numerals.CURRENCIES) else ""
    missing, blocks = int(np.isnan(numbers).sum()), found.typed or found.blocks
    column = Column(found.name, "number", missing, blocks, numbers, currency)
    if "%" in units:
        column = replace(column, percents=np.array(["%" in cell for cell in column.cells()]))
    if (measured := found.measured) and measured.factors:
        multiplied = numbers * [measured.factors.get(shapes_of(cell), 1) for cell in column.cells()]
        column = replace(
            column, numbers=multiplied if measured.multiplies else numbers, multiplied=multiplied
        )
    if strays:
        cells = zip(column.cells(), numbers, strict=True)
        stray = next(cell for cell, x in cells if x != x and not is_gap(cell))
        note = (
            f"{found.name} has {counted(strays, 'cell')} without a number, such as "
            f"{stray[:30]!r}. Such cells are treated as missing."
        )
    return replace(column, note=note, identifier=numbering(found.name, numbers))


def _numbers(block: str, found: Survey, mark: str, plain: set[str]) -> Vector:
    """Cells of the `plain` shapes are stripped all at once, which is ten times as fast."""
    versions = block, numerals.stripped(block, mark), shapes_of(block)
    return np.array(
        [
            float(bare)
            if shape in plain
            else numerals.number(cell, mark)
            if shape in found.numerals
            else nan
            for cell, bare, shape in zip(*(each.split(BETWEEN) for each in versions), strict=True)
        ]
    )


def _decimal_mark(found: Survey, file_marks: set[str], delimiter: str) -> str:
    doubtful = [shape for shape in found.numerals if is_doubtful(shape)]
    marks = found.marks or file_marks
    if not doubtful or len(marks) == 1:
        return max(marks, default=POINT)
    signs = {sign for shape in doubtful for sign in (POINT, COMMA) if sign in shape}
    if not found.marks and len(signs) == 1:
        sign = signs.pop()
        # Money has no thousandths, and only where a comma is the decimal mark are cells set
        # apart by semicolons.
        if all(numerals.unit_of(shape) not in ("", "%") for shape in doubtful):
            return POINT if sign == COMMA else COMMA
        if delimiter == COMMA or (sign == POINT and delimiter != ";"):
            return POINT
    cells = (cell for block in found.blocks for cell in block.split(BETWEEN))
    cell = next(cell for cell in cells if shapes_of(cell) in doubtful)
    raise InputError(
        f"In {found.name}, {cell!r} could be {numerals.number(cell, POINT):g} or "
        f"{numerals.number(cell, COMMA):g}. Write the numbers without thousands separators, or "
        "add a 0 after three decimals."
    )


def numbering(name: str, numbers: Vector) -> str | None:
    present = numbers[~np.isnan(numbers)]
    if len(present) < 2 or (present != present.round()).any():
        return None
    if len(present) >= 10 and present[0] in (0, 1) and (np.diff(present) == 1).all():
        return "it numbers the rows"
    months, days = present // 100 % 100, present % 100
    if ((abs(present - 2e7) < 1e6) & (abs(months - 6.5) < 6) & (abs(days - 16) < 16)).all():
        return "it holds dates or times"
    if _ID_NAME.fullmatch(name) and len(np.unique(present)) > 0.9 * len(present):
        return "it identifies the rows"
    return None


def _as_labels(found: Survey, tick: Tick) -> Column:
    blocks = found.typed or found.blocks
    counts = count_labels(blocks, tick)
    present, distinct = counts.total(), len(counts)
    missing = sum(block.count(BETWEEN) + 1 for block in blocks) - present
    shapes = found.others.most_common(100)
    if not present:
        reason = "it is empty"
    elif sum(count for shape, count in shapes if is_date(shape)) > 0.8 * present:
        reason = "it holds dates or times"
    elif found.units and distinct > 10:
        reason = f"{MIXES_UNITS}: {some(found.units)}"
    elif distinct > MAX_CATEGORIES or (distinct > present / 2 and distinct > 10):
        reason = f"it has {distinct:,} different values in {present:,} cells, like a list of names"
    elif distinct == present > 4:
        reason = "no two rows have the same value"
    else:
        return Column(found.name, "category", missing, blocks)
    note = f"{found.name} is not read as numbers, since {reason}." if MIXES_UNITS in reason else ""
    return Column(found.name, "text", missing, blocks, identifier=reason, note=note)
