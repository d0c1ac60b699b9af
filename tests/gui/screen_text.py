"""The words that a person could read in the window."""

import re
from html import unescape

from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QPainter, QTextDocumentFragment
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QWidget


def missing_names(window, names):
    """Those that are nowhere to be read, outside the lesson's own sentences."""
    for read in (_held, _painted):
        if names:
            words = " ".join(" ".join(filter(None, map(read, _widgets(window)))).split())
            names = [n for n in names if not re.search(rf"(?<!\w){re.escape(n)}(?!\w)", words)]
    return names


def plain_text(html):
    return QTextDocumentFragment.fromHtml(html).toPlainText()


def _widgets(window):
    lesson = window.lesson
    for widget in [*window.findChildren(QWidget), QApplication.activePopupWidget()]:
        if widget and widget.isVisible() and not widget.visibleRegion().isEmpty():
            is_lessons = widget is lesson or lesson.isAncestorOf(widget)
            if not is_lessons or widget in (lesson.table, lesson.run, lesson.again):
                yield widget


def _held(widget):
    if isinstance(widget, QComboBox):
        return widget.currentText()
    return plain_text(widget.text()) if isinstance(widget, QLabel | QAbstractButton) else ""


def _painted(widget):
    """What it draws by itself. A drawing in SVG keeps its text as text."""
    buffer, drawing = QBuffer(), QSvgGenerator()
    drawing.setOutputDevice(buffer)
    drawing.setSize(widget.size())
    with QPainter(drawing) as painter:
        widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag(0))
    texts = re.findall(r"<text[^>]*>(.*?)</text>", buffer.data().data().decode(), re.DOTALL)
    return unescape(" ".join(texts))
