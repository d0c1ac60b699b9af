"""The form of one task. It changes only the keys whose fields the teacher has touched."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from nnviz.course.authoring import DraftTask
from nnviz.course.blocks import QUESTION, Block
from nnviz.course.clauses import Clause, clauses_of, joints_of, require_of
from nnviz.course.first_weights import has_other_weights
from nnviz.course.previews import Preview
from nnviz.gui.dialogs.condition_row import ConditionRow
from nnviz.gui.dialogs.question_box import QuestionBox, first_answer
from nnviz.gui.dialogs.task_fields import Options, field, lines, number_in, remover
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import button, label, show_text
from nnviz.gui.widgets.choosers import TABLES, ask_open_path
from nnviz.gui.widgets.layouts import column, row

SHARES = "Each question counts as much as all the conditions together."
TEXT_HINT = r"What to do. **Bold**, and formulas such as `x^2` or `\sum_i`."


class TaskForm(QWidget):
    grown = Signal(QWidget)
    """By this part, which should come into view."""

    def __init__(
        self, task: DraftTask, workspace: Workspace, edited: Callable[[DraftTask, object], object]
    ) -> None:
        """`edited` also gets what was edited, so that typing in one field is one step of undo."""
        super().__init__()
        self.task, self._workspace, self._edited = task, workspace, edited
        self._preview = Preview()
        values = task.values
        self.name = field("Name", task.name, lambda: self._set("name", self.name.text().strip()))
        self.points = field(
            "Points", values.get("points"), lambda: self._set("points", number_in(self.points)), "0"
        )
        self.points.setFixedWidth(56)
        self.text = lines(
            TEXT_HINT,
            values.get("text", ""),
            lambda: self._set("text", self.text.toPlainText().strip()),
            76,
        )
        self.start, self.data = (label("", "", shrinks=True) for _ in range(2))
        self.restart = button("Use the window's project", self._take_project, role="link")
        self.weights = Options("Initial weights", self._take_weights)
        self.by_hand = self._switch("by_hand", "By hand: hide the numbers until it is handed in")
        self.may_meet = self._switch("start_may_meet", "The start may meet all the conditions")
        self.exposure, self.solved = (label("", "task", wraps=True) for _ in range(2))
        self.no_data = remover("the points to mark on", lambda: self._take_data(None))
        self.conditions: list[ConditionRow] = []
        self.questions: list[QuestionBox] = []
        condition = button("Add a condition", self.add_condition, role="link")
        question = button("Add a question", self.add_question, role="link")
        self._conditions = column(row(condition, None), self.solved, self.may_meet, spacing=4)
        shares = label(SHARES, "remark")
        self._questions = column(row(question, None, shares), self.by_hand, spacing=6)
        choose = button("Choose a file…", self._ask_data, role="link")
        self._marked_on = column(row((self.data, 1), self.no_data, choose), self.exposure)
        self._form = form = QFormLayout()
        form.addRow("Name", row(self.name, label("Points", ""), self.points))
        form.addRow("Text", self.text)
        form.addRow("Start", row((self.start, 1), self.restart))
        form.addRow("Weights", self.weights)
        form.addRow("Conditions", self._conditions)
        form.addRow("Mark on", self._marked_on)
        form.addRow("Questions", self._questions)
        self.setLayout(column(form, None, margins=(8, 0, 8, 0)))
        usual = (task.project.data.target.measure, "parameters") if task.project else ()
        for clause in clauses_of(values.get("require", {})) or map(Clause.about, usual):
            self._add_row(clause)
        for block in task.questions:
            self._add_box(block)
        self.by_hand.clicked.connect(self._show_rows)
        self._show_rows()

    def add_condition(self) -> None:
        self._add_row(Clause.about("depth")).subject.setFocus()

    def add_question(self) -> None:
        box = self._add_box(
            Block.of(QUESTION, ask="", answer=first_answer(self._workspace.selected))
        )
        box.propose()
        box.ask.selectAll()
        box.ask.setFocus()
        self.grown.emit(box)

    def show_preview(self, preview: Preview) -> None:
        self._preview = preview
        self._show_files()
        show_text(self.exposure, preview.exposure)
        show_text(self.solved, preview.solved)
        self.may_meet.setVisible(bool(preview.solved) or self.may_meet.isChecked())
        for box in self.questions:
            box.picker.fit(preview.start)

    def _show_rows(self) -> None:
        """A by-hand task can't have conditions. Those that it has stay in view, to be removed."""
        task = self.task
        has_any = task.marking_file or "require" in task.values or "data" in task.values
        for each in (self._conditions, self._marked_on):
            self._form.setRowVisible(each, bool(has_any) or not task.says("by_hand"))
        self.show_preview(self._preview)

    def _switch(self, key: str, text: str) -> QCheckBox:
        box = QCheckBox(text)
        box.setChecked(self.task.says(key))
        box.clicked.connect(lambda is_on: self._set(key, is_on))
        return box

    def _add_row(self, clause: Clause) -> ConditionRow:
        new = ConditionRow(clause, lambda: self._take_conditions(new), self._remove_row)
        self._conditions.insertWidget(len(self.conditions), new)
        self.conditions.append(new)
        self._show_joints()
        return new

    def _add_box(self, block: Block) -> QuestionBox:
        new = QuestionBox(block, lambda: self._take_questions(new), self._remove_box)
        new.picker.fit(self._preview.start)
        self._questions.insertWidget(len(self.questions), new)
        self.questions.append(new)
        return new

    def _remove_row(self, gone: ConditionRow) -> None:
        self.conditions.remove(gone)
        gone.deleteLater()
        self._take_conditions(object())
        self._show_rows()

    def _remove_box(self, gone: QuestionBox) -> None:
        self.questions.remove(gone)
        gone.deleteLater()
        self._take_questions(object())

    def _show_joints(self) -> None:
        joints = joints_of([each.clause for each in self.conditions])
        for each, joint in zip(self.conditions, joints, strict=True):
            each.joint.setText(joint)

    def _show_files(self) -> None:
        task = self.task
        self.start.setText(task.start_words)
        options = {
            "own": "Different for each student, untrained",
            "same": "The same for all students",
        }
        if task.project and has_other_weights(task.project):
            options["same"] += ", untrained"
            options["kept"] = "The weights in the main window (may reveal the solution)"
        is_own = task.says("personal") if "personal" in task.values else self._preview.is_personal
        chosen = "kept" if task.keeps_weights else "own" if is_own else "same"
        self.weights.among(options, chosen)
        self.weights.setEnabled(task.has_start)
        data = task.marking_file.name if task.marking_file else task.values.get("data")
        self.data.setText(data or "Test points that nnviz chooses")
        self.no_data.setVisible(bool(data))

    def _take_conditions(self, what: object) -> None:
        self._show_joints()
        require = require_of([each.clause for each in self.conditions])
        self._take(self.task.changed(require=require or None), what)

    def _take_questions(self, what: object) -> None:
        self._take(replace(self.task, questions=tuple(box.block for box in self.questions)), what)

    def _take_project(self) -> None:
        self._take(self.task.starting_from(self._workspace.project), object())

    def _take_weights(self) -> None:
        task = self.task.changed(personal=self.weights.value == "own")
        self._take(replace(task, keeps_weights=self.weights.value == "kept"), object())

    def _ask_data(self) -> None:
        if path := ask_open_path(self, "Points to mark on", TABLES):
            self._take_data(path)

    def _take_data(self, path: Path | None) -> None:
        self._take(replace(self.task.changed(data=None), marking_file=path), object())

    def _set(self, key: str, value: object) -> None:
        self._take(self.task.changed(**{key: value or None}), key)

    def _take(self, task: DraftTask, what: object) -> None:
        self.task = task
        self._show_files()
        self._edited(task, what)
