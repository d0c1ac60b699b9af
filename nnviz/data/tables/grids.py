"""From a file to rows of cells: delimited text, text aligned by spaces, or a workbook's sheet."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from nnviz.data.tables.delimiters import Row, readings
from nnviz.data.tables.table import MAX_CELLS
from nnviz.data.text_files import decoded, read_bytes
from nnviz.errors import InputError, listing

MAX_BYTES, MAX_UNPACKED_BYTES = 500 * 2**20, 2 * 2**30
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Grid:
    rows: Iterator[Row]
    height: int
    """How many rows to expect at most."""
    delimiter: str = ""
    ends_abruptly: bool = False
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


def open_grid(path: Path, sheet: str | None) -> Grid:
    contents = read_bytes(path, MAX_BYTES)
    if contents.startswith(_WORKBOOK_STARTS):
        try:
            return _sheet(contents, sheet)
        except (CalamineError, zipfile.BadZipFile):
            raise InputError(
                f"{path.name} is no workbook, or it is cut off, damaged or locked by a password."
            ) from None
    text = decoded(contents)
    if text is None or len(re.findall(r"[\x01-\x08\x0e-\x19]", text[:5000])) > 5:
        raise InputError(f"{path.name} is not a table: it holds neither text nor a workbook.")
    if re.match(r'\s*(<(\?xml|!doctype|html)|%PDF|\{\\rtf|\[?\s*\{\s*")', text[:500], re.I):
        raise InputError(f"{path.name} is not a table. Save it as CSV or as .xlsx first.")
    delimiter, rows = next(readings(text))
    return Grid(rows, text.count("\n") + 1, delimiter, not text.endswith("\n"))


def too_many_cells(what: str) -> InputError:
    return InputError(f"{what} is past the limit of {MAX_CELLS:,} cells.")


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
    cells = ([_text(value) for value in row] for row in (sheet.iter_rows() if sheet.end else ()))
    return Grid(enumerate(cells, 1), sheet.total_height + 1, sheets=names, sheet=sheet.name)


def _check_extent(archive: zipfile.ZipFile) -> None:
    """The reader sets memory aside for every cell up to the last, however many are empty."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB.")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as file:
                last = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4000))
            width = sum((c - 64) * 26**i for i, c in enumerate(last[1][::-1])) if last else 0
            if last and width * int(last[2]) > MAX_CELLS:
                raise too_many_cells(f"A sheet that reaches to {(last[1] + last[2]).decode()}")


def _text(value: object) -> str:
    if not isinstance(value, float):
        return str(value).replace("\0", "")
    text = f"{value:.15g}"
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # Or 1.234 may be 1,234.
