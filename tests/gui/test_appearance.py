import json
import subprocess
import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QAccessible, QAction, QColor, QRawFont
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QMenuBar,
    QScrollBar,
    QTextBrowser,
    QWidget,
)

import nnviz
from nnviz.assets import asset
from nnviz.explain.colors import DARK, LIGHT
from nnviz.gui.main_window import MainWindow
from nnviz.gui.state.preferences import preferences
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme, typeset


def trigger(user, text):
    next(
        a for a in user.window.findChildren(QAction) if a.text().replace("&", "") == text
    ).trigger()
    user.qtbot.wait(30)


def controls(window):
    return [
        each
        for each in window.centralWidget().findChildren(QWidget)
        if isinstance(each, QAbstractButton | QComboBox | QAbstractSlider)
        and each.isVisible()
        and not isinstance(each, QScrollBar)
        and not each.objectName().startswith("qt_")
    ]


def name_of(control):
    described = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
    return control.accessibleName() or (described if isinstance(control, QAbstractButton) else "")


@pytest.mark.parametrize("mode", Mode)
def test_buttons_need_no_font_of_the_system(user, mode):
    """One that stands in for a missing sign may be three lines tall."""
    user.workspace.set_mode(mode)
    inter = QRawFont(str(asset("fonts/Inter-Regular.otf")), 13)
    buttons = [each for each in controls(user.window) if isinstance(each, QAbstractButton)]
    signs = set("".join(each.text() for each in buttons))
    assert {sign for sign in signs if not inter.supportsCharacter(ord(sign))} == set()


@pytest.fixture
def _back_to_the_system_theme():
    yield
    theme.choose("System")


def share_of(window, color):
    picture = window.grab().toImage().scaled(72, 45)
    pixels = [picture.pixelColor(x, y) for x in range(72) for y in range(45)]
    return pixels.count(QColor(color)) / len(pixels)


@pytest.mark.own_window
@pytest.mark.usefixtures("_back_to_the_system_theme")
def test_the_dark_theme_reaches_every_view_of_an_open_window(user):
    assert share_of(user.window, LIGHT.card) > 0.4
    trigger(user, "Dark")
    for mode in Mode:
        user.workspace.set_mode(mode)
        user.qtbot.wait(30)
        assert share_of(user.window, DARK.card) > 0.3
        assert share_of(user.window, LIGHT.card) < 0.002
    assert theme.appearance() == "Dark"


@pytest.mark.own_window
@pytest.mark.usefixtures("_back_to_the_system_theme")
def test_the_theme_follows_the_system(user, monkeypatch):
    hints = QApplication.styleHints()
    monkeypatch.setattr(hints, "colorScheme", lambda: Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    user.qtbot.wait(30)
    monkeypatch.undo()
    assert share_of(user.window, DARK.card) > 0.3


@pytest.mark.parametrize("example", ["spiral", "houses", "digits", "homework"])
@pytest.mark.usefixtures("brief_analyses")
def test_every_control_is_whole_named_and_explained_in_a_small_window(open_window, example):
    user = open_window(example, (1280, 720))
    for mode in Mode:
        user.workspace.set_mode(mode)
        user.qtbot.wait(30)
        assert user.window.size() == QSize(1280, 720)
        for control in controls(user.window):
            name, parent = name_of(control), control.parentWidget()
            assert name, control
            assert control.toolTip(), name
            assert parent.rect().contains(control.geometry()), name
            whole = QRect(control.mapTo(user.window, QPoint()), control.size())
            assert user.window.rect().contains(whole), name
            if control.minimumWidth() == 0:
                assert control.width() >= control.minimumSizeHint().width(), name


@pytest.mark.parametrize(
    ("entry", "phrases"),
    [
        ("About nnviz", ["MIT", "MNIST", "LeCun", "enguins", "Inter"]),
        ("Keys and gestures", ["Ctrl+S", "Space", "Drag a tile"]),
    ],
)
def test_help_gives_the_credits_and_the_keys(user, entry, phrases):
    trigger(user, entry)
    text = user.window.findChild(QTextBrowser).toPlainText()
    QApplication.activeModalWidget().close()
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_a_letter_in_an_open_menu_picks_its_entry_and_leaves_the_network(user):
    bar = user.window.findChild(QMenuBar)
    menu = next(each for each in bar.actions() if each.text() == "&Train").menu()
    menu.popup(QPoint(50, 50))
    QTest.keyClick(menu, Qt.Key.Key_L)
    assert (user.workspace.player.speed.label, user.widths) == ("Slow", (2, 8, 1))


def test_the_window_opens_with_the_size_that_it_was_closed_with(qapp):
    sizes = []

    def shrink_and_close():
        (window,) = [
            w for w in qapp.topLevelWidgets() if isinstance(w, MainWindow) and w.isVisible()
        ]
        sizes.append(window.height())
        window.resize(window.width(), 660)
        window.close()

    for _ in range(2):
        QTimer.singleShot(50, shrink_and_close)
        nnviz.show(nnviz.load("xor"))
    preferences().remove("geometry")
    assert sizes[0] != sizes[1] == 660


def test_the_ready_made_symbols_are_those_that_the_typesetter_gives():
    """`benchmarks.symbols` renews the file."""
    for latex, svg in json.loads(asset("fonts/symbols.json").read_bytes()).items():
        ready, fresh = (QSvgRenderer(each.encode()) for each in (svg, typeset.laid_out(latex)))
        assert ready.viewBoxF().getRect() == pytest.approx(fresh.viewBoxF().getRect(), abs=1)


def test_the_first_screen_loads_no_slow_library():
    code = """if True:
        import sys, nnviz, nnviz.cli
        from nnviz.gui.app import open_main_window
        with open_main_window(nnviz.load("spiral")) as window:
            window.grab()
            slow = {"ziamath", "scipy", "onnx", "requests", "joblib", "yaml", "tomlkit", "dateutil"}
            print(*slow & sys.modules.keys())
    """
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_a_title_is_shortened_while_it_would_reach_its_arrow(open_window, qtbot):
    user = open_window(replace(nnviz.load("spiral"), title="Digits, convolutional"), (1440, 900))
    button = user.window.toolbar.project
    qtbot.waitUntil(lambda: button.text() == "Digits, convolutional")
    user.window.resize(1280, 720)
    qtbot.waitUntil(lambda: button.text().endswith("…"))
    assert button.text().startswith("Digits, con")
