import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz.cli import main
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Digits, InputColumn, Numbers, Pictures
from nnviz.data.split import Split
from nnviz.data.splitting import with_fewer, with_validation
from nnviz.data.targets import Classes, Values

RANDOM = np.random.default_rng(0)
INPUTS = [
    Numbers(2),
    Numbers.of_table((InputColumn("age"), InputColumn("height"))),
    Pictures(4, 5),
    Pictures(4, 5, 3),
    Digits(),
]
TARGETS = [Values(), Values(2, "cost", "$"), Classes(("a", "b")), Classes(("a", "b", "c"), "kind")]


def data_of(input, target):
    x = input.stored(RANDOM.random((12, input.size)))
    classes = len(target.classes)
    y = np.arange(12) % classes if classes else RANDOM.random((12, target.outputs))
    return Dataset("made up", input, target, Split(x[:9], y[:9]), Split(x[9:], y[9:]))


@pytest.mark.parametrize("reconstruct", [False, True])
@pytest.mark.parametrize("target", TARGETS, ids=repr)
@pytest.mark.parametrize("input", INPUTS, ids=str)
def test_each_input_goes_with_each_target(input, target, reconstruct, tmp_path):
    data = data_of(input, target)
    project = nnviz.train(nnviz.Project.create(data, [], reconstruct=reconstruct), 1)
    nnviz.save(project, tmp_path / "it.nnviz")
    opened = nnviz.load(tmp_path / "it.nnviz")
    assert (opened.data.input, opened.data.target.own) == (input, target)
    assert_array_equal(opened.data.train.y, data.train.stored if reconstruct else data.train.y)

    f, score = opened.predict(data.test.x), nnviz.evaluate(opened).test
    if reconstruct or not target.classes:
        errors = f - (data.test.x if reconstruct else data.test.y)
        assert (score.accuracy, score.rmse) == (
            None,
            pytest.approx(np.sqrt(np.mean(errors**2)), 1e-4),
        )
    else:
        given = f.argmax(axis=1) if f.shape[1] > 1 else f[:, 0] > 0.5
        assert (score.accuracy, score.rmse) == (np.mean(given == data.test.y), None)


def test_an_autoencoders_points_keep_their_labels_through_splitting():
    data = nnviz.load_data("penguins")
    labeled, own = (
        with_fewer(with_validation(each, 0.3), 30) for each in (data, data.reconstructing())
    )
    for origin, split in labeled.splits.items():
        assert_array_equal(own.splits[origin].y, split.x)
        assert_array_equal(own.reconstructing(False).splits[origin].y, split.y)


def test_points_are_typed_only_if_they_say_so():
    points = Split(np.zeros((2, 1)), np.zeros((2, 1)))
    assert Dataset.typed(points).is_typed
    assert not Dataset("one split", Numbers(1), Values(), points, points).is_typed


def test_only_a_reconstruction_is_shown_as_a_picture():
    data = data_of(Pictures(4, 5), Values())
    assert (data.views, data.reconstructing().views) == (("scatter",), ("reconstructions",))


def test_an_imported_network_takes_on_the_target_of_the_data_that_scores_it(tmp_path, capsys):
    two_scores = nnviz.Project.create(data_of(Numbers(2), Values(2)), [])
    nnviz.export(two_scores, path := str(tmp_path / "scores.onnx"))
    assert main(["evaluate", path, "--data", "xor", "--json"]) == 0
    assert set(json.loads(capsys.readouterr().out)) == {
        "points",
        "loss",
        "accuracy",
        "baseline_accuracy",
        "classes",
        "auc",
        "left_out",
        "notes",
    }
