"""Where the user is in stepping through one update."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, QTimer, QVariantAnimation, Signal

from nnviz.data.split import Split
from nnviz.engine.arrays import Indices
from nnviz.engine.budget import is_heavy
from nnviz.explain.probe import Probe, Reading
from nnviz.explain.steps.walkthrough import Stage, Walkthrough, needs_batch, next_batch, stages
from nnviz.gui.state.derived import Derived
from nnviz.gui.state.player import RunState
from nnviz.gui.state.workspace import Mode, Workspace
from nnviz.runtime.job import Job
from nnviz.runtime.run import hold_back

TRAVEL_MILLISECONDS, STAGE_MILLISECONDS = 1100, 2200


class Stepper(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.walk: Walkthrough | None = None
        self._derived = Derived(self, workspace.jobs)
        self.index = 0
        self._wants_batch = False
        self.rows: Indices = np.zeros(0, int)
        """Which training points the batch has."""
        self.pulse = QVariantAnimation(
            self, startValue=0.0, endValue=1.0, duration=TRAVEL_MILLISECONDS
        )
        self.pulse.setLoopCount(-1)
        self._timer = QTimer(self, interval=STAGE_MILLISECONDS)
        self._timer.timeout.connect(self.forward)
        workspace.leaving.connect(self._begin)
        workspace.changed.connect(self._follow)

    @property
    def stages(self) -> list[Stage]:
        project = self._workspace.project
        return stages(project.architecture, project.settings.frozen)

    @property
    def stage(self) -> Stage:
        return self.stages[self.index]

    @property
    def must_use_batch(self) -> bool:
        project = self._workspace.project
        return needs_batch(project.architecture, project.settings.frozen)

    @property
    def whole_batch(self) -> bool:
        return self._wants_batch or self.must_use_batch

    @property
    def reading(self) -> Reading | None:
        """The followed point's values. While stepping, they are those of training."""
        return self.walk.reading(self.row) if self.walk else self._workspace.reading

    @property
    def row(self) -> int:
        """The followed point's place among the walkthrough's points."""
        probe = self._workspace.probe
        rows = self.rows[: len(self.walk.x)].tolist() if self.whole_batch and self.walk else []
        return rows.index(probe.index) if probe and probe.index in rows else 0

    @property
    def position(self) -> int | None:
        """The one that was chosen in the followed text, if any."""
        probe = self._workspace.probe
        if not probe or probe.position is None:
            return None
        return probe.passage(self._workspace.project.data).chosen

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def go_to(self, index: int) -> None:
        self.index = min(max(index, 0), len(self.stages) - 1)
        self.pulse.setCurrentTime(0)
        self._change()

    def back(self) -> None:
        self.go_to(self.index - 1)

    def forward(self) -> None:
        self.go_to(self.index + 1)

    def apply(self) -> None:
        """Make the update that the last stage shows, and begin the next one."""
        walk, workspace = self.walk, self._workspace
        is_shown = self.stage.kind == "update" and walk and walk.project is workspace.project
        if is_shown and walk and (updated := walk.updated):
            self.index = 0
            workspace.apply("Update by hand", lambda _: updated, marked=False)
            workspace.note("The weights are updated. Press Ctrl+Z to undo that.")

    def toggle_playing(self) -> None:
        if self.is_playing:
            self._timer.stop()
            self._change()
        else:
            self._timer.start()
            self.go_to((self.index + 1) % len(self.stages))

    def use_batch(self, whole_batch: bool) -> None:
        self._wants_batch = whole_batch
        self._change()

    def _change(self) -> None:
        self._follow()
        self.changed.emit()

    def _begin(self) -> None:
        self.index, self._wants_batch = 0, False

    def _follow(self) -> None:
        workspace = self._workspace
        project, probe = workspace.project, workspace.probe
        self.index = min(self.index, len(self.stages) - 1)
        active = workspace.mode is Mode.STEPS and workspace.player.state is RunState.PAUSED
        if active and (suitable := self._suitable(probe)) is not probe:
            workspace.follow(suitable)  # That calls this method again.
            return
        if self._derived.turn_to(active, project, self.whole_batch or probe):
            old = self.walk.project if self.walk else project
            if (old.architecture, old.settings.frozen) != (
                project.architecture,
                project.settings.frozen,
            ):
                self.walk = None
            if active and (self.whole_batch or (probe and probe.y is not None)):
                self._start()
            else:
                self.walk = None
                self._timer.stop()
        if self.stage.kind == "update":
            self._timer.stop()
        if self.walk and self.stage.travels:
            self.pulse.start()
        else:
            self.pulse.stop()

    def _suitable(self, probe: Probe | None) -> Probe:
        """The point to follow. It is never a held-out one, since the update would learn from it."""
        project = self._workspace.project
        if self.whole_batch:
            rows = next_batch(project)[0]
            if probe and probe.origin == "train" and probe.index in rows:
                return probe
            return Probe.of(project.data, "train", int(rows[0]))
        if probe is None or probe.origin in ("validation", "test"):
            return Probe.of(project.data, "train", 0)
        if probe.y is None and project.data.target.reconstructs:
            return replace(probe, y=probe.x)
        if probe.y is None:  # A new case has no target, so the network's answer stands in.
            if not (reading := self._workspace.reading) or not reading.is_of(project, probe):
                return probe
            f = np.nan_to_num(project.preprocessing.outputs(reading.output[None]))
            return probe.answered(project.data, f)
        return probe

    def _start(self) -> None:
        workspace = self._workspace
        project, probe = workspace.project, workspace.probe
        if self.whole_batch:
            self.rows, seen = next_batch(project)
            points = project.data.train.picked(self.rows)
        else:
            assert probe
            assert probe.y is not None
            points, seen = Split(probe.x, probe.y), project.checkpoint.seen
        count = len(points) + 50  # Its copies of the weights count too.
        if not is_heavy(project.architecture, count):
            self.walk = Walkthrough.of(project, points, seen)
        else:

            def work(job: Job) -> Walkthrough:
                hold_back(project, count, job)
                return Walkthrough.of(project, points, seen)

            self._derived.start(work, self._arrived)

    def _arrived(self, walk: Walkthrough) -> None:
        self.walk = walk
        self._change()
