"""The ways of looking at a project that concern more than one view."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from nnviz.document.timeline import first_alike
from nnviz.engine.arrays import Matrix
from nnviz.explain.analysis.attention import Head
from nnviz.explain.probe import Reading
from nnviz.gui.state.readings import Readings
from nnviz.gui.state.shown import Shown
from nnviz.gui.state.workspace import Mode, Workspace

if TYPE_CHECKING:  # Its libraries would slow every start.
    from nnviz.data.pictures.pages import Page


class Outlook(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._shown = workspace, Shown()
        self.is_presenting = False
        self.enlarged: str | None = None
        """The name of the panel that has the window to itself."""
        self.shows_output = False
        """Whether it is the Output panel's turn, and not the drawing pad's."""
        self.shows_close_up = True
        """Whether it is the turn of the panel that fills the row below the canvas."""
        self._wants_drawings = False
        self.page: Page | None = None
        """A picture with several digits, which takes the pad's place."""
        self.decimals: int | None = None
        """Of the numbers in formulas and exports. Without them, those have significant digits."""
        self.shows_change = False
        """Whether pictures of weights show what training has added to them."""
        self.heads_off: frozenset[Head] = frozenset()
        """The heads that Write and Attention do without. The project always has them all."""
        self._silenced = Readings(workspace.jobs)
        self._silenced.arrived.connect(self.changed)
        self._follow()
        workspace.changed.connect(self._follow)
        workspace.photographed.connect(self.show_page)
        workspace.leaving.connect(lambda: self._shown.differs("tab"))
        workspace.leaving.connect(partial(setattr, self, "_wants_drawings", False))

    @property
    def picture_weights(self) -> Matrix:
        """The first layer's weights without the biases, or their change."""
        project = self._workspace.project
        W = project.network.weights[0][1:]
        return W - first_alike(project).network.weights[0][1:] if self.shows_change else W

    @property
    def shows_answer(self) -> bool:
        """Whether the Output panel gives way to the likeliest classes of the followed photo."""
        project = self._workspace.project
        data, input = project.data, project.data.input
        names_photos = project.architecture.softmax and input.image_shape and data.classes
        return bool(data.is_stand_in and names_photos and not input.is_handwriting)

    @property
    def shows_drawings(self) -> bool:
        """Whether the user's own drawings have the row below the canvas."""
        workspace = self._workspace
        can_teach = workspace.project.data.can_be_taught and workspace.mode is Mode.TRAIN
        return self._wants_drawings and can_teach

    def show_drawings(self, on: bool) -> None:
        self._wants_drawings, self.shows_close_up = on, True
        self.changed.emit()

    def switch_presenting(self) -> None:
        self.is_presenting = not self.is_presenting
        self.changed.emit()

    def set_decimals(self, decimals: int | None) -> None:
        self.decimals = decimals
        self.changed.emit()

    def enlarge(self, panel: str | None) -> None:
        self.enlarged = panel
        self.changed.emit()

    def switch_output(self) -> None:
        self.shows_output = not self.shows_output
        self.changed.emit()

    def switch_close_up(self) -> None:
        self.shows_close_up = not self.shows_close_up
        self.changed.emit()

    def show_page(self, page: "Page | None") -> None:
        self.page, self.shows_output = page, False
        self.changed.emit()

    def show_change(self, on: bool) -> None:
        self.shows_change = on
        self.changed.emit()

    @property
    def reading(self) -> Reading | None:
        """Like the workspace's, but without the heads that are off."""
        workspace = self._workspace
        if not (self.heads_off and workspace.probe):
            return workspace.reading
        is_training = workspace.player.is_running
        return self._silenced.of(workspace.project, workspace.probe, is_training, self.heads_off)

    def switch_head(self, head: Head) -> None:
        self.heads_off ^= {head}
        self.changed.emit()

    def restore_heads(self) -> None:
        self.heads_off = frozenset()
        self.changed.emit()

    def _follow(self) -> None:
        if self._shown.differs(
            "layers", self._workspace.project.architecture, self._workspace.document
        ):
            self.heads_off = frozenset()
        if self._shown.differs("tab", self._workspace.mode):
            self.enlarged = None
        if self._shown.differs("data", data := self._workspace.project.data):
            self.shows_output, self.shows_close_up = data.target.reconstructs, True
            self.page = None
            self._wants_drawings |= data.from_pen
