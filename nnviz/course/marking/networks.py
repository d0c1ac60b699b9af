"""The marks for a task's conditions."""

import numpy as np

from nnviz.course.conditions import Condition, Verdict
from nnviz.course.marking.keys import Key
from nnviz.course.marking.results import PartMark
from nnviz.course.secrecy import is_scored
from nnviz.course.situation import Situation
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe
from nnviz.errors import counted

NEARLY = 0.9
"""A score that has come this share of the way from the start's to the wanted one earns half."""


def mark_conditions(
    key: Key, own: Project | None, start: Project | None, did: frozenset[str], breathe: Breathe
) -> tuple[PartMark, list[str]]:
    """`own` was handed in, and `start` given. Also returns remarks for the teacher."""
    task, conditions = key.task, key.conditions
    if own is None:
        verdicts = [each.judge_value(did) for each in conditions]
        goals = [v.is_met for c, v in zip(conditions, verdicts, strict=True) if c.test == "is"]
        missed = sum(not verdict.is_met for verdict in verdicts)
        share = _share(goals, missed - goals.count(False)) if missed else 1
        return PartMark(share, _feedback(verdicts)), []
    data = key.data_for(own)
    now = key.situation(own, start, did, data, breathe)
    if count := key.trained_on(own, data):
        found = f"trained on {counted(count, 'marking point')}, so its scores earn nothing."
        return PartMark(0, f"The network was {found}"), [f"The network of {task.name} was {found}"]
    points = counted(len(data.test), "marking point") if data and is_scored(task) else ""
    verdicts = [each.judge(now, points) for each in conditions]
    words = _feedback(verdicts)
    if not all(verdict.is_met for verdict in verdicts):
        before = key.situation(start, start, frozenset(), data, breathe) if start else None
        share = _part_marks(conditions, now, before)
        return PartMark(share, f"{words} That earns partial credit." if share else words), []
    has_acted = any(each.term.about == "deeds" and each.test == "is" for each in conditions)
    is_changed = has_acted or not any(_is_same(own, each) for each in (start, key.start) if each)
    if is_changed or task.start_may_meet:
        return PartMark(1, words), []
    remark = (
        f"The start of {task.name} meets its conditions, and was handed in unchanged. "
        "To give marks for that, add start_may_meet = true to the task."
    )
    return PartMark(0, f"The network was handed in unchanged. {words}"), [remark]


def _feedback(verdicts: list[Verdict]) -> str:
    return " ".join(
        f"{heading}: {'; '.join(found)}."
        for heading, is_met in (("Not met", False), ("Met", True))
        if (found := [verdict.words for verdict in verdicts if verdict.is_met == is_met])
    )


def _is_same(own: Project, start: Project) -> bool:
    is_set_alike = (own.architecture, own.settings) == (start.architecture, start.settings)
    return is_set_alike and np.array_equal(own.network.theta, start.network.theta)


def _part_marks(conditions: list[Condition], now: Situation, before: Situation | None) -> float:
    """Scores earn the marks, since a size or a setting takes only a click.

    In a task without scores, the conditions that the start didn't meet earn them.
    """
    scores = [each for each in conditions if each.term.about == "scores"]
    goals = [each for each in conditions if not each.judge(before).is_met] if before else scores
    reached = {each: _reached(each, now, before) for each in conditions}
    if not any(reached[each] for each in goals):
        return 0
    earning = scores or goals
    missed = sum(not reached[each] for each in conditions if each not in earning)
    return _share([reached[each] for each in earning], missed)


def _share(earned: list[float] | list[bool], missed: int) -> float:
    """Each other condition that is missed halves what was earned."""
    return sum(earned) / len(earned) * 0.5**missed if earned else 0


def _reached(condition: Condition, now: Situation, before: Situation | None) -> float:
    if condition.judge(now).is_met:
        return 1
    if condition.term.about != "scores" or before is None or condition.judge(before).is_met:
        return 0
    first, last = condition.term.value(before), condition.term.value(now)
    if first is None or last is None or condition.test not in ("at_least", "at_most"):
        return 0
    return 0.5 if (last - first) / (condition.wanted - first) >= NEARLY else 0
