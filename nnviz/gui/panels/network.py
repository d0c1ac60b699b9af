"""The card in the middle: the canvas, with the network's formula below it."""

from PySide6.QtWidgets import QFrame, QVBoxLayout

from nnviz.errors import counted
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.explain.formulas.terms import formula, words
from nnviz.gui.canvas.canvas import Canvas
from nnviz.gui.state.stepper import Stepper
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import Choice, View, button, row
from nnviz.gui.widgets.formula_view import OneLine
from nnviz.gui.widgets.notice import Notice


class NetworkCard(View):
    def __init__(self, workspace: Workspace, stepper: Stepper) -> None:
        super().__init__(workspace)
        self.setProperty("role", "card")
        self.setAccessibleName("Network")
        self.canvas = Canvas(workspace, stepper)
        self.notice = Notice(workspace, self.canvas)
        self.formula, self.summary = OneLine(workspace, 20), OneLine(workspace, 14)
        self.notation = Choice("Notation", workspace.set_notation)
        self.notation.setToolTip("The same network in two notations (Ctrl+T)")
        self.fit = button("Fit", self.canvas.fit, "Undo zooming and panning (Ctrl+0)", "link")
        rule = QFrame()
        rule.setProperty("role", "rule")
        last = self.footer = row(self.summary, self.fit, self.notation)
        last.setStretch(0, 1)
        below = QVBoxLayout()
        below.setContentsMargins(11, 4, 8, 0)
        below.addWidget(self.formula)
        below.addLayout(last)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(3, 3, 3, 3)
        layout.setSpacing(0)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(rule)
        layout.addLayout(below)

    def refresh(self) -> None:
        notation = self.workspace.notation
        if not self.shown.differs("notation", notation):
            return
        architecture = notation.architecture
        options = [(kind, f"Notation: {kind.label}") for kind in NOTATIONS.values()]
        self.notation.offer(options, type(notation))
        too_long = words("The formula is too long for one line. See the Formulas tab.")
        self.formula.say(notation.nested(), (too_long,))
        depth = formula(
            notation.depth,
            f" = {architecture.depth}",
            words(f" layer{'s' * (architecture.depth > 1)}  ·  "),
        )
        self.summary.say(
            formula(depth, notation.parameter_sum(), words(" parameters")),
            formula(depth, words(counted(architecture.parameters, "parameter"))),
        )
