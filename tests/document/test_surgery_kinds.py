"""Edits of networks with convolution, pooling, dropout and batch normalization."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import AvgPool, Conv, Dropout, InputError, Layer, MaxPool, Project, load_data
from nnviz.document import edits, painting, surgery
from nnviz.document.blank import add_point, homework_project
from nnviz.document.layer_text import layer_text, read_layers
from nnviz.document.starting_weights import is_as_drawn
from nnviz.document.surgery.new_layers import usual_position
from tests.small_pictures import fresh_with, small_pictures, trained_with

TWO = "conv:3:3:relu,maxpool:2,conv:4:2:relu,6:tanh"
ALL = "conv:3:3:identity,batchnorm:relu,maxpool:2,dropout:0.2,conv:4:2:tanh,avgpool:2,6:relu"
FLAT = "6:identity,batchnorm:relu,dropout:0.3,5:tanh,batchnorm"


def text(project):
    return ",".join(map(layer_text, project.architecture.layers[:-1]))


def assert_same_function(after, before, atol=1e-5):
    x = before.data.train.x
    assert_allclose(after.predict(x), before.predict(x), atol=atol)
    assert after.note == ""


def assert_kept(after, before, pairs):
    """Weights, running statistics and both of Adam's moments, by new and old layer."""
    new, old = (
        [p.network.weights, p.network.statistics]
        + [p.architecture.matrices(moment) for moment in p.checkpoint.moments]
        for p in (after, before)
    )
    assert len(new) == 4
    for b, was in pairs.items():
        for these, those in zip(new, old, strict=True):
            assert_array_equal(these[b - 1], those[was - 1])


@pytest.mark.parametrize("picture", [(12, 12), (10, 13, 3)])
@pytest.mark.parametrize(("hidden", "b"), [(ALL, 1), (ALL, 5), (ALL, 7), (FLAT, 1), (FLAT, 4)])
def test_a_new_filter_or_neuron_leaves_the_function_unchanged_and_then_learns(hidden, b, picture):
    project = trained_with(hidden, picture)
    wider = surgery.add_neuron(project, b)
    assert_same_function(wider, project)
    W, later = wider.network.weights[b - 1], nnviz.train(wider, 2).network.weights[b - 1]
    assert W.shape[1] == project.network.weights[b - 1].shape[1] + 1
    assert (later[1:, -1] != W[1:, -1]).any()


def test_removing_a_chosen_filter_is_like_silencing_it():
    project = trained_with(ALL)
    silenced = edits.set_weights(project, 2, (slice(None), 1), 0)
    fewer = surgery.remove_neuron(project, 1, 2)
    assert_same_function(fewer, silenced)
    assert_array_equal(fewer.network.statistics[1], project.network.statistics[1][:, [0, 2]])
    assert_kept(fewer, project, {7: 7, 8: 8})


@pytest.mark.parametrize("position", range(1, 9))
def test_dropout_comes_moves_and_goes_without_changing_anything(position):
    project = trained_with(ALL)
    more = surgery.insert_layer(project, position, "dropout")
    assert isinstance(more.architecture.layers[position - 1], Dropout)
    moved = surgery.move_layer(more, position, 9 - position)
    for each in (more, moved, surgery.remove_layer(more, position)):
        assert_array_equal(each.network.theta, project.network.theta)
        assert_array_equal(each.checkpoint.moments, project.checkpoint.moments)
        assert_same_function(each, project)


@pytest.mark.parametrize(("hidden", "position"), [*((TWO, b) for b in range(1, 6)), ("5:relu", 1)])
def test_batch_normalization_goes_in_as_the_identity_and_comes_out_again(hidden, position):
    project = trained_with(hidden)
    more = surgery.insert_layer(project, position, "batchnorm")
    assert_same_function(more, project)
    x, y = project.sample(60)
    in_training = more.network.trace(x, y, "cross_entropy", training=True).output
    assert_allclose(in_training, project.network(x), atol=1e-4)
    later = nnviz.train(more, 3)
    fewer = surgery.remove_layer(later, position)
    assert_same_function(fewer, later)
    assert fewer.architecture == project.architecture


