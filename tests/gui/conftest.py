import os
import threading
from contextlib import ExitStack
from pathlib import Path

# Qt splits this at colons, so the path goes without a drive.
os.environ["QT_QPA_PLATFORM"] = (
    "offscreen:configfile=" + os.path.splitdrive(Path(__file__).with_name("screen.json"))[1]
)

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication, QInputDialog

from nnviz.document.experiments.running import conduct
from tests.gui.disk import Disk
from tests.gui.few_digits import example
from tests.gui.user import User
from tests.gui.windows import HOME, Opened

# On Windows and macOS, preferences would otherwise go among the real user's.
QSettings.setDefaultFormat(INI := QSettings.Format.IniFormat)
QSettings.setPath(INI, QSettings.Scope.UserScope, os.environ["XDG_CONFIG_HOME"])
PASSED, HAS_HEIR = pytest.StashKey[bool](), pytest.StashKey[bool]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    item.stash[PASSED] = report.passed
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item, nextitem):
    """An open window changes the whole process, so none stays for a test that wants none."""
    item.stash[HAS_HEIR] = nextitem is not None and "open_window" in nextitem.fixturenames


@pytest.fixture(scope="session")
def spare():
    """Holds the window that the last test has left, if it could be made as good as new."""
    windows = []
    yield windows
    close_all(windows)


def close_all(windows):
    with ExitStack() as stack:
        while windows:
            stack.callback(windows.pop(0).close)


@pytest.fixture
def open_window(request, qapp, qtbot, spare):
    """Opens windows as the application does. A thread, timer or widget left over is a failure.

    A test gets the last test's window, unless it gives a path, opens a second one, or is
    marked `own_window` or says `is_own`. Such windows are also closed after it.
    An example that is given by its name has only some of MNIST's digits.
    """
    threads, windows, users = set(threading.enumerate()), [], []
    shares = not request.node.get_closest_marker("own_window")

    def open_(project=HOME, size=None, path=None, is_own=False):
        nonlocal shares
        shares = shares and not (path or windows or is_own)
        if not shares:
            close_all(spare)
        is_home = project == HOME
        project = example(project) if isinstance(project, str) else project
        is_used = bool(spare)
        windows.append(opened := spare.pop() if spare else Opened(project, path))
        users.append(user := User(opened.window, qtbot))
        user.report = opened.report
        if size:
            opened.window.resize(*size)
        if is_used and not is_home:
            opened.show(project)
            qtbot.wait(1)
        user.wait_until(opened.window.isActiveWindow)
        return user

    yield open_
    try:
        stash = request.node.stash
        if shares and stash[PASSED] and stash[HAS_HEIR] and windows and windows[0].can_be_reset:
            windows[0].reset()
            users[0].settle()
            windows[0].assert_at_rest()
            spare.append(windows.pop())
        else:
            close_all(spare)
            for user in users:
                user.leave()
    finally:
        for user in users:
            user.stop_listening()
        close_all(windows)
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert {thread for thread in threading.enumerate() if not thread.daemon} <= threads
    visible = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    assert visible == [opened.window for opened in spare]


@pytest.fixture
def state(monkeypatch, tmp_path):
    """An empty state folder, for windows that are opened after this."""
    folder = tmp_path / "state"
    monkeypatch.setattr("nnviz.gui.state.autosave.user_state_path", lambda name: folder)
    return folder


@pytest.fixture(autouse=True)
def _student_id(monkeypatch):
    """Whoever opens an assignment is asked for an ID."""
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, text: ("ann", True))


@pytest.fixture(autouse=True)
def _experiments_in_this_process(request, monkeypatch):
    """The window starts new processes for each experiment, which takes longer than its runs."""

    def alone(experiment, jobs, *rest):
        return conduct(experiment, 1, *rest)

    if "with_processes" not in request.fixturenames:
        monkeypatch.setattr("nnviz.runtime.experiment.conduct", alone)


@pytest.fixture
def with_processes():
    """Leaves an experiment's runs to other processes, as the application does."""


@pytest.fixture
def coarse_landscapes(monkeypatch):
    """A first grid and one refinement, of 34 losses in all. The window's own take 5,684."""
    monkeypatch.setattr("nnviz.gui.panels.landscape.panel.SIDES", (3, 5))


@pytest.fixture
def brief_analyses(monkeypatch, coarse_landscapes):
    """For a walk through the tabs: searches get as few trials as a far larger network's would."""
    for module in ("attribution", "likes"):
        monkeypatch.setattr(f"nnviz.explain.analysis.{module}.LONG", 0.003)
        monkeypatch.setattr(f"nnviz.explain.analysis.{module}.PATIENT", 0.02)
    monkeypatch.setattr("nnviz.explain.analysis.barriers.SEARCH_SECONDS", 0.001)


@pytest.fixture
def user(open_window):
    """Someone at the XOR example, whose network is 2-8-1."""
    return open_window()


@pytest.fixture
def disk(monkeypatch, open_window):
    yield (disk := Disk(monkeypatch))
    disk.is_full = False
    disk.go_on()
