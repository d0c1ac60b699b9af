import random
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz import InputError, Project
from nnviz.document import edits, surgery
from nnviz.document.layer_text import layers_text, read_layers
from nnviz.document.surgery.new_layers import usual_position
from nnviz.document.surgery.ready_blocks import block_position
from nnviz.document.surgery.settings import stepped
from nnviz.engine.layers import KINDS

BIGRAM, MLP, RNN = "embed:8", "embed:4,context:3,16:tanh", "embed:6,rnn:12"
GPT = "embed:8,position,transformer:2,layernorm"


@cache
def trained(hidden):
    data = nnviz.load_data("sort", size=200)
    return nnviz.train(Project.create(data, read_layers(hidden), learning_rate=0.02), 6)


def text(project):
    return layers_text(project.architecture.layers[:-1])


def f(project):
    return project.network(project.data.train.x[:60])


def loss(project):
    train = project.data.train
    p = project.network(train.x).reshape(*train.y.shape, -1)
    chosen = np.take_along_axis(p, np.maximum(train.y, 0)[..., None], 2)[..., 0]
    return -np.log(chosen[train.y >= 0]).mean()


def clicked(project, name):
    if name in KINDS:
        return surgery.insert_layer(project, usual_position(project.architecture, name), name)
    return surgery.insert_block(project, block_position(project.architecture), name)


@pytest.mark.parametrize(
    ("old", "name", "new", "within"),
    [
        (BIGRAM, "position", "embed:8,position", 1e-6),
        (BIGRAM, "context", "embed:8,context:3", 1e-6),
        (BIGRAM, "attention", "embed:8,attention:4,add:1", 1e-6),
        (BIGRAM, "transformer", "embed:8,transformer:4", 1e-6),
        (BIGRAM, "dense", "embed:8,8:relu", 1e-5),
        (BIGRAM, "rnn", "embed:8,rnn:64", 0.02),
        (RNN, "rnn", "embed:6,rnn:12,rnn:64", 0.02),
        (GPT, "transformer", "embed:8,position,transformer:2,transformer:4,layernorm", 1e-6),
    ],
)
def test_a_new_layer_leaves_the_function_unchanged_and_then_learns(old, name, new, within):
    before = trained(old)
    after = clicked(before, name)
    assert text(after) == new
    assert_allclose(f(after), f(before), atol=within)
    later = nnviz.train(after, 6)
    assert loss(later) < loss(before)
    for W, start in zip(later.network.weights, after.network.weights, strict=True):
        assert not W.size or (start != W).any(axis=0).mean() > 0.7


def test_a_recurrent_layer_before_a_block_comes_with_a_skip():
    after = surgery.insert_layer(trained(GPT), 3, "rnn")
    assert text(after) == "embed:8,position,rnn:8,add:1,transformer:2,layernorm"
    assert_allclose(f(after), f(trained(GPT)), atol=1e-6)


@pytest.mark.parametrize(
    ("old", "b", "new"),
    [
        (MLP, 1, "embed:5,context:3,16:tanh"),
        (RNN, 1, "embed:7,rnn:12"),
        (RNN, 2, "embed:6,rnn:13"),
        (GPT, 1, "embed:10,position,transformer:2,layernorm"),
        (GPT, 8, "embed:10,position,transformer:2,layernorm"),
        ("embed:8,transformer:4", 1, "embed:12,transformer:4"),
        ("embed:8,attention:2", 1, "embed:10,attention:2"),
    ],
)
def test_a_wider_network_gives_the_same_and_its_new_channels_learn_apart(old, b, new):
    after = surgery.add_neuron(trained(old), b)
    assert text(after) == new
    assert_allclose(f(after), f(trained(old)), atol=1e-4)
    moved = nnviz.train(after, 2).network.weights[b - 1] - after.network.weights[b - 1]
    assert np.abs(moved[:, -1]).max() > 1e-3
    assert np.abs(moved[:, -1] - moved[:, -2]).max() > 1e-3


def test_a_longer_context_gives_the_same_and_a_shorter_one_keeps_the_newest_weights():
    project = trained(MLP)
    longer = surgery.set_layer(project, 2, nnviz.Context(5))
    assert_allclose(f(longer), f(project), atol=1e-6)
    shorter = surgery.set_layer(longer, 2, nnviz.Context(2))
    assert_allclose(shorter.network.weights[2][1:], project.network.weights[2][5:])


