"""For two classes: the threshold, and the ROC and precision-recall curves along which it moves."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QSlider

from nnviz.document.class_figures import Curves
from nnviz.engine.arrays import Matrix
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.numbers import number_text
from nnviz.explain.symbols.terms import words
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.results import USUAL_THRESHOLD
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import button, named
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.plot_items import Caption, Curve, Dots
from nnviz.gui.widgets.plots import Plot

STEPS, MOST_CORNERS = 100, 600
SPAN = (-0.05, 1.05)
ROC_TIP = (
    "Each threshold is one point. The best is the top left corner: all found, and no false alarm.\n"
    "The gray line is guessing. The area under the curve (AUC) is 1 at best, and 0.5 for guessing."
)
PRECISION_TIP = (
    "Each threshold is one point. The best is the top right corner. The gray line is guessing."
)


class TradeOff(Plot):
    """A curve, with a handle at the threshold and a line for guessing."""

    def __init__(self, name: str, x: str, y: str, tip: str) -> None:
        super().__init__()
        named(self, name, tip)
        self.frame.setContentsMargins(0, 18, 6, 0)
        self.caption = self.place(Caption(50, 13, anchor=0))
        for axis, text in ((self.bottom, x), (self.left, y)):
            axis.name(text)
            axis.set_ticks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.left.setWidth(48)
        self.guess = Curve(self.box, theme.colors.faint, 1)
        self.curve = Curve(self.box, theme.colors.positive, 2.2)
        self.handle = Dots(self.box, 12, theme.pen(theme.colors.ink, 2), theme.colors.card)
        self._points: Matrix = np.empty((0, 2))
        self.show_range(SPAN, SPAN)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_curve(self, points: Matrix, at: int) -> None:
        self._points = points
        some = np.linspace(0, len(points) - 1, min(len(points), MOST_CORNERS)).round().astype(int)
        self.curve.show_points(*points[some].T)
        self.handle.show_points(*points[at : at + 1].T)

    def nearest(self, position: QPointF) -> int:
        offsets = (self._points - self.to_data(position)) / self.box.viewPixelSize()
        return int(np.hypot(*offsets.T).argmin())


class ThresholdPanel(Panel):
    name = "Threshold"
    places = (Place(Mode.RESULTS, Side.BELOW),)
    rest = 0.1

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        move = desk.results.set_threshold
        self.roc = TradeOff("ROC curve", "false positive rate", "recall", ROC_TIP)
        self.precision = TradeOff("Precision-recall curve", "recall", "precision", PRECISION_TIP)
        self.precision.caption.saying((words("Precision and recall"),))
        for plot in (self.roc, self.precision):
            plot.pressed.connect(partial(self._drag, plot))
            plot.dragged.connect(partial(self._drag, plot))
        tip = "Only this tab uses the threshold. The network and its training don't change."
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Threshold", tip)
        self.slider.setRange(0, STEPS)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.valueChanged.connect(lambda step: move(step / STEPS))
        tip = "The other tabs, predictions and exports always use 0.5"
        self.back = button("Back to 0.5", partial(move, USUAL_THRESHOLD), tip, "link")
        self.body.add((row(self.roc, self.precision), 1), row((self.slider, 1), self.back))
        self.body.setSpacing(1)
        self.body.setContentsMargins(13, 7, 13, 4)
        self._curves: Curves | None = None

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        data = desk.workspace.project.data
        return len(data.classes) == 2 and not data.is_stand_in

    def refresh(self) -> None:
        if not self.is_wanted(self.desk):
            return
        results, classes = self.desk.results, self.workspace.project.data.classes
        score, threshold = results.measured, results.threshold
        if not self.shown.differs("score", results.subject):
            return
        self.slider.blockSignals(True)
        self.slider.setValue(round(STEPS * threshold))
        self.slider.blockSignals(False)
        self.back.setEnabled(threshold != USUAL_THRESHOLD)
        self.remark.setText(f"“{classes[1]}” if output > {number_text(threshold, 4)}")
        self._curves = curves = score.curves if score else None
        if not curves:
            for plot in (self.roc, self.precision):
                plot.show_curve(np.empty((0, 2)), 0)
                plot.guess.show_points([], [])
            has_one = score and not score.confusion.sum(axis=1).all()
            self.roc.caption.saying((words("Needs both classes" if has_one else "ROC"),))
            return
        at = curves.index_at(threshold)
        self.roc.show_curve(np.column_stack([curves.false_positive_rate, curves.recall]), at)
        self.precision.show_curve(np.column_stack([curves.recall, curves.precision]), at)
        self.roc.guess.show_points([0, 1], [0, 1])
        self.precision.guess.show_points([0, 1], curves.precision[[-1, -1]])
        self.roc.caption.saying((words(f"ROC (AUC {curves.auc:.3f})"),))

    def listing(self) -> Listing | None:
        if not (curves := self._curves):
            return None
        columns = curves.thresholds, curves.false_positive_rate, curves.recall, curves.precision
        header = ["output at least", "false positive rate", "recall", "precision"]
        return Listing(header, np.column_stack(columns)[1:].tolist())

    def _drag(self, plot: TradeOff, position: QPointF) -> None:
        """To halfway between the two outputs that the nearest point of the curve lies between."""
        if self._curves:
            outputs, at = self._curves.thresholds[1:], plot.nearest(position)
            ends = np.r_[max(outputs[0], 1), outputs, min(np.nextafter(outputs[-1], -np.inf), 0)]
            self.desk.results.set_threshold(float(ends[at : at + 2].mean()))
