"""The window: its parts, and what is dropped on it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from nnviz.course.reading import is_assignment
from nnviz.data.pictures.folder_survey import SUFFIXES as PICTURE_SUFFIXES
from nnviz.document.project import Project
from nnviz.document.storage import is_project
from nnviz.gui.canvas.canvas import Canvas
from nnviz.gui.files.exports import Exports
from nnviz.gui.files.own_data import OwnData
from nnviz.gui.files.picture_input import PictureInput, local_file
from nnviz.gui.files.projects import Files
from nnviz.gui.files.teaching import Teaching
from nnviz.gui.shell.arrangement import Arrangement
from nnviz.gui.shell.commands import Commands
from nnviz.gui.shell.findings import FindingsStrip
from nnviz.gui.shell.lesson_panel import LessonPanel
from nnviz.gui.shell.palette import Palette
from nnviz.gui.shell.panel_menus import add_menu
from nnviz.gui.shell.toolbar import Toolbar
from nnviz.gui.shell.worksheet import Worksheet
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.notice import Notices
from nnviz.gui.widgets.plots import gather_changes
from nnviz.gui.widgets.questions import may_replace

SMALLEST = QSize(1200, 640)
_AHEAD_OF_PAINTING = QEvent.Type.LayoutRequest, QEvent.Type.LayoutRequest, QEvent.Type.UpdateLater
"""A panel's new layout asks for the window's, and a widget that is shown asks to be painted.
Left in their turn, they would have everything painted twice."""


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, project: Project, path: Path | None) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(self, project, path, partial(may_replace, self))
        self.setAcceptDrops(True)
        self._is_fitted = False
        self.installEventFilter(self)
        self.desk = desk = Desk(workspace, lambda: self.files.may_leave())
        self.files: Files = Files(self, desk, lambda path: self.teaching.open(path))
        self.teaching: Teaching = Teaching(self, desk, self.files)
        self.panels = (whole := Arrangement(desk)).panels
        exports = Exports(self, desk, self.files)
        canvas = self.panels["Network"].findChild(Canvas)
        assert canvas
        self.canvas = canvas
        self.commands = Commands(self, desk, canvas, self.files, exports, self.teaching)
        self.panels.equip = partial(add_menu, exports=exports, recorder=self.commands.recorder)
        self.panels.equip(self.panels["Network"])
        self.toolbar = Toolbar(desk, self.commands)
        self.lesson = LessonPanel(desk, self.teaching)
        self.pieces = Palette(desk, self.commands.own_data)
        self.findings = FindingsStrip(desk)
        self.worksheet = Worksheet(desk, self.teaching.ask_reveal)
        whole.surround(self.toolbar, self.lesson, self.pieces, self.findings, self.worksheet)
        self.setCentralWidget(whole)
        self.notices = Notices(workspace, self)
        self.setMinimumSize(SMALLEST.boundedTo(self.screen().availableSize()))
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))
        workspace.leaving.connect(self.canvas.setFocus)
        self.canvas.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.desk.outlook.enlarged:
            self.desk.outlook.enlarge(None)
        elif self.desk.outlook.is_presenting:
            self.commands.present.trigger()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Overriding `event` would do too, but would hold the GIL through all of Qt's painting."""
        if event.type() == QEvent.Type.UpdateRequest:  # A plot sends it ahead of its turn.
            for kind in _AHEAD_OF_PAINTING:
                QApplication.sendPostedEvents(None, kind)
            gather_changes()
        elif event.type() == QEvent.Type.WindowUnblocked:
            self.activateWindow()  # Without a window manager, nothing else hands the keys back.
        elif event.type() == QEvent.Type.Paint and not self._is_fitted:
            self._is_fitted = True
            QTimer.singleShot(0, self, self._fit_screen)
            QTimer.singleShot(200, self, self._make_panels)
        return False

    def _make_panels(self) -> None:
        if self.isVisible() and self.panels.make_another():
            QTimer.singleShot(10, self, self._make_panels)

    def _fit_screen(self) -> None:
        """How much the frame adds is known only once the window is on the screen."""
        room, frame = self.screen().availableGeometry(), self.frameGeometry()
        most = room.size() - (frame.size() - self.size())
        self.setMinimumSize(SMALLEST.boundedTo(most))
        if not room.contains(frame) and not self.windowState():
            self.resize(self.size().boundedTo(most))
            spare = most - self.size()
            x = max(min(frame.x(), room.x() + spare.width()), room.x())
            self.move(x, max(min(frame.y(), room.y() + spare.height()), room.y()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_quit():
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
            PictureInput(self, self.workspace).take(event.mimeData())

    def take(self, path: Path) -> None:
        """Open a project, a handout, a picture, a table or a folder, whichever this is."""
        if is_project(path) or is_assignment(path):
            self.files.open(path)
        elif path.suffix.lower() in PICTURE_SUFFIXES:
            PictureInput(self, self.workspace).read(path, path.name)
        else:
            OwnData(self, self.workspace, self.files).open(path)
