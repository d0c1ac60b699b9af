"""Write and Attention: their changes a second in training, and from a key to its probabilities."""

import sys
from time import perf_counter, thread_time

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import nnviz
from benchmarks.frames import CANVAS, in_the_window
from benchmarks.screen import screen, wait, window_on
from nnviz.document.layer_text import read_layers
from nnviz.runtime.run import WATCH

LEAST_CHANGES, LIMIT = 30, 0.03
LARGE = "embed:128,position," + "transformer:4," * 4 + "layernorm"


def keys(name, project, text, trains):
    """Also gives the window's longest pause meanwhile."""
    times, worked, beats = [], [], []
    with window_on(project) as window:
        field = window.panels["Write"].field
        if project.data.input.is_prose:  # So that every key meets a full context.
            field.insertPlainText(2 * text)
        if trains:
            window.workspace.player.play()
        wait(2)
        timer = QTimer(interval=2, timeout=lambda: beats.append(perf_counter()))
        timer.start()
        for key in [*text, *[Qt.Key.Key_Backspace] * len(text)] * (40 // len(text)):
            start, used = perf_counter(), thread_time()
            QTest.keyClick(field, key)
            QApplication.sendPostedEvents()  # Paints all that the key has changed.
            times.append(perf_counter() - start)
            worked.append(thread_time() - used)
            wait(0.05)
        timer.stop()
    print(
        f"{name}, {'training' if trains else 'paused'}:",
        f"a key takes {1000 * np.median(times):.0f} ms ({1000 * np.median(worked):.0f} of CPU),",
        f"at most {1000 * max(times):.0f} ms; longest pause {1000 * np.diff(beats).max():.0f} ms",
    )
    return np.median(times) <= LIMIT


if __name__ == "__main__":
    names = nnviz.load("names")
    large = nnviz.Project.create(nnviz.load_data("austen", context=64), hidden=read_layers(LARGE))
    with screen() as pixels:
        gaps, steps = in_the_window(pixels, names, WATCH, judged=(CANVAS, "Write", "Attention"))
        rates = {part: len(each) / each.sum() for part, each in gaps.items() if part != "its edges"}
        print(f"names: {steps:.0f} updates/s;", *(f"{k} {v:.0f}/s," for k, v in rates.items()))
        passed = [keys("names", names, "annabella", trains) for trains in (False, True)]
        for trains in (False, True):
            keys(
                "width 128",
                large,
                "It is a truth universally acknowledged",
                trains,
            )
    least = min(rates[part] for part in (CANVAS, "Write", "Attention"))
    sys.exit(not all(passed) or bool(least < LEAST_CHANGES))
