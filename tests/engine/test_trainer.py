import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnviz import Architecture, InputError, Layer, Network
from nnviz.engine.budget import chunk_size
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import BatchOrder, Checkpoint, Trainer
from tests.engine.rows import Rows

NETWORK = Network.initialize(Architecture(3, [Layer(4, "tanh"), Layer(2, "identity")]))


def random_rows(count):
    random = np.random.default_rng(0)
    return Rows(random.normal(size=(count, 3)), random.normal(size=(count, 2)))


def settings(**changes):
    usual = {"loss": "squared", "optimizer": "sgd", "learning_rate": 0.05, "batch_size": None}
    return Settings(**{**usual, "seed": 0, **changes})


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adagrad", "rmsprop", "adam"])
@pytest.mark.parametrize("scale", [1, 1e-8], ids=["usual", "near-epsilon"])
def test_each_optimizer_follows_torch_optim(optimizer, scale, torch):
    rows = random_rows(20)
    rows.x *= scale
    W1, W2 = weights = [torch.tensor(W, requires_grad=True) for W in NETWORK.weights]
    adaptive = {"adagrad": "Adagrad", "rmsprop": "RMSprop", "adam": "Adam"}
    if optimizer in adaptive:
        reference = getattr(torch.optim, adaptive[optimizer])(weights, lr=0.01)
    else:
        reference = torch.optim.SGD(weights, lr=0.01, momentum=0.9 * (optimizer == "momentum"))
    trainer = Trainer(Checkpoint(NETWORK), settings(optimizer=optimizer, learning_rate=0.01), rows)
    for _ in range(140):
        trainer.step()
        reference.zero_grad()
        f = torch.tanh(torch.tensor(rows.x) @ W1[1:] + W1[0]) @ W2[1:] + W2[0]
        (f - torch.tensor(rows.y)).square().sum(1).mean().backward()
        reference.step()
    for W, expected in zip(trainer.checkpoint().network.weights, weights, strict=True):
        assert_allclose(W, expected.detach().numpy(), atol=1e-7)


def test_a_batch_taken_in_chunks_gives_the_step_of_the_whole_batch():
    rows = random_rows(2 * chunk_size(NETWORK.architecture) + 17)
    trainer = Trainer(Checkpoint(NETWORK), settings(), rows)
    trainer.step()
    stepped, gradients = trainer.checkpoint().network, NETWORK.trace(rows.x, rows.y).gradients
    for after, before, gradient in zip(stepped.weights, NETWORK.weights, gradients, strict=True):
        assert_allclose(after, before - 0.05 * gradient, atol=1e-13)


def test_leaving_out_blank_inputs_changes_no_step():
    random = np.random.default_rng(0)
    x = random.normal(size=(40, 30)) * (random.random((40, 30)) < 0.1)
    x[:8] = 0
    layers = [Layer(64, "tanh"), Layer(2, "identity")]
    start, y = Checkpoint(Network.initialize(Architecture(30, layers))), random.normal(size=(40, 2))
    dense, sparse = (
        Trainer(start, settings(optimizer="adam", batch_size=3), Rows(x, y, is_sparse))
        for is_sparse in (False, True)
    )
    for _ in range(60):
        dense.step()
        sparse.step()
    assert_allclose(sparse.checkpoint().network.theta, dense.checkpoint().network.theta, atol=1e-7)


def test_each_epoch_takes_every_point_once_in_a_new_order():
    order, seen, batches = BatchOrder(10, settings(batch_size=4), NETWORK.architecture), 0, []
    for _ in range(6):
        rows, seen = order.batch(seen)
        batches.append(rows)
    assert [len(rows) for rows in batches] == [4, 4, 2] * 2
    first, second = np.concatenate(batches).reshape(2, 10).tolist()
    assert sorted(first) == sorted(second) == list(range(10))
    assert first != second


def test_a_batch_larger_than_the_data_takes_all_of_it():
    rows, seen = BatchOrder(5, settings(batch_size=99), NETWORK.architecture).batch(5)
    assert (sorted(rows), seen) == ([0, 1, 2, 3, 4], 10)


@pytest.mark.parametrize(
    "rate", [0, -1, np.nan, np.inf, "0.1", None, pytest.param(10**400, id="huge")]
)
def test_a_learning_rate_must_be_a_positive_number(rate):
    with pytest.raises(InputError, match="positive number"):
        settings(learning_rate=rate)
