"""Exports from the window, enlarged panels and presenting."""

import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from PySide6.QtCore import QPointF, QSize, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QProgressDialog, QPushButton

import nnviz
from nnviz.explain.parts import Neuron, Weight
from nnviz.gui.canvas import heads
from nnviz.gui.files.plot_files import Pose, image_of, svg_of
from nnviz.gui.state.workspace import Mode


def entry(menu, words):
    return next(action for action in menu.actions() if words in action.text().replace("&", ""))


def from_panel(panel, words):
    panel.findChild(QPushButton, "panel menu").click()
    menu = QApplication.activePopupWidget()
    menu.hide()
    return entry(menu, words).trigger


def saved_rows(user, panel, path):
    user.save_as(path, from_panel(panel, "CSV"))
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def test_the_diagram_follows_the_menus_switches(user, tmp_path):
    menu = user.window.commands.export
    entry(menu, "with weights").toggle()
    user.save_as(tmp_path / "a", entry(menu, "as TikZ").trigger)
    assert (tmp_path / "a.tex").read_text().count(
        r"\draw[nngray"
    ) == 3 * 8 + 9 + 1  # One arrow leads out.
    user.save_as(tmp_path / "a", entry(menu, "as PNG").trigger)
    assert Image.open(tmp_path / "a.png").width > 1000


def test_the_equations_are_copied_in_the_windows_notation(user):
    user.press("Ctrl+T", "Ctrl+Shift+C")
    assert r"W^{(1)} \mathbf{x} + \mathbf{b}^{(1)}" in QApplication.clipboard().text()


def test_each_plot_is_saved_with_the_numbers_behind_it(user, tmp_path):
    user.train(40)
    window, project, path = user.window, user.project, tmp_path / "a.csv"
    header, *rows = saved_rows(user, window.panels["Loss"], path)
    assert header == [
        "epoch",
        "training loss",
        "test loss",
        "training accuracy (%)",
        "test accuracy (%)",
    ]
    assert [int(row[0]) for row in rows][:2] == [0, 1]
    weights = [float(row[3]) for row in saved_rows(user, window.panels["Weights"], path)[1:]]
    assert_allclose(weights, project.network.theta, rtol=1e-6)
    points = np.array(
        [row[1:3] + row[4:] for row in saved_rows(user, window.panels["Output"], path)[1:]], float
    )
    assert_allclose(points[:, 2:], project.predict(points[:, :2]))
    z, a = np.array(saved_rows(user, window.panels["Activations"], path)[1:9], float)[:, 2:].T
    assert_allclose(a, np.tanh(z), rtol=1e-5)
    user.workspace.set_mode(Mode.LANDSCAPE)
    user.settle()
    assert len(saved_rows(user, window.panels["Along a line"], path)) == 1 + 41
    assert len(saved_rows(user, window.panels["Loss landscape"], path)) > 17 * 17


def test_a_plot_is_saved_at_the_chosen_size_in_each_format(user, tmp_path):
    panel = user.window.panels["Output"]
    place = panel.geometry()
    for name in ("a.png", "a.svg", "a.pdf"):
        user.save_as(tmp_path / name, from_panel(panel, "picture"), (960, 720))
    picture = Image.open(tmp_path / "a.png").convert("RGB")
    assert picture.size == (960, 720)
    assert (240, 138, 36) in {color for _, color in picture.getcolors(10**6)}
    svg = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert svg.get("viewBox") == "0 0 960 720"
    words = {each.text for each in svg.findall(".//{*}text")}
    assert {"Output", "0"} <= words
    assert "···" not in words
    assert len(svg.findall(".//{*}path")) >= len(user.project.data.train)
    assert b"/MediaBox [0 0 720.000000 540.000000]" in (tmp_path / "a.pdf").read_bytes()
    assert panel.geometry() == place


def test_one_panel_becomes_a_gif_of_the_chosen_size(user, tmp_path):
    user.train(30)
    user.save_as(tmp_path / "a.gif", from_panel(user.window.panels["Loss"], "GIF"), (400, 240))
    gif = Image.open(tmp_path / "a.gif")
    assert gif.size == (400, 240)
    assert gif.n_frames > 1


def test_a_run_becomes_a_gif_and_stays_as_it_was(open_window, tmp_path):
    user = open_window("xor", (1280, 720))
    record = entry(user.window.commands.export, "run as GIF").trigger
    record()
    assert "no run to record" in user.notice
    user.train(30)
    before = user.project
    user.save_as(tmp_path / "a.gif", record)
    assert Image.open(tmp_path / "a.gif").n_frames >= len(before.history.waypoints) > 1
    assert user.project is before


def test_stepping_through_becomes_a_gif_unless_it_is_cancelled(open_window, tmp_path):
    user = open_window("houses", (1280, 720))
    record, timer = entry(user.window.commands.export, "through as GIF").trigger, QTimer()

    def cancel():
        if isinstance(dialog := QApplication.activeModalWidget(), QProgressDialog):
            dialog.findChild(QPushButton).click()

    timer.timeout.connect(cancel)
    timer.start(20)
    user.save_as(tmp_path / "a.gif", record)
    timer.stop()
    assert not list(tmp_path.iterdir())
    user.save_as(tmp_path / "a.gif", record)
    assert Image.open(tmp_path / "a.gif").n_frames > len(user.window.desk.stepper.stages)
    assert user.project.checkpoint.step == 0


