import pickle
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nnviz import (
    Add,
    Architecture,
    Attention,
    BatchNorm,
    Context,
    Conv,
    Dropout,
    Embedding,
    InputError,
    Layer,
    LayerNorm,
    Network,
    Position,
    Recurrent,
    Tokens,
)
from nnviz.engine import budget
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.frozen import Base
from nnviz.engine.layers.kind import Positions
from nnviz.engine.propagation import Propagation, Propagations
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint, Trainer
from tests.engine.rows import Rows

COUNT, LENGTH = 7, 6
BLOCK = [
    *(LayerNorm(), Attention(2), Dropout(0.2), Add(3)),
    *(LayerNorm(), Layer(16, "relu"), Layer(4, "identity"), Add(3)),
]
EVERY_KIND = [Embedding(4), Position(), *BLOCK, Context(2), Recurrent(5)]
each_seed = pytest.mark.parametrize("seed", range(30))


def stack(hidden, length=LENGTH):
    return Architecture(Tokens(COUNT, length), [*hidden, Layer(COUNT, "identity")], softmax=True)


def with_random_weights(architecture, seed=0):
    random = np.random.default_rng(seed)
    return Network(architecture, [random.normal(0, 0.5, shape) for shape in architecture.shapes])


def random_stack(seed):
    random = np.random.default_rng(seed)

    def pick(*options):
        return options[random.integers(len(options))]

    def layers(depth):
        h = pick(*ACTIVATIONS)
        if depth and not pick(0, 1, 2):
            inner = layers(depth - 1) + layers(depth - 1)
            return [*inner, Add(len(inner), h)]
        along = Position(), Context(pick(1, 2, 8)), Recurrent(pick(3, 4), h)
        alike = Layer(pick(4, 6), h), LayerNorm(h), Dropout(0.3)
        return [pick(*along, *alike, Attention(pick(1, 2)), Attention(pick(2, 3, 4)))]

    while True:
        hidden = [Embedding(pick(4, 6)), *(layer for _ in range(4) for layer in layers(2))]
        last = pick(Layer, Layer, Recurrent)(COUNT, "identity")
        with suppress(InputError):
            architecture = Architecture(Tokens(COUNT, pick(1, 3, 6)), [*hidden, last], True)
            return with_random_weights(architecture, seed)


def lines(count, length=LENGTH, longest=LENGTH):
    random = np.random.default_rng(1)
    x, y = random.integers(COUNT, size=(2, count, length))
    y[np.arange(length) >= random.integers(1, longest + 1, (count, 1))] = -1
    y[0, 0] = -1
    return Rows(x, y)


def settings(**changes):
    usual = {"optimizer": "sgd", "learning_rate": 1, "batch_size": None, "seed": 3}
    return Settings(loss="cross_entropy", **usual | changes)


def trained(start, points, steps, frozen_outputs=None, **changes):
    trainer = Trainer(start, settings(**changes), points, frozen_outputs=frozen_outputs)
    losses = [trainer.step(with_loss=True) for _ in range(steps)]
    return trainer.checkpoint(), losses


def in_torch(torch, architecture, weights, x, kept):
    """Each z and a, with the axes point, position and width."""
    F, zs, values = torch.nn.functional, [], [torch.tensor(x)]
    for layer, W, mask in zip(architecture.layers, weights, kept, strict=True):
        a, code = values[-1], ACTIVATIONS[layer.activation].torch

        def h(z, code=code):
            return eval(code, {"torch": torch, "nn": torch.nn, "z": z})

        match layer:
            case Embedding():
                z = F.embedding(a, W)
            case Position():
                z = a + W
            case Context(size):
                z = F.pad(a, (0, 0, size - 1, 0)).unfold(1, size, 1).mT.flatten(2)
            case Recurrent(width):
                steps, state = [], a.new_zeros(len(a), width)
                for vector in a.unbind(1):
                    steps.append(F.linear(torch.cat([vector, state], 1), W[1:].T, W[0]))
                    state = h(steps[-1])
                z = torch.stack(steps, 1)
            case Attention(heads):
                inner, outer = W.split(3 * a.shape[-1], 1)
                qkv = F.linear(a, inner[1:].T, inner[0]).unflatten(2, (3, heads, -1))
                means = F.scaled_dot_product_attention(*qkv.permute(2, 0, 3, 1, 4), is_causal=True)
                z = F.linear(means.transpose(1, 2).flatten(2), outer[1:].T, outer[0])
            case Layer():
                z = F.linear(a, W[1:].T, W[0])
            case LayerNorm():
                z = F.layer_norm(a, W.shape[1:], W[1], W[0])
            case Dropout(rate):
                z = a * torch.tensor(mask).reshape(a.shape) / (1 - rate)
            case Add(span):
                skipped = values[-1 - span]
                z = a + (F.linear(skipped, W[1:].T, W[0]) if W.numel() else skipped)
        zs.append(z)
        values.append(h(z))
    return zs, values[1:]


