"""Rectangles in rows and columns."""

from PySide6.QtCore import QPointF, QRectF, Qt

ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
}
"""The rows and the columns by which each key moves."""


def cell_box(grid: QRectF, shape: tuple[int, ...], row: int, column: int, span: int = 1) -> QRectF:
    across, down = grid.width() / shape[1], grid.height() / shape[0]
    return QRectF(grid.x() + column * across, grid.y() + row * down, span * across, span * down)


def cell_at(point: QPointF, grid: QRectF, shape: tuple[int, ...]) -> tuple[float, float] | None:
    """The row and the column under the point, with their fractions."""
    down, across = point.y() - grid.y(), point.x() - grid.x()
    if 0 <= down < grid.height() and 0 <= across < grid.width():
        return down / grid.height() * shape[0], across / grid.width() * shape[1]
    return None
