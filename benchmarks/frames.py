"""How often each panel's pixels change on the screen while training runs, and how fast it runs.

Its argument is the scale factor.
"""

import json
import subprocess
import sys
from time import perf_counter

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF
from PySide6.QtWidgets import QWidget

import nnviz
from benchmarks.screen import screen, wait, window_on
from nnviz.runtime.run import FULL, WATCH

SECONDS = 20
LEAST_RATE, LONGEST_GAP, LEAST_SHARE = 55, 0.050, 0.6
"""Flat out: of the canvas's frames, and of the command line's speed."""
LEAST_CHANGES = {WATCH: 30, FULL: 15}
CANVAS = "Network diagram"
JUDGED = (CANVAS, "Output", "Loss", "Weights", "Activations")
OTHERS = ("Draw a digit", "Why")
HEADER = 32
"""A panel's top is left out, since a figure that runs there would pass for a plot that moves."""


def boxes_in(window):
    boxes = {}
    for widget in window.findChildren(QWidget):
        if widget.isVisible() and widget.accessibleName() in JUDGED + OTHERS:
            box = QRect(widget.mapToGlobal(QPoint()), widget.size()).adjusted(0, HEADER, 0, -HEADER)
            if box.isValid():  # The toolbar has a list that is named Loss too.
                boxes[widget.accessibleName()] = box
    canvas, columns = window.canvas, window.canvas.diagram.columns
    for b in range(1, len(columns)):  # Upright strips that hold nothing but edges.
        middle = (columns[b - 1].x + columns[b].x) / 2
        strip = QRectF(canvas.to_widget(middle, 70), canvas.to_widget(middle + 30, 380))
        boxes[f"edges into layer {b}"] = strip.translated(canvas.mapToGlobal(QPointF())).toRect()
    scale = round(window.devicePixelRatioF())
    return {name: [scale * each for each in box.getRect()] for name, box in boxes.items()}


def in_the_window(pixels, project, speed):
    """The gaps between each panel's changes, from Play on, and the updates a second."""
    with window_on(project) as window:
        workspace = window.workspace
        workspace.set_speed(speed)
        wait(1)
        arguments = pixels, json.dumps(boxes_in(window)), str(SECONDS)
        command = [sys.executable, "-m", "benchmarks.watcher", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as watcher:
            watcher.stdout.readline()
            start = perf_counter()
            workspace.play()
            wait(SECONDS + 0.1)
            steps = workspace.project.checkpoint.step / (perf_counter() - start)
            return {name: np.diff(each) for name, each in json.load(watcher.stdout).items()}, steps


def without_it(project):
    """Updates a second through the function that `nnviz train` calls."""
    start = perf_counter()
    return nnviz.train(project, 5).checkpoint.step / (perf_counter() - start)


def measure(pixels, name, speed):
    project, passed = nnviz.load(name), True
    compared = name == "mnist" and speed is FULL
    before = compared and without_it(project)
    gaps, steps = in_the_window(pixels, project, speed)
    print(f"{name}, {speed.label}: {steps:,.0f} updates/s")
    for part, each in gaps.items():
        rate, gap = (len(each) - 1) / each.sum(), each.max()
        least, longest = LEAST_CHANGES[speed], LONGEST_GAP if speed is WATCH else np.inf
        if part == CANVAS and speed is FULL:
            least, longest = LEAST_RATE, LONGEST_GAP
        missed = part not in OTHERS and (rate < least or gap > longest)
        print(
            f"  {part:<20}{rate:5.1f}/s, longest gap {1000 * gap:4.0f} ms{'  MISSED' * int(missed)}"
        )
        passed &= not missed
    if compared:
        share = 2 * steps / (before + without_it(project))
        print(f"  that is {share:.0%} of the command line's speed")
    return passed and (not compared or share >= LEAST_SHARE)


if __name__ == "__main__":
    with screen(int(sys.argv[1]) if sys.argv[1:] else 1) as pixels:
        passed = [measure(pixels, n, speed) for n in ("spiral", "mnist") for speed in (WATCH, FULL)]
    sys.exit(not all(passed))
