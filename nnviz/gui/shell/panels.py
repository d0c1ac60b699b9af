"""Every panel. Those that share a side of the window stand there in this order."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from nnviz.gui.panels.activations import ActivationsPanel
from nnviz.gui.panels.answer import AnswerPanel
from nnviz.gui.panels.codes.blend import BlendPanel
from nnviz.gui.panels.codes.new_pictures import NewPicturesPanel
from nnviz.gui.panels.diffusion.panel import DiffusionPanel
from nnviz.gui.panels.drawing import DrawingPanel
from nnviz.gui.panels.experiments.curves import CurvesPanel
from nnviz.gui.panels.experiments.runs import RunsPanel
from nnviz.gui.panels.experiments.scores import ScoresPanel
from nnviz.gui.panels.experiments.setup import SetupPanel
from nnviz.gui.panels.filter.panel import FilterPanel
from nnviz.gui.panels.gradient_check import GradientCheckPanel
from nnviz.gui.panels.landscape.crossing import CrossingPanel
from nnviz.gui.panels.landscape.panel import LandscapePanel
from nnviz.gui.panels.loss import LossPanel
from nnviz.gui.panels.matrix import MatrixPanel
from nnviz.gui.panels.network import NetworkPanel
from nnviz.gui.panels.output.panel import OutputPanel
from nnviz.gui.panels.own_drawings import OwnDrawingsPanel
from nnviz.gui.panels.page import PagePanel
from nnviz.gui.panels.points import PointsPanel
from nnviz.gui.panels.results.classes import ClassesPanel
from nnviz.gui.panels.results.confusion import ConfusionPanel
from nnviz.gui.panels.results.mistakes import MistakesPanel
from nnviz.gui.panels.results.residuals import ResidualsPanel
from nnviz.gui.panels.results.score import ScorePanel
from nnviz.gui.panels.results.threshold import ThresholdPanel
from nnviz.gui.panels.sheet import SheetPanel
from nnviz.gui.panels.space.embeddings import EmbeddingsPanel
from nnviz.gui.panels.space.panel import SpacePanel
from nnviz.gui.panels.steps import StepsPanel
from nnviz.gui.panels.text.attention import AttentionPanel
from nnviz.gui.panels.text.write import WritePanel
from nnviz.gui.panels.weights.panel import WeightsPanel
from nnviz.gui.panels.why.fool import FoolPanel
from nnviz.gui.panels.why.likes import LikesPanel
from nnviz.gui.panels.why.panel import WhyPanel
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets.magnification import fit_sizes
from nnviz.gui.widgets.panel import Panel

PANELS: tuple[type[Panel], ...] = (
    NetworkPanel,
    PointsPanel,
    MatrixPanel,
    GradientCheckPanel,
    ScorePanel,
    ClassesPanel,
    ConfusionPanel,
    ResidualsPanel,
    ThresholdPanel,
    OutputPanel,
    AnswerPanel,
    DrawingPanel,
    WritePanel,
    DiffusionPanel,
    PagePanel,
    BlendPanel,
    NewPicturesPanel,
    FilterPanel,
    AttentionPanel,
    OwnDrawingsPanel,
    WeightsPanel,
    ActivationsPanel,
    WhyPanel,
    FoolPanel,
    LikesPanel,
    MistakesPanel,
    LossPanel,
    CrossingPanel,
    LandscapePanel,
    SheetPanel,
    StepsPanel,
    SpacePanel,
    EmbeddingsPanel,
    SetupPanel,
    RunsPanel,
    CurvesPanel,
    ScoresPanel,
)


class Panels(dict[str, Panel]):
    """By name. Each is made when it is first asked for, so the window opens sooner."""

    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__()
        self._desk, self._parent = desk, parent
        self.equip: Callable[[Panel], object] = lambda _: None

    def __missing__(self, name: str) -> Panel:
        panel = self[name] = {kind.name: kind for kind in PANELS}[name](self._desk)
        panel.setParent(self._parent)
        fit_sizes(panel)
        panel.hide()
        panel.lower()
        self.equip(panel)
        return panel

    def make_another(self) -> bool:
        """False once there are all of them."""
        return any(self[kind.name] for kind in PANELS if kind.name not in self)
