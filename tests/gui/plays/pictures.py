"""Plays of the lessons on pictures, overfitting and convolution."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtWidgets import QApplication

import nnviz
from nnviz.document import edits
from nnviz.explain.parts import Weight
from tests.gui.student import hurried, numbers, plain


@hurried(stop_epoch=1)
def cats(s, user):
    def click_a_mistake():
        view = user.window.panels["Output"].view
        user.click(view.cell(0, 1).center(), view)

    s.do(s.click("neuron", 1, 1))
    accuracy, _guessing = numbers(s.then(s.train))
    if s.in_full:
        assert 85 < accuracy < 100
    assert np.mean(user.project.data.test.y) == 0.5
    assert "“cat”, which is wrong" in s.then(click_a_mistake)
    assert user.workspace.probe.y == [0]


def softmax(s, user):
    s.do(s.train)
    z, _, f = np.reshape(s.table[:9], (3, 3)).T
    assert_allclose(f, np.exp(z) / np.exp(z).sum(), atol=0.01)
    assert s.table[-1] == 1
    s.then(s.drag_edge)
    assert [np.count_nonzero(s.table[i:9:3]) for i in (0, 1)] == [1, 3]
    assert s.table[-1] == 1
    (total,) = numbers(s.then(s.drag_edge))
    assert total == s.table[-1] == pytest.approx(sum(s.table[2:9:3]), abs=0.02)
    assert abs(total - 1) > 0.05
    assert [np.count_nonzero(s.table[i:9:3]) for i in (0, 1)] == [1, 1]


@hurried(points=300)
def mnist(s, user):
    assert "159,010" in s.do(s.click("head", 1), lambda: user.type("200"))
    assert s.table[:4] == [1, 785, 200, 785 * 200]
    (accuracy,) = numbers(s.then(s.train))
    said = s.then(s.draw)
    assert numbers(said)[0] == user.workspace.reading.output.argmax()
    if s.in_full:
        assert (accuracy > 95, user.project.checkpoint.step) == (True, 938)
        assert "as 7" in said


@hurried(stop_epoch=2, points=200)
def dropout(s, user):
    wrong, lowest, last, test = numbers(s.do(s.train))
    assert s.table[1:] == [wrong, test]
    start, epochs = edits.reset(user.project), round(user.project.epoch)
    # Flat out, the window measures as often as it finds time to, and may miss the very lowest.
    _, losses = nnviz.train(start, epochs).history.curve("test")
    assert last == pytest.approx(losses[-1], abs=0.001)
    if s.in_full:
        assert wrong > 90
        assert last > max(1.2 * losses.min(), lowest)
    assert f"{785 * 64 + 65 * 10:,} parameters" in s.then(s.insert("dropout", 2))
    x = user.project.data.test.x
    assert_allclose(user.project.predict(x), start.predict(x), atol=1e-6)
    fewer, better, *quoted = numbers(s.then(s.train))
    assert (s.table[1:], quoted, user.project.epoch) == ([fewer, better], [wrong, test], epochs)
    assert np.array_equal(edits.reset(user.project).network.theta, start.network.theta)
    if s.in_full:
        assert (s.table[0] > 90, fewer < wrong - 15, better > test + 5) == (True, True, True)
    s.then(s.panel.run.click)
    assert "test accuracy without dropout with dropout" in " ".join(plain(s.panel.table).split())
    _, without, with_dropout = np.reshape(s.table, (3, 3)).T
    if s.in_full:
        assert (without + 5 < with_dropout).all()
        assert (with_dropout < 85).all()


@hurried(stop_epoch=45)
def validation(s, user):
    def be_patient():
        user.window.toolbar.more.click()
        popup = QApplication.activePopupWidget()
        user.type("20", popup.settings["patience"])
        s.look()
        popup.close()
        user.workspace.player.play()

    then, lowest, last = numbers(s.do(s.train))
    assert "test" not in user.window.panels["Loss"].remark.text()
    stopped, best, loss, quoted = numbers(s.then(be_patient))
    assert (stopped - best, loss, quoted) == (20, round(s.scores.validation.loss, 3), last)
    winner, _ = numbers(s.then(s.run_experiment))
    if s.in_full:
        assert (then < 60, last > 1.5 * lowest, winner) == (True, True, 0.01)
    _, test = numbers(s.then(user.window.panels["Runs"].test.click))
    runs = user.project.experiments[0].groups[[0, 0.001, 0.01, 0.1].index(winner)].runs
    assert test == round(
        100 * np.mean([nnviz.evaluate(run.project).test.accuracy for run in runs]), 1
    )


@hurried(points=100)
def kernels(s, user):
    close_up = user.window.panels["Filter"]
    figure = close_up.figure

    def maps(b=1):
        return user.workspace.reading.a[b].reshape(user.project.architecture.output_shapes[b])

    def click_a_pixel():
        left, top, side, _ = user.canvas.diagram.columns[1].box(1)
        user.click(user.canvas.to_widget(left + 12.5 / 26 * side, top + 6.5 / 26 * side))

    def choose_edges():
        close_up.ready.click()
        s.choose("Vertical edges")

    def type_the_middle():
        user.double_click(figure.box_of(Weight(1, 5, 1)).center(), figure)
        user.type("4")

    s.do(s.draw)
    x, W = maps(0)[..., 0], user.project.network.weights[0]
    patches = np.lib.stride_tricks.sliding_window_view(x, (3, 3))
    assert maps().shape == (26, 26, 4)
    assert numbers(s.then(click_a_pixel)) == [7, 13]
    z = user.workspace.reading.z[0].reshape(26, 26, 4)[6, 12, 0]
    assert 0 != z == pytest.approx(patches[6, 12].ravel() @ W[1:, 0] + W[0, 0], rel=0.01)
    assert "weight sharing" in s.then(close_up.play.click)
    user.wait_until(lambda: figure.view.spot > (0, 1))
    assert_allclose(figure.view.kernel.ravel(), W[1:, 0])
    assert_allclose(maps(), np.tanh(patches.reshape(26, 26, 9) @ W[1:] + W[0]), atol=1e-5)
    s.then(choose_edges)
    edges, stem = maps()[..., 0], np.flatnonzero(x[17] > 0.5) - 1
    assert edges[16, stem[0]] > 0.5 > -0.5 > edges[16, stem[-1]]
    alike = (patches[..., 0] == patches[..., 2]).all(axis=2)
    assert patches[alike].any()
    assert_allclose(edges[alike], 0, atol=1e-6)
    z = user.workspace.reading.z[0].reshape(26, 26, 4)[..., 0]
    assert numbers(s.then(type_the_middle)) == [np.count_nonzero(x[1:-1, 1:-1])]
    assert_allclose(maps()[..., 0], np.tanh(z + 4 * x[1:-1, 1:-1]), atol=1e-5)
    assert numbers(s.then(s.insert("maxpool", 2))) == [26, 26, 13, 13]
    assert_allclose(maps(2), maps(1).reshape(13, 2, 13, 2, 4).max(axis=(1, 3)))
    assert user.project.network.weights[1].size == 0
    (accuracy,) = numbers(s.then(s.train))
    start = edits.reset(user.project).network.weights[0]
    least_change = np.abs(user.project.network.weights[0] - start)[1:].max(axis=0).min()
    assert least_change > 0
    if s.in_full:
        assert (accuracy > 95, least_change > 0.1) == (True, True)


@hurried(stop_epoch=1, points=100)
def shifted_digits(s, user):
    many, centered = numbers(s.do(s.train))
    assert many == 1601 * 64 + 65 * 10
    shifted, quoted = numbers(s.then(s.train))
    assert quoted == centered
    dense = user.project
    accuracy, few, *quoted = numbers(s.then(s.train))
    assert (few, quoted) == (170 * 32 + 33 * 10, [shifted, many])
    assert (user.project.settings, user.project.epoch) == (dense.settings, dense.epoch)
    assert np.array_equal(user.project.data.train.stored, dense.data.train.stored)
    s.then(s.panel.run.click)
    assert s.table[:2] == pytest.approx([shifted, accuracy], abs=0.11)
    if s.in_full:
        assert centered > 88
        assert shifted < min(centered - 15, accuracy - 12)
        assert abs(s.table[2] - shifted) < 5
        assert s.table[3] < s.table[2]
