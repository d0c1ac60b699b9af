"""A stretch of training on a job's thread, and the mailbox through which the window sees it."""

from functools import partial
from itertools import count
from time import perf_counter, thread_time
from typing import NamedTuple

from nnviz.document.evaluation import Evaluator, Scores
from nnviz.document.frozen_outputs import FrozenOutputs
from nnviz.document.project import Project
from nnviz.document.training import Training
from nnviz.engine import budget
from nnviz.engine.frozen import head_of
from nnviz.engine.trainer import Breathe
from nnviz.runtime.job import Job

MEASURING_SHARE, MEASURING_SHARE_FLAT_OUT = 0.06, 0.03
"""The share of the time that may go into measuring the losses."""
CATCHING_UP = 0.15
"""How many seconds a run that has fallen behind its speed makes up for."""


class Speed(NamedTuple):
    label: str
    steps_per_second: float | None


SPEEDS = (
    Speed("Slow motion", 2),
    Speed("Slow", 15),
    Speed("Watch", 180),
    Speed("Fast", 1000),
    Speed("Full", None),
)
WATCH = SPEEDS[2]
FULL = SPEEDS[-1]


def usual_speed(project: Project) -> Speed:
    """Diffusion takes thousands of updates to show a shape."""
    return FULL if project.data.target.denoises else WATCH


class Frame(NamedTuple):
    project: Project
    scores: Scores | None
    """The latest measurement, which may be a few steps old."""
    stopped: str | None = None


class Run:
    """Trains until cancelled, or for a number of steps.

    A frame is a whole project, and training repeats exactly. So the window can drop a run at any
    time, without waiting for it, and go on from the last frame that it took.
    """

    def __init__(self, project: Project, speed: Speed, steps: int | None = None) -> None:
        self.steps = steps
        self._project, self._speed = project, speed
        self._mailbox: Frame | None = None
        self._scores: Scores | None = None
        self._next_step = 0.0

    def take(self) -> Frame | None:
        frame = self._mailbox
        if frame:
            self._mailbox = None
        return frame

    def work(self, job: Job) -> Frame:
        project = self._project
        batch = min(project.batch_size, len(project.data.train))
        skipped = 0 if project.settings.augment else project.settings.frozen
        is_heavy = budget.is_heavy(head_of(project.architecture, skipped), batch)
        training = Training(project, job.check if is_heavy else job.breathe)
        keeps_moving = is_heavy and not self.steps
        meanwhile = partial(self._keep_moving, training, job) if keeps_moving else None
        share = MEASURING_SHARE_FLAT_OUT if self._speed is FULL else MEASURING_SHARE
        # Measuring a text takes as long as fifty steps.
        growth = 5 if project.architecture.reads_sequences else 2
        measured_epoch, self._next_step = project.epoch, perf_counter()
        self._scores, next_measurement = training.measure(meanwhile)[1], 0.0
        for _ in count() if self.steps is None else range(self.steps):
            if training.stopped:
                break
            if (wait := self._next_step - perf_counter()) > 0:
                job.rest(wait)
            self._step(training, meanwhile)
            # Copying the weights only for an empty mailbox does it at most once a frame.
            if self._mailbox is None and self.steps is None and not training.stopped:
                start, worked = perf_counter(), thread_time()
                # The curve falls fastest at its start, and needs points there whatever they cost.
                if start >= next_measurement or training.epoch > growth * measured_epoch:
                    measured_epoch, self._scores = training.epoch, training.measure(meanwhile)[1]
                    next_measurement = start + (thread_time() - worked) / share
                self._mailbox = Frame(training.snapshot(), self._scores)
        return Frame(*training.measure(), training.stopped)

    def _step(self, training: Training, meanwhile: Breathe | None = None) -> None:
        training.step(watched=True, meanwhile=meanwhile)
        if rate := self._speed.steps_per_second:
            self._next_step = max(self._next_step, perf_counter() - CATCHING_UP) + 1 / rate

    def _keep_moving(self, training: Training, job: Job) -> None:
        """Measuring a large network takes several frames, which would show nothing new."""
        job.check()
        if training.is_at_last_batch:  # Measuring the epoch's end would displace this measurement.
            return
        if self._mailbox is None and not training.stopped and perf_counter() >= self._next_step:
            self._step(training)
            self._mailbox = Frame(training.snapshot(), self._scores)


def hold_back(project: Project, points: int, job: Job) -> None:
    """Before long work: the window shows an edit first, and another edit may follow."""
    if budget.is_slow(project.architecture, points):
        job.rest(0.12 + min(project.architecture.cost / 10**8, 0.4))


def is_slow_to_prepare(project: Project) -> bool:
    """Whether the points that have yet to pass its frozen layers deserve a sign of progress."""
    if not project.settings.frozen or project.data.is_stand_in:
        return False
    outputs = FrozenOutputs(project)
    return budget.seconds_for(outputs.base.architecture, outputs.missing) > budget.LONG


def prepare(project: Project, job: Job) -> None:
    hold_back(project, len(project.data.train), job)
    FrozenOutputs(project).compute(project.data.splits.values(), job.report)


def score(project: Project, roughly: bool, job: Job) -> Scores:
    """Measure a paused project. `roughly` allows a sample, where all its points take seconds."""
    points = len(project.data.train)
    hold_back(project, points, job)
    sample = roughly and budget.seconds_for(project.architecture, points) > 1
    return Evaluator(project, job.breathe).scores(project.network, sample=sample)
