"""All that views can read. Each part is changed by its own methods alone."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from nnviz.gui.state.autosave import Autosave
from nnviz.gui.state.diagnosis import Diagnosis
from nnviz.gui.state.frame_clock import FrameClock
from nnviz.gui.state.lab import Lab
from nnviz.gui.state.outlook import Outlook
from nnviz.gui.state.results import Results
from nnviz.gui.state.sketchbook import Sketchbook
from nnviz.gui.state.stepper import Stepper
from nnviz.gui.state.tutor import Tutor
from nnviz.gui.state.workspace import Workspace


class Desk(QObject):
    changed = Signal()
    """Some part has changed, and the parts that follow it have caught up."""

    def __init__(self, workspace: Workspace, may_leave: Callable[[], bool]) -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.autosave = Autosave(workspace)
        self.outlook = Outlook(workspace)
        self.results = Results(workspace)
        self.stepper = Stepper(workspace)
        self.lab = Lab(workspace)
        self.tutor = Tutor(
            workspace, self.lab, self.results, self.stepper, self.outlook, self.autosave, may_leave
        )
        self.sketchbook = Sketchbook(workspace)
        self.diagnosis = Diagnosis(workspace)
        self.clock = FrameClock(workspace)
        parts = self.outlook, self.results, self.stepper, self.lab, self.tutor, self.diagnosis
        for part in (workspace, *parts):
            part.changed.connect(self.changed)
        workspace.player.stopped.connect(self._tell_of_stop)

    def _tell_of_stop(self, reason: str) -> None:
        """A lesson's words are about the epoch at which it stops, so it doesn't invite more."""
        workspace, project, attempt = self.workspace, self.workspace.project, self.tutor.attempt
        if project.epoch == project.settings.stop_epoch and not (attempt and attempt.is_fixed):
            workspace.offer(reason, {"Train on": workspace.player.play})
        else:
            workspace.note(reason)
