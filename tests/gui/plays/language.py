"""Plays of the lessons on text and attention."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnviz.explain.probe import Probe
from tests.explain.test_explainers import text
from tests.gui.student import hurried, numbers, plain


@hurried(stop_epoch=1, batch_size=2048, points=2000)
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
    s.then(s.write("a"))
    after_a = s.table
    s.write("emma")()
    user.settle()
    assert (user.workspace.probe.text, s.table) == ("emma", after_a)
    _, few, quoted, many = numbers(s.then(s.click_play))
    assert (few, quoted, many) == (27 * 2 + 3 * 27, loss, 27 * 27 + 28 * 27)
    if s.in_full:
        assert loss == pytest.approx(by_counting, abs=0.02)
        assert after_a[1::2] == pytest.approx(after_a[::2], abs=4)
        places = user.project.network.weights[0]
        from_a = np.linalg.norm(places - places[1], axis=1)
        assert kind.alphabet[from_a.argsort()[1]] == "e"
        middle = places[[kind.alphabet.index(each) for each in "aeiou"]].mean(axis=0)
        nearest = np.linalg.norm(places - middle, axis=1).argsort()[:6]
        assert {kind.alphabet[token] for token in nearest} == set("aeiouy")


@hurried(stop_epoch=1, points=200)
def memory(s, user):
    def at_the_sign(question):
        return user.project.predict(Probe.typed(user.project.data, question).x).reshape(-1, 12)[7]

    window, by_counting = numbers(s.do(s.train))
    state, quoted = numbers(s.then(s.train))
    assert quoted == window
    (short,) = numbers(s.then(s.train))
    assert_allclose(at_the_sign("503918="), at_the_sign("777718="))
    recurrent, _epochs, quoted = numbers(s.then(s.train))
    assert (recurrent, quoted) == (s.table[1], short)
    assert not np.array_equal(at_the_sign("503918="), at_the_sign("703918="))
    wide, quoted = numbers(s.then(s.train))
    assert (user.project.architecture.shapes[2], quoted) == ((12 * 8 + 1, 64), recurrent)
    if s.in_full:
        assert state + 0.03 < window < by_counting - 0.1
        assert short < 2 < 25 < recurrent < 75 < 85 < wide


def attention(s, user):
    steps, x = user.window.panels["Step through"], np.array([[1, 0], [0, 1], [1, -1]])
    Q, K, V, _ = np.split(x @ user.project.network.weights[1][1:], 4, axis=1)
    powers = np.tril(np.exp(Q @ K.T / np.sqrt(2)))
    P = powers / powers.sum(axis=1, keepdims=True)

    def shown():
        return numbers(" ".join(map(text, steps.formulas.lines)))

    assert user.workspace.probe.passage(user.project.data).characters == tuple("•ba")
    s.do(s.step_on)
    s.then(s.step_on)
    assert (Q[1].tolist(), K[1].tolist()) == ([1, 1], [2, 0])
    assert 1.414 in shown()
    s.then(s.step_on)
    assert_allclose(P[[0, 2]], [[1, 0, 0], [0.25, 0.5, 0.25]], atol=0.005)
    assert round(P[2, 1], 4) in shown()
    assert "0.2413" in s.then(s.step_on)
    assert V[:, 0].tolist() == [1, -1, 2]
    assert round(P[2] @ V[:, 0], 4) == 0.2413 in shown()


@hurried(stop_epoch=1, size=200)
def heads(s, user):
    panel = user.window.panels["Attention"]
    figure = panel.figure

    def switch(head):
        return lambda: user.click(figure.boxes.switch(head).center(), figure)

    def accuracy():
        user.wait_until(lambda: "→" in panel.remark.text())
        return numbers(panel.remark.text())[-3]

    (whole,) = numbers(s.do(s.train))
    s.then(s.write("503918="))
    assert figure.heads.characters == tuple("•503918=")
    if s.in_full:
        assert whole > 97
        assert (figure.heads.weights[:, -1, [2, 3, 5]].sum(axis=1) > 0.5).all()
        data = user.project.data
        f = user.workspace.reading.output.reshape(data.input.length, -1)
        assert data.input.alphabet[f[7].argmax()] == "0"
    s.then(switch(0))
    assert accuracy() < 85
    for head in (1, 2, 3) if s.in_full else ():
        switch(head - 1)()
        switch(head)()
        user.wait_until(lambda head=head: f"Head {head + 1} of" in panel.remark.text())
        assert accuracy() < 85
    s.then(*map(switch, range(4)))
    assert accuracy() < 0.5
    s.press_button("All on")()
    assert not user.window.desk.outlook.heads_off
