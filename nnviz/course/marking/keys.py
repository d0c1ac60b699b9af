"""What the teacher's side of a task holds, and a student's network measured against it."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from nnviz.course import by_hand
from nnviz.course.assignment import Assignment
from nnviz.course.conditions import Condition
from nnviz.course.hiding import handed_out
from nnviz.course.overlap import MarkingPoints
from nnviz.course.questions import right_answer
from nnviz.course.records import Task
from nnviz.course.secrecy import (
    CATS,
    exposure,
    fresh_points,
    fresh_sketches,
    is_built_in,
    is_generated,
    is_scored,
    named_set,
)
from nnviz.course.situation import Situation
from nnviz.data.copies import among
from nnviz.data.dataset import Dataset, Origin
from nnviz.data.groups import in_groups_of
from nnviz.data.sources import load_data
from nnviz.data.split import Split
from nnviz.document.edits import change_settings
from nnviz.document.evaluation import Evaluator, Score
from nnviz.document.other_data import with_data
from nnviz.document.project import Project
from nnviz.document.scoring import points_for
from nnviz.engine.arrays import Indices
from nnviz.engine.budget import seconds_for
from nnviz.engine.losses import LOSSES
from nnviz.engine.trainer import Breathe
from nnviz.errors import InputError

LONGEST_SCORING_SECONDS = 120


@dataclass(frozen=True)
class Key:
    task: Task
    conditions: list[Condition]
    start: Project | None
    given: Project | None
    """The start as a handout has it."""
    unseen: Path | Dataset | None
    """What the task's `data` names."""
    data: Dataset | None
    """The given start's, with the points to score on as its test points."""
    generated: Dataset | None
    """The set from which fresh points are drawn to take their place."""
    exposure: str
    """What to tell the teacher if students can see those points."""

    @property
    def needs_network(self) -> bool:
        return any(condition.term.about != "deeds" for condition in self.conditions)

    @property
    def is_about_weights(self) -> bool:
        return any(condition.term.about in ("scores", "weights") for condition in self.conditions)

    def data_for(self, own: Project) -> Dataset | None:
        """With the points that this network is marked on as its test points."""
        if self.generated:
            fresh = replace(self.generated, test=fresh_points(self.generated, own.network))
            test = with_data(self.start or own, fresh).data.test
            return replace(self.data or own.data, test=test)
        if self.data or self.unseen is None:
            return self.data
        return replace(own.data, test=_points_of(own, self.unseen))

    def trained_on(self, own: Project, data: Dataset | None) -> int:
        """How many marking points are among its own training points, beyond chance."""
        if self.generated or data is None or not is_scored(self.task):
            return 0
        return (self._marking_points or MarkingPoints(data.test, None)).found_in(own.data)

    @cached_property
    def _marking_points(self) -> MarkingPoints | None:
        return MarkingPoints(self.data.test, self.start.data) if self.data and self.start else None

    def situation(
        self,
        own: Project,
        start: Project | None,
        did: frozenset[str],
        data: Dataset | None,
        breathe: Breathe,
    ) -> Situation:
        """`own` is scored on `data`, and `start` is what that student was given."""
        project = with_data(own, data) if data else None  # Refuses one made for something else.
        score = cache(partial(self._score, project, breathe))
        return Situation.unattended(self.task, own, start, score, did)

    def _score(self, project: Project | None, breathe: Breathe, origin: Origin) -> Score:
        if project is None:
            raise InputError("There is no data to score on.")
        if self.start:
            given = self.start.settings
            project = change_settings(project, loss=given.loss, balance=given.balance)
        points = project.data.splits[origin]
        if seconds_for(project.architecture, len(points)) > LONGEST_SCORING_SECONDS:
            raise InputError("The network is too large to score.")
        score = Evaluator(project, breathe).score(origin)
        scaled = self.start or project
        is_scaled = scaled.preprocessing.target_scaling or project.preprocessing.target_scaling
        if project.data.classes or scaled is project or not is_scaled:
            return score
        # A loss is one of scaled targets, so it has to be in the teacher's scaling.
        both = project.predict(points.x), points.y
        f, y = (scaled.preprocessing.targets(project.data.target.wanted(each)) for each in both)
        total = LOSSES[project.settings.loss].total(project.architecture, f, f, y)
        return replace(score, loss=total / len(points))


def _points_of(project: Project, unseen: Path | Dataset) -> Split:
    """Of a named data set, only the test points are new to a student."""
    if isinstance(unseen, Dataset):
        return with_data(project, unseen).data.test
    return points_for(project, unseen)[1]


def keys_of(assignment: Assignment, breathe: Breathe) -> list[Key]:
    starts: list[Project | None] = []
    for index, task in enumerate(assignment.tasks):
        starts.append(starts[-1] if starts and not task.start else assignment.start(index, breathe))
    pairs = zip(starts, handed_out(assignment, starts), strict=True)
    return [_key(assignment, index, *pair) for index, pair in enumerate(pairs)]


def _key(assignment: Assignment, index: int, start: Project | None, given: Project | None) -> Key:
    task = assignment.tasks[index]
    name, own = named_set(task), start.data if start else None
    unseen: Path | Dataset | None = None
    data, generated, warning = None, None, exposure(task, own)
    with assignment.placing("task", index, "data"):
        if name and not (own and own.name == name and is_built_in(own)):
            unseen = load_data(name)
        elif task.data and not name:
            unseen = assignment.path(task.data)
        if (
            isinstance(source := unseen or own, Dataset)
            and is_scored(task)
            and is_generated(source)
        ):
            if source.name == CATS:
                unseen = replace(source, test=fresh_sketches())
            else:
                generated = source
        if start and given:
            test = _points_of(start, unseen) if unseen else start.data.test
            if unseen and not generated:
                new = _new_rows(test, start.data, isinstance(unseen, Path))
                test = test.picked(new) if len(new) else test
                if not len(new) and is_scored(task):
                    warning = (
                        f"The start contains every point of {task.data}, so students can see them."
                    )
            data = replace(given.data, test=test)
    for number, question in enumerate(task.question):
        with assignment.placing("task", index, "question", number, "answer"):
            right_answer(question, start)
    with assignment.placing("task", index):
        by_hand.check(task, given)
    for measure in ("accuracy", "rmse"):
        with assignment.placing("task", index, "require", measure):
            if data and measure in task.require and measure != data.target.measure:
                kind = "classes" if data.classes else "a number to predict"
                kind = "text" if data.input.is_text else kind
                raise InputError(f"{data.name} has {kind}, so there is no {measure}.")
    conditions = assignment.conditions(index)
    return Key(task, conditions, start, given, unseen, data, generated, warning)


def _new_rows(points: Split, start: Dataset, is_file: bool) -> Indices:
    """Those that the start lacks. A named set's test points may be its test points too."""
    known = Split.joined(*start.splits.values()) if is_file else start.pool
    return np.flatnonzero(~(among(points, known, start.input) | in_groups_of(points, known)))
