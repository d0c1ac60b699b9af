"""Plays of the lessons on text and attention."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnviz.explain.probe import Probe
from tests.explain.test_explainers import text
from tests.gui.student import numbers, plain


def pairs(s, user):
    def counted(points):
        names = (kind.decode(row).strip() for row in points.stored)
        return Counter(pair for name in names for pair in pairwise(f"•{name}•"))

    s.do(s.write("q"))
    data = user.project.data
    kind = data.input
    train, test = counted(data.train), counted(data.test)
    after = {a: sum(train[a, b] for b in kind.symbols) for a in kind.symbols}
    assert re.search(r"network\s+qu\s", plain(s.panel.table))
    assert s.table[0] == pytest.approx(100 * train["q", "u"] / after["q"], abs=0.51)
    assert s.table[1] < 20 < 50 < s.table[0]
    loss, by_counting = numbers(s.then(s.click_play))
    surprise = sum(-n * np.log((train[a, b] + 1) / (after[a] + 27)) for (a, b), n in test.items())
    assert s.table == pytest.approx([np.log(27), surprise / test.total(), loss], abs=0.006)
    assert loss == pytest.approx(by_counting, abs=0.02)
    s.then(s.write("a"))
    after_a = s.table
    assert after_a[1::2] == pytest.approx(after_a[::2], abs=4)
    s.write("emma")()
    user.settle()
    assert (user.workspace.probe.text, s.table) == ("emma", after_a)
    assert numbers(s.then(s.click_play))[1] == 27 * 2 + 3 * 27
    places = user.project.network.weights[0]
    from_a = np.linalg.norm(places - places[1], axis=1)
    assert kind.alphabet[from_a.argsort()[1]] == "e"
    middle = places[[kind.alphabet.index(each) for each in "aeiou"]].mean(axis=0)
    nearest = np.linalg.norm(places - middle, axis=1).argsort()[:6]
    assert {kind.alphabet[token] for token in nearest} == set("aeiouy")


def memory(s, user):
    def at_the_sign(question):
        return user.project.predict(Probe.typed(user.project.data, question).x).reshape(-1, 12)[7]

    window, by_counting = numbers(s.do(s.train))
    assert window < by_counting - 0.1
    assert numbers(s.then(s.train))[0] < window - 0.03
    assert numbers(s.then(s.train))[0] < 2
    assert_allclose(at_the_sign("503918="), at_the_sign("777718="))
    recurrent, _epochs = numbers(s.then(s.train))
    assert 25 < recurrent == s.table[1] < 75
    assert not np.allclose(at_the_sign("503918="), at_the_sign("703918="))
    assert numbers(s.then(s.train))[0] > 85
    assert user.project.architecture.shapes[2] == (12 * 8 + 1, 64)


def attention(s, user):
    steps, x = user.window.panels["Step through"], np.array([[1, 0], [0, 1], [1, -1]])
    Q, K, V, _ = np.split(x @ user.project.network.weights[1][1:], 4, axis=1)
    powers = np.tril(np.exp(Q @ K.T / np.sqrt(2)))
    P = powers / powers.sum(axis=1, keepdims=True)

    def step():
        user.window.desk.stepper.forward()

    def shows(heading):
        assert heading in user.window.desk.stepper.stage.title
        assert f"“{heading}”" in s.tutor.attempt.task.do
        return numbers(" ".join(map(text, steps.formulas.lines)))

    assert user.workspace.probe.passage(user.project.data).characters == tuple("•ba")
    s.do(step, step)
    shows("queries")
    s.then(step)
    assert (Q[1].tolist(), K[1].tolist()) == ([1, 1], [2, 0])
    assert 1.414 in shows("scores")
    s.then(step)
    assert_allclose(P[[0, 2]], [[1, 0, 0], [0.25, 0.5, 0.25]], atol=0.005)
    assert round(P[2, 1], 4) in shows("mask and softmax")
    assert "0.2413" in s.then(step)
    assert V[:, 0].tolist() == [1, -1, 2]
    assert round(P[2] @ V[:, 0], 4) == 0.2413 in shows("weighted sum")


def heads(s, user):
    panel = user.window.panels["Attention"]
    figure = panel.figure

    def switch(head):
        return lambda: user.click(figure.boxes.switch(head).center(), figure)

    def accuracy():
        user.wait_until(lambda: "→" in panel.remark.text())
        return numbers(panel.remark.text())[-3]

    assert numbers(s.do(s.train))[0] > 97
    s.then(s.write("503918="))
    assert figure.heads.characters == tuple("•503918=")
    assert (figure.heads.weights[:, -1, [2, 3, 5]].sum(axis=1) > 0.5).all()
    data = user.project.data
    f = user.workspace.reading.output.reshape(data.input.length, -1)
    assert data.input.alphabet[f[7].argmax()] == "0"
    s.then(switch(0))
    assert accuracy() < 85
    for head in (1, 2, 3):
        switch(head - 1)()
        switch(head)()
        user.wait_until(lambda head=head: f"Head {head + 1} of" in panel.remark.text())
        assert accuracy() < 85
    s.then(*map(switch, range(3)))
    assert accuracy() < 0.5
    s.press_button("All on")()
    assert not user.window.desk.outlook.heads_off
