from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nnviz import (
    Architecture,
    AvgPool,
    BatchNorm,
    Conv,
    Dropout,
    InputError,
    Layer,
    MaxPool,
    Network,
)
from nnviz.engine import budget
from nnviz.engine.gradient_check import finite_difference
from nnviz.engine.layers import convolution
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import BatchOrder, Checkpoint, Trainer, check_batches
from tests.engine.oracle import InTorch, random_network

SETTINGS = Settings(loss="cross_entropy", optimizer="sgd", learning_rate=1, batch_size=None, seed=7)


class Points:
    is_sparse = False

    def __init__(self, network, count=6):
        random = np.random.default_rng(0)
        self.x = random.normal(size=(count, network.architecture.widths[0]))
        self.classes = random.integers(3, size=count)

    def __len__(self):
        return len(self.x)

    def in_step(self, rows, *position):
        return self.take(rows)

    def in_epoch(self, epoch):
        return self

    def take(self, rows):
        return self.x[rows], np.eye(3)[self.classes[rows]]


def stepped(start, points, steps=1, settings=SETTINGS):
    trainer = Trainer(start, settings, points)
    for _ in range(steps):
        trainer.step()
    return trainer.checkpoint()


@pytest.mark.parametrize("training", [False, True])
def test_values_and_gradients_of_random_networks_are_those_of_pytorch(torch, training):
    for seed in range(120):
        network = random_network(seed)
        points, peer = Points(network), InTorch(torch, network)
        trace = network.trace(points.x, points.classes, "cross_entropy", training=training)
        z = peer.forward(points.x, training, trace.kept)
        loss = torch.nn.functional.cross_entropy(z, torch.tensor(points.classes))
        loss.backward()
        assert trace.loss == pytest.approx(loss.item(), abs=1e-10)
        for a, expected in zip(trace.a, peer.a, strict=True):
            assert_allclose(a, expected, 0, 1e-10)
        for gradient, W in zip(trace.gradients, peer.weights, strict=True):
            assert_allclose(gradient, W.grad if W.numel() else np.empty((0, 0)), 0, 1e-9)


@pytest.mark.parametrize("tile", [1, 600, convolution.TILE])
def test_the_quick_passes_give_what_the_plain_ones_do(monkeypatch, tile):
    for seed in range(60):
        network = random_network(seed)
        points = Points(network)
        trace = network.trace(points.x, points.classes, "cross_entropy", training=True, seed=7)
        output = network.signals(points.x).output
        with monkeypatch.context() as patch:
            patch.setattr(convolution, "TILE", tile)
            assert_allclose(network(points.x), output, 0, 1e-12)
            after = stepped(Checkpoint(network), points).network
        for old, new, gradient in zip(network.weights, after.weights, trace.gradients, strict=True):
            assert_allclose(old - new, gradient, 0, 1e-10)


def test_running_statistics_move_as_in_pytorch(torch):
    layers = [Conv(2, 3, "tanh"), BatchNorm("relu"), Layer(4, "identity"), BatchNorm()]
    architecture = Architecture((6, 6, 3), [*layers, Layer(3, "identity")], softmax=True)
    network = Network.initialize(architecture)
    points, peer = Points(network), InTorch(torch, network)
    peer.forward(points.x, training=True)
    after = stepped(Checkpoint(network), points).network
    for found, expected in zip(after.statistics, peer.statistics, strict=True):
        assert_allclose(found, expected, 0, 1e-12)
    assert_array_equal(network.statistics[1], [[0, 0], [1, 1]])
    assert_array_equal(network.weights[1], [[0, 0], [1, 1]])


def test_a_convolution_by_hand():
    architecture = Architecture((3, 3, 1), [Conv(1, 2, "identity")])
    network = Network(architecture, [[[10], [1], [2], [3], [4]]])
    assert network(np.arange(1, 10)).tolist() == [[47, 57, 77, 87]]


def test_of_tied_maxima_only_the_first_gets_the_gradient():
    architecture = Architecture((2, 3, 1), [Dropout(0), MaxPool(2)])
    trace = Network(architecture, [[], []]).trace([0, 5, 9, 5, 5, 9], [4])
    assert trace.delta[0].tolist() == [[0, 2, 0, 0, 0, 0]]


def test_dropout_drops_its_share_in_training_alone_and_scales_up_the_rest():
    network, x = Network.initialize(Architecture(1000, [Dropout(0.2)])), np.ones((20, 1000))
    assert_array_equal(network(x), x)
    assert_array_equal(network.trace(x, x).a[0], x)
    a = network.trace(x, x, training=True).a[0]
    assert set(a.ravel()) == {0, 1.25}
    assert (a == 0).mean() == pytest.approx(0.2, abs=0.01)
    assert_array_equal(network.trace(x, x, training=True).a[0], a)
    for other in ({"seed": 1}, {"step": 1}):
        assert (network.trace(x, x, training=True, **other).a[0] != a).any()


def test_masks_do_not_depend_on_how_a_batch_is_cut_up(monkeypatch):
    layers = [Layer(5, "tanh"), Dropout(0.5), Layer(3, "identity")]
    network = Network.initialize(Architecture(4, layers, softmax=True))
    points = Points(network, 10)
    whole = stepped(Checkpoint(network), points, 2)
    monkeypatch.setattr(budget, "MOST_VALUES", 3 * 13)
    assert budget.chunk_size(network.architecture) == 3
    assert_allclose(stepped(Checkpoint(network), points, 2).network.theta, whole.network.theta)


