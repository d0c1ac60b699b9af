"""The two kinds of window that open over the main one. Each is deleted once it is closed."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def open_at(self, width: int, height: int) -> None:
        self.resize(width, height)
        self.open()
        self.activateWindow()


def make_popup(widget: QWidget, parent: QWidget) -> None:
    """A click anywhere else closes it."""
    widget.setParent(parent, Qt.WindowType.Popup)
    widget.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    widget.setProperty("role", "popup")
