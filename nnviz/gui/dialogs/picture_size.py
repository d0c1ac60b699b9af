"""Asks how large a picture or an animation should be."""

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QDialog, QSpinBox, QWidget

from nnviz.gui.widgets.card import button, label, named
from nnviz.gui.widgets.layouts import column, row

SMALLEST = 160


def ask_size(parent: QWidget, title: str, proposal: QSize, most: int) -> QSize | None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    width, height = _side("Width", proposal.width(), most), _side("Height", proposal.height(), most)
    go = button("Save…", dialog.accept, role="primary")
    sides = row(width, label("×", ""), height, label("pixels, at 96 to the inch", "remark"))
    foot = row(None, button("Cancel", dialog.reject), go)
    dialog.setLayout(column(label(title, "title"), sides, foot))
    go.setDefault(True)
    QTimer.singleShot(0, dialog.activateWindow)
    is_chosen = dialog.exec()
    dialog.deleteLater()
    return QSize(width.value(), height.value()) if is_chosen else None


def _side(name: str, value: int, most: int) -> QSpinBox:
    field = named(QSpinBox(minimum=SMALLEST, maximum=most, singleStep=40), name)
    field.setValue(value)
    return field
