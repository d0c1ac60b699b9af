"""Scoring a project on whatever data the user names."""

from dataclasses import asdict, dataclass, replace
from typing import Any, overload

import numpy as np

from nnviz.data.copies import among
from nnviz.data.dataset import Dataset, Progress
from nnviz.data.denoising import with_noise
from nnviz.data.groups import in_groups_of, noun_of
from nnviz.data.inputs import Text
from nnviz.data.sources import Source, is_named_set, load_data, points_like
from nnviz.data.split import Split
from nnviz.data.targets import Noise
from nnviz.data.two_columns import as_it_came, with_labels_as_input
from nnviz.document import evaluation
from nnviz.document.evaluation import Evaluator, Score, Scores
from nnviz.document.other_data import with_data
from nnviz.document.other_text import has_read
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError, counted, of_type


@dataclass(frozen=True)
class ScoreOnData(Score):
    left_out: int
    """How many rows weren't scored, as training or validation points or as rows of their groups."""
    notes: tuple[str, ...]


@overload
def evaluate(project: Project) -> Scores: ...
@overload
def evaluate(project: Project, data: Source | Dataset, **reading: Any) -> ScoreOnData: ...
def evaluate(project: Project, data: Source | Dataset | None = None, **reading: Any) -> Any:
    """Score a project on each split of its own data, or on what is new to it in other data."""
    of_type(project, Project, "evaluate")
    if data is None:
        return evaluation.evaluate(project)
    return score_on(project, data, **reading)


def score_on(
    project: Project,
    source: Source | Dataset,
    all_rows: bool = False,
    breathe: Breathe = carry_on,
    **reading: Any,
) -> ScoreOnData:
    own, name = project.data, source.name if isinstance(source, Dataset) else source
    if isinstance(source, str) and is_named_set(source) and source.strip().lower() == own.name:
        # With another seed or size, its test points would not be the project's.
        source = load_data(source, target=reading.get("target"), **asdict(own.options))
    project, points, notes = points_for(project, source, **reading)
    if is_named_set(name) and not all_rows:
        points = project.data.test
        notes.insert(0, f"Scored on the test set of {project.data.name}.")
    left_out, noun = 0, noun_of(own)
    if not (all_rows or own.is_stand_in or _are_its_test_points(points, own)):
        if isinstance(own.input, Text):
            is_trained, noun = has_read(own, points, own.input), own.noun
        else:
            is_trained = among(points, own.pool, own.input)
        if is_trained.all():
            raise InputError(
                f"The network has trained on every one of these {noun}s, so they can't test it. "
                "nnviz evaluate scores them anyway with --all-rows."
            )
        is_known = in_groups_of(points, own.pool) & ~is_trained
        if (is_trained | is_known).all():
            raise InputError(
                f"The network has trained on every {own.group} of these {noun}s, so they can't "
                "test it. nnviz evaluate scores them anyway with --all-rows."
            )
        notes[:0] = [
            f"Left out {counted(int(rows.sum()), noun)} {which} the network has trained on."
            for rows, which in ((is_trained, "that"), (is_known, f"whose {own.group}"))
            if rows.any()
        ]
        is_old = is_trained | is_known
        points, left_out = points.picked(np.flatnonzero(~is_old)), int(is_old.sum())
    if not own.is_stand_in:  # The baseline and the classes' weights go by what it has learned from.
        project = replace(project, data=replace(project.data, train=own.train))
    elif project.data.is_stand_in:
        project = replace(project, data=replace(project.data, train=points))
    score = score_of(project, points, breathe)
    return ScoreOnData(**vars(score), left_out=left_out, notes=tuple(notes))


def _are_its_test_points(points: Split, data: Dataset) -> bool:
    return data.has_test and np.array_equal(points.stored, data.test.stored)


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
        return project, Split.joined(*project.data.splits.values()), list(project.data.notes)
    labels = replace(own.target.own, name=target or own.target.own.name)
    like = replace(as_it_came(own), target=labels)
    points, notes = points_like(like, source, progress, encoding=encoding)
    if isinstance(own.target, Noise):
        points = with_labels_as_input(points) if like.inputs == 1 else points
        points = with_noise(points, own.target, 1)
    return project, replace(points, reconstructs=own.target.reconstructs), notes


def score_of(project: Project, points: Split, breathe: Breathe = carry_on) -> Score:
    data = replace(project.data, test=points)
    return Evaluator(replace(project, data=data), breathe).score("test")
