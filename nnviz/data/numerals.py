"""The grammar of numbers, wherever they are typed, pasted or read from a table.

Numbers are judged by their shapes, in which every digit is a 9. A column has few of those.
"""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from math import isfinite

from nnviz.engine.arrays import real_number
from nnviz.errors import InputError

POINT, COMMA = ".", ","
CURRENCIES = "$€£¥₹"

_SAME_UNIT = {"GBP": "£", "EUR": "€", "INR": "₹", "Rs": "₹", "Fr": "CHF", "zł": "PLN"}
_SAME_UNIT |= {"US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "R$": "BRL"}
_SHARED_SIGNS = {
    "$": {"USD", "AUD", "CAD", "BRL", "NZ$", "HK$", "S$"},
    "¥": {"JPY", "CNY"},
    "kr": {"SEK", "NOK", "DKK"},
}

_SHAPE = str.maketrans("012345678", "9" * 9)
NARROW = str.maketrans("０１２３４５６７８９．，－＋％", "0123456789.,-+%")
_TYPED = NARROW | str.maketrans("−–", "--")
_THIN = "\u00a0\u2009\u202f'’"
_GAPS = f" {_THIN}"
_UNIT = (
    r"(?:[%‰$¢£¤¥\u20a0-\u20c0]|(?:US|AU?|CA?|NZ|HK|R|S)\$|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|"
    r"SEK|NOK|DKK|PLN|BRL|[kK]r\.?|zł|Kč|Fr\.|Rs\.?)"
)
_SIGN = r"[-+−–]"
_NUMBER = re.compile(
    rf"(?P<bracket>\()?(?P<sign>{_SIGN})?\s*(?:(?P<unit>{_UNIT})\s*)?(?P<late_sign>{_SIGN})?"
    rf"(?P<inner>\()?(?P<digits>[.,]?9(?:[9.,{_GAPS}]*9)?\.?)(?P<power>[eE][-+]?9+)?(?(inner)\))"
    rf"(?:\s*(?P<late_unit>{_UNIT}))?(?(bracket)\))(?P<last_sign>-)?"
)
_DIGITS = {
    POINT: re.compile(rf"(9*|9{{1,3}}([,{_GAPS}]999)+|99?(,99)+,999)(\.9*)?"),
    COMMA: re.compile(rf"(9*|9{{1,3}}([.{_GAPS}]999)+)(,9+)?"),
}
_STRIP = {
    POINT: str.maketrans("", "", f",%{CURRENCIES}{_GAPS}"),
    COMMA: str.maketrans(",", ".", f".%{CURRENCIES}{_GAPS}"),
}
_FLOAT = re.compile(r"[-+]?9*\.?9+([eE][-+]?9+)?")
_THIN_GAP = re.compile(rf"(?<=\d)[{_THIN}](?=\d{{3}}(?!\d))")
_THOUSAND_OR_ONE = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_LIKE_A_LIST = re.compile(r"\s|,\d\d,|,[^,]*[eE]")
"""Outside a table's cell, these are several numbers as often as one."""


def shapes_of(text: str) -> str:
    return text.translate(_SHAPE)


@lru_cache(4096)
def decimal_marks(shape: str) -> frozenset[str]:
    """The decimal marks under which this is a number: both for 12 and for 1,234, or none."""
    match = _NUMBER.fullmatch(shape) if len(shape) < 400 else None
    return frozenset(m for m in _DIGITS if match and _DIGITS[m].fullmatch(match["digits"]))


def is_number(cell: str) -> bool:
    return bool(decimal_marks(shapes_of(cell)))


def is_doubtful(shape: str) -> bool:
    """Whether its value depends on the decimal mark, as that of 1,234 does."""
    return len(decimal_marks(shape)) == 2 and any(mark in _parts(shape)["digits"] for mark in ".,")


def unit_of(shape: str) -> str:
    return _parts(shape)["unit"] or _parts(shape)["late_unit"] or ""


def units_of(shapes: Iterable[str]) -> set[str]:
    """Each unit once, however it is written: $ beside USD is one, and beside € another."""
    written = {unit_of(shape).removesuffix(".").replace("Kr", "kr") for shape in shapes} - {""}
    if len(written) == 1:
        return written
    units = {_SAME_UNIT.get(unit, unit) for unit in written}
    for sign, codes in _SHARED_SIGNS.items():
        if sign in units and len(units & codes) == 1:
            units -= codes
    return units


@lru_cache(4096)
def _parts(shape: str) -> re.Match[str]:
    match = _NUMBER.fullmatch(shape)
    assert match
    return match


def number(cell: str, mark: str) -> float:
    """The value of a cell that `is_number`. `mark` decides where it could be read in two ways."""
    shape = shapes_of(cell)
    parts, marks = _parts(shape), decimal_marks(shape)
    mark = mark if mark in marks else min(marks)
    digits = cell[parts.start("digits") : max(parts.end("digits"), parts.end("power"))]
    value = float(stripped(digits, mark))
    signs = parts.group("bracket", "inner", "sign", "late_sign", "last_sign")
    return -value if any(sign not in (None, "+") for sign in signs) else value


def stripped(text: str, mark: str) -> str:
    """Without thousands separators and the usual units, and with a decimal point."""
    return text.translate(_STRIP[mark])


def is_plain(shape: str, mark: str) -> bool:
    """Whether `stripped` makes of it what `float` reads."""
    return mark in decimal_marks(shape) and bool(_FLOAT.fullmatch(stripped(shape, mark)))


def read_number(text: str, what: str, *, alone: bool = True) -> float:
    """Read a finite number, with a decimal point or a decimal comma, or a fraction such as 1/3."""
    number = _value(text)
    if alone and (doubtful := _THOUSAND_OR_ONE.fullmatch(text.translate(_TYPED).strip())):
        small, large = (doubtful[0].replace(COMMA, mark) for mark in (POINT, ""))
        raise InputError(
            f"{what} is unclear: {doubtful[0]} could mean {small} or {large}. Type the one that "
            "you mean."
        )
    if number is None or not isfinite(number):
        raise InputError(f"{what} must be a finite number, not {text.strip()[:40]!r}.")
    return number


def is_numeral(text: str) -> bool:
    """Whether this is meant as a number, as "nan" is too."""
    return _value(text) is not None


def _value(text: str) -> float | None:
    try:
        numerator, slash, denominator = _THIN_GAP.sub("", text.translate(_TYPED)).partition("/")
        return _real(numerator) / _real(denominator) if slash else _real(numerator)
    except (ValueError, ZeroDivisionError):
        return None


def _real(text: str) -> float:
    """With no column around it to tell, a number's last mark is its decimal mark."""
    try:
        return float(text.replace(COMMA, POINT))
    except ValueError:
        if _LIKE_A_LIST.search(text.strip()):
            raise
        return float(_ungrouped(text, max(POINT, COMMA, key=text.rfind)))


def _ungrouped(text: str, mark: str) -> str:
    """Empty unless it is a number without a unit, which nothing that is typed has."""
    shape = re.sub(r"\d", "9", text.strip())
    return stripped(text, mark) if is_plain(shape, mark) and not unit_of(shape) else ""


def number_within(value: object, what: str, least: float, most: float) -> float:
    demand = f"{what} must be from {least:g} to {most:g}"
    if not least <= (real := real_number(value, demand)) <= most:
        raise InputError(f"{demand}, not {real:g}.")
    return real


def read_whole_number(text: str, what: str) -> int:
    try:
        return int(_ungrouped(text.translate(_TYPED), POINT))
    except ValueError:
        raise InputError(f"{what} must be a whole number, not {text.strip()!r}.") from None


def rate_text(rate: float) -> str:
    """0.00005, and not 5e-05, which a beginner may never have seen."""
    return f"{Decimal(f'{rate:g}'):{'f' if 1e-7 <= rate < 1e7 else 'g'}}"


def read_learning_rate(text: str) -> float:
    if not isfinite(_value(text) or 0) or _value(text) is None:
        raise InputError(f"The learning rate must be a positive number, not {text!r}.")
    return read_number(text, "The learning rate")


def read_batch_size(text: str) -> int | None:
    return None if text.strip().lower() == "all" else read_whole_number(text, "The batch size")
