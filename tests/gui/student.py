"""A student who plays a lesson in the window."""

import re

from PySide6.QtCore import QPointF
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton

import nnviz
from nnviz.course.lessons import NAMES
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.state.preferences import preferences
from nnviz.runtime.run import FULL
from tests.gui.user import SEVEN


class Student:
    def __init__(self, user):
        self.user, self.tutor, self.panel = user, user.window.desk.tutor, user.window.lesson
        self.wait = user.settle
        preferences().remove("finished lessons")

    def begin(self, name):
        self.user.press("F1")
        self.panel.entries[NAMES.index(name)].click()
        self.wait()

    def be_impatient(self):
        """Settling would score all of MNIST after each edit."""
        user = self.user
        self.wait = lambda: (
            user.wait_for_loading(),
            user.wait_until(lambda: user.workspace.player.scores),
        )

    def do(self, *actions):
        """Returns the words that the step ends with."""
        attempt = self.tutor.attempt
        assert attempt.result is None
        assert not self.tutor.obstacle
        self.predict()
        for action in actions:
            action()
        self.user.wait_until(lambda: attempt.result is not None)
        self.user.workspace.player.pause()
        self.wait()
        assert self.panel.result.isVisible()
        assert all("✓" in plain(box.verdict) for box in self.panel.questions)
        return plain(self.panel.result)

    def predict(self):
        for box, question in zip(
            self.panel.questions, self.tutor.attempt.task.question, strict=True
        ):
            if question.choices:
                box.options[question.answer].radio.click()
            else:
                self.user.type(f"{question.answer:g}", box.field)

    def then(self, *actions):
        self.panel.next.click()
        self.wait()
        return self.do(*actions)

    def train(self):
        self.user.workspace.player.set_speed(FULL)
        self.user.press("Space")

    def run_experiment(self):
        self.user.window.panels["Experiment"].go.click()

    def drop(self, kind, layer, name=""):
        return lambda: self.user.drop(Piece(kind, name), self.user.column(layer))

    def click(self, place, *where):
        return lambda: self.user.click(getattr(self.user, place)(*where))

    def insert(self, name, b):
        return lambda: self.user.drop(Piece("layer", name), self.user.gap(b))

    def draw(self):
        self.user.stroke(SEVEN, self.user.window.panels["Draw a digit"].pad)

    def write(self, text):
        field = self.user.window.panels["Write"].field
        return lambda: (field.selectAll(), self.user.qtbot.keyClicks(field, text))

    def click_play(self):
        self.user.workspace.player.set_speed(FULL)
        self.user.workspace.player.play()

    def drag_edge(self):
        edge = self.user.edge(1, 1, 1)
        self.user.stroke([edge, edge - QPointF(0, 40), edge - QPointF(0, 90)])

    def unfreeze(self):
        canvas = self.user.canvas
        knob = canvas.to_widget(*canvas.lock.knob.center().toTuple())
        self.user.stroke([knob, self.user.column(0)])

    def press_button(self, text):
        def shown():
            buttons = self.user.window.findChildren(QAbstractButton)
            return [each for each in buttons if each.isVisible() and each.text() == text]

        def press():
            self.user.wait_until(shown)
            shown()[0].click()

        return press

    def rate(self, text):
        return lambda: self.user.type(text, self.user.window.toolbar.rate.lineEdit())

    @property
    def table(self):
        return numbers(plain(self.panel.table))

    @property
    def scores(self):
        return nnviz.evaluate(self.user.project)


def plain(label):
    return QTextDocumentFragment.fromHtml(label.text()).toPlainText()


def numbers(text):
    text = text.replace("−", "-").replace("$", "")
    return [float(n.replace(",", "")) for n in re.findall(r"-?\d[\d,]*\.?\d*(?:e-?\d+)?", text)]
