"""Saving the marks as a spreadsheet, as feedback for each student, or in a gradebook."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QWidget

from nnviz.course.assignment import Assignment
from nnviz.course.handout import check_place
from nnviz.course.marking.gradebook import Filled, columns_of, filled
from nnviz.course.marking.reports import feedback_zip, spreadsheet
from nnviz.errors import InputError
from nnviz.gui.dialogs.marks import GradebookReport
from nnviz.gui.files.assignment_files import file_name
from nnviz.gui.state.reviewing import Reviewing
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.choosers import ask_open_path, ask_save_path
from nnviz.runtime.job import Job

CSV = "CSV (*.csv *.tsv *.txt *.xls)"
"""Blackboard gives its text files the suffix .xls."""


class MarksFiles:
    def __init__(
        self,
        window: QWidget,
        workspace: Workspace,
        assignment: Assignment,
        source: Path,
        reviewing: Reviewing,
    ) -> None:
        self._window, self._workspace, self._reviewing = window, workspace, reviewing
        self._assignment, self._source = assignment, source

    def ask_spreadsheet(self) -> None:
        proposal = self._source.parent / f"{file_name(self._assignment)} marks.csv"
        if path := ask_save_path(self._window, "Save the marks", str(proposal), "CSV (*.csv)"):
            self._write(path, partial(spreadsheet, self._reviewing.gathered()))

    def ask_feedback(self) -> None:
        proposal = self._source.parent / f"{file_name(self._assignment)} feedback.zip"
        title = "Save a text file for each student"
        if path := ask_save_path(self._window, title, str(proposal), "Zip (*.zip)"):
            students = self._reviewing.gathered()
            self._write(path, partial(feedback_zip, self._assignment.title, students))

    def ask_gradebook(self) -> None:
        title, kinds = "Choose the gradebook that you exported", f"{CSV};;All files (*)"
        if gradebook := ask_open_path(self._window, title, kinds, str(self._source.parent)):
            self._workspace.wait_for(
                f"Loading {gradebook.name}",
                lambda job: columns_of(gradebook),
                partial(self._ask_column, gradebook),
            )

    def _ask_column(self, gradebook: Path, columns: list[str]) -> None:
        """The assignment's title comes first, so that a hasty Enter fills no other column."""
        question = "The column to fill. A new name adds a column."
        names = list(dict.fromkeys([self._assignment.title, *columns]))
        column, is_given = QInputDialog.getItem(self._window, gradebook.name, question, names)
        if is_given:
            students = self._reviewing.gathered()
            self._workspace.wait_for(
                f"Filling {gradebook.name}",
                lambda job: filled(gradebook, column, students),
                partial(self._ask_place, gradebook),
            )

    def _ask_place(self, gradebook: Path, result: Filled) -> None:
        proposal = gradebook.with_stem(f"{gradebook.stem} filled")
        if path := ask_save_path(self._window, "Save the filled gradebook", str(proposal), CSV):
            report = partial(GradebookReport, self._window, path.name, result.report)
            self._write(path, lambda: result.contents, gradebook, then=report)

    def _write(
        self,
        path: Path,
        make: Callable[[], bytes],
        *inputs: Path,
        then: Callable[[], object] | None = None,
    ) -> None:
        def checked(job: Job) -> bytes:
            check_place(self._assignment, path, self._source, *inputs)
            if path.resolve().is_relative_to(self._source.resolve()):
                raise InputError(
                    f"{path} would be inside the folder of submissions. Choose another folder."
                )
            return make()

        tell = partial(self._workspace.note, f"Saved {path.name}.")
        self._workspace.writes.write(path, checked, then or tell)
