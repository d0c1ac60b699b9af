"""The field in which one types a beginning. It keeps every key but Esc, Tab and Enter."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

LONGEST = 2000
"""Of a longer text that is pasted, the end is kept."""


class WritingField(QPlainTextEdit):
    edited = Signal()
    """By the user."""
    entered = Signal()
    focus_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The beginning of a text")
        self.setObjectName("writing")
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)  # A dropped file is for the window.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._is_setting = False
        self.textChanged.connect(self._report)

    def put(self, text: str) -> None:
        self._is_setting = True
        self.setPlainText(text[-LONGEST:])
        self.moveCursor(QTextCursor.MoveOperation.End)
        self._is_setting = False

    def _report(self) -> None:
        if not self._is_setting:
            if len(text := self.toPlainText()) > LONGEST:
                self.put(text)
            self.edited.emit()

    def event(self, event: QEvent) -> bool:
        is_offer = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if isinstance(event, QKeyEvent) and is_offer and event.key() == Qt.Key.Key_Escape:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clearFocus()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_changed.emit()
