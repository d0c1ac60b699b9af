"""Numbers with something written beside them: 170 cm, <0.5, or a footnote's mark as in 4.2 p."""

import re
from collections import Counter
from dataclasses import dataclass

from nnviz.data.numerals import decimal_marks
from nnviz.data.tables.spelling import is_date

_MEASUREMENT = re.compile(
    r"(?P<bound>[<>≤≥~≈]=?\s*)?(?P<number>[-+−]?[9.,]*9)"
    r"(?P<suffix>\*+|\s[^\W\d][^\s\d]{0,9}|\s?[a-z°µ][^\s\d]{0,5})?"
)
_FLAG = re.compile(r"\*+|\s[bcdefnprsuz]{1,2}")
_MULTIPLIERS = {"k", "m", "b", "bn", "mn", "mio", "thousand", "million", "billion"}
_ORDINALS = {"st", "nd", "rd", "th"}


@dataclass(frozen=True)
class Measurements:
    """Those of one column."""

    spans: dict[str, slice]
    """Where the number lies in a cell of each shape."""
    units: tuple[str, ...]
    has_bounds: bool


def find_measurements(plain: int, others: Counter[str]) -> Measurements | None:
    """`plain` counts a column's bare numbers, and `others` the shapes of its other cells."""
    matches = [
        match
        for shape, _ in others.most_common(300)
        if (match := _MEASUREMENT.fullmatch(shape))
        and decimal_marks(match["number"])
        and not is_date(shape)
    ]
    count = sum(others[match[0]] for match in matches)
    if not count or count + plain < 0.9 * (others.total() + plain):
        return None
    suffixes = {match["suffix"] for match in matches if match["suffix"]}
    units = {s.strip().lower() for s in suffixes if plain < count or not _FLAG.fullmatch(s)}
    if units & _ORDINALS:
        return None
    if plain and units & _MULTIPLIERS:
        units.add("none")
    spans = {match[0]: slice(*match.span("number")) for match in matches}
    return Measurements(spans, tuple(sorted(units)), any(match["bound"] for match in matches))
