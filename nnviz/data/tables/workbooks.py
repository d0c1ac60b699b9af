"""A sheet of a workbook, as rows of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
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

from nnviz.data.tables.grids import Grid
from nnviz.data.tables.table import MAX_CELLS, too_many_cells
from nnviz.errors import InputError, listing

MAX_UNPACKED_BYTES = 2 * 2**30
LAST_DAY = 2_958_465
"""That of the year 9999, as a workbook counts days."""
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')


def read_sheet(contents: bytes, wanted: str | None, file_name: str) -> Grid:
    try:
        return _sheet(contents, wanted)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise InputError(
            f"{file_name} is no workbook, or it is cut off, damaged or locked by a password."
        ) from None


def _sheet(contents: bytes, wanted: str | None) -> Grid:
    if contents.startswith(b"PK"):
        _check_extent(zipfile.ZipFile(io.BytesIO(contents)))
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
    sheets = map(book.get_sheet_by_name, names if wanted is None else [wanted])
    sheet = max(sheets, key=lambda sheet: sheet.height * (sheet.width - 0.9))
    _, left = sheet.start or (0, 0)
    rows = _merged(_values(sheet, contents), sheet.merged_cell_ranges or (), left)
    cells = ([_cell_text(value) for value in row] for row in rows)
    return Grid(
        enumerate(cells, 1),
        sheet.total_height + 1,
        sheets=names,
        sheet=sheet.name,
        percent_columns=frozenset(j - left for j in _percent_columns(contents, sheet.name)),
    )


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
                raise InputError(
                    f"Row {index + 1:,} has a date or duration that can't be."
                ) from None
            bare = bare or list(_unformatted(contents).get_sheet_by_name(sheet.name).iter_rows())
            yield ["" if isinstance(v, float) and abs(v) > LAST_DAY else v for v in bare[index]]


def _percent_columns(contents: bytes, name: str) -> Iterator[int]:
    """By their formats in the first rows, which the reader doesn't tell. Counted from 0."""
    with suppress(KeyError, StopIteration, ValueError, zipfile.BadZipFile, ElementTree.ParseError):
        archive = zipfile.ZipFile(io.BytesIO(contents))
        styles, book, links = (
            ElementTree.fromstring(archive.read(f"xl/{part}"))
            for part in ("styles.xml", "workbook.xml", "_rels/workbook.xml.rels")
        )
        own = (
            f.get("numFmtId")
            for f in styles.iterfind(".//{*}numFmt")
            if re.search("[0#] ?%", f.get("formatCode", ""))
        )
        formats = {"9", "10", *own}
        percent = {
            i
            for i, xf in enumerate(styles.iterfind("{*}cellXfs/*"))
            if xf.get("numFmtId") in formats
        }
        sheet = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == name)
        target = next(
            link.attrib["Target"] for link in links if link.get("Id") in sheet.attrib.values()
        )
        with archive.open(f"xl/{target.removeprefix('/xl/')}") as file:
            cells = re.findall(rb'c r="([A-Z]+)\d+"[^>]* s="(\d+)"[^>]*(?<!/)>', file.read(2**18))
        yield from {_column(letters) - 1 for letters, style in cells if int(style) in percent}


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


def _check_extent(archive: zipfile.ZipFile) -> None:
    """The reader sets memory aside for every cell up to the last that has a value."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB.")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as file:
                chunk, width, height = file.read(2**20), 0, 0
                last = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', chunk[:4000])
                while chunk and last and _column(last[1]) * int(last[2]) > MAX_CELLS:
                    if found := _FILLED_CELL.findall(chunk):
                        width = max(width, *map(_column, {letters for letters, _ in found}))
                        height = max(height, int(found[-1][1]))
                    if width * height > MAX_CELLS:
                        raise too_many_cells(
                            f"A sheet that reaches to {(last[1] + last[2]).decode()}"
                        )
                    more = file.read(2**20)
                    chunk = more and chunk[-200:] + more


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))


def _cell_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value).replace("\0", "")
    text = f"{value:.15g}"
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # Or 1.234 may be 1,234.
