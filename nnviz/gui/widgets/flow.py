"""Laying out lines of formulas and words in a column of a given width."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QRectF

from nnviz.explain.symbols.terms import Face, Line, Table, Term, plain
from nnviz.gui.widgets import typeset
from nnviz.gui.widgets.typeset import Extent

LINE_GAP, WRAP_GAP, TITLE_GAP, INDENT = 9, 3, 12, 16
BRACKET, CELLS_SMALLER = 7, 2
APART = plain(" " * 12)
"""Between two lines that share a row."""


class Placed(NamedTuple):
    term: Term
    box: QRectF
    baseline: float
    size: int


@dataclass
class Page:
    terms: list[Placed] = field(default_factory=list)
    commas: list[Placed] = field(default_factory=list)
    """Between the entries of a single row."""
    brackets: list[QRectF] = field(default_factory=list)
    height: float = 0


def lay_out(lines: Sequence[Line], width: float, size: int) -> Page:
    page = Page()
    for line in lines:
        faces = {item.face if isinstance(item, Term) else Face.PLAIN for item in line}
        if faces == {Face.TITLE} and page.height:
            page.height += TITLE_GAP
        for number, row in enumerate(_rows(line, width, size)):
            baseline = page.height + max(extent.ascent for _, extent in row)
            is_prose = isinstance(line[-1], Term) and line[-1].face is Face.WORDS
            x: float = INDENT if number and not is_prose else 2
            for item, extent in row:
                _place(page, item, x, baseline, extent, _fitting(item, width, size))
                x += extent.width
            page.height = baseline + max(extent.descent for _, extent in row) + WRAP_GAP
        page.height += LINE_GAP - WRAP_GAP
    return page


def fitted(lines: Sequence[Line], width: float, height: float, size: int) -> Page:
    """Short lines share a row if the page would otherwise be too high."""
    page = lay_out(lines, width, size)
    page = page if page.height <= height else lay_out(_packed(lines, width, size), width, size)
    return replace(page, height=max(page.height - LINE_GAP + WRAP_GAP, 0))


def _packed(lines: Sequence[Line], width: float, size: int) -> list[Line]:
    rows = list(lines[:1])
    for line in lines[1:]:
        both = (*rows[-1], APART, *line)
        if sum(_extent(item, size).width for item in _words_apart(both)) < width - 4:
            rows[-1] = both
        else:
            rows.append(line)
    return rows


def _rows(line: Line, width: float, size: int) -> Iterator[list[tuple[Term | Table, Extent]]]:
    """Break before an = where that helps, else at a space, else anywhere."""
    rest = [(item, _extent(item, _fitting(item, width, size))) for item in _words_apart(line)]
    room = width - 4
    while rest:
        ends = list(accumulate(extent.width for _, extent in rest))
        count = max(bisect(ends, room), 1)
        if count < len(rest):
            breaks = [i for i in range(1, count + 1) if ends[i - 1] > room / 4] or [count]
            count = max(breaks, key=lambda i: (_break_rank(rest[i - 1][0], rest[i][0]), i))
        yield rest[:count]
        rest, room = rest[count:], width - INDENT


def _fitting(item: Term | Table, width: float, size: int) -> int:
    """A matrix can't be broken, so one that is too wide gets smaller type."""
    while isinstance(item, Table) and size > 9 and _extent(item, size).width > width - INDENT:
        size -= 1
    return size


def _break_rank(before: Term | Table, item: Term | Table) -> int:
    if isinstance(item, Term) and item.face is Face.PLAIN and item.source.startswith(" = "):
        return 2
    if isinstance(item, Term) and item.source in (")", r"{}^{\top}"):
        return -1
    spaced = isinstance(before, Term) and before.source.endswith(", ")
    if isinstance(before, Term) and before.source.endswith("  "):
        return 3
    word = isinstance(before, Term) and before.face is Face.WORDS and before.source.endswith(" ")
    operator = isinstance(item, Term) and item.source.startswith((" + ", " − ", " / ", " ⊙"))
    return 2 if word else int(spaced or operator)


def _words_apart(line: Line) -> Iterator[Term | Table]:
    for item in line:
        if isinstance(item, Term) and item.face is Face.WORDS and item.part is None:
            for word in re.findall(r" *[^ ]+ *", item.source):
                yield replace(item, source=word)
        else:
            yield item


def _column_widths(table: Table, size: int) -> list[float]:
    # Rounding up keeps a matrix still while its numbers change.
    return [
        (max(typeset.extent(cell, size - CELLS_SMALLER).width for cell in column) // 8 + 1) * 8
        for column in zip(*table.cells, strict=True)
    ]


def _extent(item: Term | Table, size: int) -> Extent:
    if isinstance(item, Term):
        return typeset.extent(item, size)
    widths, half = _column_widths(item, size), len(item.cells) * (size + 1) / 2 + 2
    # Columns are a type size apart, far more than around an operator, so no sign is read as one.
    width = sum(widths) + size * (len(widths) - 1) + 2 * BRACKET + 4
    return Extent(width, half + size / 4, half - size / 4)


def _place(
    page: Page, item: Term | Table, x: float, baseline: float, extent: Extent, size: int
) -> None:
    top = baseline - extent.ascent
    if isinstance(item, Term):
        top, bottom = min(top, baseline - 0.85 * size), baseline + max(extent.descent, 0.28 * size)
        page.terms.append(Placed(item, QRectF(x, top, extent.width, bottom - top), baseline, size))
        return
    page.brackets.append(QRectF(x + 2, top, extent.width - 4, extent.ascent + extent.descent))
    right, smaller = x + 2 + BRACKET - size, size - CELLS_SMALLER
    for column, width in enumerate(_column_widths(item, size)):
        right += width + size
        for row, cells in enumerate(item.cells):
            cell = cells[column]
            own = typeset.extent(cell, smaller).width
            left = right - (own if len(cell.source) > 1 or cell.part else (width + own) / 2)
            box = QRectF(left, top + 2 + row * (size + 1), own, size + 1)
            page.terms.append(Placed(cell, box, box.top() + 0.76 * size, smaller))
            if len(item.cells) == 1 and column < len(cells) - 1:
                comma = QRectF(box.right(), box.top(), size / 4, size + 1)
                page.commas.append(page.terms[-1]._replace(term=plain(","), box=comma))
