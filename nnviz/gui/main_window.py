"""The window: where each view stands in each mode."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from nnviz.document.prediction import PICTURE_SUFFIXES
from nnviz.document.storage import is_project
from nnviz.gui.card import Shown
from nnviz.gui.commands import Commands
from nnviz.gui.files import Files
from nnviz.gui.findings import Findings
from nnviz.gui.frame_clock import FrameClock
from nnviz.gui.kept_runs import KeptRuns
from nnviz.gui.network_card import NetworkCard
from nnviz.gui.own_data import OwnData
from nnviz.gui.palette import Palette
from nnviz.gui.panels.activations import ActivationsPanel
from nnviz.gui.panels.drawing import DrawingPanel
from nnviz.gui.panels.evidence import EvidencePanel
from nnviz.gui.panels.gradient_check import GradientCheckPanel
from nnviz.gui.panels.landscape.crossing import CrossingPanel
from nnviz.gui.panels.landscape.panel import LandscapePanel
from nnviz.gui.panels.loss import LossPanel
from nnviz.gui.panels.matrix import MatrixPanel
from nnviz.gui.panels.output.panel import OutputPanel
from nnviz.gui.panels.points import PointsPanel
from nnviz.gui.panels.sheet import SheetPanel
from nnviz.gui.panels.steps import StepsPanel
from nnviz.gui.panels.weights import WeightsPanel
from nnviz.gui.picture_input import PictureInput, local_file
from nnviz.gui.stepper import Stepper
from nnviz.gui.toolbar import Toolbar
from nnviz.gui.workspace import Mode, Workspace

GAP = 10
Stretches = Mapping[QWidget, int]


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self._shown = workspace, Shown()
        workspace.setParent(self)
        self.stepper = stepper = Stepper(workspace)
        self.files = Files(self, workspace)
        self.pictures = PictureInput(self, workspace)
        self.setAcceptDrops(True)
        self.own_data = OwnData(self, workspace, self.files, self.pictures)
        self.network = NetworkCard(workspace, stepper)
        self.canvas = self.network.canvas
        self.commands = Commands(
            self, workspace, self.files, self.pictures, self.own_data, self.canvas, stepper
        )
        self.pieces = Palette(workspace, self.commands.own_data)
        self.toolbar = Toolbar(workspace, self.commands)
        self.weights = WeightsPanel(workspace)
        self.activations = ActivationsPanel(workspace)
        self.output = OutputPanel(workspace, self.own_data.predict)
        self.drawing = DrawingPanel(workspace, self.pictures)
        self.evidence = EvidencePanel(workspace)
        self.kept = KeptRuns(workspace)
        self.loss = LossPanel(workspace, self.kept)
        self.landscape = LandscapePanel(workspace)
        self.crossing = CrossingPanel(workspace, self.kept)
        self.findings = Findings(workspace)
        self.sheet = SheetPanel(workspace)
        self.matrix = MatrixPanel(workspace)
        self.steps = StepsPanel(workspace, stepper)
        self.points = PointsPanel(workspace, stepper)
        self.check = GradientCheckPanel(workspace, stepper)

        self._bottom, self._right = _group(QHBoxLayout, {}), _group(QVBoxLayout, {})
        middle = _group(QVBoxLayout, {self.network: 1, self.findings: 0, self._bottom: 0})
        cards = _group(QHBoxLayout, {self.pieces: 0, middle: 1, self._right: 0})
        cards.setContentsMargins(GAP, 0, GAP, GAP)
        self.setCentralWidget(_group(QVBoxLayout, {self.toolbar: 0, cards: 1}))
        for panel in (
            self.weights,
            self.activations,
            self.output,
            self.drawing,
            self.loss,
            self.sheet,
            self.matrix,
            self.steps,
            self.points,
            self.check,
            self.evidence,
            self.landscape,
            self.crossing,
        ):
            panel.setParent(self)
            panel.hide()
        FrameClock(
            workspace,
            always=[self.toolbar, self.canvas, self.drawing],
            in_turn=[
                self.output,
                self.weights,
                self.sheet,
                self.activations,
                self.output,
                self.loss,
                self.matrix,
                self.landscape,
                self.crossing,
                self.evidence,
            ],
        )
        workspace.changed.connect(self._arrange)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))
        workspace.changed.emit()
        self.canvas.setFocus()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowUnblocked:
            self.activateWindow()  # Without a window manager, nothing else hands the keys back.
        return super().event(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_leave():
            event.ignore()
            return
        self.hide()
        self.workspace.close()
        self.closed.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_file(event.mimeData()) or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        if path := local_file(event.mimeData()):
            self.take(path)
        else:
            self.pictures.take(event.mimeData())

    def take(self, path: Path) -> None:
        """Open a project, a picture, a table or a folder, whichever this is."""
        if is_project(path):
            self.files.open(path)
        elif path.suffix.lower() in PICTURE_SUFFIXES:
            self.pictures.read(path, path.name)
        else:
            self.own_data.open(path)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        mode, width, height = self.workspace.mode, self.width(), self.height()
        is_digits = self.workspace.project.data.is_digits
        draws = is_digits and not self.workspace.shows_confusion
        result = self.drawing if draws else self.output
        if not self._shown.differs("arrangement", mode, result, is_digits, width, height):
            return
        bottom: Stretches
        right: Stretches
        match mode:
            case Mode.TRAIN:
                side = max(min(width // 4, int(0.4 * height)), 300)
                bottom, right = (
                    {self.weights: 5, self.activations: 4},
                    {result: side + 52, self.loss: height - side - 160},
                )
                if is_digits:
                    bottom = {self.weights: 6, self.activations: 5, self.evidence: 6}
                size = side, 0.235 * height
            case Mode.FORMULAS:
                bottom, right = {self.matrix: 3, result: 2}, {self.sheet: 1}
                size = int(0.3 * width), 0.3 * height
            case Mode.STEPS:
                bottom, right = {self.steps: 1}, {self.points: 2, self.matrix: 3, self.check: 0}
                size = max(width // 4, 340), 0.33 * height
            case Mode.LANDSCAPE:
                bottom, right = {self.loss: 1, self.crossing: 1}, {self.landscape: 1}
                size = int(0.29 * width), 0.34 * height
        self._right.setFixedWidth(size[0])
        self._bottom.setFixedHeight(int(size[1]))
        if self._shown.differs("panels", mode, result, is_digits):
            for group in (self._bottom, self._right):
                _empty(group)
        _fill(self._bottom, bottom)
        _fill(self._right, right)


def _group(kind: type[QHBoxLayout | QVBoxLayout], members: Stretches) -> QWidget:
    group = QWidget()
    layout = kind(group)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(GAP)
    for widget, stretch in members.items():
        layout.addWidget(widget, stretch)
    return group


def _empty(group: QWidget) -> None:
    layout = group.layout()
    while layout and (item := layout.takeAt(0)) and (widget := item.widget()):
        widget.hide()


def _fill(group: QWidget, members: Stretches) -> None:
    layout = group.layout()
    assert isinstance(layout, QBoxLayout)
    for widget, stretch in members.items():
        if not layout.setStretchFactor(widget, stretch):
            layout.addWidget(widget, stretch)
            widget.show()
