"""Opening and saving projects from the window."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from nnviz.document import storage
from nnviz.document.examples import EXAMPLES, open_example
from nnviz.gui.workspace import Workspace

FILTER = f"nnviz projects (*{storage.SUFFIX});;All files (*)"


class Files:
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace = window, workspace
        self._saves = 0

    def open_example(self, name: str) -> None:
        workspace, title = self._workspace, EXAMPLES[name].title
        workspace.load(
            title,
            lambda: open_example(name),
            lambda project: workspace.replace_project(f"Open {title}", project, None),
        )

    def ask_open(self) -> None:
        folder = self._workspace.path.parent if self._workspace.path else ""
        name, _ = QFileDialog.getOpenFileName(self._window, "Open a project", str(folder), FILTER)
        if name:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        workspace = self._workspace
        workspace.load(
            path.name,
            lambda: storage.read(path),
            lambda project: workspace.replace_project("Open a project", project, path),
        )

    def save(self) -> None:
        self.save_to(self._workspace.path) if self._workspace.path else self.ask_save()

    def ask_save(self) -> None:
        workspace = self._workspace
        dialog = QFileDialog(self._window, "Save the project", filter=FILTER)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(storage.SUFFIX)
        dialog.selectFile(str(workspace.path or f"{workspace.project.data.name}{storage.SUFFIX}"))
        if dialog.exec():
            self.save_to(Path(dialog.selectedFiles()[0]))
        dialog.deleteLater()

    def save_to(self, path: Path) -> None:
        workspace, project = self._workspace, self._workspace.project

        def saved(_: None) -> None:
            if workspace.project.data is project.data:  # Unless another project is open by now.
                workspace.path = path
            workspace.changed.emit()
            workspace.noted.emit(f"Saved {path.name}.")

        # Each save has a name of its own, so that none hides the failure of another.
        self._saves += 1
        workspace.jobs.start(f"save {self._saves}", lambda job: storage.save(project, path), saved)
