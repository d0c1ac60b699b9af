"""The project on screen, and training it: play, pause, step and rewind."""

from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal

from nnviz.document.evaluation import Scores
from nnviz.document.history import History
from nnviz.document.project import Project
from nnviz.document.timeline import rewound
from nnviz.document.training import DivergedError
from nnviz.engine.budget import is_slow
from nnviz.gui.state.jobs import Done, Jobs, T, Work
from nnviz.gui.state.queues import Queue, Request
from nnviz.runtime.job import Job
from nnviz.runtime.run import (
    FULL,
    SPEEDS,
    Frame,
    Run,
    Speed,
    is_slow_to_prepare,
    prepare,
    score,
    usual_speed,
)


class RunState(Enum):
    PAUSED = auto()
    STEPPING = auto()
    RUNNING = auto()


class Preparing(Queue):
    """The points on their way through the frozen layers. What was done before a Cancel is kept."""

    dismissed = Signal()

    def dismiss(self) -> None:
        super().dismiss()
        self.dismissed.emit()


class Player(QObject):
    changed = Signal()
    """For all but the progress of training, which the frame clock fetches with `advance`."""
    moving = Signal(str)
    """It is about to change the project, in a step of undo with this name."""
    stopped = Signal(str)
    """A rule has ended training, for this reason."""

    def __init__(self, jobs: Jobs, project: Project) -> None:
        super().__init__(jobs)
        self._jobs, self.project = jobs, project
        self.scores: Scores | None = None
        self.scored: Project | None = None
        """The last project that was measured at rest."""
        self.state, self.speed = RunState.PAUSED, usual_speed(project)
        self._job: Job | None = None
        self._run: Run | None = None
        self._rewound: tuple[Project, Project] | None = None
        self.preparing = Preparing(jobs)
        self.preparing.dismissed.connect(self._give_up)
        self.preparing.failed.connect(self._give_up)
        self.preparing.failed.connect(lambda _, error: jobs.fail(error))
        self._go_on()

    @property
    def is_running(self) -> bool:
        return self.state is RunState.RUNNING

    @property
    def is_flat_out(self) -> bool:
        return self.is_running and self.speed is FULL

    @property
    def is_busy(self) -> bool:
        """Whether it is training or measuring."""
        return self._job is not None or bool(self.preparing.requests)

    @property
    def latest(self) -> Project:
        """The end of the run, which is later than `project` while that is rewound."""
        then, latest = self._rewound or (None, self.project)
        return latest if then is self.project else self.project

    def history_of(self, project: Project) -> History[Project]:
        """With what was measured at rest, where the curve stops short of that."""
        history, scores = project.history, self.scores
        if scores and project is self.scored and (history.points[-1:, 0] < project.epoch).any():
            return scores.added_to(history, project.epoch)
        return history

    def show(self, project: Project, pause: bool = False) -> None:
        """Go on from another project."""
        old, data = self.project, project.data
        if data is not old.data:
            self.scores = None
        elif project.network is not old.network and is_slow(project.architecture, len(data.train)):
            self.scores = None  # Or the old figures would pass for the new network's for seconds.
        if self.speed is usual_speed(old):
            self.speed = usual_speed(project)
        self.project = project
        self.pause() if pause else self._go_on()

    def play(self) -> None:
        if not self.is_running:
            self.moving.emit("Training")
            self.state = RunState.RUNNING
            self._go_on()

    def pause(self) -> None:
        self.state = RunState.PAUSED
        self._go_on()

    def toggle(self) -> None:
        self.pause() if self.is_running else self.play()

    def step(self) -> None:
        """Pause, and make one update. Steps asked for while one is under way are added to it."""
        waiting = self._run.steps if self._run else None
        if not waiting:
            self.moving.emit("Step")
        self.state = RunState.STEPPING
        self._go_on(steps=(waiting or 0) + 1)

    def set_speed(self, speed: Speed) -> None:
        self.speed = speed
        self._go_on()

    def shift_speed(self, by: int) -> None:
        self.set_speed(SPEEDS[min(max(SPEEDS.index(self.speed) + by, 0), len(SPEEDS) - 1)])

    def hold(self, seconds: float, in_training: float = 0) -> None:
        """Leave the processor to the window for a while. Training has a while of its own."""
        if self._job:
            self._job.hold(seconds if self.state is RunState.PAUSED else in_training)

    def advance(self) -> bool:
        """Take the newest frame of training. Returns whether there was one."""
        if frame := self._run and self._run.take():
            self.project, self.scores = frame.project, frame.scores or self.scores
        return bool(frame)

    def recall(self, epoch: float) -> Project | None:
        """An earlier moment, unless it is shown. The later ones stay until it is changed."""
        latest = self.latest
        then = rewound(latest, epoch)
        if then.checkpoint is self.project.checkpoint and self.state is RunState.PAUSED:
            return None
        if latest is self.project and then is not latest:
            self.moving.emit("Rewind")
        self._rewound = then, latest
        return then

    def _go_on(self, steps: int | None = None) -> None:
        """Drop the worker's current task, and give it the one that suits the project and state."""
        if self._job:
            self._job.cancel()
        self._job = self._run = None
        self.preparing.cancel(self.preparing.requests)
        if is_slow_to_prepare(self.project):
            self.state = self.state if self.is_running or steps else RunState.PAUSED
            what = "Computing the outputs of the frozen layers"
            work = partial(prepare, self.project)
            self.preparing.add(Request(what, work, lambda _: self._go_on(steps)))
        elif self.is_running or steps:
            self._run = Run(self.project, FULL if steps else self.speed, steps)
            self._start(self._run.work, self._ended)
        else:
            self.state = RunState.PAUSED
            if not self.project.data.is_stand_in:  # Its figures would mean nothing.
                self._start(partial(score, self.project, True), self._scored)
        self.changed.emit()

    def _give_up(self) -> None:
        self.state = RunState.PAUSED
        self.changed.emit()

    def _start(self, work: Work[T], done: Done[T]) -> None:
        self._job = self._jobs.start(work, done, self._fail)

    def _scored(self, scores: Scores) -> None:
        self._job, self.scores, self.scored = None, scores, self.project
        if scores.sampled:
            self._start(partial(score, self.project, False), self._scored)
        self.changed.emit()

    def _ended(self, frame: Frame) -> None:
        self.project, self.scores, reason = frame
        self.pause()
        if reason:
            self.stopped.emit(reason)

    def _fail(self, error: BaseException) -> None:
        self._job = None
        if isinstance(error, DivergedError):
            self.project = error.project
        if self._run:
            self.pause()
        self._jobs.fail(error)
