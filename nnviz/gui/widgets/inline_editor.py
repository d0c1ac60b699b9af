"""A field that opens over a value in order to change it, and the note that says why it can't."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from nnviz.errors import InputError
from nnviz.gui.state.workspace import Workspace


class Reason(QLabel):
    """Floats below the place where something was refused, until it is hidden or clicked."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._owner = owner
        self.setProperty("role", "reason")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setFixedWidth(270)
        self.hide()
        owner.destroyed.connect(self.deleteLater)

    def explain(self, error: InputError, place: QRect) -> None:
        """`place` is in the owner's coordinates."""
        window = self._owner.window()
        self.setParent(window)
        self.setText(str(error))
        self.ensurePolished()
        self.resize(self.width(), self.heightForWidth(self.width()))
        corner = self._owner.mapTo(window, place.bottomLeft())
        top = corner.y() + 4
        if top + self.height() > window.height():
            top -= self.height() + place.height() + 8
        self.move(min(corner.x(), window.width() - self.width() - 4), top)
        self.show()
        self.raise_()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


class InlineEditor(QLineEdit):
    """Enter commits. If that raises `InputError`, the field stays open with the reason below it."""

    moved_on = Signal(int, int)
    """After a commit: how many rows down and columns right the user means to go on."""

    def __init__(
        self,
        parent: QWidget,
        over: QRectF,
        text: str,
        commit: Callable[[str], object],
        workspace: Workspace,
    ) -> None:
        super().__init__(text, parent)
        self._owner, self._commit, self._workspace = parent, commit, workspace
        self._made_for = workspace.project.architecture, workspace.project.data
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.resize(max(round(over.width()), 96), 28)
        left = round(over.center().x() - self.width() / 2)
        top = round(min(over.top(), over.center().y() - 14))
        self.move(
            min(max(left, 0), parent.width() - self.width()), min(max(top, 0), parent.height() - 28)
        )
        self.reason = Reason(self)
        self.textEdited.connect(self.reason.hide)
        workspace.changed.connect(self._close_if_outdated)
        self.selectAll()
        self.show()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._finish()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._try(down=1)
        else:
            super().keyPressEvent(event)
        event.accept()

    def focusNextPrevChild(self, forward: bool) -> bool:
        self._try(right=1 if forward else -1)
        return True

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        clicked_away = event.reason() == Qt.FocusReason.MouseFocusReason
        if self.isVisible() and event.reason() != Qt.FocusReason.PopupFocusReason:
            if self.isModified() and clicked_away and self.reason.isHidden():
                self._try()
            else:
                self._finish()

    def _close_if_outdated(self) -> None:
        project = self._workspace.project
        if (project.architecture, project.data) != self._made_for:
            self._finish()

    def _try(self, down: int = 0, right: int = 0) -> None:
        try:
            self._commit(self.text())
        except InputError as error:
            self.reason.explain(error, self.rect())
            self.selectAll()
            self.setFocus()
        else:
            self._finish()
            self.moved_on.emit(down, right)

    def _finish(self) -> None:
        self.reason.hide()
        had_focus = self.hasFocus()
        self.close()
        if had_focus:
            self._owner.setFocus()
