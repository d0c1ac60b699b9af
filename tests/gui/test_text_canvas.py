"""A text on the canvas: its rows, where its positions meet, and the transformer block."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz.document.layer_text import read_layers
from nnviz.explain.blocks import blocks_around, blocks_of, name_of
from nnviz.explain.diagram import meetings
from nnviz.explain.parts import Neuron, WholeLayer
from nnviz.explain.probe import Probe, Reading
from nnviz.gui.state.workspace import Mode
from tests.gui.few_digits import trimmed
from tests.gui.test_deep_canvas import SCREEN, open_layers, painted_text, place

MODELS = {
    "bigram": "embed:27",
    "mlp": "embed:10,context:3,200:tanh",
    "recurrent": "embed:16,rnn:64",
    "transformer": "embed:32,position,transformer:4,transformer:4,layernorm",
}


@cache
def few_lines(name):
    return trimmed(nnviz.load_data(name), 100)


@cache
def model(name, data="names"):
    return nnviz.Project.create(few_lines(data), hidden=read_layers(MODELS[name]))


def typing(open_window, text, name="transformer", data="names"):
    user = open_window(model(name, data), SCREEN)
    user.workspace.follow(Probe.typed(user.project.data, text))
    user.canvas.refresh()
    return user


def test_a_typed_line_begins_with_its_start_and_a_stored_one_knows_what_follows():
    data = model("bigram").data
    assert Probe.typed(data, "emm").passage(data)[:3] == (("•", "e", "m", "m"), 3, -1)
    assert Probe.typed(data, "a" * 40 + "z").passage(data).characters[-2:] == ("a", "z")
    x, y = data.input.points(["ava"])
    passage = Probe(x, "test", 0, y).at(1).passage(data)
    assert passage.characters == ("•", "a", "v", "a")
    assert passage.alphabet[passage.wanted] == "v"


def test_seven_layers_with_two_skips_are_one_transformer_block():
    architecture = model("transformer").architecture
    assert [block.layers for block in blocks_of(architecture)] == [range(3, 10), range(10, 17)]
    assert [block.name for block in blocks_around(architecture, 4)] == ["Transformer block 1"]
    assert name_of(architecture, 3, 16) == "Transformer blocks 1–2"


def test_the_lines_of_a_context_and_of_attention_lead_only_from_earlier_positions():
    def shares(name, b):
        project = model(name)
        reading = Reading.of(project, Probe.typed(project.data, "emma"))
        return meetings.shares(project.architecture, reading, b)

    assert np.flatnonzero(shares("mlp", 2)[4]).tolist() == [2, 3, 4]
    weights = shares("transformer", 4)
    assert not np.triu(weights, 1).any()
    assert_allclose(weights.sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.usefixtures("brief_analyses")
def test_the_whole_network_is_in_sight_and_legible_on_every_tab(open_window, monkeypatch, name):
    user = open_window(model(name), SCREEN)
    canvas, usual = user.canvas, user.window.font().pixelSize()
    for mode in Mode:
        user.workspace.set_mode(mode)
        user.qtbot.wait(1)
        for b in (1, min(4, user.project.architecture.depth)) if canvas.isVisible() else ():
            user.workspace.select(WholeLayer(b))
            texts = painted_text(canvas, monkeypatch)
            assert "•" in dict(texts) or "…" in dict(texts)
            assert [(text, size) for text, size in texts if size < usual] == []
            assert canvas.diagram.is_open(b)
            assert canvas.diagram.width <= canvas.width() + 1e-6


def test_the_canvas_ends_in_the_networks_likeliest_character(open_window, monkeypatch):
    user = typing(open_window, "em", "recurrent")
    text = user.project.data.input
    f = user.project.network([text.encode("\nem")])[0, -len(text.alphabet) :]
    assert painted_text(user.canvas, monkeypatch)[0][0] == text.symbols[f.argmax()]


def test_a_transformer_block_opens_and_closes_as_one(open_window):
    user = typing(open_window, "emma")
    assert open_layers(user) == [0, 1, 2, 17, 18]
    user.click(place(user, user.canvas.diagram.cards[1].box))
    assert set(range(10, 17)) <= set(open_layers(user))
    (label,) = (arc.label for arc in user.canvas.diagram.arcs if arc.label)
    user.click(place(user, label))
    assert open_layers(user) == [0, 1, 2, 17, 18]


def test_a_click_and_the_arrow_keys_choose_the_position(open_window):
    user = typing(open_window, "emma")
    user.click(place(user, user.canvas.diagram.columns[0].box(3)))
    assert user.canvas.passage.chosen == 2
    user.canvas.setFocus()
    user.press("Right", "Up")
    assert (user.workspace.selected, user.canvas.passage.chosen) == (Neuron(1, 33), 1)
    user.press(*["Down"] * 6)
    assert user.canvas.passage.chosen == 4


@pytest.mark.parametrize(
    ("name", "b", "setting", "values"),
    [
        ("transformer", 4, "heads", [8, 4, 2]),
        ("transformer", 1, "width", [36, 32, 28]),
        ("mlp", 2, "size", [4, 3, 2]),
        ("recurrent", 2, "width", [65, 64, 63]),
    ],
)
def test_minus_and_plus_change_what_the_head_counts(open_window, name, b, setting, values):
    user = typing(open_window, "emma", name)
    user.canvas.open_layers(b)
    for by, value in zip((1, -1, -1), values, strict=True):
        user.click(user.stepper(b, by))
        assert getattr(user.project.architecture.layers[b - 1], setting) == value


def test_prose_shows_its_last_characters_or_else_the_chosen_one(open_window):
    user = typing(open_window, "It is a truth universally acknowledged", data="austen")
    assert user.canvas.diagram.columns[0].shown[-1] == 38
    user.workspace.follow(user.workspace.probe.at(2))
    user.canvas.refresh()
    assert 3 in user.canvas.diagram.columns[0].shown


def test_a_long_text_looks_the_same_after_a_key_as_when_it_is_drawn_anew(open_window):
    user = typing(open_window, "It is a truth universally acknowledged", data="austen")
    before = user.canvas.grab().toImage()
    user.workspace.follow(Probe.typed(user.project.data, "It is a truth universally acknowledged,"))
    after = user.canvas.grab().toImage()
    user.canvas.zoom_by(2)
    user.canvas.fit()
    assert before != after == user.canvas.grab().toImage()
