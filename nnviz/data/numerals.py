"""Numbers as people type them."""

import re
from math import isfinite

from nnviz.errors import InputError


def read_number(text: str, what: str) -> float:
    """Read a finite number, written with a decimal point or a decimal comma."""
    try:
        number = float(text.strip().replace("−", "-").replace(",", "."))
    except ValueError:
        number = float("nan")
    if not isfinite(number):
        raise InputError(f"{what} must be a finite number, not {text.strip()!r}.")
    return number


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