def test_training_that_is_resumed_goes_on_exactly():
    layers = [Conv(3, 3, "relu"), MaxPool(2), BatchNorm(), Dropout(0.5), Layer(3, "identity")]
    network = Network.initialize(Architecture((8, 8, 1), layers, softmax=True)).astype(np.float32)
    settings = replace(SETTINGS, optimizer="adam", learning_rate=0.01, batch_size=4)
    start, points = Checkpoint(network), Points(network, 9)
    whole = stepped(start, points, 7, settings).network
    resumed = stepped(stepped(start, points, 3, settings), points, 4, settings).network
    assert_array_equal(resumed.theta, whole.theta)
    assert_array_equal(resumed.statistics[2], whole.statistics[2])


def test_a_penalty_leaves_scale_and_shift_alone():
    layers = [Conv(2, 3, "tanh"), BatchNorm(), Layer(3, "identity")]
    start = Checkpoint(Network.initialize(Architecture((4, 4, 1), layers, softmax=True)))
    plain, penalized = (
        stepped(start, Points(start.network), 1, replace(SETTINGS, l2=l2)).network.weights
        for l2 in (0, 0.1)
    )
    assert_array_equal(penalized[1], plain[1])
    assert_allclose(plain[0] - penalized[0], 0.2 * start.network.weights[0], atol=1e-15)


def test_the_gradient_check_uses_the_masks_of_its_step():
    layers = [Conv(2, 2, "tanh"), Dropout(0.5), BatchNorm(), Layer(3, "identity")]
    network = Network.initialize(Architecture((3, 3, 1), layers, softmax=True))
    x, y = Points(network).take(np.arange(6))
    trace = network.trace(x, y, "cross_entropy", training=True, seed=3, step=5)
    check = finite_difference(network, x, y, "cross_entropy", 1, (2, 1), training=(3, 5))
    assert check.slope == pytest.approx(trace.gradients[0][2, 1], rel=1e-6)


def test_a_point_is_never_normalized_alone():
    architecture = Architecture(2, [BatchNorm(), Layer(1, "identity")])
    order, seen, sizes = BatchOrder(9, replace(SETTINGS, batch_size=4), architecture), 0, []
    while seen < 18:
        rows, seen = order.batch(seen)
        sizes.append(len(rows))
    assert sizes == [4, 5, 4, 5]
    rows, seen = order.batch(8)  # As when the layer was added just before the last point.
    assert (len(rows), seen) == (2, 9)
    with pytest.raises(InputError, match="batch of one"):
        check_batches(architecture, replace(SETTINGS, batch_size=1), 9)
    with pytest.raises(InputError, match="batch of one"):
        Network.initialize(architecture).trace([1, 2], [0], training=True)


def test_a_batch_too_large_to_normalize_is_refused():
    architecture = Architecture((28, 28, 1), [Conv(32, 3, "identity"), BatchNorm()])
    check_batches(architecture, replace(SETTINGS, batch_size=1024), 60_000)
    with pytest.raises(InputError, match="batch size of at most 1,551"):
        check_batches(architecture, SETTINGS, 60_000)


def test_shapes_and_parameters_are_those_that_keras_lists():
    layers = [Conv(32, 3, "relu"), MaxPool(2), Conv(64, 3, "relu"), MaxPool(2), Dropout(0.5)]
    architecture = Architecture((28, 28), [*layers, Layer(10, "identity")])
    assert architecture.parameters == 34_826
    assert architecture.output_shapes[:5] == (
        (28, 28, 1),
        (26, 26, 32),
        (13, 13, 32),
        (11, 11, 64),
        (5, 5, 64),
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Architecture((4, 6, 1), [Conv(1, 5, "relu")]), "5 × 5 .* larger than the 4 × 6"),
        (lambda: Architecture((4, 4, 1), [MaxPool(2), AvgPool(3)]), "Layer 2 .* the 2 × 2"),
        (lambda: Architecture(4, [Conv(1, 1, "relu")]), "list of 4 numbers.* table"),
        (lambda: Architecture((4, 4, 1), [Layer(4, "relu"), MaxPool(2)]), "follow a dense"),
        (lambda: Architecture((28, 28, 1), [Conv(1024, 3, "relu")] * 2), "multiplications"),
        (lambda: Architecture((110, 110, 1), [Conv(1000, 1, "relu")]), "12,100,000 values"),
        (lambda: Architecture((1, 2, 3, 4), [Dropout(0)]), "rows, columns and channels"),
        (lambda: Architecture((0, 2, 3), [Dropout(0)]), "at least 1"),
        (lambda: Conv(0, 3, "relu"), "filters"),
        (lambda: Conv(1, 3, "relu", stride=0), "stride"),
        (lambda: Conv(1, 3, "relu", padding=-1), "padding"),
        (lambda: MaxPool(1.5), "whole number"),
        (lambda: Dropout(1), "less than 1"),
        (lambda: Dropout(float("nan")), "less than 1"),
        (lambda: BatchNorm("soft"), "no activation"),
        (lambda: Network(Architecture(1, [Dropout(0)]), [[[1]]]), "has none"),
        (lambda: Network(Architecture(1, [BatchNorm()]), [[[0], [1]]], [[[0], [-1]]]), "negative"),
    ],
)
def test_what_cannot_be_is_refused_with_its_reason(make, message):
    with pytest.raises(InputError, match=message):
        make()
