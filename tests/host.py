"""Programs that call `nnviz.show`, and print what it has changed in their process."""

import builtins
import ctypes
import gc
import locale
import os
import signal
import sys
import threading
import warnings

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QProxyStyle, QPushButton
from threadpoolctl import threadpool_info

import nnviz
from nnviz.gui import app


def process():
    return {
        "import": builtins.__import__,
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count() > 0),
        "interval": sys.getswitchinterval(),
        "environment": dict(os.environ),
        "signals": [signal.getsignal(each) for each in signal.valid_signals()],
        "hooks": (sys.excepthook, sys.unraisablehook, threading.excepthook),
        "threads": threading.enumerate(),
        "blas": [each["num_threads"] for each in threadpool_info()],
        "locale": locale.setlocale(locale.LC_ALL),
        "numpy": (np.geterr(), np.get_printoptions()),
        "warnings": list(warnings.filters),
        "pyqtgraph": dict(pyqtgraph.CONFIG_OPTIONS),
    }


def look(application, button):
    return {
        "sheet": application.styleSheet(),
        "palette": application.palette(),
        "font": application.font().toString(),
        "families": QFontDatabase.families(),
        "icon": application.windowIcon().isNull(),
        "name": application.applicationName(),
        "attributes": [application.testAttribute(each) for each in Qt.ApplicationAttribute],
        "windows": application.topLevelWidgets(),
        "button": button.grab().toImage(),
    }


def show_twice(state):
    shown, make = [], app.MainWindow

    def window_that_closes(*arguments):
        window = make(*arguments)
        QTimer.singleShot(0, lambda: shown.append(window.close()))
        return window

    app.MainWindow = window_that_closes
    ctypes.CDLL.mallopt = lambda *_: print("mallopt can't be undone")
    before = state()
    for name in ("xor", "digits"):
        nnviz.show(nnviz.load(name))
    changed = {key: (before[key], now) for key, now in state().items() if now != before[key]}
    print(f"{sum(shown)} windows, changed: {changed}")


def plain():
    show_twice(process)


class WideButtons(QProxyStyle):
    def sizeFromContents(self, *arguments):
        return super().sizeFromContents(*arguments) * 2


def with_qt():
    application = QApplication([])
    application.setStyle(WideButtons("Windows"))
    application.setPalette(QPalette(QColor("orange")))
    application.setFont(QFont("Serif", 17))
    application.setStyleSheet("QPushButton { color: red }")
    button = QPushButton("The host's")
    button.show()
    os.environ["PYQTGRAPH_QT_LIB"] = "PyQt5"
    gc.disable()
    gc.freeze()
    sys.setswitchinterval(0.25)
    signal.signal(signal.SIGINT, print)
    show_twice(lambda: process() | look(application, button) | {"size": button.sizeHint()})
