"""For predicted numbers: how far off each one is."""

import numpy as np
from PySide6.QtCore import QPointF

from nnviz.data.dataset import Dataset
from nnviz.data.split import as_values
from nnviz.document.evaluation import Score, sample_rows
from nnviz.document.project import Project
from nnviz.engine.arrays import Indices, Matrix, Vector
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.numbers import input_names, round_up
from nnviz.explain.probe import Probe, affordable_points, predict
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import named, paragraph
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.plot_items import Band, Curve, Dots
from nnviz.gui.widgets.plots import Plot

MOST_DOTS, BINS, REACH, MOST_PICTURES = 1000, 25, 14, 32
ABOUT = "A residual is true − predicted. A good fit leaves a narrow band around 0, with no pattern."


class ResidualsPanel(Panel):
    name = "Residuals"
    places = (Place(Mode.RESULTS, Side.LEFT),)
    rest = 0.1

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        colors = theme.colors
        self.choice = self.add_choice("Target", 0)
        self.plot = named(Plot(), "Residuals against predictions")
        self.plot.left.name("residual")
        self.plot.pressed.connect(self._follow)
        self._zero = Curve(self.plot.box, colors.muted, 1)
        self.dots = Dots(self.plot.box, 6, theme.pen(colors.card, 0.7), colors.positive)
        self.ring = Dots(self.plot.box, 16, theme.pen(colors.ink, 2), None)
        self.histogram = named(Plot(), "Histogram of the residuals")
        self.histogram.left.name("count")
        self.histogram.bottom.name("residual")
        self._bars = Band(self.histogram.box, colors.positive)
        self._outline = Curve(self.histogram.box, colors.positive, 1.4)
        (about := paragraph(2)).setText(ABOUT)
        self.body.add((self.plot, 5), (self.histogram, 3), about)
        self.body.setContentsMargins(13, 7, 13, 4)
        self._rows: Indices = np.zeros(0, int)
        self._pairs: Matrix = np.empty((0, 2))
        """The true and the predicted value, for each of the rows."""
        self._dotted = self._rows

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        data = desk.workspace.project.data
        return not (data.has_accuracy or data.is_stand_in)

    def refresh(self) -> None:
        if not self.is_wanted(self.desk):
            return
        project, results = self.workspace.project, self.desk.results
        names, score = _target_names(project.data), results.score
        if self.shown.differs("names", names, self.choice.value):
            self.plot.bottom.name(f"predicted {names[self.choice.among(dict(enumerate(names)))]}")
            self.choice.setVisible(len(names) > 1)
        if self.shown.differs("score", results.subject, output := self.choice.currentIndex()):
            self._rows, self._pairs = np.zeros(0, int), np.empty((0, 2))
            if score:
                self._rows, self._pairs = _pairs(project, score, output)
            self._draw()
        is_picture, probe = bool(project.data.target.image_shape), self.workspace.marked_probe
        is_here = probe and probe.origin == results.origin and not is_picture
        true, predicted = self._pairs[self._rows == (probe.index if probe and is_here else -1)].T
        self.ring.show_points(predicted, true - predicted)
        some = f"pixels of {len(self._rows) // project.data.outputs} pictures"
        self.remark.setText(some if is_picture else results.points_text)

    def listing(self) -> Listing:
        true, predicted = self._pairs.T
        rows = zip(self._rows + 1, true, predicted, true - predicted, strict=True)
        return Listing([f"{self.desk.results.origin} point", "true", "predicted", "residual"], rows)

    def _draw(self) -> None:
        true, predicted = self._pairs.T
        residuals = true - predicted
        self._dotted = sample_rows(len(true), min(len(true), MOST_DOTS))
        reach = round_up(1.05 * np.abs(residuals).max(initial=0))
        across = _span(self._pairs.ravel())
        self.plot.show_range(across, (-reach, reach))
        self._zero.show_points(across, [0, 0])
        self.dots.show_points(predicted[self._dotted], residuals[self._dotted])
        counts, edges = np.histogram(residuals, BINS, (-reach, reach))
        self.histogram.show_range((-reach, reach), (0, round_up(1.05 * counts.max())))
        for shape in (self._bars, self._outline):
            shape.show_points(edges.repeat(2), np.r_[0, counts.repeat(2), 0])

    def _follow(self, position: QPointF) -> None:
        distances = np.hypot(
            *(self.dots.places() - self.plot.box.mapFromScene(position).toTuple()).T
        )
        if distances.min(initial=np.inf) <= REACH:
            row = int(self._rows[self._dotted[distances.argmin()]])
            self.workspace.follow(
                Probe.of(self.workspace.project.data, self.desk.results.origin, row)
            )


def _target_names(data: Dataset) -> tuple[str, ...]:
    if data.target.image_shape:
        return ("pixel",)
    if data.target.reconstructs:
        return input_names(data)
    name = data.target.name
    return (name,) if data.outputs == 1 else tuple(f"{name} {j + 1}" for j in range(data.outputs))


def _pairs(project: Project, score: Score, output: int) -> tuple[Indices, Matrix]:
    """A score keeps no whole pictures, so a few of those are made anew."""
    if project.data.target.image_shape:
        some = score.rows[: affordable_points(project, 1, MOST_PICTURES)]
        true, predicted = as_values(score.split.y[some]), predict(project, score.split.rows(some))
        rows = some.repeat(true.shape[1])
    else:
        rows, true, predicted = score.rows, score.actual[:, output], score.outputs[:, output]
    pairs = np.column_stack([true.ravel(), predicted.ravel()]).astype(np.float64)
    finite = np.isfinite(pairs).all(axis=1)
    return rows[finite], pairs[finite]


def _span(values: Vector) -> tuple[float, float]:
    """In round steps, so that the axis seldom moves while training runs."""
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    step = round_up((high - low) / 12)
    return float(step * (low // step - 0.3)), float(step * (high // step + 1.3))
