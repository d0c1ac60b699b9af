import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QDragLeaveEvent
from PySide6.QtWidgets import QApplication

from nnviz.data.builtin.catalog import DATA_SETS
from nnviz.gui.canvas.pieces import Piece
from tests.gui.user import text_of


def test_a_neuron_dropped_on_a_layer_widens_it(user):
    user.drop(Piece("neuron"), user.column(1))
    assert user.widths == (2, 9, 1)
    assert "3×9 + 10×1 = 37 parameters" in text_of(user.window.panels["Network"].summary)


@pytest.mark.parametrize(("gap", "widths"), [(1, (2, 2, 8, 1)), (2, (2, 8, 8, 1))])
def test_a_layer_dropped_into_a_gap_lands_there(user, gap, widths):
    user.drop(Piece("layer"), user.gap(gap))
    assert user.widths == widths


def test_an_activation_dropped_on_a_layer_replaces_its_own(user):
    user.drop(Piece("activation", "silu"), user.column(1))
    assert [layer.activation for layer in user.project.architecture.layers] == ["silu", "sigmoid"]


NOT_TEXT = [name for name, each in DATA_SETS.items() if not each.input.is_text]


@pytest.mark.parametrize(
    ("name", "inputs", "outputs"),
    list(zip(NOT_TEXT, (2, 2, 2, 2, 1, 3, 4, 784, 784), (1, 1, 1, 3, 1, 1, 3, 10, 1), strict=True)),
)
def test_a_data_set_dropped_on_the_input_keeps_the_hidden_layers_and_trains(
    user, name, inputs, outputs
):
    user.drop(Piece("data", name), user.column(len(name) % 3))  # Any place will do.
    assert (user.project.data.name, user.widths) == (name, (inputs, 8, outputs))
    user.train(50)
    user.window.grab()
    assert user.workspace.player.scores.train.loss < user.project.history.points[0, 1]


def test_the_canvas_shows_where_a_piece_will_land_until_it_leaves(user):
    before = user.canvas.grab().toImage()
    user.hold(Piece("layer"), user.gap(2))
    assert user.canvas.landing.text == "Insert a new layer 2"
    assert user.canvas.grab().toImage() != before
    QApplication.sendEvent(user.canvas, QDragLeaveEvent())
    assert user.canvas.grab().toImage() == before
    assert user.widths == (2, 8, 1)


@pytest.mark.parametrize(
    ("piece", "column", "reason"),
    [
        (Piece("neuron"), 0, "2 inputs"),
        (Piece("neuron"), 2, "1 output"),
        (Piece("activation", "relu"), 0, "input has no activation"),
        (Piece("softmax"), 1, "after the last layer"),
        (Piece("softmax"), 2, "at least two outputs"),
        (Piece("layer"), 2, "in a gap"),
    ],
)
def test_a_senseless_drop_is_refused_with_its_reason(user, piece, column, reason):
    before, point = user.project, user.column(column) + QPointF(10, 0)
    user.hold(piece, point)
    assert user.canvas.landing.refused
    assert reason in user.canvas.landing.text
    user.drop(piece, point)
    assert reason in user.notice
    assert user.project is before


def test_an_output_that_is_no_probability_changes_the_loss_and_says_so(open_window):
    user = open_window("blobs")
    user.drop(Piece("activation", "tanh"), user.column(2))
    assert user.window.toolbar.loss.currentText() == "Squared"
    assert "now squared" in user.notice
    user.drop(Piece("softmax"), user.column(2))
    assert user.project.architecture.softmax
    assert user.window.toolbar.loss.currentText() == "Cross-entropy"


def test_clicking_a_tile_uses_it_on_the_last_hidden_layer(user):
    for piece in (Piece("layer"), Piece("neuron")):
        user.window.pieces.tiles[piece].click()
    assert user.widths == (2, 8, 9, 1)


def test_the_head_of_a_layer_sets_its_width(user):
    user.click(user.stepper(1, 1))
    assert user.widths == (2, 9, 1)
    user.click(user.stepper(1, -1))
    assert user.widths == (2, 8, 1)
    user.click(user.head(1))
    user.type("200")
    assert user.widths == (2, 200, 1)


@pytest.mark.parametrize("text", ["0", "-3", "2.5", "many", "5000"])
def test_a_bad_width_is_refused_where_it_was_typed(user, text):
    user.click(user.head(1))
    field = QApplication.focusWidget()
    user.type(text)
    assert field.reason.isVisible()
    assert "width must be a whole number" in field.reason.text()
    assert user.widths == (2, 8, 1)


def test_loading_a_data_set_can_be_cancelled(user):
    user.window.pieces.tiles[Piece("data", "mnist")].click()
    assert user.notice == "Loading MNIST…"
    user.window.notices.loading.dismiss.click()
    user.settle()
    assert user.project.data.name == "xor"
