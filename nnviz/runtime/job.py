"""A cancellable thread that takes turns with the window.

A thread that runs Python flat out starves the window, whose every call into Python has to wait
for the GIL. So after each millisecond of work a job pings the window's event loop and sleeps until
the ping is answered, which happens once the window has dealt with all that was waiting.
"""

from collections.abc import Callable
from threading import Event, Lock, Thread
from time import perf_counter
from typing import Any

WORK_SECONDS = 0.001
PATIENCE_SECONDS = 0.02
HELD_SECONDS = 0.005
"""How often a job that is held looks whether it may go on."""


class _CancelledError(Exception):
    pass


class Job:
    """Runs `work`, which must call the job's `breathe` often.

    `ping` and `ended` are called on the job's thread, and must only post to the window's thread.
    That thread responds to a ping by calling `answer`.
    """

    def __init__(
        self,
        work: Callable[["Job"], Any],
        ping: Callable[["Job"], None],
        ended: Callable[["Job"], None],
    ) -> None:
        self.result: Any = None
        self.progress: float | None = None
        """From 0 to 1, for work that can tell."""
        self.error: BaseException | None = None
        self._work, self._ping, self._ended = work, ping, ended
        self._cancelled, self._answered = Event(), Event()
        self._answered.set()
        self._deciding, self._is_committed = Lock(), False
        self._turn_ends = self._held_until = 0.0
        self._thread = Thread(target=self._run, name="nnviz job")

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def start(self) -> None:
        self._thread.start()

    def cancel(self) -> bool:
        """False if it is too late for that."""
        with self._deciding:
            if not self._is_committed:
                self._cancelled.set()
        self._answered.set()
        return self.cancelled

    def commit(self) -> None:
        """The last chance to be cancelled, before the work does what can't be taken back."""
        with self._deciding:
            self.check()
            self._is_committed = True

    def join(self) -> None:
        self._thread.join()

    def answer(self) -> None:
        self._answered.set()

    def hold(self, seconds: float) -> None:
        """Have it stand still for a while, from its next breath on. 0 lets it go."""
        self._held_until = perf_counter() + seconds

    def breathe(self) -> None:
        self._stand_still()
        if (start := perf_counter()) < self._turn_ends:
            return
        if self._answered.is_set():
            self._answered.clear()
            self._ping(self)
        if not self.cancelled:
            self._answered.wait(PATIENCE_SECONDS)
        self.check()
        now = perf_counter()
        # A turn grows with the wait before it, or long frames would starve the job.
        self._turn_ends = now + max(WORK_SECONDS, (now - start) / 4)

    def check(self) -> None:
        """Stands in for `breathe` in work whose large products let go of the GIL anyway."""
        self._stand_still()
        if self.cancelled:
            raise _CancelledError

    def report(self, progress: float) -> None:
        self.progress = progress
        self.breathe()

    def rest(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise _CancelledError

    def _stand_still(self) -> None:
        while perf_counter() < self._held_until:
            self.rest(HELD_SECONDS)

    def _run(self) -> None:
        try:
            self._stand_still()
            self.result = self._work(self)
        except _CancelledError:
            pass
        except BaseException as error:
            self.error = error
        self._ended(self)
