from contextlib import suppress
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import InputError
from nnviz.document import edits, surgery
from nnviz.document.experiments.hidden import with_depth, with_dropout
from nnviz.document.layer_text import layers_text, read_layers
from nnviz.document.project import Project
from nnviz.engine.layers import KINDS
from tests.small_pictures import trained_with

DENSE = "4:relu,5:relu,4:identity,add:2:relu,6:tanh,4:identity,add:2"
NESTED = "4:tanh,4:relu,3:relu,4:identity,add:2,5:relu,add:5,batchnorm"
MAPS = (
    "conv:3:3:relu:padding=1,conv:4:3:relu:padding=1,conv:3:3:identity:padding=1,add:2:relu,"
    "conv:4:3:identity:stride=2:padding=1,batchnorm,add:2:relu,maxpool:3:stride=2:padding=1"
)
FROM_INPUT = "5:relu,2:identity,add:2,3:tanh"
ALL = pytest.mark.parametrize("hidden", [DENSE, NESTED, MAPS, FROM_INPUT], ids=range(4))


def trained(hidden):
    if "conv" in hidden:
        return trained_with(hidden, (9, 8))
    return nnviz.train(Project.create(nnviz.load("xor").data, read_layers(hidden)), 2)


def f(project):
    return project.predict(project.data.train.x[:40])


def text(project):
    return layers_text(project.architecture.layers[:-1])


def test_skips_and_strides_are_spelled_as_they_are_read():
    layers = read_layers("add:2,add:2:relu,maxpool:3:stride=2:padding=1")
    assert layers == [nnviz.Add(2), nnviz.Add(2, "relu"), nnviz.MaxPool(3, 2, 1)]
    assert layers_text(layers) == "add:2,add:2:relu,maxpool:3:stride=2:padding=1"


@ALL
def test_a_residual_block_leaves_the_function_unchanged_anywhere_and_then_learns(hidden):
    old = trained(hidden)
    for b in range(1, old.architecture.depth + 1):
        new = surgery.insert_block(old, b)
        assert_allclose(f(new), f(old), atol=1e-6)
        assert new.architecture.layers[b - 1].slides == (hidden == MAPS)
        later = nnviz.train(new, 2).network.weights
        assert all((later[i] != new.network.weights[i])[1:].any() for i in (b - 1, b))
        again = surgery.remove_layers(new, b, b + 2)
        assert again.architecture == old.architecture
        assert_array_equal(again.network.theta, old.network.theta)


@ALL
def test_a_new_neuron_or_filter_leaves_the_function_unchanged(hidden):
    old = trained(hidden)
    for b in old.architecture.mixing[:-1]:
        if surgery.is_resizable(old, b):
            new = surgery.set_width(old, b, 9)
            assert new.architecture.output_shapes[b][-1] == 9
            assert_allclose(f(new), f(old), atol=1e-5)


@pytest.mark.parametrize(
    ("hidden", "kind"),
    [(DENSE, "dense"), (DENSE, "batchnorm"), (NESTED, "dropout"), (MAPS, "conv")],
)
def test_a_new_layer_leaves_the_function_unchanged_anywhere(hidden, kind):
    old = trained(hidden.replace("tanh", "relu"))
    for b in range(1, old.architecture.depth):
        assert_allclose(f(surgery.insert_layer(old, b, kind)), f(old), atol=1e-4, err_msg=str(b))


@pytest.mark.parametrize(
    ("edit", "arguments", "expected"),
    [
        (surgery.insert_layer, (2, "dropout"), [(1, 5), (5, 8)]),
        (surgery.insert_layer, (2, "batchnorm"), [(2, 5), (5, 8)]),
        (surgery.insert_layer, (4,), [(1, 5), (5, 8)]),
        (surgery.insert_layer, (5,), [(1, 4), (5, 8)]),
        (surgery.remove_layer, (1,), [(0, 3), (3, 6)]),
        (surgery.remove_layer, (2,), [(1, 3), (3, 6)]),
        (surgery.remove_layer, (4,), [(3, 6)]),
        (surgery.move_layer, (2, 5), [(1, 3), (3, 7)]),
        (surgery.add_skip, (0, 7), [(1, 4), (4, 7), (0, 8)]),
        (surgery.add_skip, (2, 3), [(2, 4), (1, 5), (5, 8)]),
        (surgery.add_skip, (0, 4), [(1, 4), (0, 5), (5, 8)]),
    ],
)
def test_skips_keep_their_ends(edit, arguments, expected):
    assert list(edit(trained(DENSE), *arguments).architecture.skips) == expected


@pytest.mark.parametrize(
    ("edit", "arguments", "reason"),
    [
        (surgery.add_skip, (2, 5), "cross the skip connection from layer 1 to layer 4"),
        (surgery.add_skip, (0, 2), "cross"),
        (surgery.add_skip, (1, 3), "already"),
        (surgery.add_skip, (7, 8), "not at the output"),
        (surgery.move_layer, (4, 2), "no layer left"),
    ],
)
def test_what_a_skip_cannot_do_is_refused(edit, arguments, reason):
    with pytest.raises(InputError, match=reason):
        edit(trained(DENSE), *arguments)


