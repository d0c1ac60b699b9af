"""What the panels and the canvas say can be read, and is plain."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QTextLayout

import nnviz
from nnviz.assets import asset
from nnviz.document.experiments.design import Design
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.explain.numbers import output_text
from nnviz.gui.files.plot_files import Pose, svg_of
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.plot_items import Caption

SMALL = 1280, 720


@pytest.mark.parametrize(("output", "text"), [(0.34, "66% orange"), (0.8, "80% blue")])
def test_one_output_names_the_class_that_wins(output, text):
    assert output_text(nnviz.load("xor"), np.array([output])) == text


def test_the_digit_of_a_small_output_neuron_stands_beside_it(open_window):
    user = open_window("digits", SMALL)
    user.workspace.set_mode(Mode.WHY)
    user.qtbot.wait(1)
    box = QRectF(*user.canvas.diagram.columns[-1].box(8))
    beside = user.canvas.scene.transform.mapRect(box.translated(box.width() + 3, 0)).toRect()
    image = user.canvas.grab(beside).toImage()
    shades = [image.pixelColor(x, y).value() for x, y in np.ndindex(image.size().toTuple())]
    assert min(shades) < 100 < 250 < np.median(shades)


def test_a_low_canvas_lists_the_likeliest_digits_in_place_of_the_first(open_window):
    user = open_window("digits", SMALL)
    user.workspace.set_mode(Mode.EXPERIMENTS)
    user.qtbot.wait(1)
    diagram = user.canvas.diagram
    assert diagram.is_ranked or len(diagram.columns[-1].shown) == 10


def test_a_trained_language_model_is_not_said_to_need_training(open_window):
    user = open_window("names-trained")
    user.wait_until(lambda: user.workspace.player.scores)
    user.window.panels["Loss"].refresh()
    assert "already trained" in user.window.panels["Loss"].hint.formula[0].source


def test_what_a_neuron_likes_starts_with_the_first_neuron(user):
    user.workspace.set_mode(Mode.WHY)
    user.settle()
    panel = user.window.panels["What a neuron likes"]
    assert panel.title.text() == "What neuron 1 of layer 1 likes"
    assert panel.figure.columns


def test_the_runs_table_keeps_its_last_column_in_a_narrow_panel(open_window):
    user = open_window(size=SMALL)
    user.workspace.set_mode(Mode.EXPERIMENTS)
    user.run_experiment(Design({"optimizer": ["sgd", "momentum"]}, 1, None, 1))
    panel = user.window.panels["Runs"]
    panel.resize(440, panel.height())
    assert panel.table.header().length() <= panel.table.viewport().width()


def test_no_name_of_a_class_covers_another_in_space(open_window):
    user = open_window("digits", SMALL)
    user.workspace.set_mode(Mode.SPACE)
    plot = user.window.panels["Space"].plot
    user.wait_until(lambda: plot.space)
    plot.grab()
    assert len(plot.tags) == 10
    assert not any(a.intersects(b) for a, b in combinations(plot.tags, 2))


def test_a_figure_of_the_runs_has_every_row(open_window):
    user = open_window(size=SMALL)
    user.workspace.set_mode(Mode.EXPERIMENTS)
    rates = [i / 1000 for i in range(11, 30)]
    user.run_experiment(Design({"learning_rate": rates}, 1, None, 1))
    panel = user.window.panels["Runs"]
    figure = svg_of(panel, Pose(QSize(520, 380), "Runs").with_whole_names(panel)).decode()
    assert all(f">{rate}<" in figure for rate in rates)


@pytest.mark.parametrize("losses", [False, True])
def test_the_scores_plot_names_every_value(open_window, losses):
    user = open_window(size=SMALL)
    user.workspace.set_mode(Mode.EXPERIMENTS)
    names = ["cross-entropy", "squared"] if losses else ["sgd", "momentum", "rmsprop", "adam"]
    user.run_experiment(Design({"loss" if losses else "optimizer": names}, 1, None, 1))
    svg = svg_of(panel := user.window.panels["Scores"], Pose(panel.size())).decode()
    assert all(f">{name}<" in svg for name in names)
    (ticks,) = panel.plot.bottom._tickLevels
    assert [text.strip() for _, text in ticks] == names


def test_twenty_weight_matrices_are_large_enough_to_point_at(open_window):
    project = nnviz.Project.create(nnviz.load_data("xor"), [nnviz.Layer(8, "tanh")] * 20)
    view = open_window(project, SMALL).window.panels["Weights"].view
    area = view.pictures[15].area
    assert area.width() > 20
    assert view.part_at(area.center()).layer == 16


def test_fit_shows_only_once_the_canvas_is_moved(user):
    fit, size = user.window.panels["Network"].fit, user.canvas.size()
    assert not fit.isVisible()
    user.canvas.zoom_by(2)
    user.qtbot.wait(1)
    assert (fit.isVisible(), user.canvas.size()) == (True, size)
    fit.click()
    assert not fit.isVisible()


def test_every_character_of_nnviz_comes_from_a_shipped_font(user):
    only_read = {"words.py", "numerals.py", "spelling.py"}  # Of users' files.
    texts = [path.read_text("utf-8") for path in asset("lessons").glob("*.toml")]
    for path in Path(nnviz.__file__).parent.rglob("*.py"):
        if path.name not in only_read:
            source = re.sub(r'(?m)^ *"""[\s\S]*?"""|# .*', "", path.read_text("utf-8"))
            texts.append(source)
    foreign = set()
    for character in filter(str.isprintable, set("".join(texts))):
        layout = QTextLayout(character, theme.font(theme.TYPE))
        layout.beginLayout()
        assert layout.createLine().height() < 1.5 * theme.TYPE
        layout.endLayout()
        for run in layout.glyphRuns():
            family = run.rawFont().familyName()
            if 0 in run.glyphIndexes() or family not in ("Inter", theme.MATH_FAMILY):
                foreign.add(character)
    assert not foreign


def test_a_small_learning_rate_is_written_out(user):
    user.type("5e-5", user.window.toolbar.rate.lineEdit())
    assert user.window.toolbar.rate.currentText() == "0.00005"


@pytest.mark.parametrize("notation", NOTATIONS.values())
def test_the_formula_and_the_names_of_the_matrices_fit_a_panel_of_any_width(open_window, notation):
    user = open_window("spiral")
    user.workspace.set_notation(notation)
    user.settle()
    formula, surface = user.window.panels["Network"].formula, user.window.panels["Weights"].surface
    counts = set()
    for width in range(120, 420, 12):
        formula.resize(width + 200, formula.height())
        assert formula.page.terms[-1].box.right() <= formula.width()
        surface.resize(width, surface.height())
        captions = [item for item in surface.scene().items() if isinstance(item, Caption)]
        boxes = [each.sceneBoundingRect().adjusted(2, 0, -2, 0) for each in captions]
        assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
        assert all(box.left() >= 0 and box.right() <= width for box in boxes)
        counts.add(len(boxes))
    assert counts == {0, 4}


def test_a_neuron_that_moves_from_under_the_pointer_is_no_longer_explained(user):
    user.point(user.neuron(1, 2))
    assert user.workspace.hovered
    user.press("F1")
    user.settle()
    assert user.workspace.hovered is None
