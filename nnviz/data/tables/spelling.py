"""What a cell can spell: a number, a date, a label, or nothing.

Numbers are judged by their shapes, in which every digit is a 9. A column has few of those.
"""

import re
import unicodedata
from functools import lru_cache

POINT, COMMA = ".", ","
CURRENCIES = "$€£¥₹"

NO_VALUE = frozenset(("", "na", "n/a", "n.a.", "nan", "null", "?", "#n/a", "<na>", "\\n"))
NO_NUMBER = NO_VALUE | {
    *("-", "--", "---", "–", "—", ":", ".", "..", "...", "…", "??", "n.a", "nd", "n.d.", "nil"),
    *("none", "missing", "unknown", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
"""Among numbers these stand for a gap, while among labels "none" or "-" may well be one."""

_SHAPE = str.maketrans("012345678", "9" * 9)
_NARROW = str.maketrans("０１２３４５６７８９．，－＋％", "0123456789.,-+%")
_GAPS = " \u00a0\u2009\u202f'’"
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
_ZERO = re.compile(rf"\0(?:[{CURRENCIES}]\s*-|-\s*[{CURRENCIES}])(?![^\0])")
_ESCAPE = re.compile(r"\0'(?=[-+=@])")
_MONTH = r"(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_TIME = r"99?:99(:99([.,]9+)?)?\s*([ap]m|z|utc|[-+]99:?99)?"
_DATE = re.compile(
    rf"([a-z]{{3,9}},? )?(9{{1,4}}[-/.] ?99?[-/.] ?9{{1,4}}|9999-99|"
    rf"(99?(st|nd|rd|th|\.)?[- /])?{_MONTH}[- /](99?(st|nd|rd|th)?,? )?99(99)?)"
    rf"(,?[ t]{_TIME})?|{_TIME}"
)


def tidied(block: str) -> str:
    """Undo three spellings, in cells that are set apart by NUL.

    East Asian keyboards type digits in a wide form. Accounts write a zero as a currency sign and a
    dash. An apostrophe keeps a saved cell from being taken for a formula.
    """
    block = block if block.isascii() else block.translate(_NARROW)
    if "-" in block and any(sign in block for sign in CURRENCIES):
        block = _ZERO.sub(lambda zero: zero[0].replace("-", "0"), f"\0{block}")[1:]
    return _ESCAPE.sub("\0", f"\0{block}")[1:] if "'" in block else block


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


def is_date(shape: str) -> bool:
    return len(shape) < 60 and bool(_DATE.fullmatch(shape.lower()))


def is_gap(cell: str) -> bool:
    return cell.lower() in NO_NUMBER


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(shapes_of(cell))


def is_word(cell: str) -> bool:
    return not is_gap(cell) and not is_value(cell)


def unit_of(shape: str) -> str:
    return _parts(shape)["unit"] or _parts(shape)["late_unit"] or ""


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


def label_key(cell: str) -> str:
    """The same for labels that differ only in spaces and letter case."""
    return unicodedata.normalize("NFC", " ".join(cell.split())).casefold()
