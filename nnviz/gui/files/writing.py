"""Writing an assignment in the window, and making its handout."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nnviz.course.assignment import Assignment
from nnviz.course.draft_files import Saved, open_draft
from nnviz.course.handout import handout
from nnviz.course.reading import SUFFIX, is_assignment
from nnviz.gui.dialogs.assignment_editor import EDITABLE, AssignmentEditor
from nnviz.gui.files.assignment_files import ask_assignment, file_name, write_for
from nnviz.gui.files.projects import Files
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.preferences import preferences
from nnviz.gui.state.queues import Request
from nnviz.gui.widgets.choosers import ask_open_path, ask_save_path


class Writing:
    def __init__(self, window: QWidget, desk: Desk, files: Files) -> None:
        self._window, self._files = window, files
        self._workspace = desk.workspace

    def add_task(self) -> None:
        """To the assignment that was saved last, if that can still be read."""
        last, show = str(preferences().value("assignment", "")), partial(self._show, adds=True)
        if not (last and is_assignment(Path(last))):
            show(None)
            return

        def begin_anew(reason: str) -> None:
            show(None).refuse(
                f"This is a new assignment, because the last one can't be read. {reason}"
            )

        what = f"Loading {Path(last).name}"
        request = Request(what, lambda _: open_draft(Path(last)), show, refused=begin_anew)
        self._workspace.loads.add(request)

    def ask_edit(self) -> None:
        folder = str(preferences().value("assignment", ""))
        if path := ask_open_path(self._window, "Edit which assignment?", EDITABLE, folder):
            self.edit(path)

    def edit(self, path: Path) -> None:
        self._workspace.wait_for(f"Loading {path.name}", lambda _: open_draft(path), self._show)

    def _show(self, saved: Saved | None, adds: bool = False) -> AssignmentEditor:
        self._workspace.player.pause()
        return AssignmentEditor(self._window, self._workspace, saved, adds)

    def ask_handout(self) -> None:
        def make(assignment: Assignment) -> None:
            warnings: list[str] = []

            def save(contents: bytes) -> None:
                proposal = str(assignment.source.parent / f"{file_name(assignment)}{SUFFIX}")
                kinds = f"Handouts (*{SUFFIX})"
                if path := ask_save_path(self._window, "Save the handout", proposal, kinds):
                    write_for(assignment, self._files, path, lambda _: contents, " ".join(warnings))

            self._workspace.wait_for(
                "Making the handout",
                lambda job: handout(assignment, job.breathe, warnings.append),
                save,
            )

        ask_assignment(self._window, self._workspace, "Make a handout of which assignment?", make)
