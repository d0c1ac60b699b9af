from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnviz import Add, Architecture, AvgPool, InputError, Layer, MaxPool, Network
from nnviz.document.layer_text import layers_text, read_layers
from nnviz.engine import budget
from nnviz.engine.layers import by_picture, winograd
from nnviz.engine.propagation import Propagation
from nnviz.engine.trainer import Checkpoint
from tests.engine.oracle import InTorch, random_network_with_skips
from tests.engine.test_layers import SETTINGS, Points, stepped


def stack(inputs, text):
    return Architecture(inputs, read_layers(text))


def test_the_random_networks_have_what_the_comparisons_are_about():
    networks = [random_network_with_skips(seed).architecture for seed in range(60)]
    shortcuts = [each for network in networks for each in network.shortcuts.values()]
    assert sum(any(each.is_skipped(b) for _, b in each.skips) for each in networks) > 10
    assert sum(each.stride > 1 for each in shortcuts) > 10
    assert sum(not each.projects for each in shortcuts) > 10
    assert sum(not each.source for each in shortcuts) > 10
    windows = [e.window for n in networks for e in n.layers if isinstance(e, MaxPool | AvgPool)]
    assert sum(each.padding and each.stride < each.size for each in windows) > 10


@pytest.mark.parametrize(("count", "training"), [(1, False), (5, True), (12, False), (12, True)])
def test_values_and_gradients_are_those_of_pytorch(torch, monkeypatch, count, training):
    monkeypatch.setattr(by_picture, "FEWEST_PIXELS", 20)
    monkeypatch.setattr(by_picture, "BAND", 1)
    for seed in range(60):
        network = random_network_with_skips(seed)
        points, peer = Points(network, count), InTorch(torch, network)
        trace = network.trace(points.x, points.classes, "cross_entropy", training=training)
        z = peer.forward(points.x, training, trace.kept)
        torch.nn.functional.cross_entropy(z, torch.tensor(points.classes)).backward()
        for a, expected in zip(trace.a, peer.a, strict=True):
            assert_allclose(a, expected, 0, 1e-10)
        for gradient, W in zip(trace.gradients, peer.weights, strict=True):
            assert_allclose(gradient, W.grad if W.numel() else np.empty((0, 0)), 0, 1e-9)
        if not training:
            assert_allclose(network(points.x), z.softmax(1).detach(), 0, 1e-10)
            run, by_input = Propagation(network.architecture, count, float), np.empty_like(points.x)
            f = run.forward(network.weights, network.statistics, points.x)
            run.backward(network.weights, f - np.eye(3)[points.classes], count, (), by_input)
            assert_allclose(by_input, peer.x.grad, 0, 1e-9)


def assert_a_step_takes_the_traced_gradient(network, points):
    trace = network.trace(points.x, points.classes, "cross_entropy", training=True, seed=7)
    after = stepped(Checkpoint(network), points).network
    for old, new, gradient in zip(network.weights, after.weights, trace.gradients, strict=True):
        assert_allclose(old - new, gradient, 0, 1e-10)


@pytest.mark.parametrize("costly", [0, budget.COSTLY])
def test_training_takes_the_same_gradients(monkeypatch, costly):
    monkeypatch.setattr(budget, "COSTLY", costly)
    for network in map(random_network_with_skips, range(40)):
        assert_a_step_takes_the_traced_gradient(network, Points(network))


@pytest.mark.parametrize(
    "text", ["64:tanh,add:1", "conv:2:3:relu,maxpool:2,add:1", "conv:2:3:identity,batchnorm,add:1"]
)
def test_a_skip_can_read_what_quick_passes_would_leave_out(text):
    layers = [*read_layers(text), Layer(3, "identity")]
    network = Network.initialize(Architecture((6, 6, 1), layers, softmax=True))
    points = Points(network)
    points.is_sparse, points.x[:, ::3] = True, 0
    assert_a_step_takes_the_traced_gradient(network, points)
    assert_allclose(network(points.x), network.signals(points.x).output, 0, 1e-12)


