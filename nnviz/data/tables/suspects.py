"""What in a table is probably not meant as it stands: a row of sums, stand-ins, dotted labels."""

from dataclasses import replace

import numpy as np

from nnviz.data.tables.spelling import label_key
from nnviz.data.tables.table import BETWEEN, Column, Table, count_labels
from nnviz.errors import counted

STAND_INS = [
    sign * nines
    for nines in (99, 999, 9999, 99999, 999999, 99.9, 99.99, 999.9, 9999.9)
    for sign in (-1, 1)
]
OFFER = "Tidy up in the preview, or --tidy,"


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


def stand_in_of(column: Column) -> float | None:
    """A number of nines that lies far beyond all the others."""
    if column.numbers is None or column.identifier:
        return None
    present = column.numbers[~np.isnan(column.numbers)]
    for value in {present.min(), present.max()} & set(STAND_INS):
        others = present[present != value]
        if len(others) > 4 and (span := np.ptp(others)):
            is_impossible = value < 0 <= others.min()
            if np.abs(others - value).min() > (0 if is_impossible else 3 * span):
                return float(value)
    return None


def dotted_labels(column: Column) -> dict[str, str]:
    """Those that differ from another only by a final dot, each with that other."""
    if column.kind != "category":
        return {}
    labels = {label_key(each): each for each in count_labels(column.blocks)}
    return {
        labels[key]: labels[key[:-1]] for key in labels if key[-1:] == "." and key[:-1] in labels
    }


def suspicions(table: Table) -> list[str]:
    """Notes on all that `tidied_up` would change."""
    notes = []
    for column in table.columns:
        if (value := stand_in_of(column)) is not None:
            cells = counted(int(np.count_nonzero(column.numbers == value)), "cell")
            notes.append(
                f"{column.name} has {value:g} in {cells}, far from its other values. "
                f"If that stands for a gap, {OFFER} treats it as one."
            )
        for dotted, bare in list(dotted_labels(column).items())[:3]:
            notes.append(
                f"In {column.name}, {bare!r} and {dotted!r} may be one class. {OFFER} joins them."
            )
    return notes


def tidied_up(table: Table) -> Table:
    suspected, columns, notes = suspicions(table), [], []
    for column in table.columns:
        if (value := stand_in_of(column)) is not None:
            numbers = np.where(column.numbers == value, np.nan, np.asarray(column.numbers))
            column = replace(
                column, numbers=numbers, missing=int(np.isnan(numbers).sum()), stand_in=value
            )
            notes.append(f"In {column.name}, {value:g} is taken as a gap.")
        if dotted := {label_key(label): bare for label, bare in dotted_labels(column).items()}:
            blocks = (block.split(BETWEEN) for block in column.blocks)
            joined = [BETWEEN.join(dotted.get(label_key(c), c) for c in cells) for cells in blocks]
            column = replace(column, blocks=joined)
            notes.append(f"In {column.name}, a label's final dot is ignored.")
        columns.append(column)
    kept = (note for note in table.notes if note not in suspected)
    return replace(table, columns=tuple(columns), notes=(*kept, *notes))
