"""Which neurons dropout has switched off at this moment."""

from time import perf_counter

from nnviz.engine.arrays import Flags
from nnviz.engine.initializers import Streams
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.player import RunState

HELD_SECONDS = 0.15
"""A new mask in every frame would blur to gray."""


class Flicker:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._step, self._due = 0, 0.0

    def kept(self) -> dict[int, Flags]:
        """By layer. While training runs, it is the mask of the first point in a recent batch."""
        workspace, stepper = self._desk.workspace, self._desk.stepper
        project = workspace.project
        if walk := stepper.walk:
            return {
                b: kept[stepper.row]
                for b, kept in enumerate(walk.trace.kept, 1)
                if kept is not None and walk.held(b, stepper.stage, stepper.row)
            }
        if workspace.player.state is not RunState.RUNNING:
            self._due = 0
            return {}
        if (now := perf_counter()) >= self._due:
            self._step, self._due = project.checkpoint.step, now + HELD_SECONDS
        streams, architecture = Streams(project.settings.seed, self._step), project.architecture
        return {
            b: layer.kept(streams[b], 1, architecture.widths[b])[0]
            for b, layer in enumerate(architecture.layers, 1)
            if layer.drops
        }
