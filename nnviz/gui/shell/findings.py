"""The strip that says what is wrong with a run. It is absent while nothing is."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from nnviz.gui.state.desk import Desk

MOST_SHOWN = 2


class Findings(QLabel):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.setProperty("role", "findings")
        self.setAccessibleName("What is going wrong")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.hide()
        desk.changed.connect(self._refresh)

    def _refresh(self) -> None:
        findings = self._desk.diagnosis.findings[:MOST_SHOWN]
        self.setText("\n".join(finding.message for finding in findings))
        self.setVisible(bool(findings))
