"""Plays of the lessons on pictures, overfitting and convolution."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtWidgets import QApplication, QMenu

import nnviz
from nnviz.document import edits
from nnviz.explain.parts import Weight
from tests.gui.student import numbers, plain


def cats(s, user):
    def click_a_mistake():
        view = user.window.panels["Output"].view
        user.click(view.cell(0, 1).center(), view)

    s.do(s.click("neuron", 1, 1))
    s.then(s.train)
    assert s.scores.test.accuracy > 0.85
    pixels, probability = numbers(s.then(click_a_mistake))
    assert pixels == user.widths[0]
    assert 0.5 < probability <= 1


def softmax(s, user):
    s.do(s.train)
    z, _, f = np.reshape(s.table[:9], (3, 3)).T
    assert_allclose(f, np.exp(z) / np.exp(z).sum(), atol=0.01)
    assert s.table[-1] == 1
    s.then(s.drag_edge)
    assert [np.count_nonzero(s.table[i::2]) for i in (0, 1)] == [1, 3]
    assert abs(numbers(s.then(s.drag_edge))[0] - 1) > 0.05
    assert [np.count_nonzero(s.table[i::2]) for i in (0, 1)] == [1, 1]


def mnist(s, user):
    assert "159,010" in s.do(s.click("head", 1), lambda: user.type("200"))
    assert s.table[:4] == [1, 785, 200, 785 * 200]
    s.then(s.train)
    assert s.scores.test.accuracy > 0.95
    s.then(s.draw)
    assert "reads a 7" in plain(s.panel.result)


def dropout(s, user):
    lowest, last = numbers(s.do(s.train))
    _, wrong, test = s.table
    assert wrong > 90
    # Flat out, the window measures as often as it finds time to, and may miss the very lowest.
    _, losses = nnviz.train(edits.reset(user.project), 60).history.curve("test")
    assert last == pytest.approx(losses[-1], abs=0.001)
    assert last > max(1.2 * losses.min(), lowest)
    loss, start = s.scores.train.loss, edits.reset(user.project)
    assert f"{785 * 64 + 65 * 10:,} parameters" in s.then(s.insert("dropout", 2))
    x = user.project.data.test.x
    assert_allclose(user.project.predict(x), start.predict(x), atol=1e-6)
    s.then(s.train)
    assert user.project.epoch == 60
    assert np.array_equal(edits.reset(user.project).network.theta, start.network.theta)
    assert s.table[0] > 90
    assert s.table[1] < wrong - 15
    assert s.table[2] > test + 5
    assert s.scores.train.loss > loss
    s.then(s.panel.run.click)
    _, without, with_dropout = np.reshape(s.table, (3, 3)).T
    assert (without + 5 < with_dropout).all()
    assert (with_dropout < 85).all()


def validation(s, user):
    def be_patient():
        user.window.toolbar.more.click()
        popup = QApplication.activePopupWidget()
        user.type("20", popup.settings["patience"])
        popup.close()
        user.workspace.player.play()

    lowest, _, last = numbers(s.do(s.train))
    assert last > 1.5 * lowest
    assert "test" not in user.window.panels["Loss"].remark.text()
    stopped, best, loss = numbers(s.then(be_patient))
    assert (stopped - best, loss) == (20, round(s.scores.validation.loss, 3))
    assert numbers(s.then(s.run_experiment))[0] == 0.01  # Neither the least nor the most.
    test, _ = numbers(s.then(user.window.panels["Runs"].test.click))
    runs = user.project.experiments[0].groups[2].runs
    assert test == round(
        100 * np.mean([nnviz.evaluate(run.project).test.accuracy for run in runs]), 1
    )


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
        menu = next(each for each in close_up.findChildren(QMenu) if each.isVisible())
        menu.hide()
        next(each for each in menu.actions() if each.text() == "Vertical edges").trigger()
        user.window.activateWindow()  # Offscreen, a menu doesn't hand the focus back.

    def type_the_middle():
        user.double_click(figure.box_of(Weight(1, 5, 1)).center(), figure)
        user.type("4")

    s.do(s.draw)
    x, W = maps(0)[..., 0], user.project.network.weights[0]
    patches = np.lib.stride_tricks.sliding_window_view(x, (3, 3))
    assert maps().shape == (26, 26, 4)
    row, column, z, pixels = numbers(s.then(click_a_pixel))
    assert (row, column, pixels) == (7, 13, x.size)
    assert 0 != z == pytest.approx(patches[6, 12].ravel() @ W[1:, 0] + W[0, 0], rel=0.01)
    assert "676 pixels" in s.then(close_up.play.click)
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
    assert "13 × 13" in s.then(s.insert("maxpool", 2))
    assert_allclose(maps(2), maps(1).reshape(13, 2, 13, 2, 4).max(axis=(1, 3)))
    assert user.project.network.weights[1].size == 0
    assert numbers(s.then(s.train))[0] > 95
    start = edits.reset(user.project).network.weights[0]
    assert np.abs(user.project.network.weights[0] - start)[1:].max(axis=0).min() > 0.1


def shifted_digits(s, user):
    parameters, centered = numbers(s.do(s.train))
    assert parameters == 1601 * 64 + 65 * 10
    assert centered > 88
    (shifted,) = numbers(s.then(s.train))
    assert shifted < centered - 15
    assert s.table[0] > 95
    dense = user.project
    accuracy, few, many = numbers(s.then(s.train))
    assert accuracy > shifted + 12
    assert few == 170 * 32 + 33 * 10
    assert many < parameters
    assert (user.project.settings, user.project.epoch) == (dense.settings, 6)
    assert np.array_equal(user.project.data.train.stored, dense.data.train.stored)
    s.then(s.panel.run.click)
    assert s.table[:2] == pytest.approx([shifted, accuracy], abs=0.51)
    assert abs(s.table[2] - shifted) < 5
    assert s.table[3] < s.table[2]
