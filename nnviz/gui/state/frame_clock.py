"""Paces the window while training runs."""

from collections import deque
from collections.abc import Sequence
from time import thread_time
from typing import Protocol

from PySide6.QtCore import QObject, Qt, QTimer

from nnviz.gui.state.workspace import RunState, Workspace
from nnviz.runtime.run import FULL

FRAME_MILLISECONDS = 16
SECONDS, SECONDS_FLAT_OUT = 0.012, 0.005
"""How much of a frame the window may use on average. Training gets the rest."""
MOST_SKIPPED = 5


class View(Protocol):
    def isVisible(self) -> bool: ...
    def refresh(self) -> None: ...
    def refresh_if_visible(self) -> None: ...


class FrameClock(QObject):
    """A frame refreshes the `always` views, and one other unless earlier frames took too long."""

    def __init__(
        self, workspace: Workspace, always: Sequence[View], in_turn: Sequence[View]
    ) -> None:
        super().__init__(workspace)
        self._workspace, self._always, self._in_turn = workspace, always, deque(in_turn)
        self._used, self._overdrawn, self._skipped = thread_time(), 0.0, 0
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        workspace.changed.connect(self._follow_state)

    def _follow_state(self) -> None:
        if self._workspace.state is not RunState.RUNNING:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()

    def _tick(self) -> None:
        self._follow_state()
        self._workspace.advance()
        for view in self._always:
            view.refresh_if_visible()
        before, self._used = self._used, thread_time()
        allowed = SECONDS_FLAT_OUT if self._workspace.speed is FULL else SECONDS
        self._overdrawn += self._used - before - allowed
        if self._overdrawn > 0 and self._skipped < MOST_SKIPPED:
            self._skipped += 1
        else:
            self._overdrawn = self._skipped = 0
            self._refresh_next()

    def _refresh_next(self) -> None:
        for _ in range(len(self._in_turn)):
            self._in_turn.rotate()
            if self._in_turn[0].isVisible():
                self._in_turn[0].refresh()
                break
