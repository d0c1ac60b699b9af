"""Plays of the lessons on making new things."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnviz.document.diffusion import dissolved, steps_back, way_back
from tests.gui.student import hurried, numbers
from tests.gui.test_space_tab import gray


@hurried(stop_epoch=1, points=300)
def new_digits(s, user):
    def apart(pictures, others):
        return np.abs(np.subtract(pictures, others, dtype=float)).mean()

    panels = user.window.panels
    s.do(s.train)
    assert panels["New digits"].isVisible()
    made = [gray(each) for each in panels["New digits"].grid.images[:9]]
    real = user.project.data.train.first(300).stored.reshape(-1, 28, 28)
    if s.in_full:
        assert 2 < np.median([min(apart(m, r) for r in real) for m in made]) < 30
        assert s.scores.test.divergence > 3
    trained = user.project.network.theta
    s.then(s.press_button("Decode all"))
    assert np.array_equal(user.project.network.theta, trained)
    cloud = user.project.network.signals(user.project.data.train.first(300).x).clouds[2]
    gaps = np.sort(np.linalg.norm(cloud.mean[:, None] - cloud.mean, axis=2))[:, 1]
    user.wait_until(lambda: panels["Space"].plot.sheet)
    sheet = gray(panels["Space"].plot.sheet)
    s.then(lambda: panels["Blend"].slider.setValue(3))
    assert panels["Blend"].isVisible()
    assert panels["Draw a digit"].isVisible()
    way = [gray(each) for each in panels["Blend"].figure.way]
    if s.in_full:
        assert np.median(gaps) < 2 * np.median(cloud.deviation) < 0.5
        assert 2 * apart(sheet, np.roll(sheet, 28, 1)) < apart(sheet, np.roll(sheet, 6 * 28, 1))
        assert 4 * max(map(apart, way, way[1:])) < apart(way[0], way[-1])


@hurried(stop_epoch=1, size=1200)
def diffusion(s, user):
    panel = user.window.panels["Diffusion"]

    def from_data(points):
        return np.linalg.norm(points[:300, None] - user.project.data.train.clean, axis=2).min(1)

    def are_on_the_spiral(points):
        real = from_data(user.project.data.test.clean)
        return np.percentile(from_data(points), 80) < 2 * np.percentile(real, 80)

    def dissolve():
        panel.slider.setValue(panel.slider.maximum())

    s.do(dissolve)
    assert (panel.isVisible(), panel.time.text()) == (True, "t = 1.00")
    assert_allclose(np.cov(panel.plot.data.points.T), np.eye(2), atol=0.15)
    assert not are_on_the_spiral(panel.plot.data.points)
    (loss,) = numbers(s.then(s.train))
    assert loss == pytest.approx(s.scores.test.loss, abs=0.01)
    assert loss > 1
    while_training = panel.plot.made.points
    s.then(dissolve)
    noise = panel.plot.data.points
    s.then(panel.go.click)
    assert (panel.time.text(), len(list(steps_back(user.project, 1)))) == ("t = 0.00", 1 + 50)
    if s.in_full:
        near, made = dissolved(user.project, 0.25), panel.plot.made.points
        moved = near + way_back(user.project, near, 0.25)
        assert from_data(moved).mean() < 0.7 * from_data(near).mean()
        assert np.abs(noise + way_back(user.project, noise, 1)).mean() < 0.15 * np.abs(noise).mean()
        assert are_on_the_spiral(while_training)
        assert are_on_the_spiral(made)
        assert np.median(from_data(made)) > 0.8 * np.median(from_data(user.project.data.test.clean))
