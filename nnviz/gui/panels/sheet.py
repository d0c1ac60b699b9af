"""The formula sheet."""

from nnviz.explain.formulas.sheet import Sheet
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import scrolling
from nnviz.gui.widgets.formula_view import FormulaView
from nnviz.gui.widgets.panel import Panel, Place, Side


class SheetPanel(Panel):
    name = "Formulas"
    places = (Place(Mode.FORMULAS, Side.RIGHT),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.remark.setText("Point at a symbol, or click a neuron")
        self.formulas = FormulaView(desk)
        self.body.addWidget(scrolling(self.formulas, "Formulas"), 1)

    def refresh(self) -> None:
        workspace = self.workspace
        subject = workspace.project, workspace.notation, workspace.focus
        if self.shown.differs("all", *subject, workspace.reading, workspace.scores):
            self.formulas.show_lines(Sheet(*subject).lines(workspace.reading, workspace.scores))