def test_batch_normalization_stands_between_z_and_the_activation():
    more = surgery.insert_layer(trained_with(TWO), 2, "batchnorm")
    assert text(more).startswith("conv:3:3:identity,batchnorm:relu,maxpool:2")


def test_batch_normalization_folds_into_another_one():
    project = trained_with("5:tanh,batchnorm,dropout:0.2,batchnorm:relu")
    assert_same_function(surgery.remove_layer(project, 2), project)


@pytest.mark.parametrize(
    ("hidden", "position"),
    [
        *((FLAT, b) for b in range(2, 7)),
        ("conv:2:3:relu,maxpool:2", 3),
        ("conv:2:3:relu,maxpool:2,batchnorm", 3),
        ("conv:8:3:relu,dropout:0.2", 2),
    ],
)
def test_a_dense_layer_goes_in_beside_the_other_kinds(hidden, position):
    project = trained_with(hidden)
    deeper = surgery.insert_layer(project, position)
    assert deeper.architecture.layers[position - 1].activation in ("relu", "tanh")
    assert_same_function(deeper, project, atol=0.01)


def test_a_convolution_that_keeps_the_size_of_its_picture_starts_as_a_copy():
    project = trained_with(TWO)
    for position in (1, 2, 3, 4):
        assert_same_function(surgery.insert_layer(project, position, "conv"), project)


@pytest.mark.parametrize("steps", [[5], [4, 5]])
def test_a_kernel_grows_by_a_ring_of_zeros(steps):
    project = grown = trained_with(TWO, (12, 12, 3))
    for kernel in steps:
        grown = surgery.set_layer(grown, 1, Conv(3, kernel, "relu"))
    old, new = project.network.weights[0], grown.network.weights[0]
    ring = np.pad(old[1:].reshape(3, 3, 3, 3), [(1, 1), (1, 1), (0, 0), (0, 0)])
    assert_array_equal(new, np.vstack([old[0], ring.reshape(75, 3)]))
    assert_array_equal(surgery.set_layer(grown, 1, Conv(3, 3, "relu")).network.weights[0], old)


def test_a_larger_kernel_with_more_padding_is_the_same_function():
    project = trained_with(TWO)
    assert_same_function(surgery.set_layer(project, 1, Conv(3, 5, "relu", padding=1)), project)


def test_max_and_average_pooling_swap_without_a_loss():
    project = trained_with(TWO)
    swapped = surgery.set_layer(project, 2, AvgPool(2))
    assert (text(swapped), swapped.note) == (TWO.replace("max", "avg"), "")
    assert_kept(swapped, project, {1: 1, 3: 3, 4: 4, 5: 5})


@pytest.mark.parametrize(
    ("edit", "arguments", "kept", "afresh"),
    [
        (surgery.set_layer, [2, MaxPool(3)], {1: 1, 3: 3}, "Layers 4 and 5"),
        (surgery.set_layer, [1, Conv(3, 3, "relu", 2)], {1: 1, 3: 3}, "Layers 4 and 5"),
        (surgery.remove_layer, [2], {1: 1, 2: 3}, "Layers 3 and 4"),
        (surgery.insert_layer, [1, "avgpool"], {2: 1, 4: 3}, "Layers 5 and 6"),
        (surgery.remove_layer, [3], {1: 1}, "Layers 3 and 4"),
        (surgery.move_layer, [2, 1], {2: 1, 3: 3}, "Layers 4 and 5"),
    ],
)
def test_what_no_longer_fits_starts_afresh_and_is_named_once(edit, arguments, kept, afresh):
    project = trained_with(TWO)
    after = edit(project, *arguments)
    assert_kept(after, project, kept)
    assert after.note.startswith(f"{afresh} are reset")
    assert after.epoch == project.epoch
    assert not any(W[0].any() for W in after.network.weights[-2:])
    last = after.architecture.depth - 1
    assert surgery.remove_layer(surgery.insert_layer(after, last, "conv"), last).note == ""
    assert nnviz.train(after, 1).note == ""


