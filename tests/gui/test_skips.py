import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF

from nnviz.explain.parts import WholeLayer
from nnviz.gui.canvas.pieces import Piece


@pytest.fixture
def deeper(user):
    user.drop(Piece("layer"), user.gap(2))
    return user


def skips(user):
    return list(user.project.architecture.skips)


def test_dragging_to_a_later_layer_shows_a_skip_and_makes_it(deeper):
    user, way = deeper, [deeper.neuron(1, 3), deeper.neuron(2, 5)]
    user.stroke(way, release=False)
    assert user.canvas.landing.text == "Add a skip connection from layer 1 to layer 2"
    user.canvas.grab()
    user.press("Esc")
    assert not skips(user)
    user.stroke(way)
    assert (skips(user), user.widths) == ([(1, 3)], (2, 8, 8, 8, 1))
    user.canvas.setFocus()
    user.press("Del")
    assert user.widths == (2, 8, 8, 1)
    user.press("Ctrl+Z")
    assert skips(user) == [(1, 3)]


def test_a_drag_to_the_output_is_refused_and_costs_no_neuron(user):
    user.stroke([user.neuron(1, 3), user.neuron(2, 1)])
    assert "not at the output" in user.notice
    assert user.widths == (2, 8, 1)


def test_dragging_a_neuron_down_removes_it(user):
    user.stroke([user.neuron(1, 3), user.neuron(1, 3) + QPointF(5, 90)])
    assert user.widths == (2, 7, 1)


def test_keys_make_a_skip_and_a_block(deeper):
    deeper.canvas.setFocus()
    deeper.workspace.select(WholeLayer(2))
    deeper.press("K", "R", "R")
    assert skips(deeper) == [(0, 3), (3, 6), (6, 9)]


def test_the_residual_tile_leaves_a_trained_network_as_it_is(user):
    user.train(30)
    x = user.project.data.train.x
    before = user.project.predict(x)
    user.drop(Piece("layer", "residual"), user.gap(2))
    assert skips(user) == [(1, 4)]
    assert_allclose(user.project.predict(x), before, atol=1e-6)


def test_a_whole_block_is_removed(user):
    user.drop(Piece("layer", "residual"), user.gap(2))
    user.canvas.setFocus()
    user.workspace.select(WholeLayer(3))
    user.press("Shift+Del")
    assert user.widths == (2, 8, 1)
