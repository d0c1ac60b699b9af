"""The card that holds whichever output view suits the data."""

from PySide6.QtCore import QPointF

from nnviz.explain.figures import test_text
from nnviz.explain.probe import is_plottable
from nnviz.gui.card import Card, button, label, row
from nnviz.gui.dialogs.examples import ExampleList
from nnviz.gui.panels.output.confusion import Confusion
from nnviz.gui.panels.output.points import Fit, PredictedAgainstTrue, Regions
from nnviz.gui.workspace import Workspace

OutputView = Regions | Fit | PredictedAgainstTrue | Confusion


class OutputPanel(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Output")
        self.hint = label("", "remark", shrinks=True)
        self.view: OutputView | None = None
        self.switch = button("", workspace.switch_output, "Show the output another way", "link")
        self.footer = row(self.hint, self.switch)
        self.footer.setStretch(0, 1)
        self.body.addLayout(self.footer)

    def refresh(self) -> None:
        workspace = self.workspace
        project, scores = workspace.project, workspace.scores
        if self.shown.differs("data", project.data, workspace.shows_confusion) or self.view is None:
            self.view = self._replace_view()
        if not isinstance(self.view, Confusion):
            if self.shown.differs("network", project.network, project.preprocessing, self.view):
                self.view.draw(project)
        elif scores and self.shown.differs("scores", scores.test.predicted.tobytes(), self.view):
            self.view.count(scores.test)
        if self.shown.differs("probe", workspace.probe, project.network, scores, self.view):
            self.view.mark(project, workspace.probe)
        self.remark.setText(test_text(scores, project.data))

    def _replace_view(self) -> OutputView:
        if self.view:
            self.body.removeWidget(self.view)
            self.view.hide()
            self.view.deleteLater()
        data = self.workspace.project.data
        has_regions = bool(data.classes) and is_plottable(data) and data.inputs == 2
        view: OutputView
        if data.classes:
            view = (
                Regions(data)
                if has_regions and not self.workspace.shows_confusion
                else Confusion(data)
            )
        else:
            view = (
                Fit(data) if is_plottable(data) and data.inputs == 1 else PredictedAgainstTrue(data)
            )
        view.pressed.connect(self._follow)
        self.body.insertWidget(1, view, 1)
        self.hint.setText(view.hint)
        self.switch.setVisible(has_regions or data.picture is not None)
        other = "Confusion" if isinstance(view, Regions) else "Regions" if has_regions else "Draw"
        self.switch.setText(other)
        return view

    def _follow(self, position: QPointF) -> None:
        if isinstance(self.view, Confusion):
            if found := self.view.members_at(position):
                ExampleList(self.workspace, self, *found)
        elif self.view and (probe := self.view.probe_at(position)):
            self.workspace.follow(probe)
