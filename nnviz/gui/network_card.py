"""The card in the middle: the canvas, with the network's formula below it."""

from PySide6.QtWidgets import QFrame, QVBoxLayout

from nnviz.errors import counted
from nnviz.gui.canvas.canvas import Canvas
from nnviz.gui.card import View, label, row
from nnviz.gui.formula_view import NestedFormula
from nnviz.gui.notice import Notice
from nnviz.gui.workspace import Workspace


class NetworkCard(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setProperty("role", "card")
        self.canvas = Canvas(workspace)
        self.notice = Notice(workspace, self.canvas)
        self.formula = NestedFormula(workspace)
        self.summary = label("", "remark")
        rule = QFrame()
        rule.setProperty("role", "rule")
        below = QVBoxLayout()
        below.setContentsMargins(13, 4, 10, 4)
        below.addWidget(self.formula)
        below.addLayout(row(self.summary, None))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(3, 3, 3, 3)
        layout.setSpacing(0)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(rule)
        layout.addLayout(below)

    def refresh(self) -> None:
        notation = self.workspace.notation
        architecture = notation.architecture
        self.summary.setText(
            f"{notation.depth} = {counted(architecture.depth, 'layer')} · "
            f"{counted(architecture.parameters, 'parameter')}"
        )
