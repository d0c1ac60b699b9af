"""Training an experiment's runs through joblib. No worker is given a test point."""

import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from math import ceil, inf
from time import perf_counter
from typing import Any

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.document.evaluation import evaluate
from nnviz.document.experiments.results import Experiment
from nnviz.document.experiments.workers import workers
from nnviz.document.history import COLUMNS, History
from nnviz.document.project import Project
from nnviz.document.training import DivergedError, Training, one_blas_thread
from nnviz.engine.trainer import Breathe, Checkpoint

CURVE_POINTS, TURN_SECONDS = 25, 0.2
Watch = Callable[[Experiment[Project]], object]


def conduct(
    experiment: Experiment[Project],
    jobs: int,
    watch: Watch | None = None,
    between_turns: Breathe | None = None,
) -> Experiment[Project]:
    """Train all its runs, so many at a time. `watch` is shown each advance.

    With `between_turns`, which may raise to cancel, a few runs at a time train in short turns, and
    yield to other programs. Training resumes exactly, so the results are the same.
    """
    from joblib import delayed, effective_n_jobs  # It would slow every start.

    options: dict[str, Any] = {"return_as": "generator"} if watch else {}
    if between_turns:
        options["batch_size"] = 1
    blind, seconds = cache(_without_test), TURN_SECONDS if between_turns else inf
    with one_blas_thread(), workers(jobs, bool(between_turns), **options) as parallel:
        while runs := [run for run in experiment.runs if not run.is_over]:
            if between_turns:
                between_turns()
                runs = runs[: 3 * effective_n_jobs(jobs)]
            tasks = (
                delayed(_advance)(blind(run.project.data), _state(run.project), run.epochs, seconds)
                for run in runs
            )
            for (checkpoint, history, news), run in zip(parallel(tasks), runs, strict=True):
                project = replace(run.project, checkpoint=checkpoint, history=history)
                experiment = experiment.with_run(run, replace(run, project=project, **news))
                if watch:
                    watch(experiment)
    return experiment


def _without_test(data: Dataset) -> Dataset:
    assert data.validation
    return replace(data, test=data.validation)


def _state(project: Project) -> bytes:
    """As arrays, joblib would keep the weights of every turn in a file of their own."""
    parts = project.preprocessing, project.settings, project.checkpoint, project.history
    return pickle.dumps(parts)


def _advance(
    data: Dataset, state: bytes, epochs: int, seconds: float
) -> tuple[Checkpoint, History[Project], dict[str, Any]]:
    """A worker's task. Returns the run's checkpoint, its history, and its other news."""
    start = perf_counter()
    with one_blas_thread():
        try:
            training = Training(project := Project(data, *pickle.loads(state)), rewinds=False)
            # A turn must be long beside the time that it takes to send a run and set it up.
            end = start + max(seconds, 10 * (perf_counter() - start), len(state) / 5e6)
            if not _trained(training, project, epochs, end):
                project = training.snapshot()
                return project.checkpoint, _history(project), {"status": "running"}
            training.conclude()
            project, scores = training.measure()
            if scores.sampled:  # The curve ends on the figures of the table.
                scores = evaluate(project)
                earlier = project.history.with_only(slice(-1))
                project = replace(project, history=scores.added_to(earlier, project.epoch))
            if not scores.finite:
                raise DivergedError(project)
            news: dict[str, Any] = {
                "status": "finished",
                "train_loss": scores.train.loss,
                "validation_loss": scores.of("validation").loss,
                "validation_accuracy": scores.of("validation").accuracy,
                "validation_rmse": scores.of("validation").rmse,
            }
        except DivergedError as error:
            project, news = error.project, {"status": "diverged"}
    return replace(project.checkpoint, moments=(), updates=0), _history(project), news


def _trained(training: Training, project: Project, epochs: int, end: float) -> bool:
    """Train until the run is over or the time is up, and say whether it is over."""
    steps = project.steps_per_epoch
    between = max(steps * epochs // CURVE_POINTS, 1)
    if between > steps / 2:
        between = steps * ceil(epochs / CURVE_POINTS)
    while not training.stopped and training.epoch < epochs:
        if training.steps % between == 0:
            training.measure()
        training.step()
        if perf_counter() > end:
            break
    return bool(training.stopped) or training.epoch >= epochs


def _history(project: Project) -> History[Project]:
    points, qualities = project.history.points.copy(), project.history.qualities.copy()
    test, divergences = COLUMNS.index("test"), project.history.divergences.copy()
    points[:, 1 + test] = qualities[:, test] = divergences[:, test] = np.nan
    return replace(
        project.history, points=points, qualities=qualities, divergences=divergences, waypoints=()
    )
