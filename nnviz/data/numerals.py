"""Numbers as people type them."""

import re
from math import isfinite

from nnviz.errors import InputError

_GROUPED = re.compile(r"[-+]?\d{1,3}((?P<mark>[,.])\d{3})+(?!(?P=mark))[,.]\d+")
"""Thousands are set apart only where a decimal mark of the other kind follows: 1,234.5."""
_THOUSANDS_GAP = re.compile(r"(?<=\d)[\u00a0\u2009\u202f'’](?=\d{3}(?!\d))")
"""A plain space is not among these, because it stands between two numbers as often."""
_SIGNS = str.maketrans("\u2212\u2013\uff0d\uff0e", "---.")


def read_number(text: str, what: str) -> float:
    """Read a finite number, with a decimal point or a decimal comma, or a fraction such as 1/3."""
    number = _value(text)
    if number is None or not isfinite(number):
        raise InputError(f"{what} must be a finite number, not {text.strip()[:40]!r}.")
    return number


def is_numeral(text: str) -> bool:
    """Whether this is meant as a number, as "nan" is too."""
    return _value(text) is not None


def _value(text: str) -> float | None:
    text = _THOUSANDS_GAP.sub("", text.strip().translate(_SIGNS))
    if "," in text and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped["mark"], "")
    try:
        numerator, slash, denominator = text.replace(",", ".").partition("/")
        return float(numerator) / float(denominator) if slash else float(numerator)
    except (ValueError, ZeroDivisionError):
        return None


def read_whole_number(text: str, what: str) -> int:
    """Read an integer, whose thousands may be set apart by commas or spaces."""
    digits = text.strip().replace("−", "-")
    if not re.fullmatch(r"[-+]?(\d{1,30}|\d{1,3}([, ]\d{3}){1,9})", digits):
        raise InputError(f"{what} must be a whole number, not {text.strip()!r}.")
    return int(re.sub("[, ]", "", digits))


def read_learning_rate(text: str) -> float:
    try:
        return read_number(text, "The learning rate")
    except InputError:
        raise InputError(f"The learning rate must be a positive number, not {text!r}.") from None


def read_batch_size(text: str) -> int | None:
    return None if text.strip().lower() == "all" else read_whole_number(text, "The batch size")
