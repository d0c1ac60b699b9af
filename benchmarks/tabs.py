"""How soon a tab and the maps of Why are painted, how lively Space is, how fluid an experiment.

Given the names of examples, it only changes tabs, on those.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from time import perf_counter

import numpy as np
from PySide6.QtCore import Qt, QTimer

import nnviz
from benchmarks import frames
from benchmarks.screen import bare_repaints, screen, seconds_to_paint, spread, wait, window_on
from nnviz.document.examples import EXAMPLES
from nnviz.document.experiments.design import Design
from nnviz.explain.analysis.attribution import METHODS
from nnviz.gui.state.workspace import Mode
from nnviz.runtime.run import WATCH

SPACE, LONGEST_STALL, LONGEST_MAP = "The points in this layer", 0.1, 0.3
OFFLINE, PAUSE = [name for name in EXAMPLES if name != "resnet18"], 0.15


def visits(name):
    """The seconds until each tab is painted, the first time and the second; and a bare window's."""
    import_module("ziamath")  # As the program does soon after its start.
    with window_on(nnviz.load(name)) as window:
        wait(0.8)
        modes, first = list(Mode), list(Mode).index(window.workspace.mode) + 1
        seconds = {}
        for visit in ("first", "second"):
            for mode in modes[first:] + modes[:first]:
                change = partial(window.workspace.set_mode, mode)
                seconds[f"{visit} visit to {mode.value}"] = seconds_to_paint(change)
                wait(PAUSE)
    return seconds, bare_repaints(len(seconds), 0.02)


def tabs_change(names):
    """Each example has a process of its own, so that no first visit gains from another's caches."""
    changes, bare = [], []
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        for name, (seconds, repaints) in zip(names, processes.map(visits, names), strict=True):
            print(f"{name:<14}{spread(seconds.values())} ({max(seconds, key=seconds.get)})")
            changes += seconds.values()
            bare += repaints
    print(f"a change of tab: {spread(changes)}\na window that only repaints: {spread(bare)}")
    return max(changes) <= LONGEST_STALL


def space_moves(pixels, name):
    gaps = frames.in_the_window(pixels, nnviz.load(name), WATCH, Mode.SPACE, [SPACE])[0][SPACE]
    rate = frames.rate_of(gaps)
    print(f"{name}, Space: {rate:.0f} changes a second, longest gap {1000 * gaps.max():.0f} ms")
    return rate >= frames.LEAST_CHANGES[WATCH]


def stays_fluid(name, epochs):
    """The gaps between the ticks of a timer, from Run until the table is whole."""
    with window_on(nnviz.load(name)) as window:
        lab, ticks = window.desk.lab, []
        window.workspace.set_mode(Mode.EXPERIMENTS)
        lab.set_design(Design(lab.design.vary, 3, None, epochs))
        wait(2)
        timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(perf_counter()))
        timer.start()
        lab.run()
        while lab.is_running:
            wait(0.1)
        timer.stop()
        window.workspace.open("Open", nnviz.load(name))  # Or closing would ask.
    gaps = 1000 * np.diff(ticks)
    print(
        f"{name}, 27 runs in {gaps.sum() / 1000:.1f} s: 99% of the gaps are under "
        f"{np.quantile(gaps, 0.99):.0f} ms, and the longest is {gaps.max():.0f} ms"
    )
    return gaps.max() <= 1000 * LONGEST_STALL


def maps_come(name):
    """From a click on Next point until the new map is painted, with Fool it working beside it."""
    with window_on(nnviz.load(name)) as window:
        window.workspace.set_mode(Mode.WHY)
        why, slowest = window.panels["Why"], 0
        while not window.workspace.jobs.idle:
            wait(0.1)
        for method in METHODS:
            why.choice.value, seconds = method, []
            for _ in range(9):
                wait(0.2)
                start = perf_counter()
                why.next.click()
                while why.drawn.is_busy:
                    wait(0.002)
                why.figure.repaint()
                seconds.append(perf_counter() - start)
            print(f"{name}, {method}: median {np.median(seconds):.2f} s, most {max(seconds):.2f} s")
            slowest = max(slowest, *seconds)
    return slowest <= LONGEST_MAP


if __name__ == "__main__":
    frames.SECONDS = 6  # Later on, the points of a trained network hardly move.
    with screen() as pixels:
        passed = [tabs_change(sys.argv[1:] or OFFLINE)]
        if not sys.argv[1:]:
            passed += [space_moves(pixels, n) for n in ("spiral", "mnist", "autoencoder", "lenet")]
            passed += [stays_fluid(name, 1000) for name in ("spiral", "houses")]
            passed.append(maps_come("lenet"))
    sys.exit(not all(passed))
