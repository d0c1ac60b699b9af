"""From opening the Landscape tab to its first picture, and the frames while it follows the run."""

import sys
from time import perf_counter

import numpy as np

import nnviz
from benchmarks.frames import LEAST_RATE, LONGEST_GAP
from benchmarks.screen import FrameLog, screen, wait, window_on
from nnviz.gui.state.workspace import Mode
from nnviz.runtime.run import FULL

LIMITS = {"spiral": 0.5, "mnist": 3}


def measure(name):
    with window_on(nnviz.load(name)) as window:
        workspace = window.workspace
        workspace.player.set_speed(FULL)
        workspace.player.play()
        wait(3)
        log, start = FrameLog(window), perf_counter()
        workspace.set_mode(Mode.LANDSCAPE)
        while window.panels["Loss landscape"].landscape is None:
            wait(0.01)
        first = perf_counter() - start
        wait(8)
        gaps = np.diff([start, *log.times, perf_counter()])
    rate, gap = len(gaps) / gaps.sum(), gaps.max()
    frames = f"{rate:.1f} frames/s, longest gap {1000 * gap:.0f} ms"
    print(f"{name:<7}first after {first:.2f} s; {frames}")
    return first <= LIMITS[name] and rate >= LEAST_RATE and gap <= LONGEST_GAP


if __name__ == "__main__":
    with screen():
        passed = [measure(name) for name in LIMITS]
    sys.exit(not all(passed))
