"""A sheet of a workbook, as rows of text."""

import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any
from xml.etree import ElementTree

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from nnviz.data.tables.cell_details import FIRST_ROWS, Cell, Details, details_of
from nnviz.data.tables.grids import Grid
from nnviz.errors import InputError, listing, some

MAX_UNPACKED_BYTES = 2 * 2**30
LAST_DAY = 2_958_465
"""That of the year 9999, as a workbook counts days."""


def read_sheet(contents: bytes, wanted: str | None, file_name: str, wants_percents: bool) -> Grid:
    try:
        return _sheet(contents, wanted, wants_percents)
    except (
        *(CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError),
        *(EOFError, NotImplementedError),
    ):
        raise InputError(
            f"{file_name} is not a workbook, or it is cut off, damaged or locked by a password."
        ) from None


def _sheet(contents: bytes, wanted: str | None, wants_percents: bool) -> Grid:
    if contents.startswith(b"PK"):
        _check_size(zipfile.ZipFile(io.BytesIO(contents)))
    details = details_of(contents, wants_percents)
    book = CalamineWorkbook.from_filelike(io.BytesIO(contents))
    names = tuple(
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    )
    if not names:
        raise InputError("The workbook has no visible sheet of cells.")
    if wanted is not None and wanted not in names:
        raise InputError(f"There is no sheet named {wanted!r}. Choose {listing(names)}.")
    # A cover page or notes may come first, and they are smaller than the data.
    sheets = (
        book.get_sheet_by_name(name, load_merged_cells=details.has_merged_ranges)
        for name in (names if wanted is None else [wanted])
    )
    sheet = max(sheets, key=lambda sheet: sheet.height * (sheet.width - 0.9))
    _, left = sheet.start or (0, 0)
    known = _cells(details, sheet.name)
    values = _values(sheet, contents)
    notes: list[str] = []
    if formulas := [(cell.row, cell.column - left) for cell in known if cell.is_formula]:
        held = list(values)
        values, notes = iter(held), _blank_uncalculated(held, formulas, details.is_uncalculated)
    merged = sheet.merged_cell_ranges if details.has_merged_ranges else None
    rows = _merged(values, merged or (), left)
    cells = ([_cell_text(value) for value in row] for row in rows)
    return Grid(
        enumerate(cells, 1),
        sheet.total_height + 1,
        sheets=names,
        sheet=sheet.name,
        percent_columns=frozenset(j - left for j in _percent_columns(known)),
        notes=notes,
    )


def _cells(details: Details, sheet: str) -> list[Cell]:
    try:
        return list(details.cells(sheet))
    except Exception:  # These libraries are stricter than the one that has read the values.
        return []


def _percent_columns(cells: list[Cell]) -> list[int]:
    """Those in which most numbers are shown as percentages."""
    votes: Counter[int] = Counter()
    for cell in cells:
        votes[cell.column] += 1 if cell.is_percent else -1
    return [column for column, lead in votes.items() if lead > 0]


def _blank_uncalculated(
    rows: list[list[Any]], formulas: list[tuple[int, int]], is_uncalculated: bool
) -> list[str]:
    """Programs save a formula with no result, or with 0. Return notes on those, now gaps."""
    columns: dict[int, list[int]] = {}
    for i, j in formulas:
        columns.setdefault(j, []).append(i)

    def value(i: int, j: int) -> Any:
        return rows[i][j] if i < len(rows) and 0 <= j < len(rows[i]) else ""

    blanks, names = ("", 0) if is_uncalculated else ("",), []
    for j, places in columns.items():
        if any(value(i, j) not in blanks for i in places):
            continue
        for i in places:
            if value(i, j) != "":
                rows[i][j] = ""
        filled = [each for i in range(len(rows)) if (each := value(i, j)) != ""]
        texts = [each for each in filled[:FIRST_ROWS] if isinstance(each, str)]
        names.append(texts[-1] if 0 < len(texts) < 4 else f"column {j + 1}")
        if is_uncalculated and len(places) > max(len(filled), len(rows) / 2 - 1):
            raise InputError(
                f"{names[-1]} holds formulas that were never calculated. Open the workbook in a "
                "spreadsheet program, let it recalculate, and save it."
            )
    if not names:
        return []
    return [
        f"Formulas in {some(names)} were never calculated or have no result, so they are treated "
        "as missing."
    ]


def _values(sheet: CalamineSheet, contents: bytes) -> Iterator[list[Any]]:
    """A row with an absurd date or duration is taken from a copy in which no cell has a format."""
    rows, bare = sheet.iter_rows() if sheet.end else iter(()), None
    for index in count():
        try:
            yield next(rows)
        except StopIteration:
            return
        except (OverflowError, ValueError):
            if not contents.startswith(b"PK"):
                raise InputError(f"Row {index + 1:,} has an impossible date or duration.") from None
            bare = bare or list(
                _unformatted(contents)
                .get_sheet_by_name(sheet.name, load_merged_cells=False)
                .iter_rows()
            )
            yield ["" if isinstance(v, float) and abs(v) > LAST_DAY else v for v in bare[index]]


def _unformatted(contents: bytes) -> CalamineWorkbook:
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(contents)) as old, zipfile.ZipFile(copy, "w") as new:
        for name in set(old.namelist()) - {"xl/styles.xml"}:
            new.writestr(name, old.read(name))
    return CalamineWorkbook.from_filelike(io.BytesIO(copy.getvalue()))


def _merged(rows: Iterator[list[Any]], ranges: Sequence[Any], left: int) -> Iterator[list[Any]]:
    """A cell that is merged downward gives its value to each of its rows."""
    starts: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in ranges:
        starts.setdefault(top, []).append((column - left, bottom))
    going: dict[int, tuple[Any, int]] = {}
    for index, row in enumerate(rows):
        going = {j: each for j, each in going.items() if index <= each[1]}
        going |= {j: (row[j], last) for j, last in starts.get(index, ()) if 0 <= j < len(row)}
        if any(value != "" for value in row):
            for j, (value, _) in going.items():
                row[j] = value
        yield row


def _check_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB.")


def _cell_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value).replace("\0", "")
    text = f"{value:.15g}"
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # Or 1.234 may be 1,234.
