"""The card of the landscape: which plane it shows, and how far that can be trusted."""

from functools import partial
from time import perf_counter

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QHideEvent

from nnviz.document import edits
from nnviz.document.project import Project
from nnviz.engine.budget import check_affordable
from nnviz.explain.analysis import listings
from nnviz.explain.analysis.landscape import Landscape, PlaneChoice, conditions, terrain
from nnviz.explain.analysis.race import Race
from nnviz.explain.layers import entry_name
from nnviz.explain.numbers import loss_text, number_text
from nnviz.explain.parts import Weight, exists
from nnviz.gui.panels.landscape.contours import Contours
from nnviz.gui.panels.landscape.paths import lines_on
from nnviz.gui.panels.landscape.racing import Racing
from nnviz.gui.panels.landscape.shading import band_colors
from nnviz.gui.panels.landscape.surface import SurfaceView
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import give_lines, label, paragraph
from nnviz.gui.widgets.layouts import holder, row
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.scale import Scale
from nnviz.runtime.job import Job
from nnviz.runtime.run import hold_back

SIDES = (9, 17, 33, 65)
"""The grids that are computed in turn, for as long as the next one can be afforded."""
LONGEST_SECONDS, FOLLOWING_SECONDS, REST_SECONDS = 6, 0.8, 0.3
KINDS = {"principal": "Plane of the path", "weights": "Two weights", "random": "Random directions"}


