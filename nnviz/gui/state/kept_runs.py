"""The runs that the user keeps for comparison."""

from functools import partial
from math import ceil

from PySide6.QtCore import QObject, Signal

from nnviz.document import edits
from nnviz.document.comparison import MAX_KEPT, kept, labels
from nnviz.document.defaults import defaults_for
from nnviz.document.project import Project
from nnviz.gui.state.workspace import Workspace
from nnviz.runtime.run import train_through

SEEDS = 5


class KeptRuns(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._runs: tuple[Project, ...] = ()

    @property
    def runs(self) -> tuple[Project, ...]:
        """Losses on other data can't be compared, so those runs wait for it to come back."""
        name = self._workspace.project.data.name
        return tuple(run for run in self._runs if run.data.name == name)

    def labels(self) -> list[str]:
        """One for each kept run, and last one for the run in the window."""
        return labels([*self.runs, self._workspace.latest])

    def keep(self) -> None:
        project = self._workspace.project
        if len(project.history.points) < 2:
            self._workspace.refuse("There is no run to keep yet. Press Space to train.")
            return
        self._add(project)
        self._workspace.note("Kept. Now change something, reset, and train again to compare.")

    def clear(self) -> None:
        self._runs = ()
        self.changed.emit()

    def train_seeds(self) -> None:
        """Train the next seeds from the start, for as long as the present run has lasted."""
        project = self._workspace.project
        self._workspace.pause()
        self._train(project, ceil(project.epoch) or defaults_for(project.data).epochs, 1)

    def _train(self, project: Project, epochs: int, number: int) -> None:
        def done(run: Project) -> None:
            self._add(run)
            if number < SEEDS:
                self._train(project, epochs, number + 1)

        start = edits.set_seed(project, project.settings.seed + number)
        what = f"Training seed {number} of {SEEDS} for {epochs:,} epochs"
        self._workspace.wait_for(what, partial(train_through, start, epochs), done)

    def _add(self, project: Project) -> None:
        self._runs = (*self._runs[1 - MAX_KEPT :], kept(project))
        self.changed.emit()
