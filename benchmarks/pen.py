"""From a movement of the pen to the new probabilities painted, in the trained digit examples."""

import sys

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

import nnviz
from benchmarks.screen import bare_repaints, screen, seconds_to_paint, spread, wait, window_on

LIMIT, PAUSE = 0.03, 0.008
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def seconds_to_show(pad, kind, point):
    event = QMouseEvent(kind, point, pad.mapToGlobal(point), LEFT, LEFT, PLAIN)
    seconds = seconds_to_paint(lambda: QApplication.sendEvent(pad, event))
    wait(PAUSE)
    return seconds


def measure(name):
    eight = [
        QPointF(165 + 70 * np.sin(2 * t), 150 - 120 * np.cos(t)) for t in np.linspace(0, 6.3, 200)
    ]
    kinds = [QMouseEvent.Type.MouseButtonPress] + [QMouseEvent.Type.MouseMove] * 199
    with window_on(nnviz.load(name)) as window:
        wait(3)
        times = [
            seconds_to_show(window.panels["Draw a digit"].pad, *each)
            for each in zip(kinds, eight, strict=True)
        ]
    print(f"{name}: {spread(times)}")
    print(f"  a window that only repaints: {spread(bare_repaints(len(times), PAUSE))}")
    return max(times)


if __name__ == "__main__":
    with screen():
        slowest = max(measure(name) for name in sys.argv[1:] or ("digits", "digits-conv"))
    sys.exit(slowest > LIMIT)
