"""Asking which file of a zip, or which arrays of a file, are meant."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QWidget

from nnviz.data.arrays.roles import Unclear
from nnviz.gui.dialogs.frames import Dialog
from nnviz.gui.state.jobs import Done, T, Work
from nnviz.gui.widgets.card import Choice, button, label
from nnviz.gui.widgets.layouts import column, row
from nnviz.runtime.job import Job


class DataChooser(Dialog):
    def __init__(self, parent: QWidget, unclear: Unclear, use: Callable[[Path], object]) -> None:
        super().__init__(parent, unclear.path.name)
        self._unclear, self._use = unclear, use
        self.choices: dict[str, Choice] = {}
        form = QFormLayout()
        for question, options in unclear.questions.items():
            choice = self.choices[question] = Choice(question, lambda _: None, "boxed")
            choice.offer(options, options[0][0])
            form.addRow(question, choice)
        self.go = button("Use this data", self._answer, role="primary")
        self.go.setDefault(True)
        title = label(f"What should nnviz read from {unclear.path.name}?", "title")
        buttons = row(None, button("Cancel", self.reject, role="small"), self.go)
        self.setLayout(column(title, form, buttons))
        self.open_at(380, 0)

    def _answer(self) -> None:
        questions = self._unclear.questions
        picks = [questions[name][each.currentIndex()][0] for name, each in self.choices.items()]
        self.accept()
        self._use(self._unclear.path / ",".join(filter(None, picks)))


def asking(
    parent: QWidget, work: Work[T], done: Done[T], again: Callable[[Path], object]
) -> tuple[Work[T | Unclear], Done[T | Unclear]]:
    """The same work and its end, but what is unclear is asked, and then tried `again`."""

    def attempt(job: Job) -> T | Unclear:
        try:
            return work(job)
        except Unclear as unclear:
            return unclear

    def finish(result: T | Unclear) -> None:
        DataChooser(parent, result, again) if isinstance(result, Unclear) else done(result)

    return attempt, finish
