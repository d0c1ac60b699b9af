import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import InputError, Layer, Project, load_data
from nnviz.document import edits, surgery
from tests.small_pictures import fresh_with

every_activation = pytest.mark.parametrize(
    "activation", ["identity", "sigmoid", "tanh", "relu", "leaky_relu", "silu", "sine"]
)


def trained_blobs(activation, **options):
    hidden = [Layer(5, activation), Layer(4, activation)]
    return nnviz.train(Project.create(load_data("blobs"), hidden, **options), 5)


@every_activation
@pytest.mark.parametrize("layer", [1, 2])
def test_a_new_neuron_leaves_the_function_unchanged_and_then_learns(activation, layer):
    project = trained_blobs(activation)
    wider, x = surgery.add_neuron(project, layer), project.data.test.x
    assert wider.architecture.widths == [(2, 6, 4, 3), (2, 5, 5, 3)][layer - 1]
    assert_allclose(wider.network(x), project.network(x), atol=1e-12)
    later = nnviz.train(wider, 3).network
    assert later.weights[layer][-1].any()
    assert (later.weights[layer - 1][:, -1] != wider.network.weights[layer - 1][:, -1]).any()


def test_neurons_added_one_after_another_differ(trained_xor):
    W = surgery.add_neuron(surgery.add_neuron(trained_xor, 1), 1).network.weights[0]
    assert not np.allclose(W[:, -1], W[:, -2])


def test_narrowing_keeps_the_first_neurons(trained_xor):
    W1, W2 = trained_xor.network.weights
    narrow = surgery.set_width(trained_xor, 1, 3)
    assert_array_equal(narrow.network.weights[0], W1[:, :3])
    assert_array_equal(narrow.network.weights[1], W2[:4])
    assert nnviz.train(narrow, 1).epoch == 31


@every_activation
@pytest.mark.parametrize("position", [1, 2, 3])
def test_a_new_layer_is_near_the_identity(activation, position):
    project = trained_blobs(activation)
    deeper, x = surgery.insert_layer(project, position), project.data.train.x
    assert [layer.activation for layer in deeper.architecture.layers[:-1]] == [activation] * 3
    assert_allclose(deeper.network(x), project.network(x), atol=0.03)


def test_a_new_layer_behind_784_inputs_stays_narrow_and_keeps_the_function():
    project = edits.set_weights(nnviz.load("mnist"), 1, 0, 0.1)
    deeper, x = surgery.insert_layer(project, 1), project.data.train.rows(slice(100))
    assert deeper.architecture.widths == (784, 200, 200, 10)
    assert_allclose(deeper.network(x), project.network(x), atol=1e-4)


def test_a_new_activation_keeps_the_weights(trained_xor):
    changed = surgery.set_activation(trained_xor, 1, "sine")
    assert changed.architecture.layers[0] == Layer(8, "sine")
    assert_array_equal(changed.network.theta, trained_xor.network.theta)


def test_the_loss_follows_whether_the_output_is_a_probability():
    plain = surgery.set_activation(nnviz.load("blobs"), 2, "tanh")
    assert (plain.architecture.softmax, plain.settings.loss) == (False, "squared")
    assert surgery.set_softmax(plain, True).settings.loss == "cross_entropy"


@pytest.mark.parametrize(
    ("edit", "arguments", "cause"),
    [
        (surgery.add_neuron, [0], "2 inputs"),
        (surgery.add_neuron, [2], "1 output"),
        (surgery.set_width, [1, 0], "width"),
        (surgery.set_width, [1, -2], "width"),
        (surgery.set_activation, [1, "rleu"], "no activation"),
        (surgery.set_softmax, [True], "two outputs"),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused_with_the_reason(
    trained_xor, edit, arguments, cause
):
    with pytest.raises(InputError, match=cause):
        edit(trained_xor, *arguments)


def test_removing_a_neuron_keeps_every_other_weight_and_moment():
    project = trained_blobs("tanh")
    narrow = surgery.remove_neuron(project, 1, 3)
    before, after = ([each.network.theta, *each.checkpoint.moments] for each in (project, narrow))
    assert (len(after), narrow.checkpoint.updates) == (3, project.checkpoint.updates)
    for old, new in zip(before, after, strict=True):
        W1, W2, W3 = project.architecture.matrices(old)
        kept = np.delete(W1, 2, axis=1), np.delete(W2, 3, axis=0), W3
        assert_array_equal(new, np.concatenate([W.ravel() for W in kept]))


@pytest.mark.parametrize("layer", [1, 2])
def test_removing_an_identity_layer_keeps_the_function(layer):
    project = surgery.set_activation(trained_blobs("tanh"), layer, "identity")
    shallow, x = surgery.remove_layer(project, layer), project.data.test.x
    assert shallow.architecture.widths == [(2, 4, 3), (2, 5, 3)][layer - 1]
    assert_allclose(shallow.network(x), project.network(x), atol=1e-5)


def test_a_moved_layer_takes_its_activation_along_and_spares_the_layers_before():
    hidden = [Layer(6, "tanh"), Layer(5, "relu"), Layer(4, "sine")]
    project = nnviz.train(Project.create(load_data("blobs"), hidden), 20)
    moved = surgery.move_layer(project, 2, 3)
    assert moved.architecture.layers[:-1] == (hidden[0], hidden[2], hidden[1])
    assert_array_equal(moved.network.weights[0], project.network.weights[0])
    assert nnviz.evaluate(moved).test.accuracy > nnviz.evaluate(project).test.accuracy - 0.05


@pytest.mark.parametrize("arguments", [(1, 2), (2, 1), (1, 0)])
def test_the_input_and_the_output_stay_put(trained_xor, arguments):
    with pytest.raises(InputError, match="Only hidden layers"):
        surgery.move_layer(trained_xor, *arguments)


@pytest.mark.parametrize(
    ("widths", "edit", "arguments", "limit"),
    [
        ([2] * 199, surgery.insert_layer, [1], "200"),
        ([4096], surgery.add_neuron, [1], "4,096"),
        ([4096, 1, 4096, 1, 4096], surgery.set_width, [2, 4096], "20,000,000"),
    ],
)
def test_an_edit_past_a_limit_is_refused_before_allocating(widths, edit, arguments, limit):
    project = Project.create(load_data("xor"), [Layer(width, "relu") for width in widths])
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=limit):
            edit(project, *arguments)
        assert tracemalloc.get_traced_memory()[1] < 200_000
    finally:
        tracemalloc.stop()


def test_training_on_after_a_new_layer_keeps_what_was_learned():
    project = surgery.insert_layer(nnviz.train(nnviz.load("spiral"), 800), 3)
    assert nnviz.train(project, 50).history.points[-50:, 1].max() < 0.05


def test_pictures_get_no_polynomial_features():
    with pytest.raises(InputError, match="Pictures can't have them"):
        surgery.set_degree(fresh_with("4:relu", (3, 3)), 2)
