"""The marks of a class, and beside them one student's, for the teacher to read and change."""

from collections.abc import Callable, Mapping
from statistics import mean

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QTableWidgetItem, QWidget

from nnviz.course.marking.results import StudentMarks
from nnviz.errors import counted
from nnviz.gui.dialogs.frames import Dialog
from nnviz.gui.dialogs.mark_fields import CommentField
from nnviz.gui.dialogs.mark_pages import AnswerPage, Place, TasksPage, answer_at
from nnviz.gui.dialogs.marks_table import FIRST_TASK, MarksTable
from nnviz.gui.state.reviewing import Reviewing
from nnviz.gui.widgets.card import Choice, button, label, named, show_text
from nnviz.gui.widgets.layouts import column, holder, row


class Marks(Dialog):
    def __init__(
        self,
        parent: QWidget,
        reviewing: Reviewing,
        open_network: Callable[[StudentMarks, str], object],
        exports: Mapping[str, Callable[[], object]],
    ) -> None:
        super().__init__(parent, f"Marks: {reviewing.review.title}")
        self._reviewing, self._open_network = reviewing, open_network
        students = reviewing.students
        self._places = sorted(
            {(t, a.number) for s in students for t, m in enumerate(s.tasks) for a in m.written}
        )
        self._place: Place | None = None
        """The question that is being read."""
        self.table, self.name = MarksTable(students), label("", "title", shrinks=True)
        self.choice = Choice("What to show", self._turn_to, "boxed")
        self.tasks, self.answer = TasksPage(reviewing), AnswerPage(reviewing)
        self.comment = CommentField(reviewing)
        self.summary, self.note = label("", "remark"), label("", "remark", wraps=True)
        self.reason = label("", "reason", wraps=True)
        self.read = button("", self._read_on, "One question at a time", "primary")
        self.exports = {text: button(text, run) for text, run in exports.items()}
        heading = row((self.name, 1), self.choice)
        side = holder(column(heading, (self.tasks, 1), (self.answer, 1), self.comment))
        foot = row(self.summary, self.read, None, *self.exports.values())
        foot.add(button("Close", self.accept))
        body = row((self.table, 1), (side, 1), spacing=16)
        self.setLayout(column((body, 1), self.note, self.reason, foot))
        self.choice.setVisible(bool(self._places))
        self.say("")
        self._connect()
        self._present()
        self.resize(950, max(parent.height() // 2, 420))
        corner = parent.mapToGlobal(parent.rect().bottomLeft())
        self.move(corner.x() + 10, corner.y() - self.height() - 40)  # The network stays in sight.
        self.show()
        self.activateWindow()

    def _connect(self) -> None:
        self.table.currentItemChanged.connect(self._present)
        self.table.itemClicked.connect(self._open)
        self.table.itemActivated.connect(self._open)
        for field in (*self.tasks.fields, self.answer.points):
            field.stepped.connect(self.table.step)
        self.answer.points.entered.connect(self._read_on)
        self._reviewing.changed.connect(self._follow)
        self.finished.connect(self.comment.keep)

    def say(self, note: str) -> None:
        """This window may lie over the main one's notices."""
        show_text(self.note, note)
        self.reason.hide()

    def warn(self, reason: str) -> None:
        show_text(self.reason, reason)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in the table would also press a button."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _present(self) -> None:
        index = self.table.student
        submission = self._reviewing.students[index].submission
        self.name.setText(submission.student + (" (late)" if submission.late else ""))
        self.comment.present(index)
        self.tasks.setVisible(not self._place)
        self.answer.setVisible(bool(self._place))
        if self._place:
            self.answer.present(index, self._place)
        else:
            self.tasks.present(index)
        self._count()

    def _follow(self, student: int) -> None:
        self.table.fill(student, self._reviewing.students[student])
        self._count()

    def _count(self) -> None:
        students = self._reviewing.students
        average = mean(student.score for student in students)
        self.summary.setText(f"{counted(len(students), 'student')}, mean {average:.3g}")
        unread = sum(student.unread for student in students)
        self.read.setText(f"Read {counted(unread, 'written answer')}")
        self.read.setVisible(bool(unread))
        questions = ((p, f"{students[0].tasks[p[0]].name}, question {p[1]}") for p in self._places)
        self.choice.offer([(None, "All tasks"), *questions], self._place)

    def _turn_to(self, place: Place | None) -> None:
        self._place = place
        (self.answer.points if place else self.table).setFocus()
        self._present()

    def _read_on(self) -> None:
        """Go to the next unread answer. A question is finished before the next is begun."""
        students, here = self._reviewing.students, (self._place, self.table.student)
        order = self.table.onward()
        if self._place is None:
            order.insert(0, order.pop())
        first = self._places.index(self._place) if self._place else 0
        unread = [
            (place, index)
            for place in self._places[first:] + self._places[:first]
            for index in order
            if answer_at(students[index], place) in students[index].tasks[place[0]].unread
        ]
        if not unread:
            self.say("All written answers are read.")
            self._turn_to(None)
            return
        place, index = next((each for each in unread if each != here), here)
        self.table.choose(index)
        self._turn_to(place)

    def _open(self, item: QTableWidgetItem) -> None:
        student, task = self._reviewing.students[self.table.student], item.column() - FIRST_TASK
        marks = student.tasks[task : task + 1] if task >= 0 else student.tasks
        if mark := next((mark for mark in marks if mark.has_network), None):
            self._open_network(student, mark.name)


class GradebookReport(Dialog):
    def __init__(self, parent: QWidget, file_name: str, report: str) -> None:
        super().__init__(parent, f"Saved {file_name}")
        self.text = named(QPlainTextEdit(report, readOnly=True, tabChangesFocus=True), "Report")
        self.setLayout(column(self.text, row(None, button("Close", self.accept))))
        self.open_at(560, 320)