def test_other_heads_keep_the_weights_and_step_through_those_that_fit():
    project = trained(GPT)
    assert [stepped(project.architecture, 4, "heads", 2, by) for by in (-1, 1)] == [1, 4]
    after = surgery.set_layer(project, 4, nnviz.Attention(4))
    assert_allclose(after.network.theta, project.network.theta)
    assert "Train again" in after.note


@pytest.mark.parametrize(("hidden", "name"), [(BIGRAM, "transformer"), (MLP, "attention")])
def test_removing_what_was_just_inserted_gives_the_old_function(hidden, name):
    project = clicked(trained(hidden), name)
    added = project.architecture.depth - trained(hidden).architecture.depth
    assert_allclose(f(surgery.remove_layers(project, 2, 1 + added)), f(trained(hidden)), atol=1e-6)


@pytest.mark.parametrize(("hidden", "b"), [(MLP, 2), (MLP, 3), (RNN, 2), (GPT, 10)])
def test_without_a_layer_it_still_beats_knowing_nothing(hidden, b):
    assert loss(surgery.remove_layer(trained(hidden), b)) < np.log(11)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda p: surgery.set_width(p, 1, 9), "multiple of 2, such as 8 or 10"),
        (lambda p: surgery.remove_layer(p, 1), "embedding stays first"),
        (lambda p: surgery.move_layer(p, 2, 1), "embedding stays first"),
        (lambda p: surgery.insert_layer(p, 1), "embedding stays first"),
        (lambda p: surgery.insert_layer(p, 3, "context"), "after the last skip"),
        (lambda p: surgery.insert_layer(p, 3, "batchnorm"), "Use layer normalization"),
        (lambda p: surgery.set_softmax(p, False), "needs softmax"),
        (lambda p: surgery.add_neuron(p, 11), "characters of the text set this width"),
    ],
)
def test_what_has_no_meaning_is_refused_with_the_reason(edit, reason):
    with pytest.raises(InputError, match=reason):
        edit(trained(GPT))


def test_other_data_gets_a_network_that_suits_it():
    names = edits.set_data(nnviz.load("xor"), nnviz.load_data("names"))
    assert names.architecture.layers[0].embeds
    assert edits.set_data(names, nnviz.load_data("xor")).architecture.is_dense
    assert text(edits.set_data(trained(RNN), nnviz.load_data("names"))) == RNN


def random_edit(project, chance):
    """Returns the outcome, and whether the function must be as it was."""
    layers = project.architecture.layers
    b, other = (chance.randint(1, len(layers)) for _ in range(2))
    kind, layer = chance.choice(list(KINDS)), layers[b - 1]
    match chance.randrange(9):
        case 0 | 1:
            exact = kind in ("position", "attention", "dropout")
            return surgery.insert_layer(project, b, kind), exact
        case 2:
            return surgery.insert_block(
                project, b, chance.choice(["transformer", "residual"])
            ), True
        case 3:
            return surgery.remove_layer(project, b), False
        case 4:
            return surgery.move_layer(project, b, other), False
        case 5:
            return surgery.add_neuron(project, b), False
        case 6:
            return surgery.remove_neuron(project, b, 1), False
        case 7:
            return surgery.add_skip(project, b, other), False
    changes = {
        name: chance.randint(1, 4) for name in ("size", "heads", "span") if name in vars(layer)
    }
    return surgery.set_layer(project, b, layer.changed(**changes)), False


@pytest.mark.parametrize("seed", range(12))
def test_any_edit_is_refused_or_gives_a_network_that_keeps_its_embedding_and_trains(seed):
    chance = random.Random(seed)
    project, made = trained([BIGRAM, MLP, RNN, GPT][seed % 4]), 0
    for _ in range(30):
        try:
            after, is_exact = random_edit(project, chance)
        except InputError:
            continue
        if is_exact:
            assert_allclose(f(after), f(project), atol=1e-4)
        old, new = project.network.weights[0], after.network.weights[0]
        assert old.shape[1] == 1 or np.isin(new, old).any()
        assert read_layers(text(after)) == list(after.architecture.layers[:-1])
        project, made = after, made + 1
    assert made >= 5
    assert np.isfinite(f(nnviz.train(project, 1))).all()
