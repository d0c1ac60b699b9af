"""The landscape from above."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from nnviz.explain.analysis.landscape import Landscape
from nnviz.explain.formulas.terms import words
from nnviz.explain.numbers import number_text
from nnviz.gui.panels.landscape.shading import contour_picture
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.plots import Caption, Picture, Plot, curve


class Contours(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Contours of the loss")
        self.landscape: Landscape | None = None
        self.picture = self.add(Picture(smooth=True))
        self._lines = [
            self.add(curve(theme.colors.card, 3.6)),
            self.add(curve(theme.colors.path, 1.8)),
        ]
        self._start = self.add(
            pg.ScatterPlotItem(
                size=8, pen=theme.colors.path, brush=theme.colors.card, antialias=True
            )
        )
        self._now = self.add(
            pg.ScatterPlotItem(
                size=12, pen=theme.colors.card, brush=theme.colors.path, antialias=True
            )
        )
        self.reading = self.place(Caption(0, 0, 15, anchor=0))
        self.pointed.connect(self._read)

    def show_landscape(self, landscape: Landscape, names: tuple[str, str]) -> None:
        self.landscape = landscape
        self.bottom.name(names[0])
        self.left.name(names[1])
        low, high = (
            landscape.center + landscape.shift + sign * landscape.reach for sign in (-1, 1)
        )
        self.show_range((low[0], high[0]), (low[1], high[1]))
        self.picture.area = QRectF(QPointF(*low), QPointF(*high))
        self.picture.show_pixels(contour_picture(landscape.losses))
        path = landscape.path + landscape.shift
        for line in self._lines:
            line.setData(*path.T)
        self._start.setData(*path[:1].T)

    def mark(self, index: int) -> None:
        if self.landscape:
            self._now.setData(*(self.landscape.path[index : index + 1] + self.landscape.shift).T)

    def place_at(self, point: QPointF | None) -> tuple[float, float] | None:
        place = None if point is None else self.to_data(point)
        return place if place and self.picture.area.contains(*place) else None

    def _read(self, point: QPointF | None) -> None:
        place, landscape = self.place_at(point), self.landscape
        if place is None or landscape is None:
            self.reading.saying(())
            return
        shares = (place - landscape.shift - landscape.center) / landscape.reach / 2 + 0.5
        column, row = np.round(shares * (len(landscape.losses) - 1)).astype(int)
        self.reading.setPos(self.left.width() + 8, 26)
        self.reading.saying(
            (words(f" loss {number_text(landscape.losses.item(row, column))} near here "),)
        )
