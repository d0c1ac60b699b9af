"""Plays of the lessons on backpropagation, optimizers and batch normalization."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnviz.document import edits
from tests.gui.student import hurried, numbers


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def backpropagation(s, user):
    def by_hand(weights):
        """The values of the layers, each with its leading 1, and the output."""
        a = [np.array([1, 1, 0.5, -1])]
        for W in weights[:-1]:
            a.append(np.r_[1, sigmoid(a[-1] @ W)])
        return a, (a[-1] @ weights[-1])[0]

    W = user.project.network.weights
    a, f = by_hand(W)
    delta = [np.array([2 * (f - 1)])]
    for b in (2, 1):
        delta.insert(0, (W[b] @ delta[0] * a[b] * (1 - a[b]))[1:])
    assert numbers(s.do(s.step_on)) == [round(f, 2), 1, round((f - 1) ** 2, 3)]
    assert s.tutor.attempt.task.question[0].answer == round((f - 1) ** 2, 3)
    assert numbers(s.then(s.step_on)) == [round(delta[2][0], 3)]
    assert numbers(s.then(s.step_on))[1:5] == [0.702, 3, round(delta[0][0], 5), 1]
    assert s.table[2::2] == pytest.approx([each[0] for each in delta[::-1]], rel=0.005)
    assert max(np.abs(each).max() for each in W) < 1
    assert numbers(s.then(s.step_on)) == [a[0][2], 0.00844, round(a[0][2] * delta[0][0], 5), 17]
    nudged, gradient = numbers(s.then(s.click("edge", 2, 1, 2)))
    assert gradient == pytest.approx(a[1][1] * delta[1][1], rel=0.005)
    assert nudged == pytest.approx(gradient, rel=0.01)
    assert nudged == pytest.approx((s.table[1] - s.table[0]) / 0.001, rel=0.01)
    after, before = numbers(s.then(s.step_on, s.press_button("Apply")))
    updated = [each - 0.1 * np.outer(a[b], delta[b]) for b, each in enumerate(W)]
    assert after == pytest.approx((by_hand(updated)[1] - 1) ** 2, abs=0.001)
    assert 0 < after < before == 0.123


@hurried(stop_epoch=10)
def optimizers(s, user):
    def choose(name):
        return lambda: user.choose(user.window.toolbar.optimizer, name)

    start = user.project.network.theta
    first, descent = numbers(s.do(s.train))
    assert descent < first
    momentum, quoted = numbers(s.then(choose("Momentum"), s.train))
    assert quoted == descent
    assert np.array_equal(edits.reset(user.project).network.theta, start)

    def compare_and_choose():
        s.predict()
        assert s.table[1::2] == pytest.approx(0.05 * np.array(s.table[::2]), rel=0.1)
        choose("Adam")()

    s.then(compare_and_choose)
    assert s.table[0] > 20 * s.table[2]
    assert s.table[1::2] == [0.05, 0.05]
    adam, *quoted = numbers(s.then(s.train))
    assert quoted == [momentum, descent]
    assert np.array_equal(edits.reset(user.project).network.theta, start)
    s.then(s.run_experiment)
    groups = user.project.experiments[0].groups
    rows = product(("sgd", "momentum", "adam"), (0.05, 0.5))
    loss = dict(zip(rows, (each.spreads["validation_loss"].mean for each in groups), strict=True))
    if s.in_full:
        assert 0.75 * first < descent
        assert 2 * momentum < descent
        assert 3 * adam < momentum
        assert loss["sgd", 0.5] == pytest.approx(loss["momentum", 0.05], rel=0.2)
        adams = loss["adam", 0.05], loss["adam", 0.5]
        assert max(adams) < loss["sgd", 0.5] < loss["sgd", 0.05] / 2


@hurried(stop_epoch=3)
def batch_normalization(s, user):
    def click_a_point():
        view = user.window.panels["Output"].view
        user.click(view.to_widget(*view.positions["train"][7]), view)

    without, first, _, last, _ = numbers(s.do(s.train))
    assert (first, last) == (s.table[2], s.table[-1])
    assert last < first / 10
    settings, data = user.project.settings, user.project.data
    s.then(s.step_on)
    assert_allclose(np.reshape(s.table, (6, 3))[1::2], [[2, 0, 1], [4, 0, 1], [6, 0, 1]])
    assert_allclose(user.project.network.weights[1].T, [[0, 1]] * 8)
    accuracy, quoted, _, spread = numbers(s.then(s.train))
    assert (quoted, user.project.settings) == (without, settings)
    assert np.array_equal(user.project.data.train.x, data.train.x)
    assert spread > 0.5
    s.then(click_a_point)
    *in_batches, alone = np.array(s.table)[[1, 3, 5, 6]]
    assert len(set(in_batches)) > 1
    network, x = user.project.network, user.workspace.reading.a[1][0]
    (shift, scale), (mean, variance) = network.weights[1][:, 0], network.statistics[1][:, 0]
    assert alone == pytest.approx(shift + scale * (x - mean) / np.sqrt(variance), abs=0.01)
    s.then(s.panel.run.click)
    _, plain_ones, normalized = np.reshape(s.table, (3, 3)).T
    if s.in_full:
        assert without < 70 < 90 < accuracy
        assert np.abs(np.subtract(in_batches, alone)).max() < 0.5
        assert plain_ones.max() < 70 < 90 < normalized.min()
