"""Plays of the lessons on deep networks, and whether to trust them."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPointF

import nnviz
from tests.gui.student import hurried, numbers, plain


@hurried(stop_epoch=2)
def skips(s, user):
    (four,) = numbers(s.do(s.train))
    assert user.project.architecture.depth == 4
    settings = user.project.settings
    twenty, _guessing, quoted = numbers(s.then(s.train))
    plain_one, on_all_points = user.project.architecture, max(s.table)
    assert (plain_one.depth, user.project.settings, quoted) == (20, settings, four)
    best, quoted = numbers(s.then(s.run_experiment))
    *smaller, own = (numbers(row.text(4))[0] for row in user.window.panels["Runs"].rows)
    assert quoted == four
    s.then(lambda: user.stroke([user.neuron(1, 2), user.neuron(2, 2), user.neuron(3, 2)]))
    assert user.project.architecture.skips == ((1, 4),)
    parameters, accuracy, quoted = numbers(s.then(s.train))
    assert parameters == plain_one.parameters == 3 * 8 + 18 * 9 * 8 + 9
    assert user.project.architecture.skips == tuple((b, b + 3) for b in range(1, 28, 3))
    assert (user.project.architecture.depth, quoted) == (29, twenty)
    s.then(s.panel.run.click)
    _, without, with_skips = np.reshape(s.table, (3, 3)).T
    if s.in_full:
        assert on_all_points < 65 < 90 < min(four, accuracy)
        assert best in smaller
        assert own + 5 < best <= max(smaller) < four - 5
        assert without.max() < 65 < 90 < with_skips.min()


@hurried(stop_epoch=1, points=30)
def transfer(s, user):
    def kept():
        pairs = zip(user.project.network.weights, digits.network.weights, strict=True)
        return [np.array_equal(new, old) for new, old in pairs if old.size]

    s.do(s.draw)
    digits, s.wait = user.project, user.settle
    afresh, parameters = numbers(s.then(s.train))
    data = user.project.data
    assert (data.classes, np.bincount(data.train.y).tolist()) == (tuple("ABCDEFGHIJ"), [3] * 10)
    assert user.project.architecture == digits.architecture
    assert parameters == digits.architecture.parameters
    by_heart = s.table[0]
    frozen, quoted = numbers(s.then(s.train))
    assert np.array_equal(user.project.data.train.stored, data.train.stored)
    assert kept() == [True] * 6 + [False]
    assert quoted == afresh
    tuned, quoted, _resnet = numbers(s.then(s.unfreeze, s.train))
    assert not any(kept())
    assert quoted == frozen
    if s.in_full:
        assert by_heart == 100
        assert 100 - frozen < 0.6 * (100 - afresh)
        assert tuned >= frozen


def rare_class(s, user):
    def count(threshold=0.5):
        """The sick who are found, and the healthy who are called sick."""
        points = user.project.data.validation
        is_called = user.project.predict(points.x)[:, 0] > threshold
        assert np.bincount(points.y).tolist() == [1900, 100]
        return is_called[points.y == 1].sum(), is_called[points.y == 0].sum()

    assert numbers(s.do(s.train)) == [pytest.approx(95, abs=0.3), 95]
    found, sick, recall = numbers(s.then(s.press_button("Results")))
    assert found == recall == count()[0] < 5 < sick == 100
    before = user.project
    s.then(s.press_button("Balance the classes"))
    assert np.bincount(before.data.train.y).tolist() == [19 * 400, 400]
    assert np.array_equal(user.project.network.theta, before.network.theta)
    missed_most = found
    accuracy, baseline, found, _, quoted, _, precision = numbers(s.then(s.train))
    assert (accuracy < 80, baseline, quoted) == (True, 95, missed_most)
    assert found == count()[0] > 55
    assert precision == pytest.approx(100 * found / sum(count()), abs=0.05)
    slider = user.window.panels["Threshold"].slider
    (alarms,) = numbers(s.then(lambda: slider.setValue(20)))
    assert s.table == [0.5, *count(), 0.2, *count(0.2)]
    assert count(0.2)[0] >= 90
    assert alarms == count(0.2)[1] > count()[1]


def shortcut(s, user):
    def strongest_place():
        effect = np.abs(nnviz.why(user.project, user.workspace.probe.x[0], "occlusion"))
        return np.unravel_index(effect.argmax(), (28, 28))

    def click_a_mistake():
        mistakes = user.window.panels["Mistakes"].list
        user.click(QPointF(30, 20), mistakes.viewport())

    assert numbers(s.do(s.train))[0] < 52
    assert s.table[0] > 99
    assert numbers(s.then(click_a_mistake))[0] > 95
    s.then(s.press_button("Why"))
    four, test = user.workspace.probe, user.project.data.test
    assert four.y == [0]
    assert re.search(r"with mark\s+nine.*without\s+four", plain(s.panel.table), re.DOTALL)
    assert max(strongest_place()) < 6
    corners = test.x.reshape(-1, 28, 28)[:, 3, 3]
    assert [corners[test.y == digit].mean() for digit in (0, 1)] == [0.5, 0.5]
    s.panel.next.click()
    s.wait()
    assert s.table == [0, 500, 500, 500]
    assert numbers(s.do(s.panel.run.click, s.train))[0] > 92
    assert s.table == [0, 500, 0, 500]
    assert np.array_equal(user.project.data.test.stored, test.stored)
    s.then(s.press_button("Why"))
    assert np.array_equal(user.workspace.probe.x, four.x)
    assert plain(s.panel.table).count("four") == 2
    assert abs(s.table[0] - s.table[1]) < 3
    row, column = strongest_place()
    left, right = np.split(four.x.reshape(28, 28)[row, 6:], [column - 6])
    assert row < 10
    assert left.any()
    assert right[0] == 0 < right.max()
