"""The card on which one types a beginning, and the network goes on."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider

from nnviz.data.inputs import ASKS, END, Text
from nnviz.document.generating import asked
from nnviz.errors import counted
from nnviz.explain.analysis import writing
from nnviz.explain.analysis.attention import off_text
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.analysis.writing import PROSE, Sample, beginning, readable, text_kind
from nnviz.explain.numbers import judged_text
from nnviz.explain.probe import Probe
from nnviz.gui.panels.text.field import WritingField
from nnviz.gui.panels.text.lists import ChanceList, SampleList
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets.card import button, label, named
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import OUTPUT_PLACES, Panel
from nnviz.runtime.job import Job

SAMPLES, REST = 16, 0.15
"""At most so many are listed, and they stay for so many seconds while training runs."""
KEY_SECONDS = 0.07
"""Between two characters that the network writes."""
HOT = "At 0 it always takes the likeliest character. Higher values make the text more random."


class WritePanel(Panel):
    name = "Write"
    places = OUTPUT_PLACES

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.field = WritingField()
        self.field.edited.connect(self._read_field)
        self.field.entered.connect(self._switch_writing)
        self.field.focus_changed.connect(self.refresh_if_visible)
        self.go = button("Go on", self._switch_writing, "Let the network write (Enter)", "primary")
        fix_size(self.go, 58, 32)
        self.hint = label("", "remark", shrinks=True)
        self.hint.setBuddy(self.go)  # So a saved picture goes without it.
        self.problem = label("", "problem", shrinks=True)
        self.next, self.samples = ChanceList(), SampleList()
        self.next.picked.connect(self._add)
        self.samples.picked.connect(self._type)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Temperature", HOT)
        self.slider.setRange(0, 20)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.valueChanged.connect(self.refresh_if_visible)
        self.heat = label("", "remark")
        fix_size(self.heat, 102)
        self._lists = row((self.next, 1), (self.samples, 1), spacing=14)
        self.body.add(row((self.field, 1), self.go, spacing=5), self.hint, self.problem)
        self.body.add((self._lists, 1), row(self.heat, (self.slider, 1)))
        self._samples = self.derive(lambda why: self.samples.show_samples(why, (), False))
        self._timer = QTimer(self, interval=round(1000 * KEY_SECONDS))
        self._timer.timeout.connect(self._write_one)
        self._random = np.random.default_rng()
        self._prompt = ""
        """What the user typed, without what the network has added to it."""
        self._mine: Probe | None = None
        self._answered: Probe | None = None
        """The one whose chances are on screen. A huge network's come a moment later."""
        self._kind: Text | None = None
        self._left = 0
        self._has_ended = False

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return desk.workspace.project.data.input.is_text

    @property
    def temperature(self) -> float:
        return self.slider.value() / 10

    def refresh(self) -> None:
        workspace, off = self.workspace, self.desk.outlook.heads_off
        project, probe = workspace.project, workspace.probe
        if not (probe and self.is_wanted(self.desk)):
            return
        kind = text_kind(project.data)
        if not (self._mine and probe.x is self._mine.x):
            self._timer.stop()
            self._mine, self._prompt, self._has_ended = probe, probe.text or "", False
            self.field.put(self._prompt)
        if kind != self._kind:
            self._kind = kind
            self._suit_data()
        score = judged_text(workspace.player.scores, project)
        self.remark.setText(f"without {counted(len(off), 'head')}" if off else score)
        self._say(readable(kind, self.field.toPlainText())[1], off_text(off))
        self.go.setText(
            "Stop" if self._timer.isActive() else "Again" if self._has_ended else "Go on"
        )
        self.heat.setText(f"Temperature {self.temperature:.1f}")
        reading, whole = self.desk.outlook.reading, workspace.reading
        is_new = self.shown.differs("chances", reading, whole, probe)
        if is_new and reading and whole and reading.is_of(project, probe):
            self._answered = probe
            chances = writing.chances(project.data, probe, reading, whole)
            self.next.show_chances(_heading(beginning(project.data, probe)), chances)
        self._refresh_samples()

    def _suit_data(self) -> None:
        data = self.workspace.project.data
        kind = text_kind(data)
        fix_size(self.field, height=32 if kind.is_lines else 70)
        self._lists.setStretch(0, 4)
        self._lists.setStretch(1, 6 if kind.is_prose or kind.has_answers else 4)
        invitation = "Type a beginning"
        if kind.has_answers:
            line = kind.texts(data.train.stored[:1], data.train.y[:1])[0]
            invitation = f"Type one like {line[: line.index(ASKS) + 1]}"
        self.field.setPlaceholderText(invitation)
        self.samples.show_samples("Writing…", (), kind.is_prose)
        self.slider.setValue(0 if kind.has_answers else 10 if kind.is_lines else 8)

    def _say(self, problem: str, off: str) -> None:
        problem = problem or (off and f"{off}. Red: with all heads.")
        is_running, typed = self.workspace.player.is_running, self.field.toPlainText()
        hint = "Its guesses change as it learns." if is_running else "Press Play to train it more."
        is_early = self._kind and self._kind.has_answers and typed and ASKS not in typed
        self.hint.setText(f"It learns only what follows “{ASKS}”." if is_early else hint)
        self.problem.setText(problem)
        self.hint.setVisible(not problem)
        self.problem.setVisible(bool(problem))

    def _refresh_samples(self) -> None:
        project, off = self.workspace.project, self.desk.outlook.heads_off
        kind, temperature = text_kind(project.data), self.temperature
        prompt = "" if kind.has_answers else self._prompt[-kind.length :]
        count = max(len(self.samples.lines(SAMPLES)), 8)
        self._samples.turn_to(project.data, prompt, count, temperature, off)
        if not self._samples.is_due(project.network, patient=True):
            return
        # While one types, the keys come first.
        is_resting = self.workspace.player.is_running and self._samples.has_value
        rest = REST if is_resting else 0.04

        def work(job: Job) -> list[Sample]:
            job.rest(rest)
            return writing.samples(project, prompt, count, temperature, off, job.report)

        def show(samples: list[Sample]) -> None:
            heading = "Answers to new lines" if kind.has_answers else "It writes"
            self.samples.show_samples(heading, samples, kind.is_prose)
            self._refresh_samples()

        self._samples.start(work, show)

    def listing(self) -> Listing | None:
        if not (probe := self.workspace.probe) or not self.is_wanted(self.desk):
            return None
        after = beginning(self.workspace.project.data, probe)
        return writing.listing(after, list(self.next.chances), list(self.samples.samples))

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._timer.stop()

    # Typing

    def _read_field(self) -> None:
        self._timer.stop()
        self._prompt = readable(text_kind(self.workspace.project.data), self.field.toPlainText())[0]
        self._has_ended = False
        self._follow(self._prompt)

    def _type(self, text: str) -> None:
        self.field.put(text)
        self._read_field()

    def _add(self, character: str) -> None:
        data, probe = self.workspace.project.data, self.workspace.probe
        if probe and not (character == END and text_kind(data).is_lines):
            self._type(beginning(data, probe) + character)

    def _follow(self, text: str) -> None:
        self._mine = Probe.typed(self.workspace.project.data, text)
        self.workspace.follow(self._mine)

    # Going on

    def _switch_writing(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self.refresh()
            return
        kind = text_kind(self.workspace.project.data)
        text = self._prompt if self._has_ended else readable(kind, self.field.toPlainText())[0]
        text = asked(text)[: kind.length - 1] if kind.has_answers else text
        self._left = PROSE if kind.is_prose else kind.length - 1 - len(text)
        self._has_ended = False
        self._timer.start()
        self.field.put(text)
        self._follow(text)

    def _write_one(self) -> None:
        """It draws from the chances that are on screen."""
        if self._answered is not self.workspace.probe:
            return
        kind = text_kind(self.workspace.project.data)
        character = writing.drawn(self.next.chances, self.temperature, self._random)
        self._left -= 1
        if self._left < 0 or (kind.is_lines and character == END):
            self._timer.stop()
            self._has_ended = kind.is_lines
            self.refresh()
            return
        self.field.put(text := readable(kind, self.field.toPlainText())[0] + character)
        self._follow(text)


def _heading(before: str) -> str:
    shown = before.replace(END, "↵")
    if not shown:
        return "First character"
    return f"After “{shown if len(shown) <= 9 else f'…{shown[-8:]}'}”"
