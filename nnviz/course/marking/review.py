"""The marks with the teacher's decisions: points for written answers, changed marks and comments.

A decision counts only for the work that it was about. For other work it is shown as `earlier`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from msgspec import structs

from nnviz.course.assignment import Assignment
from nnviz.course.marking.identities import Identities, digest, hand_in_digest
from nnviz.course.marking.results import StudentMarks, TaskMark, WrittenAnswer
from nnviz.course.marking.review_file import VERSION, Decision
from nnviz.errors import listing


class Subject(NamedTuple):
    """What a decision can be about, in one student's hand-in."""

    kind: Literal["answer", "mark", "comment"]
    work: str
    task: str = ""
    question: int = 0
    wording: str = ""
    out_of: float = 0


class _Standing(NamedTuple):
    now: Decision | None = None
    earlier: Decision | None = None


class Review:
    def __init__(
        self,
        assignment: Assignment,
        computed: Sequence[StudentMarks],
        decisions: Iterable[Decision] = (),
    ) -> None:
        self.title, self._computed, self._known = assignment.title, computed, Identities(computed)
        self._first_title = assignment.first_title
        self._tasks = {task.name: task for task in assignment.tasks}
        self._deleted = assignment.contents.deleted
        self._wordings = {task.name: digest(task.text, task.do) for task in assignment.tasks}
        self.students = list(computed)
        self.decisions: frozenset[Decision] = frozenset()
        self.absent: list[str] = []
        """The names of those with decisions who are not in this download."""
        self._own: dict[int, list[tuple[Decision, bool]]] = {}
        """Each student's decisions, the oldest first, and whether they are surely theirs."""
        self.include(decisions)

    def include(self, decisions: Iterable[Decision]) -> None:
        self.decisions = self.decisions.union(decisions)
        found = {who: self._known.find(who) for who in {each.student for each in self.decisions}}
        # Another title is this assignment's old one only if it was about one of these hand-ins.
        # Otherwise the file has come along with a folder that was copied for a new assignment.
        hand_ins = set(filter(None, map(hand_in_digest, self._computed)))
        titles = {e.assignment for e in self.decisions if e.student.hand_in in hand_ins}
        ours = [each for each in self.decisions if each.assignment in titles | {self._first_title}]
        self._own = defaultdict(list)
        for decision in sorted(ours, key=lambda each: each.time):
            for index in (owners := found[decision.student]):
                self._own[index].append((decision, len(owners) == 1))
        self.absent = sorted({each.student.name for each in ours if not found[each.student]})
        self.students = [self._reviewed(index) for index in range(len(self._computed))]

    def give(self, student: int, task: int, question: int, points: float | None) -> None:
        """For a written answer, or with question 0 for the whole task. None takes them back."""
        mark = self._computed[student].tasks[task]
        subject = next(each for each in self._subjects(mark) if each.question == question)
        self._decide(student, subject, points=points)

    def comment(self, student: int, text: str) -> None:
        subject = Subject("comment", hand_in_digest(self._computed[student]))
        self._decide(student, subject, comment=text.strip())

    def _decide(
        self, index: int, subject: Subject, points: float | None = None, comment: str = ""
    ) -> None:
        # It must come last, even if another computer's clock was ahead.
        after = [each.time + timedelta(milliseconds=1) for each, _ in self._own[index][-1:]]
        time, who = max([datetime.now(UTC), *after]), self._known.identities[index]
        if task := self._tasks.get(subject.task):
            number = subject.question and task.question_key(subject.question)
            subject = subject._replace(task=task.key, question=number)
        decision = Decision(
            VERSION,
            time,
            self._first_title,
            who,
            **subject._asdict(),
            points=points,
            comment=comment,
        )
        self.decisions |= {decision}
        self._own[index].append((decision, True))
        self.students[index] = self._reviewed(index)

    def _placed(self, decision: Decision) -> Decision:
        """With the name and the number that its task and its question have now."""
        for task in self._tasks.values():
            if task.key == decision.task:
                numbers = {task.question_key(n): n for n in range(1, len(task.question) + 1)}
                number = numbers.get(decision.question, decision.question)
                return structs.replace(decision, task=task.name, question=number)
        return decision

    def _subjects(self, mark: TaskMark) -> list[Subject]:
        whole = Subject("mark", mark.work, mark.name, 0, self._wordings[mark.name], mark.max_score)
        answers = (
            Subject("answer", digest(a.text), mark.name, a.number, digest(a.ask), a.max_points)
            for a in mark.written
        )
        return [whole, *answers]

    def _reviewed(self, index: int) -> StudentMarks:
        student = self._computed[index]
        whole = Subject("comment", hand_in_digest(student))
        subjects = [whole, *(each for mark in student.tasks for each in self._subjects(mark))]
        standings: dict[tuple[str, int], _Standing] = defaultdict(_Standing)
        strays: dict[tuple[str, int], Decision] = {}
        for decision, is_sure in self._own[index]:
            is_gone = {decision.task, f"{decision.task}/{decision.question}"} & {*self._deleted}
            if is_gone or (subject := _subject_of(self._placed(decision), subjects)) is None:
                strays[decision.task, decision.question] = decision
                continue
            place = subject.task, subject.question
            if is_sure and decision.work == subject.work:
                standings[place] = _Standing(now=decision)
            elif not standings[place].now:
                standings[place] = _Standing(earlier=decision)
        now, earlier = standings["", 0]
        student = replace(
            student,
            tasks=tuple(_task(mark, standings) for mark in student.tasks),
            comment=now.comment if now else "",
            earlier_comment=earlier.comment if earlier else "",
        )
        remarks = [
            f"Your points for {_called(*place)} don't count: the assignment no longer has it."
            for place, decision in strays.items()
            if decision.points is not None
        ]
        if again := to_look_at_again(student):
            remarks.append(f"The hand-in has changed, so look again at {listing(again, 'and')}.")
        unread = sum(len(mark.unread) for mark in student.tasks)
        return replace(student, unread=unread, remarks=(*student.remarks, *remarks))


