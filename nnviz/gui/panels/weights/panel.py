"""The weights: as matrices, as pictures, or summed up layer by layer."""

from PySide6.QtCore import QPointF, QRectF

from nnviz.explain.analysis import charts, listings
from nnviz.explain.formulas.captions import weight_value
from nnviz.explain.parts import Weight
from nnviz.gui.panels.weights.kernels import Kernels, layers_with_kernels
from nnviz.gui.panels.weights.maps import Matrices, Pictures
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import KeptChoice
from nnviz.gui.widgets.chart_plot import ChartPlot
from nnviz.gui.widgets.layer_choice import LayerChoice
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.plots import Surface
from nnviz.gui.widgets.scale import Scale
from nnviz.gui.widgets.weight_editing import WeightDrag, type_weight

CHARTS = {
    "Histograms": charts.weight_histograms,
    "Size over time": charts.weight_sizes,
    "Gradients": charts.gradient_sizes,
}
MATRICES, PICTURES, CHANGE = "Matrices", "As pictures", "As change"
HINT = "Drag a weight up or down, or double-click it to type one"
SCALES = ".\nIn a normalization layer, the color shows how far a scale is from 1"


class WeightsPanel(Panel):
    name = "Weights"
    places = (Place(Mode.TRAIN, Side.BELOW, 6, presented=False),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        workspace = desk.workspace
        self.choice = KeptChoice("How the weights are shown", PICTURES, self._choose)
        self.which = LayerChoice(self.refresh)
        self.header.add(self.which, self.choice)
        self.surface = Surface()
        self.chart = ChartPlot()
        self._plot = self.chart_when_ready(self.chart)
        self.scale = Scale("The colors of the weights")
        self.body.addLayout(row(self.surface, self.scale, self.chart, spacing=4), 1)
        self.view: Matrices | Pictures | Kernels
        self.marker = self.surface.marker(2)
        self.surface.resized.connect(self.refresh_if_visible)
        self.surface.pointed.connect(lambda at: workspace.hover(at and self.view.part_at(at)))
        self.surface.pressed.connect(self._press)
        self.surface.dragged.connect(lambda at: self._drag.move(at) if self._drag else None)
        self.surface.double_clicked.connect(self._type)
        self._drag: WeightDrag | None = None

    def refresh(self) -> None:
        workspace = self.workspace
        project, shape = workspace.project, workspace.project.data.input.image_shape
        options = [MATRICES, *((PICTURES, CHANGE) if shape else ()), *CHARTS]
        kind = self.choice.value if self.choice.value in options else MATRICES
        if self.shown.differs("kind", kind, shape):
            self.choice.among({each: each for each in options})
            self.surface.setVisible(kind not in CHARTS)
            self.scale.setVisible(kind not in CHARTS)
            self.chart.setVisible(kind in CHARTS)
        as_pictures = kind in (PICTURES, CHANGE)
        chosen = self.which.of(layers_with_kernels(project.architecture) if as_pictures else ())
        if kind in CHARTS:
            self.readout.say(())
            self._plot(CHARTS[kind])
            return
        if self.shown.differs("view", workspace.notation, shape, kind, self.surface.size(), chosen):
            self.surface.clear()
            self.surface.setToolTip(HINT + SCALES * project.architecture.normalizes)
            if chosen:
                self.view = Kernels(self.desk, self.surface, chosen)
            elif shape and kind != MATRICES:
                self.view = Pictures(self.desk, self.surface, shape)
            else:
                self.view = Matrices(workspace, self.surface)
        if self.shown.differs("weights", project.network, self.view):
            if isinstance(self.view, Kernels):  # Each layer has its range beneath it.
                self.view.draw()
                self.scale.show_ramp(theme.colors.weights, "−", "0", "+")
            else:
                self.scale.show_weights(self.view.draw())
        area = self.view.area_of(workspace.lit)
        self.marker.setVisible(area is not None)
        if area:
            self.marker.setRect(area)
        lit = workspace.lit
        self.readout.say(
            weight_value(lit, project, workspace.notation) if isinstance(lit, Weight) else ()
        )

    def listing(self) -> listings.Listing | None:
        if self.choice.value in CHARTS:
            return listings.of_chart(self.chart.chart)
        return listings.of_weights(self.workspace.project)

    def _choose(self) -> None:
        self.desk.outlook.show_change(self.choice.value == CHANGE)

    def _press(self, at: QPointF) -> None:
        part = self.view.part_at(at)
        self.workspace.select(part)
        self._drag = WeightDrag(self.workspace, part, at) if isinstance(part, Weight) else None

    def _type(self, at: QPointF) -> None:
        self._drag = None
        if isinstance(part := self.view.part_at(at), Weight):
            at = self.surface.mapToParent(at * self.surface.factor)
            type_weight(self, QRectF(at, at), self.workspace, part)
