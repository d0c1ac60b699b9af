"""The heads of one attention layer at work on the followed text."""

from functools import partial

from nnviz.document.project import Project
from nnviz.explain.analysis.attention import (
    AttentionView,
    Head,
    effect_text,
    head_counts,
    off_text,
)
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.parts import WholeLayer
from nnviz.gui.panels.text.heads_figure import HeadsFigure
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import button
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.runtime.job import Job

REST = 1.0
"""The seconds between two measurements without the heads that are off, while training runs."""


class AttentionPanel(Panel):
    name = "Attention"
    places = (Place(Mode.TRAIN, Side.BELOW, fills=True), Place(Mode.WHY, Side.BELOW))

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.figure = HeadsFigure()
        self.figure.switched.connect(desk.outlook.switch_head)
        self.figure.chosen.connect(self._choose)
        self.figure.resized.connect(self.refresh_if_visible)
        self.layers = self.add_choice("Which attention layer", 0)
        self.header.insertWidget(1, self.layers)
        self.all_on = button("All on", desk.outlook.restore_heads, "Use every head again", "small")
        self.header.addWidget(self.all_on)
        self.readout.hide()
        self.body.setContentsMargins(13, 7, 13, 4)
        self.body.setSpacing(2)
        self.body.addWidget(self.figure, 1)
        self._effect = self.derive()

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        project = desk.workspace.project
        return project.data.input.is_text and bool(head_counts(project.architecture))

    def refresh(self) -> None:
        workspace, off = self.workspace, self.desk.outlook.heads_off
        project, probe = workspace.project, workspace.probe
        if not (probe and self.is_wanted(self.desk)):
            return
        counts = head_counts(project.architecture)
        part = workspace.selected
        is_new = self.shown.differs("selected", part)
        if is_new and isinstance(part, WholeLayer) and part.layer in counts:
            self.layers.value = part.layer
        if self.shown.differs("layers", counts, self.layers.value):
            self.layers.among({b: f"Layer {b}" for b in counts})
            self.layers.setVisible(len(counts) > 1)
        b = list(counts)[self.layers.currentIndex()]
        self.all_on.setVisible(bool(off))
        reading = self.desk.outlook.reading
        if (
            reading
            and self.shown.differs("view", reading, probe, b)
            and reading.is_of(project, probe)
        ):
            passage = probe.passage(project.data)
            view = AttentionView.of(reading, passage.characters, b)
            self.figure.show_heads(view, passage.chosen, off)
        if self._effect.turn_to(off, project.data, project.architecture) and off:
            self.remark.setText(f"{off_text(off)}: measuring…")
        if not off:
            self.remark.setText(f"{probe.title(project.data)} in layer {b} · {self._extent()}")
        elif self._effect.is_due(project.network, patient=True):
            rest = REST * (workspace.player.is_running and self._effect.has_value)
            self._effect.start(partial(_measure, project, off, rest), self._measured)

    def listing(self) -> Listing | None:
        heads = self.figure.heads
        return heads.listing(self.desk.outlook.heads_off) if heads else None

    def _extent(self) -> str:
        heads = self.figure.heads
        if heads and len(shown := self.figure.stretch) < (n := len(heads.characters)):
            return f"characters {shown.start + 1} to {shown.stop} of {n}"
        return "a row shows where one character looks"

    def _measured(self, text: str) -> None:
        self.remark.setText(text)
        self.refresh()

    def _choose(self, position: int) -> None:
        if probe := self.workspace.probe:
            self.workspace.follow(probe.at(position))


def _measure(project: Project, off: frozenset[Head], rest: float, job: Job) -> str:
    job.rest(rest)
    return f"{off_text(off)}: {effect_text(project, off, job.breathe)}"
