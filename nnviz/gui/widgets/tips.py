"""Explanations that show when the pointer rests on a control."""

from textwrap import fill

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QLabel, QLayout, QWidget

LINE = 56


def explain(text: str, *widgets: QWidget) -> None:
    for widget in widgets:
        widget.setToolTip(fill(text, LINE))
        widget.setAccessibleDescription(text)


def explain_entries(choice: QComboBox, texts: list[str]) -> None:
    for index, text in enumerate(texts):
        choice.setItemData(index, fill(text, LINE), Qt.ItemDataRole.ToolTipRole)


def add_setting(
    form: QFormLayout, name: str, field: QWidget, text: str, around: QLayout | None = None
) -> None:
    """The name and the field both explain it. `around` holds the field and its buttons."""
    explain(text, field, caption := QLabel(name))
    form.addRow(caption, around) if around else form.addRow(caption, field)
