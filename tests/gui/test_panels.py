import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QAbstractButton, QComboBox

import nnviz
from nnviz.document.curves import outline
from nnviz.explain.parts import Weight
from tests.gui.few_digits import with_few_digits
from tests.gui.user import SEVEN


@pytest.fixture
def digits(mnist_after_an_epoch):
    return mnist_after_an_epoch


def test_the_loss_panel_plots_both_losses_up_to_the_present(user):
    user.train(40)
    scores, loss = nnviz.evaluate(user.project), user.window.panels["Loss"]
    assert loss.remark.text() == f"train {scores.train.loss:.3f} · test {scores.test.loss:.3f}"
    if loss.log.isChecked():
        loss.log.click()
    for curve, score in zip(loss.plot.curves[:2], (scores.train, scores.test), strict=True):
        assert curve.points[-1].tolist() == pytest.approx([user.project.epoch, score.loss])


def test_a_thinned_curve_keeps_its_spike():
    y = np.zeros(1000)
    y[617] = 5
    kept = outline(np.arange(1000.0), y, 20)
    xs, ys = np.flatnonzero(kept), y[kept]
    assert len(xs) <= 102
    assert xs[ys.argmax()] == 617


def test_weights_are_blue_where_positive_and_orange_where_negative(user):
    user.train(100)
    for picture, W in zip(
        user.window.panels["Weights"].view.pictures, user.project.network.weights, strict=True
    ):
        bluer, clear = picture.pixels[..., 2] > picture.pixels[..., 0], np.abs(W) > 0.2
        assert_array_equal(bluer[clear], W[clear] > 0)


def test_pointing_at_an_edge_marks_its_cell_in_the_matrix(user):
    user.point(user.edge(1, 2, 8))
    assert user.workspace.hovered == Weight(1, 2, 8)
    weights = user.window.panels["Weights"]
    assert weights.marker.rect().bottomRight() == weights.view.pictures[0].area.bottomRight()


def test_clicking_a_point_shows_its_activations(user):
    x, view = user.project.data.train.x[17], user.window.panels["Output"].view
    user.click(view.to_widget(*x), view)
    W = user.project.network.weights[0]
    bars = user.window.panels["Activations"].layers[0]
    heights = np.array([bar.height() for bar in bars.bars])
    assert_allclose(-2 * heights / bars.area.height(), np.tanh(x @ W[1:] + W[0]), atol=1e-5)
    assert user.window.panels["Activations"].choice.currentText() == "Training point 18"


def test_the_regions_lie_where_their_points_do(open_window):
    user = open_window(nnviz.train(nnviz.load("xor")))
    view = user.window.panels["Output"].view
    image = view.grab().toImage()
    for x, y in ((2.05, 1), (2.05, -1), (-1, 2.05), (-1, -2.05)):
        color = image.pixelColor(view.to_widget(x, y).toPoint())
        assert (color.blue() > color.red()) == (x * y > 0)


def test_house_prices_are_shown_in_dollars(open_window):
    user = open_window(nnviz.train(nnviz.load("houses")))
    user.settle()
    data = user.project.data
    rmse = np.sqrt(np.mean((user.project.predict(data.test.x) - data.test.y) ** 2))
    assert user.window.panels["Output"].remark.text() == f"test RMSE ${rmse:,.0f}"


def test_the_confusion_matrix_counts_every_test_penguin(open_window):
    user = open_window("penguins")
    user.settle()
    counts = user.window.panels["Output"].view.counts
    assert_array_equal(counts.sum(axis=1), np.bincount(user.project.data.test.y))


def test_a_wide_layer_scrolls_and_stays_put_during_training(open_window):
    user = open_window(with_few_digits(nnviz.load("mnist")))
    assert user.canvas.diagram.columns[1].shown.start == 1
    user.wheel(user.column(1), 3)
    shown = user.canvas.diagram.columns[1].shown
    assert shown.start == 7
    user.train(30)
    assert user.canvas.diagram.columns[1].shown == shown
    user.wheel(user.column(1), 500)
    assert user.canvas.diagram.columns[1].shown[-1] == 200


def test_the_pad_predicts_before_the_pen_is_lifted(open_window, digits):
    user = open_window(digits)
    panel = user.window.panels["Draw a digit"]
    user.stroke([(160, 60), (160, 270)], panel.pad, release=False)
    assert panel.answer.text() == "1"
    panel.clear.click()
    assert (panel.answer.text(), panel.pad.strokes) == ("", [])
    user.stroke(SEVEN, panel.pad, release=False)
    probabilities = digits.predict(user.workspace.probe.x)[0]
    assert (panel.answer.text(), panel.certainty.text()) == ("7", f"{probabilities[7]:.0%} sure")


def test_the_answer_to_a_drawing_follows_training(open_window):
    user = open_window("mnist")
    user.press("]", "]", "Space")
    user.stroke(SEVEN, user.window.panels["Draw a digit"].pad)
    user.wait_until(lambda: user.workspace.reading.output[7] > 0.8)
    user.wait_until(lambda: user.window.panels["Draw a digit"].answer.text() == "7")
    assert user.workspace.player.is_flat_out


def test_the_canvas_shows_the_picture_that_the_network_receives(open_window, digits):
    user = open_window(digits)
    user.stroke(SEVEN, user.window.panels["Draw a digit"].pad)
    image, box = user.canvas.grab().toImage(), user.canvas.diagram.columns[0].box(1)
    pixels = user.workspace.probe.x.reshape(28, 28)
    for row, column in np.ndindex(24, 24):
        offset = QPointF(column + 2.5, row + 2.5) * box.width / 28
        point = user.canvas.to_widget(box.left + offset.x(), box.top + offset.y())
        assert image.pixelColor(point.toPoint()).red() == round(255 * pixels[row + 2, column + 2])


@pytest.mark.parametrize("name", ["spiral", "mnist"])
def test_every_control_fits_a_small_screen(open_window, name):
    window = open_window(name, size=(1280, 720)).window
    assert (window.width(), window.height()) == (1280, 720)
    for control in (*window.findChildren(QAbstractButton), *window.findChildren(QComboBox)):
        if control.isVisible():
            assert control.visibleRegion().boundingRect() == control.rect()


def test_the_losses_of_one_project_are_never_shown_with_the_next(user):
    user.settle()
    assert user.window.panels["Loss"].remark.text().startswith("train ")
    user.workspace.open("Open", nnviz.load("houses"))
    assert user.window.panels["Loss"].remark.text() == ""


def test_the_deepest_network_shows_in_every_tab_with_a_bounded_number_of_edges(open_window):
    hidden = [nnviz.Layer(40, "tanh")] * 31
    user = open_window(nnviz.Project.create(nnviz.load_data("xor"), hidden))
    for number in "2341":
        user.press(f"Ctrl+{number}")
        user.window.grab()
    assert user.canvas.diagram.cards[-1].layers[-1] == 31
    assert 0 < sum(len(gap.lines) for gap in user.canvas.scene.gaps) < 6000


def test_a_number_from_pictures_is_plotted_against_the_true_one(open_window):
    X = np.random.default_rng(0).random((20, 8, 8))
    user = open_window(nnviz.Project.create(nnviz.load_data((X, X.mean(axis=(1, 2))))))
    true, predicted = user.window.panels["Output"].view.positions["test"].T
    test = user.project.data.test
    assert_array_equal(true, test.y[:, 0])
    assert_allclose(predicted, user.project.predict(test.x)[:, 0], atol=1e-6)
