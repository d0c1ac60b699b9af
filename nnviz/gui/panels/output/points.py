"""Output views in which each data point is a dot that can be clicked."""

from functools import cache
from math import isqrt

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF

from nnviz.data.dataset import Dataset, Origin
from nnviz.data.split import Split
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix, Vector
from nnviz.explain.colors import Colors
from nnviz.explain.numbers import input_names
from nnviz.explain.probe import Probe, affordable_points, extent, grid, predict
from nnviz.explain.symbols.terms import words
from nnviz.gui.state.results import USUAL_THRESHOLD
from nnviz.gui.widgets import heat_maps, theme
from nnviz.gui.widgets.plot_items import CACHED, MOST_DOTS, REACH, SHAPES, Caption, Curve, Dots
from nnviz.gui.widgets.plots import Plot
from nnviz.gui.widgets.scale import Scale

KEYS = {"train": "● train", "validation": "◉ validation", "test": "○ test"}


class PointsPlot(Plot):
    """Training points are filled, validation points ringed, and test points hollow."""

    moves = False
    """Whether training moves the dots. If not, they are drawn once and kept as a picture."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.data = data = project.data
        self.splits = _drawn(project)
        self.hint = "  ".join(KEYS[origin] for origin in self.splits)
        if data.is_typed:
            self.hint = "Your points" + ", by their first output" * (data.outputs > 1)
        self.positions: dict[Origin, Matrix] = {}
        self._dots: dict[tuple[Origin, int], Dots] = {}
        for index in range(len(data.classes) or 1):
            color = theme.class_color(index) if data.classes else theme.colors.positive
            shape, card = SHAPES[index % len(SHAPES)], theme.colors.card
            self._dots["test", index] = Dots(self.box, 5.5, theme.pen(color, 1.3), card, shape)
            self._dots["validation", index] = Dots(
                self.box, 6.5, theme.pen(theme.colors.ink, 1.1), color, shape
            )
            self._dots["train", index] = Dots(self.box, 8, theme.pen(card), color, shape)
        self.ring = Dots(self.box, 16, theme.pen(theme.colors.ink, 2), None)
        for dots in () if self.moves else (*self._dots.values(), self.ring):
            dots.setCacheMode(CACHED)

    def put(self, origin: Origin, positions: Matrix) -> None:
        self.positions[origin] = positions
        y = self.splits[origin].y[: len(positions)]
        for index in range(len(self.data.classes) or 1):
            chosen = positions[y == index] if self.data.classes else self._on_chart(positions)
            self._dots[origin, index].show_points(chosen[:, 0], chosen[:, 1])

    def _on_chart(self, positions: Matrix) -> Matrix:
        low, high = self.box.viewRange()[1]
        return positions.compress((low <= positions[:, 1]) & (positions[:, 1] <= high), axis=0)

    def mark(self, probe: Probe | None) -> None:
        spot: Matrix = np.empty((0, 2))
        if probe and probe.origin != "drawing" and probe.origin in self.positions:
            spot = self._on_chart(self.positions[probe.origin][probe.index : probe.index + 1])
        self.ring.show_points(spot[:, 0], spot[:, 1])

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


class Regions(PointsPlot):
    """The class that each place of the plane is given; paler where the network is less sure."""

    threshold = USUAL_THRESHOLD

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        data = project.data
        self.frame.setContentsMargins(0, 3, 1, 0)
        for axis, name in zip((self.bottom, self.left), input_names(data), strict=True):
            axis.name_briefly(name)
        self.picture = self.backdrop()
        self.resized.connect(self.keep_square)
        self.show_points(project)

    def suits(self, project: Project) -> bool:
        data, origins = project.data, project.shown_splits.keys()
        is_alike = data.classes == self.data.classes and origins == self.splits.keys()
        return "regions" in data.views and is_alike

    def show_points(self, project: Project) -> None:
        self.data, self.splits, (low, high) = project.data, _drawn(project), extent(project.data)
        self.show_range((low, high), (low, high))
        for origin, split in self.splits.items():
            self.put(origin, split.x)

    def draw(self, project: Project, hurried: bool) -> None:
        side = isqrt(affordable_points(project, 6**2, (88 if hurried else 180) ** 2))
        f = predict(project, grid(self.data, side)).clip(0, 1)
        if f.shape[1] == 1:
            threshold = np.float64(self.threshold)
            winner = f[:, 0] > threshold
            room = np.where(winner, 1 - threshold, threshold)
            lead = np.abs(f[:, 0] - threshold) / np.maximum(room, 1e-12)
        else:
            ranked = np.sort(f, axis=1)
            winner, lead = f.argmax(axis=1), ranked[:, -1] - ranked[:, -2]
        shades = self._shades().view(np.uint32).take(winner * 256 + (255 * lead).astype(int))
        self.picture.show_pixels(shades.reshape(side, side, 1).view(np.uint8))

    def explain(self, scale: Scale) -> None:
        shades, classes = self._shades(), self.data.classes
        if len(classes) == 2:
            both = np.vstack([shades[0, ::-1], shades[1]])[None]
            scale.show_colors(both, *(f"100% {name}" for name in classes))
        else:
            scale.show_colors(shades, "a tie", "100% sure")

    def _shades(self) -> NDArray[np.uint8]:
        return _shades(theme.colors, len(self.data.classes))


@cache
def _shades(colors: Colors, classes: int) -> NDArray[np.uint8]:
    """RGBA for each class, and for each of 256 leads over the runner-up."""
    blank = np.array(heat_maps.rgba(colors.page))
    tints = 0.52 * (
        np.array([heat_maps.rgba(theme.class_color(i)) for i in range(classes)]) - blank
    )
    return np.asarray(blank + tints[:, None] * np.sqrt(np.linspace(0, 1, 256))[:, None], np.uint8)


class Regression(PointsPlot):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.frame.setContentsMargins(0, 18, 12, 0)
        self.beyond = self.place(Caption(58, 13, color=theme.colors.refusal, anchor=0))

    def count_beyond(self, predictions: Vector) -> None:
        low, high = self.box.viewRange()[1]
        sides = {"▲ {:,}": predictions > high, "▼ {:,}": predictions < low}
        counts = [text.format(each.sum()) for text, each in sides.items() if each.any()]
        self.beyond.saying((words(f"{' '.join(counts)} off the chart"),) if counts else ())


class Fit(Regression):
    """The curve f over the one input."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        data = project.data
        self.bottom.name("x")
        self.left.name(data.target.name)
        self.line = Curve(self.box, theme.colors.negative, 2.6)
        self.line.setZValue(2)
        self.show_range(extent(data), _span(data, 0.12))
        for origin, split in self.splits.items():
            self.put(origin, np.column_stack([split.x, split.y[:, 0]]))

    def draw(self, project: Project, hurried: bool) -> None:
        x = grid(self.data, affordable_points(project, 40, 160))
        f = predict(project, x)[:, 0]
        self.line.show_points(x[:, 0], f)
        self.count_beyond(np.interp(self.splits["train"].x[:, 0], x[:, 0], f))


