"""A line chart with named axes, a legend, and the value under the pointer."""

from collections.abc import Sequence
from math import ceil, floor, log10

import numpy as np
from PySide6.QtCore import QPointF

from nnviz.document.curves import outline
from nnviz.engine.arrays import Vector
from nnviz.explain.analysis.charts import Chart
from nnviz.explain.numbers import number_text, round_up, tick_text
from nnviz.explain.symbols.terms import Face, Formula, formula, words
from nnviz.gui.state.shown import Shown
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.plot_items import Band, Caption, Curve, Dots, LegendEntry
from nnviz.gui.widgets.plots import Plot

SMALLEST, LARGEST = 1e-12, 1e100
"""A log scale starts no lower than the first, and a plain one ends no higher than the second."""
LINE, TYPE = 16, theme.FORMULA_TYPE


class ChartPlot(Plot):
    """Its ranges move in steps, so that most frames repaint the lines alone."""

    def __init__(self) -> None:
        super().__init__()
        self.left.setGrid(130)
        self.chart = Chart("", "", [])
        self.curves: list[Curve] = []
        self.bands: list[Band] = []
        self.legend: list[Caption] = []
        self._shown = Shown()
        self._dots = Dots(self.box, 8, theme.pen(theme.colors.card), theme.colors.ink)
        self._spot = Dots(self.box, 9, theme.pen(theme.colors.ink), None)
        self.reading = self.place(Caption(2, LINE - 2, TYPE, anchor=0))
        self._pointer: QPointF | None = None
        self.pointed.connect(self._read)
        self.resized.connect(self._place_legend)

    def show_chart(self, chart: Chart, colors: Sequence[str] = ()) -> None:
        self.chart, colors = chart, (colors or theme.colors.series)[: len(chart.series)]
        if self._shown.differs("names", chart.x_name, chart.y_name):
            self.bottom.name(chart.x_name)
            self.left.name(chart.y_name)
        if self._shown.differs("lines", colors, [(s.name, s.faint) for s in chart.series]):
            self._make_lines(colors)
        lines = [(series.x, self._height(series.y)) for series in chart.series]
        rims = [(s.x, self._height(y), False) for s in chart.series for y in s.band or ()]
        self._fit([(*line, s.faint) for line, s in zip(lines, chart.series, strict=True)] + rims)
        left, right = self.box.viewRange()[0]
        for curve, (x, y) in zip(self.curves, lines, strict=True):
            kept = outline(x, y, 2 * (right - left) / self.width())
            curve.show_points(x[kept], y[kept])
        for band, series in zip(self.bands, chart.series, strict=True):
            if series.band:
                low, high = map(self._height, series.band)
                band.show_points(np.r_[series.x, series.x[::-1]], np.r_[low, high[::-1]])
            elif len(band.points):
                band.show_points([], [])
        self._dots.show_points(*(np.hstack(lines) if chart.dots else ([], [])))
        if self._pointer is not None:
            self._read(self._pointer)

    def _height(self, y: Vector) -> Vector:
        y = np.asarray(y, np.float64)
        if self.chart.log:
            return np.log10(np.fmax(np.fmin(y, 1e300), SMALLEST))
        return np.fmin(y, LARGEST)

    def _make_lines(self, colors: Sequence[str]) -> None:
        for item in (*self.curves, *self.bands, *self.legend):
            self.removeItem(item)
        self.curves, self.bands, self.legend = [], [], []
        for series, color in zip(self.chart.series, colors, strict=True):
            width = 1 if series.faint else 1.8 if len(colors) < 7 else 1.4
            self.bands.append(Band(self.box, color))
            self.bands[-1].setZValue(-1)
            self.curves.append(Curve(self.box, color, width))
            self.curves[-1].setZValue(-series.faint)
            self.curves[-1].setOpacity(0.65 if series.faint else 1)
            self.legend.append(LegendEntry(0, 0, TYPE, color, anchor=0))
            self.addItem(self.legend[-1])
        self._place_legend()

    def _place_legend(self) -> None:
        """In rows above the lines, which make room for it. Names are cut if it takes too much."""
        room = self.width() - 12
        for letters in (60, 36, 24, 16, 10):
            rows: list[list[Caption]] = [[]]
            for caption, series in zip(self.legend, self.chart.series, strict=True):
                caption.saying(_entry(series.name, letters))
                if rows[-1] and _width([*rows[-1], caption]) > room:
                    rows.append([])
                rows[-1].append(caption)
            if LINE * len(rows) < 0.4 * self.height() and max(map(_width, rows)) <= room:
                break
        for number, row in enumerate(rows, 1):
            for i, caption in enumerate(row):
                caption.setPos(room + 8 - _width(row[i:]), LINE * number - 2)
        self.frame.setContentsMargins(0, LINE * len(rows) + 2, 17, 0)

    def _fit(self, lines: list[tuple[Vector, Vector, bool]]) -> None:
        drawn = [(x[0], x[-1], y.min(), y.max(), faint) for x, y, faint in lines if len(x)]
        ends = np.array([each[:4] for each in drawn] or [(0, 0, 0, 0)])
        firm = ends[[not each[4] for each in drawn]] if drawn else ends
        left, right = ends[:, 0].min(), round_up(ends[:, 1].max())
        left = 0 if left == ends[:, 1].max() > 0 and not self.chart.dots else left  # One point.
        # A faint line is noisy, and gets a little room at most.
        lowest, highest = (firm if len(firm) else ends)[:, 2:].T
        low = max(ends[:, 2].min(), lowest.min() - 0.5)
        high = min(ends[:, 3].max(), highest.max() + (0.5 if self.chart.log else highest.max() / 4))
        across = up = None
        if self.chart.dots:
            left, right = left - 0.4, ends[:, 1].max() + 0.4
            across = [[(x, f"{x:.0f}") for x in lines[0][0][:: len(lines[0][0]) // 8 + 1]]]
        if self.chart.log:
            low, high = floor(3 * low - 0.05) / 3, ceil(3 * high + 0.05) / 3
            up = [_log_ticks(low, high, max(int(self.height() / 30), 3))]
        elif self.chart.from_zero or not high > low:
            low, high = 0, round_up(high)
        else:
            step = round_up((high - low) / 12)
            low, high = step * floor(low / step), step * ceil(high / step)
        pixel = (high - low) / max(self.height() - 70, 30)  # A label needs room beyond its tick.
        self.bottom.set_ticks(across)
        self.left.set_ticks(up)
        self.show_range(
            (float(left), float(right)), (low - (8 if up else 2) * pixel, high + 8 * pixel)
        )

    def _read(self, pointer: QPointF | None) -> None:
        """Mark the point that is nearest to the pointer. Its value takes the legend's place."""
        self._pointer, text = pointer, formula()
        drawn = [series for series in self.chart.series if len(series.x) and not series.faint]
        if pointer is not None and drawn:
            x, y = self.to_data(pointer)
            across, up = np.abs(self.box.viewPixelSize())
            offs = [
                np.hypot(3 * (each.x - x) / across, (self._height(each.y) - y) / up)
                for each in drawn
            ]
            nearest = min(range(len(drawn)), key=lambda i: offs[i].min())
            name, xs, ys, *_ = drawn[nearest]
            at = int(offs[nearest].argmin())
            self._spot.show_points(xs[at : at + 1], self._height(ys[at : at + 1]))
            where = f"{self.chart.x_name.split(',')[0]} {number_text(xs[at], 4)}"
            value = words(f"{': ' if name else ''}{number_text(ys[at])} at {where}")
            text = formula(_entry(name, 20)[1:], value, self.note_at(pointer))
        self._spot.setVisible(bool(text))
        for caption in self.legend:
            caption.setVisible(not text or caption.y() > LINE)
        self.reading.saying(text)

    def note_at(self, pointer: QPointF) -> Formula:
        return ()


def _entry(name: Formula, letters: int) -> Formula:
    short = (
        words(f"{term.source[: letters // 2]}…{term.source[-letters // 2 :]}")
        if term.face is Face.WORDS and len(term.source) > letters
        else term
        for term in name
    )
    return formula(words("— "), *short) if name else ()


def _width(captions: Sequence[Caption]) -> float:
    return sum(typeset.width(each.formula, TYPE) + 8 for each in captions if each.formula)


def _log_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    span = high - low
    steps = (1, 2, 5) if 3 * span <= most else (1, 3) if 2 * span <= most else (1,)
    every = ceil(span / most)
    powers = range(every * floor(low / every), ceil(high) + 1, every)
    ticks = ((power + log10(step), step * 10.0**power) for power in powers for step in steps)
    return [(at, tick_text(value)) for at, value in ticks if low - 0.04 <= at <= high + 0.04]
