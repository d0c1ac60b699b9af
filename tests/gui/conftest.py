import os
import threading

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import pytest
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

import nnviz
from nnviz.document.training import one_blas_thread
from nnviz.gui.main_window import MainWindow
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets import theme
from tests.gui.user import User


@pytest.fixture
def open_window(qapp, qtbot):
    """Opens windows, and fails the test if a thread, timer or widget outlives them."""
    theme.apply(qapp)
    threads, windows = set(threading.enumerate()), []

    def open_(project="xor", size=(1440, 900)):
        window = MainWindow(Workspace(nnviz.load(project) if isinstance(project, str) else project))
        windows.append(window)
        window.resize(*size)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return User(window, qtbot)

    with one_blas_thread():
        yield open_
    for window in windows:
        window.close()
        qtbot.wait(40)
        repeating = [
            t for t in window.findChildren(QTimer) if t.isActive() and not t.isSingleShot()
        ]
        assert not repeating
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert {thread for thread in threading.enumerate() if not thread.daemon} <= threads
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def user(open_window):
    """Someone at the XOR example, whose network is 2-8-1."""
    return open_window()
