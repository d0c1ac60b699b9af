"""The landscape from above."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from PySide6.QtCore import QPointF

from nnviz.engine.arrays import Vector
from nnviz.explain.analysis.landscape import Landscape
from nnviz.explain.numbers import number_text
from nnviz.explain.symbols.terms import words
from nnviz.gui.panels.landscape.paths import Line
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
        self.lines: dict[str, tuple[Curve, Curve, Dots]] = {}
        """By their color: a rim, the line, and its dot."""
        self._start = Dots(self.box, 8, theme.pen(theme.colors.path), theme.colors.card)
        self.frame.setContentsMargins(0, 17, 4, 0)
        self.reading = self.place(Caption(56, 12, anchor=0))
        self.pointed.connect(self._read)

    def show_landscape(self, landscape: Landscape, names: tuple[str, str]) -> None:
        self.landscape = landscape
        self.bottom.name(names[0])
        self.left.name(names[1])
        middle = landscape.center + landscape.shift
        low, high = middle - landscape.reach, middle + landscape.reach
        self.show_range((low[0], high[0]), (low[1], high[1]))
        self.picture.show_pixels(contour_picture(landscape.losses)[::-1])

    def show_lines(self, lines: Sequence[Line], shift: Vector) -> None:
        if list(self.lines) != [line.color for line in lines]:
            for item in chain(*self.lines.values()):
                self.removeItem(item)
            card = theme.colors.card
            self.lines = {
                color: (
                    Curve(self.box, card, 3.6),
                    Curve(self.box, color, 1.8),
                    Dots(self.box, 12, theme.pen(card), color),
                )
                for _, _, color in lines
            }
        for line, (rim, curve, dot) in zip(lines, self.lines.values(), strict=True):
            path = line.points[:, :2] + shift
            rim.show_points(*path.T)
            curve.show_points(*path.T)
            dot.show_points(*path[[line.dot]].T)
        self._start.show_points(*path[:1].T)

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
