"""The strip that says what is wrong with a run. It is absent while nothing is."""

from PySide6.QtWidgets import QFrame

from nnviz.document.diagnostics import Finding, Offer
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import button, label, named
from nnviz.gui.widgets.layouts import column, row

MOST_SHOWN = 2


class FindingLine(QFrame):
    """A finding's message, and the button for what it offers."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._offer: Offer | None = None
        self.message = label("", "finding", wraps=True)
        self.button = button("", self._accept, role="small")
        self.setLayout(row((self.message, 1), self.button, margins=(0, 0, 0, 0)))

    def show_finding(self, finding: Finding | None) -> None:
        self._offer = finding.offer if finding else None
        self.message.setText(finding.message if finding else "")
        self.button.setText(self._offer.label if self._offer else "")
        self.button.setVisible(self._offer is not None)
        self.setVisible(finding is not None)

    def _accept(self) -> None:
        if offer := self._offer:
            self._workspace.edit(offer.label, offer.edit)


class FindingsStrip(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        named(self, "What is going wrong").setProperty("role", "findings")
        self._diagnosis, self._tutor = desk.diagnosis, desk.tutor
        self.lines = [FindingLine(desk.workspace) for _ in range(MOST_SHOWN)]
        self.setLayout(column(*self.lines, spacing=2, margins=(12, 6, 10, 6)))
        self.hide()
        desk.changed.connect(self._refresh)

    def _refresh(self) -> None:
        findings, attempt = self._diagnosis.findings, self._tutor.attempt
        if attempt and attempt.is_fixed and not self._tutor.obstacle:
            # Such a step allows no change that it doesn't ask for, so other advice would mislead.
            findings = [f for f in findings if f.offer and attempt.mentions(f.offer.label)]
        for index, line in enumerate(self.lines):
            line.show_finding(findings[index] if index < len(findings) else None)
        self.setVisible(bool(findings))
