"""How often each panel's pixels change on the screen while training runs, and how fast it runs.

Its argument is the scale factor.
"""

import json
import resource
import subprocess
import sys
from time import perf_counter

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtWidgets import QWidget

import nnviz
from benchmarks.screen import bare_window, screen, wait, window_on
from nnviz.gui.state.frame_clock import FRAME_SECONDS
from nnviz.gui.state.workspace import Mode
from nnviz.runtime.run import FULL, WATCH

SECONDS = 20
LEAST_RATE, LONGEST_GAP, LEAST_SHARE = 55, 0.050, 0.6
"""Flat out: of the canvas's frames, and of the command line's speed."""
LEAST_CHANGES = {WATCH: 30, FULL: 15}
LENET_RATE, LENET_MEGABYTES = 30, 600
"""Of a convolutional network the canvas is judged at both speeds, and Loss at Watch."""
CANVAS = "Network diagram"
JUDGED = (CANVAS, "Output", "Loss", "Weights", "Activations")
HEADER = 32
"""A panel's top is left out, since a figure that runs there would pass for a plot that moves."""


def boxes_in(window, judged):
    boxes = {"its edges": []}
    for widget in window.findChildren(QWidget):
        if widget.isVisible() and widget.accessibleName() in judged:
            box = QRect(widget.mapToGlobal(QPoint()), widget.size()).adjusted(0, HEADER, 0, -HEADER)
            if box.isValid():  # The toolbar has a list that is named Loss too.
                boxes[widget.accessibleName()] = [box]
    canvas, columns = window.canvas, window.canvas.diagram.columns
    for b in range(1, len(columns)):  # Upright strips that hold nothing but edges.
        before, after = columns[b - 1 : b + 1]
        if before.card or after.card:
            continue
        left = max((before.x + after.x) / 2, before.x + before.breadth / 2 + 2)
        right = min(left + 30, after.x - after.breadth / 2 - 9)
        strip = QRectF(canvas.to_widget(left, 70), canvas.to_widget(right, 380))
        boxes["its edges"].append(strip.translated(canvas.mapToGlobal(QPointF())).toRect())
    scale = round(window.devicePixelRatioF())
    return {
        name: (scale * np.array([b.getRect() for b in each])).tolist()
        for name, each in boxes.items()
    }


def in_the_window(pixels, project, speed, mode=Mode.TRAIN, judged=JUDGED):
    with window_on(project) as window:
        window.workspace.player.set_speed(speed)
        window.workspace.set_mode(mode)
        wait(1)
        while not window.workspace.jobs.idle:  # Space has no plot until its points are there.
            wait(0.1)
        return watched(pixels, window, judged, SECONDS)


def changes(pixels, boxes, seconds, begin):
    """The gaps between the changes in each list of boxes, from `begin` on."""
    command = [sys.executable, "-m", "benchmarks.watcher", pixels, json.dumps(boxes), str(seconds)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watcher:
        watcher.stdout.readline()
        begin()
        wait(seconds + 0.1)
        return {name: np.diff(each) for name, each in json.load(watcher.stdout).items()}


def watched(pixels, window, judged, seconds):
    """The gaps between each panel's changes, from Play on, and the updates a second."""
    gaps = changes(pixels, boxes_in(window, judged), seconds, window.workspace.player.play)
    return gaps, window.workspace.project.checkpoint.step / (seconds + 0.1)


def only_repainting(pixels):
    """The gaps between the changes of a bare window, at the pace of the real one's frames."""
    with bare_window() as window:
        timer = QTimer(interval=round(1000 * FRAME_SECONDS), timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(window.update)
        whole = [0, 0, *(window.size() * window.devicePixelRatioF()).toTuple()]
        return changes(pixels, {"all": [whole]}, SECONDS, timer.start)["all"]


def rate_of(gaps):
    return (len(gaps) - 1) / gaps.sum()


def pace(gaps):
    return f"{rate_of(gaps):5.1f}/s, longest gap {1000 * gaps.max():4.0f} ms"


def unwatched(project):
    """Updates a second flat out in the window, with no watcher to take a share of the cores."""
    with window_on(project) as window:
        window.workspace.player.set_speed(FULL)
        window.workspace.player.play()
        wait(SECONDS / 4)
        return window.workspace.project.checkpoint.step / (SECONDS / 4)


def share_of_the_command_line(project):
    """The median of rounds that alternate, since the machine's own speed drifts."""
    speeds = [without_it(project)]
    for _ in range(5):
        speeds += unwatched(project), without_it(project)
    return np.median(2 * np.array(speeds[1::2]) / np.add(speeds[:-1:2], speeds[2::2]))


def without_it(project):
    """Updates a second through the function that `nnviz train` calls."""
    start = perf_counter()
    return nnviz.train(project, 5).checkpoint.step / (perf_counter() - start)


def measure(pixels, name, speed):
    project, passed = nnviz.load(name), True
    gaps, steps = in_the_window(pixels, project, speed)
    print(f"{name}, {speed.label}: {steps:,.0f} updates/s")
    for part, each in gaps.items():
        least, longest = LEAST_CHANGES[speed], LONGEST_GAP if speed is WATCH else np.inf
        if name == "lenet":
            least, longest = (
                LENET_RATE * (part == CANVAS or (part == "Loss" and speed is WATCH)),
                np.inf,
            )
        elif part == CANVAS and speed is FULL:
            least, longest = LEAST_RATE, LONGEST_GAP
        missed = rate_of(each) < least or each.max() > longest
        print(f"  {part:<20}{pace(each)}{'  MISSED' if missed else ''}")
        passed &= not missed
    return passed


if __name__ == "__main__":
    with screen(int(sys.argv[1]) if sys.argv[1:] else 1) as pixels:
        passed = [measure(pixels, "lenet", speed) for speed in (WATCH, FULL)]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
        print(f"lenet: at most {peak:.0f} MB{'  MISSED' * (peak >= LENET_MEGABYTES)}")
        passed.append(peak < LENET_MEGABYTES)
        print(f"a window that only repaints\n{'':<22}{pace(only_repainting(pixels))}")
        passed += [
            measure(pixels, n, speed) for n in ("spiral", "mnist") for speed in (WATCH, FULL)
        ]
        share = share_of_the_command_line(nnviz.load("mnist"))
    print(f"mnist trains at {share:.0%} of the command line's speed")
    sys.exit(not all(passed) or bool(share < LEAST_SHARE))
