"""How fully formulas write their numbers. It holds for all that is built inside `written`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import isfinite

from nnviz.errors import whole_number
from nnviz.explain.numbers import number_text

DIGITS = 4
"""Enough to check a calculation by hand against."""
MOST_SHOWN, MOST_DECIMALS = 6, 8
_CHOSEN: ContextVar[tuple[int | None, int]] = ContextVar("writing", default=(None, MOST_SHOWN))


@contextmanager
def written(decimals: int | None, most: int = MOST_SHOWN) -> Iterator[None]:
    """Without `decimals`, numbers have significant digits. Lists show `most` entries."""
    if decimals is not None:
        whole_number(decimals, "The number of decimals", 1, MOST_DECIMALS)
    token = _CHOSEN.set((decimals, most))
    try:
        yield
    finally:
        _CHOSEN.reset(token)


def most_entries() -> int:
    return _CHOSEN.get()[1]


def value_in_formula(value: float, digits: int = DIGITS) -> str:
    """A short number gets no zeros added, and a small one is never written as 0."""
    decimals = _CHOSEN.get()[0]
    if decimals is None or not (isfinite(value) and abs(value) < 1e7):
        return number_text(value, digits)
    text = f"{value + 0.0:.{decimals}f}".replace("-", "−")
    if not (rounded := round(value, decimals)):
        return number_text(value, 1)
    is_exact = abs(rounded - value) < 1e-7 * abs(value)
    return text.rstrip("0").rstrip(".") if is_exact else text
