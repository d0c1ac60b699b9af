"""Paces the window while training runs."""

from collections.abc import Callable
from time import perf_counter, thread_time

from PySide6.QtCore import QObject, Qt, QTimer

from nnviz.gui.state.workspace import Workspace

FRAME_SECONDS, RETRY_SECONDS = 0.016, 0.005
WHOLE_SECONDS = 1 / 17
"""Flat out, training needs the time. Only frames this far apart are whole, and the rest brief."""
SHARE, SHARE_FLAT_OUT = 0.9, 0.6
"""How much of the time the window may use. Where frames cost more, they come less often."""


class FrameClock(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._player = workspace.player
        self.watchers: list[Callable[[], object]] = []
        """They are called with each new frame. A signal would give up the GIL for each of them."""
        self.is_whole = self.was_whole = True
        """Of this frame and of the last. The canvas goes by the first and other views by the
        second, since together they would take so long that the canvas would stand still."""
        self._used = self._cost = self._next_whole = 0.0
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        workspace.changed.connect(self._follow_state)

    def _follow_state(self) -> None:
        if not self._player.is_running:
            self._timer.stop()
        elif not self._timer.isActive():
            self._used, self._cost, self.is_whole = thread_time(), 0.0, False
            self._timer.start(round(1000 * RETRY_SECONDS))

    def _tick(self) -> None:
        is_flat_out, now = self._player.is_flat_out, perf_counter()
        if not self._player.advance():
            self._set_interval(RETRY_SECONDS)
            return
        before, self._used = self._used, thread_time()
        self._cost += (self._used - before - self._cost) / 16
        share = SHARE_FLAT_OUT if is_flat_out else SHARE
        self._set_interval(max(FRAME_SECONDS, self._cost / share))
        self.was_whole = self.is_whole or not is_flat_out
        self.is_whole = now >= self._next_whole or not is_flat_out
        if self.is_whole:
            self._next_whole = min(max(self._next_whole, now - FRAME_SECONDS), now) + WHOLE_SECONDS
        for watcher in list(self.watchers):
            watcher()

    def _set_interval(self, seconds: float) -> None:
        if round(1000 * seconds) != self._timer.interval():  # Setting it starts the wait anew.
            self._timer.setInterval(round(1000 * seconds))
