"""The card of the Space tab: which layer is shown, and how faithfully."""

from functools import partial

from PySide6.QtCore import QEasingCurve, QPointF, QSignalBlocker, Qt, QVariantAnimation
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider

from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.budget import check_affordable, is_slow
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.analysis.space import SHEET, Space, is_quick, stages_of, subject, telling_stage
from nnviz.explain.probe import Probe
from nnviz.gui.panels.space.plot import SpacePlot
from nnviz.gui.panels.space.strip import Strip
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import heat_maps
from nnviz.gui.widgets.card import button, label, named, paragraph
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.runtime.job import Job
from nnviz.runtime.run import hold_back

STEPS, SNAP, MILLISECONDS = 100, 8, 1500
"""Of the slider from one layer to the next; those within which it snaps; and of a morph's stage."""
WHOLE_EVERY = 8


class SpacePanel(Panel):
    name = "Space"
    places = (Place(Mode.SPACE, Side.RIGHT),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.space: Space | None = None
        self._frames, self._whole = 0, self.derive(self._refuse)
        self._followed: tuple[list[Matrix], Probe] | None = None
        self.plot, self.strip, self.about = SpacePlot(), Strip(), paragraph(3)
        tip = "Drag the points from one layer to the next"
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "From the input to the output", tip)
        self.slider.setSingleStep(STEPS // 10)
        self.slider.setPageStep(STEPS)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.play = button("Morph", self._morph, "Move the points through every layer", "small")
        tip = "Show the decoded picture for each place in the plane"
        self.decode_all = button("Decode all", self._switch_sheet, tip, "small")
        self.decode_all.setCheckable(True)
        self.decode_all.hide()
        self._sheet = self.derive()
        self.header.add(self.decode_all, self.play)
        for widget in (self.plot, self.strip, self.slider, self.about):
            self.body.addWidget(widget, widget is self.plot)
            (policy := widget.sizePolicy()).setRetainSizeWhenHidden(True)
            widget.setSizePolicy(policy)
        self.message = label("", "remark", wraps=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.body.insertWidget(1, self.message, 1)
        self.message.hide()
        self.motion = QVariantAnimation(self)
        self.motion.valueChanged.connect(self._move)
        self.motion.finished.connect(self._show)
        self.slider.valueChanged.connect(self._show)
        self.slider.actionTriggered.connect(self._slide)
        self.slider.sliderReleased.connect(self._snap)
        self.strip.chosen.connect(self._glide)
        self.plot.pressed.connect(self._press)
        self.plot.dragged.connect(self._decode)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return not desk.workspace.project.data.input.is_text

    @property
    def position(self) -> float:
        """Whole at each stage."""
        last = len(self.space.views) - 1 if self.space else 0
        return min(self.slider.value() / STEPS, last)

    def refresh(self) -> None:
        workspace, project = self.workspace, self.workspace.project
        if not self.is_wanted(self.desk):
            return
        running = workspace.player.is_running
        if self._whole.is_due(project.network, subject(project), running):
            self._renew(project, running)
        self._follow()
        if self.space is None or self.space.project.data.name != project.data.name:
            self._reveal(False)
            self.remark.setText("Computing…" if self._whole.is_busy else "")

    def _refuse(self, reason: str) -> None:
        self.space = None
        self._reveal(False)
        self.remark.setText("")
        self.message.setText(reason)
        self.message.setVisible(True)

    def _reveal(self, is_shown: bool) -> None:
        """Until the new picture is there, that of other data would mislead."""
        for widget in (self.plot, self.strip, self.slider, self.about):
            widget.setVisible(is_shown)

    def _renew(self, project: Project, running: bool) -> None:
        """While training runs, the layers that aren't shown large are renewed only now and then."""
        space = self.space
        self._frames += 1
        moves = bool(running and space and space.can_move_to(project))
        is_due = not moves or self._frames % WHOLE_EVERY == 0
        if is_due and is_quick(project, space):
            self._whole.stop()
            self._arrive(Space.of(project, space, running))
            return
        if is_due and not (running and self._whole.is_busy):
            self._whole.start(partial(_compute, project, space, running), self._arrive)
        if space and moves:
            self.space = space.moved(project, self.position)

    def listing(self) -> Listing | None:
        if (space := self.space) is None:
            return None
        own = space.project.data.target.own
        targets = [own.cells(y)[0] for y in space.project.data.train.labels[: space.count]]
        rows = (
            (view.stage.name, i + 1, targets[i], *place[: len(view.mean)])
            for view in space.views
            for i, place in enumerate(view.low + view.size * view.places[: len(targets)])
        )
        return Listing(["stage", "training point", own.name, "across", "up"], rows)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.motion.stop()

    def _arrive(self, space: Space) -> None:
        project, now = space.project, self.space
        self._reveal(True)
        self.message.hide()
        self.strip.show_space(space)
        is_late = now and now.can_move_to(project) and now.project.epoch > project.epoch
        if now and is_late and self.workspace.player.is_running:
            space = now.with_others(space, self.position)
        self.space = space
        if self.shown.differs(
            "stages", stages_of(project), project.data.name, project.data.target.reconstructs
        ):
            self.motion.stop()
            self._followed = None
            self.slider.setMaximum(STEPS * (len(space.views) - 1))
            self.slider.setValue(STEPS * telling_stage(project))
        self._follow()

    def _follow(self) -> None:
        space, probe = self.space, self.workspace.marked_probe
        if space and self.shown.differs("probe", space, probe):
            is_current = probe and subject(space.project) == subject(self.workspace.project)
            reading = self.workspace.reading if space.project is self.workspace.project else None
            self._followed = (space.locate(probe, reading), probe) if probe and is_current else None
            self._show()

    def _show(self) -> None:
        if (space := self.space) is None:
            return
        self.plot.show_space(space, self.position, self._followed)
        self.strip.mark(self.position)
        names = [view.stage.name for view in space.views[int(self.position) :]]
        self.remark.setText(f"from {names[0]} to {names[1]}" if self.position % 1 else names[0])
        index = int(self.position)
        can_decode = not self.position % 1 and space.can_decode(index)
        has_sheet = can_decode and self.decode_all.isChecked()
        self.decode_all.setVisible(can_decode)
        self.about.setText(
            _about_sheet(space, index) if has_sheet else _about(space, self.position)
        )
        if self._sheet.turn_to(has_sheet, index, subject(space.project)):
            self.plot.show_sheet(None)
        if has_sheet and self._sheet.is_due(space, patient=self.workspace.player.is_running):
            slow = is_slow(space.project.architecture, SHEET**2 // 2)  # The decoder is about half.
            self._sheet.get(partial(space.sheet, index), self.plot.show_sheet, slow)
        self.play.setText("Stop" if self._is_moving else "Morph")

    def _switch_sheet(self) -> None:
        self.desk.tutor.notice("sheet")
        self._show()

    @property
    def _is_moving(self) -> bool:
        return self.motion.state() == QVariantAnimation.State.Running

    def _morph(self) -> None:
        if self._is_moving:
            self.motion.stop()
            self._show()
        elif self.space:
            last = self.slider.maximum() / STEPS
            self._start(0, last, min(MILLISECONDS * last, 15_000))

    def _glide(self, index: int) -> None:
        self._start(self.position, index, 400)

    def _start(self, start: float, end: float, milliseconds: float) -> None:
        self.motion.stop()
        with QSignalBlocker(self.motion):
            self.motion.setKeyValues([(0.0, float(start)), (1.0, float(end))])
            self.motion.setDuration(round(milliseconds))
        self.motion.start()
        self.desk.tutor.notice("morph")

    def _move(self, position: float) -> None:
        """It slows down at each layer."""
        share = QEasingCurve(QEasingCurve.Type.InOutCubic).valueForProgress(position % 1)
        self.slider.setValue(round(STEPS * (int(position) + share)))

    def _slide(self) -> None:
        self.motion.stop()
        self.desk.tutor.notice("morph")

    def _snap(self) -> None:
        if abs(self.slider.value() - (whole := STEPS * round(self.position))) <= SNAP:
            self.slider.setValue(whole)

    def _press(self, point: QPointF) -> None:
        index, data = self.plot.point_at(point), self.workspace.project.data
        is_current = self.space and self.space.project.data is data
        if not self._decode(point) and is_current and index is not None:
            self.workspace.follow(Probe.of(data, "train", index))

    def _decode(self, point: QPointF) -> bool:
        space, index = self.space, int(self.position)
        if not space or self.position % 1 or not space.can_decode(index):
            return False
        place = self.plot.to_data(point)
        self.plot.decoded = place, heat_maps.image(space.decoded(index, [place])[0])
        self.plot.viewport().update()
        self.desk.tutor.notice("decode")
        return True


def _compute(project: Project, before: Space | None, hurried: bool, job: Job) -> Space:
    check_affordable(project.architecture, "the Space tab")
    if not hurried:
        hold_back(project, 64, job)
    return Space.of(project, before, hurried, job.check)


def _about_sheet(space: Space, index: int) -> str:
    text, view = "Each picture is decoded from the code at its place.", space.views[index]
    if view.kind == "principal":
        return f"{text} The code has {len(view.mean):,} values, so this plane is one slice of it."
    return f"{text} Drag anywhere to see one larger."


def _about(space: Space, position: float) -> str:
    points = f"{space.count:,} training points"
    if position % 1:
        return f"{points}, moving from one layer to the next."
    index = int(position)
    view = space.views[index]
    width, kept = len(view.mean), f"{view.kept:.0%} of the variance"
    text = {
        "line": f"{points}, placed left to right by their value. Their height means nothing.",
        "exact": f"{points}. The layer's first value runs across, and its second runs up.",
        "principal": f"{points}. PCA shrinks their {width:,} values to 2, and keeps {kept}.",
        "corners": f"{points}. Each class has a corner. The surer a point, the nearer it is.",
    }[view.kind]
    if view.sigma is not None:
        text += " A dot is μ, and an oval reaches one σ."
    if space.can_decode(index):
        return f"{text} Drag anywhere to decode that place."
    if space.cut(index) is None:
        if not (own := space.project.data.target.own).classes:
            return f"{text} Orange is the lowest {own.name}, and blue the highest."
        return text + " The gray lines are a grid over the inputs." * (len(space.x) > space.count)
    if view.kind == "principal":
        return f"{text} The line is the class boundary. In 2D a dot can seem on its wrong side."
    return f"{text} The line is the boundary between the classes."
