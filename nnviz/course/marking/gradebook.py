"""Fills one column of the gradebook that a platform exports, or of a teacher's own sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from unicodedata import normalize

from nnviz.course.marking.results import StudentMarks
from nnviz.course.marking.roster import Evidence, matches
from nnviz.course.marking.sheets import GradebookFile, decimal, squeezed
from nnviz.data.tables.spelling import FORMULA_STARTS
from nnviz.errors import InputError, counted, some

_ADDED_TO_TITLE = re.compile(
    r" \(\d+\)$"  # Canvas
    r"|^[^:]+: (?=.* \(Real\)$)| \(Real\)$"  # Moodle
    r"| ?\[[^\[\]]*\] ?\|\d+$| ?\|\d+$"  # Blackboard
    r"| Points Grade( <.*>)?$",  # Brightspace
    re.IGNORECASE,
)
_MAXIMUM = re.compile(r"(?:Total Pts: (?:up to )?|MaxPoints:)(\d+(?:[.,]\d+)?)")
_END_OF_LINE = "endoflineindicator"
_NO_MARKS = re.compile(
    rf"{_END_OF_LINE}|sections?|sectionname|lastaccess|availability|institution|department"
    r"|lastdownloadedfromthiscourse|.+(maxpoints|submissiontime|latenesshms)"
)


@dataclass(frozen=True)
class Filled:
    contents: bytes
    column: str
    """Its whole heading."""
    count: int
    """How many marks went in."""
    unmatched_students: tuple[str, ...]
    """The hand-ins without a row, each with the reason."""
    unmatched_rows: tuple[str, ...]
    """The rows without a hand-in."""
    unread: tuple[str, ...]
    """The students whose mark stays out until their written answers have points."""
    notes: tuple[str, ...] = ()

    @property
    def report(self) -> str:
        lines = [f'Put {counted(self.count, "mark")} into the column "{self.column}".', *self.notes]
        for title, names in (
            ("Left out until you have given points for their written answers:", self.unread),
            ("Hand-ins that were not matched to a row:", self.unmatched_students),
            ("Rows that were not matched to a hand-in, and are unchanged:", self.unmatched_rows),
        ):
            lines += [title, *(f"  {name}" for name in names)] if names else []
        return "\n".join(lines)


def columns_of(gradebook: Path) -> list[str]:
    """The headings of the columns that can take marks."""
    return list(_columns(GradebookFile(gradebook)).values())


def filled(gradebook: Path, column: str, students: Sequence[StudentMarks]) -> Filled:
    sheet = GradebookFile(gradebook)
    has_comma, notes = sheet.has_decimal_comma(), []
    points = students[0].max_score if students else 0
    if (place := _find(sheet, column.strip())) is None:
        place = _add(sheet, column.strip(), decimal(points, has_comma))
        notes.append("The gradebook had no such column, so it was added.")
    elif (most := _maximum(sheet, place)) and students and most != points:
        notes.append(
            f"The column is out of {most:g} points, but these marks are out of {points:g}."
        )
    rows = sheet.people()
    if not rows:
        raise InputError(f"{sheet.name} lists no students.")
    count, unmatched, unread, without = 0, [], [], dict.fromkeys(rows)
    for student, match in zip(students, matches(students, list(rows)), strict=True):
        name = student.submission.student
        if isinstance(match, str):
            unmatched.append(f"{name}: {match}.")
            continue
        row = rows[match.person]
        if match.evidence is Evidence.TYPED_ID and _value(row[place]) not in (None, student.score):
            reason = f"only the typed ID fits {match.person}, who already has another mark"
            unmatched.append(f"{name}: {reason}.")
            continue
        del without[match.person]
        if student.unread:
            unread.append(name)
        else:
            sheet.put(row, place, decimal(student.score, has_comma))
            count += 1
    lists = tuple(unmatched), tuple(map(str, without)), tuple(unread), tuple(notes)
    return Filled(sheet.contents(), sheet.header[place], count, *lists)


def _columns(sheet: GradebookFile) -> dict[int, str]:
    return {
        place: heading
        for place, heading in enumerate(sheet.header.cells)
        if heading and not (sheet.kinds[place] or _NO_MARKS.fullmatch(squeezed(heading)))
        if not (sheet.points_possible and "read only" in sheet.points_possible[place])
    }


def _title(heading: str) -> str:
    return _ADDED_TO_TITLE.sub("", normalize("NFKC", heading[:500]))


def _plain(title: str) -> str:
    """Without case, spaces and signs, but Lab 1.1 is not Lab 11."""
    return squeezed(re.sub(r"(?<=\d)\W+(?=\d)", "point", title))


def _find(sheet: GradebookFile, name: str) -> int | None:
    """None if there is no doubt that the column is a new one."""
    if not (wanted := _plain(name)):
        raise InputError('The column needs a name, such as "Homework 2".')
    columns = _columns(sheet)
    found = [place for place, heading in columns.items() if heading == name] or [
        place
        for place, heading in columns.items()
        if wanted in map(_plain, (heading, _title(heading)))
    ]
    if len(found) == 1:
        return found[0]
    if not found and wanted in map(_plain, sheet.header.cells):
        raise InputError(f'The column "{name}" of {sheet.name} can\'t hold marks.')
    alike = found or [p for p, heading in columns.items() if _is_like(wanted, _title(heading))]
    if alike:
        headings = some([f'"{columns[place]}"' for place in alike])
        raise InputError(
            f'{sheet.name} has {"several columns" if found else "no column"} named "{name}". '
            f"It has {headings}. Give the whole heading of the one to fill, or add a column to it."
        )
    if _title(name) != name and re.search(r"\|\d+$|\(\d{4,}\)$", name):
        raise InputError(f'{sheet.name} has no column "{name}". Export the gradebook again.')
    return None


def _is_like(wanted: str, title: str) -> bool:
    """Homework and Homwork 2 may mean Homework 2, but Homework 3 is another one."""
    other = _plain(title)
    numbers, others = re.findall(r"\d+", wanted), re.findall(r"\d+", other)
    if not other or (numbers and others and int(numbers[0]) != int(others[0])):
        return False
    return wanted in other or other in wanted or SequenceMatcher(None, wanted, other).ratio() >= 0.8


def _add(sheet: GradebookFile, name: str, points: str) -> int:
    if re.match(rf"[{FORMULA_STARTS}]", name):
        raise InputError(f'A spreadsheet would take "{name}" for a formula. Choose another name.')
    headings = [squeezed(heading) for heading in sheet.header.cells]
    place = len(headings)
    if _END_OF_LINE in headings:
        place = headings.index(_END_OF_LINE)
        name += " Points Grade" if _title(name) == name else ""
    sheet.insert(place, name)
    if sheet.points_possible:
        sheet.put(sheet.points_possible, place, points)
    return place


def _maximum(sheet: GradebookFile, place: int) -> float | None:
    if sheet.points_possible:
        return _value(sheet.points_possible[place])
    if squeezed(sheet.header[place + 1]).endswith("maxpoints") and sheet.body:
        return _value(sheet.body[0][place + 1])
    return _value(match[1]) if (match := _MAXIMUM.search(sheet.header[place])) else None


def _value(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(r"-?\d+([.,]\d+)?", cell) else None
