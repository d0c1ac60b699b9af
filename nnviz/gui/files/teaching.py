"""Opening, writing, handing in and marking assignments from the window."""

import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QWidget

from nnviz.course.assignment import Assignment
from nnviz.course.hand_in import hand_in
from nnviz.course.handout import check_place, handout
from nnviz.course.marking.marks import Marker
from nnviz.course.marking.reports import spreadsheet
from nnviz.course.marking.results import StudentMarks
from nnviz.course.reading import SUFFIX, read_assignment
from nnviz.errors import listing
from nnviz.gui.dialogs.marks import Marks
from nnviz.gui.dialogs.new_task import NewTask
from nnviz.gui.files.projects import Files, remember
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.jobs import Work
from nnviz.gui.state.preferences import preferences
from nnviz.gui.state.queues import Request
from nnviz.gui.widgets.choosers import ask_folder, ask_open_path, ask_save_path
from nnviz.gui.widgets.questions import Role, ask
from nnviz.runtime.job import Job

ASSIGNMENTS = f"Lessons and assignments (*{SUFFIX} *.zip *.toml);;All files (*)"


class Teaching:
    def __init__(self, window: QWidget, desk: Desk, files: Files) -> None:
        self._window, self._files = window, files
        self._workspace, self._tutor = desk.workspace, desk.tutor

    # A student's side

    def ask_open(self) -> None:
        if path := ask_open_path(self._window, "Open a handout", ASSIGNMENTS):
            self.open(path)

    def open(self, path: Path) -> None:
        def begin(assignment: Assignment) -> None:
            is_personal = any(task.personal for task in assignment.tasks)
            student = self._ask_id() if is_personal else ""
            if student or not is_personal:
                remember(path)
                self._tutor.begin(assignment, student)

        self._workspace.load(f"Loading {path.name}", lambda job: read_assignment(path), begin)

    def _ask_id(self) -> str:
        question = "Your student ID. Your own numbers are drawn from it."
        last = str(preferences().value("student", ""))
        student, is_given = QInputDialog.getText(self._window, "nnviz", question, text=last)
        if is_given and student.strip():
            preferences().setValue("student", student.strip())
        return student.strip() if is_given else ""

    def ask_hand_in(self) -> None:
        assert self._tutor.attempt
        if gaps := self._gaps():
            choices = {"&Hand in anyway": Role.AcceptRole, "Go on working": Role.RejectRole}
            if ask(self._window, f"Not done yet: {gaps}.", choices) != Role.AcceptRole:
                return
        proposal = f"{_file_name(self._tutor.attempt.assignment)} answers.zip"
        if path := ask_save_path(self._window, "Hand in", proposal, "Zip (*.zip)"):
            self.hand_in(path)

    def _gaps(self) -> str:
        attempt, work, gaps = self._tutor.attempt, self._tutor.work, []
        assert attempt
        assert work
        for task in (each for each in attempt.assignment.tasks if each.points):
            if task.require and not work.has(task):
                gaps.append(task.name)
            else:
                numbers = range(1, len(task.question) + 1)
                unanswered = (n for n in numbers if not attempt.answers.to(task.name, n))
                gaps += (f"question {n} of {task.name}" for n in unanswered)
        return listing(gaps, "and") if gaps else ""

    def hand_in(self, path: Path) -> None:
        attempt, work = self._tutor.attempt, self._tutor.work
        assert attempt
        assert work
        self._workspace.player.pause()
        answers, tasks = deepcopy(attempt.answers), attempt.assignment.tasks

        def make(job: Job) -> bytes:
            own = (
                (task.name, work.project(task)) for task in tasks if task.points and task.require
            )
            return hand_in(answers, {name: project for name, project in own if project})

        self._write(attempt.assignment, path, make, "Upload that file to your course.")

    # A teacher's side

    def add_task(self) -> None:
        self._workspace.player.pause()
        NewTask(self._window, self._workspace)

    def ask_handout(self) -> None:
        def save(assignment: Assignment) -> None:
            proposal = str(assignment.source.parent / f"{_file_name(assignment)}{SUFFIX}")
            kinds = f"Handouts (*{SUFFIX})"
            if path := ask_save_path(self._window, "Save the handout", proposal, kinds):
                self._write(assignment, path, lambda job: handout(assignment, job.breathe))

        self._ask_assignment("Make a handout of which assignment?", save)

    def ask_mark(self) -> None:
        def choose(assignment: Assignment) -> None:
            title = "Choose the submissions"
            choices = {"A &zip…": Role.AcceptRole, "A &folder…": Role.ActionRole}
            choices["Cancel"] = Role.RejectRole
            kind, source = ask(self._window, "Where are the submissions?", choices), None
            if kind == Role.AcceptRole:
                source = ask_open_path(self._window, title, "Zip (*.zip)")
            elif kind == Role.ActionRole:
                source = ask_folder(self._window, title)
            if source:
                self.mark(assignment, source)

        self._ask_assignment("Mark which assignment?", choose)

    def mark(self, assignment: Assignment, source: Path) -> None:
        def work(job: Job) -> tuple[Marker, list[StudentMarks]]:
            marker = Marker(assignment, job.breathe)
            return marker, marker.mark_all(source, job.report)

        def show(found: tuple[Marker, list[StudentMarks]]) -> None:
            marker, students = found

            def open_network(student: StudentMarks, task: str) -> None:
                self._tutor.close()  # Or a student's network would be kept as one's own work.
                title = f"{student.submission.student}: {task}"
                network = partial(marker.network, student.submission, task)
                self._files.start(title, lambda: replace(network(), title=title))

            def save(dialog: QWidget) -> None:
                proposal = str(source.parent / f"{_file_name(assignment)} marks.csv")
                if path := ask_save_path(dialog, "Save the marks", proposal, "CSV (*.csv)"):
                    self._write(assignment, path, lambda job: spreadsheet(students))

            Marks(self._window, assignment.title, students, open_network, save)

        self._workspace.writes.add(Request("Marking", work, show))

    def _ask_assignment(self, title: str, then: Callable[[Assignment], None]) -> None:
        folder = str(preferences().value("assignment", ""))
        if path := ask_open_path(self._window, title, ASSIGNMENTS, folder):
            self._workspace.wait_for(f"Loading {path.name}", lambda _: read_assignment(path), then)

    def _write(
        self, assignment: Assignment, path: Path, make: Work[bytes], advice: str = ""
    ) -> None:
        def checked(job: Job) -> bytes:
            check_place(assignment, path)
            return make(job)

        self._files.export(path, checked, advice)


def _file_name(assignment: Assignment) -> str:
    return " ".join(re.findall(r"[\w-]+", assignment.title))[:60] or "assignment"
