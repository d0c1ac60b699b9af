"""Runs a benchmark in the real window, on a virtual screen of its own."""

import os
from contextlib import contextmanager

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from nnviz.gui.app import open_main_window
from tests.virtual_screen import virtual_screen


@contextmanager
def screen():
    with virtual_screen() as environment:
        os.environ.update(environment)
        yield
        QApplication.instance().shutdown()  # Qt exits the process if its server goes first.


@contextmanager
def window_on(project):
    with open_main_window(project) as window:
        wait(0.7)
        yield window
        window.close()


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
