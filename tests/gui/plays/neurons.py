"""Plays of the lessons on single neurons and first layers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.gui.student import hurried, numbers


def linear_regression(s, user):
    def click_a_home():
        view = user.window.panels["Output"].view
        user.click(view.to_widget(*view.positions["train"][7]), view)

    untrained, data = s.scores.test.rmse, user.project.data
    x, y = np.insert(data.train.x, 0, 1, axis=1), data.train.y[:, 0]
    best = np.linalg.solve(x.T @ x, x.T @ y)
    best_on_test = best[0] + data.test.x @ best[1:] - data.test.y[:, 0]
    homes, rmse = numbers(s.do(s.train))
    assert homes == len(x)
    assert rmse == round(s.scores.test.rmse) < untrained / 3
    assert f"${rmse:,.0f}" in user.window.panels["Output"].remark.text()
    s.then(click_a_home)
    _epochs, slope = numbers(s.then(s.train))
    assert_allclose([*s.table, slope], [*best.repeat(2), best[1]], rtol=2e-3)
    least, worse = numbers(s.then(s.drag_edge))
    assert worse > least == pytest.approx(np.std(x @ best - y), abs=1)
    on_test = s.scores.test.rmse, np.sqrt(np.mean(best_on_test**2))
    assert s.table == pytest.approx([worse, least, *on_test], abs=1)
    assert worse == pytest.approx(s.scores.train.rmse, abs=1)


def logistic_regression(s, user):
    s.do(s.drop("activation", 1, "sigmoid"))
    assert s.table[1] == pytest.approx(1 / (1 + np.exp(-s.table[0])), abs=0.005)
    assert s.scores.train.accuracy < 0.1
    assert numbers(s.then(s.train))[0] > 95
    (alone,) = numbers(s.then(s.train))
    assert alone < 76
    together, quoted = numbers(s.then(s.train))
    assert (together > 95, quoted, user.widths) == (True, alone, (2, 4, 1))


def features(s, user):
    assert "became 9 features" in s.do(s.drop("features", 0))
    assert user.widths[0] == s.table[-11] == 9
    assert s.table[-1] == 787 * 786 * 785 / 6 - 1 == pytest.approx(81e6, rel=0.01)
    assert numbers(s.then(s.train))[0] > 95
    x1, x2, x11, x12, x22 = np.abs(user.project.network.weights[0][1:, 0])
    assert min(x11, x22) > 5 * max(x1, x2, x12)
    assert numbers(s.then(*[s.drop("features", 0)] * 3)) == [21, 2, 6]
    accuracy, parameters, _ = numbers(s.then(s.train))
    assert (accuracy > 95, parameters) == (True, 13)


def anatomy(s, user):
    said = s.do(s.click("edge", 2, 1, 2))
    assert user.project.network.weights[1][1, 1] in numbers(said)
    assert user.project.architecture.parameters == 17
    s.then(s.click("neuron", 1, 0))
    z = np.dot([1, 1, 0.5, -1], user.project.network.weights[0][:, 1])
    said = numbers(s.then(s.click("neuron", 1, 2)))
    assert said == pytest.approx([z, 1 / (1 + np.exp(-z))], abs=1e-4)
    s.then(s.drop("activation", 1, "relu"))
    _, before, now = np.reshape(s.table[1:], (4, 3)).T
    assert (before == now).tolist() == [True, True, False, False]
    assert s.table[-2:] == pytest.approx([1 / (1 + np.exp(-z)), max(z, 0)], abs=1e-3)
    assert numbers(s.then(s.drop("neuron", 1))) == [17, 23]


@hurried(size=200)
def matrices(s, user):
    assert "neuron 2 are column 2" in s.do(s.click("neuron", 1, 2))
    assert "17 parameters" in s.then(lambda: user.press("Ctrl+T"))
    assert s.table[:5] == [1, 4, 2, 2, 3]
    points, ratio = numbers(s.then(s.panel.run.click))
    loop, product = s.table
    assert points == min(2000, len(user.project.data.train))
    assert ratio == pytest.approx(loop / product, rel=0.1)
    assert numbers(s.tutor.attempt.measured.blanks["difference"])[0] < 1e-5
    if s.in_full:
        assert ratio > 1.5
