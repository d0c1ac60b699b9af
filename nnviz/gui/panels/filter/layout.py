"""Where the parts of the close-up stand, as fully as there is room for."""

from itertools import product
from typing import NamedTuple

from PySide6.QtCore import QRectF

from nnviz.gui.widgets.grids import cell_box

CAPTION, SIGN, LINE, LEDGER = 16, 17, 19, 116
LEAST_CELL, MOST_CELL = (30, 14), (46, 36)
"""The width and the height of a cell that holds a number."""
LEAST_MAP, GOOD_MAP, COLORS_ONLY = 64, 130, 84

Size = tuple[float, float]


class Layout(NamedTuple):
    source: QRectF
    patch: QRectF
    kernel: QRectF
    """Empty for pooling."""
    entries: list[QRectF]
    """A box for each line of the calculation."""
    result: QRectF
    is_column: bool
    """Whether the calculation stands before the result, or else in a line below all."""
    width: float


def lay_out(width: float, height: float, size: int, grids: int, lines: int) -> Layout:
    """Short of room, the calculation goes below; then the patch's numbers go, then the kernel's."""
    for numbered, is_column in product(range(grids, -1, -1), (True, False)):
        tall = max(height - CAPTION - (0 if is_column else LINE + 2), 8)
        room = width - 2 - (grids + 1 + is_column) * SIGN - LEDGER * is_column
        if sizes := _sizes(room, tall, size, grids, numbered):
            break
    sizes = sizes or [(max(min(room / (grids + 2), tall), 8),) * 2] * (grids + 2)
    if is_column:
        sizes.insert(-1, (LEDGER, min(lines * (LINE + 3), tall)))
    used, tallest = sum(w for w, _ in sizes), max(h for _, h in sizes)
    gap = min((width - 2 - used) / (len(sizes) - 1), 2 * SIGN)
    x, boxes = (width - used - gap * (len(sizes) - 1)) / 2, []
    for w, h in sizes:
        boxes.append(QRectF(round(x), round((tall - h) / 2) + 1, w // 1, h // 1))
        x += w + gap
    if is_column:
        entries = [cell_box(boxes[-2], (lines, 1), i, 0) for i in range(lines)]
    else:
        line = QRectF(0, (tall + tallest) / 2 + CAPTION + 2, min(width, lines * LEDGER), LINE)
        line.moveLeft((width - line.width()) / 2)
        entries = [cell_box(line, (1, lines), 0, i) for i in range(lines)]
    kernel = boxes[2] if grids > 1 else QRectF()
    return Layout(boxes[0], boxes[1], kernel, entries, boxes[-1], is_column, width)


def _sizes(width: float, height: float, size: int, grids: int, numbered: int) -> list[Size] | None:
    """Of a map, the grids and a map, if they fit with numbers in the last `numbered` grids."""
    least = min(LEAST_MAP, height)
    if not numbered:
        side = min(width / (grids + 2), height)
        return [(side, side)] * (grids + 2) if side >= least else None
    plain = min(height, COLORS_ONLY)
    width -= (grids - numbered) * plain
    side = min((width - numbered * size * LEAST_CELL[0]) / 2, height, max(width / 4, GOOD_MAP))
    if side < least or height < size * LEAST_CELL[1]:
        return None
    across = max(min((width - 2 * side) // (numbered * size), MOST_CELL[0]), LEAST_CELL[0])
    cells = size * across, size * min(height // size, MOST_CELL[1], across)
    return [(side, side), *[(plain, plain)] * (grids - numbered), *[cells] * numbered, (side, side)]


def fitted(box: QRectF, shape: tuple[int, ...]) -> QRectF:
    """The part of a square that a map fills, so that its pixels are square too."""
    pitch = box.width() / max(shape)
    result = QRectF(0, 0, pitch * shape[1], pitch * shape[0])
    result.moveCenter(box.center())
    return result
