"""The side panel with the list of lessons, or with one task of a lesson or an assignment."""

from functools import partial
from html import escape

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from nnviz.course.attempt import Attempt
from nnviz.course.lessons import NAMES, lessons
from nnviz.course.questions import precision_text
from nnviz.course.situation import Finding, Situation
from nnviz.course.tables import TABLES, finding
from nnviz.gui.files.teaching import Teaching
from nnviz.gui.shell.lesson_list import LessonList
from nnviz.gui.shell.question_box import QuestionBox
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets.card import Card, button, show_text
from nnviz.gui.widgets.layouts import column, holder, row, scrolling
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.prose import prose, rich, table_html

ANSWER_FIRST = "First, give your best guess above. A wrong one costs nothing."
NOT_YET = "The network is not there yet. If you made a wrong change, Ctrl+Z takes it back."


class LessonPanel(Card):
    rest = 0.2

    def __init__(self, desk: Desk, teaching: Teaching) -> None:
        super().__init__(desk, "Lessons")
        self._tutor = tutor = desk.tutor
        fix_size(self, width=284)
        self.all = button("All lessons", tutor.show_list, "Choose another lesson", "link")
        self.header.add(self.all, button("Close", tutor.close, "Close the lessons", "link"))
        self.contents = LessonList(tutor, teaching.ask_open)
        self._list = scrolling(self.contents, "Lessons")
        self._last = NAMES[0]
        self.heading, self.worth = prose("heading"), prose("remark")
        self.text, self.table = prose("prose"), prose("prose")
        self.task, self.result = prose("task"), prose("result")
        self.questions: list[QuestionBox] = []
        self._questions = QWidget()
        self.run = button("", tutor.run_table, "Do this, and show it in the table", "primary")
        opening = self.heading, self.worth, self.text, self._questions
        self._column = _from_top(*opening, self.task, self.run, self.table, self.result)
        self._page = scrolling(self._column, "This step")
        self.back = button("Back", partial(self._move, -1), "The step before", "small")
        self.again = button("Start over", tutor.start_over, "Restart this step", "link")
        self.next = button("", partial(self._move, +1), "Go on", "small")
        self.hand_in = button("Hand in…", teaching.ask_hand_in, "Save all tasks as one file")
        steps = row(self.back, self.again, None, self.next)
        self.body.add((self._list, 1), (self._page, 1), self.hand_in, steps)

    def _move(self, by: int) -> None:
        if attempt := self._tutor.attempt:
            self._tutor.go_to(attempt.index + by)

    def refresh(self) -> None:
        tutor, attempt = self._tutor, self._tutor.attempt
        if self.shown.differs("step", attempt):
            self._show_step(attempt) if attempt else self._show_list()
        if attempt is None:
            return
        now, task = tutor.look(), attempt.task
        is_done = attempt.result is not None
        obstacle = "" if attempt.is_met and not task.points else tutor.obstacle
        self.text.setText(rich(task.text, self.factor))
        states = zip(self.questions, attempt.replies, attempt.corrections(), strict=True)
        for box, reply, verdict in states:
            box.show_state(reply, verdict, self.factor)
        self._show_table(attempt, now, bool(obstacle))
        to_do = f"{obstacle} Click **Start over**." if obstacle else tutor.aside or _to_do(attempt)
        for place, text in ((self.task, to_do), (self.result, attempt.result)):
            show_text(place, rich(text, self.factor) if text else "")
        self.run.setVisible(bool(self.run.text()) and not (obstacle or attempt.awaits_guess))
        if self.shown.differs("done", attempt, is_done):
            self._show_outcome(attempt, is_done)

    def _show_table(self, attempt: Attempt, now: Situation | None, is_lost: bool) -> None:
        is_due = not attempt.awaits_guess
        if attempt.task.table and (now or is_lost):
            found = finding(now) if now and is_due and not is_lost else Finding()
            columns = found.columns or TABLES[attempt.task.table].columns
            self.table.setText(table_html(columns, found.rows, self.factor))
            self.table.setVisible(bool(found.rows))

    def _show_outcome(self, attempt: Attempt, is_done: bool) -> None:
        is_last, is_graded = attempt.index + 1 == len(attempt.assignment.tasks), attempt.task.points
        onward = "Next task" if attempt.assignment.points else "Next step"
        onward = ("Next lesson" if self._tutor.following else "Finish") if is_last else onward
        self.next.setText(onward if is_done or is_graded else "Skip")
        self.next.setEnabled(not (is_last and attempt.assignment.points))
        self.next.setProperty("role", "primary" if is_done else "small")
        self.task.setProperty("role", ("result" if is_graded else "remark") if is_done else "task")
        for widget in (self.next, self.task):
            widget.style().polish(widget)  # Has its new role looked up,
            QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))  # and its padding.
        if is_done and not is_graded:
            QTimer.singleShot(50, self, self._scroll_to_outcome)

    def _scroll_to_outcome(self) -> None:
        """Where not all of it fits, its beginning does: the verdict on the guess."""
        for widget in (self.result, *(box.verdict for box in self.questions[:1])):
            self._page.ensureWidgetVisible(widget, 0, 0)

    def _show_parts(self, attempt: Attempt | None) -> None:
        self._list.setVisible(attempt is None)
        for widget in (self._page, self.all, self.back, self.again, self.next):
            widget.setVisible(attempt is not None)
        self.hand_in.setVisible(bool(attempt and attempt.assignment.points))

    def _show_list(self) -> None:
        self._show_parts(None)
        self.title.setText("Lessons")
        self.contents.show_progress(self._last)

    def _show_step(self, attempt: Attempt) -> None:
        lesson, task = attempt.assignment, attempt.task
        self._show_parts(attempt)
        noun = "Task" if lesson.points else "Step"
        self.title.setText(f"{noun} {attempt.index + 1} of {len(lesson.tasks)}")
        self._last = lesson.file if lesson in lessons() else self._last
        self.heading.setText(escape(lesson.title))
        worth = f"{task.name} · {task.points:g} point{'s' * (task.points != 1)}"
        self.worth.setText(escape(worth))
        self.worth.setVisible(bool(task.points))
        self._show_questions(attempt)
        self.run.setText(TABLES[task.table].button if task.table else "")
        self.table.hide()
        self.back.setEnabled(attempt.index > 0)
        self._page.verticalScrollBar().setValue(0)

    def _show_questions(self, attempt: Attempt) -> None:
        is_guess = not attempt.task.points
        self.questions = [
            QuestionBox(
                question,
                is_guess,
                precision_text(question, attempt.given),
                partial(self._answer, attempt, number),
            )
            for number, question in enumerate(attempt.task.question, 1)
        ]
        old, self._questions = self._questions, _from_top(*self.questions)
        layout = self._column.layout()
        assert layout
        layout.replaceWidget(old, self._questions)
        old.hide()
        old.deleteLater()
        self._questions.setVisible(bool(self.questions))
        self._questions.setEnabled(not attempt.is_final)

    def _answer(self, attempt: Attempt, number: int, text: str) -> None:
        if attempt is self._tutor.attempt:  # A field also reports when it is taken away.
            self._tutor.answer(number, text)


def _from_top(*widgets: QWidget, spacing: int = 9) -> QWidget:
    return holder(column(*widgets, None, spacing=spacing), (0, 2, 0, 0))


def _to_do(attempt: Attempt) -> str:
    task = attempt.task
    if attempt.is_final:
        return "You have seen the numbers, so these answers are final."
    if attempt.awaits_guess:
        return ANSWER_FIRST
    if attempt.result and not task.points:
        return ""
    if task.do and not task.points:
        if attempt.is_met:
            return f"✓ {task.do} Now answer the question."
        return f"{task.do}\n\n{NOT_YET}" if attempt.is_built_otherwise else task.do
    checks = [f"{'✓' if each.is_met else '✗'} {each.words}" for each in attempt.verdicts]
    return "\n\n".join(filter(None, [task.do, *checks, attempt.about_marking if checks else ""]))
