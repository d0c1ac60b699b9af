"""Plays of the lessons on gradient descent and what hidden layers do."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.gui.student import numbers


def gradient_descent(s, user):
    def click_a_point():
        view = user.window.panels["Output"].view
        user.click(view.to_widget(*view.positions["train"][7]), view)

    s.do(click_a_point)
    f, y, loss = s.table[-3:]
    assert loss == pytest.approx((f - y) ** 2, abs=0.02)
    first, crept = numbers(s.then(s.train))
    assert 0.6 * first < crept < first
    s.then(s.rate("0.1"), s.train)
    assert s.scores.train.loss == pytest.approx(0.389, abs=0.01)  # That of least squares.
    s.then(s.rate("1"), s.train)
    assert s.scores.train.loss > 1000
    train, test, lowest, _lesson = numbers(s.then(s.train))
    assert len(user.project.data.train) == 15
    assert test > 1.15 * lowest > 5 * train


def activations(s, user):
    s.do(s.train)
    assert 0.35 < s.scores.test.accuracy < 0.65
    x, (bias, *w) = user.project.data.test.x, s.table
    before = user.project.predict(x)
    assert_allclose(before[:, 0], 1 / (1 + np.exp(-x @ w - bias)), atol=1e-3)
    s.then(*[s.click("head", 1, 0.5, 0.1), lambda: user.press("Esc", "Del")] * 2)
    assert_allclose(user.project.predict(x), before, atol=1e-5)
    s.then(s.train)
    assert s.scores.test.accuracy < 0.7
    faint, last = s.table
    assert faint < last
    s.then(s.train)
    assert s.table[0] > 5 * faint


def not_convex(s, user):
    s.do(s.train)
    s.then(s.train)
    least, most = numbers(s.then(s.run_experiment))
    assert least < 0.02 < 0.2 < most
    s.then(s.panel.run.click)
    start, peak, end = s.table
    assert start == end < peak / 10


def depth(s, user):
    assert "137 parameters" in s.do(s.train)
    shallow = s.scores.validation.accuracy
    assert "137 parameters" in s.then(s.train)
    assert s.scores.validation.accuracy > shallow + 0.25
    s.then(s.run_experiment)
    rows = user.window.panels["Runs"].rows
    relu_shallow, tanh_shallow, relu_deep, tanh_deep = (numbers(row.text(5))[0] for row in rows)
    assert relu_deep > relu_shallow + 25
    assert tanh_shallow >= tanh_deep - 1


def untangling(s, user):
    assert numbers(s.do(s.train))[0] < 90
    assert numbers(s.then(s.train))[0] > 95
    assert numbers(s.then(s.train))[0] > 95
    s.then(user.window.panels["Space"].play.click)
    assert numbers(s.then(s.train))[0] > 90
    s.then(s.draw)


def autoencoder(s, user):
    linear = numbers(s.do(s.train))[0]
    space = user.window.panels["Space"]
    zeros, ones = (space.plot.places[space.space.labels == digit] for digit in (0, 1))
    assert np.linalg.norm(zeros.mean(0) - ones.mean(0)) > 2 * np.linalg.norm(zeros.std(0))
    s.then(s.panel.run.click)
    pca, again = s.table
    assert pca <= linear == again < 1.03 * pca
    assert numbers(s.then(s.train))[0] < 0.96 * pca
    s.then(lambda: user.click(space.plot.to_widget(0.5, 0.5), space.plot))
