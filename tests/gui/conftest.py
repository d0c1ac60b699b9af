import os
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = f"offscreen:configfile={Path(__file__).with_name('screen.json')}"

import pytest
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

import nnviz
from nnviz.gui.app import open_main_window
from tests.gui.user import User


@pytest.fixture
def open_window(qapp, qtbot):
    """Opens windows as the application does. A thread, timer or widget left over is a failure."""
    threads, users = set(threading.enumerate()), []

    def open_(project="xor", size=None, path=None):
        project = nnviz.load(project) if isinstance(project, str) else project
        fail = sys.excepthook
        window = stack.enter_context(open_main_window(project, path))
        users.append(user := User(window, qtbot))
        user.report = sys.excepthook
        sys.excepthook = fail
        if size:
            window.resize(*size)
        user.wait_until(window.isActiveWindow)
        return user

    with ExitStack() as stack:
        yield open_
        for user in users:
            user.leave()
            timers = user.window.findChildren(QTimer)
            assert not [each for each in timers if each.isActive() and not each.isSingleShot()]
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert {thread for thread in threading.enumerate() if not thread.daemon} <= threads
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def user(open_window):
    """Someone at the XOR example, whose network is 2-8-1."""
    return open_window()
