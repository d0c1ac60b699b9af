"""The formula sheet."""

from nnviz.explain.formulas.sheet import Sheet
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import Card, scrolling
from nnviz.gui.widgets.formula_view import FormulaView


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
