"""One question of a task: its choices, a field for a number, or a box for some sentences."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QTextCursor
from PySide6.QtWidgets import QButtonGroup, QFrame, QLineEdit, QPlainTextEdit, QRadioButton, QWidget

from nnviz.course.conditions import Verdict
from nnviz.course.questions import MOST_WRITTEN
from nnviz.course.records import Question
from nnviz.data.numerals import read_number
from nnviz.errors import InputError
from nnviz.gui.widgets.card import label, named, show_text
from nnviz.gui.widgets.layouts import column, row
from nnviz.gui.widgets.magnification import fix_size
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
        self, question: Question, is_guess: bool, precision: str, answered: Callable[[str], object]
    ) -> None:
        super().__init__()
        self.setProperty("role", "question")
        self._answered, self._is_written, self._precision = answered, question.written, precision
        self._why = question.why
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
        self.writing = named(QPlainTextEdit(placeholderText="A few sentences"), question.ask)
        self.writing.setTabChangesFocus(True)
        self.writing.textChanged.connect(self._read_writing)
        fix_size(self.writing, height=120)
        self.hint = label("", "remark", wraps=True)
        entries = *self.options.values(), self.field, self.writing
        parts = self.words, *entries, self.hint, self.verdict
        self.setLayout(column(*parts, spacing=4, margins=(8, 8, 6, 8)))
        group = QButtonGroup(self)
        for choice, option in self.options.items():
            group.addButton(option.radio)
            option.radio.clicked.connect(lambda _=False, choice=choice: answered(choice))
        self.field.setVisible(not (self.options or question.written))
        self.writing.setVisible(question.written)
        self._complaint = self._reply = ""

    def show_state(self, reply: str, verdict: Verdict | None, factor: float) -> None:
        """Once it is judged, only the reply is left of the choices."""
        self.words.setText(rich(self._ask, factor))
        for choice, option in self.options.items():
            option.words.setText(rich(choice, factor))
            option.radio.setChecked(choice == reply)
            option.setVisible(verdict is None)
        self.field.setVisible(verdict is None and not (self.options or self._is_written))
        self._reply, hint = reply, "" if verdict else self._precision
        if self._is_written:
            hint = f"{len(reply):,} of {MOST_WRITTEN:,} characters"
            if reply != self.writing.toPlainText().strip():
                self.writing.setPlainText(reply)
                self.writing.moveCursor(QTextCursor.MoveOperation.End)
        elif not (self.field.hasFocus() or self._complaint):
            self.field.setText(reply)
        show_text(self.hint, hint)
        said = verdict and f"{'✓' if verdict.is_met else '✗'} {_sentence(verdict.words)}"
        if verdict and not verdict.is_met:
            said = f"{said} {self._why}".strip()
        self.verdict.setText(rich(said or self._complaint, factor))
        self.verdict.setVisible(bool(said or self._complaint))

    def _read_writing(self) -> None:
        text = self.writing.toPlainText().strip()
        if len(text) > MOST_WRITTEN and len(text) > len(self._reply):
            self._complaint = f"That would make {len(text):,} characters, so it wasn't added."
            self._answered(self._reply)
        elif text != self._reply:
            self._complaint = ""
            self._answered(text)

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
