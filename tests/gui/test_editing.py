import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

import nnviz
from nnviz.explain.parts import Neuron, Weight, WeightMatrix, WholeLayer
from nnviz.gui.canvas.pieces import Piece
from tests.gui.few_digits import with_few_digits


@pytest.fixture
def deep(open_window):
    hidden = [nnviz.Layer(3, "tanh"), nnviz.Layer(4, "relu"), nnviz.Layer(5, "sine")]
    return open_window(nnviz.Project.create(nnviz.load_data("blobs"), hidden))


def pick(text):
    menu = QApplication.activePopupWidget()
    (action,) = (each for each in menu.actions() if each.text().startswith(text))
    menu.close()
    action.trigger()


def test_a_neuron_dragged_off_is_removed_and_the_other_weights_stay(open_window):
    user = open_window(nnviz.train(nnviz.load("xor"), 1))
    first, second = user.project.network.weights
    user.stroke([user.neuron(1, 3), user.neuron(1, 3) + QPointF(0, 120)])
    assert_array_equal(user.project.network.weights[0], np.delete(first, 2, axis=1))
    assert_array_equal(user.project.network.weights[1], np.delete(second, 3, axis=0))


def test_a_neuron_dragged_back_stays(user):
    home = user.neuron(1, 3)
    user.stroke([home, home + QPointF(120, 0), home + QPointF(5, 0)])
    assert user.widths == (2, 8, 1)


def test_delete_and_the_context_menu_remove_a_neuron(user):
    user.click(user.neuron(1, 2))
    user.press("Del")
    point = user.neuron(1, 1).toPoint()
    QApplication.sendEvent(
        user.canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point)
    )
    pick("Remove")
    assert user.widths == (2, 6, 1)


def test_a_head_dragged_sideways_moves_its_layer_and_dragged_down_removes_it(deep):
    deep.stroke([deep.head(1), deep.head(3)])
    assert deep.widths == (2, 4, 5, 3, 3)
    assert [each.activation for each in deep.project.architecture.layers[:3]] == [
        "relu",
        "sine",
        "tanh",
    ]
    deep.stroke([deep.head(2), deep.column(2)])
    assert deep.widths == (2, 4, 3, 3)


@pytest.mark.own_window
def test_the_keyboard_alone_edits_and_undo_takes_it_all_back(deep):
    first = deep.project
    deep.press("Right", "+", "+", "-")
    assert deep.widths == (2, 4, 4, 5, 3)
    deep.press("Return")
    deep.type("7")
    deep.press("Ctrl+Right", "L")
    assert deep.widths == (2, 4, 7, 7, 5, 3)
    deep.press("Del", "Down", "Down", "Del")
    assert deep.widths == (2, 4, 6, 5, 3)
    deep.press("Left")
    assert deep.workspace.selected == Weight(2, 1, 2)
    deep.press("Return")
    deep.type("0,5")
    assert deep.project.network.weights[1][1, 1] == 0.5
    deep.press("S")
    assert (deep.project.architecture.softmax, deep.project.settings.loss) == (False, "squared")
    assert "now squared" in deep.notice
    deep.press("A")
    pick("SiLU")
    assert deep.project.architecture.layers[1].activation == "silu"
    last = deep.project
    deep.window.activateWindow()
    deep.wait_until(deep.window.isActiveWindow)
    deep.press(*["Ctrl+Z"] * 20)
    assert deep.project is first
    deep.press(*["Ctrl+Shift+Z"] * 20)
    assert deep.project is last


def test_an_edit_during_training_keeps_it_running_and_marks_the_loss_curve(user):
    user.press("Space")
    user.wait_until(lambda: user.project.epoch > 2)
    before, x = user.project, user.project.data.test.x
    user.drop(Piece("neuron"), user.column(1))
    (mark,) = user.project.history.marks
    assert mark.epoch >= before.epoch
    user.wait_until(lambda: user.project.network.weights[1][-1, 0] != 0)
    assert user.workspace.player.is_running
    assert np.isfinite(user.project.predict(x)).all()
    user.press("Space")
    assert set(user.window.panels["Loss"].plot.marks.points[:, 0]) == {mark.epoch}


@pytest.mark.parametrize("view", ["canvas", "panel"])
def test_dragging_a_weight_moves_the_output_and_is_one_undo_step(user, view):
    before, picture = user.project, user.window.panels["Output"].view.picture.pixels.copy()
    widget, start = None, user.edge(1, 2, 8)
    if view == "panel":
        widget, start = (
            user.window.panels["Weights"].surface,
            user.window.panels["Weights"].view.area_of(Weight(1, 2, 8)).center(),
        )
    user.stroke([start, start - QPointF(0, 30), start - QPointF(0, 90)], widget)
    change = user.project.network.weights[0] - before.network.weights[0]
    assert change[2, 7] > 0
    assert np.count_nonzero(change) == 1
    assert not np.array_equal(user.window.panels["Output"].view.picture.pixels, picture)
    user.press("Ctrl+Z")
    assert user.project is before


@pytest.mark.parametrize("text", ["nan", "inf", "1e999", "two", "1e35"])
def test_a_weight_that_is_not_a_finite_number_is_refused_where_it_was_typed(user, text):
    before = user.project
    user.double_click(user.edge(1, 2, 8))
    field = QApplication.focusWidget()
    user.type(text)
    assert field.reason.isVisible()
    assert "finite number" in field.reason.text()
    assert user.project is before


