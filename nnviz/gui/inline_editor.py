"""A field that opens over a value in order to change it."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from nnviz.errors import InputError
from nnviz.gui.card import label


class InlineEditor(QLineEdit):
    """Enter commits. If that raises `InputError`, the field stays open with the reason below it."""

    def __init__(
        self, parent: QWidget, over: QRectF, text: str, commit: Callable[[str], object]
    ) -> None:
        super().__init__(text, parent)
        self._owner, self._commit = parent, commit
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.resize(max(round(over.width()), 84), 28)
        left = round(over.center().x() - self.width() / 2)
        top = round(min(over.top(), over.center().y() - 14))
        self.move(min(max(left, 0), parent.width() - self.width()), max(top, 0))
        self.reason = label("", "reason")
        self.reason.setParent(parent.window())
        self.reason.setWordWrap(True)
        self.reason.setFixedWidth(250)
        self.destroyed.connect(self.reason.deleteLater)
        self.textEdited.connect(self.reason.hide)
        self.selectAll()
        self.show()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._finish()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._try()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        leaving = Qt.FocusReason.MouseFocusReason, Qt.FocusReason.TabFocusReason
        if self.isVisible() and event.reason() != Qt.FocusReason.PopupFocusReason:
            if self.isModified() and event.reason() in leaving and self.reason.isHidden():
                self._try()
            else:
                self._finish()

    def _try(self) -> None:
        try:
            self._commit(self.text())
        except InputError as error:
            window = self.window()
            self.reason.setText(str(error))
            self.reason.adjustSize()
            corner = self.mapTo(window, self.rect().bottomLeft())
            left = min(corner.x(), window.width() - self.reason.width() - 4)
            self.reason.move(left, min(corner.y() + 4, window.height() - self.reason.height()))
            self.reason.show()
            self.reason.raise_()
            self.selectAll()
            self.setFocus()
        else:
            self._finish()

    def _finish(self) -> None:
        had_focus = self.hasFocus()
        self.reason.hide()
        self.close()
        if had_focus:
            self._owner.setFocus()
