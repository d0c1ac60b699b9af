"""What is wrong with the run in the window."""

from functools import partial
from time import perf_counter

from PySide6.QtCore import QObject, QTimer, Signal

from nnviz.document.dead import dead_neurons
from nnviz.document.diagnostics import Finding, diagnose
from nnviz.document.evaluation import Scores
from nnviz.document.project import Project
from nnviz.gui.state.derived import Derived
from nnviz.gui.state.shown import Shown
from nnviz.gui.state.workspace import Workspace
from nnviz.runtime.job import Job

Result = tuple[list[Finding], frozenset[tuple[int, int]]]


class Diagnosis(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._shown = workspace, Shown()
        self._derived = Derived(self, workspace.jobs)
        self._started = 0.0
        self.findings: list[Finding] = []
        self.dead: frozenset[tuple[int, int]] = frozenset()
        """The layer and the number of each neuron, or each feature map, that gets no gradient."""
        # Looking no more often keeps findings from flickering, and costs training little.
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._look)
        workspace.changed.connect(self._look_soon)

    def _look_soon(self) -> None:
        project = self._workspace.project
        if self._derived.turn_to(project.architecture, project.data):
            self.dead = frozenset()
        if self._shown.differs("data", project.data):
            self.findings = []
        if not 0 <= self._timer.remainingTime() <= 1000:
            self._timer.start(250)

    def _look(self) -> None:
        workspace = self._workspace
        project, scores = workspace.project, workspace.player.scores
        if scores and self._derived.is_due(project, scores, patient=True):
            self._started = perf_counter()
            self._derived.start(partial(_examine, project, scores), self._arrive)
        if self._derived.is_busy:
            self._timer.start(1000)

    def _arrive(self, result: Result) -> None:
        if self._workspace.player.is_running:  # It may have taken all the training points.
            self._timer.start(round(1000 * max(1, 20 * (perf_counter() - self._started))))
        if result != (self.findings, self.dead):
            self.findings, self.dead = result
            self.changed.emit()


def _examine(project: Project, scores: Scores, job: Job) -> Result:
    return diagnose(project, scores, job.breathe), dead_neurons(project, job.breathe)
