"""What the quick reader of workbooks doesn't tell: which cells are percentages or formulas."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from xml.etree import ElementTree

from nnviz.data.tables.table import MAX_CELLS, MAX_COLUMNS, too_many_cells

FIRST_ROWS = 100
FEWEST_BYTES_OF_A_CELL = 10

_PERCENT_FORMAT = re.compile(r"[0#?] ?%")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


class Cell(NamedTuple):
    """One that holds a number or a formula. Its place is counted from 0."""

    row: int
    column: int
    is_percent: bool
    is_formula: bool = False


class Details:
    """Those of a kind of workbook that gives none."""

    has_merged_ranges = True
    """Whether the quick reader can list the merged cells of this format."""
    is_uncalculated = False
    """Whether it asks to be calculated when it is opened, as those that programs write do."""

    def cells(self, sheet: str) -> Iterator[Cell]:
        """At least those of the first rows."""
        return iter(())


def details_of(contents: bytes, wants_percents: bool) -> Details:
    if not contents.startswith(b"PK"):
        return _Xls(contents) if wants_percents else Details()
    archive = zipfile.ZipFile(io.BytesIO(contents))
    if "content.xml" in archive.namelist():
        return _Ods(archive)
    try:
        book = _opened(contents)
    except Exception:  # openpyxl fails in many ways on odd styles, where the values still read.
        return Details()
    return _Xlsx(book, archive)


def _opened(contents: bytes) -> Any:
    from openpyxl.reader.excel import ExcelReader  # It would slow the reading of every CSV.

    reader = ExcelReader(io.BytesIO(contents), read_only=True, keep_links=False)
    # The texts aren't needed here, and would take longer than all else.
    reader.read_strings, reader.shared_strings = lambda: None, defaultdict(lambda: "text")
    with warnings.catch_warnings(action="ignore"):
        reader.read()
    return reader.wb


class _Xlsx(Details):
    def __init__(self, book: Any, archive: zipfile.ZipFile) -> None:
        self._book, self._archive = book, archive
        with suppress(KeyError):  # openpyxl takes this for true where it is absent.
            asked = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}calcPr")
            self.is_uncalculated = any(e.get("fullCalcOnLoad") in ("1", "true") for e in asked)
        for sheet in book.worksheets:
            size = (sheet.max_row or 0) * (sheet.max_column or 0)
            sheet.reset_dimensions()  # Or each row is padded to the full width.
            if size > MAX_CELLS:
                self._check_extent(sheet)

    def cells(self, sheet: str) -> Iterator[Cell]:
        last = None if self.is_uncalculated and self._may_have_formulas() else FIRST_ROWS
        for cell in self._filled(self._book[sheet], last):
            if cell.data_type in ("n", "f"):
                is_percent = bool(_PERCENT_FORMAT.search(cell.number_format))
                yield Cell(cell.row - 1, cell.column - 1, is_percent, cell.data_type == "f")

    def _filled(self, sheet: Any, last_row: int | None = None) -> Iterator[Any]:
        with warnings.catch_warnings(action="ignore"):
            for row in sheet.iter_rows(max_row=last_row):
                yield from (cell for cell in row if cell.value is not None)

    def _sheet_files(self) -> list[zipfile.ZipInfo]:
        return [e for e in self._archive.infolist() if e.filename.startswith("xl/worksheets/")]

    def _may_have_formulas(self) -> bool:
        """A hundred times as quick as a look at each cell."""
        for member in self._sheet_files():
            with self._archive.open(member) as file:
                while chunk := file.read(2**20) + file.readline(200):
                    if b"</f>" in chunk or b":f>" in chunk:
                        return True
        return False

    def _check_extent(self, sheet: Any) -> None:
        """The quick reader sets memory aside for every cell up to the last that has a value."""
        if max(e.file_size for e in self._sheet_files()) > FEWEST_BYTES_OF_A_CELL * MAX_CELLS:
            raise too_many_cells(f"The sheet {sheet.title}")
        width = 0
        for cell in self._filled(sheet):
            width = max(width, cell.column)
            if width * cell.row > MAX_CELLS:
                raise too_many_cells(f"A sheet that reaches to {cell.coordinate}")


class _Xls(Details):
    def __init__(self, contents: bytes) -> None:
        self._contents = contents

    def cells(self, sheet: str) -> Iterator[Cell]:
        import xlrd

        book = xlrd.open_workbook(
            file_contents=self._contents,
            formatting_info=True,
            on_demand=True,
            logfile=io.StringIO(),
            ignore_workbook_corruption=True,
        )
        for i, row in zip(range(FIRST_ROWS), book.sheet_by_name(sheet).get_rows(), strict=False):
            for j, cell in enumerate(row):
                if cell.ctype == xlrd.XL_CELL_NUMBER:
                    shown = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
                    yield Cell(i, j, bool(_PERCENT_FORMAT.search(shown or "")))


class _Ods(Details):
    has_merged_ranges = False

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def cells(self, sheet: str) -> Iterator[Cell]:
        i = 0
        for row in self._rows(sheet):
            j = 0
            for cell in row:
                kind, repeats = cell.get(f"{_OFFICE}value-type"), _repeats(cell, "columns")
                is_formula = f"{_TABLE}formula" in cell.attrib
                if is_formula or kind in ("float", "currency", "percentage"):
                    for column in range(j, min(j + repeats, MAX_COLUMNS)):
                        yield Cell(i, column, kind == "percentage", is_formula)
                j += repeats
            if (i := i + _repeats(row, "rows")) >= FIRST_ROWS:
                return

    def _rows(self, sheet: str) -> Iterator[ElementTree.Element]:
        current = None
        with self._archive.open("content.xml") as file:
            for event, element in ElementTree.iterparse(file, ("start", "end")):
                if element.tag == f"{_TABLE}table":
                    if current == sheet:
                        return
                    current = element.get(f"{_TABLE}name")
                elif element.tag == f"{_TABLE}table-row" and event == "end":
                    if current == sheet:
                        yield element
                    element.clear()


def _repeats(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}-repeated", 1))
