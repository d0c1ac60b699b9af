import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz


def start(**rules):
    data = nnviz.load_data("circle", size=60, noise=0.4)
    return nnviz.Project.create(data, learning_rate=0.03, **rules)


@pytest.fixture(scope="module")
def curve():
    """The epoch, the training loss and the test loss of a run without rules, from epoch 1 on."""
    return nnviz.train(start(), 150).history.points[1:]


def test_training_stops_at_the_set_epoch_and_can_go_on():
    stopped = nnviz.train(start(stop_epoch=7), 150)
    assert stopped.epoch == 7
    assert nnviz.train(stopped, 3).epoch == 10


def test_training_stops_at_the_first_epoch_that_reaches_the_loss(curve):
    assert nnviz.train(start(stop_loss=0.4), 150).epoch == curve[curve[:, 1] <= 0.4][0, 0]


@pytest.mark.parametrize("patience", [1, 5, 20])
def test_training_stops_once_the_test_loss_has_stopped_improving(curve, patience):
    expected = next(n for n in range(1, 151) if n - 1 - np.argmin(curve[:n, 2]) >= patience)
    assert nnviz.train(start(patience=patience), 150).epoch == expected


@pytest.mark.parametrize("rule", [{"stop_epoch": 9}, {"stop_loss": 0.4}, {"patience": 8}])
def test_a_run_that_was_saved_on_the_way_stops_at_the_same_place(rule, tmp_path):
    whole = nnviz.train(start(schedule="inverse", l2=1e-4, **rule), 150)
    assert whole.epoch < 150
    part = nnviz.train(start(schedule="inverse", l2=1e-4, **rule), int(whole.epoch) - 3)
    nnviz.save(part, tmp_path / "part.nnviz")
    resumed = nnviz.train(nnviz.load(tmp_path / "part.nnviz"), 150)
    assert resumed.epoch == whole.epoch
    assert_array_equal(resumed.network.theta, whole.network.theta)