def test_an_enlarged_panel_has_the_window_and_still_takes_clicks(user):
    window = user.window
    from_panel(window.panels["Activations"], "Enlarge")()
    user.qtbot.wait(30)
    assert window.panels["Activations"].width() > 0.95 * window.width()
    assert not window.canvas.isVisible()
    surface = window.panels["Activations"].surface
    place = window.panels["Activations"].layers[0].area_of(2).center()
    user.click(QPointF(surface.mapFromScene(place)), surface)
    assert user.workspace.selected == Neuron(1, 3)
    user.press("Esc")
    assert window.canvas.isVisible()


@pytest.mark.parametrize("mode", Mode)
@pytest.mark.usefixtures("brief_analyses")
def test_presenting_fills_the_screen_with_larger_type(open_window, mode):
    user = open_window(size=(1920, 1080))
    window = user.window
    user.workspace.set_mode(mode)
    usual = window.toolbar.epoch.fontMetrics().height()
    user.press("F5")
    user.qtbot.wait(30)
    window.resize(1920, 1080)
    user.qtbot.wait(30)
    assert user.window.desk.outlook.is_presenting
    assert window.toolbar.epoch.fontMetrics().height() > 1.6 * usual
    assert window.centralWidget().minimumSizeHint().width() <= 1920
    user.press("Esc")
    assert not window.isFullScreen()
    assert window.toolbar.epoch.fontMetrics().height() == usual


def test_a_figure_has_whole_names_its_title_and_no_border_or_selection(open_window):
    user = open_window("penguins", (1280, 720))
    panel, classes = user.window.panels["Output"], ("Adélie of Torgersen Island", "B" * 30, "C")
    panel.view.name_classes(classes)
    pose = Pose(QSize(520, 380), "Penguins <b> & co").with_whole_names(panel)
    words = " ".join(ElementTree.fromstring(svg_of(panel, pose)).itertext())
    assert all(each in " ".join(words.split()) for each in (*classes, pose.title))
    assert "Output" not in words
    user.window.files.open_example("xor")
    user.settle()
    for name in ("Network", "Weights", "Output"):
        panel = user.window.panels[name]
        user.workspace.select(None)
        plain = image_of(panel, pose)
        user.workspace.select(Weight(1, 1, 1))
        if name == "Output":
            user.workspace.follow(None)
        assert image_of(panel, pose) == plain, name
        assert {plain.pixelColor(0, y).name() for y in range(380)} == {"#ffffff"}
    assert b"Notation" not in svg_of(user.window.panels["Network"], pose)
    assert user.workspace.lit == Weight(1, 1, 1)


def test_figures_have_whole_names_and_that_of_the_network_no_buttons(user, tmp_path, monkeypatch):
    names = "Length of the upper bill in millimeters", "Depth of the bill at the nostril"
    classes = [f"{name} penguin of the Palmer Archipelago" for name in ("Adelie", "Gentoo", "King")]
    rows = "".join(f"{i / 7},{i % 5 / 3},{classes[i % 3]}\n" for i in range(30))
    (path := tmp_path / "birds.csv").write_text(f"{','.join(names)},species\n{rows}")
    user.workspace.open("Open", nnviz.Project.create(nnviz.load_data(path)))
    for mode, name in (Mode.RESULTS, "Mistakes"), (Mode.WHY, "Why"), (Mode.STEPS, "Points"):
        user.workspace.set_mode(mode)
        user.settle()
        panel = user.window.panels[name]
        figure = svg_of(panel, Pose(QSize(520, 380)).with_whole_names(panel))
        words = "".join(ElementTree.fromstring(figure).itertext())
        assert all(each in words for each in names), name
        assert "Click" not in words
        assert "Archipelago" in words
        assert "…" not in words, name
    user.workspace.set_mode(Mode.TRAIN)
    written, buttons, write = set(), [], QPainter.drawStaticText
    monkeypatch.setattr(heads, "draw_stepper", lambda *given: buttons.append(given))
    monkeypatch.setattr(
        QPainter, "drawStaticText", lambda *given: (written.add(given[-1].text()), write(*given))
    )
    image_of(user.window.panels["Network"], Pose(QSize(900, 450)))
    assert written >= {*names, *classes}
    assert not buttons
    user.canvas.repaint()
    assert buttons


def test_the_letters_of_a_panels_menu_do_not_edit_the_network(user):
    user.canvas.setFocus()
    before = user.widths
    user.window.panels["Network"].findChild(QPushButton, "panel menu").click()
    menu = QApplication.activePopupWidget()
    QTest.keyClick(menu, "l")
    menu.hide()
    assert user.widths == before


def test_a_diagram_has_the_title_that_was_typed(user, tmp_path, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, text: ("50% of <XOR>", True))
    menu = user.window.commands.export
    entry(menu, "Title").trigger()
    user.save_as(tmp_path / "a.svg", entry(menu, "as SVG").trigger)
    assert "50% of <XOR>" in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()
    user.save_as(tmp_path / "a.tex", entry(menu, "as TikZ").trigger)
    assert r"50\% of" in (tmp_path / "a.tex").read_text()
