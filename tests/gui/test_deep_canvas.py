"""Deep networks on the canvas: the size of what is painted, and opening and closing."""

from dataclasses import replace

import pytest
from PySide6.QtGui import QPainter

import nnviz
from nnviz.explain.parts import Weight, WholeLayer
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import typeset
from tests.explain.test_blocks import PLAIN, RESIDUAL, on_spiral
from tests.gui.few_digits import trimmed

SCREEN = 1280, 720


def deep(name):
    if layers := {"plain": PLAIN, "residual": RESIDUAL}.get(name):
        return on_spiral(layers)
    project = nnviz.load(name)
    return replace(project, data=trimmed(project.data, 50))


def painted_text(canvas, monkeypatch):
    """Each text with its size on the screen. The index of a symbol counts as part of it."""
    found, draw_term, draw_static = [], typeset.draw_term, QPainter.drawStaticText

    def term(painter, term, x, y, size, color):
        draw_term(painter, term, x, y, size, color)
        size = size if term.face is typeset.Face.LATEX else painter.font().pixelSize()
        found.append((term.source, size * painter.transform().m11()))

    def static(painter, place, text):
        draw_static(painter, place, text)
        found.append((text.text(), painter.font().pixelSize() * painter.transform().m11()))

    with monkeypatch.context() as patch:
        patch.setattr(typeset, "draw_term", term)
        patch.setattr(QPainter, "drawStaticText", static)
        canvas.shown.differs("layout", None)
        canvas.refresh()
        canvas.grab()
    return found


def assert_legible(user, monkeypatch):
    canvas, usual = user.canvas, user.window.font().pixelSize()
    mixing = user.project.architecture.mixing
    for b in (mixing[0], mixing[len(mixing) // 2]):
        user.workspace.select(WholeLayer(b))
        canvas.refresh()
        user.point(user.head(b))
        texts = painted_text(canvas, monkeypatch)
        assert len(texts) > 10
        assert [(text, size) for text, size in texts if size < usual] == []
        assert canvas.diagram.is_open(b)
        assert canvas.diagram.width <= canvas.width() + 1e-6


def open_layers(user):
    return [column.layer for column in user.canvas.diagram.open_columns]


def place(user, box, down=0.5):
    return user.canvas.to_widget(box.middle[0], box.top + down * box.height)


@pytest.mark.own_window
@pytest.mark.parametrize("name", ["digits-conv", "plain", "residual", "resnet"])
@pytest.mark.usefixtures("brief_analyses")
def test_no_text_is_smaller_than_the_windows_on_any_tab(open_window, monkeypatch, request, name):
    user = open_window(request.getfixturevalue(name) if name == "resnet" else deep(name), SCREEN)
    sizes = set()
    for mode in Mode:
        user.workspace.set_mode(mode)
        user.qtbot.wait(1)
        if user.canvas.isVisible():
            sizes.add(user.canvas.size().toTuple())
            assert_legible(user, monkeypatch)
    assert len(sizes) > 2
    user.workspace.set_mode(Mode.TRAIN)
    user.window.desk.tutor.show_list()
    user.qtbot.wait(1)
    assert_legible(user, monkeypatch)


@pytest.mark.parametrize("name", ["spiral", "circle", "mnist", "lenet"])
def test_the_small_examples_are_fully_open(open_window, name):
    user = open_window(name, SCREEN)
    for mode in (Mode.TRAIN, Mode.RESULTS):
        user.workspace.set_mode(mode)
        user.qtbot.wait(1)
        assert user.canvas.diagram.cards == []


def test_heads_count_in_words(open_window, monkeypatch):
    user = open_window(deep("digits-conv"), SCREEN)
    texts = [text for text, _ in painted_text(user.canvas, monkeypatch)]
    assert any(text.startswith("32 filters") for text in texts)
    assert "10 neurons" in texts


def test_a_click_opens_a_block_and_another_closes_it(open_window):
    user = open_window(deep("residual"), SCREEN)
    assert open_layers(user) == [0, 50]
    user.click(place(user, user.canvas.diagram.cards[-1].box, down=0.99))
    assert open_layers(user) == [0, 47, 48, 49, 50]
    user.click(place(user, user.canvas.diagram.arcs[0].label))
    assert open_layers(user) == [0, 50]


def test_the_keyboard_opens_and_closes_blocks(open_window):
    user = open_window(deep("residual"), SCREEN)
    user.canvas.setFocus()
    user.press("Right", "Right", "Right")
    user.settle()
    assert user.workspace.selected == WholeLayer(2)
    assert {2, 3, 4} <= set(open_layers(user))
    user.press("Q")
    assert open_layers(user) == [0, 50]


def test_selecting_a_weight_opens_both_its_ends_and_then_nothing_moves(open_window):
    user = open_window(deep("plain"), SCREEN)
    user.workspace.select(Weight(30, 2, 3))
    user.settle()
    opened = open_layers(user)
    assert {29, 30} <= set(opened)
    user.click(user.neuron(29, 1))
    user.settle()
    assert open_layers(user) == opened


def test_stepping_through_opens_the_layers_of_each_stage(open_window):
    user, seen = open_window(deep("residual"), SCREEN), set()
    user.workspace.set_mode(Mode.STEPS)
    stepper = user.window.desk.stepper
    user.wait_until(lambda: stepper.walk)
    for index in range(1, len(stepper.stages) - 1, 23):
        stepper.go_to(index)
        user.settle()
        user.canvas.grab()
        seen.add(stepper.stage.kind)
        assert stepper.stage.layer in open_layers(user)
    assert {"z", "delta"} <= seen


def test_a_layer_that_is_dropped_between_two_cards_goes_there_and_opens(open_window):
    user = open_window(deep("residual"), SCREEN)
    b = user.canvas.diagram.cards[2].layers.start
    user.drop(Piece("layer"), user.gap(b))
    user.settle()
    assert user.project.architecture.depth == 51
    assert all(not s < b <= end for s, end in user.project.architecture.skips)
    assert b in open_layers(user)
