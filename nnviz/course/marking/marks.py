"""Marks every submission. Whatever is wrong with a file costs its task, and no more."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path

import numpy as np

from nnviz.course import questions
from nnviz.course.assignment import Assignment
from nnviz.course.conditions import Verdict
from nnviz.course.hand_in import ANSWERS, MAX_ANSWERS_BYTES, Answers, read_answers
from nnviz.course.marking.keys import Key, keys_of
from nnviz.course.marking.submissions import Submission, submissions_in
from nnviz.course.starts import plain_id
from nnviz.data.dataset import Progress
from nnviz.document import edits, storage
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError, brief

SPARE_BYTES = 200 * 2**20
"""How much larger than the data of its start a student's file may be."""


@dataclass(frozen=True)
class Mark:
    name: str
    score: float
    max_score: float
    feedback: str
    has_network: bool = False
    weights: bytes = b""
    """Their digest, if they are trained ones."""


@dataclass(frozen=True, eq=False)
class Sheet:
    submission: Submission
    typed_id: str
    marks: list[Mark]
    same_as: list[Submission] = field(default_factory=list)
    same_id: list[Submission] = field(default_factory=list)

    @property
    def score(self) -> float:
        return round(sum(mark.score for mark in self.marks), 2)


class Marker:
    def __init__(self, assignment: Assignment, breathe: Breathe = carry_on) -> None:
        if assignment.contents.handout:
            raise InputError(
                f"{assignment.source} is a handout, which has no answers. Mark with the assignment."
            )
        if not assignment.points:
            raise InputError(f"{assignment.source} has no task with points.")
        self.assignment, self._breathe = assignment, breathe
        self._keys = keys_of(assignment, breathe)
        self._files = [ANSWERS, *(task.name + storage.SUFFIX for task in assignment.tasks)]

    def mark_all(self, source: Path, progress: Progress = lambda share: None) -> list[Sheet]:
        submissions = submissions_in(source, [task.name for task in self.assignment.tasks])
        sheets = []
        for submission in submissions:
            sheets.append(self._sheet(submission))
            progress(len(sheets) / len(submissions))
        for sheet, other in _sharing((s, m.weights) for s in sheets for m in s.marks):
            sheet.same_as.append(other.submission)
        for sheet, other in _sharing((s, plain_id(s.typed_id)) for s in sheets):
            sheet.same_id.append(other.submission)
        return sheets

    def network(self, submission: Submission, task: str) -> Project:
        key = next(key for key in self._keys if key.task.name == task)
        return self._network(self._opened(submission), key)

    def _opened(self, submission: Submission) -> Submission:
        return submission.opened(sum(map(_limit, self._keys)))

    def _network(self, opened: Submission, key: Key) -> Project:
        name, contents = opened.file(key.task.name + storage.SUFFIX, self._files, _limit(key))
        return storage.unpack(io.BytesIO(contents), name, _limit(key))

    def _sheet(self, submission: Submission) -> Sheet:
        opened, answers, trouble = submission, Answers(), ""
        try:
            opened = self._opened(submission)
            answers = read_answers(opened.file(ANSWERS, self._files, MAX_ANSWERS_BYTES)[1])
        except Exception as error:
            trouble = _reason(error)
        marks = []
        for index, task in enumerate(self.assignment.tasks):
            self._breathe()
            try:
                marks += [self._mark(index, opened, answers, trouble)] if task.points else []
            except Exception as error:
                marks.append(Mark(task.name, 0, task.points, _reason(error)))
        return Sheet(submission, answers.student, marks)

    def _mark(self, index: int, opened: Submission, answers: Answers, trouble: str) -> Mark:
        """The conditions together are one part of a task's points, and each question is one."""
        key, task = self._keys[index], self._keys[index].task
        start = self.assignment.own_start(index, key.start, answers.student)
        parts, own, weights = [], None, b""
        if key.conditions:
            did = frozenset(answers.did.get(task.name, ()))
            try:
                own = self._network(opened, key) if key.needs_network else None
                weights = _digest(own, start, key) if own else b""
                verdict = self._conditions(key, own, start, did)
            except Exception as error:
                verdict = Verdict(False, _reason(error))
            parts.append(verdict)
        for number, question in enumerate(task.question, 1):
            right = questions.right_answer(question, start)
            assert right is not None
            is_right, words = questions.judge(question, right, answers.to(task.name, number))
            parts.append(Verdict(is_right, trouble or f"Question {number}: {words}."))
        score = task.points * sum(part.is_met for part in parts) / len(parts)
        feedback = " ".join(dict.fromkeys(part.words for part in parts))
        return Mark(task.name, round(score, 2), task.points, feedback, own is not None, weights)

    def _conditions(
        self, key: Key, own: Project | None, start: Project | None, did: frozenset[str]
    ) -> Verdict:
        now = key.situation(own, start, did, self._breathe) if own else None
        verdicts = [each.judge(now) if now else each.judge_value(did) for each in key.conditions]
        words = [
            f"{heading}: {'; '.join(found)}."
            for heading, is_met in (("Not met", False), ("Met", True))
            if (found := [verdict.words for verdict in verdicts if verdict.is_met == is_met])
        ]
        return Verdict(all(verdict.is_met for verdict in verdicts), " ".join(words))


def _reason(error: Exception) -> str:
    """Even an unforeseen fault must not keep the rest of the class from their marks."""
    if isinstance(error, InputError):
        return brief(str(error))
    if isinstance(error, MemoryError):
        return "The network needs too much memory."
    return f"nnviz failed on this hand-in, so please mark it by hand ({brief(repr(error), 200)})."


def _limit(key: Key) -> int:
    splits = key.start.data.splits.values() if key.start else ()
    return SPARE_BYTES + sum(split.stored.nbytes + split.y.nbytes for split in splits)


def _digest(own: Project, start: Project | None, key: Key) -> bytes:
    """Empty for the weights that everyone starts with, or gets from a seed."""
    if not (own.checkpoint.step or key.is_about_weights):
        return b""  # The same edits of the same start give the same weights.
    theta = own.network.theta
    untrained = [start] if own.checkpoint.step else [start, edits.reset(own)]
    if any(each and np.array_equal(theta, each.network.theta) for each in untrained):
        return b""
    return hashlib.sha256(theta.astype(np.float64).tobytes()).digest()


def _sharing(owners: Iterable[tuple[Sheet, bytes | str]]) -> Iterable[tuple[Sheet, Sheet]]:
    """Each pair of sheets that have a value in common, once in either order."""
    groups: dict[bytes | str, dict[Sheet, None]] = defaultdict(dict)
    for sheet, value in owners:
        if value:
            groups[value][sheet] = None
    return dict.fromkeys(pair for group in groups.values() for pair in permutations(group, 2))