@pytest.mark.parametrize("padding", [0, 1, 2])
def test_wide_convolutions_with_normalization_give_what_pytorch_does(torch, padding):
    text = f"conv:33:3:identity:padding={padding},batchnorm:silu,3:identity"
    architecture, random = stack((14, 17, 32), text), np.random.default_rng(0)
    weights = [random.normal(0, 0.1, shape) for shape in architecture.shapes]
    statistics = [random.uniform(0.5, 2, each.shape) for each in architecture.starting_statistics]
    network = Network(architecture, weights, statistics)
    x = Points(network, 2).x
    assert winograd.pays(architecture.layers[0].window, *architecture.output_shapes[:2])
    assert_allclose(network(x), InTorch(torch, network).forward(x).detach(), 0, 1e-10)


def test_a_projection_by_hand():
    network = Network(stack((3, 3, 1), "maxpool:3:stride=2:padding=1,add:1"), [[], [[100], [10]]])
    assert network(-np.arange(1, 10)).tolist() == [[89, 68, 26, 5]]


def test_skips_are_listed_with_their_sources():
    architecture = stack(2, "4:relu,4:relu,add:1,4:relu,add:4,1:identity")
    assert architecture.skips == ((1, 3), (0, 5))
    assert (architecture.shapes[2], architecture.shapes[4]) == ((0, 0), (3, 4))
    assert [b for b in range(7) if not architecture.is_skipped(b)] == [0, 5, 6]
    assert architecture.up_to(4).skips == ((1, 3),)


@pytest.mark.parametrize(
    ("inputs", "text", "message"),
    [
        (2, "4:relu,add:2", "jump over 2 layers, but the network has only 1 layer before it"),
        (2, "4:relu,4:relu,add:2,4:relu,add:3", "layer 1 to layer 5 would cross the one from the"),
        ((8, 8), "conv:2:3:relu,add:1", "add 8 × 8 × 1 values to 6 × 6 × 2.*padding"),
        ((8, 8), "maxpool:3:padding=2", "at most half"),
        ((8, 8), "maxpool:3:stride=0", "The stride"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_reason(inputs, text, message):
    with pytest.raises(InputError, match=message):
        stack(inputs, text)


def test_the_new_settings_are_spelled_as_they_are_read():
    text = "maxpool:3:stride=2:padding=1,avgpool:2,add:2,add:2:relu"
    assert read_layers(text) == [MaxPool(3, 2, 1), AvgPool(2, 2), Add(2), Add(2, "relu")]
    assert layers_text(read_layers(text)) == text


@pytest.mark.parametrize(
    "block", ["32:relu,32:identity,add:2:relu", "32:relu,32:identity,batchnorm,add:3"]
)
def test_the_starting_weights_keep_the_signal_through_many_skips(block):
    architecture = stack(32, ",".join([block] * 25))
    x = np.random.default_rng(0).normal(size=(200, 32))
    output = Network.initialize(architecture).signals(x, calibrated=True).output
    assert 0.3 < output.std() < 3


def test_a_frozen_convolution_and_its_pooling_can_lie_inside_a_skip():
    layers = read_layers("conv:2:3:relu:padding=1,maxpool:2,add:2,3:identity")
    network = Network.initialize(Architecture((6, 6, 1), layers, softmax=True))
    points = Points(network)
    after = stepped(Checkpoint(network), points, 1, replace(SETTINGS, frozen=2)).network
    gradients = network.trace(points.x, points.classes, "cross_entropy").gradients
    assert_allclose(after.weights[0], network.weights[0], 0, 0)
    assert_allclose(network.weights[2] - after.weights[2], gradients[2], 0, 1e-12)


def test_the_slope_by_an_a_includes_the_skip_that_reads_it():
    network = Network(stack(1, "1:relu,1:identity,add:1"), [[[0], [-1]], [[0], [3]], []])
    run = Propagation(network.architecture, 1, float)
    run.forward(network.weights, network.statistics, np.ones((1, 1)))
    run.backward(network.weights, np.ones((1, 1)), 1, ())
    assert run.slope_by_a(network.weights, 1).item() == 3 + 1


def test_fifty_dense_layers_fit_with_normalization_and_a_skip_around_each():
    assert len(stack(2, ",".join(["64:identity,batchnorm:relu,add:2"] * 50)).skips) == 50
