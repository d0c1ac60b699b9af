"""Opening and saving projects from the window."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from nnviz.document import storage
from nnviz.document.examples import EXAMPLES, open_example
from nnviz.document.project import Project
from nnviz.errors import InputError
from nnviz.gui.state.preferences import preferences, remembered_names
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import ask
from nnviz.runtime.job import Job

FILTER = f"nnviz projects (*{storage.SUFFIX});;All files (*)"
MOST_RECENT = 8
Role = QMessageBox.ButtonRole


def ask_save_path(parent: QWidget, title: str, proposal: str, kinds: str) -> Path | None:
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(proposal).suffix)
    dialog.selectFile(proposal)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    suffixes = re.findall(r"\*(\.\w+)", dialog.selectedNameFilter())
    if path is None or not suffixes or path.suffix.lower() in re.findall(r"\*(\.\w+)", kinds):
        return path
    path = path.with_name(path.name + suffixes[0])  # To the dialog, "v1.2" has a suffix already.
    choices = {"Cancel": Role.RejectRole, "&Replace it": Role.AcceptRole}
    if path.exists() and ask(parent, f"{path.name} exists already.", choices) != Role.AcceptRole:
        return None
    return path


def recent_files() -> list[Path]:
    return [Path(name) for name in remembered_names("recent")]


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_files()])
    preferences().setValue("recent", [str(each) for each in paths][:MOST_RECENT])


class Files:
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace = window, workspace
        self._saves = 0
        self.asks = False
        """Whether there is a user to ask before unsaved work is left."""

    def may_leave(self) -> bool:
        """Offer to save any unsaved work. False if the user would rather stay with it."""
        workspace = self._workspace
        if not (self.asks and workspace.has_unsaved_work):
            return True
        workspace.pause()
        choices = {
            "&Save": Role.AcceptRole,
            "&Don't save": Role.DestructiveRole,
            "Cancel": Role.RejectRole,
        }
        answer = ask(self._window, "Save your changes first?", choices)
        if answer != Role.AcceptRole:
            return answer == Role.DestructiveRole
        if (path := workspace.path or self._ask_path()) is None:
            return False
        try:
            storage.save(workspace.project, path)
        except InputError as error:
            workspace.refused.emit(str(error))
            return False
        self._saved(workspace.project, path)
        return True

    def start(self, title: str, make: Callable[[], Project], path: Path | None = None) -> None:
        """Put another project into the window."""

        def show(project: Project) -> None:
            if self.may_leave():
                self._workspace.replace_project(f"Open {title}", project, path)
                if path:
                    remember(path)

        self._workspace.load(title, make, show)

    def open_example(self, name: str) -> None:
        self.start(EXAMPLES[name].title, lambda: open_example(name))

    def ask_open(self) -> None:
        folder = self._workspace.path.parent if self._workspace.path else ""
        name, _ = QFileDialog.getOpenFileName(self._window, "Open a project", str(folder), FILTER)
        if name:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        self.start(path.name, lambda: storage.read(path), path)

    def save(self) -> None:
        self.save_to(self._workspace.path) if self._workspace.path else self.ask_save()

    def ask_save(self) -> None:
        if path := self._ask_path():
            self.save_to(path)

    def save_to(self, path: Path) -> None:
        project = self._workspace.project
        # Each job has a name of its own, so that none hides the failure of another.
        self._saves += 1
        self._workspace.jobs.start(
            f"save {self._saves}",
            lambda job: storage.save(project, path),
            lambda _: self._saved(project, path),
        )

    def export(self, path: Path, make: Callable[[Project, Job], bytes]) -> None:
        """Write any other kind of file, with a sign of progress and a way to cancel."""
        workspace, project = self._workspace, self._workspace.project
        workspace.wait_for(
            f"Saving {path.name}",
            lambda job: storage.write(path, make(project, job)),
            lambda _: workspace.noted.emit(f"Saved {path.name}."),
        )

    def _ask_path(self) -> Path | None:
        workspace = self._workspace
        proposal = str(workspace.path or f"{workspace.project.data.name}{storage.SUFFIX}")
        return ask_save_path(self._window, "Save the project", proposal, FILTER)

    def _saved(self, project: Project, path: Path) -> None:
        workspace = self._workspace
        if workspace.project.data.name == project.data.name:  # Unless another is open by now.
            workspace.path, workspace.saved = path, project
        remember(path)
        workspace.changed.emit()
        workspace.noted.emit(f"Saved {path.name}.")
