"""The findings for networks with convolution, pooling, dropout and batch normalization."""

from dataclasses import replace

import numpy as np
import pytest

import nnviz
from nnviz.document import plateaus
from nnviz.document.dead import dead_neurons
from nnviz.document.diagnostics import diagnose
from nnviz.document.edits import set_validation
from nnviz.document.layer_text import read_layers
from nnviz.document.surgery import insert_block
from tests.bars import bars, changed


def on_spiral(layers, **settings):
    return nnviz.Project.create(nnviz.load_data("spiral"), read_layers(layers), **settings)


def findings(project):
    return {each.name: each.message for each in diagnose(project, nnviz.evaluate(project))}


@pytest.mark.parametrize(
    "layers",
    [
        "conv:4:3:relu,maxpool:2,dropout:0.3",
        "conv:4:3:identity,batchnorm:relu,avgpool:2",
        "conv:4:3:identity,maxpool:2",
        "batchnorm,16:identity,batchnorm:tanh",
    ],
)
def test_a_healthy_run_gets_no_finding(layers):
    project = bars(layers, learning_rate=0.02)
    for _ in range(4):
        project = nnviz.train(project, 3)
        assert findings(project) == {}
    assert nnviz.evaluate(project).test.accuracy > 0.9


def test_a_filter_is_dead_only_if_no_pixel_of_any_picture_is_on():
    project = changed(bars("conv:4:3:relu,maxpool:2"), 1, np.s_[1:], 0)
    project = changed(project, 1, np.s_[0], [-1, -0.9, 1, -1])
    project = changed(project, 1, np.s_[5, 1], 1)  # On only where a bar is.
    assert dead_neurons(project) == {(1, 1), (1, 4)}


def test_a_relu_in_a_batch_normalization_dies_of_its_shift():
    project = changed(bars("conv:5:3:identity,batchnorm:relu"), 2, np.s_[0], -50)
    assert dead_neurons(project) == {(2, j) for j in range(1, 6)}
    assert "5 of the 5 feature maps in layer 2" in findings(project)["dead_relus"]


def test_running_statistics_that_lag_kill_nothing():
    assert (
        dead_neurons(changed(bars("conv:5:3:identity,batchnorm:relu"), 1, np.s_[0], -50)) == set()
    )


def test_calibration_gives_each_channel_mean_0_and_variance_1():
    project = bars("conv:3:3:relu,dropout:0.5,batchnorm,4:tanh,batchnorm")
    x = project.sample(30)[0]
    signals = project.network.signals(x, calibrated=True)
    for z in (signals.z[2].reshape(-1, 3), signals.z[4]):
        assert z.mean(axis=0) == pytest.approx(0, abs=1e-4)
        assert z.var(axis=0) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("layers", "is_linear"),
    [
        ("conv:2:3:identity,avgpool:2,batchnorm,dropout:0.1", True),
        ("conv:2:3:identity,maxpool:1", True),
        ("conv:2:3:identity,maxpool:2", False),
        ("4:identity,batchnorm:relu", False),
        ("dropout:0.1", False),
    ],
)
def test_what_counts_as_linear(layers, is_linear):
    assert ("linear_layers" in findings(bars(layers))) == is_linear


def test_filters_that_start_alike_stay_alike():
    project = changed(changed(bars("conv:3:3:tanh"), 1, np.s_[:], 0.1), 2, np.s_[1:], 0)
    assert "filters of layer 1" in findings(nnviz.train(project, 1))["symmetry"]


def test_dropout_that_often_lets_nothing_through():
    assert (
        "all 2 of its values for 25%" in findings(on_spiral("dropout:0.5,8:relu"))["harsh_dropout"]
    )
    assert findings(on_spiral("8:relu,dropout:0.5")) == {}


@pytest.mark.parametrize(
    ("layers", "batch", "words"),
    [
        ("conv:8:3:relu,dropout:0.9", 16, "dropout rate in layer 2"),
        ("conv:2:3:relu", 16, "too few filters"),
        ("conv:4:3:relu,avgpool:6", 16, "Layer 2 makes the picture very small"),
        ("16:identity,batchnorm:relu", 2, "batch of 2 points"),
        ("maxpool:2", 16, "Without a hidden layer"),
    ],
)
def test_the_advice_for_a_plateau(layers, batch, words):
    assert words in plateaus.advice(bars(layers, batch_size=batch), 0)


def test_the_remedies_for_overfitting_are_those_not_yet_in_use():
    project = set_validation(bars("16:relu,dropout:0.1"), 0.2)
    for point in ((0, 1, 1, 1), (1, 0.5, 1, 0.5), (2, 0.1, 1, 1)):
        project = replace(project, history=project.history.with_point(*point))
    scores = nnviz.evaluate(project)
    train, held = replace(scores.train, loss=0.1, accuracy=1), replace(scores.validation, loss=1)
    (found,) = diagnose(project, replace(scores, train=train, validation=held))
    assert "augmentation, more dropout" in found.message


def test_a_new_residual_block_is_no_finding():
    project = nnviz.train(on_spiral("8:tanh,8:tanh"), 30)
    assert findings(insert_block(project, 2)).keys() == findings(project).keys()
