from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nnviz import Architecture, InputError, Layer, Network
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint, Trainer

PLAIN = Settings(loss="squared", optimizer="sgd", learning_rate=0.1, batch_size=None, seed=0)
X, Y = np.random.default_rng(0).normal(size=(2, 6, 2))
LINEAR = Network(Architecture(2, [Layer(2, "identity")]), [[[0.5, -1], [2, 0], [-3, 0.25]]])


class SixPoints:
    is_sparse = False

    def __len__(self):
        return 6

    def in_step(self, rows, *position):
        return self.take(rows)

    def in_epoch(self, epoch):
        return self

    def take(self, rows):
        return X[rows], Y[rows]


def stepped(network, steps, **changes):
    trainer = Trainer(Checkpoint(network), replace(PLAIN, **changes), SixPoints())
    for _ in range(steps):
        trainer.step()
    return trainer.checkpoint().network


@pytest.mark.parametrize(
    ("schedule", "factors"),
    [
        ("constant", [1, 1, 1, 1]),
        ("step", [1, 1, 0.5, 0.25]),
        ("exponential", [1, 2**-0.5, 0.5, 2**-2.5]),
        ("inverse", [1, 2 / 3, 0.5, 2 / 7]),
        ("cosine", [1, 0.5, 0, 0]),
    ],
)
def test_schedules_give_the_rates_of_their_formulas(schedule, factors):
    settings = replace(PLAIN, schedule=schedule, schedule_epochs=10)
    rates = [settings.rate_at(epoch) for epoch in (0, 5, 10, 25)]
    assert_allclose(rates, 0.1 * np.array(factors), atol=1e-15)
    assert settings.rate_at(1e9) > 0


def test_descent_follows_the_schedule_and_the_penalties():
    W, x = LINEAR.weights[0].copy(), np.insert(X, 0, 1, axis=1)
    for gamma in (0.1, 0.1, 0.05, 0.05, 0.025):
        gradient = 2 * x.T @ (x @ W - Y) / 6
        gradient[1:] += 0.3 * np.sign(W[1:]) + 0.4 * W[1:]
        W -= gamma * gradient
    trained = stepped(LINEAR, 5, schedule="step", schedule_epochs=2, l1=0.3, l2=0.2)
    assert_allclose(trained.weights[0], W)


@pytest.mark.parametrize(
    ("penalty", "change"),
    [("l1", [[0, 0], [-0.1, 0], [0.1, -0.1]]), ("l2", [[0, 0], [-0.4, 0], [0.6, -0.05]])],
)
def test_a_penalty_shrinks_the_weights_and_spares_the_biases(penalty, change):
    penalized = stepped(LINEAR, 1, **{penalty: 1}).weights[0]
    assert_allclose(penalized - stepped(LINEAR, 1).weights[0], change, atol=1e-12)


@pytest.mark.parametrize(("name", "factor"), [("suited", 1), ("small", 0.1), ("large", 10)])
def test_initializations_scale_he_s_spread(name, factor):
    architecture = Architecture(200, [Layer(100, "relu"), Layer(1, "identity")])
    W = Network.initialize(architecture, 0, name).weights[0]
    assert W[1:].std() == pytest.approx(factor * 0.1, rel=0.02)
    assert not W[0].any()


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
def test_neurons_that_start_at_zero_stay_alike(optimizer):
    architecture = Architecture(2, [Layer(3, "sigmoid"), Layer(2, "identity")])
    start = Network.initialize(architecture, 0, "zeros")
    assert_array_equal(start.theta, 0)
    W = stepped(start, 20, optimizer=optimizer).weights[0]
    assert W.all()
    assert_allclose(W, W[:, [0, 0, 0]])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("l1", -1),
        ("l1", None),
        ("l2", nan),
        ("l2", inf),
        ("schedule", "linear"),
        ("schedule_epochs", 0),
        ("initialization", "ones"),
        ("stop_epoch", 1.5),
        ("stop_loss", 0),
        ("patience", 0),
    ],
)
def test_bad_settings_are_refused(name, value):
    with pytest.raises(InputError):
        replace(PLAIN, **{name: value})
