from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz.document import edits, surgery
from nnviz.engine.trainer import carry_on
from nnviz.explain.analysis.landscape import Landscape
from nnviz.explain.parts import Weight

PAIR = Weight(1, 2, 3), Weight(2, 0, 1)
CHOICES = ["principal", "random", PAIR]


@pytest.fixture(scope="module")
def run():
    moments = [nnviz.load("xor")]
    for _ in range(12):
        moments.append(nnviz.train(moments[-1], 1))
    return moments


def direct_loss(project, theta):
    """The cross-entropy of a 2-8-1 network."""
    W, V = np.float64(theta[:24]).reshape(3, 8), np.float64(theta[24:])
    z = np.tanh(project.data.train.x @ W[1:] + W[0]) @ V[1:] + V[0]
    return np.logaddexp(0, np.where(project.data.train.y.ravel(), -z, z)).mean()


def grid(landscape):
    low, high = landscape.center - landscape.reach, landscape.center + landscape.reach
    return np.linspace(low, high, len(landscape.losses)).T


@pytest.mark.parametrize("choice", CHOICES)
def test_the_surface_and_the_path_show_losses_computed_directly(run, choice):
    project = run[-1]
    landscape = Landscape.of(project, choice, 3, carry_on).refined(5, carry_on)
    theta, (u, v), (across, up) = project.network.theta, landscape.plane.directions, grid(landscape)
    surface = [[direct_loss(project, theta + s * u + t * v) for s in across] for t in up]
    thetas = [moment.network.theta for moment in run]
    shadows = [theta + (each - theta) @ u * u + (each - theta) @ v * v for each in thetas]
    assert (landscape.points, landscape.quantity) == (len(project.data.train), "loss")
    assert_allclose(landscape.losses, surface, rtol=1e-4)
    assert_allclose(landscape.true_losses, [direct_loss(project, t) for t in thetas], rtol=1e-4)
    assert_allclose(landscape.projected_losses, [direct_loss(project, t) for t in shadows], 1e-4)
    assert (np.abs(landscape.path - landscape.center) < landscape.reach).all()


def test_the_axes_of_two_weights_show_their_values(run):
    landscape = Landscape.of(run[-1], PAIR, 3, carry_on)
    across, up = grid(landscape) + landscape.shift[:, None]
    moved = edits.set_weights(edits.set_weights(run[-1], 1, (2, 2), across[2]), 2, (0, 0), up[0])
    assert landscape.losses[0, 2] == pytest.approx(direct_loss(moved, moved.network.theta), 1e-4)


def test_the_explained_share_agrees_with_an_svd(run):
    offsets = np.float64([moment.network.theta for moment in run]) - run[-1].network.theta
    squares = np.linalg.svd(offsets, compute_uv=False) ** 2
    explained = Landscape.of(run[-1], "principal", 2, carry_on).explained
    assert explained == pytest.approx(squares[:2].sum() / squares.sum(), rel=1e-5)


def test_a_run_that_has_not_moved_says_so(run):
    with pytest.raises(nnviz.InputError, match="haven't moved"):
        Landscape.of(run[0], "principal", 3, carry_on)
    assert np.ptp(Landscape.of(run[0], "random", 3, carry_on).losses) > 0


def test_the_path_begins_at_the_last_change_of_architecture(run):
    project = nnviz.train(surgery.add_neuron(run[-1], 1), 3)
    assert Landscape.of(project, "principal", 2, carry_on).epochs.tolist() == [12, 13, 14, 15]


@pytest.mark.parametrize("choice", ["principal", "random", (Weight(1, 0, 1), Weight(1, 1, 1))])
def test_one_identity_layer_with_squared_loss_is_a_bowl(choice):
    landscape = Landscape.of(nnviz.train(nnviz.load("houses"), 60), choice, 7, carry_on)
    s, t = (each.ravel() for each in np.meshgrid(*grid(landscape)))
    terms = np.c_[s * s, s * t, t * t, s, t, np.ones(49)]
    fit = np.linalg.lstsq(terms, landscape.losses.ravel())[0]
    assert_allclose(terms @ fit, landscape.losses.ravel(), rtol=1e-4)
    assert (np.linalg.eigvalsh([[2 * fit[0], fit[1]], [fit[1], 2 * fit[2]]]) > 0).all()


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.parametrize("rate", [1e3, 1e12])
def test_a_diverged_run_has_a_finite_landscape(choice, rate):
    project = nnviz.Project.create(nnviz.load_data("houses"), optimizer="sgd", learning_rate=rate)
    with pytest.raises(nnviz.DivergedError) as caught:
        nnviz.train(project, 50)
    landscape = Landscape.of(caught.value.project, choice, 5, carry_on)
    for values in (landscape.losses, landscape.path, landscape.projected_losses, landscape.reach):
        assert np.isfinite(values).all()


def test_a_converged_ridge_run_lies_at_the_bottom_of_its_landscape():
    settings = {"optimizer": "sgd", "learning_rate": 0.1, "batch_size": "all", "l2": 0.5}
    project = nnviz.train(nnviz.Project.create(nnviz.load_data("houses"), [], **settings), 200)
    x, y = project.prepared(project.data.train).take(np.arange(len(project.data.train)))
    X = np.insert(np.float64(x), 0, 1, axis=1)
    ridge = np.linalg.solve(X.T @ X + 0.5 * len(X) * np.diag([0] + [1] * x.shape[1]), X.T @ y)
    least = np.mean((X @ ridge - y) ** 2) + 0.5 * np.sum(ridge[1:] ** 2)
    for choice in ("principal", "random", (Weight(1, 0, 1), Weight(1, 1, 1))):
        landscape = Landscape.of(project, choice, 21, carry_on)
        around_the_end = replace(landscape, center=np.zeros(2)).refined(21, carry_on)
        assert around_the_end.losses.argmin() == 21 * 21 // 2
        assert landscape.true_losses[-1] == pytest.approx(least, rel=1e-5)
        assert landscape.quantity == "loss + penalty"


@pytest.mark.parametrize("penalty", [{"l1": 0.01}, {"l2": 0.01}])
def test_the_path_begins_at_the_last_change_of_penalty(run, penalty):
    project = nnviz.train(edits.change_settings(run[-1], **penalty), 3)
    landscape, theta = Landscape.of(project, "principal", 2, carry_on), project.network.theta
    w = np.r_[theta[8:24], theta[25:]]
    added = 0.01 * (np.abs(w).sum() if "l1" in penalty else w @ w)
    assert landscape.epochs.tolist() == [12, 13, 14, 15]
    assert landscape.true_losses[-1] == pytest.approx(direct_loss(project, theta) + added, 1e-5)


def test_an_exploded_network_has_its_true_heights():
    exploded = edits.set_weights(nnviz.load("wave"), 2, (0, 0), 1e20)
    landscape = Landscape.of(exploded, "random", 9, carry_on)
    assert landscape.true_losses == pytest.approx([1e40], rel=1e-5)
    assert landscape.losses.min() < 1e40 < landscape.losses.max()
