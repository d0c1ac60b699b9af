"""From a file to rows of cells: delimited text, text aligned by spaces, or a workbook's sheet."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from nnviz.data.tables.spelling import is_date, is_gap, is_number, shapes_of
from nnviz.data.tables.table import MAX_CELLS
from nnviz.data.text_files import decoded, read_bytes
from nnviz.errors import InputError, listing

MAX_BYTES, MAX_UNPACKED_BYTES = 500 * 2**20, 2 * 2**30
SAMPLE_LINES, ALIGNED_LINES = 120, 5000
SPACES = " "

Row = tuple[int, list[str]]
"""The cells, after the number of their line or row."""
Splitter = Callable[[Iterable[str]], Iterator[Row]]

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MEANT_AS_SEVERAL = re.compile(r'[;\t|"]|\s\s|\d \d')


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
    delimiter, split = _splitter(text)
    return Grid(split(_lines(text)), text.count("\n") + 1, delimiter, not text.endswith("\n"))


def too_many_cells(what: str) -> InputError:
    return InputError(f"{what} is past the limit of {MAX_CELLS:,} cells.")


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def _splitter(text: str) -> tuple[str, Splitter]:
    """The delimiter that gives the most even rows of the most plausible cells."""
    lines = list(islice(_lines(text[:5_000_000]), ALIGNED_LINES))
    sample = [line for line in lines if line.strip()][:SAMPLE_LINES]
    splitters: dict[str, Splitter] = {mark: partial(_delimited, mark) for mark in "\t;|,"}
    splitters[SPACES] = _aligned(lines)
    merits = {mark: _merit(split, sample) for mark, split in splitters.items()}
    merits[SPACES] -= 0.1  # Words have spaces between them in any table.
    best = max(merits, key=merits.__getitem__)
    return (best, splitters[best]) if merits[best] > 0.25 else ("", partial(_delimited, "\0"))


def _merit(split: Splitter, sample: list[str]) -> float:
    rows = []
    try:
        for _, cells in split(sample):
            rows.append([cell.strip() for cell in cells])
    except InputError:
        pass  # The sample may end inside a quoted cell.
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    cells = [cell for row in rows[-20:] if len(row) == width for cell in row[:50] if cell]
    return count / len(rows) * sum(map(_plausibility, cells)) / max(len(cells), 1) if cells else 0.3


def _plausibility(cell: str) -> float:
    if is_gap(cell) or is_number(cell) or is_date(shapes_of(cell)):
        return 1
    return 0.3 if _MEANT_AS_SEVERAL.search(cell) else 0.6 if "," in cell else 0.95


def _delimited(delimiter: str, lines: Iterable[str]) -> Iterator[Row]:
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    reader, line = csv.reader(watched(), delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if ended:  # The reader looks past the last line only from inside a quote.
                raise csv.Error
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"Line {line:,} opens a quotation mark that is never closed, or has a cell past the "
            f"limit of {csv.field_size_limit():,} characters. Is the file cut off?"
        ) from None


def _words(lines: Iterable[str]) -> Iterator[Row]:
    return _delimited(SPACES, (line.expandtabs().strip().removeprefix("# ") for line in lines))


def _aligned(lines: list[str]) -> Splitter:
    """Split at every space, unless cells are empty or have spaces in them and gutters show it."""
    lines = [line.expandtabs().rstrip() for line in lines if line.strip("-=+ \t\n")]
    counts = [len(re.findall(r'"[^"]*"|\S+', line)) for line in lines]
    first = next((i for i, line in enumerate(lines) if "  " in line.strip()), len(lines))
    if len(set(counts[first:])) <= 1 or max(map(len, lines)) > 2000:
        return _words
    inked = {i for line in lines[first:] for i, letter in enumerate(line) if letter != " "}
    cuts = [after - 1 for before, after in pairwise(sorted(inked)) if after - before > 2]
    pieces = [line[a:b].strip() for line in lines[first:] for a, b in pairwise([0, *cuts, None])]
    merged = any(re.search(r"\d\s+[-\d]", piece) and _plausibility(piece) < 1 for piece in pieces)
    return partial(_between, cuts, set(lines[:first])) if cuts and not merged else _words


def _between(cuts: list[int], titles: set[str], lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate((line.expandtabs().rstrip() for line in lines), 1):
        if line in titles or not line.strip("-=+ "):
            yield number, [line]
        elif any(line[cut : cut + 1].strip() for cut in cuts):
            raise InputError(f"Line {number:,} is not aligned with the lines above it.")
        else:
            yield number, [line[a:b].strip().strip('"') for a, b in pairwise([0, *cuts, None])]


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
