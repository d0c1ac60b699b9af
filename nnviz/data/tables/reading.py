"""Reading a table from a file, or from what was typed into a form."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from nnviz.data.dataset import Progress
from nnviz.data.inputs import InputColumn
from nnviz.data.splitting import part_named
from nnviz.data.tables.declarations import Declared
from nnviz.data.tables.grids import Grid, text_grid
from nnviz.data.tables.kinds import Survey, read_column, survey
from nnviz.data.tables.layout import find_body
from nnviz.data.tables.plain_numbers import HEAD_LINES, column_of_numbers, continued, sample_of
from nnviz.data.tables.spelling import label_key, tidied
from nnviz.data.tables.suspects import ends_in_sums, tidied_up
from nnviz.data.tables.table import (
    BETWEEN,
    MAX_CELLS,
    NAMES_THE_SPLIT,
    Blocks,
    Column,
    Table,
    count_labels,
)
from nnviz.data.tables.workbooks import read_sheet
from nnviz.data.text_files import MARKUP, decoded, encoding_text, read_bytes
from nnviz.engine.arrays import Vector
from nnviz.errors import InputError

MAX_BYTES = 500 * 2**20
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    path: Path,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    tidy: bool = True,
    expected: Sequence[InputColumn] = (),
    progress: Progress = lambda share: None,
) -> Table:
    """What is None is worked out. For new cases, the `expected` columns show the header."""
    grid, table = _open_grid(path, sheet, encoding, bool(expected)), None
    if (
        not grid.declared
        and (sample := sample_of(grid.text))
        and grid.height < MAX_CELLS / (sample.count(grid.delimiter) / HEAD_LINES + 1)
    ):
        with suppress(InputError):
            start = _table(text_grid(sample), path, header_row, expected, lambda share: None)
            table = continued(start, grid.text, grid.delimiter, _read_alone, progress)
    table = table or _table(grid, path, header_row, expected, progress)
    if ends_in_sums(table):
        table = _without_last_row(table, grid.delimiter)
    is_told = encoding is None and grid.encoding not in (None, "utf-8")
    notes = (
        [f"The file is read with the encoding {encoding_text(str(grid.encoding))}."]
        if is_told
        else []
    )
    table = replace(table, encoding=grid.encoding, notes=(*notes, *table.notes))
    # New cases are tidied as they are encoded, where the training rows are known.
    return tidied_up(table) if tidy and not expected else table


def _open_grid(path: Path, sheet: str | None, encoding: str | None, wants_percents: bool) -> Grid:
    contents = read_bytes(path, MAX_BYTES)
    if contents.startswith(_WORKBOOK_STARTS):
        return read_sheet(contents, sheet, path.name, wants_percents)
    text, taken = decoded(contents, encoding)
    if text is None:
        raise InputError(
            f"{path.name} is not a table: it holds neither text nor a workbook. "
            "If it is UTF-16 text, name the encoding utf-16-le."
        )
    if MARKUP.match(text):
        raise InputError(f"{path.name} is not a table. Save it as CSV or as .xlsx first.")
    return replace(text_grid(text), encoding=taken)


def _without_last_row(table: Table, delimiter: str) -> Table:
    """Numbers are read again. The other columns keep their kinds, and lose an empty cell."""
    cells = {c.name: list(_all_but_the_last(c.blocks)) for c in table.columns}
    numeric = {c.name: cells[c.name] for c in table.columns if c.kind == "number"}
    again = {column.name: column for column in _columns(numeric, delimiter)}
    columns = tuple(
        replace(new, identifier=old.identifier or new.identifier)
        if (new := again.get(old.name))
        else replace(old, blocks=cells[old.name], missing=old.missing - 1)
        for old in table.columns
    )
    notes = (*table.notes, "Left out the last row, which is the sum of the others.")
    return replace(table, rows=table.rows - 1, columns=columns, notes=notes)


def _all_but_the_last(blocks: Blocks) -> Iterator[str]:
    yield from blocks[:-1]
    if BETWEEN in blocks[-1]:
        yield blocks[-1].rpartition(BETWEEN)[0]


def _as_declared(column: Column, declared: Declared) -> Column:
    if declared.kind == "category" and column.kind != "category":
        column = Column(column.name, "category", column.missing, column.blocks)
    if declared.labels:
        column = replace(column, declared=declared.labels)
        column = replace(column, missing=sum(1 for _ in column.cells()) - column.labels().total())
    if declared.is_aside or (declared.kind == "text" and not declared.is_target):
        return replace(column, identifier="the file's header says to ignore it")
    return column


def _table(
    grid: Grid,
    path: Path,
    header_row: int | None,
    expected: Sequence[InputColumn],
    progress: Progress,
) -> Table:
    body = find_body(grid, path.name, header_row, expected, lambda share: progress(share / 2))
    used = [
        j
        for j, blocks in enumerate(body.columns)
        if body.names[j] or any(b.strip(BETWEEN) for b in blocks)
    ]
    names = _distinct([body.names[j] for j in used], has_header=bool(body.header_row))
    places = dict(zip(names, used, strict=True))
    cells = {name: body.columns[j] for name, j in places.items()}
    declared = {each.name: each for each in grid.declared}
    columns, target = [], None
    for column in _columns(cells, grid.delimiter, lambda share: progress(0.5 + share / 2)):
        heading = body.names[places[column.name]]
        if body.header_row and not heading and 2 * column.missing > len(body.lines):
            column = replace(column, identifier="it has no name and is mostly empty")
        elif _names_the_split(column):
            column = replace(column, identifier=NAMES_THE_SPLIT)
        if heading in declared:
            column = _as_declared(column, declared[heading])
            if target is None and declared[heading].is_target:
                target = column.name
        columns.append(column)
    notes = (*grid.notes, *body.notes, *(column.note for column in columns if column.note))
    shares = frozenset(name for name, j in places.items() if j in grid.percent_columns)
    return Table(
        path.stem,
        len(body.lines),
        tuple(columns),
        grid.sheets,
        grid.sheet,
        body.header_row,
        notes,
        target,
        shares,
        lines=body.lines,
    )


def typed_table(cells: Mapping[str, str]) -> Table:
    """A table of one row."""
    blocks = {name: [tidied(cell.strip().replace(BETWEEN, ""))] for name, cell in cells.items()}
    return Table("the form", 1, _columns(blocks, ""))


def table_of(name: str, given: Sequence[tuple[str, Vector | list[str]]]) -> Table:
    """From columns that a program holds: numbers with NaN in their gaps, or cells of text."""
    columns = []
    for own, (_, cells) in zip(_distinct([k for k, _ in given], True), given, strict=True):
        if isinstance(cells, list):
            text = tidied(BETWEEN.join(cell.strip().replace(BETWEEN, "") for cell in cells))
            columns.append(_read_alone(own, [text]))
        else:
            columns.append(column_of_numbers(own, cells))
    notes = tuple(column.note for column in columns if column.note)
    return Table(name, len(given[0][1]), tuple(columns), notes=notes)


def _read_alone(name: str, blocks: Blocks) -> Column:
    column = _columns({name: blocks}, ",")[0]
    return replace(column, identifier=NAMES_THE_SPLIT) if _names_the_split(column) else column


def _names_the_split(column: Column) -> bool:
    """By its labels, since its own name may be set, split, subset, fold or anything else."""
    if column.kind == "number" or not any("rain" in block.lower() for block in column.blocks):
        return False
    parts: Counter[str | None] = Counter()
    for label, rows in count_labels(column.blocks).items():
        parts[part_named(label) if len(label.split()) < 3 else None] += rows
    return (
        parts["train"] > 0 and len(parts.keys() - {None}) > 1 and parts[None] < parts.total() / 10
    )


def _distinct(names: Sequence[str], has_header: bool) -> list[str]:
    taken: dict[str, str] = {}
    counters: dict[str, Iterator[int]] = {}
    for j, name in enumerate(names, 1):
        name = tidied(name) or ("index" if has_header and j == 1 else f"column {j}")
        numbers = counters.setdefault(label_key(name), count(1))
        spellings = (name if n == 1 else f"{name} ({n})" for n in numbers)
        name = next(each for each in spellings if label_key(each) not in taken)
        taken[label_key(name)] = name
    return list(taken.values())


def _columns(
    cells: Mapping[str, Blocks], delimiter: str, progress: Progress = lambda share: None
) -> tuple[Column, ...]:
    surveys: list[Survey] = []
    columns: list[Column] = []

    def tick() -> None:
        progress((len(surveys) + len(columns)) / (2 * len(cells)))

    for name, blocks in cells.items():
        surveys.append(survey(name, blocks, tick))
    marks = {mark for found in surveys if found.is_numeric for mark in found.marks}
    for found in surveys:
        columns.append(read_column(found, marks, delimiter, tick))
    return tuple(columns)
