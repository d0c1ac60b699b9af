"""The window: its parts, and what is dropped on it."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow

from nnviz.document.prediction import PICTURE_SUFFIXES
from nnviz.document.storage import is_project
from nnviz.gui.files.exports import Exports
from nnviz.gui.files.own_data import OwnData
from nnviz.gui.files.picture_input import PictureInput, local_file
from nnviz.gui.files.projects import Files
from nnviz.gui.files.recording import Recorder
from nnviz.gui.panels.activations import ActivationsPanel
from nnviz.gui.panels.drawing import DrawingPanel
from nnviz.gui.panels.evidence import EvidencePanel
from nnviz.gui.panels.gradient_check import GradientCheckPanel
from nnviz.gui.panels.landscape.crossing import CrossingPanel
from nnviz.gui.panels.landscape.panel import LandscapePanel
from nnviz.gui.panels.lesson import LessonPanel
from nnviz.gui.panels.loss import LossPanel
from nnviz.gui.panels.matrix import MatrixPanel
from nnviz.gui.panels.network import NetworkCard
from nnviz.gui.panels.output.panel import OutputPanel
from nnviz.gui.panels.points import PointsPanel
from nnviz.gui.panels.sheet import SheetPanel
from nnviz.gui.panels.steps import StepsPanel
from nnviz.gui.panels.weights.panel import WeightsPanel
from nnviz.gui.shell.arrangement import Arrangement
from nnviz.gui.shell.commands import Commands
from nnviz.gui.shell.findings import Findings
from nnviz.gui.shell.palette import Palette
from nnviz.gui.shell.panel_menus import add_panel_menus
from nnviz.gui.shell.toolbar import Toolbar
from nnviz.gui.state.frame_clock import FrameClock
from nnviz.gui.state.kept_runs import KeptRuns
from nnviz.gui.state.stepper import Stepper
from nnviz.gui.state.tutor import Tutor
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import View

SMALLEST = QSize(1200, 640)
REFRESHED_IN_TURN = (
    *("output", "weights", "sheet", "activations", "output", "loss"),
    *("matrix", "landscape", "crossing", "evidence", "lesson"),
)


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        workspace.setParent(self)
        self.setAcceptDrops(True)
        self.installEventFilter(self)
        self.stepper = stepper = Stepper(workspace)
        self.files = Files(self, workspace)
        self.exports = Exports(self, workspace, self.files)
        self.pictures = PictureInput(self, workspace)
        self.own_data = OwnData(self, workspace, self.files, self.pictures)
        self.kept = KeptRuns(workspace)
        self.tutor = Tutor(workspace, self.files, self.kept)
        self.network = NetworkCard(workspace, stepper)
        self.canvas = self.network.canvas
        self.commands = Commands(self)
        self.toolbar = Toolbar(workspace, self.commands)
        self.pieces = Palette(workspace, self.commands.own_data, self.tutor.show_list)
        self.lesson = LessonPanel(workspace, self.tutor)
        self.findings = Findings(workspace)
        self.weights = WeightsPanel(workspace)
        self.activations = ActivationsPanel(workspace)
        self.output = OutputPanel(workspace, self.own_data.predict)
        self.drawing = DrawingPanel(workspace, self.pictures)
        self.evidence = EvidencePanel(workspace)
        self.loss = LossPanel(workspace, self.kept)
        self.landscape = LandscapePanel(workspace)
        self.crossing = CrossingPanel(workspace, self.kept)
        self.sheet = SheetPanel(workspace)
        self.matrix = MatrixPanel(workspace)
        self.steps = StepsPanel(workspace, stepper)
        self.points = PointsPanel(workspace, stepper)
        self.check = GradientCheckPanel(workspace, stepper)

        views = {name: each for name, each in vars(self).items() if isinstance(each, View)}
        del views["canvas"]
        others = "toolbar", "pieces", "lesson"
        panels = {name: view for name, view in views.items() if name not in others}
        add_panel_menus(panels, workspace, self.exports)
        self.setCentralWidget(whole := Arrangement(workspace, self.tutor, views, self.findings))
        self.recorder = Recorder(whole, workspace, stepper, self.files, self.exports)
        always = [self.toolbar, self.canvas, self.drawing]
        FrameClock(workspace, always, [views[name] for name in REFRESHED_IN_TURN])
        self.setMinimumSize(SMALLEST.boundedTo(self.screen().availableSize()))
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))
        workspace.opened.connect(self.canvas.setFocus)
        workspace.changed.emit()
        self.canvas.setFocus()

    def switch_presenting(self) -> None:
        workspace = self.workspace
        workspace.is_presenting = not workspace.is_presenting
        state, full = self.windowState(), Qt.WindowState.WindowFullScreen
        self.setWindowState(state | full if workspace.is_presenting else state & ~full)
        workspace.changed.emit()
        hint = "Press Esc to stop presenting. The ⋯ of any panel enlarges it."
        workspace.noted.emit(hint if workspace.is_presenting else "")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.workspace.enlarged:
            self.workspace.enlarge(None)
        elif self.workspace.is_presenting:
            self.switch_presenting()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Overriding `event` would do too, but would hold the GIL through all of Qt's painting."""
        if event.type() == QEvent.Type.WindowUnblocked:
            self.activateWindow()  # Without a window manager, nothing else hands the keys back.
        return False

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
