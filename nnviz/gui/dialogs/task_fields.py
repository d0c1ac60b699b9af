"""The small controls of a task's form. Each reports only the user's own changes."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QPushButton, QSpinBox

from nnviz.data.numerals import read_number
from nnviz.errors import InputError
from nnviz.gui.widgets.card import Choice, button, named


class Options(Choice):
    def __init__(self, name: str, chosen: Callable[[], object]) -> None:
        super().__init__(name, lambda _: chosen(), "boxed")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(24)

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0]

    def among(self, options: Mapping[Any, str], wanted: Any) -> None:
        """The first is shown if the wanted one is not among them."""
        self.offer(options.items(), wanted if wanted in options else next(iter(options)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the form must not change it.


class Counter(QSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def field(name: str, value: object, edited: Callable[[], object], hint: str = "") -> QLineEdit:
    result = named(QLineEdit("" if value is None else str(value), placeholderText=hint), name)
    result.textEdited.connect(lambda: edited())
    return result


def lines(hint: str, text: str, edited: Callable[[], object], height: int) -> QPlainTextEdit:
    result = named(QPlainTextEdit(text, tabChangesFocus=True, placeholderText=hint), hint)
    result.setFixedHeight(height)
    result.textChanged.connect(lambda: edited())
    return result


def remover(what: str, clicked: Callable[[], object]) -> QPushButton:
    return named(button("Remove", clicked, role="link"), f"Remove {what}")


def number_in(place: QLineEdit) -> float | str | None:
    """What is no number stays as it was typed, to be refused when the assignment is saved."""
    text = place.text().strip()
    with suppress(InputError):
        number = read_number(text, "")
        return int(number) if number % 1 == 0 and abs(number) < 1e15 else number
    return text or None
