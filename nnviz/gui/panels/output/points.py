"""Output views in which each data point is a dot that can be clicked."""

from math import isqrt
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QResizeEvent

from nnviz.data.dataset import Dataset, Origin, Split
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.explain.probe import Probe, affordable_points, extent, grid, is_plottable, predict
from nnviz.gui.widgets import heat_maps, theme
from nnviz.gui.widgets.plots import Picture, Plot, curve

MOST_DOTS = 1200
"""Of each split."""
SHAPES = ("o", "o", "s", "p", "t1", "d", "t", "h", "t2", "t3")
"""From the third class on, color isn't all that tells them apart."""
REACH = 14
"""How many pixels from a dot a click still takes it."""


class Dots(Plot):
    """Training points are filled, and test points are hollow."""

    hint = "● train   ○ test"
    moves = False
    """Whether training moves the dots. If not, they are drawn once and kept as a picture."""

    def __init__(self, data: Dataset) -> None:
        super().__init__()
        self.data = data
        self.splits: dict[Origin, Split] = {
            origin: split.first(MOST_DOTS)
            for origin, split in data.splits.items()
            if origin == "train" or not data.is_typed
        }
        if data.is_typed:
            self.hint = "Your points" + ", by their first output" * (data.outputs > 1)
        self.positions: dict[Origin, Matrix] = {}
        self._dots: dict[tuple[Origin, int], Any] = {}
        # One item for each look is many times faster than a look for each dot.
        for index in range(len(data.classes) or 1):
            color = theme.class_color(index) if data.classes else theme.colors.positive
            looks: dict[Origin, dict[str, Any]] = {
                "test": {
                    "size": 5.5,
                    "pen": pg.mkPen(color, width=1.3),
                    "brush": QColor(theme.colors.card),
                },
                "train": {"size": 8, "pen": pg.mkPen(theme.colors.card), "brush": QColor(color)},
            }
            for origin, look in looks.items():
                shape = SHAPES[index % len(SHAPES)]
                dots = pg.ScatterPlotItem(antialias=True, symbol=shape, **look)
                if not self.moves:
                    dots.setCacheMode(dots.CacheMode.DeviceCoordinateCache)
                self._dots[origin, index] = self.add(dots)
        ring = pg.mkPen(theme.colors.ink, width=2)
        self.ring = self.add(pg.ScatterPlotItem(size=16, pen=ring, brush=None, antialias=True))
        self.ring.setZValue(4)

    def put(self, origin: Origin, positions: Matrix) -> None:
        self.positions[origin] = positions
        y = self.splits[origin].y[: len(positions)]
        for index in range(len(self.data.classes) or 1):
            chosen = positions[y == index] if self.data.classes else positions
            self._dots[origin, index].setData(chosen[:, 0], chosen[:, 1])

    def mark(self, project: Project, probe: Probe | None) -> None:
        spot: Matrix = np.empty((0, 2))
        if probe and probe.origin != "drawing":
            spot = self.positions[probe.origin][probe.index : probe.index + 1]
        if not np.array_equal(self.ring.getData(), spot.T):
            self.ring.setData(spot[:, 0], spot[:, 1])

    def probe_at(self, position: QPointF) -> Probe | None:
        pixel = np.abs(self.box.viewPixelSize())
        distances = {
            origin: np.hypot(*((positions - self.to_data(position)) / pixel).T)
            for origin, positions in self.positions.items()
        }
        origin = min(distances, key=lambda each: distances[each].min(initial=np.inf))
        if distances[origin].min() > REACH:
            return None
        return Probe.of(self.data, origin, int(distances[origin].argmin()))


class Regions(Dots):
    """The class that each place of the plane is given; paler where the network is less sure."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        for side in ("left", "bottom"):
            self.plot.hideAxis(side)
        self.picture = self.add(Picture(smooth=True))
        self.picture.setZValue(-1)
        self.show_points(data)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:  # The plane stays square, or a circle would look like an ellipse.
            spare = (self.width() - self.height()) / 2
            across, down = max(spare, 0), max(-spare, 0)
            self.plot.layout.setContentsMargins(across, down, across, down)

    def suits(self, data: Dataset) -> bool:
        return is_plottable(data) and data.inputs == 2 and data.classes == self.data.classes

    def show_points(self, data: Dataset) -> None:
        self.data, (low, high) = data, extent(data)
        self.show_range((low, high), (low, high))
        self.picture.area = QRectF(low, high, high - low, low - high)
        for origin, split in data.splits.items():
            self.splits[origin] = split.first(MOST_DOTS)
            self.put(origin, self.splits[origin].x)

    def draw(self, project: Project) -> None:
        side = isqrt(affordable_points(project, 8**2, max(self.height() * 2 // 5, 110) ** 2))
        f = predict(project, grid(self.data, side)).clip(0, 1)
        if f.shape[1] == 1:
            winner, lead = (f[:, 0] > 0.5).astype(int), np.abs(2 * f[:, 0] - 1)
        else:
            ranked = np.sort(f, axis=1)
            winner, lead = f.argmax(axis=1), ranked[:, -1] - ranked[:, -2]
        blank = np.array(heat_maps.rgba(theme.colors.page), np.float32)
        full = [heat_maps.rgba(theme.class_color(index)) for index in range(len(self.data.classes))]
        tints = 0.52 * (np.array(full, np.float32) - blank)
        colors = blank + tints.take(winner, axis=0) * np.sqrt(lead)[:, None]
        self.picture.show_pixels(colors.astype(np.uint8).reshape(side, side, 4))


class Fit(Dots):
    """The curve f over the one input."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        self.bottom.name("x")
        self.left.name(data.target_name)
        self.curve = self.add(curve(theme.colors.negative, 2.6))
        self.curve.setZValue(3)
        self.show_range(extent(data), _span(data, 0.12))
        for origin, split in self.splits.items():
            self.put(origin, np.column_stack([split.x, split.y[:, 0]]))

    def draw(self, project: Project) -> None:
        x = grid(self.data, affordable_points(project, 40, 160))
        self.curve.setData(x[:, 0], predict(project, x)[:, 0].clip(*_span(self.data, 10)))


class PredictedAgainstTrue(Dots):
    """A perfect fit puts every point on the diagonal."""

    moves = True

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        unit = f" ({data.currency})" if data.currency else ""
        self.bottom.name(f"true {data.target_name}{unit}")
        self.left.name(f"predicted {data.target_name}{unit}")
        span = _span(data, 1.5 if data.is_typed else 0.04)
        self.show_range(span, span)
        self.add(curve(theme.colors.muted, 1)).setData(list(span), list(span))

    def draw(self, project: Project) -> None:
        count = affordable_points(project, 30, MOST_DOTS)
        for origin, split in self.splits.items():
            # A prediction that is off the chart stays at its edge.
            predicted = predict(project, split.x[:count])[:, 0].clip(*self.box.viewRange()[1])
            self.put(origin, np.column_stack([split.y[:count, 0], predicted]))


def _span(data: Dataset, margin: float) -> tuple[float, float]:
    y = np.concatenate([data.train.y[:, 0], data.test.y[:, 0]])
    room = margin * (float(np.ptp(y)) or 1)
    return float(y.min()) - room, float(y.max()) + room
