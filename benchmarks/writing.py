"""Write and Attention: their changes a second in training, and from a key to its probabilities."""

import os
import sys
from time import perf_counter, thread_time

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import nnviz
from benchmarks.frames import CANVAS, watched
from benchmarks.screen import FrameLog, screen, wait, window_on
from nnviz.document.layer_text import read_layers

SECONDS, LEAST_CHANGES, LIMIT = 6, 30, 0.03
JUDGED = CANVAS, "Write", "Attention"
LARGE = "embed:128,position," + "transformer:4," * 4 + "layernorm"


def keys(name, window, text):
    """Types the text and takes it back. Returns whether the median key is quick enough."""
    times, worked = [], []
    for key in [*text, *[Qt.Key.Key_Backspace] * len(text)]:
        start, used = perf_counter(), thread_time()
        QTest.keyClick(window.panels["Write"].field, key)
        QApplication.sendPostedEvents()  # Paints all that the key has changed.
        times.append(perf_counter() - start)
        worked.append(thread_time() - used)
        wait(0.05)
    print(
        f"{name}, {'training' if window.workspace.player.is_running else 'paused'}:",
        f"a key takes {1000 * np.median(times):.0f} ms ({1000 * np.median(worked):.0f} of CPU),",
        f"at most {1000 * max(times):.0f} ms ({1000 * max(worked):.0f})",
    )
    return np.median(times) <= LIMIT


def motion(pixels, window):
    """Starts training, and returns whether each panel changes often enough."""
    frames, used = FrameLog(window), thread_time()
    gaps, steps = watched(pixels, window, JUDGED, SECONDS)
    cost = (thread_time() - used) / len(frames.times)
    rates = {part: (len(gaps[part]) - 1) / gaps[part].sum() for part in JUDGED}
    print(f"names: {steps:.0f} updates/s, a frame takes {1000 * cost:.0f} ms of CPU")
    print("  changes a second:", ", ".join(f"{part} {rate:.0f}" for part, rate in rates.items()))
    return min(rates.values()) >= LEAST_CHANGES


def show_samples(when, window):
    print(f"  {when}:", *(each.text for each in window.panels["Write"].samples.samples[:8]))


if __name__ == "__main__":
    large = nnviz.Project.create(nnviz.load_data("austen", context=64), hidden=read_layers(LARGE))
    with screen() as pixels:
        with window_on(nnviz.load("names")) as window:
            show_samples("untrained", window)
            passed = [motion(pixels, window)]
            show_samples(f"after {SECONDS} s", window)
            passed.append(keys("names", window, "annabella"))
            window.workspace.player.pause()
            wait(1)
            passed.append(keys("names", window, "annabella"))
        with window_on(large) as window:
            # So that every key meets a full context.
            window.panels["Write"].field.insertPlainText("It is a truth universally known " * 2)
            keys("width 128", window, "that a")
            window.workspace.player.play()
            wait(1)
            keys("width 128", window, "that a")
    print(f"Load in the last minute: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
    sys.exit(not all(passed))
