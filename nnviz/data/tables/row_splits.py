"""Which rows of a table are for training, for validation and for testing."""

from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.data.dataset import DataOptions
from nnviz.data.splitting import USUAL_SHARE, by_parts, hold_out, part_named
from nnviz.data.tables.spelling import is_gap
from nnviz.data.tables.table import NAMES_THE_SPLIT, Column, Table
from nnviz.engine.arrays import Indices
from nnviz.errors import InputError, counted, listing, some


def _named_parts(column: Column, known: NDArray[np.bool_]) -> NDArray[np.str_]:
    """Rows that name no split are for training."""
    parts = {
        cell: "train" if is_gap(cell) else part_named(cell)
        for cell in dict.fromkeys(column.cells())
    }
    if odd := [repr(cell[:30]) for cell, part in parts.items() if part is None]:
        raise InputError(
            f"{column.name} names each row's split, but also holds {some(odd)}. "
            "Write train, validation or test there."
        )
    return np.array([parts[cell] for cell in compress(column.cells(), known)])


def divided(
    table: Table,
    target: Column,
    y: NDArray[Any],
    known: NDArray[np.bool_],
    options: DataOptions,
    needs_test: bool,
) -> tuple[tuple[Indices, Indices, Indices], list[str]]:
    """The training, validation and test rows among those that have a target, and notes on them."""
    namers = [c for c in table.columns if c.identifier == NAMES_THE_SPLIT and c is not target]
    if namers and options.test_fraction is None:
        rows = by_parts(_named_parts(namers[0], known), needs_test)
        if len(rows[0]) and (len(rows[2]) or not needs_test):
            train, validation, test = map(len, rows)
            uses = [f"{counted(train + test * (not needs_test), 'row')} for training"]
            uses += [f"{validation:,} for validation"] * bool(validation)
            uses += [f"{test:,} for testing"] * needs_test
            return rows, [f"By the column {namers[0].name}: {listing(uses, 'and')}."]
    fraction, random = options.test_fraction or USUAL_SHARE, np.random.default_rng(options.seed)
    train_rows, test_rows = (
        part.stored for part in hold_out(np.arange(len(y)), y, fraction, random)
    )
    return (train_rows, np.zeros(0, int), test_rows), []
