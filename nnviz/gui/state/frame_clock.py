"""Paces the window while training runs."""

from time import thread_time

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from nnviz.gui.state.workspace import RunState, Workspace

FRAME_SECONDS = 0.016
SHARE, SHARE_FLAT_OUT = 0.9, 0.6
"""How much of the time the window may use. Where frames cost more, they come less often."""


class FrameClock(QObject):
    ticked = Signal()
    """The workspace has taken a new frame of training."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._used, self._cost = 0.0, 0.0
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        workspace.changed.connect(self._follow_state)

    def _follow_state(self) -> None:
        if self._workspace.state is not RunState.RUNNING:
            self._timer.stop()
        elif not self._timer.isActive():
            self._used, self._cost = thread_time(), 0.0
            self._timer.start(round(1000 * FRAME_SECONDS))

    def _tick(self) -> None:
        before, self._used = self._used, thread_time()
        self._cost += (self._used - before - self._cost) / 16
        share = SHARE_FLAT_OUT if self._workspace.is_flat_out else SHARE
        interval = round(1000 * max(FRAME_SECONDS, self._cost / share))
        if interval != self._timer.interval():
            self._timer.setInterval(interval)
        if self._workspace.advance():
            self.ticked.emit()
