"""A value that is worked out in the background, and of which only the newest matters."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject

from nnviz.errors import InputError
from nnviz.gui.state.jobs import Done, Jobs, Work
from nnviz.gui.state.shown import Shown
from nnviz.runtime.job import Job

T = TypeVar("T")


class Derived(QObject):
    """`refused` is told why there is no value, in place of the window's notice.

    `progressed` is told how far the work has come, until there is a first value of its subject.
    """

    def __init__(
        self,
        owner: QObject,
        jobs: Jobs,
        refused: Done[str] | None = None,
        progressed: Done[float] | None = None,
        context: Callable[[], object] = tuple,
    ) -> None:
        super().__init__(owner)
        self._jobs, self._refused, self._progressed = jobs, refused, progressed
        self._asked, self.has_value = Shown(context), False
        self._job: Job | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def turn_to(self, *subject: object) -> bool:
        """Whether this is another subject, of which the last value says nothing."""
        if is_new := self._asked.differs("subject", subject):
            self.cancel()
        return is_new

    def is_due(self, *state: object, patient: bool = False) -> bool:
        """Whether the value is out of date.

        While training runs it always is, so a `patient` caller lets each computation finish.
        """
        return not (patient and self.is_busy) and self._asked.differs("state", state)

    def start(self, work: Work[T], done: Done[T]) -> None:
        def arrive(value: T) -> None:
            self._job, self.has_value = None, True
            done(value)

        self.stop()
        progressed = None if self.has_value else self._progressed
        self._job = self._jobs.start(work, arrive, self._fail, progressed)

    def get(self, work: Callable[[], T], done: Done[T], is_slow: bool) -> None:
        """At once, or as a job if it would hold up the window."""
        if is_slow:
            self.start(lambda job: work(), done)
        else:
            self.stop()
            done(work())

    def stop(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = None

    def cancel(self) -> None:
        """Stop, and have the value worked out anew when it is next wanted."""
        self.stop()
        self._asked.differs("state")
        self.has_value = False

    def forget(self) -> None:
        """Cancel, and take the next subject for a new one."""
        self.turn_to(object())

    def _fail(self, error: BaseException) -> None:
        self._job, self.has_value = None, True
        if self._refused and isinstance(error, InputError):
            self._refused(str(error))
        else:
            self._jobs.fail(error)
