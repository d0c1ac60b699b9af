"""What a cell can spell besides a number: a date, a label, or nothing."""

import re
import unicodedata

from nnviz.data.numerals import CURRENCIES, NARROW, is_number, shapes_of

NO_VALUE = frozenset(("", "na", "n/a", "n.a.", "nan", "null", "?", "#n/a", "<na>", "\\n"))
NO_NUMBER = NO_VALUE | {
    *(
        "-",
        "--",
        "---",
        "–",
        "—",
        ":",
        ".",
        "..",
        "...",
        "…",
        "~",
        "??",
        "n.a",
        "nd",
        "n.d.",
        "nil",
    ),
    *("none", "missing", "unknown", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
"""Among numbers these stand for a gap, while among labels "none" or "-" may well be one."""

FORMULA_STARTS = "-+=@－＋＝＠"
CELL_ENDS = r",;|\0\t-\r\x1c-\x1f\x85\u2028\u2029"
"""All that some spreadsheet may split a text on, for a character class."""
CELL_PADDING = rf"""(?:(?![{CELL_ENDS}])[\s"])*+"""

_ZERO = re.compile(rf"\0(?:[{CURRENCIES}]\s*-|-\s*[{CURRENCIES}])(?![^\0])")
_ESCAPE = re.compile(rf"([{CELL_ENDS}]{CELL_PADDING})'(?=[{FORMULA_STARTS}])")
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
    block = block if block.isascii() else block.translate(NARROW)
    if "-" in block and any(sign in block for sign in CURRENCIES):
        block = _ZERO.sub(lambda zero: zero[0].replace("-", "0"), f"\0{block}")[1:]
    return _ESCAPE.sub(r"\1", f"\0{block}")[1:] if "'" in block else block


def is_date(shape: str) -> bool:
    return len(shape) < 60 and bool(_DATE.fullmatch(shape.lower()))


def is_gap(cell: str) -> bool:
    return cell.lower() in NO_NUMBER


def is_value(cell: str) -> bool:
    shape = shapes_of(tidied(cell))
    return is_number(shape) or is_date(shape)


def is_word(cell: str) -> bool:
    return not is_gap(cell) and not is_value(cell)


def label_key(cell: str) -> str:
    """The same for labels that differ only in spaces and letter case."""
    return unicodedata.normalize("NFC", " ".join(cell.split())).casefold()
