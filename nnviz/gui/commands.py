"""The window's actions, with their shortcuts and the menus that list them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from nnviz.document import edits
from nnviz.document.examples import EXAMPLES
from nnviz.gui.files import Files
from nnviz.gui.workspace import RunState, Workspace

Key = QKeySequence.StandardKey


def add_action(
    menu: QMenu, text: str, run: Callable[[], object], *keys: str | QKeySequence.StandardKey
) -> QAction:
    action = menu.addAction(text)
    action.triggered.connect(lambda: run())
    sequences = [
        sequence
        for key in keys
        for sequence in (
            [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        )
    ]
    action.setShortcuts(list({each.toString(): each for each in sequences}.values()))
    return action


class Commands:
    def __init__(self, window: QMainWindow, workspace: Workspace, files: Files) -> None:
        self._workspace = workspace
        bar = window.menuBar()

        menu = bar.addMenu("&File")
        self.open = add_action(menu, "&Open…", files.ask_open, Key.Open)
        self.examples = menu.addMenu("Open an &example")
        for name, example in EXAMPLES.items():
            action = add_action(self.examples, example.title, partial(files.open_example, name))
            action.setToolTip(example.about)
        menu.addSeparator()
        self.save = add_action(menu, "&Save", files.save, Key.Save)
        self.save_as = add_action(menu, "Save &as…", files.ask_save, "Ctrl+Shift+S")
        menu.addSeparator()
        add_action(menu, "&Quit", window.close, "Ctrl+Q")

        menu = bar.addMenu("&Edit")
        self.undo = add_action(menu, "Undo", workspace.undo, Key.Undo)
        self.redo = add_action(menu, "Redo", workspace.redo, "Ctrl+Shift+Z", "Ctrl+Y")

        menu = bar.addMenu("&Train")
        self.play = add_action(menu, "Play", workspace.toggle, "Space")
        self.step = add_action(menu, "One &step", workspace.step, ".")
        self.reset = add_action(menu, "&Reset the weights", self._reset, "Ctrl+R")
        menu.addSeparator()
        add_action(menu, "&Faster", lambda: workspace.shift_speed(+1), "]")
        add_action(menu, "S&lower", lambda: workspace.shift_speed(-1), "[")

        workspace.changed.connect(self._refresh)
        self._refresh()

    def _reset(self) -> None:
        self._workspace.pause()
        self._workspace.edit("Reset", edits.reset)

    def _refresh(self) -> None:
        stack = self._workspace.undo_stack
        for action, verb, what in (
            (self.undo, "&Undo", stack.undo_label),
            (self.redo, "&Redo", stack.redo_label),
        ):
            action.setEnabled(what is not None)
            action.setText(f"{verb}: {what}" if what else verb)
        self.play.setText("&Pause" if self._workspace.state is RunState.RUNNING else "&Play")
