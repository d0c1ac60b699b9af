"""The card that holds whichever output view suits the data."""

from functools import partial

from PySide6.QtCore import QPointF

from nnviz.data.targets import View
from nnviz.explain.analysis import listings
from nnviz.explain.numbers import judged_text
from nnviz.gui.dialogs.examples import ExampleList
from nnviz.gui.files.own_data import predict
from nnviz.gui.panels.output.brush import Brush
from nnviz.gui.panels.output.confusion import Confusion
from nnviz.gui.panels.output.points import Fit, PredictedAgainstTrue, Regions
from nnviz.gui.panels.output.reconstructions import Reconstructions
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import button, label
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.panel import OUTPUT_PLACES, Panel
from nnviz.gui.widgets.scale import Scale

OutputView = Regions | Fit | PredictedAgainstTrue | Confusion | Reconstructions
VIEWS: dict[View, type[OutputView]] = {
    "regions": Regions,
    "confusion": Confusion,
    "fit": Fit,
    "scatter": PredictedAgainstTrue,
    "reconstructions": Reconstructions,
}


class OutputPanel(Panel):
    name = "Output"
    places = OUTPUT_PLACES

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        workspace = desk.workspace
        self.hint = label("", "remark", shrinks=True)
        self.view: OutputView | None = None
        self.switch = button("", desk.outlook.switch_output, "Show the output another way", "link")
        self.predict = button(
            "Predict…", partial(predict, self, workspace), "Try a new case (Ctrl+P)", "link"
        )
        self.brush = Brush(workspace)
        self.footer = row((self.hint, 1), self.brush.choice, self.predict, self.switch, spacing=4)
        self.scale = Scale("What the colors stand for", 90)
        self.body.add(row(None, self.scale, None), self.footer)
        self.body.setSpacing(1)
        self.body.setContentsMargins(13, 7, 13, 4)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        data = desk.workspace.project.data
        if desk.workspace.mode is Mode.SPACE:  # The pad always has its place there.
            return not data.classifies_digits
        return not data.input.is_handwriting or desk.outlook.shows_confusion

    def refresh(self) -> None:
        workspace = self.workspace
        project, scores = workspace.project, workspace.player.scores
        data, confusion = project.data, self.desk.outlook.shows_confusion
        if self.shown.differs("data", data, project.judged_on, confusion) or self.view is None:
            # Painting changes the data under the pointer, and the view must last through the drag.
            if isinstance(self.view, Regions) and self.view.suits(project) and not confusion:
                self.view.show_points(project)
                self.view.explain(self.scale)
            else:
                self.view = self._replace_view()
            self.brush.offer(data)
        view, running = self.view, workspace.player.is_running
        subject = view, project.network, project.preprocessing, project.data, running
        if self.shown.differs("network", *subject, isinstance(view, Confusion) and scores):
            if not isinstance(view, Confusion):
                view.draw(project, hurried=running)
            elif scores is None or (running and view.is_quick(project)):
                view.count_quickly(project)
            else:
                view.count(scores.of(view.origin).rows, scores.of(view.origin).predicted)
        if self.shown.differs("probe", workspace.probe, *subject, scores):
            view.mark(workspace.probe)
        self.hint.setText(view.hint)
        takes_turns = project.data.input.is_handwriting and workspace.mode is not Mode.SPACE
        self.switch.setVisible(len(project.data.views) > 1 or takes_turns)
        self.remark.setText(judged_text(scores, project))

    def listing(self) -> listings.Listing | None:
        if isinstance(self.view, Confusion):
            return listings.of_confusion(self.view.data.classes, self.view.counts)
        if isinstance(self.view, Reconstructions):
            return None
        return listings.of_points(self.workspace.project)

    def _replace_view(self) -> OutputView:
        if self.view:
            self.body.removeWidget(self.view)
            self.view.hide()
            self.view.deleteLater()
        project, data = self.workspace.project, self.workspace.project.data
        has_regions = "regions" in data.views
        view = VIEWS[data.views[-1 if self.desk.outlook.shows_confusion else 0]](project)
        view.pressed.connect(self._follow)
        self.body.insertWidget(1, view, 1)
        self.scale.setVisible(bool(data.classes))
        if isinstance(view, Regions | Confusion):
            view.explain(self.scale)
        self.predict.setVisible(not has_regions and not data.input.is_handwriting)
        self.brush.choice.setVisible(isinstance(view, Regions))
        if isinstance(view, Regions):
            view.dragged.connect(lambda at: self.brush.touch(view, at))
        other = "Confusion" if isinstance(view, Regions) else "Regions" if has_regions else "Draw"
        self.switch.setText(other)
        return view

    def _follow(self, position: QPointF) -> None:
        if isinstance(self.view, Confusion):
            if found := self.view.members_at(position):
                ExampleList(self.workspace, self, *found)
        elif isinstance(self.view, Regions) and self.brush.is_active:
            self.brush.press(self.view, position)
        elif self.view and (probe := self.view.probe_at(position)):
            self.workspace.follow(probe)
