"""What a student has still to do, for a last look before handing in."""

from collections.abc import Callable
from functools import cache

from nnviz.course.assignment import Assignment
from nnviz.course.hand_in import Answers
from nnviz.course.records import Task
from nnviz.course.situation import Situation
from nnviz.document.evaluation import Evaluator
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe


def undone(
    assignment: Assignment,
    answers: Answers,
    work_on: Callable[[Task], Project | None],
    breathe: Breathe,
) -> list[str]:
    """Such as "question 2 of by-hand" and "the conditions of spiral"."""
    gaps = []
    for index, task in enumerate(assignment.tasks):
        if not task.points:
            continue
        if task.require:
            if (own := work_on(task)) is None:
                gaps.append(task.name)
                continue
            if not _meets(assignment, index, answers, own, breathe):
                gaps.append(f"the conditions of {task.name}")
        replies = enumerate(answers.replies(task), 1)
        gaps += (f"question {n} of {task.name}" for n, reply in replies if not reply)
    return gaps


def _meets(
    assignment: Assignment, index: int, answers: Answers, own: Project, breathe: Breathe
) -> bool:
    """On the points that the student's ticks are measured on."""
    task = assignment.tasks[index]
    shared = assignment.start(index, breathe)
    start = assignment.own_start(index, shared, answers.student, answers.version)
    score, did = cache(Evaluator(own, breathe).score), frozenset(answers.did.get(task.key, ()))
    now = Situation.unattended(task, own, start, score, did, own.judged_on)
    return all(condition.judge(now).is_met for condition in assignment.conditions(index))
