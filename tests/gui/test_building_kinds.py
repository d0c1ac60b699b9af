"""Building a network from convolution, pooling, dropout and batch normalization."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from nnviz.document.layer_text import layer_text
from nnviz.explain.parts import Channel, Neuron, WholeLayer
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.state.workspace import Mode
from tests.small_pictures import fresh_with, trained_with

TWO = "conv:3:3:relu,maxpool:2,conv:4:2:relu,6:tanh"


def hidden(user):
    user.wait_for_loading()
    return ",".join(map(layer_text, user.project.architecture.layers[:-1]))


def settings_of(user, b):
    user.click(user.head(b, down=0.75))
    return QApplication.activePopupWidget()


def close(popup, user):
    QTest.keyClick(popup.focusWidget(), Qt.Key.Key_Escape)
    assert QApplication.activePopupWidget() is None
    user.window.activateWindow()
    user.wait_until(user.window.isActiveWindow)


@pytest.mark.parametrize("selected", [None, WholeLayer(0)])
def test_four_clicks_build_a_convolutional_network(open_window, selected):
    user = open_window(fresh_with("7:relu", (16, 16)))
    user.workspace.select(selected)
    for kind in ("conv", "maxpool", "conv", "maxpool"):
        user.window.pieces.tiles[Piece("layer", kind)].click()
    assert hidden(user) == "conv:8:5:relu,maxpool:2,conv:16:3:relu,maxpool:2,7:relu"
    assert user.notice is None


def test_keys_insert_each_kind_and_the_context_menu_offers_those_that_suit(open_window):
    user = open_window(fresh_with("none", (16, 16)))
    user.canvas.setFocus()
    user.press("C", "X", "V", "L", "B", "D")
    assert hidden(user) == (
        "conv:8:5:relu,maxpool:2,avgpool:2,72:identity,batchnorm:relu,dropout:0.5"
    )
    assert "Insert convolution" in [each.text() for each in user.canvas.edits.for_selection()]
    user.drop(Piece("data", "xor"), user.column(0))
    assert user.notice.startswith("Layers 1, 2 and 3 are left out.")
    offered = [each.text() for each in user.canvas.edits.for_selection()]
    assert ("Insert convolution" in offered, "Insert dropout" in offered) == (False, True)


def test_the_preview_gives_the_shape_or_the_reason(open_window):
    user = open_window(trained_with(TWO))
    user.hold(Piece("layer", "avgpool"), user.gap(4))
    assert user.canvas.landing.text == "Insert average pooling as layer 4, giving 2 × 2 × 4"
    for kind, gap, reason in ("conv", 5, "can't follow a dense"), ("", 1, "needs a picture"):
        user.hold(Piece("layer", kind), user.gap(gap))
        assert user.canvas.landing.refused
        assert reason in user.canvas.landing.text
        user.drop(Piece("layer", kind), user.gap(gap))
        assert reason in user.notice
    user.stroke([user.head(4), user.head(3), user.head(1)], release=False)
    assert "can't follow a dense" in user.canvas.landing.text
    user.stroke([user.head(1)])
    assert hidden(user) == TWO


def test_each_setting_applies_at_once_and_is_one_undo_step(open_window):
    user = open_window(first := trained_with(TWO))
    popup = settings_of(user, 1)
    assert list(popup.numbers) == ["filters", "kernel", "stride", "padding"]
    popup.numbers["filters"].more.click()
    assert user.notice is None
    user.type("1", popup.numbers["padding"])
    assert user.notice.startswith("Layers 4 and 5 are reset")
    QTest.keyClick(popup.numbers["stride"], Qt.Key.Key_Up)
    user.choose(popup.activation, "Tanh")
    assert hidden(user).startswith("conv:4:3:tanh:stride=2:padding=1,")
    assert popup.result.text() == "12 × 12 × 1  →  6 × 6 × 4\n40 parameters"
    close(popup, user)
    user.press(*["Ctrl+Z"] * 4)
    assert user.project.network is first.network


@pytest.mark.parametrize(("typed", "reason"), [("13", "larger than the 12 × 12"), ("x", "kernel")])
def test_a_refused_setting_shows_why_in_place_and_goes_back(open_window, typed, reason):
    user = open_window(trained_with(TWO))
    popup = settings_of(user, 1)
    user.type(typed, popup.numbers["kernel"])
    assert popup.reason.isVisible()
    assert reason in popup.reason.text()
    assert (popup.numbers["kernel"].text(), hidden(user)) == ("3", TWO)
    popup.numbers["kernel"].fewer.click()
    assert popup.reason.isHidden()
    close(popup, user)


def test_pooling_changes_its_kind_and_dropout_its_rate(open_window):
    user = open_window(fresh_with("maxpool:2,dropout:0.2"))
    popup = settings_of(user, 1)
    user.choose(popup.kind, "Average pooling")
    close(popup, user)
    popup = settings_of(user, 2)
    popup.numbers["rate"].more.click()
    QTest.keyClicks(popup.numbers["rate"], "0.9")  # Without Enter, Esc drops it.
    close(popup, user)
    assert hidden(user) == "avgpool:2,dropout:0.3"


@pytest.mark.own_window
def test_a_setting_that_makes_the_network_large_is_applied_in_the_background(open_window):
    user = open_window(fresh_with("conv:2:3:relu,100:relu"))
    popup = settings_of(user, 1)
    user.type("210", popup.numbers["filters"])
    assert user.workspace.waiting_edits
    popup.numbers["filters"].more.click()
    assert hidden(user) == "conv:211:3:relu,100:relu"
    assert "10 × 10 × 211" in popup.result.text()
    close(popup, user)


def test_filters_come_and_go_from_any_layer_that_shows_them(open_window):
    user = open_window(first := trained_with(TWO))
    user.canvas.setFocus()
    user.workspace.select(Channel(2, 1))
    user.press("Del")
    assert (user.project.network.weights[0] == first.network.weights[0][:, 1:]).all()
    user.press("+", "+", "-")
    assert hidden(user) == TWO


def test_a_batch_of_one_and_batch_normalization_exclude_each_other(user):
    batch, tile = user.window.toolbar.batch, user.window.pieces.tiles[Piece("layer", "batchnorm")]
    user.choose(batch, "1")
    tile.click()
    assert "Choose a batch size of 2 or more" in user.notice
    user.choose(batch, "8")
    tile.click()
    assert (hidden(user), user.notice) == ("8:identity,batchnorm:tanh", None)
    user.choose(batch, "1")
    assert "can't train on a batch of one" in user.notice
    assert (batch.currentText(), user.project.settings.batch_size) == ("8", 8)


def test_layer_norm_is_dragged_in_and_changed_to_batch_norm(open_window):
    user = open_window("xor")
    user.drop(Piece("layer", "layernorm"), user.gap(2))
    assert hidden(user) == "8:identity,layernorm:tanh"
    popup = settings_of(user, 2)
    user.choose(popup.activation, "ELU")
    user.choose(popup.kind, "Batch normalization")
    close(popup, user)
    assert hidden(user) == "8:identity,batchnorm:elu"


@pytest.mark.parametrize("layers", ["layernorm,5:elu", "conv:3:3:elu,layernorm,5:elu,layernorm"])
@pytest.mark.usefixtures("brief_analyses")
def test_every_tab_shows_layer_normalization(open_window, layers):
    user = open_window(trained_with(layers))
    for mode in Mode:
        user.workspace.set_mode(mode)
        for b in range(user.project.architecture.depth):
            user.workspace.select(Neuron(b, 2))
            user.settle()
            assert not user.window.grab().isNull()
        assert user.notice is None


def test_the_sample_tile_makes_an_autoencoder_variational_and_undo_takes_that_back(open_window):
    user = open_window("autoencoder", size=(1280, 720))
    piece, palette, before = Piece("layer", "sample"), user.window.pieces, hidden(user)
    assert palette.tiles[piece].isVisible()
    assert palette.height() >= palette.minimumSizeHint().height()
    user.drop(piece, user.column(2))
    user.wait_until(lambda: "sample:2" in hidden(user))
    user.click(user.stepper(2, 1))
    user.wait_until(lambda: "sample:3" in hidden(user))
    assert user.window.height() == 720
    user.workspace.set_mode(Mode.STEPS)
    stepper = user.window.desk.stepper
    user.wait_until(lambda: stepper.walk is not None)
    assert (stepper.walk.y == stepper.walk.x).all()
    user.workspace.undo()
    user.workspace.undo()
    assert (hidden(user), user.project.settings.loss) == (before, "squared")
