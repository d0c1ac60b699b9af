"""From an edit of a 784-512-256-10 network to the window painted with it, in each mode."""

import sys
from time import perf_counter

from PySide6.QtWidgets import QApplication

import nnviz
from benchmarks.screen import screen, wait, window_on
from nnviz.document import edits, surgery
from nnviz.gui.state.workspace import Mode

LIMIT = 0.1
EDITS = {
    "add a neuron": (surgery.add_neuron, 1),
    "remove a neuron": (surgery.remove_neuron, 1, 3),
    "set a width": (surgery.set_width, 2, 300),
    "change an activation": (surgery.set_activation, 1, "tanh"),
    "insert a layer": (surgery.insert_layer, 2),
    "remove a layer": (surgery.remove_layer, 1),
    "move a layer": (surgery.move_layer, 1, 2),
    "turn softmax off": (surgery.set_softmax, False),
    "type a weight": (edits.set_weights, 2, (1, 1), 0.5),
}


def seconds_to_show(window, name):
    start = perf_counter()
    window.workspace.apply(name, *EDITS[name])
    QApplication.sendPostedEvents()  # Lays out and paints all that the edit has changed.
    seconds = perf_counter() - start
    wait(0.1)
    window.workspace.undo()
    wait(0.1)
    return seconds


if __name__ == "__main__":
    hidden = [nnviz.Layer(512, "relu"), nnviz.Layer(256, "relu")]
    project = nnviz.train(nnviz.Project.create(nnviz.load_data("mnist"), hidden), 1)
    slowest = 0
    with screen(), window_on(project) as window:
        for mode in Mode:
            window.workspace.set_mode(mode)
            wait(0.5)
            times = {name: seconds_to_show(window, name) for name in EDITS}
            print(
                f"{mode.value}: "
                + ", ".join(f"{name} {1000 * s:.0f} ms" for name, s in times.items())
            )
            slowest = max(slowest, *times.values())
    sys.exit(slowest > LIMIT)