def test_a_convolution_that_shrinks_what_a_dense_layer_reads_starts_afresh_with_it():
    project = trained_with("conv:3:3:relu")
    after = surgery.insert_layer(project, 2, "conv")
    assert_kept(after, project, {1: 1})
    assert after.note.startswith("Layer 3 is reset")
    assert after.network.weights[1][1:].all()


def test_with_nothing_left_to_keep_training_starts_over():
    after = surgery.remove_layer(trained_with(TWO), 1)
    assert after.note.startswith("Layers 2, 3 and 4 are reset")
    assert (after.epoch, is_as_drawn(after.checkpoint, after.settings)) == (0, True)


def test_dense_layers_move_and_go_beside_batch_normalization():
    project = nnviz.train(Project.create(load_data("blobs"), read_layers(FLAT)), 10)
    accuracy = nnviz.evaluate(project).test.accuracy
    edited = [surgery.move_layer(project, *pair) for pair in [(2, 5), (4, 1), (1, 5), (5, 1)]]
    for after in [*edited, surgery.remove_layer(project, 1), surgery.remove_layer(project, 4)]:
        assert nnviz.evaluate(after).test.accuracy > accuracy - 0.1 > 0.8
        assert after.note == ""


def test_clicked_together_the_defaults_make_lenet():
    project = nnviz.load("mnist")
    for kind in ("conv", "maxpool", "conv", "maxpool", "dropout", "batchnorm", "batchnorm"):
        project = surgery.insert_layer(project, usual_position(project.architecture, kind), kind)
        assert project.note == ""
    assert text(project) == (
        "conv:8:5:relu,maxpool:2,conv:16:5:identity,batchnorm:relu,maxpool:2,"
        "200:identity,batchnorm:relu,dropout:0.5"
    )
    as_typed = Project.create(project.data, read_layers(text(project)))
    assert_array_equal(project.network.theta, as_typed.network.theta)


def test_a_new_convolution_fits_a_tiny_picture_and_the_limit_on_parameters():
    assert text(surgery.insert_layer(fresh_with("none", (2, 2)), 1, "conv")).endswith("padding=1")
    wide = surgery.insert_layer(fresh_with("1000:relu", (60, 60)), 1, "conv")
    assert wide.architecture.layers[0].stride == 2


@pytest.mark.parametrize(
    ("edit", "arguments", "cause"),
    [
        (surgery.insert_layer, [2], "layer 3 needs a picture"),
        (surgery.insert_layer, [5, "conv"], "can't follow a dense layer"),
        (surgery.move_layer, [4, 1], "can't follow a dense layer"),
        (surgery.set_layer, [3, Conv(4, 6, "relu")], "larger than the 5 × 5 picture"),
        (surgery.set_layer, [2, MaxPool(6)], "Layer 3 can't read what comes before"),
        (surgery.set_activation, [2, "tanh"], "Max pooling has no activation"),
        (surgery.add_neuron, [2], "filters of layer 1"),
        (surgery.set_width, [1, 0], "number of filters"),
        (edits.set_weights, [2, (0, 0), 1], "no weights"),
    ],
)
def test_what_cannot_stand_is_refused_with_the_reason(edit, arguments, cause):
    with pytest.raises(InputError, match=cause):
        edit(trained_with(TWO), *arguments)


def test_batch_normalization_says_what_to_do_about_a_batch_of_one(trained_xor):
    with pytest.raises(InputError, match="Choose a batch size of 2 or more"):
        surgery.insert_layer(edits.change_settings(trained_xor, batch_size=1), 2, "batchnorm")
    with pytest.raises(InputError, match="Add a second point"):
        surgery.insert_layer(homework_project(), 2, "batchnorm")


def test_a_homework_project_gains_an_input_through_dropout_and_normalization():
    start = project = add_point(homework_project())
    for kind in ("dropout", "batchnorm"):
        project = surgery.insert_layer(project, 1, kind)
    wider = surgery.add_neuron(project, 0)
    assert_allclose(wider.predict([1, 0.5, -1, 7]), start.predict([1, 0.5, -1]))


