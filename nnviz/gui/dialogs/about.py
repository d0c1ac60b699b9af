"""The pages of the Help menu."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QTextBlockFormat, QTextCursor, QTextTable
from PySide6.QtWidgets import QDialogButtonBox, QMainWindow, QMenu, QTextBrowser

from nnviz.assets import asset, version
from nnviz.gui.dialogs.frames import Dialog
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import named
from nnviz.gui.widgets.layouts import column

ABOUT = """# nnviz {version}

Build a neural network by hand, and watch it learn. It is free software under the MIT license, made
with NumPy, pyqtgraph and Qt for Python (LGPL).

#{credits}"""
GESTURES = """# Keys and gestures

| On the canvas | |
|---|---|
| Add to the network | Drag a tile from the left |
| Change a weight | Drag its edge up or down, or double-click it |
| Remove a neuron or a layer | Drag the neuron away, or the layer's heading down |
| Move a layer | Drag its heading sideways |
| Select | Click, or use the arrow keys |
| Zoom and pan | Turn the wheel; drag the background |
"""


def show_about(window: QMainWindow) -> None:
    credits = asset("CREDITS.md").read_text(encoding="utf-8")
    _show(window, "About nnviz", ABOUT.format(version=version(), credits=credits))


def show_keys(window: QMainWindow) -> None:
    text = GESTURES
    for menu in window.menuBar().findChildren(
        QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly
    ):
        if rows := "".join(_keys(menu)):
            text += f"| **{menu.title().replace('&', '')}** | |\n{rows}"
    _show(window, "Keys and gestures", text)


def _keys(menu: QMenu) -> Iterator[str]:
    for action in menu.actions():
        if keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            yield f"| {action.text().replace('&', '').partition(':')[0]} | {keys} |\n"


def _show(window: QMainWindow, title: str, markdown: str) -> None:
    dialog, page = Dialog(window, title), named(QTextBrowser(openExternalLinks=True), title)
    page.setFrameShape(QTextBrowser.Shape.NoFrame)
    page.setMarkdown(markdown)
    cursor, spaced = page.textCursor(), QTextBlockFormat()
    spaced.setTopMargin(8)
    cursor.select(QTextCursor.SelectionType.Document)
    cursor.mergeBlockFormat(spaced)
    for table in page.document().rootFrame().childFrames():
        if isinstance(table, QTextTable):
            look = table.format()
            look.setCellPadding(3)
            look.setBorderBrush(theme.faded(theme.colors.line, 1))
            table.setFormat(look)
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(dialog.reject)
    dialog.setLayout(column(page, close))
    dialog.open_at(700, 580)
