"""The loss along the line to another network: a swapped copy, or an experiment's run."""

from dataclasses import replace
from functools import partial

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.budget import check_affordable
from nnviz.explain.analysis import listings
from nnviz.explain.analysis.barriers import SHARES, Crossing, across_a_swap, between_runs
from nnviz.explain.analysis.charts import Chart, Series
from nnviz.explain.analysis.comparisons import run_name
from nnviz.explain.analysis.landscape import conditions, terrain
from nnviz.explain.analysis.summary import settings_text
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import give_lines, paragraph
from nnviz.gui.widgets.chart_plot import ChartPlot
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.runtime.job import Job
from nnviz.runtime.run import hold_back

REST_SECONDS = 1.5


class CrossingPanel(Panel):
    name = "Along a line"
    places = (Place(Mode.LANDSCAPE, Side.BELOW),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._names: dict[Project | None, str] = {}
        self.choice = self.add_choice("The weights at the other end of the line", None)
        self.choice.setToolTip("You can also choose an experiment's run with the same layers")
        self.plot, self.about = ChartPlot(), paragraph(4)
        self.body.add((self.plot, 1), self.about)
        self._line = self.derive(self._arrive, self.about.setText)

    def refresh(self) -> None:
        workspace, project = self.workspace, self.workspace.project
        experiment = None if self.desk.lab.is_running else self.desk.lab.experiment
        if self.shown.differs("options", experiment, project.architecture, project.data):
            self._names = {None: "two neurons swapped"}
            for run in experiment.runs if experiment else ():
                if experiment and _is_comparable(project, run.project):
                    name = f"{run_name(run, experiment)}, {settings_text(run.settings)}"
                    self._names[run.project] = name.rstrip(", ")
            options = {run: f"To {name[:30]}" for run, name in self._names.items()}
            self.choice.value = self.choice.among(options)
        other = self.choice.value
        if self._line.turn_to(other, terrain(project)):
            give_lines(self.about, 4 + bool(conditions(project)))
            self._arrive("Computing…")
        running = workspace.player.is_running
        if self._line.is_due(project.network, patient=running):
            work = partial(_compute, project, other, self._names[other], REST_SECONDS * running)
            self._line.start(work, self._arrive)

    def listing(self) -> listings.Listing | None:
        chart = self.plot.chart
        return listings.of_chart(replace(chart, series=chart.series[1:]))

    def _arrive(self, result: Crossing | str) -> None:
        series, quantity = [], "loss"
        if isinstance(result, Crossing):
            quantity, ends = result.quantity, np.array([0, -1])
            series = [
                Series((), SHARES[ends], result.losses[ends]),
                Series((), SHARES, result.losses),
            ]
        self.plot.show_chart(
            Chart("position on the line", quantity, series), [theme.colors.faint, theme.colors.path]
        )
        self.about.setText(result if isinstance(result, str) else result.about)


def _is_comparable(first: Project, second: Project) -> bool:
    """Whether the line between their weights is a line in one loss landscape."""
    one, other = ((p.architecture, p.data.name, p.preprocessing.scales) for p in (first, second))
    return one == other


def _compute(project: Project, other: Project | None, name: str, rest: float, job: Job) -> Crossing:
    check_affordable(project.architecture, "this plot")
    job.rest(rest)
    hold_back(project, 64, job)
    if other:
        return between_runs(project, other, name, job.breathe, job.report)
    return across_a_swap(project, job.breathe, job.report)
