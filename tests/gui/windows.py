"""Building a window takes longer than most tests do, so one test hands its window to the next."""

import sys
from contextlib import ExitStack

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog

import nnviz
from nnviz.document.undo import UndoStack
from nnviz.explain.formulas.notation import Notation
from nnviz.gui.app import open_main_window
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.runtime.run import WATCH

HOME = "xor"
FORGETFUL = ("Network", "Loss", "Step through")
"""The other panels keep what was chosen in them, from one project to the next."""


class Opened:
    """A window, opened as the application does it."""

    def __init__(self, project, path):
        self._stack, fail = ExitStack(), sys.excepthook
        self.window = window = self._stack.enter_context(open_main_window(project, path))
        self.report, sys.excepthook = sys.excepthook, fail
        while window.panels.make_another():
            pass
        self._as_new, self._remembers = self._outside(), False
        self._size = window.size()
        for panel in [each for each in window.panels.values() if each.name not in FORGETFUL]:
            for choice in panel.findChildren(QComboBox):
                choice.activated.connect(self._remember)
            for button in panel.findChildren(QAbstractButton):
                button.clicked.connect(self._remember)
        window.workspace.changed.connect(self._notice_landscape)

    @property
    def can_be_reset(self):
        """Whether all that a test has done to the window is undone by `reset`."""
        return not self._remembers and self._outside() == self._as_new

    def reset(self):
        desk, workspace = self.window.desk, self.window.workspace
        workspace.loads.dismiss()
        while self.window.notices.warning.text:
            self.window.notices.warning.dismiss.click()
        for group in self.window.pieces.groups:
            if group.more.text() == "Less":
                group.more.click()
        desk.tutor.close()
        desk.outlook.enlarge(None)
        workspace.set_mode(Mode.TRAIN)
        self.show(nnviz.load(HOME))
        workspace.player.set_speed(WATCH)
        workspace.set_notation(Notation)
        workspace.note("")
        QApplication.sendEvent(self.window.canvas, QEvent(QEvent.Type.Leave))
        self.window.canvas.show_drag(None, None)
        self.window.resize(self._size)
        self.window.activateWindow()

    def show(self, project):
        self.window.desk.diagnosis.findChild(QTimer).stop()  # It starts anew, as in a new window.
        self.window.workspace.open("Open", project)
        self.window.workspace.undo_stack = UndoStack()

    def assert_at_rest(self):
        timers = self.window.findChildren(QTimer)
        assert not [each for each in timers if each.isActive() and not each.isSingleShot()]

    def close(self):
        fail = sys.excepthook
        try:
            with self._stack:
                if not self.window.workspace.has_unsaved_work:  # Nobody is there to be asked.
                    self.window.close()
                self.assert_at_rest()
        finally:
            sys.excepthook = fail
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _outside(self):
        window, desk = self.window, self.window.desk
        return (
            (window.isVisible(), window.windowState(), theme.colors),
            (desk.outlook.is_presenting, desk.outlook.shows_change, desk.stepper.is_playing),
            (window.panels["Why"].choice.value, window.panels["Why"].random.isChecked()),
            window.panels["Fool it"].slider.value(),
            [each.isChecked() for each in window.commands.export.actions()],
            window.findChildren(QDialog),
            [each for each in QApplication.topLevelWidgets() if each.isVisible()],
        )

    def _remember(self):
        self._remembers = True

    def _notice_landscape(self):
        """Its views keep their results and their angle."""
        self._remembers |= self.window.workspace.mode is Mode.LANDSCAPE
