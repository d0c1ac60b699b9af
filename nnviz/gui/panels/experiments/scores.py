"""The card that shows how a figure depends on the settings of an experiment."""

from functools import partial
from itertools import combinations

from PySide6.QtCore import QPointF

from nnviz.explain.analysis import comparisons, summary
from nnviz.explain.analysis.listings import Listing
from nnviz.gui.panels.experiments.score_views import ScoreMap, ScorePlot
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import KeptChoice, label
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.panel import Panel, Place, Side


class ScoresPanel(Panel):
    name = "Scores"
    places = (Place(Mode.EXPERIMENTS, Side.RIGHT),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.figure = self.add_choice("Which score is shown", "validation_loss")
        self.axes = KeptChoice("The settings on the axes", (), self.refresh)
        self.plot, self.map = ScorePlot(), ScoreMap()
        self.hint = label("", "remark", shrinks=True)
        for view in (self.plot, self.map):
            view.pressed.connect(partial(self._open, view))
        self.body.add((self.plot, 1), (self.map, 1), row((self.hint, 1), self.axes))

    def refresh(self) -> None:
        experiment = self.desk.lab.experiment
        if not self.shown.differs("all", experiment, self.figure.value, self.axes.value):
            return
        names = experiment.names if experiment else []
        options = [*combinations(names, 2), *combinations(names, 1)] or [()]
        titles = {each: " and ".join(map(summary.in_a_sentence, each)) for each in options}
        axes = self.axes.among({each: f"by {title}" for each, title in titles.items()})
        self.map.setVisible(len(axes) == 2)
        self.plot.setVisible(len(axes) < 2)
        self.axes.setVisible(len(options) > 1)
        self.figure.setVisible(experiment is not None)
        if experiment is None:
            self.hint.setText("")
            self.plot.show_grid(
                comparisons.Grid((), [], {}, {}), self.figure.value, self.workspace.project.data
            )
            return
        figures, grid = summary.figures_of(experiment), comparisons.grid_of(experiment, axes)
        if not experiment.losses_compare:
            figures = [name for name in figures if not name.endswith("loss")]
        figure = self.figure.value if self.figure.value in figures else experiment.ranked_by
        assert figure  # The window varies neither the data nor its target.
        self.figure.offer([(name, summary.TITLES[name]) for name in figures], figure)
        view = self.map if len(axes) == 2 else self.plot
        view.show_grid(grid, figure, summary.data_of(experiment))
        mean = "" if len(options) > 1 else f"Mean {summary.figure_name(figure)}"
        self.hint.setText(f"At {summary.settings_text(grid.held)}" if grid.held else mean)

    def listing(self) -> Listing | None:
        experiment = self.desk.lab.experiment
        return summary.of_groups(experiment) if experiment else None

    def _open(self, view: ScorePlot | ScoreMap, point: QPointF) -> None:
        if group := view.group_at(point):
            self.desk.lab.open(group.runs[0])
