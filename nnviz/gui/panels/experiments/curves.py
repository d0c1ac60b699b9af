"""The losses of an experiment's runs over the epochs."""

from nnviz.explain.analysis import comparisons, listings
from nnviz.explain.analysis.charts import Chart
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import label
from nnviz.gui.widgets.chart_plot import ChartPlot
from nnviz.gui.widgets.panel import Panel, Place, Side


class CurvesPanel(Panel):
    name = "Curves"
    places = (Place(Mode.EXPERIMENTS, Side.RIGHT),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.choice = self.add_choice("Which loss is shown", "validation")
        self.plot, self.hint = ChartPlot(), label("", "remark", shrinks=True)
        self.body.add((self.plot, 1), self.hint)
        self.plot.resized.connect(self.refresh_if_visible)

    def refresh(self) -> None:
        experiment, origin = self.desk.lab.experiment, self.choice.value
        if not self.shown.differs("all", experiment, origin, self.plot.size()):
            return
        self.choice.among({"validation": "Validation", "train": "Training"})
        chart = comparisons.curves(experiment, origin) if experiment else Chart("epoch", "loss", [])
        self.plot.show_chart(chart)
        self.hint.setText(comparisons.key_to(chart, experiment, origin) if experiment else "")

    def listing(self) -> listings.Listing | None:
        return listings.of_chart(self.plot.chart)
