"""Opening and saving projects from the window."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nnviz.course import reading
from nnviz.document import storage
from nnviz.document.examples import EXAMPLES, open_example
from nnviz.document.open_document import Document, Stamp, stamp_of
from nnviz.document.project import Project
from nnviz.gui.state.autosave import newest_first
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.jobs import Work
from nnviz.gui.state.preferences import preferences, remembered_names
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.choosers import ask_open_path, ask_save_path
from nnviz.gui.widgets.questions import Role, ask, waited

FILTER = f"nnviz projects (*{storage.SUFFIX});;All files (*)"
OPENABLE = (
    f"Projects, models and handouts (*{storage.SUFFIX} *.onnx *{reading.SUFFIX});;All files (*)"
)
MOST_RECENT = 8


def recent_files() -> list[Path]:
    return [Path(name) for name in remembered_names("recent")]


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_files()])
    preferences().setValue("recent", [str(each) for each in paths][:MOST_RECENT])


def _when(file: Path) -> str:
    nanoseconds, _ = stamp_of(file) or (0, 0)
    return datetime.fromtimestamp(nanoseconds / 1e9).strftime("%d %B at %H:%M")


class Files:
    def __init__(
        self, window: QWidget, desk: Desk, open_assignment: Callable[[Path], object]
    ) -> None:
        self._window, self._desk, self._workspace = window, desk, desk.workspace
        self._open_assignment = open_assignment

    # Leaving

    def may_leave(self) -> bool:
        """Offer to save any unsaved work. False if the user would rather stay with it."""
        workspace, lab = self._workspace, self._desk.lab
        if lab.is_running:
            question = "An experiment is still running. Stop it? Finished results are kept."
            choices = {"&Stop it": Role.AcceptRole, "Cancel": Role.RejectRole}
            if ask(self._window, question, choices) != Role.AcceptRole:
                return False
            lab.cancel()
        if not (self._wait_for_edits() and self._wait_for_saves()):
            return False
        if not workspace.has_unsaved_work:
            return True
        workspace.player.pause()
        choices = {
            "&Save": Role.AcceptRole,
            "&Don't save": Role.DestructiveRole,
            "Cancel": Role.RejectRole,
        }
        answer = ask(self._window, "Save your changes first?", choices)
        if answer == Role.DestructiveRole:
            workspace.document.discard(workspace.player.latest)
            return True
        if answer == Role.AcceptRole:
            self.save()
        return self._wait_for_saves() and not workspace.has_unsaved_work

    def may_quit(self) -> bool:
        """Whether all that was to be written is on disk, or the user has given it up."""
        workspace, autosave, writes = self._workspace, self._desk.autosave, self._workspace.writes
        asked = writes.shown
        if not waited(self._window, writes, lambda: writes.shown, "Quit anyway"):
            return False
        if any(request.wants_attention for request in asked) or not self.may_leave():
            return False
        workspace.loads.dismiss()
        workspace.player.pause()
        autosave.finish()
        if not waited(self._window, writes, lambda: writes.requests, "Quit anyway"):
            return False
        if not (autosave.trouble and autosave.unwritten):
            return True
        way = "Hand in…" if self._desk.tutor.work else "File ▸ Save as…"
        if any(map(callable, autosave.unwritten.values())):
            way = "the marks window's Save as CSV…"
        question = f"{autosave.trouble} Go back to fix that, or to save it elsewhere with {way}"
        choices = {"Go &back": Role.RejectRole, "&Quit anyway": Role.DestructiveRole}
        return ask(self._window, question, choices) == Role.DestructiveRole

    def _wait_for_edits(self) -> bool:
        workspace = self._workspace
        return waited(self._window, workspace.loads, lambda: workspace.waiting_edits)

    def _wait_for_saves(self) -> bool:
        writes = self._workspace.writes
        return waited(self._window, writes, partial(writes.about, self._workspace.document))

    # Opening

    def start(self, title: str, make: Work[Project], path: Path | None = None) -> None:
        """Put another project into the window."""

        def show(found: tuple[Stamp, Project]) -> None:
            stamp, project = found
            if not self.may_leave():
                return
            if stamp != stamp_of(path):  # It has been saved since it was read.
                self.start(title, make, path)
                return
            self._workspace.open(f"Open {title}", project, Document(project, path, stamp))
            self._workspace.set_mode(Mode.first_for(project))
            if path:
                remember(path)

        self._workspace.load(f"Loading {title}", lambda job: (stamp_of(path), make(job)), show)

    def open_example(self, name: str) -> None:
        self.start(EXAMPLES[name].title, lambda job: open_example(name, job.report))

    def ask_open(self) -> None:
        path = self._workspace.document.path
        folder = str(path.parent) if path else ""
        if chosen := ask_open_path(self._window, "Open a project", OPENABLE, folder):
            self.open(chosen)

    def open(self, path: Path) -> None:
        if reading.is_assignment(path):
            self._open_assignment(path)
            return
        own_path = None if storage.is_imported(path) else path
        self.start(path.name, lambda job: storage.read(path), own_path)

    def unsaved(self) -> list[tuple[str, Callable[[], None]]]:
        """The projects that were put aside, each with its name and the way to open it."""

        def entry(file: Path) -> tuple[str, Callable[[], None]]:
            name = file.name.partition(".")[0]
            title = name.partition(",")[0]
            start = partial(self.start, title, lambda job: replace(storage.read(file), title=title))
            return f"{name} (not saved, {_when(file)})", start

        return list(map(entry, newest_first("unsaved")))

    def offer_recovery(self) -> None:
        choices = {
            "&Recover": Role.AcceptRole,
            "&Discard": Role.DestructiveRole,
            "Later": Role.RejectRole,
        }
        for file in self._desk.autosave.left_by_crashes():
            question = f"nnviz didn't close properly. Recover your work from {_when(file)}?"
            if (answer := ask(self._window, question, choices)) != Role.DestructiveRole:
                return self._recover(file) if answer == Role.AcceptRole else None
            file.unlink(missing_ok=True)
        return None

    def _recover(self, file: Path) -> None:
        def show(project: Project) -> None:
            if self.may_leave():
                self._workspace.open("Recover", project, Document(None))
                self._desk.autosave.adopt(file)

        self._workspace.load("Loading your work", lambda job: storage.read(file), show)

    # Saving

    def save(self) -> None:
        if path := self._usual_path():
            self.save_to(path)

    def ask_save(self) -> None:
        if path := self._ask_path():
            self.save_to(path)

    def save_to(self, path: Path) -> None:
        if not self._wait_for_edits():
            return
        workspace = self._workspace
        document, project = workspace.document, workspace.project

        def done() -> None:
            workspace.mark_saved(document, project, path)
            remember(path)
            workspace.note(f"Saved {path.name}.")

        workspace.writes.write(path, lambda job: project, done, document)

    def export(self, path: Path, make: Work[bytes], advice: str = "") -> None:
        """Write any other kind of file."""
        tell = partial(self._workspace.note, f"Saved {path.name}. {advice}".strip())
        self._workspace.writes.write(path, make, tell)

    def _usual_path(self) -> Path | None:
        """The project's own file, unless that would lose what someone else has written there."""
        document = self._workspace.document
        if saves := self._workspace.writes.about(document):
            return saves[-1].path
        if document.path is None or not document.has_changed_on_disk:
            return document.path or self._ask_path()
        choices = {
            "Save &as…": Role.ActionRole,
            "&Replace": Role.DestructiveRole,
            "Cancel": Role.RejectRole,
        }
        question = f"{document.path.name} has changed on disk since you opened or saved it."
        answer = ask(self._window, question, choices)
        if answer == Role.ActionRole:
            return self._ask_path()
        return document.path if answer == Role.DestructiveRole else None

    def _ask_path(self) -> Path | None:
        workspace = self._workspace
        proposal = workspace.document.path or f"{workspace.project.data.name}{storage.SUFFIX}"
        return ask_save_path(self._window, "Save the project", str(proposal), FILTER)
