"""The formula sheet."""

from nnviz.explain.sheet import Sheet
from nnviz.gui.card import Card, scrolling
from nnviz.gui.formula_view import FormulaView
from nnviz.gui.workspace import Workspace


class SheetPanel(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Formulas")
        self.remark.setText("Point at a symbol, or click a neuron")
        self.formulas = FormulaView(workspace)
        self.body.addWidget(scrolling(self.formulas, "Formulas"), 1)

    def refresh(self) -> None:
        workspace = self.workspace
        subject = workspace.project, workspace.notation, workspace.focus
        if self.shown.differs("all", *subject, workspace.reading, workspace.scores):
            self.formulas.show_lines(Sheet(*subject).lines(workspace.reading, workspace.scores))
