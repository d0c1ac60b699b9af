"""Marks every submission. Whatever is wrong with a file costs its task, and no more."""

import io
from dataclasses import dataclass, field, replace
from pathlib import Path

from nnviz.course import questions
from nnviz.course.assignment import Assignment
from nnviz.course.hand_in import ANSWERS, MAX_ANSWERS_BYTES, Answers, read_answers
from nnviz.course.marking.copying import Likenesses
from nnviz.course.marking.identities import work_digest
from nnviz.course.marking.keys import Key, keys_of
from nnviz.course.marking.networks import mark_conditions
from nnviz.course.marking.results import PartMark, StudentMarks, TaskMark, WrittenAnswer
from nnviz.course.marking.review import Review
from nnviz.course.marking.review_file import ReviewFile
from nnviz.course.marking.submissions import Submission, submissions_in
from nnviz.data.dataset import Progress
from nnviz.document import storage
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError, brief

SPARE_BYTES = 200 * 2**20
"""How much larger than the data of its start a student's file may be."""


@dataclass
class _Work:
    """One hand-in, while it is marked."""

    submission: Submission
    opened: Submission
    answers: Answers
    trouble: str = ""
    """Why its answers can't be read."""
    remarks: list[str] = field(default_factory=list)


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
        self._files = [ANSWERS, *(task.key + storage.SUFFIX for task in assignment.tasks)]

    def mark_all(self, source: Path, progress: Progress = lambda share: None) -> list[StudentMarks]:
        """With the points, changed marks and comments that the teacher has saved."""
        stored = ReviewFile(self.assignment).read()
        review = Review(self.assignment, self.computed(source, progress), stored.decisions)
        trouble = (stored.trouble,) if stored.trouble else ()
        return [replace(each, remarks=(*each.remarks, *trouble)) for each in review.students]

    def computed(self, source: Path, progress: Progress) -> list[StudentMarks]:
        """What nnviz gives by itself, before the teacher's review."""
        submissions = submissions_in(source, [task.key for task in self.assignment.tasks])
        students, likenesses = [], Likenesses()
        for submission in submissions:
            students.append(self._student(submission, likenesses))
            progress(len(students) / len(submissions))
        return likenesses.remarked(students)

    def network(self, submission: Submission, task: str) -> Project:
        key = next(key for key in self._keys if key.task.name == task)
        return self._network(self._opened(submission), key)

    def _opened(self, submission: Submission) -> Submission:
        return submission.opened(sum(map(_limit, self._keys)))

    def _network(self, opened: Submission, key: Key) -> Project:
        name, contents = opened.file(key.task.key + storage.SUFFIX, self._files, _limit(key))
        return storage.unpack(io.BytesIO(contents), name, _limit(key))

    def _student(self, submission: Submission, likenesses: Likenesses) -> StudentMarks:
        work = _Work(submission, submission, Answers())
        try:
            work.opened = self._opened(submission)
            work.answers = read_answers(
                work.opened.file(ANSWERS, self._files, MAX_ANSWERS_BYTES)[1]
            )
        except Exception as error:
            work.trouble = _reason(error)
        marks = []
        for index, task in enumerate(self.assignment.tasks):
            self._breathe()
            try:
                marks += [self._task(index, work, likenesses)] if task.points else []
            except Exception as error:
                marks.append(TaskMark(task.name, 0, task.points, _reason(error)))
        return StudentMarks(submission, work.answers.student, tuple(marks), tuple(work.remarks))

    def _task(self, index: int, work: _Work, likenesses: Likenesses) -> TaskMark:
        """The conditions together are one part of a task's points, and each question is one."""
        key, task, answers = self._keys[index], self._keys[index].task, work.answers
        start = self.assignment.own_start(index, key.start, answers.student, answers.version)
        parts, own = [], None
        if key.conditions:
            did = frozenset(answers.did.get(task.key, ()))
            try:
                if key.needs_network:
                    own = self._network(work.opened, key)
                    likenesses.add(work.submission, answers, key, own, start)
                part, remarks = mark_conditions(key, own, start, did, self._breathe)
                work.remarks += remarks
            except Exception as error:
                part = PartMark(0, _reason(error))
            parts.append(part)
        for number, question in enumerate(task.question, 1):
            if question.written:
                parts.append(PartMark(0, work.trouble))
                continue
            reply = answers.replies(task)[number - 1]
            is_right, words = questions.judge(question, start, reply, answers.version)
            parts.append(PartMark(is_right, work.trouble or f"Question {number}: {words}."))
        score = task.points * sum(part.share for part in parts) / len(parts)
        feedback = " ".join(dict.fromkeys(part.feedback for part in parts if part.feedback))
        given = [reply.strip() for reply in answers.replies(task)]
        written = tuple(
            WrittenAnswer(number, question.ask, given[number - 1], task.points / len(parts))
            for number, question in enumerate(task.question, 1)
            if question.written
        )
        mark = TaskMark(task.name, round(score, 2), task.points, feedback, own is not None)
        return replace(mark, computed=score, work=work_digest(own, given), written=written)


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
