"""A gradebook's cells, kept as they are written, so that its platform takes it back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from nnviz.course.marking.platforms import CANVAS, MOODLE
from nnviz.course.marking.roster import Person, words
from nnviz.data.text_files import decoded, read_bytes
from nnviz.errors import InputError

MAX_BYTES, MOST_ROWS, MOST_COLUMNS, HEADER_WITHIN = 16 * 2**20, 50_000, 5000, 30
_HEADINGS = {
    "name": "(full|student|students|display|sortable)?name|students?|lastnamefirstname"
    "|firstnamelastname|vollstandigername|namevorname|nom(complet|prenom)?|nombre(completo)?"
    "|nome(completo)?|naam|namn|navn|etudiant|estudiante|alumno|schuler(in)?",
    "first": "(first|given|fore)names?|first|vorname|prenom|voornaam|fornamn|fornavn",
    "last": "(last|family|sur)name|last|nachname|familienname|nomdefamille|apellidos?|cognome"
    "|sobrenome|achternaam|efternamn|etternavn|efternavn",
    "id": "(student|user|sisuser|sislogin|login|orgdefined|integration|net|s|u)?id(number|nummer)?"
    "|(student|matric|matriculation|registration|roll|candidate)(number|nummer|no|nr)"
    "|matrikel(nummer|nr)?|matrnr|matricul[ae]|matricola|numero(d?etudiant|didentification|deid)"
    "|username|login|benutzername|anmeldename|e?mail(address|adresse)?|identifier",
}
_POINTS_POSSIBLE = re.compile("pointspossible|maximum|max(imum)?points")


def squeezed(text: str) -> str:
    return "".join(words(text))


def decimal(value: float, has_comma: bool) -> str:
    text = f"{value:.2f}".rstrip("0").removesuffix(".")
    return text.replace(".", ",") if has_comma else text


@dataclass(eq=False)
class Row:
    written: list[str]
    """The cells, with their quotation marks and spaces."""
    end: str

    def __getitem__(self, column: int) -> str:
        cell = self.written[column].strip() if column < len(self.written) else ""
        return cell[1:-1].replace('""', '"').strip() if cell[:1] == cell[-1:] == '"' else cell

    @property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.written))]


class GradebookFile:
    def __init__(self, path: Path) -> None:
        self.name, contents = path.name, read_bytes(path, MAX_BYTES)
        plain, self._encoding = decoded(contents)
        if plain is None or contents.startswith(b"PK\3\4"):
            raise InputError(f"{self.name} is not a text file. Export the gradebook as CSV.")
        try:
            text = contents.decode(self._encoding, "surrogateescape")
        except UnicodeError:
            raise InputError(f"{self.name} is cut off. Export the gradebook again.") from None
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        text = text.removeprefix(self._mark)
        self.delimiter, top = self._layout(text)
        self._rows = list(islice(_rows(text, self.delimiter), MOST_ROWS + 1))
        self.header, self.body = self._rows[top], self._rows[top + 1 :]
        self._check(top)
        self.kinds = [_kind(heading) for heading in self.header.cells]
        self.points_possible = next(filter(self._is_points_possible, self.body[:3]), None)

    def _is_points_possible(self, row: Row) -> bool:
        own = [row[column] for column, kind in enumerate(self.kinds) if kind]
        return bool(_POINTS_POSSIBLE.fullmatch(squeezed(" ".join(own))))

    def _layout(self, text: str) -> tuple[str, int]:
        """The delimiter and the header are those that show the most columns of names and IDs."""
        merits = {}
        for delimiter in ",;\t|":
            rows = list(islice(_rows(text, delimiter), HEADER_WITHIN))
            for top, row in enumerate(rows):
                if known := sum(bool(_kind(cell)) for cell in row.cells[:MOST_COLUMNS]):
                    fits = all(len(each.written) <= len(row.written) for each in rows[top:])
                    merits[delimiter, top] = known, sum(map(bool, row.cells)), fits
        if not merits:
            raise InputError(
                f'{self.name} has no column of students. Give one the heading "Name" or "ID".'
            )
        return max(merits, key=merits.__getitem__)

    def _check(self, top: int) -> None:
        width = len(self.header.written)
        if (
            len(self._rows) > MOST_ROWS
            or width > MOST_COLUMNS
            or width * len(self.body) > MAX_BYTES
        ):
            limits = f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns or {MAX_BYTES:,} cells"
            raise InputError(f"{self.name} is past the limit of {limits}.")
        for number, row in enumerate(self._rows[top:], top + 1):
            where = f"Row {number:,} of {self.name}"
            if any(cell.lstrip().startswith('"') and cell.count('"') % 2 for cell in row.written):
                raise InputError(f"{where} opens a quotation mark that is never closed.")
            if any(row[column] for column in range(width, len(row.written))):
                raise InputError(f"{where} has more cells than there are headings.")

    def people(self) -> dict[Person, Row]:
        headings = [squeezed(heading) for heading in self.header.cells]
        own, platform = None, ""
        is_canvas = self.points_possible or {"sisuserid", "sisloginid"} & set(headings)
        if is_canvas and {"student", "id"} <= set(headings):
            own, platform = headings.index("id"), CANVAS
        elif "identifier" in headings:
            own, platform = headings.index("identifier"), MOODLE
        columns = {
            kind: [c for c, each in enumerate(self.kinds) if each == kind and c != own]
            for kind in _HEADINGS
        }
        found = {}
        for row in self.body:
            full, first, last, ids = ([row[c] for c in columns[k] if row[c]] for k in _HEADINGS)
            names = [" ".join(first + last), *full] if first and last else []
            names = names or [" ".join(first + full + last)] * bool(first or full or last)
            number = row[own].removeprefix("Participant").strip() if own is not None else ""
            is_other = row is self.points_possible or row.written == self.header.written
            if (names or ids or number) and not is_other:
                person = Person(tuple(names), tuple(ids), (platform, number) if number else None)
                found[person] = row
        return found

    def has_decimal_comma(self) -> bool:
        """As the marks that it has are written, or else as is usual with its delimiter."""
        others = [column for column, kind in enumerate(self.kinds) if not kind]
        cells = (row[column] for row in self.body for column in others)
        marks = [match[1] for cell in cells if (match := re.fullmatch(r"\d+([.,])\d\d?", cell))]
        return marks.count(",") > marks.count(".") if marks else self.delimiter == ";"

    def put(self, row: Row, column: int, text: str) -> None:
        row.written += [""] * (column + 1 - len(row.written))
        is_quoted = row.written[column].startswith('"') or re.search(
            f'["\r\n{self.delimiter}]', text
        )
        row.written[column] = '"' + text.replace('"', '""') + '"' if is_quoted else text

    def insert(self, column: int, heading: str) -> None:
        all_quoted = all(cell.startswith('"') for cell in self.header.written)
        for row in (self.header, *self.body):
            if len(row.written) >= column and row.written != [""]:
                row.written.insert(column, '""' if all_quoted else "")
        self.put(self.header, column, heading)
        self.kinds.insert(column, "")

    def contents(self) -> bytes:
        text = "".join(self.delimiter.join(row.written) + row.end for row in self._rows)
        try:
            return (self._mark + text).encode(self._encoding, "surrogateescape")
        except UnicodeError:
            raise InputError(
                f"The encoding of {self.name} can't store a letter in the column's name. Save the "
                "gradebook as CSV in UTF-8."
            ) from None


def _kind(heading: str) -> str:
    plain = squeezed(heading[:100])
    return next((kind for kind, known in _HEADINGS.items() if re.fullmatch(known, plain)), "")


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """The csv module forgets how a cell was quoted and how its line ended."""
    cell = rf'((?: *"(?:[^"]++|"")*+")?[^{delimiter}\r\n]*)([{delimiter}]|\r\n|\r|\n|\Z)'
    written = []
    for match in re.finditer(cell, text):
        written.append(match[1])
        if match[2] != delimiter:
            yield Row(written, match[2])
            written = []
        if not match[2]:
            return
