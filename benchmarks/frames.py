"""Frames and updates a second while training runs flat out. Its argument is the scale factor."""

import sys
from time import perf_counter

import numpy as np

import nnviz
from benchmarks.screen import FrameLog, screen, wait, window_on
from nnviz.runtime.run import FULL

SECONDS = 20
LEAST_RATE, LONGEST_GAP, LEAST_SHARE = 55, 0.050, 0.6


def in_the_window(project):
    with window_on(project) as window:
        log, workspace = FrameLog(window), window.workspace
        workspace.set_speed(FULL)
        start = perf_counter()
        workspace.play()
        wait(SECONDS)
        gaps = np.diff([start, *log.times, perf_counter()])
        steps = workspace.project.checkpoint.step
        return len(log.times) / gaps.sum(), gaps.max(), steps / gaps.sum()


def without_it(project):
    """Updates a second through the function that `nnviz train` calls."""
    start = perf_counter()
    return nnviz.train(project, 5).checkpoint.step / (perf_counter() - start)


def measure(name, compared):
    project = nnviz.load(name)
    before = compared and without_it(project)
    rate, gap, steps = in_the_window(project)
    print(f"{name}: {rate:.1f} frames/s, longest gap {1000 * gap:.0f} ms, {steps:,.0f} updates/s")
    if compared:
        share = 2 * steps / (before + without_it(project))
        print(f"{name}: that is {share:.0%} of the command line's speed")
    return rate >= LEAST_RATE and gap <= LONGEST_GAP and (not compared or share >= LEAST_SHARE)


if __name__ == "__main__":
    with screen(int(sys.argv[1]) if sys.argv[1:] else 1):
        passed = [measure("spiral", compared=False), measure("mnist", compared=True)]
    sys.exit(not all(passed))
