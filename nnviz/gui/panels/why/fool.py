"""A slider moves the followed point against the gradient, until the answer flips."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe
from nnviz.explain.analysis.attribution import by_pixel
from nnviz.explain.analysis.columns import columns_of
from nnviz.explain.analysis.fooling import Fooling
from nnviz.explain.numbers import number_text
from nnviz.explain.probe import Probe
from nnviz.gui.panels.why import captions
from nnviz.gui.panels.why.figure import Column, Tile
from nnviz.gui.panels.why.figure_panel import Drawn, FigurePanel
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import heat_maps
from nnviz.gui.widgets.card import label, named
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import Place, Side

STEPS, FURTHEST = 100, 0.5
"""The slider's last step moves each input by this share of its range."""


class FoolPanel(FigurePanel):
    name = "Fool it"
    places = (Place(Mode.WHY, Side.BELOW, 6),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        tip = "How much each input may change, as a share of its range"
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Change", tip)
        self.slider.setRange(0, STEPS)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.valueChanged.connect(self.refresh_if_visible)
        self.figure.chosen.connect(lambda: self.slider.setValue(0))
        caption, self.amount = label("Change", "remark"), label("", "remark")
        caption.setBuddy(self.slider)
        self.amount.setBuddy(self.slider)
        self.amount.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        fix_size(self.amount, 44, 24)
        self.body.add(row(caption, (self.slider, 1), self.amount))

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return not desk.workspace.project.data.input.is_text

    @property
    def share(self) -> float:
        """The first steps are small, since a photo's answer may flip at less than 1%."""
        return float(f"{FURTHEST * (self.slider.value() / STEPS) ** 2:.2g}")

    def refresh(self) -> None:
        workspace = self.workspace
        project, probe = workspace.project, workspace.probe
        if not self.is_wanted(self.desk):
            return
        self.amount.setText(_percent(self.share))
        if probe is None:
            self.ask_for_a_point()
            return
        rest = 0.25 if workspace.player.is_running and not self.slider.isSliderDown() else 0
        self.turn_to()
        state = project.network, probe, self.share
        self.work_out(partial(_fooled, project, probe, self.share), state, rest)


def _percent(share: float) -> str:
    return f"{100 * share:.2g}%"


def _fooled(project: Project, probe: Probe, share: float, breathe: Breathe) -> Drawn:
    data, x = project.data, probe.x
    target = captions.own_target(project, x)
    fooling = Fooling.of(project, x, target, breathe)
    moved = fooling.by_share(share).astype(np.result_type(x, np.float32))
    before, after = (captions.answer_text(project, each, target) for each in (x, moved))
    flips = bool(data.classes) and captions.own_target(project, moved) != target
    changed = Probe(moved, "drawing") if share else None
    is_picture = bool(data.input.image_shape)
    noun = "pixel" if is_picture else "number"
    aim = "weakens" if data.classes else "lowers"
    if not fooling.direction.any():
        sentence = "Nothing changes: the gradient is 0, or the inputs are all categories."
    elif not share:
        sentence = f"The slider changes each {noun} in the direction that {aim} the answer."
    else:
        sentence = f"Each {noun} has changed by at most {_percent(share)} of its range"
        sentence += " (blue is up, orange is down)." if is_picture else "."
        if data.classes:
            sentence = f"{'Fooled!' if flips else 'The answer stays the same.'} {sentence}"
    if is_picture:
        change = by_pixel(project, moved - x)
        colors = heat_maps.signed_colors(change, float(np.abs(change).max()) or 1)
        tiles = (
            Tile(captions.picture(data, x), before),
            Tile(heat_maps.image(colors), "the change"),
            Tile(captions.picture(data, moved), after, changed, flips),
        )
        return Drawn(tiles, (), sentence)
    changes = [(moved - x)[0, each.inputs].sum() for each in columns_of(data)]
    order = np.argsort(np.equal(changes, 0) if share else np.zeros(len(changes)), kind="stable")
    names, old, steps, new = (
        [texts[i] for i in order]
        for texts in (
            captions.column_names(data),
            captions.cells(data, x),
            [f"{'+' if each > 0 else ''}{number_text(each)}" if each else "" for each in changes],
            captions.cells(data, moved),
        )
    )
    columns = (
        Column("Answer:", names),
        Column(before, old),
        Column("change", steps),
        Column(after, new, None, changed, flips),
    )
    return Drawn((), columns, sentence)
