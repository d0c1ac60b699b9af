"""What in a table is probably not meant as it stands: sums, placeholders, dotted labels."""

import re
from dataclasses import replace

import numpy as np

from nnviz.data.tables.placeholders import placeholders_in
from nnviz.data.tables.spelling import label_key
from nnviz.data.tables.table import BETWEEN, Column, Table
from nnviz.errors import counted, listing, some

FEWEST_PIXELS = 64
_CODE_NAME = re.compile(r"(.*[\s_.-])?(zip|(zip|post)?code)", re.I)


def ends_in_sums(table: Table) -> bool:
    """Whether each number of the last row is the sum of those above, and it has no label."""
    telling = 0
    for column in table.columns if table.rows > 3 else ():
        if column.numbers is None:
            if column.blocks[-1].rpartition(BETWEEN)[2]:
                return False
        elif not np.isnan(last := column.numbers[-1]):
            above = np.nan_to_num(column.numbers[:-1])
            with np.errstate(all="ignore"):
                if not np.isclose(last, above.sum(), rtol=1e-4, atol=1e-9):
                    return False
            telling += abs(last) > 1.5 * np.abs(above).max()
    return telling >= (1 if table.rows > 10 else 2)


def tidied_up(table: Table) -> Table:
    """With placeholders as gaps, and labels that differ only by a final dot as one."""
    placeholders, columns, joins = _placeholders(table), [], []
    places: dict[float, list[str]] = {}
    for column in table.columns:
        if column.numbers is not None and (values := placeholders.get(column.name)):
            counts = {value: int(np.count_nonzero(column.numbers == value)) for value in values}
            for value, count in counts.items():
                places.setdefault(value, []).append(f"{counted(count, 'cell')} of {column.name}")
            column = replace(
                column,
                numbers=np.where(np.isin(column.numbers, values), np.nan, column.numbers),
                missing=column.missing + sum(counts.values()),
                stand_in=max(values, key=counts.__getitem__),
            )
        if dotted := _dotted_labels(column):
            bare = {label_key(label): other for label, other in dotted.items()}
            column = replace(column, blocks=[_renamed(block, bare) for block in column.blocks])
            pairs = [listing([repr(other), repr(label)], "and") for label, other in dotted.items()]
            more = ", and so are other such pairs" if pairs[1:] else ""
            joins.append(f"In {column.name}, {pairs[0]} are read as the same label{more}.")
        columns.append(column)
    gaps = [
        f"{value:.15g} looks like a placeholder, so it is treated as missing in {some(cells)}."
        for value, cells in places.items()
    ]
    done = (*gaps, *joins)
    return replace(table, columns=tuple(columns), notes=(*done, *table.notes), tidying=done)


def _placeholders(table: Table) -> dict[str, list[float]]:
    """A file has one way to mark its gaps, so what one column proves counts in the others."""
    numeric = [
        (column, column.numbers)
        for column in table.columns
        if column.numbers is not None
        and not (column.identifier or _CODE_NAME.fullmatch(column.name))
    ]
    pixels = {c for c, x in numeric if np.nanmin(x) == 0 and np.nanmax(x) <= 255}
    if len(pixels) >= FEWEST_PIXELS and len(pixels) > 0.9 * len(numeric):
        numeric = [(c, x) for c, x in numeric if c not in pixels]

    def find(known: set[float]) -> dict[str, list[float]]:
        return {c.name: placeholders_in(x, known, bool(c.currency)) for c, x in numeric}

    proven = {value for values in find(set()).values() for value in values}
    return find(proven) if proven else {}


def _dotted_labels(column: Column) -> dict[str, str]:
    """Those that differ from another only by a final dot, each with that other."""
    if column.kind != "category" or column.declared:
        return {}
    labels = {label_key(each): each for each in column.labels()}
    return {
        labels[key]: labels[key[:-1]] for key in labels if key[-1:] == "." and key[:-1] in labels
    }


def _renamed(block: str, names: dict[str, str]) -> str:
    cells = block.split(BETWEEN)
    new = {cell: names.get(label_key(cell), cell) for cell in set(cells)}
    return BETWEEN.join(map(new.__getitem__, cells))
