import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nnviz import Architecture, Layer, Network
from nnviz.engine.planes import axis_plane, principal_plane, random_plane

WALK = np.random.default_rng(0).normal(size=(12, 30)).cumsum(axis=0)
ARCHITECTURE = Architecture(20, [Layer(20, "tanh"), Layer(20, "identity")])


def assert_orthonormal(plane):
    assert_allclose(plane.directions @ plane.directions.T, np.eye(2), atol=1e-6)


def test_the_principal_plane_agrees_with_an_svd():
    _, sizes, directions = np.linalg.svd(WALK - WALK[-1])
    plane = principal_plane(list(WALK))
    places, share = plane.project(list(WALK))
    assert_allclose(np.abs(plane.directions @ directions[:2].T), np.eye(2), atol=1e-9)
    assert share == pytest.approx((sizes[:2] ** 2).sum() / (sizes**2).sum())
    assert (places[0] < 0).all()
    assert_array_equal(places[-1], 0)


@pytest.mark.parametrize("count", [2, 5])
def test_a_straight_path_lies_wholly_in_its_plane(count):
    path = list(np.linspace(WALK[0], WALK[1], count))
    plane = principal_plane(path)
    places, share = plane.project(path)
    assert_orthonormal(plane)
    assert share == pytest.approx(1)
    assert_allclose([plane.at(*place) for place in places], path)


@pytest.mark.parametrize("count", [1, 3])
def test_a_path_that_never_moved_has_no_plane(count):
    assert principal_plane([WALK[0]] * count) is None


def test_an_axis_plane_moves_just_two_weights():
    network = Network(Architecture(1, [Layer(1, "tanh")] * 2), [[[0.0], [1]], [[2.0], [3]]])
    assert_array_equal(axis_plane(network, (2, (1, 0)), (1, (1, 0))).at(10, 20), [0, 21, 2, 13])


def test_a_path_of_many_weights_has_the_plane_of_its_largest_singular_values():
    walk = np.random.default_rng(0).normal(size=(6, 100_000)).cumsum(axis=0)
    squares = np.linalg.svd(walk - walk[-1], compute_uv=False) ** 2
    explained = principal_plane(walk).project(walk)[1]
    assert explained == pytest.approx(squares[:2].sum() / squares.sum())


def test_a_random_plane_moves_each_layer_in_proportion_to_its_weights():
    network = Network(ARCHITECTURE, [np.ones((21, 20)), np.full((21, 20), 100.0)])
    plane = random_plane(network, 0)
    first, second = ARCHITECTURE.matrices(plane.directions[0])
    assert_orthonormal(plane)
    assert second.std() / first.std() == pytest.approx(100, rel=0.2)


def test_a_random_plane_depends_on_its_seed_even_among_zeros():
    network = Network.initialize(ARCHITECTURE, 0, "zeros")
    first, again, other = (random_plane(network, seed) for seed in (0, 0, 1))
    assert_orthonormal(first)
    assert_array_equal(first.directions, again.directions)
    assert not np.allclose(first.directions, other.directions)
