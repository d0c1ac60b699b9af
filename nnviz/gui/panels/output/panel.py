"""The card that holds whichever output view suits the data."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF

from nnviz.data.targets import View
from nnviz.document.project import Project
from nnviz.explain.analysis import listings
from nnviz.explain.analysis.codes import makes_pictures
from nnviz.explain.numbers import judged_text
from nnviz.gui.files.own_data import predict
from nnviz.gui.panels.output.brush import Brush
from nnviz.gui.panels.output.points import Fit, PredictedAgainstTrue, Regions
from nnviz.gui.panels.output.reconstructions import Reconstructions
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.results import USUAL_THRESHOLD
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import button, label
from nnviz.gui.widgets.confusion import Confusion
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.panel import OUTPUT_PLACES, Panel, Place, Side
from nnviz.gui.widgets.scale import Scale

OutputView = Regions | Fit | PredictedAgainstTrue | Confusion | Reconstructions
VIEWS: dict[View, Callable[[Project], OutputView]] = {
    "regions": Regions,
    "confusion": lambda project: Confusion(project.data.classes),
    "fit": Fit,
    "scatter": PredictedAgainstTrue,
    "reconstructions": Reconstructions,
}


class OutputPanel(Panel):
    name = "Output"
    places = (*OUTPUT_PLACES, Place(Mode.RESULTS, Side.RIGHT, 11))

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        workspace = desk.workspace
        self.hint = label("", "remark", shrinks=True)
        self.view: OutputView | None = None
        self.switch = button("Draw", desk.outlook.switch_output, "Back to the pad", "link")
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
        if desk.outlook.shows_answer or data.input.is_text or data.target.denoises:
            return False
        if desk.workspace.mode is Mode.SPACE:  # The pad always has its place there.
            return not (data.classifies_digits or makes_pictures(desk.workspace.project))
        if desk.workspace.mode is Mode.RESULTS:  # The matrix has a panel of its own there.
            return "confusion" not in data.views and not data.is_stand_in
        return not data.input.is_handwriting or desk.outlook.shows_output

    def refresh(self) -> None:
        workspace, results = self.workspace, self.desk.results
        project, scores = workspace.project, workspace.player.scores
        if self.desk.outlook.shows_answer:
            return
        data = project.data
        if self.shown.differs("data", data, project.judged_on) or self.view is None:
            # Painting changes the data under the pointer, and the view must last through the drag.
            if isinstance(self.view, Regions) and self.view.suits(project):
                self.view.show_points(project)
                self.view.explain(self.scale)
            else:
                self.view = self._replace_view()
            self.brush.offer(data)
        view, running = self.view, workspace.player.is_running
        subject = view, project.network, project.preprocessing, data, running, results.threshold
        if isinstance(view, Confusion):
            if self.shown.differs("scores", view, scores):
                view.count(scores.of(project.judged_on) if scores else None)
        elif self.shown.differs("network", *subject):
            if isinstance(view, Regions):
                view.threshold = results.threshold
            view.draw(project, hurried=running)
        if self.shown.differs("probe", workspace.marked_probe, *subject, scores):
            view.mark(workspace.marked_probe)
        self.hint.setText(view.hint)
        takes_turns = workspace.mode not in (Mode.SPACE, Mode.RESULTS)
        self.switch.setVisible(data.input.is_handwriting and takes_turns)
        is_beside_score = workspace.mode is Mode.RESULTS
        self.remark.setText(
            results.threshold_text if is_beside_score else judged_text(scores, project)
        )

    def listing(self) -> listings.Listing | None:
        if isinstance(self.view, Confusion):
            return listings.of_confusion(self.view.classes, self.view.counts)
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
        view = VIEWS[data.views[0]](project)
        view.pressed.connect(self._follow)
        self.body.insertWidget(1, view, 1)
        self.scale.setVisible(bool(data.classes))
        if isinstance(view, Regions | Confusion):
            view.explain(self.scale)
        self.predict.setVisible(not has_regions and not data.input.is_handwriting)
        self.brush.choice.setVisible(isinstance(view, Regions))
        if isinstance(view, Regions):
            view.dragged.connect(lambda at: self.brush.touch(view, at))
        if isinstance(view, Confusion):
            view.described.connect(self.refresh)
        return view

    def _follow(self, position: QPointF) -> None:
        if isinstance(self.view, Confusion):
            if cell := self.view.cell_under(position):
                results = self.desk.results
                results.judge(self.workspace.project.judged_on)
                results.set_threshold(USUAL_THRESHOLD)
                results.choose_cell(cell)
                self.workspace.set_mode(Mode.RESULTS)
        elif isinstance(self.view, Regions) and self.brush.is_active:
            self.brush.press(self.view, position)
        elif self.view and (probe := self.view.probe_at(position)):
            self.workspace.follow(probe)
