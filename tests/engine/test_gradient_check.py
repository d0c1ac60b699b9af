import numpy as np
import pytest

from nnviz import Architecture, Layer, Network
from nnviz.engine.gradient_check import finite_difference
from nnviz.engine.penalty import Penalty


def test_the_slope_of_a_line_fit_is_the_one_worked_out_by_hand():
    network = Network(Architecture(1, [Layer(1, "identity")]), [np.array([[1.0], [2.0]])])
    check = finite_difference(network, np.array([[3.0]]), np.array([[5.0]]), "squared", 1, (1, 0))
    assert check.slope == pytest.approx(2 * (7 - 5) * 3)
    assert check.below < 4 < check.above
    assert network.theta.tolist() == [1, 2]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("loss", ["squared", "absolute", "cross_entropy"])
def test_finite_differences_agree_with_backpropagation(loss, dtype):
    architecture = Architecture(2, [Layer(3, "tanh"), Layer(3, "identity")], softmax=True)
    network = Network.initialize(architecture, seed=0).astype(dtype)
    X = np.random.default_rng(0).normal(size=(4, 2)).astype(dtype)
    y = np.eye(3, dtype=dtype)[[0, 2, 1, 0]]
    for b, gradient in enumerate(network.trace(X, y, loss).gradients, 1):
        for cell, slope in np.ndenumerate(gradient):
            check = finite_difference(network, X, y, loss, b, cell)
            assert check.slope == pytest.approx(slope, abs=1e-6)


@pytest.mark.parametrize(("cell", "slope"), [((1, 0), 12 + 0.5 + 2 * 0.25 * 2), ((0, 0), 4)])
def test_a_penalty_adds_its_slope_to_a_weight_and_none_to_a_bias(cell, slope):
    network = Network(Architecture(1, [Layer(1, "identity")]), [np.array([[1.0], [2.0]])])
    X, y = np.array([[3.0]]), np.array([[5.0]])
    check = finite_difference(network, X, y, "squared", 1, cell, Penalty(l1=0.5, l2=0.25))
    assert check.slope == pytest.approx(slope)
