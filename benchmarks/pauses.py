"""The longest pause of the window with a deep network open, for each thing that a student does.

A pause is the gap between two ticks of a timer. Give a zip of photos to train on those too.
"""

import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from PIL import Image
from PySide6.QtCore import Qt, QTimer

import nnviz
from benchmarks.screen import screen, wait, window_on
from nnviz.assets import asset
from nnviz.document import edits
from nnviz.document.layer_text import read_layers
from nnviz.explain.parts import Channel, Neuron, Weight
from nnviz.gui.state.workspace import Mode

LONGEST, PATIENCE = 0.1, 20


class Watch:
    def __init__(self, window):
        self.window, self.workspace, self.longest = window, window.workspace, 0

    @contextmanager
    def during(self, what):
        """Until the work that it starts is done."""
        ticks = [self.now()]
        timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(self.now()))
        timer.start()
        start = perf_counter()
        yield
        wait(0.3)
        while not self.workspace.jobs.idle and perf_counter() < start + PATIENCE:
            wait(0.05)
        wait(0.05)
        timer.stop()
        gap = max(b - a for a, b in zip(ticks, [*ticks[1:], self.now()], strict=True))
        self.longest = max(self.longest, gap)
        print(f"  {what:<28}{1000 * gap:5.0f} ms, done after {perf_counter() - start:.1f} s")

    @staticmethod
    def now():
        """Without the time for which this thread stood in line for a processor."""
        return (
            perf_counter() - int(Path("/proc/thread-self/schedstat").read_text().split()[1]) / 1e9
        )

    def look_around(self, folder):
        workspace = self.workspace
        depth = workspace.project.architecture.depth
        for mode in [*Mode, Mode.TRAIN]:
            with self.during(f"the tab {mode.value}"):
                workspace.set_mode(mode)
        kind = Channel if workspace.project.architecture.reads_pictures else Neuron
        parts = kind(2, 2), Neuron(5, 3), Weight(depth, 2, 1), Neuron(depth, 1), None
        for turn in ("first", "second"):
            for act in (workspace.hover, workspace.select):
                with self.during(f"{act.__name__}, {turn} panels"):
                    for part in parts:
                        act(part)
                        wait(0.1)
            with self.during("the other panels"):
                self.window.desk.outlook.switch_close_up()
        for name in ("Weights", "Activations"):
            panel = self.window.panels[name]
            with self.during(f"each view of {name}"):
                self.window.desk.outlook.enlarge(name)
                for choice in (panel.choice, panel.which):
                    for index in range(choice.count())[::-1][:6]:
                        choice.activated.emit(index)
                        wait(0.2)
        self.window.desk.outlook.enlarge(None)
        with self.during("an edit"):
            workspace.edit("Edit", edits.set_weights, depth, (0, 0), 0.5)
        with self.during("autosave"):
            self.window.desk.autosave.save()
        with self.during("undo"):
            workspace.undo()
        with self.during("saving"):
            self.window.files.save_to(folder / "deep.nnviz")

    def train(self, folder):
        with self.during("training"):
            self.workspace.player.play()
            start = perf_counter()
            while self.workspace.project.epoch < 5 and perf_counter() < start + 60:
                wait(3)
            self.workspace.player.pause()
        self.look_around(folder)


def resnet(watch, folder, photos):
    print("ResNet-18")
    with watch.during("opening"):
        watch.window.files.open_example("resnet18")
    Image.open(asset("data/cat.jpg")).resize((4000, 3000)).save(folder / "photo.jpg")
    with watch.during("dropping a photo"):
        watch.window.take(folder / "photo.jpg")
    watch.look_around(folder)
    for path in photos:
        print(f"ResNet-18 on {path}")
        project = nnviz.transfer(nnviz.load("resnet18"), nnviz.load_data(path))
        with watch.during("opening"):
            watch.workspace.open("Open", project)
        watch.train(folder)


def dense(watch, folder):
    print("50 dense layers")
    layers = read_layers(",".join(["32:relu", *["32:relu,32:identity,add:2:relu"] * 24]))
    project = nnviz.Project.create(nnviz.load_data("spiral"), layers)
    with watch.during("opening"):
        watch.workspace.open("Open", project)
    watch.train(folder)


if __name__ == "__main__":
    with screen(), TemporaryDirectory() as home, window_on(nnviz.load("spiral")) as window:
        wait(6)  # The start is over, and with it the loading of libraries.
        watch = Watch(window)
        resnet(watch, Path(home), sys.argv[1:])
        dense(watch, Path(home))
    sys.exit(watch.longest > LONGEST)
