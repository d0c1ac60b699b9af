"""A line chart with named axes, a legend, and the value under the pointer."""

from collections.abc import Sequence
from math import ceil, floor
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from nnviz.engine.arrays import Vector
from nnviz.explain.analysis.charts import Chart
from nnviz.explain.formulas.terms import Formula, formula, words
from nnviz.explain.numbers import number_text
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.plots import Caption, Plot, curve

SMALLEST, LARGEST = 1e-12, 1e30
"""Values are drawn within these bounds, the first of which is for a log scale."""


class ChartPlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.left.setGrid(130)
        self.plot.layout.setContentsMargins(0, 17, 12, 0)
        self.chart = Chart("", "", [])
        self.curves: list[Any] = []
        self._legend: list[Caption] = []
        self._colors: Sequence[str] = ()
        self._dots = self.add(
            pg.ScatterPlotItem(size=8, pen=None, brush=theme.colors.ink, antialias=True)
        )
        self._spot = self.add(
            pg.ScatterPlotItem(size=9, pen=theme.colors.ink, brush=None, antialias=True)
        )
        self.reading = self.place(Caption(0, 0, 15, anchor=0))
        self.reading.setZValue(5)
        self._pointer: QPointF | None = None
        self.pointed.connect(self._read)
        self.resized.connect(self._place_legend)

    def show_chart(self, chart: Chart, colors: Sequence[str] = ()) -> None:
        colors = colors or theme.colors.series
        if (chart.x_name, chart.y_name) != (self.chart.x_name, self.chart.y_name):
            self.bottom.name(chart.x_name)
            self.left.name(chart.y_name)
        self.chart, count = chart, len(chart.series)
        if len(self.curves) != count or list(colors[:count]) != self._colors:
            self._make_lines(list(colors[:count]))
        for item, caption, series in zip(self.curves, self._legend, chart.series, strict=True):
            item.setData(*decimated(series.x, self._height(series.y), self.width() // 3))
            caption.saying(formula(words("— "), series.name) if series.name else ())
        self._place_legend()
        xs = np.concatenate([np.empty(0), *(series.x for series in chart.series)])
        ys = np.concatenate([np.empty(0), *(self._height(series.y) for series in chart.series)])
        self._dots.setData(*((xs, ys) if chart.dots else ((), ())))
        self._fit(xs, ys)
        if self._pointer is not None:
            self._read(self._pointer)

    def _height(self, y: Vector) -> Vector:
        bounded = np.nan_to_num(y, nan=LARGEST).clip(SMALLEST if self.chart.log else 0, LARGEST)
        return np.log10(bounded) if self.chart.log else bounded

    def _make_lines(self, colors: list[str]) -> None:
        for item in self.curves:
            self.box.removeItem(item)
        for caption in self._legend:
            self.removeItem(caption)
        self._colors = colors
        self.curves = [self.add(curve(color, 1.8 if len(colors) < 6 else 1.4)) for color in colors]
        self._legend = [Caption(0, 0, 14, color, anchor=1) for color in colors]
        for caption in self._legend:
            self.addItem(caption)

    def _place_legend(self) -> None:
        """In a row above the lines if there is room, and otherwise one below the other."""
        widths = [caption.boundingRect().width() + 4 for caption in self._legend]
        in_a_row, right = sum(widths) < self.width() - 20, self.width() - 12
        for i, caption in enumerate(self._legend):
            caption.setPos(
                *((right - sum(widths[i + 1 :]), 13) if in_a_row else (right, 46 + 15 * i))
            )

    def _fit(self, xs: Vector, ys: Vector) -> None:
        left, right = (float(xs.min()), float(xs.max())) if len(xs) else (0, 0)
        x_range = left, right if right > left else left + 1
        ticks = None
        if self.chart.dots:
            x_range, ticks = (
                (left - 0.4, right + 0.4),
                [[(x, f"{x:.0f}") for x in xs[:: len(xs) // 8 + 1]]],
            )
        self.bottom.set_ticks(ticks)
        if self.chart.log:
            low, high = (floor(ys.min()), ceil(ys.max() + 0.01)) if len(ys) else (-1, 0)
            powers = range(high, low - 1, -((high - low) // 5 + 1))
            self.left.set_ticks([[(power, number_text(10.0**power, 1)) for power in powers]])
            self.show_range(x_range, (low - 0.09 * (high - low), high + 0.09 * (high - low)))
        else:
            top = float(ys.max(initial=0)) or 1
            self.left.set_ticks(None)
            self.show_range(x_range, (-0.012 * top, 1.05 * top))

    def _read(self, pointer: QPointF | None) -> None:
        """Mark the point of the chart that is nearest to the pointer."""
        self._pointer, text = pointer, formula()
        spot: tuple[Vector, Vector] = np.empty(0), np.empty(0)
        drawn = [series for series in self.chart.series if len(series.x)]
        if pointer is not None and drawn:
            x, y = self.to_data(pointer)
            across, up = np.abs(self.box.viewPixelSize())
            offs = [
                np.hypot(3 * (each.x - x) / across, (self._height(each.y) - y) / up)
                for each in drawn
            ]
            nearest = min(range(len(drawn)), key=lambda i: offs[i].min())
            name, xs, ys = drawn[nearest]
            at = int(offs[nearest].argmin())
            spot = xs[at : at + 1], self._height(ys[at : at + 1])
            where = f"{self.chart.x_name.split(',')[0]} {number_text(xs[at], 4)}"
            text = formula(
                name,
                words(f"{': ' if name else ''}{number_text(ys[at])} at {where}"),
                self.note_at(pointer),
            )
            self.reading.setPos(self.left.width() + 6, 31)
        self._spot.setData(*spot)
        self.reading.saying(text)

    def note_at(self, pointer: QPointF) -> Formula:
        return ()


def decimated(x: Vector, y: Vector, bins: int) -> tuple[Vector, Vector]:
    """Keep both ends, and the lowest and the highest point of each bin, so that spikes stay."""
    size = -(-len(x) // max(bins, 1))
    if size <= 2:
        return x, y
    blocks = np.pad(y, (0, -len(y) % size), mode="edge").reshape(-1, size)
    starts = np.arange(len(blocks)) * size
    lows, highs = starts + blocks.argmin(axis=1), starts + blocks.argmax(axis=1)
    kept = np.zeros(len(y), bool)  # The first np.unique would stall a frame on an import.
    kept[np.r_[0, lows, highs, -1]] = True
    return x[kept], y[kept]
