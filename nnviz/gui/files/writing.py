"""Writing an assignment in the window, and making its handout."""

from PySide6.QtWidgets import QWidget

from nnviz.course.assignment import Assignment
from nnviz.course.handout import handout
from nnviz.course.reading import SUFFIX
from nnviz.gui.dialogs.new_task import NewTask
from nnviz.gui.files.assignment_files import ask_assignment, file_name, write_for
from nnviz.gui.files.projects import Files
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets.choosers import ask_save_path


class Writing:
    def __init__(self, window: QWidget, desk: Desk, files: Files) -> None:
        self._window, self._files = window, files
        self._workspace = desk.workspace

    def add_task(self) -> None:
        self._workspace.player.pause()
        NewTask(self._window, self._workspace)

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
