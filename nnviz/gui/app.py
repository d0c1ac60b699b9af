"""Starting Qt, and running the window until it is closed."""

import ctypes.util
import gc
import locale
import os
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from types import TracebackType

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import (
    QByteArray,
    QEvent,
    QEventLoop,
    QMessageLogContext,
    Qt,
    QTimer,
    QtMsgType,
    Signal,
    qInstallMessageHandler,
)
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from nnviz.document.project import Project
from nnviz.document.training import one_blas_thread
from nnviz.errors import InputError
from nnviz.gui import WITHOUT_A_WINDOW
from nnviz.gui.files.projects import remember
from nnviz.gui.main_window import MainWindow
from nnviz.gui.state.preferences import preferences
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets import theme

_M_ARENA_MAX = -8


class Application(QApplication):
    file_opened = Signal(Path)

    def event(self, event: QEvent) -> bool:
        """macOS hands a double-clicked file over as an event. It does so with arguments too."""
        if isinstance(event, QFileOpenEvent) and event.file() not in ("", *sys.orig_argv):
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def run(project: Project, path: Path | None, data: Path | None, is_guest: bool) -> Project:
    with open_main_window(project, path, preferences().value("geometry"), is_guest) as window:
        loop = QEventLoop()
        window.closed.connect(loop.quit)
        if path:
            remember(path)
        QTimer.singleShot(0, partial(window.take, data) if data else window.files.offer_recovery)
        QTimer.singleShot(100, window, partial(_load_typesetter, window.workspace))
        loop.exec()
        if not window.desk.outlook.is_presenting:
            preferences().setValue("geometry", window.saveGeometry())
        return window.workspace.project


def _load_typesetter(workspace: Workspace) -> None:
    """On the window's thread, the first new symbol would hold it up for a quarter of a second."""
    workspace.jobs.start(lambda job: import_module("ziamath"), lambda _: None)


@contextmanager
def open_main_window(
    project: Project, path: Path | None = None, geometry: object = None, is_guest: bool = False
) -> Iterator[MainWindow]:
    """Show the window, with the process set up for it for as long as the block lasts."""
    theme.apply(application := _application())
    window = MainWindow(project, path)
    if isinstance(application, Application):
        application.file_opened.connect(window.take)
    if isinstance(geometry, QByteArray):
        window.restoreGeometry(geometry)

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        traceback.print_exception(error)
        window.workspace.refuse(f"Something went wrong in nnviz: {kind.__name__}: {error}")

    with ExitStack() as stack:
        stack.enter_context(one_blas_thread())
        # A collection that happened to start on a worker's thread could free a widget there.
        stack.callback(gc.enable if gc.isenabled() else gc.disable)
        collector = GarbageCollector(interval=0.25)
        stack.callback(collector.timer.stop)
        # With so short a turn, a worker that comes back from a product soon has the GIL again.
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(5e-6)
        if not is_guest:
            stack.enter_context(_tuned_memory())
        stack.callback(setattr, sys, "excepthook", sys.excepthook)
        sys.excepthook = report
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGINT, lambda *_: window.close())
            stack.callback(signal.signal, signal.SIGINT, before)
        stack.callback(window.deleteLater)
        stack.callback(window.workspace.close)
        window.show()
        window.activateWindow()
        window.workspace.tell_of_import()
        yield window


@contextmanager
def _tuned_memory() -> Iterator[None]:
    """Only for a process of our own, since what another program had set can't be put back."""
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise every
    # copy of the weights is handed back to the system, and paid for again page by page.
    bytes(2**25 - 2**16)
    # It would keep that much in each of many arenas, which the jobs' threads take in turn.
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(_M_ARENA_MAX, 2)
    gc.freeze()  # What exists by now lasts, and walking through it would cost a frame or two.
    try:
        yield
    finally:
        gc.unfreeze()


@contextmanager
def as_guest() -> Iterator[None]:
    """Start Qt in another program's process, and put back what Qt and the theme change there."""
    _check_display()
    merging = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents  # The drawing pad sets it.
    with ExitStack() as stack:
        stack.callback(locale.setlocale, locale.LC_ALL, locale.setlocale(locale.LC_ALL))
        stack.enter_context(theme.apply(application := _application()))
        stack.callback(application.setAttribute, merging, application.testAttribute(merging))
        stack.callback(application.sendPostedEvents, None, QEvent.Type.DeferredDelete)
        yield


def _application() -> QApplication:
    existing = QApplication.instance()
    if isinstance(existing, QApplication):
        return existing
    before = qInstallMessageHandler(_exit_instead_of_aborting)
    application = Application(["nnviz"])
    qInstallMessageHandler(before)
    application.setApplicationName("nnviz")
    return application


def _check_display() -> None:
    """Qt ends a process in which it can't start, so another process tries first."""
    if QApplication.instance() or sys.platform in ("win32", "darwin"):
        return
    code = "from PySide6.QtWidgets import QApplication; QApplication([])"
    if subprocess.run([sys.executable, "-c", code], capture_output=True).returncode:
        raise InputError(_why_no_window())


def _exit_instead_of_aborting(kind: QtMsgType, context: QMessageLogContext, text: str) -> None:
    """Qt aborts as soon as this returns from a fatal message, so it has to end the process."""
    if kind == QtMsgType.QtFatalMsg:
        print(f"nnviz: {_why_no_window()}", file=sys.stderr, flush=True)
        os._exit(2)


def _why_no_window() -> str:
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if display and not ctypes.util.find_library("xcb-cursor"):
        cause = "The window can't open without the library libxcb-cursor0. Install it."
    elif display:
        cause = f"The window can't open: Qt can't use the display {display}."
    else:
        cause = "There is no display to open the window on."
    return f"{cause} {WITHOUT_A_WINDOW}"
