"""From an edit, or a change of tab, to the painted window: in each tab, for networks of all sizes.

An edit that goes on in the background has painted once it shows its progress. The window must not
stall meanwhile or when the result arrives, so the longest stall counts too.
"""

import sys
from functools import partial
from time import perf_counter

from PySide6.QtWidgets import QApplication

import nnviz
from benchmarks.screen import screen, wait, window_on
from nnviz.document import edits, surgery
from nnviz.document.training import Training
from nnviz.gui.state.workspace import Mode

NETWORKS = {
    "2-8-8-4-1": ("spiral", [8, 8, 4], 0.1),
    "784-512-256-10": ("mnist", [512, 256], 0.1),
    "31 layers of 40": ("spiral", [40] * 31, 0.3),
    "31 layers of 800": ("spiral", [800] * 31, 0.3),
    "784-4096-3900-10": ("mnist", [4096, 3900], 0.3),
}
EDITS = {
    "add a neuron": (surgery.add_neuron, 2),
    "remove a neuron": (surgery.remove_neuron, 1, 3),
    "set a width": (surgery.set_width, 2, 300),
    "change an activation": (surgery.set_activation, 1, "tanh"),
    "insert a layer": (surgery.insert_layer, 2),
    "remove a layer": (surgery.remove_layer, 1),
    "move a layer": (surgery.move_layer, 1, 2),
    "turn softmax off": (surgery.set_softmax, False),
    "type a weight": (edits.set_weights, 2, (1, 1), 0.5),
    "reset": (edits.reset,),
}


def seconds_to_show(workspace, act):
    """The longest stall, and the time until the result is on screen."""
    start = last = perf_counter()
    act()
    stalls = []
    while not stalls or workspace.waiting_edits:
        wait(0.002) if stalls else None
        QApplication.sendPostedEvents()  # Lays out and paints all that has changed.
        QApplication.sendPostedEvents()
        stalls.append(perf_counter() - last)
        last += stalls[-1]
    wait(0.15)
    return max(stalls), last - start


def measure(name, data, widths, limit):
    project = nnviz.Project.create(nnviz.load_data(data), [nnviz.Layer(d, "relu") for d in widths])
    training, tabs, times = Training(project), {}, {}
    training.step()  # Now edits have weights and moments to carry over.
    with window_on(training.snapshot()) as window:
        workspace = window.workspace
        for mode in [*list(Mode)[1:], Mode.TRAIN]:
            tabs[mode.value] = seconds_to_show(workspace, partial(workspace.set_mode, mode))
            for edit in EDITS:
                before, act = workspace.project, partial(workspace.edit, edit, *EDITS[edit])
                times[f"{edit} in {mode.value}"] = seconds_to_show(workspace, act)
                if workspace.project is not before:
                    times[f"undo {edit} in {mode.value}"] = seconds_to_show(
                        workspace, workspace.undo
                    )
    print(name)
    for what, each, part in (("tab", tabs, 0), ("edit", times, 0), ("result", times, 1)):
        slowest = max(each, key=lambda key: each[key][part])
        median = sorted(pair[part] for pair in each.values())[len(each) // 2]
        worst = f"{1000 * each[slowest][part]:.0f} ms for {slowest}"
        print(f"  {what}: median {1000 * median:.0f} ms, {worst}")
    return max(stall for stall, _ in (*tabs.values(), *times.values())) <= limit


if __name__ == "__main__":
    with screen():
        passed = [measure(name, *NETWORKS[name]) for name in sys.argv[1:] or NETWORKS]
    sys.exit(not all(passed))
