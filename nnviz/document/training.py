"""Training a project. The window, the command line and the Python API all go through here."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cache
from math import isfinite
from time import perf_counter
from typing import NoReturn

import numpy as np
from threadpoolctl import ThreadpoolController

from nnviz.data.dataset import Progress
from nnviz.data.numerals import rate_text
from nnviz.document.curves import outline
from nnviz.document.evaluation import Evaluator, Scores, check_has_data, is_estimated
from nnviz.document.history import BEST_WEIGHTS, Best, History, epochs_between_rows
from nnviz.document.penalties import blame_penalty
from nnviz.document.project import Project, for_stopping_early
from nnviz.document.starting_weights import is_as_drawn
from nnviz.engine.initializers import INITIALIZATIONS
from nnviz.engine.trainer import Breathe, Trainer, carry_on
from nnviz.errors import counted, of_type, whole_number

MOST_BATCHES = 2400


class DivergedError(ArithmeticError):
    """Training left the finite numbers. `project` holds the last finite weights."""

    def __init__(self, project: Project) -> None:
        rate = rate_text(project.settings.learning_rate)
        cause = f"The learning rate {rate} is probably too large"
        if project.data.input.names and not project.preprocessing.scales:
            cause += " for inputs that are not scaled"
        is_large = INITIALIZATIONS[project.settings.initialization].factor > 1
        if is_large and project.architecture.sampling:  # Its σ is the exponential of a sum.
            cause = "The initial weights are too large for a Sample layer"
        super().__init__(
            f"Training diverged at step {project.checkpoint.step + 1:,}. "
            f"{blame_penalty(project) or cause}; the last finite weights are kept."
        )
        self.project = project


class Training:
    """A project in training. Every method may raise `DivergedError`."""

    def __init__(
        self,
        project: Project,
        breathe: Breathe = carry_on,
        rewinds: bool = True,
        progress: Progress | None = None,
    ) -> None:
        """Unless it `rewinds`, no moments are kept to go back to.

        `progress` follows the points through the frozen layers, which is done here and only once.
        """
        check_has_data(project)
        self._rewinds = rewinds
        if project.settings.patience:
            project = _where_it_left_off(_with_validation(project))
        # Steps may be taken and shown before the first measurement is done.
        self._measured = self._with(project, project.history)
        self._breathe = breathe
        self._evaluator = Evaluator(project, breathe)
        self._frozen_outputs = self._evaluator.prepare(progress or (lambda share: breathe()))
        self._trainer, self._points = self._resume(), len(project.data.train)
        self._batches = project.history.batches
        self._new_batches: list[tuple[float, float]] = []
        self._scores: Scores | None = None
        self.stopped: str | None = None
        """Why training should end, once an epoch has met a stopping rule."""

    @property
    def epoch(self) -> float:
        return self._trainer.seen / self._points

    @property
    def steps(self) -> int:
        return self._trainer.steps

    @property
    def is_at_last_batch(self) -> bool:
        """Whether the next step ends an epoch."""
        return self._trainer.seen % self._points + self._measured.batch_size >= self._points

    def step(self, watched: bool = False, meanwhile: Breathe | None = None) -> None:
        """A step that is `watched` adds its batch's loss to the history, and an epoch's end.

        `meanwhile` is as for `measure`.
        """
        epoch = self.epoch
        try:
            loss = self._trainer.step(watched)
        except FloatingPointError:
            self._diverge()
        if watched and isfinite(loss):
            self._new_batches.append((epoch, loss))
        epochs, rest = divmod(self._trainer.seen, self._points)
        if not rest:
            self.stopped = self._reason_to_stop(epochs)
            if watched and epochs % epochs_between_rows(epochs) == 0:
                self.measure(meanwhile)
            if self.stopped:
                self.stopped += self.conclude()

    def conclude(self) -> str:
        """If training is set to stop early, go back to the best weights. Returns words on that."""
        best = self._measured.best
        if best is None or not self._measured.settings.patience or best.epoch == self.epoch:
            return ""
        project = self.measure()[0]
        history = project.history.with_mark(self.epoch, BEST_WEIGHTS)
        history = replace(history, best=best._replace(last=project.network))
        self._measured = replace(project, history=history).with_checkpoint(network=best.network)
        self._trainer, self._scores = self._resume(), None
        self.measure(for_choosing=True)
        return f" nnviz went back to the best weights, from epoch {best.epoch:,.0f}."

    def finish_epoch(self) -> None:
        self.step()
        while self._trainer.seen % self._points:
            self.step()

    def snapshot(self) -> Project:
        try:
            checkpoint = self._trainer.checkpoint()
        except FloatingPointError:
            self._diverge()
        return replace(
            self._measured, checkpoint=checkpoint, history=self._with_batches(self._measured)
        )

    def measure(
        self, meanwhile: Breathe | None = None, for_choosing: bool = False
    ) -> tuple[Project, Scores]:
        """Take a snapshot, and add its losses to the history.

        `meanwhile` is called between the pieces of that work, and may train on.
        """
        before = self._measured
        if self._scores and before.checkpoint.step == self._trainer.steps:
            return before, self._scores
        project = self.snapshot()
        scores = self._evaluator.scores(
            project.network, sample=True, meanwhile=meanwhile, for_choosing=for_choosing
        )
        if not scores.finite:
            self._diverge()
        if self._measured is before:  # Or a stopping rule has measured a later moment.
            self._measured, self._scores = self._recorded(project, scores), scores
        return self._measured, self._scores or scores

    def _reason_to_stop(self, epoch: int) -> str | None:
        settings = self._measured.settings
        if settings.stop_loss or settings.patience:
            project, scores = self.measure(for_choosing=bool(settings.patience))
            best, loss = self._measured.best, (scores.validation or scores.train).loss
            if settings.patience and (best is None or loss < best.loss):
                best = Best(epoch, loss, project.network)
                self._measured = self._with(project, replace(project.history, best=best))
            if settings.stop_loss and self._has_reached(settings.stop_loss, project, scores):
                return (
                    f"Training stopped at epoch {epoch:,}, because the training loss reached your "
                    "goal."
                )
            if settings.patience and best and epoch - best.epoch >= settings.patience:
                watched = "validation" if scores.validation else "training"
                return (
                    f"Training stopped early at epoch {epoch:,}, because the {watched} loss "
                    "stopped falling."
                )
        return (
            f"Training finished after {counted(epoch, 'epoch')}."
            if epoch == settings.stop_epoch
            else None
        )

    def _has_reached(self, goal: float, project: Project, scores: Scores) -> bool:
        """An estimate that meets the goal is checked on all the training points."""
        if scores.train.loss <= goal and is_estimated(project, "train"):
            scores = self._evaluator.scores(project.network)
        return scores.train.loss <= goal

    def _recorded(self, project: Project, scores: Scores) -> Project:
        return self._with(project, scores.added_to(project.history, project.epoch))

    def _with(self, project: Project, history: History[Project]) -> Project:
        history = history.with_waypoint(project) if self._rewinds else history
        return replace(project, history=history)

    def _with_batches(self, project: Project) -> History[Project]:
        if self._new_batches:
            batches = np.vstack([self._batches, self._new_batches])
            if len(batches) > MOST_BATCHES:
                epochs, losses = batches.T
                batches = batches[outline(epochs, losses, 4 * epochs[-1] / MOST_BATCHES)]
            self._batches, self._new_batches = batches, []
        return replace(project.history, batches=self._batches)

    def _resume(self) -> Trainer:
        start, points = self._measured, self._evaluator.train
        return Trainer(
            start.checkpoint, start.settings, points, self._breathe, self._frozen_outputs
        )

    def _diverge(self) -> NoReturn:
        """Find the last finite weights by repeating the steps since the last measurement.

        Steps repeat exactly, and this spares every healthy step a copy of the weights.
        """
        failed, trainer, last = self._trainer.steps, self._resume(), self._measured
        with suppress(FloatingPointError):
            while trainer.steps < failed:
                trainer.step()
                project = replace(last, checkpoint=trainer.checkpoint())
                scores = self._evaluator.scores(project.network, sample=True)
                if not scores.finite:
                    break
                last = self._recorded(project, scores)
        raise DivergedError(replace(last, history=self._with_batches(last))) from None


def _with_validation(project: Project) -> Project:
    """For one that was set to stop early, and saved, when that took no validation points.

    Once it is trained it watches the training loss, since it has learned all of those points.
    """
    if project.data.validation or not is_as_drawn(project.checkpoint, project.settings):
        return project
    data = for_stopping_early(project.data)
    return project if data is project.data else project.at_same_epoch(data)


def _where_it_left_off(project: Project) -> Project:
    """So that training in several calls gives what one call does."""
    best = project.history.best
    if not (best and best.last and np.array_equal(project.network.theta, best.network.theta)):
        return project
    marks = project.history.marks[:-1]
    history = replace(project.history, best=best._replace(last=None), marks=marks)
    return replace(project, history=history).with_checkpoint(network=best.last)


def one_blas_thread() -> AbstractContextManager[object]:
    """The number of threads changes how sums round, so one seed gives one result only with this."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them takes milliseconds, which a sweep of short runs would feel."""
    return ThreadpoolController()


def train(
    project: Project,
    epochs: int | None = None,
    *,
    on_epoch: Callable[[Project, float], object] | None = None,
    progress: Progress | None = None,
) -> Project:
    """Return the project after `epochs` more epochs; by default, as many as suit its data.

    A stopping rule in its settings may end training sooner. With `patience`, the result has the
    weights whose validation loss was lowest.
    `on_epoch` is given the project after each epoch, and the seconds that its steps took.
    Before that, `progress` is told the share of the points that have passed the frozen layers.
    """
    of_type(project, Project, "train")
    if epochs is None:
        epochs = project.defaults.epochs
    epochs = whole_number(epochs, "The number of epochs", 0)
    with one_blas_thread():
        training = Training(project, progress=progress)
        project, _ = training.measure()
        for _epoch in range(epochs):
            start = perf_counter()
            training.finish_epoch()
            seconds = perf_counter() - start
            project, _ = training.measure()
            if on_epoch:
                on_epoch(project, seconds)
            if training.stopped:
                return project
        if training.conclude():
            project, _ = training.measure()
    return project
