"""A student who plays a lesson in the window."""

import dataclasses
import re
from contextlib import contextmanager
from time import monotonic

from msgspec.structs import replace
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QAbstractButton, QMenu

import nnviz
from nnviz.course import starts
from nnviz.course.lessons import WEEKS
from nnviz.course.questions import right_answer
from nnviz.course.records import Recipe
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.state.preferences import preferences
from nnviz.gui.widgets.prose import rich
from nnviz.runtime.run import FULL
from tests.gui.screen_text import missing_names, plain_text
from tests.gui.user import SEVEN


def hurried(**cuts):
    """In the test suite, the play's recipes get these values, so that it trains only briefly.

    `points` keeps only so many of each split, since the window scores them all after each edit.
    Claims that need the real training stand under `if s.in_full`, for `benchmarks/lessons.py`.
    """

    def mark(play):
        play.cuts = cuts
        return play

    return mark


@contextmanager
def unpainted(window):
    """The window isn't painted on the way. A student has it painted as each step ends."""
    window.setUpdatesEnabled(False)
    try:
        yield
    finally:
        window.setUpdatesEnabled(True)


class Student:
    def __init__(self, user, is_contrary=False):
        """A contrary student does each deed before the question, and then answers wrongly."""
        self.user, self.tutor, self.panel = user, user.window.desk.tutor, user.window.lesson
        self.wait, self.is_contrary, self._cuts = user.settle, is_contrary, {}
        self._unseen = []
        """The names in the step's instruction that have not been on the screen yet."""
        preferences().remove("finished lessons")

    def hurry(self, cuts, monkeypatch):
        values = {name: value for name, value in cuts.items() if name != "points"}

        def make(start, *more, make=starts.make):
            if isinstance(start, Recipe):
                return make(replace(start, **values), *more)
            example = make(start, *more)
            return dataclasses.replace(example, data=fewer(example.data)) if cuts else example

        def fewer(data):
            if "points" not in cuts:
                return data
            splits = {name: part.first(cuts["points"]) for name, part in data.splits.items()}
            return dataclasses.replace(data, **splits)

        self._cuts = cuts
        monkeypatch.setattr(starts, "_data", lambda *given, load=starts._data: fewer(load(*given)))
        monkeypatch.setattr(starts, "make", make)

    @property
    def in_full(self):
        return not self._cuts

    def begin(self, name):
        self.user.press("F1")
        contents = self.panel.contents
        contents.weeks[next(title for title in WEEKS if name in WEEKS[title])].click()
        assert contents.entries[name].isVisible()
        contents.entries[name].click()
        self.wait()

    def be_impatient(self):
        """Settling would score all of MNIST after each edit."""
        user = self.user
        self.wait = lambda: (
            user.wait_for_loading(),
            user.wait_until(lambda: user.workspace.player.scores),
        )

    def do(self, *actions):
        """Returns the words that the step ends with. What a step names must be on the screen."""
        attempt, panel = self.tutor.attempt, self.panel
        task = attempt.task
        assert not attempt.is_met
        assert not self.tutor.obstacle
        self._expect(task.text, *(each.ask for each in task.question))
        self.predict()
        assert plain(panel.task) == plain_text(rich(task.do))
        self._expect(*(f"**{name}**" for name in bold(task.do)[:1]))
        self._unseen = bold(task.do)
        self.look()
        if self.is_contrary and not panel.run.text():  # That button waits for an answer.
            for number in range(len(task.question)):
                self.tutor.answer(number + 1, "")
        for action in actions:
            action()
            self.look()
        self.user.wait_until(lambda: attempt.is_met or self.tutor.obstacle)
        assert attempt.is_met, self.tutor.obstacle
        self.user.workspace.player.pause()
        self.wait()
        if not all(attempt.replies):
            assert "answer the question" in plain(panel.task)
            assert not panel.result.isVisible()
            self.predict()
        self._expect(attempt.result, *(each.why for each in task.question))
        self._check_the_end(task)
        return plain(panel.result)

    def look(self):
        """An action that opens a menu or a popup calls this while the names in it show."""
        self._unseen = missing_names(self.user.window, self._unseen)

    def _expect(self, *texts):
        """A panel may still be working on what it will show."""
        names, end = bold(" ".join(texts)), monotonic() + 20
        while names := missing_names(self.user.window, names):
            assert monotonic() < end, f"Not on the screen: {names}"
            self.user.qtbot.wait(50)
        if self.tutor.attempt.task.table and re.search(r"\btable\b", " ".join(texts)):
            assert self.panel.table.isVisible()

    def _check_the_end(self, task):
        if not (window := self.user.window).updatesEnabled():
            window.setUpdatesEnabled(True)  # Or even `grab` would leave out all that is in it.
            self.user.qtbot.wait(1)
            window.setUpdatesEnabled(False)
        self.look()
        assert not self._unseen, "The instruction names what was never on the screen."
        assert self.panel.result.isVisible()
        assert self.panel.table.isVisible() == bool(task.table)
        assert not re.search(r"\$[a-z{]", plain(self.panel.result))
        assert self.panel.next.text() != "Skip"
        for box, question in zip(self.panel.questions, task.question, strict=True):
            said = plain(box.verdict)
            assert said.startswith("✗" if self.is_contrary else "✓")
            assert not question.choices or plain_text(rich(question.answer)) in said
            assert not self.is_contrary or said.endswith(plain_text(rich(question.why)))

    def predict(self):
        attempt = self.tutor.attempt
        for box, question in zip(self.panel.questions, attempt.task.question, strict=True):
            right = right_answer(question, attempt.given)
            if question.choices:
                wrong = next(each for each in question.choices if each != right)
                box.options[wrong if self.is_contrary else right].radio.click()
            else:
                self.user.type(f"{3 * abs(right) + 7 if self.is_contrary else right:g}", box.field)

    def then(self, *actions):
        self.panel.next.click()
        self.wait()
        return self.do(*actions)

    def train(self):
        self.user.workspace.player.set_speed(FULL)
        self.user.press("Space")

    def run_experiment(self):
        lab = self.user.window.desk.lab
        if epochs := self._cuts.get("stop_epoch"):
            lab.set_design(dataclasses.replace(lab.design, epochs=epochs))
        self.user.window.panels["Experiment"].go.click()

    def step_on(self):
        """Through the stages, until the heading holds the words that the instruction quotes."""
        steps = self.user.window.panels["Step through"]
        (heading,) = re.findall("“(.+?)”", " ".join(self.tutor.attempt.task.do.split()))
        while heading not in steps.title.text():
            assert steps.next.isEnabled(), f"No heading says “{heading}”."
            steps.next.click()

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

    def choose(self, text):
        """In the menu that is open."""
        menu = next(each for each in self.user.window.findChildren(QMenu) if each.isVisible())
        self.look()
        menu.hide()
        next(each for each in menu.actions() if each.text() == text).trigger()
        self.user.window.activateWindow()  # Offscreen, a menu doesn't hand the focus back.

    def rate(self, text):
        return lambda: self.user.type(text, self.user.window.toolbar.rate.lineEdit())

    @property
    def table(self):
        return numbers(plain(self.panel.table))

    @property
    def scores(self):
        return nnviz.evaluate(self.user.project)


def plain(label):
    return plain_text(label.text())


def bold(text):
    return [" ".join(name.split()) for name in re.findall(r"\*\*(.+?)\*\*", text, re.DOTALL)]


def numbers(text):
    text = text.replace("−", "-").replace("$", "")
    return [float(n.replace(",", "")) for n in re.findall(r"-?\d[\d,]*\.?\d*(?:e-?\d+)?", text)]
