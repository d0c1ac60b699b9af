import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnviz import Architecture, Layer, Network


def test_gradients_match_finite_differences(problems):
    for network, X, y, loss in problems:
        weights = [W.copy() for W in network.weights]
        for W, gradient in zip(weights, network.trace(X, y, loss).gradients, strict=True):
            expected = np.empty_like(W)
            for index, weight in np.ndenumerate(W.copy()):
                losses = []
                for nudge in (1e-6, -1e-6):
                    W[index] = weight + nudge
                    losses.append(Network(network.architecture, weights).trace(X, y, loss).loss)
                W[index] = weight
                expected[index] = (losses[0] - losses[1]) / 2e-6
            assert_allclose(gradient, expected, rtol=1e-5, atol=1e-7)


def test_outputs_losses_and_gradients_match_pytorch(problems, torch):
    functional = torch.nn.functional
    functions = {
        "identity": lambda z: z,
        "sigmoid": torch.sigmoid,
        "tanh": torch.tanh,
        "relu": torch.relu,
        "leaky_relu": functional.leaky_relu,
        "silu": functional.silu,
        "sine": torch.sin,
        "elu": functional.elu,
    }
    for network, X, y, loss in problems:
        architecture = network.architecture
        weights = [torch.tensor(W, requires_grad=True) for W in network.weights]
        f, target = torch.tensor(X), torch.tensor(y)
        for W, layer in zip(weights, architecture.layers, strict=True):
            z = f @ W[1:] + W[0]
            f = functions[layer.activation](z)
        if architecture.softmax:
            f, target = z.softmax(1), functional.one_hot(target.long(), architecture.outputs)
        if loss != "cross_entropy":
            expected = ((f - target).abs() ** (2 if loss == "squared" else 1)).sum(1).mean()
        elif architecture.softmax:
            expected = functional.cross_entropy(z, target.double())
        else:
            expected = functional.binary_cross_entropy_with_logits(z, target.double())
        expected.backward()

        trace = network.trace(X, y, loss)
        assert_allclose(network(X), f.detach().numpy(), atol=1e-12)
        assert trace.loss == pytest.approx(expected.item(), rel=1e-10)
        for gradient, W in zip(trace.gradients, weights, strict=True):
            assert_allclose(gradient, W.grad.numpy(), atol=1e-12)


def test_a_3_2_2_1_network_matches_the_calculation_by_hand():
    layers = [Layer(2, "relu"), Layer(2, "relu"), Layer(1, "identity")]
    weights = [[[1, 0], [1, -1], [0, 2], [-1, 1]], [[0, 1], [2, -1], [1, -1]], [[1], [2], [3]]]
    trace = Network(Architecture(3, layers), weights).trace([[2, 1, 1]], [10], "squared")

    assert [z.tolist() for z in trace.z] == [[[2, 1]], [[5, -2]], [[11]]]
    assert [a.tolist() for a in trace.a] == [[[2, 1]], [[5, 0]], [[11]]]
    assert trace.loss == 1
    assert [delta.tolist() for delta in trace.delta] == [[[8, 4]], [[4, 0]], [[2]]]
    assert [gradient.tolist() for gradient in trace.gradients] == [
        [[8, 4], [16, 8], [8, 4], [8, 4]],
        [[4, 0], [8, 0], [4, 0]],
        [[2], [10], [0]],
    ]


def test_many_rows_give_what_the_formula_gives_for_all_at_once():
    network = Network.initialize(Architecture(2, [Layer(3, "tanh"), Layer(2, "identity")]))
    X = np.random.default_rng(0).normal(size=(10_001, 2))
    W1, W2 = network.weights
    assert_allclose(network(X), np.tanh(X @ W1[1:] + W1[0]) @ W2[1:] + W2[0], atol=1e-12)
