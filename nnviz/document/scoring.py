"""Scoring a project on whatever data the user names."""

from dataclasses import replace
from typing import Any, overload

from nnviz.data.dataset import Dataset, Progress, Split
from nnviz.data.sources import Source, is_named_set, load_data, points_like
from nnviz.document import evaluation
from nnviz.document.evaluation import Evaluator, Score, Scores
from nnviz.document.other_data import with_data
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import of_type


@overload
def evaluate(project: Project) -> Scores: ...
@overload
def evaluate(project: Project, data: Source | Dataset, **reading: Any) -> Score: ...
def evaluate(project: Project, data: Source | Dataset | None = None, **reading: Any) -> Any:
    """Score a project on each split of its own data, or on all the rows of other data."""
    of_type(project, Project, "evaluate")
    if data is None:
        return evaluation.evaluate(project)
    return score_of(*points_for(project, data, **reading)[:2])


def points_for(
    project: Project,
    source: Source | Dataset,
    target: str | None = None,
    encoding: str | None = None,
    progress: Progress = lambda share: None,
) -> tuple[Project, Split, list[str]]:
    """All the rows of the source, with the project as it has to be to read them, and notes."""
    own = project.data
    is_unknown = own.is_stand_in and own.target.name == "y"
    if not isinstance(source, Dataset) and (is_unknown or is_named_set(source)):
        source = load_data(source, target=target, encoding=encoding, progress=progress)
    if isinstance(source, Dataset):
        project = with_data(project, source)
        return project, Split.joined(*project.data.splits.values()), list(source.notes)
    labels = replace(own.target.own, name=target or own.target.own.name)
    points, notes = points_like(replace(own, target=labels), source, progress, encoding=encoding)
    return project, replace(points, reconstructs=own.target.reconstructs), notes


def score_of(project: Project, points: Split, breathe: Breathe = carry_on) -> Score:
    data = replace(project.data, test=points)
    return Evaluator(replace(project, data=data), breathe).score("test")
