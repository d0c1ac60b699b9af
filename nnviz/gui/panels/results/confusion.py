"""The card with the confusion matrix."""

from PySide6.QtCore import QPointF

from nnviz.data.dataset import NAMES
from nnviz.explain.analysis import listings
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import paragraph
from nnviz.gui.widgets.confusion import Confusion
from nnviz.gui.widgets.panel import Panel, Place, Side


class ConfusionPanel(Panel):
    name = "Confusion matrix"
    places = (Place(Mode.RESULTS, Side.LEFT),)
    rest = 0.1

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.matrix, self.hint = Confusion(), paragraph(2)
        self.matrix.pressed.connect(self._choose)
        self.matrix.described.connect(self.refresh)
        self.body.add((self.matrix, 1), self.hint)
        self.body.setContentsMargins(13, 7, 13, 2)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        data = desk.workspace.project.data
        return bool(data.classes) and not data.is_stand_in

    def refresh(self) -> None:
        results, classes = self.desk.results, self.workspace.project.data.classes
        if not classes:
            return
        if self.shown.differs("classes", classes):
            self.matrix.name_classes(classes)
        if self.shown.differs("score", results.subject):
            self.matrix.count(results.score)
        if self.shown.differs("probe", results.subject, self.workspace.marked_probe):
            self.matrix.mark(self.workspace.marked_probe)
        self.remark.setText(results.threshold_text or f"{NAMES[results.origin]} set")
        self.hint.setText(self.matrix.hint)

    def listing(self) -> listings.Listing:
        return listings.of_confusion(self.matrix.classes, self.matrix.counts)

    def _choose(self, position: QPointF) -> None:
        """A second click lets go of the cell."""
        results, cell = self.desk.results, self.matrix.cell_under(position)
        results.choose_cell(None if cell == results.cell else cell)
