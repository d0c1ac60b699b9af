from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QSize

import nnviz
from nnviz.document import edits, painting
from nnviz.explain.analysis import flow
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.dialogs.more_settings import MoreSettings
from nnviz.gui.files.plot_files import Pose, svg_of
from nnviz.gui.panels.diffusion import panel as diffusion_panel
from nnviz.gui.state.workspace import Mode
from nnviz.runtime.run import FULL, WATCH


@cache
def trained():
    data = nnviz.load_data("circle", size=200)
    return nnviz.train(nnviz.Project.create(data, [nnviz.Layer(8, "tanh")], denoise=True), 150)


@pytest.fixture
def user(open_window, monkeypatch):
    monkeypatch.setattr(diffusion_panel, "FLOW_SECONDS", 0.3)
    user = open_window(trained(), size=(1280, 720), is_own=True)
    user.panel = user.window.panels["Diffusion"]
    user.plot = user.panel.plot
    user.wait_until(lambda: user.panel.paths)
    return user


def test_the_slider_dissolves_the_data_and_shows_the_way_back(user):
    train = user.project.data.train
    assert_allclose(user.plot.data.points, train.clean)
    user.panel.slider.setValue(60)
    kept, added = np.cos(1.55 * 0.6**2), np.sin(1.55 * 0.6**2)
    assert_allclose(user.plot.data.points, kept * train.clean + added * train.y)
    assert_allclose(user.workspace.reading.a[0], [*user.plot.data.points[0], 0.6], rtol=1e-6)

    rows = np.array([row[1:] for row in user.panel.listing().rows if row[0] == "arrow"])
    noise = user.project.network(rows[:, [1, 2, 0]])
    assert_allclose(rows[:, 3:], -added * noise, atol=1e-5)
    shafts = user.plot.arrows.points[1::6] - user.plot.arrows.points[::6]
    assert_allclose(shafts / np.abs(shafts).max(), -noise / np.abs(noise).max(), atol=1e-4)


def test_the_canvas_has_the_sliders_time_at_the_start_and_after_a_flow(user):
    clean = [*user.project.data.train.clean[0], 0]
    assert_allclose(user.workspace.reading.a[0], clean, rtol=1e-6)
    user.panel.slider.setValue(60)
    user.panel.go.click()
    user.wait_until(lambda: not user.panel.is_flowing)
    assert user.panel.slider.value() == 0
    assert_allclose(user.workspace.reading.a[0], clean, rtol=1e-6)


def test_a_click_follows_a_point_with_its_noise(user):
    user.panel.slider.setValue(30)
    user.click(user.plot.to_widget(*user.plot.data.points[7]), user.plot.viewport())
    assert_array_equal(user.workspace.probe.y[0], user.project.data.train.y[7])
    assert_allclose(user.plot.ring.points, user.plot.data.points[7:8])


def test_generate_lets_new_points_flow_with_trails(user, monkeypatch):
    assert_allclose(user.plot.made.points, nnviz.generate(user.project, 1000))
    monkeypatch.setattr(diffusion_panel, "FLOW_SECONDS", 1e6)
    user.panel.go.click()
    user.wait_until(lambda: len(user.plot.made.points))
    assert_allclose(user.plot.made.points.std(axis=0), 1, atol=0.08)
    assert_array_equal(user.plot.trails[0].points[::2], user.plot.made.points)
    monkeypatch.setattr(diffusion_panel, "FLOW_SECONDS", 0.1)
    user.wait_until(lambda: not user.panel.is_flowing)
    assert_allclose(user.plot.made.points, nnviz.generate(user.project, 1000, seed=1))
    assert user.panel.slider.value() == len(user.plot.trails[0].points) == 0


def test_the_cloud_follows_training(user):
    before = user.plot.made.points
    user.train(5)
    user.settle()
    assert not np.allclose(user.plot.made.points, before)
    assert_allclose(user.plot.made.points, nnviz.generate(user.project, 1000))


def test_a_painted_set_can_be_learned_as_a_shape(open_window):
    stroke = np.column_stack([np.linspace(-1, 1, 40), np.ones(40)])
    user = open_window(painting.paint(painting.fresh_canvas(), stroke, 0), is_own=True)
    painted, panels = user.project.data.train.x, user.window.panels
    settings = MoreSettings(user.window.desk, user.window)
    settings.denoise.click()
    assert panels["Diffusion"].isVisible()
    assert not panels["Output"].isVisible()
    assert_allclose(panels["Diffusion"].plot.data.points, painted)
    assert user.workspace.player.speed is FULL
    settings.denoise.click()
    assert panels["Output"].isVisible()
    assert_array_equal(user.project.data.train.x, painted)
    assert user.workspace.player.speed is WATCH
    settings.deleteLater()


def test_other_data_and_other_sizes_stay_a_shape(open_window):
    user = open_window("diffusion", is_own=True)
    user.drop(Piece("data", "circle"), user.column(1))
    user.wait_for_loading()
    settings = MoreSettings(user.window.desk, user.window)
    settings.show()
    user.type("100", settings.options["size"])
    user.wait_for_loading()
    assert not settings.reason.text()
    settings.close()
    settings.deleteLater()
    real = nnviz.load_data("circle", size=100).train.x
    assert_allclose(user.window.panels["Diffusion"].plot.data.points, real)
    user.drop(Piece("data", "wave"), user.column(1))
    user.wait_for_loading()
    assert user.window.panels["Output"].isVisible()


def test_a_network_that_overflows_says_so(user):
    project = nnviz.Project.create(user.project.data, [nnviz.Layer(2, "identity")])
    for b in (1, 2):
        project = edits.set_weights(project, b, np.s_[1:], 1e25)
    user.workspace.open("Open", project)
    user.panel.go.click()
    user.wait_until(lambda: not user.panel.is_flowing)
    assert "overflows" in user.panel.problem.text()
    assert not len(user.plot.made.points)


def test_every_tab_shows_it_and_the_panel_can_be_saved(user):
    user.panel.slider.setValue(20)
    for mode in (*Mode, Mode.TRAIN):
        user.workspace.set_mode(mode)
        user.wait_for_loading()
        user.window.grab()
        assert not user.notice
    assert b"t = 0.20" in svg_of(user.panel, Pose(QSize(600, 500)))
    user.panel.slider.setValue(0)
    kinds = [row[0] for row in user.panel.listing().rows]
    assert kinds == ["data"] * len(user.project.data.train) + ["made"] * flow.POINTS
