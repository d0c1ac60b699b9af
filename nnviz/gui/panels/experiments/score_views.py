"""A figure against one setting as a plot, and against two as a heat map."""

from math import ceil, inf

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from nnviz.data.dataset import Dataset
from nnviz.document.experiments.results import Group, Spread
from nnviz.document.project import Project
from nnviz.explain.analysis.comparisons import Grid
from nnviz.explain.analysis.summary import figure_name, figure_text, in_a_sentence
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.grids import cell_box
from nnviz.gui.widgets.plot_items import Curve, Dots
from nnviz.gui.widgets.plots import Plot, Surface

BELOW, LEAST_TICK = 38, 40


class ScorePlot(Plot):
    """Each run is a small dot, and each mean a large one with a standard deviation either way."""

    def __init__(self) -> None:
        super().__init__()
        self.left.setGrid(130)
        color, self._grid = theme.colors.positive, Grid((), [], {}, {})
        self.line, self._bars = Curve(self.box, color), Curve(self.box, color, 1.4, joined=False)
        self.runs = Dots(self.box, 5, theme.pen(theme.colors.muted), theme.colors.card)
        self.means = Dots(self.box, 10, theme.pen(theme.colors.card), color)
        self.resized.connect(self._write_ticks)

    def show_grid(self, grid: Grid, figure: str, data: Dataset) -> None:
        self._grid, ticks = grid, grid.ticks[0] if grid.ticks else [""]
        unit = 100 if figure.endswith("accuracy") else 1
        self.left.name(figure_name(figure) + " (%)" * (unit > 1))
        self.bottom.name(in_a_sentence(grid.names[0]) if grid.names else "")
        self._write_ticks()
        cells = sorted((sum(at), g) for at, g in grid.cells.items() if figure in g.spreads)
        runs = [
            (x + 0.07, v) for x, g in cells for r in g.runs if (v := getattr(r, figure)) is not None
        ]
        means = [(x, g.spreads[figure].mean, g.spreads[figure].deviation or 0) for x, g in cells]
        (x, mean, deviation), dots = np.reshape(means, (-1, 3)).T, np.reshape(runs, (-1, 2)).T
        ends = unit * np.column_stack([mean - deviation, mean + deviation]).ravel()
        self.runs.show_points(dots[0], unit * dots[1])
        self._bars.show_points(x.repeat(2), ends)
        for item in (self.line, self.means):
            item.show_points(x, unit * mean)
        heights = np.r_[ends, unit * dots[1]].clip(0) if len(x) else np.array([0, unit])
        # A run that has exploded would flatten all the others.
        low, high = heights.min(), min(heights.max(), 30 * np.median(heights) or inf)
        room = 0.08 * (high - low) or 0.05 * high or 1
        self.show_range((-0.5, len(ticks) - 0.5), (low - room, high + room))

    def _write_ticks(self) -> None:
        """Names that don't fit side by side take turns on two lines."""
        ticks = self._grid.ticks[0] if self._grid.ticks else [""]
        room = max(self.width() - 70, 1) / len(ticks)
        widest = max(typeset.line_width(text, theme.TYPE) for text in ticks)
        lines = 1 if widest + 4 <= room else 2
        every = ceil(min(widest, LEAST_TICK) / (lines * room))
        metrics, shown = QFontMetricsF(theme.font(theme.TYPE)), []
        for turn, i in enumerate(range(0, len(ticks), every)):
            to_an_end = 2 * room * min(i + 0.5, len(ticks) - i - 0.5) + 20
            most = min(lines * every * room - 4, to_an_end)
            text = metrics.elidedText(ticks[i], Qt.TextElideMode.ElideMiddle, most)
            shown.append((i, "\n" * (turn % lines) + text))
        self.bottom.setHeight(20 + 16 * lines)
        self.bottom.set_ticks([shown])

    def group_at(self, point: QPointF) -> Group[Project] | None:
        return self._grid.cells.get((round(self.to_data(point)[0]),)[: len(self._grid.names)])


class ScoreMap(Surface):
    """The stronger a cell's color, the better its figure."""

    def __init__(self) -> None:
        super().__init__()
        self._grid = Grid((), [], {}, {})
        self.cells: dict[tuple[int, ...], tuple[str, float | None]] = {}

    def show_grid(self, grid: Grid, figure: str, data: Dataset) -> None:
        means = {at: g.spreads[figure].mean for at, g in grid.cells.items() if g.is_whole}
        scores = np.array(list(means.values()))
        if not figure.endswith("accuracy"):  # So that one exploded loss doesn't take all colors.
            scores = -np.log(scores.clip(1e-12, 30 * np.median(scores) if len(scores) else 1))
        shares = (scores - scores.min(initial=inf)) / ((np.ptp(scores) if len(scores) else 0) or 1)
        self._grid, strengths = grid, dict(zip(means, shares.tolist(), strict=True))
        self.cells = {
            at: (figure_text(figure, Spread(means[at], None), data), strengths[at])
            if at in means
            else ("diverged" if group.count("diverged") else "", None)
            for at, group in grid.cells.items()
        }
        self.viewport().update()

    @property
    def _left(self) -> float:
        widest = max(typeset.line_width(text, theme.TYPE) for text in self._grid.ticks[1])
        return min(widest + 22, 0.4 * self.width())

    def box(self, column: int, row: int) -> QRectF:
        """Rows count from the bottom."""
        columns, rows = map(len, self._grid.ticks)
        area = QRectF(self._left, 0, self.width() - self._left, self.height() - BELOW)
        return cell_box(area, (rows, columns), rows - 1 - row, column)

    def group_at(self, point: QPointF) -> Group[Project] | None:
        return next(
            (g for at, g in self._grid.cells.items() if self.box(*at).contains(point)), None
        )

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if not self.cells:
            return
        for at, (text, strength) in self.cells.items():
            box = self.box(*at)
            fill = heat_maps.signed_color(0.08 + 0.92 * strength if strength is not None else 0)
            painter.fillRect(box.adjusted(1, 1, -1, -1), fill)
            if box.width() > typeset.line_width(text, theme.TYPE) and box.height() > 14:
                typeset.write(
                    painter, text, box, theme.TYPE, theme.text_on(fill), bold=strength == 1
                )
        (across, up), bottom = self._grid.ticks, self.height() - BELOW
        pitch = max(self.box(0, 0).width(), 34)
        widths = [pitch, *(typeset.line_width(text, theme.TYPE) for text in across), pitch]
        for i in range(0, len(across), int(34 // self.box(0, 0).width()) + 1):
            # A long name gets the room that its neighbors leave.
            room = max(2 * pitch - max(widths[i], widths[i + 2]) - 8, pitch + 8)
            place = QRectF(self.box(i, 0).center().x() - room / 2, bottom, room, 20)
            typeset.write(painter, across[i], place, color=theme.colors.ink)
        for i in range(0, len(up), int(14 // self.box(0, 0).height()) + 1):
            place = QRectF(16, self.box(0, i).center().y() - 8, self._left - 20, 16)
            typeset.write(painter, up[i], place, color=theme.colors.ink, anchor=1)
        first, second = (in_a_sentence(name) for name in self._grid.names)
        typeset.write(
            painter, first, QRectF(self._left, bottom + 18, self.width() - self._left, 20)
        )
        painter.rotate(-90)
        typeset.write(painter, second, QRectF(-bottom, 0, bottom, 16))
        painter.rotate(90)
