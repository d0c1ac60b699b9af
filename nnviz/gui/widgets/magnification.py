"""Making part of the window larger, type and all, for a projector.

Widgets that Qt draws follow the style sheet. Those that draw themselves ask for their
`magnification`, and hear of a new one as a change of style.
"""

import re

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from nnviz.gui.widgets import theme


def magnification(widget: QObject | None) -> float:
    while widget is not None:
        if factor := widget.property("magnification"):
            return float(factor)
        widget = widget.parent()
    return 1


def oversampling(widget: QWidget) -> float:
    """How many pixels a figure has for each of the widget's. It is 0 unless one is being drawn."""
    return float(widget.window().property("oversampling") or 0)


def magnify(widget: QWidget, factor: float | None) -> None:
    """None leaves the widget to follow its parent."""
    card = theme.colors.card if factor else None  # Its own style sheet has colors too.
    if (factor, card) == (widget.property("magnification"), widget.property("card")):
        return
    widget.setProperty("magnification", factor)
    widget.setProperty("card", card)
    fit_sizes(widget)

    def scaled(length: re.Match[str]) -> str:
        return f"{int(int(length[1]) * (factor or 1))}px"

    sheet = f"* {{ font-size: 13px; }}\n{theme.style_sheet()}"
    widget.setStyleSheet(re.sub(r"(\d+)px", scaled, sheet) if factor else "")


def fix_size(widget: QWidget, width: int | None = None, height: int | None = None) -> None:
    """Fix a size that grows with the magnification."""
    widget.setProperty("naturalWidth", width)
    widget.setProperty("naturalHeight", height)
    _fit(widget)


def fit_sizes(parent: QWidget) -> None:
    """Give the fixed sizes inside it the magnification that it has now."""
    for each in parent.findChildren(QWidget):
        _fit(each)


def _fit(widget: QWidget) -> None:
    if (width := widget.property("naturalWidth")) is not None:
        widget.setFixedWidth(round(width * magnification(widget)))
    if (height := widget.property("naturalHeight")) is not None:
        widget.setFixedHeight(round(height * magnification(widget)))