class LandscapePanel(Panel):
    name = "Loss landscape"
    places = (Place(Mode.LANDSCAPE, Side.RIGHT),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.picked: list[Weight] = []
        self.landscape: Landscape | None = None
        self._side, self._hovered = SIDES[0], -1
        self.racing = Racing(self.workspace, self.refresh_if_visible)
        self.racing.motion.valueChanged.connect(lambda _: self._mark())
        self.header.addWidget(self.racing.button)
        self.choice = self.add_choice("The plane", "principal")
        self.contours, self.surface = Contours(), SurfaceView()
        self.message = label("", "remark", wraps=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.honesty = paragraph(4)
        self.scale = Scale("What the colors stand for")
        self._plan = holder(row(self.contours, self.scale, spacing=2))
        self.scale.setContentsMargins(0, 17, 0, 34)
        self.body.add((self._plan, 6), (self.surface, 5), (self.message, 1))
        self.body.add(self.racing.legend, self.honesty)
        self.contours.pressed.connect(self._press)
        self.contours.pointed.connect(self._point)
        self.surface.chosen.connect(self._descend_from)
        self._grid = self.derive(self._say, self.message.setText)
        self._say("")

    def refresh(self) -> None:
        workspace = self.workspace
        project, selected = workspace.player.latest, workspace.selected
        is_new = self.shown.differs("selected", selected) and selected not in self.picked
        if is_new and isinstance(selected, Weight):
            self.picked = [*self.picked[-1:], selected]
            if len(self.picked) == 2:
                self.choice.value = "weights"
        self.picked = [each for each in self.picked if exists(each, project.architecture)]
        self.choice.among(KINDS)
        choice, race = self._plane_choice(), self.racing.race
        if self._grid.turn_to(choice, terrain(project), id(race)):
            give_lines(self.honesty, 4 + bool(conditions(project)))
            missing = "one more edge" if self.picked else "two edges"
            self._say("Computing…" if choice else f"Click {missing} on the canvas.")
        running = workspace.player.is_running
        if choice and self._grid.is_due(project.network, patient=running):
            side, rest = (self._side, REST_SECONDS * running) if self.landscape else (SIDES[0], 0)
            self._grid.start(partial(_compute, project, choice, race, side, rest), self._arrive)
        self._mark()

    def listing(self) -> listings.Listing | None:
        landscape = self.landscape
        return listings.of_landscape(landscape, self._axis_names(landscape)) if landscape else None

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.racing.motion.stop()

    def _plane_choice(self) -> PlaneChoice | None:
        if self.choice.value == "weights":
            return (self.picked[0], self.picked[1]) if len(self.picked) == 2 else None
        return "random" if self.choice.value == "random" else "principal"

    def _say(self, message: str | None) -> None:
        """Show words in place of a landscape, or with None the landscape."""
        if message is not None:
            self.landscape = None
            self.message.setText(message)
        self.message.setVisible(message is not None)
        self.racing.describe(self.landscape)
        for widget in (self._plan, self.surface, self.honesty):
            widget.setVisible(message is None)

    def _arrive(self, result: tuple[Landscape, float]) -> None:
        self.landscape, seconds = result
        landscape, side = self.landscape, len(self.landscape.losses)
        self.contours.show_landscape(landscape, self._axis_names(landscape))
        levels = landscape.losses.min() + np.ptp(landscape.losses) * np.linspace(0, 1, 5) ** 2
        self.scale.show_colors(band_colors()[None], *(number_text(each, 2) for each in levels))
        self._say(None)
        self._mark()
        # A finer grid takes four times as long. While training runs, keeping up matters more.
        running = self.workspace.player.is_running
        if side == SIDES[0] or seconds < FOLLOWING_SECONDS:
            self._side = side
        limit = FOLLOWING_SECONDS if running else LONGEST_SECONDS
        if side < SIDES[-1 - running] and (4 * seconds < limit or side == SIDES[0]):
            self._grid.start(partial(_refine, landscape, 2 * side - 1), self._arrive)

    def _axis_names(self, landscape: Landscape) -> tuple[str, str]:
        if isinstance(landscape.choice, str):
            return f"first {landscape.choice} direction", f"second {landscape.choice} direction"
        first, second = (
            f"layer {w.layer}: {entry_name(landscape.project.architecture, w)}"
            for w in landscape.choice
        )
        return first, second

    def _mark(self) -> None:
        landscape, epoch = self.landscape, self.workspace.project.epoch
        if landscape is None:
            return
        now = int(np.abs(landscape.epochs - epoch).argmin())
        if not self.shown.differs("mark", landscape, now, self._hovered, self.racing.share):
            return
        lines = lines_on(landscape, now, self.racing.share)
        self.contours.show_lines(lines, landscape.shift)
        self.surface.show_landscape(landscape, lines)
        true, projected = landscape.true_losses, landscape.projected_losses
        at, lead = int(np.abs(true - projected).argmax()), "The gap is largest at"
        if 0 <= self._hovered < len(true) or now < len(true) - 1:
            at, lead = self._hovered if 0 <= self._hovered < len(true) else now, "At"
        side, total = len(landscape.losses), len(landscape.project.data.train)
        text = f"{side} × {side} values of the {landscape.quantity}, "
        text += f"each on {landscape.points:,} of {total:,} training points."
        text += f"{conditions(landscape.project)} "
        if race := self.racing.race:
            text += (
                f"The plane explains {landscape.explained:.1%} of the paths. The figures above are "
                f"the true values after {race.steps:,} updates."
            )
        elif landscape.path.any() or landscape.explained < 1:
            text += (
                f"The plane explains {landscape.explained:.1%} of the path. {lead} epoch "
                f"{landscape.epochs[at]:,.4g}: the true value is {loss_text(true[at])}, but this "
                f"plot shows {loss_text(projected[at])}."
            )
        else:
            text += "The weights haven't moved yet, so there is no path."
        hint = " Click a place to train from there." * (self.choice.value == "weights")
        self.honesty.setText(text + hint)

    def _point(self, point: QPointF | None) -> None:
        place, landscape, self._hovered = self.contours.place_at(point), self.landscape, -1
        if place and landscape:
            off = np.hypot(*((landscape.path + landscape.shift - place) / landscape.reach).T)
            self._hovered = int(off.argmin()) if off.min() < 0.1 else -1
        self._mark()

    def _press(self, point: QPointF) -> None:
        if place := self.contours.place_at(point):
            self._descend_from(*place)

    def _descend_from(self, *values: float) -> None:
        landscape = self.landscape
        if landscape is None or isinstance(landscape.choice, str):
            return
        start = landscape.project
        for weight, value in zip(landscape.choice, values, strict=True):
            start = edits.set_weights(start, weight.layer, weight.cell, value)
        if self.workspace.edit("Start descent here", lambda _: edits.restart(start)):
            self.workspace.player.play()


def _compute(
    project: Project, choice: PlaneChoice, race: Race | None, side: int, rest: float, job: Job
) -> tuple[Landscape, float]:
    check_affordable(project.architecture, "a landscape")
    job.rest(rest)
    hold_back(project, 64, job)
    start = perf_counter()
    landscape = Landscape.of(project, choice, side, job.breathe, job.report, race)
    return landscape, perf_counter() - start


def _refine(landscape: Landscape, side: int, job: Job) -> tuple[Landscape, float]:
    start = perf_counter()
    return landscape.refined(side, job.breathe), perf_counter() - start
