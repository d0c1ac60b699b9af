"""Diffusion in the window: how soon the cloud takes shape, and the frames of Generate."""

import sys
from time import perf_counter, process_time, thread_time

import numpy as np
from PySide6.QtCore import QEvent, QObject

import nnviz
from benchmarks.screen import screen, wait, window_on

SECONDS, LEAST_FRAMES = 12, 30


class Paints(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        self.times = []
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.times.append((perf_counter(), thread_time()))
        return False


def distance(made, real):
    """The median distance from a made point to the nearest real one."""
    return np.median(np.linalg.norm(made[:, None] - real, axis=2).min(axis=1))


def take_shape(window, panel):
    data, used = window.workspace.project.data.without_noise, process_time()
    print(f"training points lie {distance(data.train.x[:1000], data.test.x):.3f} from a test point")
    window.workspace.player.play()
    for seconds in range(2, SECONDS + 1, 2):
        wait(2)
        print(
            f"after {seconds} s ({process_time() - used:.1f} of CPU) and",
            f"{window.workspace.project.checkpoint.step:,} updates, made points lie",
            f"{distance(panel.plot.made.points, data.test.x):.3f}",
        )


def flow(name, panel):
    """Returns whether there are enough frames."""
    paints = Paints(panel.plot.viewport())
    panel.go.click()
    while panel.is_flowing:
        wait(0.1)
    gaps, costs = np.diff(paints.times[3:], axis=0).T
    print(
        f"Generate, {name}: {1 / gaps.mean():.0f} frames a second, the longest gap",
        f"{1000 * gaps.max():.0f} ms, and {1000 * costs.mean():.1f} ms of CPU for each",
    )
    return 1 / gaps.mean() >= LEAST_FRAMES


if __name__ == "__main__":
    with screen(), window_on(nnviz.load("diffusion")) as window:
        panel = window.panels["Diffusion"]
        take_shape(window, panel)
        passed = [flow("in training", panel)]
        window.workspace.player.pause()
        wait(1)
        passed.append(flow("paused", panel))
    sys.exit(not all(passed))
