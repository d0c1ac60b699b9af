"""The strip that says what is wrong with a run. It is absent while nothing is."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel

from nnviz.document.diagnostics import Finding, diagnose
from nnviz.gui.state.shown import Shown
from nnviz.gui.state.workspace import Workspace

MOST_SHOWN = 2


class Findings(QLabel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._shown = workspace, Shown()
        self.setProperty("role", "findings")
        self.setAccessibleName("What is going wrong")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.hide()
        # Looking every second or two keeps the strip from flickering, and costs training little.
        self._timer = QTimer(self, singleShot=True, interval=1000)
        self._timer.timeout.connect(self._look)
        workspace.changed.connect(self._look_soon)

    def _look_soon(self) -> None:
        if self._shown.differs("data", self._workspace.project.data):
            self._workspace.jobs.cancel("diagnose")
            self.hide()
        if not self._timer.isActive():
            self._timer.start(250)

    def _look(self) -> None:
        workspace = self._workspace
        project, scores = workspace.project, workspace.scores
        if self.window().isVisible() and scores and self._shown.differs("run", project, scores):
            if not workspace.jobs.is_running("diagnose"):
                workspace.jobs.start("diagnose", lambda job: diagnose(project, scores), self._say)
            else:
                self._shown.differs("run")
            self._timer.start(2000 if workspace.project.data.picture else 1000)

    def _say(self, findings: list[Finding]) -> None:
        self.setText("\n".join(finding.message for finding in findings[:MOST_SHOWN]))
        self.setVisible(bool(findings))