@each_seed
def test_a_random_stack_has_the_values_and_gradients_of_pytorch(seed, torch):
    network = random_stack(seed)
    points = lines(3, network.architecture.inputs.length)
    trace = network.trace(points.x, points.y, "cross_entropy", training=True)
    weights = [torch.tensor(W, requires_grad=True) for W in network.weights]
    z, a = in_torch(torch, network.architecture, weights, points.x, trace.kept)
    y = torch.tensor(points.y)
    loss = torch.nn.functional.cross_entropy(z[-1].mT, y, ignore_index=-1)
    gradients = torch.autograd.grad(loss, weights, materialize_grads=True)
    found = [*trace.z, *trace.a, trace.output, *trace.gradients, np.array(trace.loss)]
    rows = [each.flatten(1) for each in (*z, *a, z[-1].softmax(2))]
    for own, expected in zip(found, [*rows, *gradients, loss], strict=True):
        assert_allclose(own, expected.detach().numpy(), rtol=0, atol=1e-8, strict=True)


@each_seed
def test_no_position_depends_on_a_later_one_or_on_another_point(seed):
    network = random_stack(seed)
    length = network.architecture.inputs.length
    x = lines(3, length).x
    whole = network(x)
    for known in range(1, length + 1):
        other = (x + 1) % COUNT
        other[0, :known] = x[0, :known]
        assert_array_equal(network(other)[0, : known * COUNT], whole[0, : known * COUNT])
        assert_allclose(network(x[:, :known]), whole[:, : known * COUNT], atol=1e-10)
        assert_allclose(network.signals(x[:, :known]).output, whole[:, : known * COUNT], atol=1e-10)


@pytest.mark.parametrize("count", [5, 4200], ids=["whole", "in-chunks"])
def test_a_step_on_lines_that_are_cut_short_descends_the_mean_over_all_scored_tokens(count):
    network, points = with_random_weights(stack(EVERY_KIND)), lines(count, longest=4)
    assert (count > budget.chunk_size(network.architecture)) == (count > 5)
    trace = network.trace(points.x, points.y, "cross_entropy", training=True, seed=3)
    end, (loss,) = trained(Checkpoint(network), points, 1)
    assert loss == pytest.approx(trace.loss)
    for old, new, gradient in zip(
        network.weights, end.network.weights, trace.gradients, strict=True
    ):
        assert_allclose(old - new, gradient, atol=1e-10)


def test_a_run_repeats_exactly_from_any_checkpoint():
    start = Checkpoint(Network.initialize(stack(EVERY_KIND)).astype(np.float32))
    adam, points = {"optimizer": "adam", "learning_rate": 0.01, "batch_size": 2}, lines(21)
    whole, _ = trained(start, points, 30, **adam)
    resumed, _ = trained(trained(start, points, 13, **adam)[0], points, 17, **adam)
    assert_array_equal(resumed.network.theta, whole.network.theta)
    assert whole.network(points.x).dtype == np.float32


@pytest.mark.parametrize("remembered", [False, True])
@pytest.mark.parametrize("frozen", [1, 4, 6, 12])
def test_frozen_layers_stay_and_the_others_learn(frozen, remembered):
    network, points = with_random_weights(stack(EVERY_KIND)), lines(5, longest=4)
    trace = network.trace(points.x, points.y, "cross_entropy", training=True, seed=3, frozen=frozen)
    outputs = Base(network, frozen)(points.x) if remembered else None
    end, _ = trained(Checkpoint(network), points, 1, outputs, frozen=frozen)
    for i, (old, new) in enumerate(zip(network.weights, end.network.weights, strict=True)):
        assert_allclose(old - new, trace.gradients[i] * (i >= frozen), atol=1e-10)


def test_a_pass_gives_the_slope_by_the_vectors_that_it_reads():
    network, points = with_random_weights(stack(EVERY_KIND)), lines(3)
    trace = network.trace(points.x, points.y, "cross_entropy")
    run = Propagation(network.architecture.after(2), 3, np.float64)
    run.forward(network.weights[2:], network.statistics[2:], trace.a[1])
    by_input = np.empty((3, LENGTH * 4))
    run.backward(network.weights[2:], trace.delta[-1], 1, [], by_input)
    assert_allclose(by_input, trace.delta[1])


def test_row_0_of_an_embedding_or_a_position_is_a_weight_like_the_others():
    architecture = stack([Embedding(4), Position(), Attention(2), Recurrent(3)])
    weights = Network.initialize(architecture).weights
    assert [W[0].all() for W in weights] == [True, True, False, False, False]
    assert [len(W) for W in architecture.penalized(weights)] == [COUNT, LENGTH, 4, 7, 3]


