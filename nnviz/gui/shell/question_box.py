"""One question of a task: its choices, or a field for a number."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QLineEdit, QRadioButton, QVBoxLayout, QWidget

from nnviz.course.conditions import Verdict
from nnviz.course.records import Question
from nnviz.data.numerals import read_number
from nnviz.errors import InputError
from nnviz.gui.widgets.card import row
from nnviz.gui.widgets.prose import prose, rich


class _Option(QWidget):
    """A radio button's own text can neither wrap nor hold a formula."""

    def __init__(self, choice: str) -> None:
        super().__init__()
        self.radio, self.words = QRadioButton(), prose("prose")
        self.radio.setAccessibleName(choice)
        self.radio.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = row(self.radio, spacing=2)
        layout.addWidget(self.words, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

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
        self.field = QLineEdit(placeholderText="A number")
        self.field.setAccessibleName(question.ask)
        self.field.editingFinished.connect(self._read)
        self.field.returnPressed.connect(self.field.clearFocus)  # So that Space trains again.
        if not is_guess:
            self.field.textEdited.connect(answered)
        layout, group = QVBoxLayout(self), QButtonGroup(self)
        layout.setContentsMargins(8, 8, 6, 8)
        layout.setSpacing(4)
        for widget in (self.words, *self.options.values(), self.field, self.verdict):
            layout.addWidget(widget)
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
