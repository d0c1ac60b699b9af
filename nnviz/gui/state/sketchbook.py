"""Teaching the network the user's drawings, without keeping the pen waiting."""

from PySide6.QtCore import QObject

from nnviz.data.handwriting.drawings import Drawing
from nnviz.document.own_drawings import add_drawings, can_learn, learned, remove_drawing
from nnviz.document.project import Project
from nnviz.errors import InputError
from nnviz.gui.state.queues import Request
from nnviz.gui.state.workspace import Workspace
from nnviz.runtime.job import Job


class Sketchbook(QObject):
    """A change to the drawings, and what the network learns from it, are one step of undo."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace

    @property
    def is_learning(self) -> bool:
        return bool(self._workspace.loads.about(self))

    @property
    def can_add(self) -> bool:
        probe = self._workspace.probe
        return probe is not None and probe.origin == "drawing"

    def add(self, label: str) -> bool:
        """The drawing that the views follow."""
        probe = self._workspace.probe
        if probe is None or not self.can_add:
            self._workspace.note(f"First draw a “{label}” on the pad.")
            return False
        try:
            after = add_drawings(self._workspace.project, Drawing.of(label, probe.x))
        except InputError as error:
            self._workspace.refuse(str(error))
            return False
        self._change(f"Teach “{label}”", after)
        return True

    def remove(self, drawing: Drawing) -> None:
        self._change("Remove a drawing", remove_drawing(self._workspace.project, drawing))

    def _change(self, name: str, after: Project) -> None:
        self._workspace.apply_at_once(name, after, step := object())
        self.learn(name, step)

    def learn(self, name: str = "Learn the drawings", step: object = None) -> None:
        workspace = self._workspace

        def work(job: Job) -> tuple[Project, Project]:
            before = workspace.project
            is_due = before.taught.is_pending and can_learn(before)
            return before, learned(before, job.report) if is_due else before

        def show(both: tuple[Project, Project]) -> None:
            before, after = both
            if workspace.project is before:
                workspace.apply_at_once(name, after, step)
            elif workspace.project.taught is before.taught and not workspace.player.is_running:
                self.learn()  # The network has been edited meanwhile.

        if workspace.player.is_running:
            workspace.player.pause()
        workspace.player.hold(3)  # Measuring the old weights would slow the learning.
        workspace.loads.cancel(workspace.loads.about(self))
        workspace.loads.add(Request("Learning your drawings", work, show, self))
