"""Plays of the lessons on single neurons and first layers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.gui.student import numbers


def linear_regression(s, user):
    s.do(s.click("neuron", 1, 1))
    s.then(s.train)
    x, y = user.project.data.train.x, user.project.data.train.y[:, 0]
    x = np.column_stack([np.ones(len(x)), x])
    best = np.linalg.solve(x.T @ x, x.T @ y)
    assert_allclose(s.table, best.repeat(2), rtol=2e-3)
    assert best[2] < 0
    s.then(s.drag_edge)
    assert s.table[0] > s.table[1] == pytest.approx(np.std(x @ best - y), abs=1)


def logistic_regression(s, user):
    s.do(s.drop("activation", 1, "sigmoid"))
    assert s.table[1] == pytest.approx(1 / (1 + np.exp(-s.table[0])), abs=0.005)
    assert s.scores.train.accuracy < 0.1
    s.then(s.train)
    assert s.scores.test.accuracy > 0.95
    s.then(s.train)
    assert s.scores.test.accuracy < 0.76
    s.then(s.train)
    assert user.widths == (2, 4, 1)


def features(s, user):
    assert "10 features" in s.do(s.drop("features", 0))
    assert s.table[-1] == 787 * 786 * 785 / 6 == pytest.approx(81e6, rel=0.01)
    s.then(s.train)
    x1, x2, x11, x12, x22 = np.abs(user.project.network.weights[0][1:, 0])
    assert min(x11, x22) > 5 * max(x1, x2, x12)
    assert "21 parameters" in s.then(*[s.drop("features", 0)] * 3)
    assert "13 parameters" in s.then(s.train)


def anatomy(s, user):
    said = s.do(s.click("edge", 2, 1, 2))
    assert user.project.network.weights[1][1, 1] in numbers(said)
    assert user.project.architecture.parameters == 17
    s.then(s.click("neuron", 1, 0))
    z = np.dot([1, 1, 0.5, -1], user.project.network.weights[0][:, 1])
    said = numbers(s.then(s.click("neuron", 1, 2)))
    assert said == pytest.approx([z, 1 / (1 + np.exp(-z))], abs=1e-4)
    s.then(s.drop("activation", 1, "relu"))
    assert s.table[-2:] == pytest.approx([z, max(z, 0)])
    assert "makes 23" in s.then(s.drop("neuron", 1))


def matrices(s, user):
    assert "Neuron 2 is column 2" in s.do(s.click("neuron", 1, 2))
    assert "17 entries" in s.then(lambda: user.press("Ctrl+T"))
    assert s.table[:5] == [1, 4, 2, 2, 3]
    points, ratio, difference = numbers(s.then(s.panel.run.click))
    loop, product = s.table
    assert points == 2000
    assert ratio == pytest.approx(loop / product, rel=0.1)
    assert difference < 1e-5
