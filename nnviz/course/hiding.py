"""The starts as students get them: without the teacher's own points that marks are given on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnviz.course.assignment import Assignment
from nnviz.course.overlap import MarkingPoints, fingerprints
from nnviz.course.records import Quantity
from nnviz.course.secrecy import can_be_hidden, is_own, is_scored
from nnviz.data.copies import first_of, linked, originals
from nnviz.data.dataset import Dataset
from nnviz.data.split import Split
from nnviz.data.splitting import USUAL_SHARE, dealt
from nnviz.document.project import Project


def handed_out(assignment: Assignment, starts: Sequence[Project | None]) -> list[Project | None]:
    """For each task. A start that holds no marking points of any task is returned as it is."""
    hidden = [
        start.data
        for task, start in zip(assignment.tasks, starts, strict=True)
        if start and is_scored(task) and not task.data and can_be_hidden(start.data)
    ]
    secret = {each for data in hidden for each in MarkingPoints(data.test, data).telling}
    given: list[Project | None] = []
    for index, (task, start) in enumerate(zip(assignment.tasks, starts, strict=True)):
        if given and not task.start:
            start = given[-1]
        elif start and hidden and is_own(start.data):
            tests = (np.array_equal(start.data.test.stored, each.test.stored) for each in hidden)
            with assignment.placing("task", index, "start"):
                start = _without(start, secret, any(tests), _last_asked(assignment, index))
        given.append(start)
    return given


def _last_asked(assignment: Assignment, origin: int) -> int:
    """The number of the last training point that a question on this start is about."""
    tasks = (assignment.tasks[index] for index in assignment.sharing(origin))
    answers = (question.answer for task in tasks for question in task.question)
    return max((each.point for each in answers if isinstance(each, Quantity)), default=0)


def _without(start: Project, secret: set[int], hides_test: bool, asked: int) -> Project:
    """The weights, the scaling and the first `asked` training points stay, so the answers do."""

    def public(split: Split, kept: int = 0) -> Split:
        rows = [n for n, each in enumerate(fingerprints(split)) if n < kept or each not in secret]
        return split.picked(np.array(rows, int))

    data = start.data
    train, test = public(data.train, asked), public(data.test)
    validation = (data.validation and public(data.validation)) or None
    count = len(train) + len(validation or ()) + len(test)
    if not hides_test and count == sum(map(len, data.splits.values())):
        return start
    if hides_test or not test:
        train, test = _divided(data, train, asked)
    held = len(train) + np.arange(len(validation)) if validation else None
    data = replace(data, train=train, validation=validation, held=held, test=test, notes=())
    # Snapshots and experiments hold the data as it was.
    history = start.history.curves_alone()
    return replace(start, history=history, experiments=()).at_same_epoch(data)


def _divided(data: Dataset, points: Split, asked: int) -> tuple[Split, Split]:
    """Into training and test points, with copies and groups on one side."""
    rows = np.arange(len(points))
    if data.input.is_prose:  # Its windows only make a text while they stay in one stretch.
        cut = min(max(round((1 - USUAL_SHARE) * len(points)), asked), len(points) - 1)
        return points.picked(rows[:cut]), points.picked(rows[cut:])
    groups = linked(originals(points, data.input), rows, first_of(points.units))
    free = rows[groups >= asked]
    shares, random = [1 - USUAL_SHARE, USUAL_SHARE], np.random.default_rng(0)
    test = free[dealt(replace(points, groups=groups).picked(free), shares, random)[1]]
    return points.picked(np.delete(rows, test)), points.picked(test)
