"""The card in the middle: the canvas, with the network's formula below it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton

from nnviz.data.preprocessing import PIXEL_RANGES
from nnviz.document.imported.pixels import with_pixels
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.explain.numbers import number_text, weight_scale
from nnviz.gui.canvas.canvas import Canvas
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import Choice, button
from nnviz.gui.widgets.formula_view import OneLine
from nnviz.gui.widgets.keys import native
from nnviz.gui.widgets.layouts import column, row
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.scale import Scale
from nnviz.gui.widgets.tips import explain, explain_entries

WEIGHTS = "Each line is a weight: blue if positive, orange if negative. Large weights are thick."
VALUES = "A neuron's color shows its value: purple above 0, and pink below 0."
DEAD = " A neuron marked × is dead: it gets no gradient, so it can't learn."
DELTAS = "A neuron's color shows its δ (delta): how fast the loss changes when its z changes."
READABLE = 14
"""The least size of type at which nested functions are clearer than a chain of names."""


class NetworkPanel(Panel):
    name = "Network"
    places = tuple(Place(tab, Side.MIDDLE) for tab in Mode)
    rest = 0.2

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        workspace = desk.workspace
        self.canvas = Canvas(desk)
        self.formula, self.summary = OneLine(desk, 20), OneLine(desk, theme.FORMULA_TYPE)
        self.notation = Choice("Notation", workspace.set_notation)
        self.notation.setToolTip(native("Two ways to write the same network (Ctrl+T)"))
        self.fit = button("Fit", self.canvas.fit, "Undo zooming and panning (Ctrl+0)", "link")
        self.pixels = Choice("Pixels", partial(workspace.edit, "Change the pixels", with_pixels))
        self.pixels.setToolTip("The range of pixels that this imported model was trained on")
        self._rule = rule = QFrame()
        rule.setProperty("role", "rule")
        for unused in (self.title, self.readout, self.remark):
            unused.hide()
        self.header.add((self.summary, 1), self.fit, self.notation)
        self.weights = Scale("Colors of the weights", 44)
        self.values = Scale("Colors of the neurons", 44)
        explain(WEIGHTS, self.weights)
        legend = column(spacing=0)
        for scale in (self.weights, self.values):
            legend.addWidget(scale, alignment=Qt.AlignmentFlag.AlignRight)
        line = row((self.formula, 1), legend)
        for below in (line, self.header):
            below.setContentsMargins(11, 4, 8, 0)
        self.body.setContentsMargins(3, 3, 3, 3)
        self.body.setSpacing(0)
        self.body.insertWidget(0, self.canvas, 1)
        self.body.insertWidget(1, rule)
        self.body.insertLayout(2, line)
        self.body.insertWidget(1, self.pixels, alignment=Qt.AlignmentFlag.AlignLeft)
        fix_size(self.fit, height=20)  # No taller than its row, so the canvas keeps its size.
        self.canvas.laid_out.connect(self.refresh_if_visible)

    def refresh(self) -> None:
        notation = self.workspace.notation
        reach = number_text(weight_scale(self.workspace.project.network))
        dead = self.canvas.shows_dead
        # On a projector, the canvas needs the room wherever a tab has panels below it.
        tab, presents = self.workspace.mode, self.desk.outlook.is_presenting
        is_spare = presents and tab not in (Mode.TRAIN, Mode.FORMULAS)
        is_bare = presents and tab is Mode.STEPS and not self.desk.outlook.enlarged
        menu = self.findChildren(QPushButton, "panel menu")
        for part in (self._rule, self.summary, self.notation, *menu):
            part.setHidden(is_bare)
        self.fit.setVisible(self.canvas.is_moved and not is_bare)
        for part in (self.formula, self.values):
            part.setHidden(is_spare)
        self.weights.setHidden(is_spare or self.workspace.project.data.input.is_text)
        self.weights.show_ramp(theme.colors.weights, f"weight −{reach}", f"+{reach}")
        stepper = self.desk.stepper
        if stepper.walk and stepper.stage.kind in ("delta", "gradient", "update"):
            self.values.show_ramp(theme.colors.deltas, "δ −", "+")
            explain(DELTAS, self.values)
        else:
            self.values.show_ramp(theme.colors.values, f"{'× dead    ' * bool(dead)}neuron −", "+")
            explain(VALUES + (DEAD if dead else ""), self.values)
        if self.shown.differs("pixels", pixels := self.workspace.project.preprocessing.pixels):
            self.pixels.setVisible(pixels is not None)
            if pixels:
                ranges = [(name, f"Pixels: {each.label}") for name, each in PIXEL_RANGES.items()]
                self.pixels.offer(ranges, pixels.range)
        if not self.shown.differs("notation", notation):
            return
        options = [(kind, f"Notation: {kind.label}") for kind in NOTATIONS.values()]
        self.notation.offer(options, type(notation))
        explain_entries(self.notation, [kind.about for kind in NOTATIONS.values()])
        self.formula.say(*notation.one_liners(), least=READABLE)
        self.summary.say(*notation.summaries(), least=theme.FORMULA_TYPE)