class PredictedAgainstTrue(Regression):
    """A perfect fit puts every point on the diagonal."""

    moves = True

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        data = project.data
        unit = f" ({data.target.currency})" if data.target.currency else ""
        name, made = data.target.name, "predicted"
        if data.target.reconstructs:
            name, made = input_names(data)[0], "reconstructed"
        self.bottom.name(f"true {name}{unit}")
        self.left.name(f"{made} {name}{unit}")
        span = _span(data, 1.5 if data.is_typed else 0.04)
        self.show_range(span, span)
        Curve(self.box, theme.colors.muted, 1).show_points(span, span)

    def draw(self, project: Project, hurried: bool) -> None:
        count = affordable_points(project, 30, MOST_DOTS)
        for origin, split in self.splits.items():
            predicted = predict(project, split.x[:count])[:, 0]
            self.put(origin, np.column_stack([split.y[:count, 0], predicted]))
        self.count_beyond(np.concatenate([each[:, 1] for each in self.positions.values()]))


def _drawn(project: Project) -> dict[Origin, Split]:
    return {origin: split.first(MOST_DOTS) for origin, split in project.shown_splits.items()}


def _span(data: Dataset, margin: float) -> tuple[float, float]:
    y = np.concatenate([split.y[:, 0] for split in data.splits.values()])
    room = margin * (float(np.ptp(y)) or 1)
    return float(y.min()) - room, float(y.max()) + room
