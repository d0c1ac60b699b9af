"""The strip that says what is wrong with a run. It is absent while nothing is."""

from PySide6.QtWidgets import QLabel

from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets.card import label, named, show_text

MOST_SHOWN = 2


def findings_strip(desk: Desk) -> QLabel:
    def refresh() -> None:
        show_text(strip, "\n".join(each.message for each in desk.diagnosis.findings[:MOST_SHOWN]))

    strip = named(label("", "findings", wraps=True), "What is going wrong")
    strip.hide()
    desk.changed.connect(refresh)
    return strip
