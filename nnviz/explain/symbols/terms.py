"""A formula is a row of terms. Each is typeset once, and may stand for a part of the network."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import cast

import numpy as np

from nnviz.engine.arrays import Matrix, Vector
from nnviz.explain.numbers import number_text
from nnviz.explain.parts import Part
from nnviz.explain.symbols.writing import DIGITS, MOST_SHOWN, most_entries, value_in_formula


class Face(Enum):
    LATEX = auto()
    PLAIN = auto()
    """Digits and operators, drawn as they are. With no layout, they can change each frame."""
    WORDS = auto()
    """Words, drawn as they are. All text that comes from the user is of this kind."""
    TITLE = auto()


@dataclass(frozen=True)
class Term:
    source: str
    part: Part | None = None
    face: Face = Face.LATEX
    about: str = ""
    """What the symbol is in this network, for whoever points at it."""
    marked: bool = False
    """Whether it stands out in its table, as the entry that is worked out does."""


@dataclass(frozen=True)
class Table:
    """A matrix between brackets."""

    cells: tuple[tuple[Term, ...], ...]

    def transposed(self) -> "Table":
        turned = {"⋯": plain("⋮"), "⋮": plain("⋯")}
        columns = zip(*self.cells, strict=True)
        return Table(tuple(tuple(turned.get(c.source, c) for c in column) for column in columns))


Formula = tuple[Term, ...]
Line = tuple[Term | Table, ...]
Written = Callable[[int], Term | Formula]
"""How the summand with an index is written."""


def plain(text: str, part: Part | None = None) -> Term:
    return Term(text, part, Face.PLAIN)


def words(text: str, part: Part | None = None) -> Term:
    return Term(text, part, Face.WORDS)


def prose(text: str) -> Formula:
    """A line of words alone."""
    return (words(text),)


def title(text: str) -> Line:
    return (Term(text, face=Face.TITLE),)


def symbol(latex: str, about: str, part: Part | None = None) -> Term:
    return Term(latex, part, about=about)


def explained(term: Term, about: str) -> Term:
    return replace(term, about=about)


def number(value: float, part: Part | None = None, digits: int = DIGITS) -> Term:
    return plain(value_in_formula(value, digits), part)


def given(value: float) -> Term:
    """A setting or a constant, which rounding would turn into another."""
    return plain(number_text(value, 6))


def factor(value: float, part: Part | None = None) -> Term:
    """A number that can follow an operator."""
    text = value_in_formula(value)
    return plain(f"({text})" if value < 0 else text, part)


def formula(*pieces: str | Term | Formula) -> Formula:
    """Join terms and formulas. A string stands for itself, as `plain`."""
    return cast(Formula, line(*pieces))


def line(*pieces: str | Term | Table | Line) -> Line:
    items: list[Term | Table] = []
    for piece in pieces:
        if isinstance(piece, tuple):
            items += piece
        else:
            items.append(plain(piece) if isinstance(piece, str) else piece)
    return tuple(items)


def joined(separator: str, formulas: Iterable[Term | Formula]) -> Formula:
    return formula(*(piece for each in formulas for piece in (separator, each)))[1:]


def equal(*sides: Term | Formula) -> Formula:
    """An equation. An empty side is left out."""
    return joined(" = ", filter(None, sides))


def called(name: Term, argument: Term | Formula) -> Formula:
    """A function of an argument, which needs no brackets of its own there."""
    terms = formula(argument)
    is_bracketed = (terms[0].source, terms[-1].source) == ("(", ")")
    return formula(name, terms) if is_bracketed else formula(name, "(", terms, ")")


def product(x: float, part: Part | None, y: float, other: Part | None) -> Formula:
    return formula(factor(x, part), "·", factor(y, other))


def largest(products: Vector, most: int | None = None) -> list[int]:
    """The summands that a long sum shows: those that matter most, in their own order."""
    return sorted(np.argsort(-np.abs(products), kind="stable")[: most or most_entries()].tolist())


def summed(shown: Sequence[Formula], count: int) -> Formula:
    """Some of `count` summands, with an ellipsis if others are left out."""
    rest = formula(plain("⋯"), words(f"\u00a0({count - len(shown):,}\u00a0smaller)"))
    return joined(" + ", [*shown, rest] if len(shown) < count else shown)


def full_sum(values: Vector, written: Written, most: int) -> Formula:
    """The largest summands written out, and then all others as one number, so that it adds up."""
    if len(values) <= most:
        return joined(" + ", map(written, range(len(values))))
    shown = [i for i in largest(values, most - 1) if values[i]] or [0]
    rest = formula(factor(np.delete(values, shown).sum()), others(len(values) - len(shown)))
    return joined(" + ", [*map(written, shown), rest])


def others(count: int) -> Term:
    return words(f"\u00a0({count:,}\u00a0more)")


def excerpt(count: int, keep: int = 0, most: int | None = None) -> list[int | None]:
    """The indices that a long list shows: its start, `keep` and its end. None is an ellipsis."""
    if count <= (most := most or most_entries()):
        return list(range(count))
    shown: list[int | None] = []
    last = -1
    for index in sorted({*range(most - 3), keep, count - 1}):
        shown += [index] if index == last + 1 else [None, index]
        last = index
    return shown


def around(count: int, span: range) -> list[int | None]:
    """The rows or columns that a map shows: all of a small one, or else those of a patch."""
    if count <= most_entries():
        return list(range(count))
    length = min(len(span), MOST_SHOWN + 1) if len(span) > 1 else 3
    start = min(max(span.start - (len(span) == 1), 0), count - length)
    before: list[int | None] = [None] * (start > 0)
    return [*before, *range(start, start + length), *[None] * (start + length < count)]


def table(
    values: Matrix,
    part: Callable[[int, int], Part | None],
    keep: tuple[int, int] = (0, 0),
    most: int | None = None,
) -> Table:
    """`part` names the cell at a row and column, and `keep` is a cell that must show."""
    rows, columns = (excerpt(n, index, most) for n, index in zip(values.shape, keep, strict=True))
    return cut_table(values, part, rows, columns)


def cut_table(
    values: Matrix,
    part: Callable[[int, int], Part | None],
    rows: Sequence[int | None],
    columns: Sequence[int | None],
    is_marked: Callable[[int, int], bool] = lambda i, j: False,
) -> Table:
    def cell(i: int | None, j: int | None) -> Term:
        if i is None or j is None:
            return plain("⋯" if i is not None else "⋮" if j is not None else "⋱")
        term = plain("−∞") if values[i, j] == -np.inf else number(values[i, j], part(i, j))
        return replace(term, marked=True) if is_marked(i, j) else term

    return Table(tuple(tuple(cell(i, j) for j in columns) for i in rows))


def latex(terms: Sequence[Term]) -> str:
    """The source of a formula that has no words in it."""
    return " ".join(" ".join(term.source for term in terms).split())
