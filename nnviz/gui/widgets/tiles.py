"""Small pictures of one size, laid out in rows: feature maps, or kernels."""

from math import ceil
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF

from nnviz.gui.widgets import heat_maps, theme
from nnviz.gui.widgets.plot_items import Picture
from nnviz.gui.widgets.plots import Surface, tiled


class Tiles:
    """`count` pictures of `shape` pixels, each drawn `side` high, at the top middle of a room."""

    def __init__(
        self,
        surface: Surface,
        room: QRectF,
        shape: tuple[int, ...],
        count: int,
        columns: int,
        side: int,
    ) -> None:
        self.count, self.columns, self.side, self._shape = count, columns, side, shape[:2]
        self._size, self._gap = _size(shape, side), gap(side)
        self._pitch = down, across = tuple(length + self._gap for length in self._size)
        area = QRectF(0, round(room.top()), columns * across, ceil(count / columns) * down)
        area.moveLeft(round(room.center().x() - area.width() / 2))
        self.area = area.translated(0, self._gap)
        self.picture = surface.place(Picture(self.area.adjusted(-self._gap, -self._gap, 0, 0)))
        self._rows, self._columns = (
            ((np.arange(length) + 0.5) * pixels / length).astype(int)
            for length, pixels in zip(self._size, self._shape, strict=True)
        )

    @classmethod
    def filling(
        cls,
        surface: Surface,
        room: QRectF,
        shape: tuple[int, ...],
        count: int,
        least: int,
        foot: int = 0,
    ) -> Self:
        """As large as lets all fit. If that is less than `least`, only the first are shown.

        They then leave a `foot` free, for a word on the others.
        """
        most = min(room.height(), room.width() * shape[0] / shape[1])
        for side in sides(shape[0], int(most), least):
            down, across = (length + gap(side) for length in _size(shape, side))
            rows, columns = (max(int(n), 1) for n in (room.height() / down, room.width() / across))
            if rows * columns >= count:
                break
        else:
            rows = max(int((room.height() - foot) / down), 1)
        count = min(count, rows * columns)
        return cls(surface, room, shape, count, ceil(count / ceil(count / columns)), side)

    def show(self, pictures: NDArray[np.uint8], frame: str) -> None:
        """RGBA pixels for each tile, and the color of the lines around them."""
        colors = np.ascontiguousarray(pictures).view(np.uint32)
        sized = colors.take(self._columns, axis=2).take(self._rows, axis=1)
        grid, line = tiled(sized.view(np.uint8), self.columns, self._gap, frame), self._gap
        framed = np.empty((len(grid) + line, grid.shape[1] + line, 4), np.uint8)
        framed[:line] = framed[:, :line] = heat_maps.rgba(frame)
        framed[line:, line:] = grid
        if missing := -self.count % self.columns:
            down, across = self._pitch
            framed[-down:, -missing * across :] = heat_maps.rgba(theme.colors.card)
        self.picture.show_pixels(framed)

    def locate(self, point: QPointF) -> tuple[int, int, int] | None:
        """The tile under a point, and the row and column in it. A gap counts as its rim."""
        row, y = divmod(int((point.y() - self.area.top()) // 1), self._pitch[0])
        column, x = divmod(int((point.x() - self.area.left()) // 1), self._pitch[1])
        tile = row * self.columns + column
        if not (0 <= column < self.columns and 0 <= tile < self.count):
            return None
        y, x = min(y, self._size[0] - 1), min(x, self._size[1] - 1)
        return tile, int(self._rows[y]), int(self._columns[x])

    def area_of(self, tile: int, pixel: tuple[int, int] | None = None) -> QRectF | None:
        if tile >= self.count:
            return None
        (row, column), (height, width) = divmod(tile, self.columns), self._size
        area = QRectF(column * self._pitch[1], row * self._pitch[0], width, height)
        if pixel:
            down, across = height / self._shape[0], width / self._shape[1]
            area = QRectF(area.x() + pixel[1] * across, area.y() + pixel[0] * down, across, down)
        return area.translated(self.area.topLeft())


def gap(side: int) -> int:
    return 1 if side < 40 else 2


def sides(pixels: int, most: int, least: int) -> list[int]:
    """The heights to try, largest first. A tiny picture looks right only at a whole multiple."""
    step = pixels if pixels < 8 else 1
    most = max(min(most - gap(most), max(160, pixels)) // step * step, 1)
    return list(range(most, min(least, most) - 1, -step))


def _size(shape: tuple[int, ...], side: int) -> tuple[int, ...]:
    return side, max(round(side * shape[1] / shape[0]), 1)
