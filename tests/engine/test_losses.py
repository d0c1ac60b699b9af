import pytest
from numpy.testing import assert_allclose

from nnviz import Architecture, InputError, Layer, Network


def constant(z, activation="identity", softmax=False):
    return Network(Architecture(1, [Layer(len(z), activation)], softmax), [[z, [0] * len(z)]])


def test_huge_logits_give_the_exact_loss_and_finite_gradients():
    trace = constant([-431, 279, 427], softmax=True).trace([[1]], [0], "cross_entropy")
    assert trace.loss == pytest.approx(858)
    assert_allclose(trace.gradients[0], [[-1, 0, 1]] * 2, atol=1e-12)


@pytest.mark.parametrize(("z", "y", "loss", "slope"), [(-900, 1, 900, -1), (900, 0, 900, 1)])
def test_a_saturated_sigmoid_still_has_a_loss_and_a_gradient(z, y, loss, slope):
    trace = constant([z], "sigmoid").trace([[1]], [y], "cross_entropy")
    assert trace.loss == pytest.approx(loss)
    assert_allclose(trace.gradients[0], [[slope]] * 2)


@pytest.mark.parametrize(("loss", "expected"), [("squared", 13), ("absolute", 4)])
def test_the_loss_sums_over_outputs_and_averages_over_points(loss, expected):
    assert constant([1, 2]).trace([[0], [0]], [[4, 6], [1, 1]], loss).loss == expected


@pytest.mark.parametrize("y", [[3], [-1], [0.5], [[0.5, 0.1, 0.1]], [[2, -1, 0]], [0, 1]])
def test_targets_that_name_no_class_are_refused(y):
    with pytest.raises(InputError):
        constant([0, 0, 0], softmax=True).trace([[1]], y, "cross_entropy")


def test_cross_entropy_is_refused_without_probabilities():
    with pytest.raises(InputError, match="needs probabilities"):
        constant([0]).trace([[1]], [1], "cross_entropy")
