"""Runs a benchmark in the real window, on a virtual screen of its own."""

import os
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QApplication, QWidget

from nnviz.gui.app import open_main_window
from tests.virtual_screen import virtual_screen


@contextmanager
def screen(scale=1):
    """Yields the file that holds the screen's pixels."""
    with (
        TemporaryDirectory(dir="/dev/shm") as home,
        virtual_screen(1440 * scale, 900 * scale, home) as environment,
    ):
        os.environ.update(environment, QT_SCALE_FACTOR=str(scale), XDG_CONFIG_HOME=home)
        os.environ.update(XDG_STATE_HOME=home)
        yield Path(home, "Xvfb_screen0")
        if application := QApplication.instance():
            application.shutdown()  # Qt exits the process if its server goes first.


@contextmanager
def window_on(project):
    with open_main_window(project) as window:
        wait(0.7)
        yield window


class BareWindow(QWidget):
    """It only repaints, each time in another color: the best that this screen can do."""

    def __init__(self):
        super().__init__()
        self.resize(self.screen().size())
        self._hue = 0

    def paintEvent(self, event):
        self._hue = (self._hue + 7) % 360
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor.fromHsv(self._hue, 255, 255))


@contextmanager
def bare_window():
    """As large as the real window, which must have been open before."""
    window = BareWindow()
    window.show()
    wait(0.3)
    yield window
    window.close()


def seconds_to_paint(act):
    start = perf_counter()
    act()
    QApplication.sendPostedEvents()  # Lays out and paints all that has changed.
    QApplication.sendPostedEvents()
    return perf_counter() - start


def bare_repaints(count, pause):
    """The seconds that each took."""
    with bare_window() as window:
        seconds = []
        for _ in range(count):
            seconds.append(seconds_to_paint(window.update))
            wait(pause)
        return seconds


def spread(seconds):
    return f"median {1000 * median(seconds):.1f} ms, slowest {1000 * max(seconds):.1f} ms"


def wait(seconds):
    loop = QEventLoop()
    timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer, timeout=loop.quit)
    timer.start(round(1000 * seconds))
    loop.exec()


def megabytes():
    """The memory that this process holds now."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


class FrameLog(QObject):
    """The times at which the canvas is painted with weights that it hasn't shown before."""

    def __init__(self, window):
        super().__init__(window)
        self.times, self._workspace, self._shown = [], window.workspace, None
        window.canvas.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and self._workspace.project is not self._shown:
            self._shown = self._workspace.project
            self.times.append(perf_counter())
        return False
