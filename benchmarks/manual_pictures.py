"""Take the manual's pictures in the real window: python -m benchmarks.manual_pictures [NAME…]

They are written to docs/images. `training` is the README's animation.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageQt
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import nnviz
from benchmarks import doodles
from benchmarks.screen import screen, wait, window_on
from nnviz.assets import asset
from nnviz.explain.parts import Neuron, Weight
from nnviz.exports.gif import Frame, gif
from nnviz.gui.state.workspace import Mode

IMAGES = Path(__file__).parents[1] / "docs/images"
SIZE = 1280, 720
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
THREE = [
    (0.48 + 0.2 * np.cos(t), y + 0.17 * np.sin(t))
    for y, turn in ((0.33, np.linspace(-2.6, 1.7, 16)), (0.67, np.linspace(-1.6, 2.6, 16)))
    for t in turn
]


class Studio:
    def __init__(self, window):
        self.window, self.desk, self.workspace = window, window.desk, window.workspace
        window.resize(*SIZE)

    def open(self, name, epochs=0, mode=Mode.TRAIN):
        project = nnviz.load(name)
        self.workspace.open("Open", nnviz.train(project, epochs) if epochs else project)
        self.workspace.set_mode(mode)
        self.settle()

    def settle(self):
        wait(0.5)
        while not self.workspace.jobs.idle:
            wait(0.2)
        self.workspace.note("")
        wait(0.3)

    def train_to(self, epoch):
        """Yields while it trains."""
        self.workspace.player.play()
        while self.workspace.project.epoch < epoch:
            wait(0.02)
            yield
        self.workspace.player.pause()

    def draw(self, *strokes):
        """Yields as the pen moves. The points are shares of the pad's sides."""
        pad = self.window.panels["Draw a digit"].pad

        def send(kind, x, y):
            at = QPointF(x * pad.width(), y * pad.height())
            event = QMouseEvent(kind, at, pad.mapToGlobal(at), LEFT, LEFT, PLAIN)
            QApplication.sendEvent(pad, event)
            wait(0.03)

        self.window.panels["Draw a digit"].clear.click()
        for stroke in strokes:
            send(QEvent.Type.MouseButtonPress, *stroke[0])
            for point in stroke[1:]:
                send(QEvent.Type.MouseMove, *point)
                yield
            send(QEvent.Type.MouseButtonRelease, *stroke[-1])

    def type(self, text):
        QTest.keyClicks(self.window.panels["Write"].field, text)

    def picture(self):
        return ImageQt.fromqpixmap(self.window.grab()).convert("RGB")

    def frame(self, milliseconds):
        return Frame(SIZE, self.picture().tobytes(), milliseconds)


def tour_spiral(studio):
    studio.open("spiral")
    list(studio.train_to(500))


def formulas(studio):
    studio.open("homework", mode=Mode.FORMULAS)
    studio.workspace.select(Weight(2, 1, 2))


def steps(studio):
    studio.open("homework", mode=Mode.STEPS)
    studio.desk.stepper.go_to(len(studio.desk.stepper.stages) - 4)


def attention_by_hand(studio):
    studio.open("attention", mode=Mode.STEPS)
    titles = [stage.title for stage in studio.desk.stepper.stages]
    studio.desk.stepper.go_to(next(i for i, title in enumerate(titles) if "mask" in title))


def digits(studio):
    studio.open("digits-conv")
    list(studio.draw(THREE))


def close_up(studio):
    studio.open("lenet", epochs=1)
    list(studio.draw(THREE))
    studio.workspace.select(Neuron(1, (5 * 24 + 12) * 8 + 2))


def own_drawings(studio):
    studio.open("digits-conv")
    studio.desk.outlook.show_drawings(True)
    random = np.random.default_rng(0)

    def draw(name):
        strokes = [doodles.stroke_of(part, random.uniform) for part in name.split("|")]
        list(studio.draw(*(0.2 + 0.6 * stroke for stroke in strokes)))

    for name in ("heart", "star", "house") * 3:
        draw(doodles.FIGURES[name][0])
        studio.desk.sketchbook.add(name)
        studio.settle()
    draw(doodles.FIGURES["heart"][0])


def results(studio):
    studio.open("cats", epochs=3, mode=Mode.RESULTS)


def landscape(studio):
    studio.open("spiral", mode=Mode.LANDSCAPE)
    list(studio.train_to(400))


def space(studio):
    studio.open("autoencoder", epochs=4, mode=Mode.SPACE)


def experiments(studio):
    studio.open("spiral", mode=Mode.EXPERIMENTS)
    studio.desk.lab.run()


def resnet(studio):
    studio.open("resnet18")
    studio.window.take(asset("data/cat.jpg"))


def names(studio):
    studio.open("names", epochs=2)
    studio.type("emm")


def diffusion(studio):
    studio.open("diffusion", epochs=800)
    studio.window.panels["Diffusion"].go.click()
    wait(5)


def training(studio):
    def while_training(name, last, count):
        studio.open(name)
        frames = [studio.frame(700)]
        for _ in studio.train_to(last):
            if studio.workspace.project.epoch >= last * (len(frames) / count) ** 1.5:
                frames.append(studio.frame(120))
        studio.settle()
        return frames

    frames = [*while_training("spiral", 400, 20), studio.frame(1000)]
    studio.open("digits-conv")
    frames += [studio.frame(130) for i, _ in enumerate(studio.draw(THREE)) if i % 3 == 2]
    studio.settle()
    frames.append(studio.frame(1500))
    frames += while_training("names", 1, 7)
    for letter in "emm":
        studio.type(letter)
        studio.settle()
        frames.append(studio.frame(1000))
    (IMAGES / "training.gif").write_bytes(gif(frames, lambda _: None))


STILLS = (
    *(tour_spiral, formulas, steps, attention_by_hand, digits, close_up, own_drawings, results),
    *(landscape, space, experiments, resnet, names, diffusion),
)


def take(scene):
    with window_on(nnviz.load("spiral")) as window:
        window.cursor().setPos(QPoint(1430, 890))
        scene(studio := Studio(window))
        if scene in STILLS:
            studio.settle()
            small = studio.picture().quantize(256, dither=Image.Dither.NONE)
            small.save(IMAGES / f"{scene.__name__.replace('_', '-')}.png", optimize=True)
        window.hide()


if __name__ == "__main__":
    with screen():
        for scene in (*STILLS, training):
            if scene.__name__ in sys.argv[1:] or not sys.argv[1:]:
                take(scene)
