"""Building a window takes longer than most tests do, so one test hands its window to the next."""

import sys
from contextlib import ExitStack

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog

import nnviz
from nnviz.document.undo import UndoStack
from nnviz.explain.formulas.notation import Notation
from nnviz.gui.app import open_main_window
from nnviz.gui.shell.panels import Panels
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.runtime.run import WATCH

HOME = "xor"
FORGETFUL = ("Network", "Loss", "Step through")
"""The other panels keep what was chosen in them, from one project to the next."""
SETTINGS = {
    "Why": lambda panel: (panel.choice.value, panel.random.isChecked()),
    "Fool it": lambda panel: panel.slider.value(),
    "Loss landscape": lambda panel: (
        (*panel.picked, panel.choice.value),
        (panel.surface.turn, panel.surface.tilt),
    ),
}
"""What tests also change without a click."""


def make_all_panels(window):
    """As the application does soon after its start."""
    while Panels.make_another(window.panels):
        pass


class Opened:
    """A window, opened as the application does it, but without the panels that nobody asks for.

    Those would double the time that it takes. `make_all_panels` adds them.
    """

    def __init__(self, project, path):
        self._stack, fail = ExitStack(), sys.excepthook
        self.window = window = self._stack.enter_context(open_main_window(project, path))
        self.report, sys.excepthook = sys.excepthook, fail
        window.panels.make_another = lambda: False
        self._as_new, self._remembers = self._outside(), False
        self._size, self._first_settings = window.size(), {}
        for panel in window.panels.values():
            self._watch(panel)
        equip = window.panels.equip
        window.panels.equip = lambda panel: (equip(panel), self._watch(panel))

    @property
    def can_be_reset(self):
        """Whether all that a test has done to the window is undone by `reset`."""
        panels, first = self.window.panels, self._first_settings
        is_set = any(SETTINGS[name](panels[name]) != first[name] for name in first)
        return not (self._remembers or is_set) and self._outside() == self._as_new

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
        if panel := self.window.panels.get("Loss landscape"):
            panel.landscape = None  # Tests wait for one.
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
            [each.isChecked() for each in window.commands.export.actions()],
            window.findChildren(QDialog),
            [each for each in QApplication.topLevelWidgets() if each.isVisible()],
        )

    def _watch(self, panel):
        if panel.name in SETTINGS:
            self._first_settings[panel.name] = SETTINGS[panel.name](panel)
        if panel.name not in FORGETFUL:
            for choice in panel.findChildren(QComboBox):
                choice.activated.connect(self._remember)
            for button in panel.findChildren(QAbstractButton):
                button.clicked.connect(self._remember)

    def _remember(self):
        self._remembers = True
