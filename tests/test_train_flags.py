import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz import cli


@pytest.fixture
def train(capsys, tmp_path):
    def run(options, statuses=(0,)):
        path = tmp_path / "run.nnviz"
        assert cli.main(["train", "--json", "--out", str(path), *options.split()]) in statuses
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail), nnviz.load(path)

    return run


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("--init small", {"initialization": "small"}),
        ("--schedule cosine", {"schedule": "cosine", "schedule_epochs": 4}),
        ("--schedule Step --schedule-epochs 2", {"schedule": "step", "schedule_epochs": 2}),
        ("--l1 0.01", {"l1": 0.01}),
        ("--l2 1e-2", {"l2": 0.01}),
    ],
)
def test_flags_train_as_the_same_settings_do_in_python(train, options, settings):
    _, saved = train(f"--data xor --epochs 4 {options}")
    expected = nnviz.train(nnviz.Project.create(nnviz.load_data("xor"), **settings), 4)
    assert_array_equal(saved.network.theta, expected.network.theta)
    assert {name: getattr(saved.settings, name) for name in settings} == settings


def test_stop_loss_ends_the_run_at_that_loss(train):
    result, saved = train("--data xor --stop-loss 0.3")
    assert result["train_loss"] <= 0.3 < saved.history.points[-2, 1]
    assert (result["status"], result["epochs"]) == ("finished", saved.epoch)


def test_patience_returns_the_weights_with_the_lowest_validation_loss(train):
    options = "--data circle --size 60 --noise 0.4 --lr 0.1"
    result, saved = train(f"{options} --patience 6")
    assert result["epochs"] == result["best_epoch"] + 6
    then, expected = train(f"{options} --validation-fraction 0.2 --epochs {result['best_epoch']}")
    assert_array_equal(saved.network.theta, expected.network.theta)
    for key in ("validation_loss", "validation_accuracy", "test_loss"):
        assert result[key] == then[key]


def test_a_run_that_chooses_nothing_has_no_validation_points(train):
    result, saved = train("--data xor --epochs 2")
    assert (result["validation_loss"], result["best_epoch"], len(saved.data.train)) == (
        None,
        None,
        250,
    )


def test_hidden_test_figures_stay_hidden_in_the_saved_project(train):
    result, saved = train("--data houses --epochs 2 --hide-test --validation-fraction 0.25")
    assert (result["test_loss"], result["test_rmse"]) == (None, None)
    assert result["validation_rmse"] > 0
    assert saved.settings.hide_test


def test_an_autoencoder_reports_the_error_of_each_pixel(train):
    result, saved = train("--data mnist --size 200 --reconstruct --hidden 2:identity --epochs 2")
    x = nnviz.load_data("mnist").test.x
    assert saved.architecture.widths == (784, 2, 784)
    assert result["test_rmse"] == pytest.approx(
        np.sqrt(np.square(saved.predict(x) - x).mean()), 1e-4
    )
    assert result["diagnostics"] == []


def test_findings_are_in_the_json(train):
    result, _ = train("--data xor --epochs 2 --init zeros")
    assert [each["name"] for each in result["diagnostics"]] == ["symmetry"]


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--init ones", "zeros"),
        ("--schedule linear", "cosine"),
        ("--schedule-epochs 0", "span"),
        ("--schedule-epochs 1.5", "span"),
        ("--l1 -1e-3", "L1"),
        ("--l1 much", "L1"),
        ("--l2 nan", "L2"),
        ("--l2 inf", "L2"),
        ("--stop-loss 0", "loss to stop at"),
        ("--patience 0", "patience"),
        ("--patience 2.5", "patience"),
    ],
)
def test_a_bad_value_gets_one_line_and_status_2(capsys, options, word):
    assert cli.main(["train", "--data", "xor", *options.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert word in err


@pytest.mark.parametrize("data", ["spiral", "houses"])
@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
@pytest.mark.parametrize("huge", ["--lr 1e6", "--lr 1e300", "--l1 1e30", "--l2 1e9", "--l2 1e308"])
def test_huge_values_leave_only_finite_numbers(train, data, optimizer, huge):
    result, saved = train(f"--data {data} --epochs 4 --optimizer {optimizer} {huge}", (0, 3))
    assert np.isfinite([result["train_loss"], result["test_loss"]]).all()
    for values in (saved.network.theta, saved.history.points, *saved.checkpoint.moments):
        assert np.isfinite(values).all()


def test_dropout_and_normalization_train_on_a_table(train):
    result, saved = train(
        "--data penguins --hidden 8:identity,batchnorm:relu,dropout:0.2 --epochs 10"
    )
    assert result["parameters"] == 5 * 8 + 2 * 8 + 9 * 3
    assert result["test_accuracy"] > 0.95
    assert nnviz.evaluate(saved).test.loss == result["test_loss"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--data penguins --hidden conv:4:3:relu", "plain list of 4 numbers"),
        ("--data mnist --hidden maxpool:7,conv:4:5:relu", "5 × 5 pixels is larger than the 4 × 4"),
        ("--data xor --hidden 4:tanh,batchnorm --batch-size 1", "batch of one"),
        ("--data mnist --hidden conv:8:3:relu,batchnorm --batch-size all", "60,000 points are too"),
        ("--data mnist --hidden conv:1024:3:relu,conv:1024:3:relu", "limit is 2,500,000,000"),
    ],
)
def test_a_layer_that_cannot_stand_there_is_refused_with_the_reason(capsys, options, cause):
    assert cli.main(["train", *options.split()]) == 2
    assert cause in capsys.readouterr().err


def test_overfitting_without_validation_points_names_the_flag(capsys):
    words = "train --data circle --size 40 --noise 0.5 --hidden 32:relu,32:relu --epochs 400 --json"
    assert cli.main(words.split()) == 0
    (found,) = json.loads(capsys.readouterr().out)["diagnostics"]
    assert found.keys() == {"name", "message"}
    assert found["message"].endswith("Add a validation set with --validation-fraction 0.2.")
