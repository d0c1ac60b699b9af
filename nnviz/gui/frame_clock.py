"""Paces the window while training runs."""

from collections import deque
from collections.abc import Sequence

from PySide6.QtCore import QObject, Qt, QTimer

from nnviz.gui.card import View
from nnviz.gui.workspace import RunState, Workspace

FRAME_MILLISECONDS = 16


class FrameClock(QObject):
    """A frame refreshes the `always` views and one other, which leaves time for training."""

    def __init__(
        self, workspace: Workspace, always: Sequence[View], in_turn: Sequence[View]
    ) -> None:
        super().__init__(workspace)
        self._workspace, self._always, self._in_turn = workspace, always, deque(in_turn)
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
        for _ in range(len(self._in_turn)):
            self._in_turn.rotate()
            if self._in_turn[0].isVisible():
                self._in_turn[0].refresh()
                break