@pytest.mark.parametrize(
    ("keys", "text"),
    [([], "1\t2\n3\t4\n5\t6\n7\t8,5\n"), (["Ctrl+T"], "3\t5\t7\t1\r\n4\t6\t8,5\t2\r\n")],
)
def test_a_matrix_is_pasted_as_its_notation_lays_it_out(open_window, keys, text):
    user = open_window("homework")
    QApplication.clipboard().setText(text)
    user.window.panels["Matrix"].table.setFocus()
    user.press(*keys, "Ctrl+V")
    assert_array_equal(user.project.network.weights[0], [[1, 2], [3, 4], [5, 6], [7, 8.5]])


def test_with_separate_biases_a_matrix_can_be_pasted_without_them(open_window):
    user = open_window("homework")
    biases = user.project.network.weights[0][0]
    QApplication.clipboard().setText("1 2 3\n4 5 6")
    user.press("Ctrl+T", "Ctrl+V")
    assert_array_equal(user.project.network.weights[0], [biases, [1, 4], [2, 5], [3, 6]])


def test_a_block_of_the_wrong_shape_is_refused_with_the_right_one(open_window):
    user = open_window("homework")
    before, table = user.project, user.window.panels["Matrix"].table
    QApplication.clipboard().setText("1\t2\t3\n4\t5\t6\n")
    table.paste()
    assert table.reason.isVisible()
    assert "are 4 × 2" in table.reason.text()
    assert "is 2 × 3" in table.reason.text()
    assert user.project is before


def test_polynomial_features_join_without_changing_the_function(open_window):
    user = open_window(nnviz.train(nnviz.load("houses"), 1))
    x = user.project.data.test.x
    before = user.project.predict(x)
    user.drop(Piece("features"), user.column(0))
    assert user.project.network.weights[0].shape == (10, 1)
    assert_allclose(user.project.predict(x), before)
    user.press("P")
    pick("Degree 3: 20 features")
    assert user.widths == (19, 1)


def test_too_many_features_are_refused_with_their_count(open_window):
    user = open_window("mnist")
    user.drop(Piece("features"), user.column(0))
    assert "308,504 features" in user.notice


def test_the_canvas_zooms_around_the_pointer_pans_and_fits_again(user):
    anchor, other = user.neuron(1, 4), user.neuron(0, 1)
    user.stroke([(5, 400), (45, 400)])
    assert user.neuron(1, 4) == anchor, "All is in view, so there is nowhere to pan to."
    user.wheel(anchor, -3, Qt.KeyboardModifier.ControlModifier)
    assert (user.neuron(1, 4) - anchor).manhattanLength() < 1e-6
    assert user.neuron(0, 1).x() < other.x() - 100
    user.stroke([(5, 400), (45, 400)])
    user.press("Shift+Right")
    assert user.neuron(1, 4).x() == pytest.approx(anchor.x() + 40 - 60)
    user.click(user.neuron(1, 4))
    assert user.workspace.selected == Neuron(1, 4)
    user.press("Ctrl+0")
    assert user.neuron(0, 1) == other


def test_the_arrow_keys_scroll_a_wide_layer_to_the_selection(open_window):
    user = open_window("mnist")
    user.press("Right", *["Down"] * 20)
    assert user.canvas.diagram.columns[1].shown[-1] == 20


def test_a_large_matrix_is_copied_and_pasted_in_the_background(open_window):
    project = nnviz.Project.create(nnviz.load_data("mnist"), [nnviz.Layer(20, "relu")])
    user = open_window(with_few_digits(project))
    first = user.project.network.weights[0]
    user.workspace.select(WeightMatrix(1))
    user.press("Ctrl+C")
    assert user.notice == "Copying…"
    user.train(3)
    user.press("Ctrl+V")
    assert user.notice == "Pasting…"
    user.settle()
    assert_array_equal(user.project.network.weights[0], first)


@pytest.fixture
def large(open_window):
    return open_window(nnviz.Project.create(nnviz.load_data("xor"), [nnviz.Layer(1100, "relu")]))


def test_edits_of_a_large_network_wait_their_turn_in_the_background(large):
    large.press("+", "+", "+")
    assert (large.widths[1], large.notice) == (1100, "Add a neuron to layer 1… (2 more waiting)")
    large.settle()
    assert large.widths[1] == 1103
    large.press("Ctrl+Z")
    assert large.widths[1] == 1102


def test_an_edit_in_the_background_can_be_cancelled_or_refused(large):
    large.press("+", "+")
    large.window.notices.loading.dismiss.click()
    large.press("S")
    large.settle()
    assert (large.widths[1], "at least two outputs" in large.notice) == (1100, True)
    large.press("+")
    large.settle()
    assert large.widths[1] == 1101


@pytest.mark.parametrize(("layer", "key"), [(0, "Ctrl+Left"), (2, "Ctrl+Right")])
def test_a_move_that_is_yet_to_be_refused_selects_nothing_outside_the_network(large, layer, key):
    large.workspace.select(WholeLayer(layer))
    large.press(key)
    large.settle()
    assert (large.widths, large.workspace.selected) == ((2, 1100, 1), WholeLayer(layer))


def test_a_letter_that_an_open_menu_lacks_edits_nothing(user):
    before = user.project
    user.press("Alt+H")
    user.qtbot.keyClick(menu := QApplication.activePopupWidget(), "d")
    menu.close()
    user.window.activateWindow()
    assert user.project is before
