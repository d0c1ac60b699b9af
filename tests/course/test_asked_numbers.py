"""A question can ask for the numbers of a network with any kind of layer."""

import numpy as np
import pytest

import nnviz
from nnviz.course.questions import value_of
from nnviz.course.records import Quantity
from nnviz.document import edits
from nnviz.document.layer_text import read_layers
from nnviz.errors import InputError


def digits(*layers):
    return nnviz.Project.create(nnviz.load_data("mnist"), layers)


def maps():
    return digits(nnviz.Conv(2, 3, activation="tanh"), nnviz.MaxPool(2), nnviz.Dropout(0.5))


def test_a_pixel_of_a_map_is_its_patch_times_the_kernel():
    project = maps()
    side = project.architecture.output_shapes[0][0]
    x = project.preprocessing.inputs(project.data.train.rows(slice(1))).reshape(side, side)
    layer, row = project.architecture.layers[0], side // 2
    patch = np.pad(x, layer.window.padding)[row : row + 3, row : row + 3]
    kernel = [value_of(Quantity("weight", 1, 2, source), project) for source in range(10)]
    z = kernel[0] + patch.ravel() @ kernel[1:]
    neuron = (row * project.architecture.output_shapes[1][1] + row) * 2 + 2
    assert value_of(Quantity("z", 1, neuron), project) == pytest.approx(z, abs=1e-5)
    assert value_of(Quantity("a", 1, neuron), project) == pytest.approx(np.tanh(z), abs=1e-5)


def test_a_filters_gradient_is_the_slope_of_the_loss_and_its_biases_the_sum_of_its_deltas():
    project = digits(nnviz.Conv(1, 3, stride=3, activation="tanh"), nnviz.Dropout(0.5))

    def loss(shift):
        weights = [W.copy() for W in project.network.weights]
        weights[0][0, 0] += shift
        return value_of(Quantity("loss"), edits.with_weights(project, weights))

    gradient = value_of(Quantity("gradient"), project)
    assert gradient == pytest.approx((loss(0.01) - loss(-0.01)) / 0.02, rel=0.01)
    pixels = range(1, project.architecture.widths[1] + 1)
    deltas = [value_of(Quantity("delta", 1, each), project) for each in pixels]
    assert sum(deltas) == pytest.approx(gradient, abs=1e-4)


def test_a_number_that_does_not_exist_is_refused():
    with pytest.raises(InputError, match="Layer 2 has no weights"):
        value_of(Quantity("weight", 2), maps())
    project = nnviz.Project.create(nnviz.load_data("circle"), read_layers("3:tanh,batchnorm"))
    assert value_of(Quantity("weight", 2, 3, 1), project) == 1
    with pytest.raises(InputError, match="depends on the whole batch"):
        value_of(Quantity("z"), project)
