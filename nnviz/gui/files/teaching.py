"""Opening an assignment and handing it in. It also holds the teacher's two sides."""

from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QInputDialog, QWidget

from nnviz.course.assignment import Assignment
from nnviz.course.hand_in import hand_in
from nnviz.course.reading import read_assignment
from nnviz.course.undone import undone
from nnviz.errors import listing
from nnviz.gui.files.assignment_files import ASSIGNMENTS, file_name, write_for
from nnviz.gui.files.projects import Files, remember
from nnviz.gui.state.coursework import asks_for_id
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.preferences import preferences
from nnviz.gui.widgets.choosers import ask_open_path, ask_save_path
from nnviz.gui.widgets.questions import Role, ask
from nnviz.runtime.job import Job

if TYPE_CHECKING:
    from nnviz.gui.files.marking import Marking
    from nnviz.gui.files.writing import Writing


class Teaching:
    def __init__(self, window: QWidget, desk: Desk, files: Files) -> None:
        self._window, self._desk, self._files = window, desk, files
        self._workspace, self._tutor = desk.workspace, desk.tutor

    @cached_property
    def writing(self) -> "Writing":
        from nnviz.gui.files.writing import Writing  # It would slow every start.

        return Writing(self._window, self._desk, self._files)

    @cached_property
    def marking(self) -> "Marking":
        from nnviz.gui.files.marking import Marking  # It would slow every start.

        return Marking(self._window, self._desk, self._files)

    def ask_open(self) -> None:
        if path := ask_open_path(self._window, "Open a handout", ASSIGNMENTS):
            self.open(path)

    def open(self, path: Path) -> None:
        def begin(assignment: Assignment) -> None:
            asks = asks_for_id(assignment)
            student = self._ask_id() if asks else ""
            if student or not asks:
                remember(path)
                self._tutor.begin(assignment, student)

        self._workspace.load(f"Loading {path.name}", lambda job: read_assignment(path), begin)

    def _ask_id(self) -> str:
        question = "Enter your student ID. nnviz uses it to give you your own numbers."
        last = str(preferences().value("student", ""))
        student, is_given = QInputDialog.getText(self._window, "nnviz", question, text=last)
        if is_given and student.strip():
            preferences().setValue("student", student.strip())
        return student.strip() if is_given else ""

    def ask_hand_in(self) -> None:
        attempt, work = self._tutor.attempt, self._tutor.work
        assert attempt
        assert work
        self._workspace.player.pause()
        assignment, answers = attempt.assignment, deepcopy(attempt.answers)

        def go_on(gaps: list[str]) -> None:
            if self._tutor.work is not work:
                return
            choices = {"&Hand in anyway": Role.AcceptRole, "Keep working": Role.RejectRole}
            question = gaps and f"Not done yet: {listing(gaps, 'and')}."
            if question and ask(self._window, question, choices) != Role.AcceptRole:
                return
            proposal = f"{file_name(assignment)} answers.zip"
            if path := ask_save_path(self._window, "Hand in", proposal, "Zip (*.zip)"):
                self.hand_in(path)

        def check(job: Job) -> list[str]:
            return undone(assignment, answers, work.project, job.breathe)

        self._workspace.wait_for("Checking your work", check, go_on)

    def hand_in(self, path: Path) -> None:
        attempt, work = self._tutor.attempt, self._tutor.work
        assert attempt
        assert work
        self._workspace.player.pause()
        answers, tasks = deepcopy(attempt.answers), attempt.assignment.tasks

        def make(job: Job) -> bytes:
            own = ((task.key, work.project(task)) for task in tasks if task.points and task.require)
            return hand_in(answers, {name: project for name, project in own if project})

        write_for(
            attempt.assignment,
            self._files,
            path,
            make,
            "Now upload this file to your course's website.",
        )
        self._tutor.note_hand_in()

    def ask_reveal(self) -> None:
        question = (
            "After you see the numbers, you can't change your answers to any by-hand task. Show "
            "the numbers?"
        )
        choices = {"Not yet": Role.RejectRole, "&Show the numbers": Role.AcceptRole}
        if ask(self._window, question, choices) == Role.AcceptRole:
            self._tutor.reveal()
