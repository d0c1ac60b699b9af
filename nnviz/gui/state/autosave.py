"""The files that nnviz keeps by itself, so that neither a crash nor a quick exit loses work.

They lie in the user's state folder: a copy of each window's unsaved project, the last few projects
that were left without a question, and a student's work on each assignment.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import perf_counter
from uuid import uuid4

from platformdirs import user_state_path
from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from nnviz.document import storage
from nnviz.document.open_document import stamp_of, title_of
from nnviz.document.project import Project
from nnviz.errors import InputError
from nnviz.gui.state.queues import Request
from nnviz.gui.state.workspace import Workspace
from nnviz.runtime.job import Job

SOON, SECONDS = 1, 10
"""The wait before what is to be kept is written, and that between the copies of a window."""
MOST_PUT_ASIDE = 5
Contents = Project | bytes | Callable[[], object]
"""Or a function that brings the file up to date."""
Files = dict[Path, Contents | None]
"""None is for a file that is to go."""


def state_folder(name: str) -> Path:
    return user_state_path("nnviz") / name


def newest_first(name: str) -> list[Path]:
    files = state_folder(name).glob(f"*{storage.SUFFIX}")
    return sorted(files, key=lambda file: stamp_of(file) or (0, 0), reverse=True)


def lock_of(path: Path) -> QLockFile:
    with suppress(OSError):  # The first attempt to save will say what is wrong.
        path.parent.mkdir(parents=True, exist_ok=True)
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)  # Stale only once its process is gone, however old it is.
    return lock


class Autosave(QObject):
    gathering = Signal()
    """The last moment to say what is to be kept."""
    written = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._cost = workspace, 0.0
        self.unwritten: Files = {}
        """It stays here until it is on disk, however many attempts that takes."""
        self.trouble = ""
        """Why the last attempt failed."""
        self._file = state_folder("autosave") / f"{uuid4().hex}{storage.SUFFIX}"
        self._copied: Project | None = None
        self._lock = lock_of(self._file)
        self._lock.tryLock(0)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.save)
        workspace.changed.connect(self._plan)
        workspace.leaving.connect(self._leave)
        workspace.closing.connect(self._close)

    def keep(self, path: Path, contents: Contents) -> None:
        self.unwritten[path] = contents
        self._plan()

    def put_aside(self, project: Project) -> None:
        """Have it listed among the recent projects."""
        name = " ".join(re.findall(r"\w+", title_of(project)))[:40]
        stem = f"{name}, epoch {project.epoch:,.0f}.{self._workspace.document.id}"
        self.keep(state_folder("unsaved") / f"{stem}{storage.SUFFIX}", project)

    def save(self) -> None:
        if not self._workspace.writes.about(self):
            self.gathering.emit()
            if (project := self._at_risk) is not self._copied:
                self.unwritten[self._file] = self._copied = project
            self._write()
        self._plan()

    def finish(self) -> None:
        """Write all that has to outlast the window."""
        self._leave()
        self.unwritten.pop(self._file, None)
        self._copied = None
        self._write()

    def left_by_crashes(self) -> Iterator[Path]:
        """Each window holds the lock of its own copy, so one with a free lock has no window."""
        for left in self._file.parent.glob("*.lock"):  # Taking and freeing a lock removes it.
            lock_of(left.with_suffix("")).tryLock(0)
        for file in newest_first("autosave"):
            if (lock := lock_of(file)).tryLock(0):
                try:
                    yield file
                finally:
                    lock.unlock()

    def adopt(self, file: Path) -> None:
        """Make a crashed window's copy this one's own, once it is open here."""
        with suppress(OSError):
            file.replace(self._file)
            self._copied = self._workspace.project

    @property
    def _at_risk(self) -> Project | None:
        project = self._workspace.player.latest
        return project if self._workspace.document.is_only_copy(project) else None

    def _plan(self) -> None:
        is_running = self._workspace.player.is_running
        if self.unwritten or is_running or self._at_risk is not self._copied:
            seconds = SOON if self.unwritten and not (is_running or self.trouble) else SECONDS
            # A large project is saved less often, or saving would take a good part of the time.
            wait = round(1000 * max(seconds, 50 * self._cost))
            if not 0 <= self._timer.remainingTime() <= 1.1 * wait:
                self._timer.start(wait)

    def _leave(self) -> None:
        self.gathering.emit()
        self._cost, project = 0.0, self._workspace.player.latest
        if self._workspace.document.is_worth_keeping(project):
            self.put_aside(project)

    def _write(self) -> None:
        if self.unwritten:
            work = partial(_write, dict(self.unwritten))
            self._workspace.writes.add(Request("", work, self._wrote, self))

    def _wrote(self, outcome: tuple[Files, str, float]) -> None:
        written, trouble, self._cost = outcome
        for path, contents in written.items():
            if path in self.unwritten and self.unwritten[path] is contents:
                del self.unwritten[path]
        if trouble and not self.trouble:
            self._workspace.warn(trouble)
        self.trouble = trouble
        self.written.emit()

    def _close(self) -> None:
        self._timer.blockSignals(True)
        with suppress(OSError):
            self._file.unlink()
        self._lock.unlock()


def _write(files: Files, job: Job) -> tuple[Files, str, float]:
    """Returns those that were written, why the others weren't, and how long it took."""
    start, written, trouble = perf_counter(), {}, ""
    for path, contents in files.items():
        try:
            if contents is None:
                path.unlink(missing_ok=True)
            elif callable(contents):
                contents()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                storage.write(path, contents, job.check)
            written[path] = contents
        except (InputError, OSError) as error:
            reason = getattr(error.__cause__ or error, "strerror", None) or str(error).rstrip(".")
            trouble = f"Your work can't be saved automatically in {state_folder('')}: {reason}."
    for old in newest_first("unsaved")[MOST_PUT_ASIDE:]:
        with suppress(OSError):
            old.unlink()
    return written, trouble, perf_counter() - start
