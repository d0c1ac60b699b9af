"""Work that the user has asked for. It is done in that order, and none of it drops out unasked."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from nnviz.document import storage
from nnviz.document.project import Project
from nnviz.errors import InputError
from nnviz.gui.state.jobs import Done, Jobs, Work
from nnviz.runtime.job import Job


@dataclass(eq=False)
class Request:
    what: str
    """Such as "Saving xor.nnviz". Empty for what nnviz does by itself, unseen."""
    work: Work[Any]
    done: Done[Any]
    topic: object = None
    """By which it is found again."""
    path: Path | None = None
    """The file that it writes."""
    refused: Done[str] | None = None
    """Is told why it can't be done, in place of the window's notice."""
    wants_attention: bool = False
    """Whether it has ended with something to look at: a failure, or a result that is no file."""


class Queue(QObject):
    changed = Signal()
    asked = Signal()
    """The user has asked for something more."""
    progressed = Signal(float)
    failed = Signal(object, object)
    """The request, and its error."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self._job: Job | None = None
        self.requests: list[Request] = []
        """The first is under way."""

    @property
    def shown(self) -> list[Request]:
        return [request for request in self.requests if request.what]

    def about(self, topic: object) -> list[Request]:
        return [request for request in self.requests if request.topic is topic]

    def add(self, request: Request) -> None:
        self.requests.append(request)
        if request.what:
            self.asked.emit()
        self.go_on()

    def cancel(self, requests: list[Request]) -> list[Request]:
        """Returns those for which it wasn't too late."""
        gone = [request for request in requests if request in self.requests]
        if self._job and self.requests[0] in gone:
            if self._job.cancel():
                self._job = None
            else:
                gone.remove(self.requests[0])
        if gone:
            self.requests = [request for request in self.requests if request not in gone]
            self.go_on()
        return gone

    def dismiss(self) -> None:
        """What the Cancel button does. Later requests may build on earlier ones, so all go."""
        self.cancel(self.requests)

    def go_on(self) -> None:
        if self.requests and not self._job:
            first = self.requests[0]
            done, failed = partial(self._end, first, True), partial(self._end, first, False)
            self._job = self._jobs.start(first.work, done, failed, self.progressed.emit)
        self.changed.emit()

    def _end(self, request: Request, is_done: bool, outcome: Any) -> None:
        """The next one starts from what this one has done, and so only after it has told."""
        self._job, self.requests = None, self.requests[1:]
        request.wants_attention = not (is_done and request.path)
        self.changed.emit()
        try:
            if is_done:
                request.done(outcome)
            elif request.refused and isinstance(outcome, InputError):
                request.refused(str(outcome))
            else:
                self.failed.emit(request, outcome)
        finally:
            self.go_on()


class Writes(Queue):
    """Saves, exports and marking. They go on when another project is opened."""

    cancelled = Signal(str)

    def write(
        self,
        path: Path,
        make: Work[bytes | Project],
        done: Callable[[], object],
        topic: object = None,
    ) -> None:
        """Unless `done` is called, the file stays as it was."""

        def work(job: Job) -> None:
            storage.check_writable(path)
            storage.write(path, make(job), job.commit)

        self.add(Request(f"Saving {path.name}", work, lambda _: done(), topic, path))

    def cancel(self, requests: list[Request]) -> list[Request]:
        gone = super().cancel(requests)
        for request in gone:
            if request.what:
                self.cancelled.emit(f"{request.what} was cancelled.")
        return gone

    def dismiss(self) -> None:
        self.cancel(self.shown[:1])
