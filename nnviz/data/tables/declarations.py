"""Headers that say what their columns are: Weka's ARFF, and Orange's three rows."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from nnviz.data.tables.delimiters import Row
from nnviz.data.tables.table import Kind
from nnviz.errors import InputError

_ORANGE_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text", "t", "time", "basket"), "text"),
}
_ORANGE_ROLES = re.compile(r"(c|class|m|meta|i|ignore|w|weight|\S+=\S*|\s)*")
_ORANGE_PREFIX = re.compile(r"([cmiw]?)([CDST]?)#(.+)")
_ORANGE_GAPS = ("~", ".")
_AFTER_A_SHARP = re.compile(r"[\W\d_].*|(m|min|minor|maj|major|dim|aug|sus)\d*")
"""As in the note C#4, the chord D#m, or C# jobs."""
_BEFORE_COMMENT = re.compile(
    r"""(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|(?<=\d)%(?=,|$)|[^%])*+"""
)
_WEIGHT = re.compile(r"[,\s] ?\{ *[\d.]+(?:[eE][-+]?\d+)? *\}(?= *(%.*)?$)", re.M)
_LABEL = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^,\s][^,]*""")
_ATTRIBUTE = re.compile(r"""@attribute\s+('(?:\\.|[^'])*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.I)


class Declared(NamedTuple):
    name: str
    kind: Kind | None = None
    is_target: bool = False
    is_aside: bool = False
    labels: tuple[str, ...] = ()


Headed = tuple[Sequence[Declared], Iterator[Row]]
"""The columns, and the rows from a plain header on."""


def is_arff(text: str) -> bool:
    return bool(re.match(r"(\s*%.*\n)*\s*@(relation|attribute)\b", text[:200_000], re.I))


def has_weights(text: str) -> bool:
    """Whether rows of an ARFF file end in a weight, such as {2}."""
    data = re.search(r"^[ \t]*@data", text, re.I | re.M)
    return bool(data and text.find("{", data.end()) > 0 and _WEIGHT.search(text, data.end()))


def read_arff(text: str) -> Headed:
    """The target is the attribute named class, or as in Weka the last."""
    numbered = enumerate(map(_without_comment, text.split("\n")), 1)
    lines = ((number, line) for number, line in numbered if line)
    columns, zeros = list[Declared](), list[str]()
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.match(line):
            is_number = found[2].lower().startswith(("numeric", "real", "integer"))
            kind: Kind = "category" if found[2][:1] == "{" else "number" if is_number else "text"
            listed = _LABEL.findall(found[2].strip("{} ")) if kind == "category" else ()
            labels = tuple(_cells(label)[0].strip() for label in listed)
            columns.append(Declared(_cells(found[1])[0], kind, labels=labels))
            zeros.append(labels[0] if labels else "0")
    if not columns:
        raise InputError("The ARFF file declares no @attribute.")
    target = next((i for i, each in enumerate(columns) if each.name.lower() == "class"), -1)
    columns[target] = columns[target]._replace(is_target=True)
    rows = ((number, _row(line, zeros)) for number, line in lines)
    return columns, chain([(1, [each.name for each in columns])], rows)


def _without_comment(line: str) -> str:
    if "%" in line and (found := _BEFORE_COMMENT.match(line)):
        line = found[0]
    return line.strip()


def _row(line: str, zeros: list[str]) -> list[str]:
    if line[-1] == "}" and (weight := _WEIGHT.search(line)):
        line = line[: weight.start()].rstrip().removesuffix(",")
    return _sparse(line, zeros) if line.startswith("{") else _cells(line)


def _cells(line: str) -> list[str]:
    quote = '"' if '"' in line and "'" not in line[: line.index('"')] else "'"
    delimiter = "," if "," in line or "\t" not in line else "\t"
    options = csv.reader(
        [line], delimiter=delimiter, quotechar=quote, escapechar="\\", skipinitialspace=True
    )
    return next(options) or [""]


def _sparse(line: str, zeros: list[str]) -> list[str]:
    """It lists only the cells that aren't 0, or the first label."""
    cells = list(zeros)
    for index, value in re.findall(r"""(\d+)\s+('[^']*'|"[^"]*"|[^,}]*)""", line):
        if int(index) >= len(cells):
            raise InputError(f"A row names attribute {index}, but there are only {len(cells)}.")
        cells[int(index)] = _cells(value.strip())[0]
    return cells


def with_orange_header(rows: Iterator[Row]) -> Headed:
    """Its second row has the kinds and its third the roles, or they stand before each name."""
    top = list(islice(rows, 3))
    names, kinds, roles = ([c.strip() for c in cells] for _, cells in [*top, *[(0, [])] * 3][:3])
    width = len(names)
    kinds, roles = ((each + [""] * width)[:width] for each in (kinds, roles))
    listed = [kind for kind in kinds if kind.lower() not in _ORANGE_KINDS and kind]
    has_roles = len(top) == 3 and all(_ORANGE_ROLES.fullmatch(role.lower()) for role in roles)
    is_sure = "class" in roles or (len(listed) < len(list(filter(None, kinds))) and roles != kinds)
    is_plain_row = all(roles) and all(len(each) == 1 for each in roles + kinds)
    if has_roles and is_sure and all(" " in kind for kind in listed) and not is_plain_row:
        return list(map(_declared, names, kinds, roles)), chain(top[:1], _with_gaps(rows))
    prefixed = [_ORANGE_PREFIX.fullmatch(name) for name in names]
    if not any(
        each and (each[1] == "c" or each[2]) and (each[1] or not _AFTER_A_SHARP.fullmatch(each[3]))
        for each in prefixed
    ):
        return (), chain(top, rows)
    columns = [
        _declared(each[3], each[2], each[1]) if each else Declared(name)
        for name, each in zip(names, prefixed, strict=True)
    ]
    header = top[0][0], [each.name for each in columns]
    return columns, chain([header], _with_gaps(chain(top[1:], rows)))


def _with_gaps(rows: Iterator[Row]) -> Iterator[Row]:
    for number, cells in rows:
        yield number, ["?" if cell.strip() in _ORANGE_GAPS else cell for cell in cells]


def _declared(name: str, kind: str, roles: str) -> Declared:
    """A kind that is no known word lists the labels."""
    words = {word[0] for word in roles.lower().split() if "=" not in word}
    known = _ORANGE_KINDS.get(kind.lower(), "category") if kind else None
    labels = () if kind.lower() in _ORANGE_KINDS else tuple(kind.split())
    return Declared(name, known, "c" in words, bool(words - {"c"}), labels)
