"""A kind of layer that the engine has never met works without a change to it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz import Architecture, Layer, Network
from nnviz.engine.budget import chunk_size
from tests.engine.repeat import Repeat


def test_it_trains_with_a_penalty_as_it_does_in_pytorch(torch):
    settings = {"optimizer": "sgd", "learning_rate": 0.1, "batch_size": "all", "l2": 0.05}
    project = nnviz.Project.create(
        nnviz.load_data("wave"), [Layer(3, "tanh"), Repeat(2)], **settings
    )
    assert project.architecture.shapes == ((2, 3), (0, 0), (7, 1))
    x, y = map(
        torch.tensor, project.prepared(project.data.train).take(np.arange(len(project.data.train)))
    )
    W, _, V = (torch.tensor(each, requires_grad=True) for each in project.network.weights)
    optimizer = torch.optim.SGD([W, V], 0.1)
    for _ in range(5):
        optimizer.zero_grad()
        f = torch.tanh(x @ W[1:] + W[0]).tile(2) @ V[1:] + V[0]
        ((f - y).square().mean() + 0.05 * (W[1:].square().sum() + V[1:].square().sum())).backward()
        optimizer.step()
    trained = nnviz.train(project, 5).network.weights
    assert_allclose(trained[0], W.detach(), atol=1e-6)
    assert_allclose(trained[2], V.detach(), atol=1e-6)


def test_many_activations_make_the_chunks_small_however_few_the_parameters():
    architecture = Architecture(2, [Layer(4, "tanh"), Repeat(2**20)])
    assert (architecture.parameters, architecture.cost) == (12, 12)
    assert chunk_size(architecture) * architecture.outputs <= 2**26


def test_a_layer_without_weights_has_none_of_any_size():
    network = Network.initialize(Architecture(2, [Layer(4, "tanh"), Repeat(2)]))
    assert network.sizes == [pytest.approx(np.sqrt(np.mean(network.weights[0] ** 2))), 0]
