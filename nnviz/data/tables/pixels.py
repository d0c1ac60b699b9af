"""A table with a column for each of 28 × 28 pixels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nnviz.data.handwriting.strokes import SIDE
from nnviz.data.inputs import Pictures
from nnviz.data.tables.table import Column, Table
from nnviz.errors import InputError

PIXELS = SIDE * SIDE


def as_pixels(columns: Sequence[Column]) -> NDArray[np.uint8] | None:
    """If they are 784 numbers a row, from 0 to 255 or from 0 to 1."""
    numbers = [column.numbers for column in columns if column.numbers is not None]
    if not len(numbers) == len(columns) == PIXELS:
        return None
    brightest = max(each.max() for each in numbers)
    if not all(each.min() >= 0 for each in numbers) or brightest > 255:
        return None
    scale = 255 if brightest <= 1 else 1
    return np.column_stack([(scale * each).round().astype(np.uint8) for each in numbers])


def pixel_columns(table: Table) -> tuple[list[Column], list[Column]] | None:
    """The pixels, and the one or two columns before or after them: a label, and a row number."""
    columns, spare = list(table.columns), len(table.columns) - PIXELS
    if not 0 <= spare <= 2:
        return None

    def oddness(start: int) -> tuple[bool, int, float]:
        """Pixels are named alike, and the first and the last lie in corners, which are dark."""
        own = columns[start : start + PIXELS]
        names = {"".join(filter(str.isalpha, column.name)) for column in own}
        ends = own[0].mean, own[-1].mean
        return any(c.numbers is None for c in own), len(names), sum(end or 0 for end in ends)

    start = min(range(spare, -1, -1), key=oddness)
    return columns[start : start + PIXELS], columns[:start] + columns[start + PIXELS :]


def pictures_in(table: Table, pictures: Pictures) -> tuple[NDArray[np.uint8], list[Column]]:
    """For a network that takes such pictures. Also returns the other columns."""
    found = pixel_columns(table) if pictures.image_shape == (SIDE, SIDE) else None
    if found is None or (pixels := as_pixels(found[0])) is None:
        raise InputError(
            f"The network takes pictures, and {table.name} has none. A table can hold gray ones of "
            f"{SIDE} × {SIDE} pixels, in {PIXELS} columns from 0 to 255."
        )
    return pixels, found[1]
