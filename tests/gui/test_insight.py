"""Rewinding, the landscape, the charts and the diagnostics."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF

import nnviz
from nnviz.document import edits
from nnviz.document.experiments.design import Design
from nnviz.document.training import Training
from nnviz.explain.parts import Weight
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.dialogs.more_settings import MoreSettings


@pytest.fixture
def trained(open_window):
    return open_window(nnviz.train(nnviz.load("xor"), 40))


def drag_along_the_loss(user, *epochs):
    plot = user.window.panels["Loss"].plot
    user.stroke([plot.to_widget(epoch, 0.3) for epoch in epochs], plot)


def test_dragging_along_the_curve_shows_that_moment_and_training_goes_on_from_it(trained):
    end, tenth = trained.project, nnviz.train(nnviz.load("xor"), 10)
    drag_along_the_loss(trained, 30, 10)
    assert_array_equal(trained.project.network.theta, tenth.network.theta)
    assert trained.window.toolbar.epoch.text() == "10"
    assert trained.window.panels["Loss"].plot.curves[0].points[-1, 0] == 40
    drag_along_the_loss(trained, 45)
    assert trained.project is end
    drag_along_the_loss(trained, 10)
    trained.press(".")
    trained.settle()
    assert trained.project.history.points[-1, 0] == 10 + 32 / 250
    trained.press("Ctrl+Z", "Ctrl+Z")
    assert trained.project is end


def test_the_curve_reaches_an_edit_before_it_jumps(user):
    project = nnviz.train(nnviz.load("xor"), 5)
    training = Training(project)
    training.step()
    user.workspace.open("Open", later := training.snapshot())
    user.settle()
    user.workspace.edit("Type a weight", edits.set_weights, 2, (0, 0), 9)
    epoch, loss, *_ = user.project.history.points[-1]
    assert (epoch, loss) == (later.epoch, nnviz.evaluate(later).train.loss)


def test_rewinding_across_an_edit_shows_the_architecture_of_that_moment(trained):
    trained.drop(Piece("layer"), trained.gap(2))
    trained.train(100)
    trained.window.panels["Loss"].slider.setValue(3)
    assert [column.width for column in trained.canvas.diagram.columns] == [2, 8, 1]


def test_the_loss_has_a_log_scale_and_a_value_under_the_pointer(trained):
    loss, (epoch, value, _) = trained.window.panels["Loss"], trained.project.history.points[30]
    assert not loss.log.isChecked()
    loss.log.click()
    assert loss.plot.curves[0].points[30, 1] == pytest.approx(np.log10(value))
    trained.point(loss.plot.to_widget(epoch, np.log10(value)), loss.plot)
    assert f"{value:.3g} at epoch 30" in "".join(term.source for term in loss.plot.reading.formula)


def test_the_charts_show_the_real_weights_and_gradients(trained):
    panel, project = trained.window.panels["Weights"], trained.project
    trained.choose(panel.choice, "Size over time")
    assert panel.chart.chart.series[1].y[-1] == pytest.approx(
        np.sqrt(np.mean(project.network.weights[1] ** 2))
    )
    trained.choose(panel.choice, "Gradients")
    trace = project.network.trace(project.data.train.x, project.data.train.y, "cross_entropy")
    assert_allclose(
        panel.chart.chart.series[0].y, [np.sqrt(np.mean(g**2)) for g in trace.gradients], rtol=1e-3
    )
    for each in (panel, trained.window.panels["Activations"]):
        trained.choose(each.choice, "Histograms")
        assert [series.y.sum() / 2 for series in each.chart.chart.series] == pytest.approx(
            [100, 100]
        )


def test_pictures_of_the_change_are_blank_where_no_digit_has_ink(open_window, mnist_after_an_epoch):
    user = open_window(mnist_after_an_epoch)
    user.choose(user.window.panels["Weights"].choice, "As change")
    assert not user.window.desk.outlook.picture_weights[0].any()
    assert user.window.desk.outlook.picture_weights[14 * 28 + 14].any()


def test_training_stops_at_the_epoch_that_is_set(user):
    user.window.toolbar.more.click()
    popup = user.window.findChild(MoreSettings)
    user.type("3", popup.settings["stop_epoch"])
    popup.close()
    user.workspace.player.play()
    user.settle()
    assert (user.project.epoch, "Training finished after 3 epochs" in user.notice) == (3, True)
    next(each for each in user.notices.message.choices if each.text() == "Train on").click()
    user.wait_until(lambda: user.project.epoch > 3)
    user.workspace.player.pause()


def test_a_finding_appears_with_its_cause_and_goes_with_it(trained):
    findings = trained.window.findings
    trained.drop(Piece("activation", "identity"), trained.column(1))
    trained.wait_until(findings.isVisible)
    assert "Every hidden layer is linear" in findings.lines[0].message.text()
    trained.press("Ctrl+Z")
    trained.wait_until(findings.isHidden)


def test_the_landscape_says_when_nothing_has_moved_and_then_follows_the_run(user):
    panel = user.window.panels["Loss landscape"]
    user.press("Ctrl+7")
    user.wait_until(lambda: "haven't moved" in panel.message.text())
    user.press("Space")
    user.wait_until(lambda: panel.landscape is not None)
    first = panel.landscape.epochs[-1]
    user.wait_until(lambda: panel.landscape.epochs[-1] > first)
    assert "of the path" in panel.honesty.text()
    assert "250 of 250 training points" in panel.honesty.text()


def test_the_surface_rotates(trained):
    trained.press("Ctrl+7")
    trained.settle()
    surface = trained.window.panels["Loss landscape"].surface
    before = surface.grab().toImage()
    trained.stroke([(100, 100), (160, 110)], surface)
    assert surface.grab().toImage() != before


@pytest.mark.usefixtures("coarse_landscapes")
def test_a_click_on_the_plane_of_two_weights_starts_descent_there(trained):
    panel = trained.window.panels["Loss landscape"]
    trained.press("Ctrl+7")
    for edge in ((1, 1, 1), (1, 2, 8)):
        trained.click(trained.edge(*edge))
    trained.settle()
    assert panel.landscape.choice == (Weight(1, 1, 1), Weight(1, 2, 8))
    place = panel.landscape.shift + panel.landscape.center + (1, -2)
    trained.click(QPointF(panel.contours.to_widget(*place)), panel.contours)
    assert_allclose(trained.project.network.weights[0][[1, 2], [0, 7]], place, atol=0.05)
    trained.wait_until(lambda: 0 < trained.project.epoch < 40)


@pytest.mark.usefixtures("coarse_landscapes")
def test_the_line_leads_to_a_swapped_copy_or_to_a_run_of_an_experiment(trained):
    crossing = trained.window.panels["Along a line"]
    trained.press("Ctrl+7")
    trained.settle()
    assert "it is not convex" in crossing.about.text()
    trained.run_experiment(Design(seeds=3, epochs=40))
    trained.choose(crossing.choice, "To seed 2")
    trained.settle()
    other = replace(trained.project.experiments[0].runs[2].project, data=trained.project.data)
    other = nnviz.evaluate(other).train.loss
    assert crossing.plot.chart.series[1].y[-1] == pytest.approx(other, rel=1e-4)


@pytest.mark.parametrize("settings", [{"learning_rate": 1e30}, {"l2": 1e30, "optimizer": "sgd"}])
def test_a_huge_rate_or_penalty_puts_no_nan_in_a_plot(open_window, settings):
    user = open_window(nnviz.Project.create(nnviz.load_data("wave"), **settings))
    user.press("Space")
    user.settle()
    assert "diverged" in user.notice
    for kind in ("Histograms", "Size over time", "Gradients"):
        user.choose(user.window.panels["Weights"].choice, kind)
        assert all(
            np.isfinite(curve.points).all() for curve in user.window.panels["Weights"].chart.curves
        )
    user.press("Ctrl+7")
    user.choose(user.window.panels["Loss landscape"].choice, "Random directions")
    user.settle()
    user.window.grab()
    assert np.isfinite(user.window.panels["Loss landscape"].landscape.losses).all()
    assert np.isfinite(user.window.panels["Loss"].plot.curves[0].points).all()


@pytest.mark.usefixtures("coarse_landscapes")
def test_the_optimizers_race_from_the_start_of_the_path(trained):
    panel = trained.window.panels["Loss landscape"]
    trained.press("Ctrl+7")
    panel.racing.button.click()
    trained.wait_until(lambda: panel.landscape and panel.landscape.tracks)
    panel.racing.motion.setCurrentTime(4000)
    starts = [line.points[0] for _, line, _ in panel.contours.lines.values()]
    assert_allclose(starts, [panel.landscape.path[0]] * 5, atol=1e-5)
    rmsprop = nnviz.train(nnviz.Project.create(trained.project.data, optimizer="rmsprop"), 40)
    loss = nnviz.evaluate(rmsprop).train.loss
    assert f"RMSProp, γ 0.005: <b>{loss:.3f}" in panel.racing.legend.text()
    trained.press(".")
    trained.settle()
    assert (len(panel.contours.lines), panel.racing.button.isChecked()) == (1, False)
