"""Marking an assignment's submissions from the window."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nnviz.course.assignment import Assignment
from nnviz.course.marking.marks import Marker
from nnviz.course.marking.results import StudentMarks
from nnviz.course.marking.review import Review
from nnviz.course.marking.review_file import ReviewFile
from nnviz.errors import some
from nnviz.gui.dialogs.marks import Marks
from nnviz.gui.files.assignment_files import ask_assignment
from nnviz.gui.files.marks_files import MarksFiles
from nnviz.gui.files.projects import Files
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.queues import Request
from nnviz.gui.state.reviewing import Reviewing
from nnviz.gui.widgets.choosers import ask_folder, ask_open_path
from nnviz.gui.widgets.questions import Role, ask
from nnviz.runtime.job import Job


class Marking:
    def __init__(self, window: QWidget, desk: Desk, files: Files) -> None:
        self._window, self._files = window, files
        self._workspace, self._tutor = desk.workspace, desk.tutor
        self._autosave = desk.autosave
        self._reviews: dict[Path, Review] = {}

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
        file = ReviewFile(assignment)

        def work(job: Job) -> tuple[Marker, Review, str]:
            marker, stored = Marker(assignment, job.breathe), file.read()
            review = Review(assignment, marker.computed(source, job.report), stored.decisions)
            return marker, review, stored.trouble

        def show(found: tuple[Marker, Review, str]) -> None:
            marker, review, trouble = found
            for dialog in self._window.findChildren(Marks):
                dialog.close()
            if earlier := self._reviews.get(file.spare):  # It may have some that aren't saved yet.
                review.include(earlier.decisions)
            self._reviews[file.spare] = review
            self._show(marker, source, Reviewing(review, file, self._autosave)).warn(trouble)

        self._workspace.writes.add(Request("Marking", work, show))

    def _show(self, marker: Marker, source: Path, reviewing: Reviewing) -> Marks:
        def open_network(student: StudentMarks, task: str) -> None:
            self._tutor.close()  # Or a student's network would be kept as one's own work.
            title = f"{student.submission.student}: {task}"
            network = partial(marker.network, student.submission, task)
            self._files.start(title, lambda job: replace(network(), title=title))

        files = MarksFiles(self._window, self._workspace, marker.assignment, source, reviewing)
        exports = {
            "Save as CSV…": files.ask_spreadsheet,
            "Save feedback…": files.ask_feedback,
            "Fill a gradebook…": files.ask_gradebook,
        }
        dialog = Marks(self._window, reviewing, open_network, exports)
        if absent := reviewing.review.absent:
            dialog.say(f"Not in this download: {some(absent)}. Their marks are kept.")
        self._workspace.noted.connect(dialog.say)
        self._workspace.refused.connect(dialog.warn)
        self._workspace.warned.connect(dialog.warn)
        return dialog
