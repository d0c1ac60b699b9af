from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz.document.layer_text import read_layers
from nnviz.gui.state.workspace import Mode
from tests.gui.few_digits import trimmed
from tests.gui.test_space_tab import gray, in_space
from tests.gui.user import SEVEN


@cache
def vae(width=2):
    data = trimmed(nnviz.load_data("mnist", size=400), 400)
    hidden = read_layers(f"16:relu,sample:{width}")
    return nnviz.train(nnviz.Project.create(data, hidden, reconstruct=True, learning_rate=0.01), 5)


def encode(project, x):
    """μ and σ."""
    first, second, _ = project.network.weights
    both = np.maximum(x @ first[1:] + first[0], 0) @ second[1:] + second[0]
    mu, log_variance = np.hsplit(both, 2)
    return mu, np.exp(log_variance / 2)


def decode(project, code):
    W = project.network.weights[2]
    return 255 / (1 + np.exp(-(code @ W[1:] + W[0]))).reshape(28, 28)


def test_new_digits_come_from_draws_that_stay_until_others_are_asked_for(open_window):
    user = open_window(vae())
    panel = user.window.panels["New digits"]
    assert panel.isVisible()
    for seed, act in ((0, user.settle), (0, lambda: user.train(3)), (1, panel.others.click)):
        act()
        user.settle()
        code = np.random.default_rng(seed).standard_normal((6, 2))[5]
        assert_allclose(gray(panel.grid.images[5]), decode(user.project, code), atol=1)


@pytest.mark.parametrize("width", [2, 5])
def test_a_cloud_in_space_has_the_spread_of_its_draws(open_window, width):
    user, panel = in_space(open_window, vae(width))
    view = panel.space.views[int(panel.position)]
    mu, sigma = encode(user.project, user.project.data.train.rows(slice(3, 4)))
    places = view.place(np.random.default_rng(0).normal(mu, sigma, (40_000, width)), None)
    shape = view.clouds(np.array([3]))[0]
    assert_allclose(panel.plot.places[3], places.mean(axis=0), atol=0.005)
    assert_allclose(shape @ shape.T, np.cov(places.T), atol=0.03 * places.var(axis=0).max())


@pytest.mark.parametrize("width", [2, 5])
def test_the_sheet_shows_what_each_place_in_the_plane_decodes_to(open_window, width):
    user, panel = in_space(open_window, vae(width))
    panel.decode_all.click()
    view, sheet = panel.space.views[2], panel.plot.sheet
    cells = sheet.width() // 28
    code = view.values_at((2.5 / cells, 1 - 0.5 / cells))
    assert_allclose(gray(sheet.copy(56, 0, 28, 28)), decode(user.project, code), atol=1)
    panel.slider.setValue(0)
    assert (panel.plot.sheet, panel.decode_all.isVisible()) == (None, False)


def test_the_loss_panel_shows_two_parts_that_add_up_to_the_training_loss(open_window):
    user = open_window(vae())
    user.settle()
    panel = user.window.panels["Loss"]
    reconstruction, divergence = (series.y[-1] for series in panel.plot.chart.series)
    mu, sigma = encode(user.project, user.project.data.train.rows(slice(None)))
    by_hand = (mu**2 + sigma**2 - 1 - np.log(sigma**2)).sum(axis=1).mean() / 2
    assert divergence == pytest.approx(by_hand, rel=1e-4)
    user.choose(panel.figure, "Loss")
    assert panel.plot.chart.series[0].y[-1] == pytest.approx(reconstruction + divergence, rel=1e-4)


@pytest.mark.parametrize("as_a_job", [False, True])
def test_a_drawing_is_blended_along_the_line_between_two_codes(open_window, monkeypatch, as_a_job):
    monkeypatch.setattr("nnviz.gui.panels.codes.blend.is_slow", lambda *_: as_a_job)
    user, _ = in_space(open_window, vae())
    panel, pad = user.window.panels["Blend"], user.window.panels["Draw a digit"]
    user.stroke(SEVEN, pad.pad)
    panel.another.click()
    panel.slider.setValue(panel.slider.maximum() // 4)
    user.settle()
    assert user.workspace.probe.origin == "drawing"
    x = np.vstack([user.workspace.probe.x, user.project.data.train.rows(slice(1, 2))])
    code = (0.75, 0.25) @ encode(user.project, x)[0]
    assert_allclose(gray(panel.figure.way[panel.figure.step]), decode(user.project, code), atol=1)
    pad.clear.click()
    user.settle()
    assert (panel.figure.way, panel.slider.isEnabled()) == ([], False)


@pytest.mark.parametrize(("name", "width"), [("mnist", 3), ("penguins", 1)])
@pytest.mark.usefixtures("brief_analyses")
def test_every_tab_shows_a_variational_autoencoder(open_window, name, width):
    data = trimmed(nnviz.load_data(name, size=100 if name == "mnist" else None), 100)
    hidden = read_layers(f"sample:{width}")
    user = open_window(nnviz.Project.create(data, hidden, reconstruct=True))
    for mode in Mode:
        user.workspace.set_mode(mode)
        user.workspace.player.step()
        user.settle()
        user.window.grab()
    assert (user.project.checkpoint.step, user.notice) == (len(Mode), None)
