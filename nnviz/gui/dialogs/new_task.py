"""The form that adds the window's project to an assignment, as the start of a task."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from nnviz.course.authoring import add_task
from nnviz.course.records import Task
from nnviz.data.numerals import read_number
from nnviz.errors import InputError
from nnviz.gui.dialogs.frames import Dialog
from nnviz.gui.dialogs.task_rows import ConditionRow, QuestionRow
from nnviz.gui.state.preferences import preferences
from nnviz.gui.state.queues import Request
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import button, label, show_text
from nnviz.gui.widgets.choosers import TABLES, ask_folder, ask_open_path
from nnviz.gui.widgets.layouts import column, row, scrolling
from nnviz.runtime.job import Job


class NewTask(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Add as a task")
        self._workspace = workspace
        self.folder = QLineEdit(str(preferences().value("assignment", "")))
        self.folder.setPlaceholderText("A folder. Its name becomes a new assignment's title.")
        self.name, self.points = QLineEdit(Path(workspace.project.data.name).stem), QLineEdit("1")
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setFixedHeight(110)
        self.text.setPlaceholderText(
            r"What to do. **Bold**, and formulas such as `x^2` or `\sum_i`."
        )
        self.unseen = QLineEdit(placeholderText="A table. Without one, the test points are used.")
        self.personal = QCheckBox("Each student gets starting weights of their own")
        self.conditions: list[ConditionRow] = []
        self.questions: list[QuestionRow] = []
        condition = button("Add a condition", self.add_condition, role="link")
        question = button("Add a question", self.add_question, role="link")
        self._conditions = column(row(condition, None))
        self._questions = column(row(question, None))
        self.add_condition(workspace.project.data.target.measure)
        self.add_condition("parameters")
        form, sheet = QFormLayout(), QWidget()
        sheet.setLayout(column(form, None))
        form.addRow("Assignment", row(self.folder, button("Choose…", self._ask_folder)))
        form.addRow("Name", self.name)
        form.addRow("Text", self.text)
        form.addRow("Points", self.points)
        form.addRow("Conditions", self._conditions)
        form.addRow("Questions", self._questions)
        form.addRow("Unseen data", row(self.unseen, button("Choose…", self._ask_unseen)))
        form.addRow("", self.personal)
        self.reason = label("", "reason", wraps=True)
        self.add = button("Add the task", self._add, role="primary")
        foot = row(None, button("Cancel", self.reject), self.add)
        self.setLayout(column((scrolling(sheet, "The task"), 1), self.reason, foot))
        self.reason.hide()
        self.add.setDefault(True)
        self.open_at(640, 560)

    def add_condition(self, name: str = "depth") -> None:
        self._conditions.insertWidget(len(self.conditions), new := ConditionRow(name))
        self.conditions.append(new)

    def add_question(self) -> None:
        new = QuestionRow(self._workspace.selected)
        self._questions.insertWidget(len(self.questions), new)
        self.questions.append(new)
        new.ask.setFocus()

    def _ask_folder(self) -> None:
        if path := ask_folder(self, "The assignment's folder", self.folder.text()):
            self.folder.setText(path.as_posix())

    def _ask_unseen(self) -> None:
        if path := ask_open_path(self, "Points to mark on", TABLES):
            self.unseen.setText(path.as_posix())

    def _task(self) -> Task:
        require: dict[str, Any] = {}
        for name, test, value in filter(None, (each.condition() for each in self.conditions)):
            tests = require.setdefault(name, {})
            before = tests.get(test, [])
            values = [*(before if isinstance(before, list) else [before]), value]
            tests[test] = values if values[1:] else value
        workspace = self._workspace
        return Task(
            name=self.name.text().strip(),
            text=self.text.toPlainText().strip(),
            points=read_number(self.points.text().strip() or "0", "The number of points"),
            require=require,
            personal=self.personal.isChecked(),
            notation="separate" if workspace.notation.separate else "augmented",
            question=tuple(filter(None, (each.question() for each in self.questions))),
        )

    def _add(self) -> None:
        workspace, project = self._workspace, self._workspace.project
        folder, unseen = (field.text().strip() for field in (self.folder, self.unseen))
        try:
            task = self._task()
            if not folder:
                raise InputError("Choose a folder for the assignment.")
        except InputError as error:
            self._refuse(str(error))
            return
        place = Path(re.sub(r"^~(?=[/\\]|$)", lambda _: str(Path.home()), folder)).absolute()

        def work(job: Job) -> None:
            add_task(
                place, task, project, Path(unseen) if unseen else None, job.breathe, job.commit
            )

        def done(_: None) -> None:
            preferences().setValue("assignment", str(place))
            workspace.note(f"Added “{task.name}” to {place.name}. Make its handout under Lessons.")
            self.accept()

        self.add.setEnabled(False)
        workspace.writes.add(
            Request(f"Adding “{task.name}”", work, done, self, place, self._refuse)
        )

    def reject(self) -> None:
        """Where it is too late to cancel, the form closes in a moment, once the task is added."""
        writes = self._workspace.writes
        writes.cancel(writes.about(self))
        if not writes.about(self):
            super().reject()

    def _refuse(self, reason: str) -> None:
        show_text(self.reason, reason)
        self.add.setEnabled(True)
