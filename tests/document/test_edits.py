import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document import edits, surgery
from nnviz.document.layer_text import read_layers
from nnviz.document.training import Training


def test_reset_and_training_again_repeats_the_run(trained_xor):
    again = nnviz.train(edits.reset(trained_xor), 30)
    assert_array_equal(again.network.theta, trained_xor.network.theta)
    assert_array_equal(again.history.points, trained_xor.history.points)


def test_a_new_learning_rate_keeps_the_progress(trained_xor):
    changed = edits.change_settings(trained_xor, learning_rate=0.5)
    assert changed.settings.learning_rate == 0.5
    assert changed.checkpoint is trained_xor.checkpoint


def test_a_new_optimizer_inherits_no_velocity(trained_xor):
    project = edits.change_settings(trained_xor, optimizer="momentum", batch_size=None)
    training, train = Training(project), project.data.train
    training.step()
    gradient = project.network.trace(train.x, train.y, "cross_entropy").gradients[0]
    expected = project.network.weights[0] - project.settings.learning_rate * gradient
    assert_allclose(training.snapshot().network.weights[0], expected, atol=1e-6)


def test_new_data_keeps_the_hidden_layers_and_suits_the_rest(trained_xor):
    project = edits.set_data(trained_xor, nnviz.load_data("houses"))
    assert project.architecture.widths == (3, 8, 1)
    assert (project.settings.loss, project.epoch) == ("squared", 0)


def test_another_split_starts_over_with_its_own_scaling(trained_houses):
    project = edits.resample(trained_houses, nnviz.load_data("houses", seed=9))
    assert project.epoch == 0
    x = project.preprocessing.inputs(project.data.train.x)
    assert np.r_[x.mean(axis=0), x.std(axis=0)] == pytest.approx([0, 0, 0, 1, 1, 1], abs=1e-9)


@pytest.mark.parametrize(("blocks", "rate"), [(1, 0.01), (5, 0.01), (10, 0.005), (25, 0.002)])
def test_the_default_learning_rate_falls_past_ten_hidden_layers(blocks, rate):
    hidden = read_layers(",".join(["2:relu,2:identity,add:2:relu"] * blocks))
    assert nnviz.Project.create(nnviz.load_data("spiral"), hidden).settings.learning_rate == rate


def test_a_default_learning_rate_follows_the_first_convolution_in_and_out():
    white = Split(np.full((8, 576), 255, np.uint8), np.arange(8) % 2)
    data = Dataset("white", Pictures(24, 24), Classes(("a", "b")), white, white.first(2))
    dense = nnviz.Project.create(data)
    with_filters = surgery.insert_layer(dense, 1, "conv")
    assert (dense.learning_rate, with_filters.learning_rate) == (0.0002, 0.001)
    assert "learning rate is now 0.001" in with_filters.note
    assert surgery.remove_layer(with_filters, 1).learning_rate == 0.0002
    chosen = edits.change_settings(dense, learning_rate=0.5)
    assert surgery.insert_layer(chosen, 1, "conv").learning_rate == 0.5
