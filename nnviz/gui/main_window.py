"""The window: where each view stands."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QCloseEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from nnviz.gui.commands import Commands
from nnviz.gui.files import Files
from nnviz.gui.frame_clock import FrameClock
from nnviz.gui.network_card import NetworkCard
from nnviz.gui.palette import Palette
from nnviz.gui.panels.activations import ActivationsPanel
from nnviz.gui.panels.drawing import DrawingPanel
from nnviz.gui.panels.loss import LossPanel
from nnviz.gui.panels.output.panel import OutputPanel
from nnviz.gui.panels.weights import WeightsPanel
from nnviz.gui.toolbar import Toolbar
from nnviz.gui.workspace import Workspace

GAP = 10


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        workspace.setParent(self)
        self.files = Files(self, workspace)
        self.commands = Commands(self, workspace, self.files)
        self.toolbar = Toolbar(workspace, self.commands)
        self.pieces = Palette(workspace)
        self.network = NetworkCard(workspace)
        self.canvas = self.network.canvas
        self.weights = WeightsPanel(workspace)
        self.activations = ActivationsPanel(workspace)
        self.output = OutputPanel(workspace)
        self.drawing = DrawingPanel(workspace)
        self.loss = LossPanel(workspace)
        self._arrange()
        FrameClock(
            workspace,
            always=[self.toolbar, self.canvas, self.drawing],
            in_turn=[self.output, self.weights, self.activations, self.output, self.loss],
        )
        workspace.changed.connect(self._choose_panels)
        self._choose_panels()
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))
        self.canvas.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.workspace.close()
        self.closed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = min(self.width() // 4, int(0.4 * self.height()))
        self._right.setFixedWidth(max(side, 300))
        for panel in (self.output, self.drawing):
            panel.setFixedHeight(side + 46)
        self._bottom.setFixedHeight(int(0.235 * self.height()))

    def _arrange(self) -> None:
        self._bottom = _group(QHBoxLayout, (self.weights, 5), (self.activations, 4))
        self._right = _group(QVBoxLayout, (self.output, 0), (self.drawing, 0), (self.loss, 1))
        middle = _group(QVBoxLayout, (self.network, 1), (self._bottom, 0))
        cards = _group(QHBoxLayout, (self.pieces, 0), (middle, 1), (self._right, 0))
        cards.setContentsMargins(GAP, 0, GAP, GAP)
        self.setCentralWidget(_group(QVBoxLayout, (self.toolbar, 0), (cards, 1)))

    def _choose_panels(self) -> None:
        draws = self.workspace.project.data.picture is not None
        hidden, shown = (self.output, self.drawing) if draws else (self.drawing, self.output)
        hidden.hide()
        shown.show()


def _group(kind: type[QHBoxLayout | QVBoxLayout], *members: tuple[QWidget, int]) -> QWidget:
    group = QWidget()
    layout = kind(group)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(GAP)
    for widget, stretch in members:
        layout.addWidget(widget, stretch)
    return group
