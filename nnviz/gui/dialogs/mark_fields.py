"""The fields in which a teacher types points and comments. Neither needs Enter to count."""

import re
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from nnviz.gui.state.reviewing import Reviewing
from nnviz.gui.widgets.card import button, label, named, show_text
from nnviz.gui.widgets.layouts import column, row

PAUSE = 1500
"""The milliseconds without typing after which a comment is kept."""


def figure(points: float | None) -> str:
    return "" if points is None else f"{round(points, 2):g}"


class PointsField(QLineEdit):
    entered = Signal()
    stepped = Signal(int)
    """By the arrow keys: −1 to the student above, or 1."""

    def __init__(self, name: str, give: Callable[[float | None], object]) -> None:
        super().__init__()
        named(self, name).setFixedWidth(56)
        self.setProperty("role", "points")
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.out_of, self.reason = label("", "remark"), label("", "reason", wraps=True)
        self._give, self._most = give, 0.0
        self._before: float | None = None
        self.textEdited.connect(self._take)

    def present(self, points: float | None, most: float) -> None:
        self._before, self._most = points, most
        self.setText(figure(points))
        self.selectAll() if self.hasFocus() else self.deselect()
        self.out_of.setText(f"of {figure(most)}")
        self.reason.hide()

    def _take(self, text: str) -> None:
        """After a slip such as 15 for 1.5, what was there before counts, and not the 1."""
        text = text.strip().replace(",", ".")
        points = float(text) if re.fullmatch(r"\d+\.?\d*|\.\d+", text) else None
        is_valid = text in ("", ".") or (points is not None and points <= round(self._most, 2))
        show_text(self.reason, "" if is_valid else f"Type a number from 0 to {figure(self._most)}.")
        is_full = points == round(self._most, 2)  # 0.33 of a third is all of it.
        self._give(self._most if is_full else points if is_valid else self._before)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.stepped.emit(-1 if event.key() == Qt.Key.Key_Up else 1)
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.reason.isHidden():
            self.entered.emit()


class CommentField(QWidget):
    def __init__(self, reviewing: Reviewing) -> None:
        super().__init__()
        self._reviewing, self._student = reviewing, 0
        self.text = named(QPlainTextEdit(tabChangesFocus=True), "Comment")
        self.text.setPlaceholderText("Your comment, for this student's feedback")
        self.text.setFixedHeight(48)
        self.reuse = button("Use it", self._reuse, role="small")
        self.earlier = label("", "remark", wraps=True)
        self.setLayout(column(row((self.earlier, 1), self.reuse), self.text, margins=(0, 0, 0, 0)))
        self._timer = QTimer(self, singleShot=True, interval=PAUSE)
        self._timer.timeout.connect(self.keep)
        self.text.textChanged.connect(self._timer.start)
        reviewing.gathering.connect(self.keep)

    def present(self, student: int) -> None:
        self.keep()
        self._student = student
        self.text.setPlainText(self._reviewing.students[student].comment)
        self._timer.stop()
        self._offer_earlier()

    def keep(self) -> None:
        self._timer.stop()
        text = self.text.toPlainText().strip()
        if self.text.document().isModified():
            self.text.document().setModified(False)
            self._reviewing.comment(self._student, text)

    def _reuse(self) -> None:
        self.text.appendPlainText(self._earlier)
        self.keep()
        self._offer_earlier()

    def _offer_earlier(self) -> None:
        self._earlier = self._reviewing.students[self._student].earlier_comment
        show_text(self.earlier, self._earlier and f"On an earlier hand-in: {self._earlier}")
        self.reuse.setVisible(bool(self._earlier))
