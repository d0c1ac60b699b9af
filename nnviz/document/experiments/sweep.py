"""An experiment in one call, and the single test figure that it ends with."""

from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any, NamedTuple

from nnviz.document.evaluation import Evaluator, check_has_data
from nnviz.document.experiments.design import Design
from nnviz.document.experiments.results import Experiment, Run
from nnviz.document.experiments.running import conduct
from nnviz.document.project import Project
from nnviz.document.training import one_blas_thread
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import of_type, whole_number


class Chosen(NamedTuple):
    """The settings that did best on the validation points. Figures are means over their runs."""

    settings: Mapping[str, Any]
    validation_loss: float
    test_accuracy: float | None
    test_rmse: float | None
    ranked_by: str
    """The name of the figure that decided."""
    validation_accuracy: float | None = None
    validation_rmse: float | None = None
    """These two are given where they decided."""


class Sweep(NamedTuple):
    runs: list[Run[Project]]
    best: Chosen | None
    """None if a run has diverged under every one of the settings, or if no figure compares them."""


def sweep(
    project: Project,
    epochs: int | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    seeds: int = 1,
    folds: int | None = None,
    jobs: int | None = None,
) -> Sweep:
    """Train the project anew for each combination of values, each seed and each fold."""
    check_has_data(of_type(project, Project, "sweep"))
    if isinstance(vary, Mapping):  # A generator can be read only once.
        vary = Design(vary).values()
    design = Design({} if vary is None else vary, seeds, folds, epochs)
    jobs = checked_jobs(jobs)
    return summed_up(conduct(design.on(project), jobs))


def checked_jobs(jobs: int | None) -> int:
    """−1 means all cores, as it does to joblib."""
    return -1 if jobs in (None, -1) else whole_number(jobs, "The number of jobs", 1, 1024)


def summed_up(experiment: Experiment[Project]) -> Sweep:
    with one_blas_thread():
        return Sweep(experiment.runs, put_to_test(experiment))


def put_to_test(experiment: Experiment[Project], breathe: Breathe = carry_on) -> Chosen | None:
    """Measure its best group on the test points."""
    group, ranked_by = experiment.best, experiment.ranked_by
    if not (group and ranked_by):
        return None
    mean = fmean(Evaluator(run.project, breathe).score("test").quality for run in group.runs)
    measure = group.runs[0].project.data.target.measure
    accuracy, rmse = (mean, None) if measure == "accuracy" else (None, mean)
    means = {name: group.spreads[name].mean for name in ("validation_loss", ranked_by)}
    return Chosen(
        group.settings, test_accuracy=accuracy, test_rmse=rmse, ranked_by=ranked_by, **means
    )
