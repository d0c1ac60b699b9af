"""The landscape from above."""

import numpy as np
from PySide6.QtCore import QPointF

from nnviz.explain.analysis.landscape import Landscape
from nnviz.explain.numbers import number_text
from nnviz.explain.symbols.terms import words
from nnviz.gui.panels.landscape.shading import contour_picture
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.plot_items import Caption, Curve, Dots
from nnviz.gui.widgets.plots import Plot


class Contours(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Contours of the loss")
        self.landscape: Landscape | None = None
        self.picture = self.backdrop()
        self._lines = (
            Curve(self.box, theme.colors.card, 3.6),
            Curve(self.box, theme.colors.path, 1.8),
        )
        self._start = Dots(self.box, 8, theme.pen(theme.colors.path), theme.colors.card)
        self._now = Dots(self.box, 12, theme.pen(theme.colors.card), theme.colors.path)
        self.frame.setContentsMargins(0, 17, 4, 0)
        self.reading = self.place(Caption(56, 12, 14, anchor=0))
        self.pointed.connect(self._read)

    def show_landscape(self, landscape: Landscape, names: tuple[str, str]) -> None:
        self.landscape = landscape
        self.bottom.name(names[0])
        self.left.name(names[1])
        low, high = (
            landscape.center + landscape.shift + sign * landscape.reach for sign in (-1, 1)
        )
        self.show_range((low[0], high[0]), (low[1], high[1]))
        self.picture.show_pixels(contour_picture(landscape.losses)[::-1])
        path = landscape.path + landscape.shift
        for line in self._lines:
            line.show_points(*path.T)
        self._start.show_points(*path[:1].T)

    def mark(self, index: int) -> None:
        if self.landscape:
            self._now.show_points(
                *(self.landscape.path[index : index + 1] + self.landscape.shift).T
            )

    def place_at(self, point: QPointF | None) -> tuple[float, float] | None:
        is_inside = point is not None and self.box.sceneBoundingRect().contains(point)
        return self.to_data(point) if point is not None and is_inside else None

    def _read(self, point: QPointF | None) -> None:
        place, landscape = self.place_at(point), self.landscape
        if place is None or landscape is None:
            self.reading.saying(())
            return
        shares = (place - landscape.shift - landscape.center) / landscape.reach / 2 + 0.5
        column, row = np.round(shares * (len(landscape.losses) - 1)).astype(int)
        height = number_text(landscape.losses.item(row, column))
        self.reading.saying((words(f"{landscape.quantity} {height} near here"),))
