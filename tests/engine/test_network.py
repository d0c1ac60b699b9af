import numpy as np
import pytest
from numpy.testing import assert_array_equal

from nnviz import Architecture, InputError, Layer, Network

LINE = Architecture(2, [Layer(1, "identity")])


def test_each_weight_matrix_has_a_row_for_the_constant():
    architecture = Architecture(784, [Layer(200, "relu"), Layer(10, "identity")], softmax=True)
    assert architecture.shapes == ((785, 200), (201, 10))
    assert architecture.parameters == 159_010


@pytest.mark.parametrize(
    ("width", "activation"),
    [(0, "relu"), (-3, "relu"), (2.5, "relu"), ("2", "relu"), (2, "rleu"), (10**6, "relu")],
)
def test_an_impossible_layer_is_refused(width, activation):
    with pytest.raises(InputError):
        Layer(width, activation)


@pytest.mark.parametrize(
    ("inputs", "layers", "softmax", "cause"),
    [
        (0, [Layer(1, "relu")], False, "number of inputs"),
        (2, [], False, "number of layers"),
        (2, [(3, "relu")], False, "must be a Layer"),
        (2, [Layer(1, "identity")], True, "two outputs"),
        (2, [Layer(3, "relu")], True, "must be identity"),
        (4096, [Layer(4096, "relu")] * 2, False, "limit"),
    ],
)
def test_an_impossible_architecture_is_refused(inputs, layers, softmax, cause):
    with pytest.raises(InputError, match=cause):
        Architecture(inputs, layers, softmax)


@pytest.mark.parametrize("weights", [[], [np.ones((2, 1))], [np.full((3, 1), np.nan)]])
def test_weights_that_do_not_fit_are_refused(weights):
    with pytest.raises(InputError):
        Network(LINE, weights)


@pytest.mark.parametrize(
    "X",
    [[[1, 2, 3]], [[1, 2], [3]], [["a", "b"]], [[1, np.inf]], [[1, 2j]], [[1, 10**400]], None],
    ids=["wide", "ragged", "text", "infinite", "complex", "huge", "none"],
)
def test_inputs_that_are_not_rows_of_real_numbers_are_refused(X):
    with pytest.raises(InputError, match="X must"):
        Network.initialize(LINE)(X)


def test_a_network_never_changes():
    W = np.array([[1.0], [2], [3]])
    network = Network(LINE, [W])
    W[:] = 0
    with pytest.raises(ValueError, match="read-only"):
        network.weights[0][0] = 0
    assert network([[1, 1]]).tolist() == [[6]]


def test_the_seed_decides_the_first_weights():
    first, again, other = (Network.initialize(LINE, seed).theta for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("activation", "variance"), [("relu", 2 / 300), ("tanh", 2 / 500), ("sigmoid", 32 / 500)]
)
def test_first_weights_have_the_variance_of_he_or_glorot(activation, variance):
    architecture = Architecture(300, [Layer(200, activation), Layer(1, "identity")])
    W = Network.initialize(architecture).weights[0]
    assert W[1:].var() == pytest.approx(variance, rel=0.03)
    assert not W[0].any()
