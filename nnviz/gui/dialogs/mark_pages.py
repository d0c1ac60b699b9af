"""What the marks window shows of one student: all of their tasks, or one written answer."""

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from nnviz.course.marking.results import StudentMarks, TaskMark, WrittenAnswer
from nnviz.gui.dialogs.mark_fields import PointsField, figure
from nnviz.gui.state.reviewing import Reviewing
from nnviz.gui.widgets.card import label, named, show_text
from nnviz.gui.widgets.layouts import column, holder, row, scrolling
from nnviz.gui.widgets.prose import prose, rich

Place = tuple[int, int]
"""Of a written question: its task's index among the marks, and its number."""


def answer_at(student: StudentMarks, place: Place) -> WrittenAnswer | None:
    """None if nnviz failed on the task."""
    task, number = place
    return next((each for each in student.tasks[task].written if each.number == number), None)


def _earlier(points: float | None) -> str:
    return "" if points is None else f"You gave {figure(points)} for an earlier hand-in."


class TasksPage(QWidget):
    def __init__(self, reviewing: Reviewing) -> None:
        super().__init__()
        self._reviewing, self._student = reviewing, 0
        self.remarks = label("", "task", wraps=True)
        self.fields: list[PointsField] = []
        self.feedback = [label("", "remark", wraps=True) for _ in reviewing.students[0].tasks]
        rows = column(self.remarks, spacing=4)
        for index, mark in enumerate(reviewing.students[0].tasks):
            field = PointsField(f"Mark for {mark.name}", partial(self._give, index))
            field.setToolTip(
                "Type a different mark. Clear the field to go back to the automatic mark."
            )
            self.fields.append(field)
            heading = row(label(mark.name, "title"), None, field, field.out_of)
            rows.add(heading, field.reason, self.feedback[index])
        rows.add(None)
        self._area = scrolling(holder(rows, (0, 0, 6, 0)), "Tasks")
        self.setLayout(column(self._area, margins=(0, 0, 0, 0)))

    def present(self, student: int) -> None:
        self._student = student
        for field, mark in zip(self.fields, self._reviewing.students[student].tasks, strict=True):
            field.present(None if mark.changed_from is None else mark.score, mark.max_score)
        self._describe()
        self._area.verticalScrollBar().setValue(0)

    def _give(self, task: int, points: float | None) -> None:
        self._reviewing.give(self._student, task, 0, points)
        self._describe()

    def _describe(self) -> None:
        student = self._reviewing.students[self._student]
        show_text(self.remarks, "\n".join(student.remarks))
        for field, words, mark in zip(self.fields, self.feedback, student.tasks, strict=True):
            field.setPlaceholderText(figure(mark.score))
            words.setText(_feedback(mark))


def _feedback(mark: TaskMark) -> str:
    was = (
        "" if mark.changed_from is None else f"The automatic mark was {figure(mark.changed_from)}."
    )
    return " ".join(filter(None, [mark.feedback, was, _earlier(mark.earlier)]))


class AnswerPage(QWidget):
    def __init__(self, reviewing: Reviewing) -> None:
        super().__init__()
        self._reviewing, self._student, self._place = reviewing, 0, (0, 0)
        self.ask, self.hint = prose("remark"), label("", "remark", wraps=True)
        self.text = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Answer")
        self.text.setPlaceholderText("No answer")
        self.text.setMinimumHeight(60)
        self.points = PointsField("Points", self._give)
        foot = row(self.points, self.points.out_of, (self.hint, 1))
        members = self.ask, (self.text, 1), self.points.reason, foot
        self.setLayout(column(*members, spacing=4, margins=(0, 0, 0, 0)))

    def present(self, student: int, place: Place) -> None:
        self._student, self._place = student, place
        marks = self._reviewing.students[student]
        failure = WrittenAnswer(place[1], "", marks.tasks[place[0]].feedback, 0)
        answer = answer_at(marks, place) or failure
        self.ask.setText(rich(answer.ask))
        self.text.setPlainText(answer.text)
        self.points.present(answer.points, answer.max_points)
        self.points.setReadOnly(answer is failure)
        hint = _earlier(answer.earlier) or "Enter: next unread answer. ↑ ↓: another student."
        if marks.tasks[place[0]].changed_from is not None:
            hint = "You set the whole task's mark, so these points don't count."
        self.hint.setText(hint)

    def _give(self, points: float | None) -> None:
        self._reviewing.give(self._student, *self._place, points)