def test_layers_that_are_added_up_lose_a_neuron_together():
    old = trained(DENSE)
    new = surgery.remove_neuron(old, 3, 2)
    assert new.architecture.widths == (2, 3, 5, 3, 3, 6, 3, 3, 1)
    assert new.note.startswith("Layers 1 and 6 changed too")
    assert_array_equal(new.network.weights[0], np.delete(old.network.weights[0], 1, axis=1))
    with pytest.raises(InputError, match="A skip connection adds the input to layer 2"):
        surgery.add_neuron(trained(FROM_INPUT), 2)


def test_polynomial_features_widen_what_is_added_to_the_input():
    old = trained(FROM_INPUT)
    new = surgery.set_degree(old, 2)
    assert new.architecture.widths == (5, 5, 5, 5, 3, 1)
    assert_allclose(f(new), f(old), atol=1e-6)


def test_a_new_projection_adds_nothing_until_it_has_learned():
    old = trained("4:relu,5:tanh")
    new = surgery.add_skip(old, 1, 2)
    assert text(new) == "4:relu,5:tanh,add:1"
    assert_allclose(f(new), f(old), atol=1e-6)
    assert_array_equal(surgery.remove_layer(new, 3).network.theta, old.network.theta)
    assert "lost its weights" in surgery.add_neuron(new, 1).note


def test_a_skip_leaves_its_activation_behind_and_goes_with_its_last_layer():
    assert text(surgery.remove_layer(trained(DENSE), 4)).startswith("4:relu,5:relu,4:relu,6:")
    assert text(surgery.remove_layer(trained("4:relu,4:tanh,add:1"), 2)) == "4:relu"


def test_under_a_skip_the_padding_follows_the_kernel():
    old = trained(MAPS)
    new = surgery.set_layer(old, 2, old.architecture.layers[1].changed(kernel=5))
    assert new.architecture.layers[1].padding == 2
    assert_allclose(f(new), f(old), atol=1e-5)


@pytest.mark.parametrize(
    ("edit", "arguments", "frozen"),
    [
        (surgery.insert_block, (2,), 7),
        (surgery.insert_block, (5,), 4),
        (surgery.insert_layer, (3, "dropout"), 5),
        (surgery.remove_layer, (2,), 3),
        (surgery.remove_layer, (5,), 4),
        (surgery.remove_layers, (2, 7), 1),
        (surgery.add_skip, (0, 1), 5),
    ],
)
def test_the_same_layers_stay_frozen(edit, arguments, frozen):
    old = nnviz.with_settings(trained(DENSE), frozen=4)
    assert edit(old, *arguments).settings.frozen == frozen


def test_layers_that_start_afresh_are_not_frozen():
    old = nnviz.with_settings(trained_with("conv:2:3:relu,maxpool:2,5:relu", (9, 8)), frozen=3)
    assert surgery.remove_layer(old, 2).settings.frozen == 1


def test_on_a_table_the_skips_over_convolutions_leave_with_them():
    old = trained_with(f"{MAPS},6:relu,6:relu,add:1", (9, 8))
    assert text(edits.set_data(old, nnviz.load("xor").data)) == "6:relu,6:relu,add:1"


@pytest.mark.parametrize(
    ("change", "value", "expected"),
    [
        (with_depth, 1, "4:relu"),
        (with_depth, 4, "4:relu,5:relu,4:tanh,add:2,5:relu"),
        (with_depth, 5, "4:relu,5:relu,4:tanh,add:2,5:relu,4:tanh,add:2"),
        (with_dropout, 0.5, "4:relu,dropout:0.5,5:relu,dropout:0.5,4:tanh,add:4,dropout:0.5"),
    ],
)
def test_experiments_keep_the_skips(change, value, expected):
    hidden = read_layers("4:relu,5:relu,4:tanh,add:2")
    assert layers_text(change(hidden, value)) == expected
    assert with_dropout(with_dropout(hidden, 0.5), 0) == hidden


@pytest.mark.parametrize("seed", range(3))
@ALL
def test_random_edits_leave_each_skip_between_the_same_layers(hidden, seed):
    """Each layer gets a name, and each skip is followed by the name of the layer it starts at."""
    random, project, done = Random(seed), trained(hidden), 0
    for _ in range(40):
        old = project.architecture
        names = list(range(old.depth + 1))
        b, to = (random.randint(1, old.depth) for _ in range(2))
        edit = random.choice(["insert", "remove", "move", "width", "skip", "block"])
        with suppress(InputError):
            may_change = {b - 1}
            if edit == "insert":
                project = surgery.insert_layer(project, b, random.choice(list(KINDS)))
                names.insert(b, "new")
            elif edit == "block":
                project = surgery.insert_block(project, b)
                names[b:b] = ["new"] * 3
            elif edit == "skip":
                project = surgery.add_skip(project, to - 1, b - 1)
                names.insert(b, "new")
            elif edit == "move":
                project, may_change = surgery.move_layer(project, b, to), set()
                names.insert(to, names.pop(b))
            elif edit == "width":
                project, may_change = surgery.set_width(project, b, to), set()
            else:
                project = surgery.remove_layer(project, b)
                may_change = set(range(b, b + old.depth - project.architecture.depth))
                names = [name for name in names if name not in may_change]
            done += 1
            starts = {names[end]: names[s] for s, end in project.architecture.skips}
            for s, end in old.skips:
                if end in names:
                    assert starts[end] in ({s, "new", b - 1} if s in may_change else {s})
            assert np.isfinite(f(project)).all()
    assert done > 15
    assert np.isfinite(nnviz.train(project, 1).network.theta).all()
