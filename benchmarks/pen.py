"""From a movement of the pen to the new probabilities painted, in the digits example."""

import sys
from time import perf_counter

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

import nnviz
from benchmarks.screen import screen, wait, window_on

LIMIT = 0.03
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def seconds_to_show(pad, kind, point):
    start = perf_counter()
    QApplication.sendEvent(pad, QMouseEvent(kind, point, pad.mapToGlobal(point), LEFT, LEFT, PLAIN))
    QApplication.sendPostedEvents()  # Paints all that the movement has changed.
    seconds = perf_counter() - start
    wait(0.008)
    return seconds


if __name__ == "__main__":
    eight = [
        QPointF(165 + 70 * np.sin(2 * t), 150 - 120 * np.cos(t)) for t in np.linspace(0, 6.3, 200)
    ]
    kinds = [QMouseEvent.Type.MouseButtonPress] + [QMouseEvent.Type.MouseMove] * 199
    with screen(), window_on(nnviz.load("digits")) as window:
        wait(3)
        times = [
            seconds_to_show(window.panels["Draw a digit"].pad, *each)
            for each in zip(kinds, eight, strict=True)
        ]
    print(f"median {1000 * np.median(times):.1f} ms, slowest {1000 * max(times):.1f} ms")
    sys.exit(max(times) > LIMIT)
