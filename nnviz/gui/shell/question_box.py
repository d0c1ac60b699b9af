"""One question of a task: its choices, or a field for a number."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QLineEdit, QRadioButton, QWidget

from nnviz.course.conditions import Verdict
from nnviz.course.records import Question
from nnviz.data.numerals import read_number
from nnviz.errors import InputError
from nnviz.gui.widgets.card import named
from nnviz.gui.widgets.layouts import column, row
from nnviz.gui.widgets.prose import prose, rich


class _Option(QWidget):
    """A radio button's own text can neither wrap nor hold a formula."""

    def __init__(self, choice: str) -> None:
        super().__init__()
        self.radio, self.words = named(QRadioButton(), choice), prose("prose")
        self.radio.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row(self.radio, (self.words, 1), spacing=2, margins=(0, 0, 0, 0)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.radio.click()


class QuestionBox(QFrame):
    def __init__(
        self, question: Question, is_guess: bool, answered: Callable[[str], object]
    ) -> None:
        super().__init__()
        self.setProperty("role", "question")
        self._answered = answered
        self._ask = (
            f"**Predict.** {question.ask}" if is_guess and question.choices else question.ask
        )
        self.words, self.verdict = prose("prose"), prose("prose")
        self.options = {choice: _Option(choice) for choice in question.choices}
        self.field = named(QLineEdit(placeholderText="A number"), question.ask)
        self.field.editingFinished.connect(self._read)
        self.field.returnPressed.connect(self.field.clearFocus)  # So that Space trains again.
        if not is_guess:
            self.field.textEdited.connect(answered)
        parts = self.words, *self.options.values(), self.field, self.verdict
        self.setLayout(column(*parts, spacing=4, margins=(8, 8, 6, 8)))
        group = QButtonGroup(self)
        for choice, option in self.options.items():
            group.addButton(option.radio)
            option.radio.clicked.connect(lambda _=False, choice=choice: answered(choice))
        self.field.setVisible(not self.options)
        self._complaint = ""

    def show_state(self, reply: str, verdict: Verdict | None, factor: float) -> None:
        """Once it is judged, only the reply is left of the choices."""
        self.words.setText(rich(self._ask, factor))
        for choice, option in self.options.items():
            option.words.setText(rich(choice, factor))
            option.radio.setChecked(choice == reply)
            option.setVisible(verdict is None)
        self.field.setVisible(verdict is None and not self.options)
        if not (self.field.hasFocus() or self._complaint):
            self.field.setText(reply)
        said = verdict and f"{'✓' if verdict.is_met else '✗'} {_sentence(verdict.words)}"
        self.verdict.setText(rich(said or self._complaint, factor))
        self.verdict.setVisible(bool(said or self._complaint))

    def _read(self) -> None:
        text, self._complaint = self.field.text().strip(), ""
        try:
            if text:
                read_number(text, "The answer")
        except InputError as error:
            self._complaint = str(error)
        self._answered("" if self._complaint else text)


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
