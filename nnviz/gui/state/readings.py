"""The forward pass of the followed point."""

from PySide6.QtCore import QObject, Signal

from nnviz.document.project import Project
from nnviz.engine.budget import is_huge
from nnviz.explain.probe import Probe, Reading
from nnviz.gui.state.derived import Derived
from nnviz.gui.state.jobs import Jobs
from nnviz.runtime.job import Job

REST = 0.5
"""The seconds between two passes in the background while training runs."""


class Readings(QObject):
    """A huge network's pass is a job. Until it ends, the last one of these layers stands in."""

    arrived = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._derived = Derived(self, jobs)
        self._last: Reading | None = None

    def of(
        self,
        project: Project,
        probe: Probe,
        is_training: bool,
        off: frozenset[tuple[int, int]] = frozenset(),
    ) -> Reading | None:
        derived, architecture = self._derived, project.architecture
        if derived.turn_to(architecture, off):
            self._last = None
        if derived.is_due(project.network, project.preprocessing, probe, patient=True):

            def work(job: Job) -> Reading:
                job.rest(REST * is_training)
                return Reading.of(project, probe, off)

            if is_huge(architecture):
                derived.start(work, self._arrive)
            else:
                self._last = Reading.of(project, probe, off)
        return self._last

    def _arrive(self, reading: Reading) -> None:
        self._last = reading
        self.arrived.emit()
