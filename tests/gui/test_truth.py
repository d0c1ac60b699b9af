"""Plots that could mislead: their shapes, scales, and what covers them."""

from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QColor

import nnviz
from nnviz.document import edits
from nnviz.document.experiments.design import Design
from nnviz.explain.colors import LIGHT
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.scale import Scale


def heights(curve):
    """Of its points, as shares of the plot's height."""
    low, high = curve.parentItem().viewRange()[1]
    return (curve.points[:, 1] - low) / (high - low)


def in_window(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def test_a_run_that_explodes_is_seen_to_rise(open_window):
    data = nnviz.load_data("houses")
    user = open_window(nnviz.Project.create(data, [], optimizer="sgd", learning_rate=1))
    user.press("]", "]", "Space")
    user.settle()
    curve = user.window.panels["Loss"].plot.curves[0]
    epochs, rise = curve.points[:, 0], heights(curve)
    assert "diverged" in user.notice
    assert 0 < rise[0] < 0.1
    assert 0.3 < np.interp(epochs[-1] / 2, epochs, rise) < 0.7
    assert 0.9 < rise[-1] < 1


def test_a_run_that_overfits_shows_it_until_the_user_chooses_the_scale(open_window):
    user = open_window(nnviz.train(nnviz.load("spiral"), 2000))
    loss, test = user.window.panels["Loss"], user.project.history.points[:, 2]
    assert test[-1] - test.min() < 0.02 * test.max()  # A plain scale would hide it.
    shown = heights(loss.plot.curves[1])
    assert shown[-1] - shown.min() > 0.05
    loss.log.click()
    user.train(5)
    assert not loss.plot.chart.log


def test_the_plane_is_square_and_whole_after_presenting_another_tab(open_window):
    user = open_window("blobs")
    user.press("F5", "Ctrl+7", "Esc", "Ctrl+1")
    for size in ((1920, 1000), (1280, 720)):
        user.window.resize(*size)
        user.qtbot.wait(20)
        view = user.window.panels["Output"].view
        places = [view.to_widget(*x).toPoint() for x in user.project.data.train.x]
        assert all(map(view.rect().contains, places))
        step = view.to_widget(1, 1) - view.to_widget(0, 0)
        assert step.x() == pytest.approx(-step.y(), rel=0.01)
        assert view.left.isVisible()
        assert view.bottom.isVisible()


def test_color_maps_have_scales(open_window):
    user = open_window(nnviz.train(nnviz.load("xor"), 20))
    panels = user.window.panels
    assert panels["Output"].findChild(Scale).labels == ("100% orange", "100% blue")
    reach, picture = float(panels["Weights"].scale.labels[-1]), panels["Weights"].view.pictures[0]
    user.workspace.apply("Type", edits.set_weights, 1, (1, 0), reach)
    assert QColor(*picture.pixels[1, 0].tolist()).name() == LIGHT.positive
    user.workspace.set_mode(Mode.LANDSCAPE)
    user.settle()
    low, *_, high = map(float, panels["Loss landscape"].scale.labels)
    losses = panels["Loss landscape"].landscape.losses
    assert (low, high) == pytest.approx((losses.min(), losses.max()), rel=0.05)


def test_a_new_penalty_redraws_the_landscape(open_window):
    user = open_window(nnviz.train(nnviz.load("xor"), 5))
    panel = user.window.panels["Loss landscape"]
    user.press("Ctrl+7")
    user.choose(panel.choice, "Random directions")
    user.workspace.apply("Penalty", lambda project: edits.change_settings(project, l2=0.1))
    user.settle()
    assert "loss + penalty" in panel.honesty.text()


def test_a_long_legend_stays_above_the_curves(open_window):
    user = open_window("xor", (1280, 720))
    user.press("Ctrl+8")
    rates, penalties = [0.1 + i / 7 for i in range(4)], [i / 7 for i in range(3)]
    user.run_experiment(Design({"learning_rate": rates, "l2": penalties}, epochs=3))
    user.qtbot.wait(20)
    plot = user.window.panels["Curves"].plot
    assert len(plot.legend) == 10
    assert plot.box.height() > 50
    for caption in plot.legend:
        assert caption.y() < plot.box.sceneBoundingRect().top()
        assert 0 <= caption.x() < caption.sceneBoundingRect().right() <= plot.width()


def test_a_prediction_off_the_chart_is_counted_and_gets_no_dot(open_window):
    project = edits.set_weights(nnviz.load("houses"), 1, (1, 0), 4)
    view = open_window(project).window.panels["Output"].view
    predicted = project.predict(np.vstack([project.data.train.x, project.data.test.x]))
    low, high = view.box.viewRange()[1]
    above, below = np.sum(predicted > high), np.sum(predicted < low)
    assert view.beyond.formula[0].source == f"▲ {above} ▼ {below} off the chart"
    drawn = sum(len(dots.points) for dots in view._dots.values())
    assert drawn == len(predicted) - above - below


def test_only_the_output_neuron_has_the_classes_colors(open_window):
    user = open_window(nnviz.train(nnviz.load("xor")))
    image = user.canvas.grab().toImage()

    def distances(b, index):
        corners = (user.neuron(b, index).toPoint() + QPoint(x, 12) for x in (-12, 12))
        seen = np.array([image.pixelColor(each).getRgb() for each in corners])
        classes = np.array([QColor(each).getRgb() for each in LIGHT.classes[:3]])
        return np.linalg.norm(seen[:, None] - classes, axis=2).min(axis=1)

    assert distances(2, 1).max() < 15
    assert distances(0, 1).min() > 60


def test_one_dead_neuron_of_two_is_struck_out(open_window):
    project = nnviz.Project.create(nnviz.load_data("xor"), [nnviz.Layer(2, "relu")])
    user = open_window(edits.set_weights(project, 1, (0, 1), -100))

    def struck():
        image = user.canvas.grab().toImage()
        middles = {j: image.pixelColor(user.neuron(1, j).toPoint()) for j in (1, 2)}
        return [j for j, color in middles.items() if color.red() > 2 * color.blue()]

    user.wait_until(lambda: struck() == [2])
    user.workspace.apply("Type", edits.set_weights, 1, (0, 1), 0)
    user.wait_until(lambda: struck() == [])


def test_a_fitted_curve_that_is_off_the_chart_says_so(open_window):
    project = edits.set_weights(nnviz.load("wave"), 2, (0, 0), 1000)
    view = open_window(project).window.panels["Output"].view
    assert view.beyond.formula[0].source == f"▲ {len(project.data.train)} off the chart"


def test_an_edit_takes_away_figures_that_are_slow_to_measure(open_window):
    user = open_window("mnist")
    remark = user.window.panels["Loss"].remark
    user.wait_until(lambda: remark.text() != "")
    user.press("+")
    assert remark.text() == ""


def test_figures_that_take_seconds_come_from_a_sample_first(open_window, monkeypatch):
    monkeypatch.setattr("nnviz.engine.budget.seconds_for", lambda *_: 10)
    user = open_window(nnviz.Project.create(nnviz.load_data("xor", size=4000, test_fraction=0.2)))
    user.settle()
    workspace, seen = user.workspace, []
    workspace.changed.connect(note := lambda: seen.append(workspace.player.scores))
    workspace.edit("Seed", edits.set_seed, 1)
    user.settle()
    workspace.changed.disconnect(note)
    assert [scores.sampled for scores in seen[-2:]] == [True, False]
    assert seen[-1] == nnviz.evaluate(user.project)


def test_a_loss_curve_ends_on_its_heading_and_says_if_it_is_an_estimate(open_window):
    data = nnviz.load_data("xor", size=4000, test_fraction=0.2)
    user = open_window(nnviz.train(nnviz.Project.create(data), 2))
    panel = user.window.panels["Loss"]
    for loss in ("cross_entropy", "squared"):
        user.workspace.edit("Loss", partial(edits.change_settings, loss=loss))
        user.settle()
        ends = {each.name[0].source: each.y[-1] for each in panel.plot.chart.series}
        scores = nnviz.evaluate(user.project)
        exact = {"train (estimate)": scores.train.loss, "test": scores.test.loss}
        assert ends == pytest.approx(exact)
        assert panel.remark.text() == "train {:.3f} · test {:.3f}".format(*exact.values())
    user.workspace.rewind(1)
    user.settle()
    assert panel.plot.chart.series[-1].name[0].source == "epoch 1"
