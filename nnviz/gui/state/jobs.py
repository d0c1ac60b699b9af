"""Runs jobs for the window, and hands their outcomes over on the window's thread."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from nnviz.runtime.job import Job

T = TypeVar("T")
Work = Callable[[Job], T]
Done = Callable[[T], object]
LONGEST_PAINT = 0.2


class _Listeners(NamedTuple):
    done: Done[Any]
    failed: Done[BaseException]
    progressed: Done[float] | None


class Jobs(QObject):
    """A job that was cancelled is heard of no more."""

    failed = Signal(object)
    """An error that nobody else has asked for."""
    _pinged = Signal(object)
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: dict[Job, _Listeners] = {}
        self._is_closed, self._held_for = False, 0.0
        self._pinged.connect(self._answer, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._running

    def start(
        self,
        work: Work[T],
        done: Done[T],
        failed: Done[BaseException] | None = None,
        progressed: Done[float] | None = None,
    ) -> Job:
        job = Job(work, self._pinged.emit, self._ended.emit)
        job.hold(self._held_for)
        if not self._is_closed:
            self._running[job] = _Listeners(done, failed or self.fail, progressed)
            job.start()
        return job

    def wait_for_paint(self) -> None:
        """Have all jobs leave the GIL to the window until it has painted what has changed."""
        self._hold_all(LONGEST_PAINT)
        QTimer.singleShot(1, self, lambda: self._hold_all(0))  # Timers come after painting.

    def fail(self, error: BaseException) -> None:
        self.failed.emit(error)

    def close(self) -> None:
        self._is_closed = True
        for job in self._running:
            job.cancel()
        for job in self._running:
            job.join()
        self._running.clear()

    def _hold_all(self, seconds: float) -> None:
        self._held_for = seconds
        for job in self._running:
            job.hold(seconds)

    def _answer(self, job: Job) -> None:
        job.answer()
        listeners = None if job.cancelled else self._running.get(job)
        if listeners and listeners.progressed and job.progress is not None:
            listeners.progressed(job.progress)

    def _finish(self, job: Job) -> None:
        listeners = self._running.pop(job, None)
        job.join()
        if listeners and not job.cancelled:
            listeners.done(job.result) if job.error is None else listeners.failed(job.error)
