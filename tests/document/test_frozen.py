import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import BatchNorm, Dropout, Layer, Project
from nnviz.document import edits
from nnviz.engine.optimizers import OPTIMIZERS

HIDDEN = [Layer(5, "tanh"), BatchNorm(), Dropout(0.3), Layer(4, "tanh"), Dropout(0.2)]


@pytest.fixture(scope="module")
def trained():
    return nnviz.train(Project.create(nnviz.load_data("circle", size=80), HIDDEN), 2)


def assert_same_start(one, other, count):
    for part in ("weights", "statistics"):
        for b in range(count):
            assert_array_equal(getattr(one.network, part)[b], getattr(other.network, part)[b])


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_frozen_layers_stay_under_every_optimizer_penalty_and_reset(trained, optimizer):
    start = nnviz.with_settings(trained, frozen=3, optimizer=optimizer, l1=0.01, l2=0.01)
    after = nnviz.train(start, 2)
    for later in (after, edits.reset(after), edits.set_seed(after, 5)):
        assert_same_start(later, trained, 3)
        assert not np.array_equal(later.network.weights[3], trained.network.weights[3])


def test_the_scores_are_those_of_the_whole_network(trained):
    after = nnviz.train(nnviz.with_settings(trained, frozen=3), 1)
    test = after.data.test
    p = after.predict(test.x)[:, 0]
    loss = -np.log(np.where(test.y, p, 1 - p)).mean()
    assert_allclose(nnviz.evaluate(after).test.loss, loss, rtol=1e-5)
