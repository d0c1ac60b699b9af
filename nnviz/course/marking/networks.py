"""The marks for a task's conditions."""

from nnviz.course.marking.keys import Key
from nnviz.course.marking.results import PartMark
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe


def mark_conditions(
    key: Key, own: Project | None, start: Project | None, did: frozenset[str], breathe: Breathe
) -> tuple[PartMark, list[str]]:
    """`own` was handed in, and `start` given. Also returns remarks for the teacher."""
    now = key.situation(own, start, did, breathe) if own else None
    verdicts = [each.judge(now) if now else each.judge_value(did) for each in key.conditions]
    words = [
        f"{heading}: {'; '.join(found)}."
        for heading, is_met in (("Not met", False), ("Met", True))
        if (found := [verdict.words for verdict in verdicts if verdict.is_met == is_met])
    ]
    return PartMark(all(verdict.is_met for verdict in verdicts), " ".join(words)), []
