"""Frames a second while training runs flat out. A frame counts only if it shows new weights."""

import sys
from time import perf_counter

import numpy as np
from PySide6.QtCore import QEvent, QObject

import nnviz
from benchmarks.screen import screen, wait, window_on
from nnviz.runtime.run import FULL

SECONDS = 10
LEAST_RATE, LONGEST_GAP = 30, 0.150


class FrameLog(QObject):
    def __init__(self, window):
        super().__init__(window)
        self.times, self._workspace, self._shown = [], window.workspace, None
        window.canvas.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and self._workspace.project is not self._shown:
            self._shown = self._workspace.project
            self.times.append(perf_counter())
        return False


def measure(name):
    with window_on(nnviz.load(name)) as window:
        log, workspace = FrameLog(window), window.workspace
        workspace.set_speed(FULL)
        start = perf_counter()
        workspace.play()
        wait(SECONDS)
        gaps = np.diff([start, *log.times, perf_counter()])
        rate, steps = len(log.times) / gaps.sum(), workspace.project.checkpoint.step / gaps.sum()
    gap = 1000 * gaps.max()
    print(f"{name:<7}{rate:.1f} frames/s, longest gap {gap:.0f} ms, {steps:,.0f} steps/s")
    return rate >= LEAST_RATE and gaps.max() <= LONGEST_GAP


if __name__ == "__main__":
    with screen():
        passed = [measure(name) for name in ("spiral", "mnist")]
    sys.exit(not all(passed))
