"""The card on which a slider dissolves the data, and a button makes new points from noise."""

from time import perf_counter

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider

from nnviz.data.noising import at_time
from nnviz.document.diffusion import dissolved
from nnviz.errors import InputError
from nnviz.explain.analysis import flow
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.numbers import input_names
from nnviz.explain.probe import Probe
from nnviz.gui.panels.diffusion.plot import NOWHERE, TRAIL, FlowPlot
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import button, label, named, show_text
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import OUTPUT_PLACES, Panel, Place, Side
from nnviz.gui.widgets.plot_items import MOST_DOTS
from nnviz.runtime.job import Job

NOTCHES = 100
FLOW_SECONDS, FRAME_SECONDS = 4.0, 0.02
TRAIL_PIECE = 0.02
"""How much of t each piece of a trail covers."""
REST = 0.3
"""The seconds between two clouds while training runs, which needs the time."""


class DiffusionPanel(Panel):
    name = "Diffusion"
    places = (
        Place(Mode.TRAIN, Side.RIGHT, 13),
        *OUTPUT_PLACES[1:],
        Place(Mode.RESULTS, Side.RIGHT, 11),
    )

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.plot = FlowPlot()
        self.plot.pressed.connect(self._pick)
        self.keys = {"data": label("● data", "remark"), "made": label("● generated", "remark")}
        self.keys["arrow"] = label("→ less noise", "remark")
        self.header.add(*self.keys.values())
        self.problem = label("", "problem", wraps=True)
        self.problem.hide()
        tip = "Drag to add noise to the data. The arrows show how the network removes it."
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Time t", tip)
        self.slider.setRange(0, NOTCHES)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.valueChanged.connect(self._dissolve)
        self.time = label("", "remark")
        fix_size(self.time, 48)
        tip = f"Make {flow.POINTS:,} new points from noise"
        self.go = button("Generate", self._generate, tip, "primary")
        fix_size(self.go, 84, 26)
        self.body.add((self.plot, 1), self.problem, row(self.time, (self.slider, 1), self.go))
        self.body.setSpacing(2)
        self.body.setContentsMargins(13, 7, 13, 7)
        self.t = 0.0
        self.paths: flow.Paths | None = None
        self._paths = self.derive(self._refuse, self.remark.setText)
        self._seed = self._index = 0
        self._arrows = NOWHERE, NOWHERE
        self._started: float | None = None
        """When the flow began. That is once its paths are known."""
        self._timer = QTimer(self, interval=round(1000 * FRAME_SECONDS))
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._move_on)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return desk.workspace.project.data.target.denoises

    @property
    def is_flowing(self) -> bool:
        return self._timer.isActive()

    def refresh(self) -> None:
        if not self.is_wanted(self.desk):
            return
        project, plot, differs = self.workspace.project, self.plot, self.shown.differs
        if differs("colors"):
            self.keys["data"].setStyleSheet(f"color: {theme.colors.negative}")
            self.keys["made"].setStyleSheet(f"color: {theme.colors.positive}")
        if self._paths.turn_to(project.data, self._seed) and differs("data", project.data):
            self._stop()
            self.paths, self._index = None, 0
            plot.show_plane(flow.plane(project.data), input_names(project.data))
        self._renew_paths()
        t, is_flowing = self.t, self.is_flowing
        # While new points flow, the data stays where they should arrive.
        is_dissolved = t > 0 and not is_flowing
        if differs("dots", project.data, is_dissolved and t):
            plot.data.show_points(*dissolved(project, t if is_dissolved else 0)[:MOST_DOTS].T)
        plot.data.setOpacity(1 if is_dissolved or not self.paths else 0.5)
        if differs("made", self.paths, t, is_flowing):
            times = [t + i * min(TRAIL_PIECE, t) for i in range(1 + len(TRAIL) * is_flowing)]
            plot.show_made(*map(self.paths.at, times) if self.paths and not is_dissolved else ())
        if differs("arrows", project.data, project.network, t, is_flowing):
            self._draw_arrows(is_dissolved)
        probe = self.workspace.marked_probe
        plot.ring.show_points(*(probe.x[:, :2] if probe and self._is_here(probe) else NOWHERE).T)
        self.keys["made"].setVisible(not is_dissolved)
        self.keys["arrow"].setVisible(is_dissolved)
        self.time.setText(f"t = {t:.2f}")

    def listing(self) -> Listing | None:
        if not self.is_wanted(self.desk):
            return None
        dots = {"data": self.plot.data.points, "made": self.plot.made.points}
        return flow.listing(self.workspace.project, self.t, dots, self._arrows)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if self.is_flowing:
            self._stop()

    def _is_here(self, probe: Probe) -> bool:
        return not self.is_flowing and probe.x[0, 2] == self.t

    def _draw_arrows(self, are_wanted: bool) -> None:
        self._arrows, lines = (NOWHERE, NOWHERE), NOWHERE
        try:
            if are_wanted:
                self._arrows = flow.field(self.workspace.project, self.t)
                lines = flow.arrow_lines(self.workspace.project.data, *self._arrows)
        except InputError as error:
            show_text(self.problem, str(error))
        self.plot.arrows.show_points(*lines.T)

    # New points

    def _renew_paths(self) -> None:
        """The draws stay the same, so only training moves the points. A flow keeps its paths."""
        project, seed = self.workspace.project, self._seed
        is_wanted = self._started is None if self.is_flowing else self.t == 0
        if not (is_wanted and self._paths.is_due(project.network, patient=True)):
            return
        rest = REST if self.workspace.player.is_running and self._paths.has_value else 0

        def work(job: Job) -> flow.Paths:
            job.rest(rest)
            return flow.Paths.of(project, seed, job.report)

        self._paths.start(work, self._take)

    def _take(self, paths: flow.Paths | None, problem: str = "") -> None:
        self.paths = paths
        self.remark.setText("")
        show_text(self.problem, problem)
        if self.is_flowing:
            self._started = perf_counter()
        self.refresh()

    def _refuse(self, reason: str) -> None:
        self._stop()
        self._take(None, reason)

    def _generate(self) -> None:
        self._seed, self._started, self.paths = self._seed + 1, None, None
        self._set_time(0)
        self._follow()  # The canvas waits where the flow ends.
        self._timer.start()
        self._set_time(1)
        self.refresh()

    def _move_on(self) -> None:
        """Training waits, so the points follow the network that is on the canvas."""
        self.workspace.player.hold(0, in_training=10 * FRAME_SECONDS)
        if self._started is None:
            return
        left = 1 - (perf_counter() - self._started) / FLOW_SECONDS
        if left > 0:
            self._set_time(left**1.5)  # It slows down toward the end, where the details form.
        else:
            self._stop()
            self.desk.tutor.notice("generate")
        self.refresh()

    def _stop(self) -> None:
        self._timer.stop()
        self._set_time(0)

    def _set_time(self, t: float) -> None:
        self.t = t
        self.slider.blockSignals(True)
        self.slider.setValue(round(NOTCHES * t))
        self.slider.blockSignals(False)

    # The followed point

    def _dissolve(self, notch: int) -> None:
        self._timer.stop()
        self.remark.setText("")
        self.t = notch / NOTCHES
        self._follow()

    def _pick(self, position: QPointF) -> None:
        if not self.is_flowing and (index := self.plot.index_at(position)) is not None:
            self._index = index
            self._follow()

    def _follow(self) -> None:
        """The canvas shows what the network makes of one data point at this t."""
        project, row = self.workspace.project, slice(self._index, self._index + 1)
        x = at_time(dissolved(project, self.t)[row], self.t)
        self.workspace.follow(Probe(x, "drawing", y=project.data.train.y[row]))
