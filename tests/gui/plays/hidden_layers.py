"""Plays of the lessons on gradient descent and what hidden layers do."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtGui import QContextMenuEvent

from tests.gui.student import hurried, numbers


@hurried(stop_epoch=50)
def gradient_descent(s, user):
    def click_a_point():
        view = user.window.panels["Output"].view
        user.click(view.to_widget(*view.positions["train"][7]), view)

    s.do(click_a_point)
    f, y, loss = s.table[-3:]
    assert loss == pytest.approx((f - y) ** 2, abs=0.02)
    first, crept = numbers(s.then(s.train))
    assert 0.6 * first < crept < first
    least = pytest.approx(0.389, abs=0.01)  # That of least squares.
    assert numbers(s.then(s.rate("0.1"), s.train)) == [50, least, crept]
    assert numbers(s.then(s.rate("1"), s.train)) == [first, 1000]
    assert s.scores.train.loss > 1000
    train, lowest, test = numbers(s.then(s.train))
    assert len(user.project.data.train) == 30
    if s.in_full:
        assert test / 1.5 > lowest > train


def activations(s, user):
    def remove_a_layer():
        place = user.head(1).toPoint()
        user.canvas.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Mouse, place, place))
        s.choose("Remove")

    accuracy, _parameters = numbers(s.do(s.train))
    assert 35 < accuracy < 55
    x, (bias, *w) = user.project.data.test.x, s.table
    before = user.project.predict(x)
    assert_allclose(before[:, 0], 1 / (1 + np.exp(-x @ w - bias)), atol=1e-3)
    said = s.then(remove_a_layer, remove_a_layer)
    assert numbers(said) == [3, accuracy, accuracy]
    assert_allclose(user.project.predict(x), before, atol=1e-5)
    last, faint, guessing = numbers(s.then(s.train))
    assert s.table == [faint, last]
    assert (faint < last / 3, guessing < 70) == (True, True)
    accuracy, strong, *quoted = numbers(s.then(s.train))
    assert (accuracy > 95, quoted) == (True, [guessing, faint])
    assert s.table[0] == strong > 5 * faint


@hurried(stop_epoch=5)
def not_convex(s, user):
    s.do(s.train)
    s.then(s.train)
    least, most = numbers(s.then(s.run_experiment))
    said = s.then(s.panel.run.click)
    start, peak, end = s.table
    assert numbers(said) == [start, peak]
    assert start == end
    if s.in_full:
        assert least < 0.02 < 0.2 < most
        assert start < peak / 10


@hurried(stop_epoch=5)
def depth(s, user):
    parameters, _epochs, shallow = numbers(s.do(s.train))
    same, deep, quoted = numbers(s.then(s.train))
    assert (parameters, same, quoted) == (137, 137, shallow)
    s.then(s.run_experiment)
    groups = user.project.experiments[0].groups
    losses = [each.spreads["validation_loss"].mean for each in groups]
    relu_shallow, tanh_shallow, relu_deep, tanh_deep = losses
    if s.in_full:
        assert deep > shallow + 25
        assert relu_deep < relu_shallow / 5
        assert tanh_deep == pytest.approx(tanh_shallow, rel=0.25)


@hurried(stop_epoch=1, points=300)
def untangling(s, user):
    def share_beside_their_own_digit():
        places, labels = space.plot.places, space.space.labels
        nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort()[:, 1]
        return np.mean(labels[nearest] == labels)

    space = user.window.panels["Space"]
    (narrow,) = numbers(s.do(s.train))
    wide, quoted = numbers(s.then(s.train))
    assert quoted == narrow
    spiral = numbers(s.then(s.train))[1]
    if s.in_full:
        assert narrow < 90 < 95 < min(wide, spiral)
    s.then(space.play.click)
    s.panel.next.click()
    s.wait()
    user.wait_until(lambda: space.space and space.space.labels.max() == 9)
    before = share_beside_their_own_digit()
    accuracy, *dimensions = numbers(s.do(s.train))
    assert dimensions == [space.plot.places.shape[1], user.widths[1]]
    if s.in_full:
        assert accuracy > 90
        user.wait_until(lambda: share_beside_their_own_digit() > before + 0.1)
    s.then(s.draw)


@hurried(stop_epoch=1, points=200)
def autoencoder(s, user):
    linear = numbers(s.do(s.train))[0]
    space = user.window.panels["Space"]
    if s.in_full:
        zeros, ones = (space.plot.places[space.space.labels == digit] for digit in (0, 1))
        assert np.linalg.norm(zeros.mean(0) - ones.mean(0)) > 2 * np.linalg.norm(zeros.std(0))
    pca, again = numbers(s.then(s.panel.run.click))
    assert s.table == [pca, again]
    assert pca <= linear == again
    bent, quoted = numbers(s.then(s.train))
    assert quoted == pca
    if s.in_full:
        assert bent / 0.96 < pca <= linear < 1.03 * pca
    s.then(lambda: user.click(space.plot.to_widget(0.5, 0.5), space.plot))
