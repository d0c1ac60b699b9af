"""The card that holds whichever output view suits the data."""

from PySide6.QtCore import QPointF

from nnviz.explain.figures import test_text
from nnviz.explain.probe import is_plottable
from nnviz.gui.card import Card, label
from nnviz.gui.panels.output.confusion import Confusion
from nnviz.gui.panels.output.points import Fit, PredictedAgainstTrue, Regions
from nnviz.gui.workspace import Workspace

OutputView = Regions | Fit | PredictedAgainstTrue | Confusion


class OutputPanel(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Output")
        self.hint = label("", "remark", shrinks=True)
        self.body.addWidget(self.hint)
        self.view: OutputView | None = None

    def refresh(self) -> None:
        workspace = self.workspace
        project = workspace.project
        if self.shown.differs("data", project.data) or self.view is None:
            self.view = self._replace_view()
        if self.shown.differs("network", project.network, project.preprocessing, self.view):
            self.view.draw(project)
        if self.shown.differs("probe", workspace.probe, project.network, self.view):
            self.view.mark(project, workspace.probe)
        self.remark.setText(test_text(workspace.scores, project.data))

    def _replace_view(self) -> OutputView:
        if self.view:
            self.body.removeWidget(self.view)
            self.view.hide()
            self.view.deleteLater()
        data = self.workspace.project.data
        view: OutputView
        if data.classes:
            view = Regions(data) if is_plottable(data) and data.inputs == 2 else Confusion(data)
        else:
            view = (
                Fit(data) if is_plottable(data) and data.inputs == 1 else PredictedAgainstTrue(data)
            )
        view.pressed.connect(self._follow)
        self.body.insertWidget(1, view, 1)
        self.hint.setText(view.hint)
        return view

    def _follow(self, position: QPointF) -> None:
        if self.view and (probe := self.view.probe_at(position, self.workspace.probe)):
            self.workspace.follow(probe)
