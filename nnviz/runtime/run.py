"""A stretch of training on a job's thread, and the mailbox through which the window sees it."""

from itertools import count
from math import ceil, inf
from time import perf_counter, thread_time
from typing import NamedTuple

from nnviz.document.evaluation import Evaluator, Scores
from nnviz.document.project import Project
from nnviz.document.training import DivergedError, Training
from nnviz.runtime.job import Job

MEASURING_SHARE = 0.05
"""The share of the time that may go into measuring the losses."""
HEAVY = 10**7
"""From this many multiplications in a forward pass, a step is mostly spent without the GIL."""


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

    def take(self) -> Frame | None:
        frame = self._mailbox
        if frame:
            self._mailbox = None
        return frame

    def work(self, job: Job) -> Frame:
        project = self._project
        batch = min(project.settings.batch_size or inf, len(project.data.train))
        is_heavy = batch * project.architecture.parameters >= HEAVY
        training = Training(project, job.check if is_heavy else job.breathe)

        def keep_moving() -> None:
            """Measuring a large network takes several frames, which would show nothing new."""
            if self._mailbox is None and not training.stopped:
                training.step()
                self._mailbox = Frame(training.snapshot(), scores)

        meanwhile = keep_moving if is_heavy and self._speed is FULL and not self.steps else None
        scores, measured_epoch = None, project.epoch
        scores = training.measure(meanwhile)[1]
        next_step = next_measurement = perf_counter()
        for _ in count() if self.steps is None else range(self.steps):
            if training.stopped:
                break
            if self._speed.steps_per_second:
                now = perf_counter()
                next_step = max(next_step + 1 / self._speed.steps_per_second, now - 0.05)
                if next_step > now:
                    job.rest(next_step - now)
            training.step()
            # Copying the weights only for an empty mailbox does it at most once a frame.
            if self._mailbox is None and self.steps is None and not training.stopped:
                start, worked = perf_counter(), thread_time()
                # The curve falls fastest at its start, and needs points there whatever they cost.
                if start >= next_measurement or training.epoch > 2 * measured_epoch:
                    measured_epoch, scores = training.epoch, training.measure(meanwhile)[1]
                    next_measurement = start + (thread_time() - worked) / MEASURING_SHARE
                self._mailbox = Frame(training.snapshot(), scores)
        return Frame(*training.measure(), training.stopped)


def score(project: Project, job: Job) -> Scores:
    """Measure a paused project on all of its points."""
    if project.architecture.parameters * len(project.data.train) > 10**8:
        job.rest(0.12)  # The window shows the edit first, and another edit may follow.
    return Evaluator(project, job.breathe).scores(project.network)


def train_through(project: Project, epochs: int, job: Job) -> Project:
    """Train unwatched, with some hundred points on the curve. A run that diverges ends there."""
    training, steps = (
        Training(project, job.breathe),
        ceil(len(project.data.train) / (project.settings.batch_size or inf)) or 1,
    )
    between = max(steps * epochs // 120, steps // 8, 1)
    try:
        for step in range(steps * epochs):
            if step % between == 0:
                training.measure()
            training.step()
            job.progress = step / (steps * epochs)
            if training.stopped:
                break
        return training.measure()[0]
    except DivergedError as error:
        return error.project