def test_a_degree_and_a_class_are_added_without_changing_the_function():
    project = nnviz.train(surgery.insert_layer(painting.fresh_canvas(), 1, "batchnorm"), 5)
    assert_same_function(surgery.set_degree(project, 3), project)
    more = painting.add_class(project)
    assert_array_equal(more.network.statistics[0], project.network.statistics[0])


def test_other_data_leaves_out_what_cannot_read_it_and_says_so():
    project = fresh_with(ALL)
    table = edits.set_data(project, load_data("xor"))
    assert text(table) == "6:relu"
    assert table.note.startswith("Layers 1, 2, 3, 4, 5 and 6 are left out. Convolution slides")
    assert text(edits.set_data(fresh_with(FLAT), load_data("xor"))) == FLAT
    tiny = edits.set_data(project, small_pictures((6, 6, 3)))
    assert text(tiny) == ALL.replace("avgpool:2,", "")
    assert "Layer 6 is left out" in tiny.note
    assert "1 × 1 picture" in tiny.note
    larger = edits.set_data(project, small_pictures((20, 16, 3)))
    assert (text(larger), larger.note) == (ALL, "")


def test_larger_pictures_leave_out_a_convolution_that_would_pass_a_limit():
    project = fresh_with("conv:600:1:relu,20:relu", (3, 3))
    larger = edits.set_data(project, replace(small_pictures((60, 60)), name="large"))
    assert larger.architecture.layers[:-1] == (Layer(20, "relu"),)
    assert "limit is 20,000,000" in larger.note


def distance(after, before):
    """The mean change of a probability."""
    x = before.data.train.x
    return np.abs(after.predict(x) - before.predict(x)).mean()


@pytest.mark.parametrize(("hidden", "position"), [("32:relu", 2), ("conv:8:3:relu,maxpool:2", 2)])
def test_layer_normalization_comes_and_goes_with_little_change(hidden, position):
    project = trained_with(hidden)
    more = surgery.insert_layer(project, position, "layernorm")
    assert text(more) == hidden.replace("relu", "identity,layernorm:relu")
    plain = [
        np.indices(W.shape)[0] if b == position else W
        for b, W in enumerate(more.network.weights, 1)
    ]
    assert distance(more, project) < distance(nnviz.with_weights(more, plain), project) / 2
    fewer = surgery.remove_layer(more, position)
    assert text(fewer) == hidden
    assert distance(fewer, more) < 0.1


@pytest.mark.parametrize(("hidden", "atol"), [("6:identity", 1e-5), ("6:tanh", 0.01)])
def test_a_dense_layer_put_before_layer_normalization_keeps_the_function(hidden, atol):
    project = trained_with(f"{hidden},layernorm:relu")
    assert_same_function(surgery.insert_layer(project, 2), project, atol)


def test_layer_normalization_follows_the_neurons_before_it_and_needs_two():
    project = trained_with("3:relu,layernorm")
    W = project.network.weights[1]
    assert_array_equal(surgery.add_neuron(project, 1).network.weights[1], np.c_[W, [0, 1]])
    fewer = surgery.remove_neuron(project, 1, 2)
    assert_array_equal(fewer.network.weights[1], W[:, [0, 2]])
    with pytest.raises(InputError, match="needs at least two"):
        surgery.remove_neuron(fewer, 1, 1)


def test_one_normalization_takes_over_the_scales_of_the_other():
    project = trained_with("5:identity,layernorm:relu")
    swapped = surgery.set_layer(project, 2, nnviz.BatchNorm("relu"))
    z = project.network.signals(project.data.train.x).z[0]
    assert_allclose(swapped.network.statistics[1], [z.mean(axis=0), z.var(axis=0)], atol=1e-4)
    assert_same_function(surgery.set_layer(swapped, 2, nnviz.LayerNorm("relu")), project)


def test_a_first_layer_normalization_stays_for_gray_pictures_but_not_for_a_single_input():
    project = Project.create(load_data("xor"), read_layers("layernorm,4:elu"))
    assert edits.set_data(project, small_pictures()).architecture.shapes[0] == (2, 144)
    narrow = edits.set_data(project, load_data("wave"))
    assert text(narrow) == "4:elu"
    assert "needs at least two" in narrow.note
