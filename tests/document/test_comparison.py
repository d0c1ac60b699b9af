from dataclasses import replace

import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz import Layer
from nnviz.document.comparison import is_comparable, kept, labels


def run(data="xor", **settings):
    return nnviz.Project.create(nnviz.load_data(data), **settings)


def layers(*activations):
    return {"hidden": [Layer(4, each) for each in activations]}


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ({}, {"seed": 1}, ["seed 0", "seed 1"]),
        ({}, {"learning_rate": 0.5, "l2": 0.1}, ["γ 0.01, L2 0", "γ 0.5, L2 0.1"]),
        ({}, {"batch_size": "all"}, ["batch 32", "batch all"]),
        ({}, {"schedule": "step"}, ["constant γ", "step γ over 100"]),
        ({}, {"initialization": "zeros"}, ["suited start", "all zeros start"]),
        (layers("tanh"), layers("tanh", "tanh"), ["2-4-1", "2-4-4-1"]),
        (layers("tanh", "tanh"), layers("tanh", "relu"), ["tanh", "tanh/relu"]),
    ],
)
def test_runs_are_named_by_what_differs(first, second, names):
    assert labels([run(**first), run(**second)]) == names


def test_runs_that_are_otherwise_alike_are_named_by_their_length():
    runs = [nnviz.train(run(), 1), nnviz.train(run(), 3), run(seed=1)]
    assert labels(runs[:2]) == ["1 epoch", "3 epochs"]
    assert labels(runs) == ["seed 0, 1 epoch", "seed 0, 3 epochs", "seed 1"]


def test_a_long_run_s_length_is_written_out():
    project = run()
    checkpoint = replace(project.checkpoint, seen=12_345 * len(project.data.train))
    assert labels([replace(project, checkpoint=checkpoint)]) == ["12,345 epochs"]


def test_a_kept_run_has_its_curve_and_weights_but_nothing_to_resume_from(trained_xor):
    light = kept(trained_xor)
    assert_array_equal(light.history.points, trained_xor.history.points)
    assert_array_equal(light.network.theta, trained_xor.network.theta)
    assert (light.history.waypoints, light.checkpoint.moments) == ((), ())


def test_only_runs_in_one_landscape_are_comparable():
    assert is_comparable(run(), run(seed=1, optimizer="sgd"))
    assert not is_comparable(run(), run(**layers("tanh")))
    assert not is_comparable(run(**layers("tanh")), run("circle", **layers("tanh")))
