"""Marking an assignment's submissions from the window."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nnviz.course.assignment import Assignment
from nnviz.course.marking.marks import Marker
from nnviz.course.marking.reports import spreadsheet
from nnviz.course.marking.results import StudentMarks
from nnviz.gui.dialogs.marks import Marks
from nnviz.gui.files.assignment_files import ask_assignment, file_name, write_for
from nnviz.gui.files.projects import Files
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.queues import Request
from nnviz.gui.widgets.choosers import ask_folder, ask_open_path, ask_save_path
from nnviz.gui.widgets.questions import Role, ask
from nnviz.runtime.job import Job


class Marking:
    def __init__(self, window: QWidget, desk: Desk, files: Files) -> None:
        self._window, self._files = window, files
        self._workspace, self._tutor = desk.workspace, desk.tutor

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

        ask_assignment(self._window, self._workspace, "Mark which assignment?", choose)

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
                proposal = str(source.parent / f"{file_name(assignment)} marks.csv")
                if path := ask_save_path(dialog, "Save the marks", proposal, "CSV (*.csv)"):
                    write_for(assignment, self._files, path, lambda job: spreadsheet(students))

            Marks(self._window, assignment.title, students, open_network, save)

        self._workspace.writes.add(Request("Marking", work, show))