def test_each_head_shows_its_work():
    network = with_random_weights(stack([Embedding(6), Attention(2)]))
    x, (table, W, _) = [3, 0, 5], network.weights
    q, k, v = (table[x] @ W[1:, i : i + 3] + W[0, i : i + 3] for i in (3, 9, 15))
    scores = np.where(np.tri(3), q @ k.T / 3**0.5, -np.inf)
    weights = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    heads = network.signals(x).heads[2]
    for found, expected in zip(heads, (q, k, v, scores, weights, weights @ v), strict=True):
        assert_allclose(found[0, 1], expected)


def test_a_head_that_is_off_is_one_without_values():
    network, x = with_random_weights(stack([Embedding(6), Attention(2), Attention(3)])), lines(2).x
    weights = [W.copy() for W in network.weights]
    weights[2][:, 14:16] = 0
    expected = network.with_weights(weights)(x)
    assert_allclose(network(x, silenced=[(3, 1)]), expected)
    assert_allclose(network.signals(x, silenced=[(3, 1)]).output, expected)
    for head, message in ((1, 0), "not an attention layer"), ((2, 2), "head of layer 2"):
        with pytest.raises(InputError, match=message):
            network(x, silenced=[head])


@pytest.mark.parametrize(
    ("hidden", "message"),
    [
        ([], "Start with an embedding"),
        ([Embedding(4), Embedding(4)], "only be the first layer"),
        ([Embedding(4), BatchNorm()], "tokens that come later. Use layer normalization"),
        ([Embedding(4), Conv(2, 1, "relu")], "tokens that come later"),
        ([Embedding(6), Attention(4)], "4 heads can't share a width of 6.*1, 2, 3 or 6"),
        ([Embedding(4), Add(1)], "Start the skip connection after the embedding"),
    ],
)
def test_a_layer_that_cant_read_a_text_is_refused(hidden, message):
    with pytest.raises(InputError, match=message):
        stack(hidden)


@pytest.mark.parametrize("inputs", [4, (4, 4, 2)])
@pytest.mark.parametrize(
    "layer", [Embedding(2), Position(), Context(2), Recurrent(2), Attention(1)]
)
def test_a_layer_for_text_reads_nothing_else(inputs, layer):
    with pytest.raises(InputError, match=r"Layer 1 can't read.*text"):
        Architecture(inputs, [layer])


@pytest.mark.parametrize(
    ("x", "y", "loss", "message"),
    [
        ([0, 7], [0, 0], "cross_entropy", "in X must be a whole number from 0 to 6, not 7"),
        ([0, -1], [0, 0], "cross_entropy", "in X .* not -1"),
        ([0, 0.5], [0, 0], "cross_entropy", "in X .* not 0.5"),
        ([0, 0, 0], [0, 0], "cross_entropy", "1 to 2 tokens"),
        ([0, 0], [0, -2], "cross_entropy", "in y .* not -2"),
        ([0, 0], np.eye(2, 7).ravel(), "cross_entropy", "2 columns"),
        ([0, 0], [[0, 0], [0, 0]], "cross_entropy", "y has 2"),
        ([0, 0], [-1, -1], "cross_entropy", "no loss to compute"),
        ([0, 0], [0, 0], "squared", "cross-entropy"),
    ],
)
def test_bad_tokens_get_a_message(x, y, loss, message):
    with pytest.raises(InputError, match=message):
        Network.initialize(stack([Embedding(2)], 2)).trace(x, y, loss)


def test_tokens_compare_and_pickle_with_their_count():
    architecture = stack(EVERY_KIND)
    assert pickle.loads(pickle.dumps(architecture)) == architecture
    assert Tokens(7, 6) != Tokens(8, 6)
    assert architecture.widths[0] == LENGTH
    assert isinstance(architecture.output_shapes[-1], Positions)


def test_cost_counts_each_position_and_each_pair_of_them():
    architecture = stack([Embedding(4), Attention(2), Recurrent(3)], 10)
    looked_up, projections, pairs = 10 * 4, 10 * 5 * 16, 2 * 10 * 10 * 4
    assert architecture.cost == looked_up + projections + pairs + 10 * 8 * 3 + 10 * 4 * COUNT


def test_the_footprint_bounds_the_memory_of_lines_of_many_lengths():
    network = Network.initialize(stack(EVERY_KIND, 60))
    passes, x = Propagations(network.architecture, np.float64), lines(16, 60).x
    tracemalloc.start()
    for length in range(1, 61):
        passes.fitting(x[:, :length]).forward(network.weights, network.statistics, x[:, :length])
    held = tracemalloc.get_traced_memory()[0] / 8 / len(x)
    tracemalloc.stop()
    assert network.architecture.footprint < held < 10 * network.architecture.footprint
