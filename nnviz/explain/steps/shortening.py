"""A stage's lines with fewer numbers, for where smaller type could not be read."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from nnviz.explain.symbols.terms import Line, Table, plain

_EQUALS = plain(" = ")


def ever_shorter(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """Matrices are left out from the last line back: those that go into an equation, then its
    result, then those that are only stated. The first equation always keeps its result."""
    yield lines
    shown = list(lines)
    equations = [i for i, each in enumerate(lines) if _has_table(each)]
    later = equations[:0:-1]
    cuts: list[tuple[list[int], Callable[[Line], Line]]] = [
        (later, partial(_shortened, keeps_result=True)),
        (later, partial(_shortened, keeps_result=False)),
        (later, lambda line: () if _has_table(line) else line),
        (equations[:1], partial(_shortened, keeps_result=True)),
    ]
    for indices, cut in cuts:
        for i in indices:
            if (shorter := cut(shown[i])) != shown[i]:
                shown[i] = shorter
                yield list(filter(None, shown))


def _shortened(line: Line, keeps_result: bool) -> Line:
    """One that only states a matrix stays as it is."""
    signs = [i for i, item in enumerate(line) if item == _EQUALS]
    sides = [line[start:end] for start, end in zip([0, *signs], [*signs, None], strict=True)]
    if len(sides) < 3 or _has_table(sides[1]):
        return line
    kept = (side for side in sides if not _has_table(side) or (keeps_result and side is sides[-1]))
    return tuple(item for side in kept for item in side)


def _has_table(line: Line) -> bool:
    return any(isinstance(item, Table) for item in line)
