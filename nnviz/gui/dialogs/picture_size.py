"""Asks for the size and the title of a picture or an animation."""

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QDialog, QLineEdit, QSpinBox, QWidget

from nnviz.gui.widgets.card import button, label, named
from nnviz.gui.widgets.layouts import column, row

SMALLEST, LONGEST_TITLE = 160, 200


def ask_size_and_title(
    parent: QWidget, what: str, proposal: QSize, title: str, most: int
) -> tuple[QSize, str] | None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(what)
    field = named(QLineEdit(title, placeholderText="No title", maxLength=LONGEST_TITLE), "Title")
    field.selectAll()
    width, height = _side("Width", proposal.width(), most), _side("Height", proposal.height(), most)
    go = button("Save…", dialog.accept, role="primary")
    sides = row(
        label("Size", ""),
        width,
        label("×", ""),
        height,
        label("pixels, at 96 to the inch", "remark"),
    )
    foot = row(None, button("Cancel", dialog.reject), go)
    dialog.setLayout(column(label(what, "title"), row(label("Title", ""), field), sides, foot))
    go.setDefault(True)
    QTimer.singleShot(0, dialog.activateWindow)
    is_chosen = dialog.exec()
    dialog.deleteLater()
    return (QSize(width.value(), height.value()), field.text().strip()) if is_chosen else None


def _side(name: str, value: int, most: int) -> QSpinBox:
    field = named(QSpinBox(minimum=SMALLEST, maximum=most, singleStep=40), name)
    field.setValue(value)
    return field
