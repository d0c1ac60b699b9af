"""What the teacher's side of a task holds, and a student's network measured against it."""

from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from nnviz.course.assignment import Assignment
from nnviz.course.conditions import Condition
from nnviz.course.questions import right_answer
from nnviz.course.records import Task
from nnviz.course.situation import Situation
from nnviz.data.dataset import Dataset, Origin
from nnviz.data.sources import NAMES, load_data
from nnviz.document.edits import change_settings
from nnviz.document.evaluation import Evaluator, Score
from nnviz.document.other_data import with_data
from nnviz.document.project import Project
from nnviz.document.scoring import points_for
from nnviz.engine.budget import seconds_for
from nnviz.engine.losses import LOSSES
from nnviz.engine.trainer import Breathe
from nnviz.errors import InputError
from nnviz.explain.probe import Probe

LONGEST_SCORING_SECONDS = 120


@dataclass(frozen=True)
class Key:
    task: Task
    conditions: list[Condition]
    start: Project | None
    unseen: Path | str | None
    data: Dataset | None
    """The start's, with the points to score on as its test points."""

    @property
    def needs_network(self) -> bool:
        return any(condition.term.about != "deeds" for condition in self.conditions)

    @property
    def is_about_weights(self) -> bool:
        return any(condition.term.about in ("scores", "weights") for condition in self.conditions)

    def situation(
        self, own: Project, start: Project | None, did: frozenset[str], breathe: Breathe
    ) -> Situation:
        """`own` is what the student handed in, and `start` what that student was given."""
        if self.data:
            with_data(own, self.data)  # Refuses a network that was made for something else.
        score = cache(partial(self._score, own, breathe))
        probe = Probe(np.zeros((1, own.data.inputs)), "train")
        return Situation(self.task, own, start or own, score, probe, noticed=did)

    def _score(self, own: Project, breathe: Breathe, origin: Origin) -> Score:
        if self.data:
            project = with_data(own, self.data)
        elif self.unseen is not None:
            project = with_data(own, _with_unseen(own, self.unseen))
        else:
            raise InputError("There is no data to score on.")
        if self.start:
            project = change_settings(project, loss=self.start.settings.loss)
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


def _with_unseen(project: Project, unseen: Path | str) -> Dataset:
    """Of a named data set, only the test points are new to a student."""
    if isinstance(unseen, str):
        return replace(project.data, test=with_data(project, load_data(unseen)).data.test)
    return replace(project.data, test=points_for(project, unseen)[1])


def keys_of(assignment: Assignment, breathe: Breathe) -> list[Key]:
    keys: list[Key] = []
    for index, task in enumerate(assignment.tasks):
        start = keys[-1].start if keys and not task.start else assignment.start(index, breathe)
        unseen: Path | str | None = task.data
        with assignment.placing("task", index, "data"):
            if task.data and task.data.lower() not in NAMES:
                unseen = assignment.path(task.data)
            data = (_with_unseen(start, unseen) if unseen else start.data) if start else None
        for number, question in enumerate(task.question):
            with assignment.placing("task", index, "question", number, "answer"):
                right_answer(question, start)
        for name in ("accuracy", "rmse"):
            with assignment.placing("task", index, "require", name):
                if data and name in task.require and name != data.target.measure:
                    kind = "classes" if data.classes else "a number to predict"
                    raise InputError(f"{data.name} has {kind}, so there is no {name}.")
        keys.append(Key(task, assignment.conditions(index), start, unseen, data))
    return keys
