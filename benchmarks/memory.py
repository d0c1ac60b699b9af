"""The peak memory of each tab, on the widest networks allowed, and at half their width.

Each network gets a fresh process, whose address space is capped. In each tab it selects every
layer, makes every choice that a panel offers, and trains, steps through or runs an experiment.
"""

import ctypes
import gc
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from math import inf
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
from PySide6.QtCore import QTimer

import nnviz
from benchmarks.screen import megabytes, screen, wait, window_on
from nnviz.document.experiments.design import Design
from nnviz.document.layer_text import read_layers
from nnviz.document.training import Training
from nnviz.explain.parts import Neuron, Softmax, WeightMatrix, WholeLayer
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import Choice

CAP, LONGEST_STALL, PATIENCE = 6 * 2**30, 1, 1
"""In bytes of address space; and in seconds of work, as is how long a result is waited for."""
LEEWAY, SLACK = 1.1, 50
"""A tab may grow by this much more than the network, and by so many megabytes."""


def on(source, hidden, points=500, **settings):
    """With few points, or scoring them would take minutes."""
    data = nnviz.load_data(source)
    data = replace(data, train=data.train.first(points), test=data.test.first(points // 5))
    return nnviz.Project.create(data, read_layers(hidden), batch_size=points // 5, **settings)


def made_up(inputs, outputs=()):
    """Pictures or numbers, with two classes or with values."""
    random = np.random.default_rng(0)
    y = random.normal(size=(200, *outputs)) if outputs else np.arange(200) % 2
    return random.integers(0, 256, (200, *inputs), np.uint8), y


NETWORKS = {
    "dense": (4096, lambda n: on("mnist", f"{n}:relu,3900:relu")),
    "plane": (4096, lambda n: on("spiral", f"{n}:relu,4096:tanh")),
    "inputs": (10_000, lambda n: on(made_up([n]), "64:relu")),
    "pixels": (1024, lambda n: on(made_up([n // 4, 256, 3]), "16:relu")),
    "outputs": (4096, lambda n: on(made_up([4], [n]), "64:relu")),
    "autoencoder": (4096, lambda n: on(made_up([n // 64, 64]), "2:tanh,64:relu", reconstruct=True)),
    "filters": (1024, lambda n: on("mnist", f"conv:{n}:3:relu,maxpool:2", 100)),
    "maps": (1024, lambda n: on("mnist", f"conv:{n}:1:relu:padding=20,maxpool:17", 10)),
    "deep": (800, lambda n: on("spiral", ",".join([f"{n}:relu"] * 31))),
    "deep maps": (
        64,
        lambda n: on("mnist", ",".join([f"conv:{n}:3:relu:padding=1,batchnorm"] * 15), 40),
    ),
}


class Stalls(list):
    """The gaps between a timer's ticks, without the time for which other processes ran."""

    def __init__(self):
        self._last = np.array([perf_counter(), process_time()])
        self._timer = QTimer(interval=5, timeout=self._tick)
        self._timer.start()

    def _tick(self):
        now = np.array([perf_counter(), process_time()])
        self.append((now - self._last).min())
        self._last = now


def settle(workspace, patience=PATIENCE):
    start = process_time()
    wait(0.05)
    while not workspace.jobs.idle and process_time() < start + patience:
        wait(0.05)


def use_tab(window):
    workspace, desk = window.workspace, window.desk
    settle(workspace)
    depth = workspace.project.architecture.depth
    layers = [WholeLayer(b) for b in range(depth + 1)]
    for part in (*layers, WeightMatrix(1), WeightMatrix(depth), Neuron(1, 1), Softmax(), None):
        workspace.select(part)
        settle(workspace, 0)
    make_choices(window)
    if workspace.mode is Mode.TRAIN:  # Some of its panels take turns.
        desk.outlook.switch_output()
        desk.outlook.switch_close_up()
        make_choices(window)
    if workspace.mode is Mode.STEPS:
        desk.stepper.use_batch(True)
        settle(workspace, inf)
        for index in range(len(desk.stepper.stages)):
            desk.stepper.go_to(index)
            wait(0.02)
    elif workspace.mode is Mode.EXPERIMENTS:
        desk.lab.set_design(Design({}, 2, None, 1))
        desk.lab.run()
        settle(workspace, inf)
    else:
        for act in (workspace.player.play, workspace.player.pause):
            act()
            settle(workspace)


def make_choices(window):
    """But for those of the panels whose choices are edits."""
    wait(0.05)
    panels = [each for name, each in window.panels.items() if name not in ("Network", "Experiment")]
    choices = [each for panel in panels for each in panel.findChildren(Choice) if each.isVisible()]
    for choice in choices:
        for index in [*range(1, choice.count()), 0]:
            choice.activated.emit(index)
            settle(window.workspace)


def forget_the_peak():
    """What an earlier tab has freed goes back to the system, so that it doesn't count again."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")


def peak_megabytes():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def measure(name, width):
    """The network's size; and what each tab adds to an empty window, with its longest stall."""
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    errors, tabs = [], {}
    with screen(), window_on(nnviz.load("xor")) as window:
        sys.excepthook = lambda *error: (errors.append(error), sys.__excepthook__(*error))
        empty, training = megabytes(), Training(NETWORKS[name][1](width))
        for _ in range(2):  # The landscape needs a path.
            training.step()
            project = training.measure()[0]
        del training
        stalls, workspace = Stalls(), window.workspace
        workspace.open("Open", project)
        for mode in Mode:
            forget_the_peak()
            wait(0.01)
            stalls.clear()
            workspace.set_mode(mode)
            use_tab(window)
            tabs[mode.value] = peak_megabytes() - empty, max(stalls)
    if errors:
        raise errors[0][1]
    return project.architecture.parameters + project.architecture.footprint, tabs


def grows_with_the_network(name):
    widest, results = NETWORKS[name][0], []
    for width in (widest // 2, widest):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            results.append(process.submit(measure, name, width).result())
    (small, narrow), (large, wide) = results
    print(f"{name}: {large / small:.1f} times the weights and values")
    passed = True
    for tab, (peak, stall) in wide.items():
        before = narrow[tab][0]
        is_fine = peak <= LEEWAY * large / small * before + SLACK and stall <= LONGEST_STALL
        verdict = "" if is_fine else ", which misses"
        print(f"  {tab}: {before:,.0f} and {peak:,.0f} MB, longest stall {stall:.2f} s{verdict}")
        passed &= is_fine
    return passed


if __name__ == "__main__":
    passed = [grows_with_the_network(name) for name in sys.argv[1:] or NETWORKS]
    sys.exit(not all(passed))