def to_look_at_again(student: StudentMarks) -> list[str]:
    """The decisions that were about an earlier hand-in, in words."""
    found = []
    for mark in student.tasks:
        if mark.earlier is not None:
            found.append(f"your mark for {mark.name}")
        found += (_called(mark.name, a.number) for a in mark.unread if a.earlier is not None)
    return [*found, "your comment"] if student.earlier_comment else found


def _called(task: str, question: int) -> str:
    return f"question {question} of {task}" if question else task


def _subject_of(decision: Decision, subjects: Sequence[Subject]) -> Subject | None:
    """Since then, tasks may have been renamed, and questions reworded or moved."""

    def fit(subject: Subject) -> tuple[int, ...]:
        in_task = subject.task == decision.task
        in_place = in_task and subject.question == decision.question
        same_words = bool(decision.wording) and subject.wording == decision.wording
        same_work = bool(decision.work) and subject.work == decision.work
        signs = same_words + same_work + in_place
        # Two questions can well have the same answer, such as "yes".
        is_it = same_words or in_place or (same_work and subject.kind != "answer")
        return (signs, same_words, same_work, in_task) if is_it else ()

    best = max((each for each in subjects if each.kind == decision.kind), key=fit, default=None)
    return best if best and fit(best) else None


def _points(decision: Decision | None, out_of: float) -> float | None:
    """They keep their share if the task is now worth more or less."""
    if decision is None or decision.points is None or not decision.out_of:
        return None
    return min(decision.points / decision.out_of, 1) * out_of


def _task(mark: TaskMark, standings: dict[tuple[str, int], _Standing]) -> TaskMark:
    written = []
    for answer in mark.written:
        now, earlier = (_points(d, answer.max_points) for d in standings[mark.name, answer.number])
        written.append(replace(answer, points=now, earlier=earlier))
    score = round(mark.computed + sum(each.points or 0 for each in written), 2)
    now, earlier = (_points(each, mark.max_score) for each in standings[mark.name, 0])
    said = [mark.feedback, *(_said(e) for e in written if now is None or not e.is_unread)]
    if now is not None:
        said.append(f"The teacher set this mark to {round(now, 2):g}.")
        mark = replace(mark, changed_from=score)
        score = round(now, 2)
    feedback = " ".join(filter(None, said))
    return replace(mark, score=score, feedback=feedback, written=tuple(written), earlier=earlier)


def _said(answer: WrittenAnswer) -> str:
    if answer.points is None:
        return f"Question {answer.number}: {'not read yet' if answer.text else 'no answer'}."
    given, most = round(answer.points, 2), round(answer.max_points, 2)
    return f"Question {answer.number}: {given:g} of {most:g}."
