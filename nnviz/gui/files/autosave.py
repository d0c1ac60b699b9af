"""A copy of unsaved work that outlives a crash."""

from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from time import perf_counter
from uuid import uuid4

from platformdirs import user_state_path
from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from nnviz.document import storage
from nnviz.document.project import Project
from nnviz.gui.state.shown import Shown
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.questions import Role, ask

SECONDS = 10


class Autosave(QObject):
    """Each window has its own file and lock. A file whose lock is free was left by a crash."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace, self._shown = window, workspace, Shown()
        self._folder = user_state_path("nnviz") / "autosave"
        self._file = self._folder / f"{uuid4().hex}{storage.SUFFIX}"
        with suppress(OSError):  # The first attempt to save will say what is wrong.
            self._folder.mkdir(parents=True, exist_ok=True)
        self._lock = _lock_of(self._file)
        self._lock.tryLock(0)
        self._timer = QTimer(self, interval=1000 * SECONDS)
        self._timer.timeout.connect(self.save)
        self._timer.start()

    def save(self) -> None:
        workspace, project = self._workspace, self._workspace.project
        if workspace.jobs.is_running("autosave"):
            return
        if not workspace.is_changed:
            self._remove()
        elif self._shown.differs("project", project):
            workspace.jobs.start("autosave", lambda job: self._write(project), self._pace)

    def offer_recovery(self) -> None:
        for left in self._folder.glob("*.lock"):  # Taking a free lock and letting go removes it.
            _lock_of(left.with_suffix("")).tryLock(0)
        for file in sorted(self._folder.glob(f"*{storage.SUFFIX}"), key=_age, reverse=True):
            lock = _lock_of(file)
            if not lock.tryLock(0):
                continue
            when = datetime.fromtimestamp(_age(file)).strftime("%d %B at %H:%M")
            question = f"nnviz didn't close properly. Recover your work from {when}?"
            choices = {
                "&Recover": Role.AcceptRole,
                "&Discard": Role.DestructiveRole,
                "Later": Role.RejectRole,
            }
            answer = ask(self._window, question, choices)
            if answer == Role.DestructiveRole:
                file.unlink(missing_ok=True)
            elif answer == Role.AcceptRole:
                read, done = partial(storage.read, file), partial(self._recovered, file)
                self._workspace.load("your work", read, done)
            lock.unlock()
            if answer != Role.DestructiveRole:
                return

    def close(self) -> None:
        self._timer.stop()
        self._remove()
        self._lock.unlock()

    def _write(self, project: Project) -> float:
        start = perf_counter()
        storage.save(project, self._file)
        return perf_counter() - start

    def _pace(self, seconds: float) -> None:
        """A large project is saved less often, or saving would take a good part of the time."""
        self._timer.setInterval(round(1000 * max(SECONDS, 50 * seconds)))

    def _recovered(self, file: Path, project: Project) -> None:
        """Only now does the file become this window's own, which goes when the window closes."""
        self._workspace.replace_project("Recover", project, None, unsaved=True)
        with suppress(OSError):
            file.replace(self._file)

    def _remove(self) -> None:
        self._shown.differs("project")
        with suppress(OSError):
            self._file.unlink()


def _lock_of(file: Path) -> QLockFile:
    lock = QLockFile(f"{file}.lock")
    lock.setStaleLockTime(0)  # Stale only once its process is gone, however old it is.
    return lock


def _age(file: Path) -> float:
    return file.stat().st_mtime
