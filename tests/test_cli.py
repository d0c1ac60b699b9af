import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz import cli


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def train(capsys):
    def run(options, status=0):
        assert cli.main(["train", "--json", *shlex.split(options)]) == status
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return run


def test_the_readmes_network_learns_from_some_of_mnist(train):
    result = train("--data mnist --size 2000 --hidden 200:relu --epochs 8")
    assert (result["status"], result["parameters"], result["epochs"]) == ("finished", 159_010, 8)
    assert result["test_accuracy"] >= 0.88
    assert len(result["epoch_seconds"]) == 8


@pytest.mark.parametrize("options", ["", "--optimizer sgd", "--optimizer momentum", "--seed 3"])
def test_houses_without_a_hidden_layer_end_at_least_squares(train, options):
    rows = nnviz.load_data("houses").train
    squares = np.linalg.lstsq(np.insert(rows.x, 0, 1, axis=1), rows.y)[1][0]
    result = train(f"--data houses --hidden none {options}")
    assert result["train_rmse"] == pytest.approx(np.sqrt(squares / len(rows)), rel=1e-3)


@pytest.mark.parametrize(("data", "figure"), [("xor", "test_accuracy"), ("wave", "test_rmse")])
def test_json_has_the_lasting_keys(train, data, figure):
    keys = set(train(f"--data {data} --epochs 0"))
    assert {"status", "parameters", "epochs", "train_loss", "test_loss", "epoch_seconds"} <= keys
    assert keys & {"test_accuracy", "test_rmse"} == {figure}


def test_the_command_line_and_python_give_the_same_weights(train):
    train(
        "--data blobs --size 90 --noise 0.4 --test-fraction 0.3 --data-seed 2 --seed 7 --epochs 3 "
        "--hidden 5:silu,3:sine --optimizer momentum --lr 0.02 --batch-size 10 --loss absolute "
        "--out model.nnviz"
    )
    project = nnviz.Project.create(
        nnviz.load_data("blobs", size=90, noise=0.4, test_fraction=0.3, seed=2),
        [nnviz.Layer(5, "silu"), nnviz.Layer(3, "sine")],
        optimizer="momentum",
        learning_rate=0.02,
        batch_size=10,
        loss="absolute",
        seed=7,
    )
    expected = nnviz.train(project, 3).network.theta
    assert_array_equal(nnviz.load("model.nnviz").network.theta, expected)


def test_batch_size_all_takes_one_step_an_epoch(train):
    train("--data xor --batch-size all --epochs 4 --out model.nnviz")
    assert nnviz.load("model.nnviz").checkpoint.step == 4


def test_the_plain_report_names_the_network_and_shows_dollars(capsys):
    assert cli.main(["train", "--data", "houses", "--hidden", "none", "--epochs", "1"]) == 0
    out = capsys.readouterr().out
    assert "3-1, 4 parameters" in out
    assert "RMSE $" in out


def test_examples_are_listed_by_name(capsys):
    assert cli.main(["examples"]) == 0
    names = {line.split()[0] for line in capsys.readouterr().out.splitlines()}
    assert {"xor", "spiral", "houses", "mnist"} <= names


@pytest.mark.parametrize(
    "options",
    [
        "--data houses --hidden none --optimizer sgd --lr 10",
        "--data wave --hidden 8:relu,8:identity --optimizer momentum --lr 1000",
        "--data blobs --hidden 8:relu --lr 1e30",
        "--data xor --lr 1e300",
    ],
)
def test_divergence_exits_with_3_and_saves_finite_weights(train, options):
    result = train(f"{options} --out model.nnviz", status=3)
    assert result["status"] == "diverged"
    assert result["train_loss"] > 0
    assert nnviz.evaluate(nnviz.load("model.nnviz")).finite


def test_initial_weights_that_overflow_get_a_message_and_no_scores(capsys):
    options = "--data circle --reconstruct --hidden 8:relu,8:relu,sample:2,8:relu --init large"
    assert cli.main(["train", *options.split()]) == 3
    printed = capsys.readouterr()
    assert not printed.out
    assert "The initial weights are too large" in printed.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train", "--data"),
        ("train --data", "--data"),
        ("train --data nmist", "no file, folder or data set named 'nmist'"),
        ("train --data houses --target beds", "'price'"),
        ("train --data houses --loss cross_entropy", "is for classes"),
        ("train --data houses --size 50", "can't be set"),
        *(
            (f"train --data xor {options}", cause)
            for options, cause in [
                ("--color red", "--color"),
                ("--optimizer adamw", "no optimizer named"),
                ("--optimizer adamw --lr 0.1", "no optimizer named"),
                ("--loss hinge", "no loss named"),
                ("--hidden 4:rleu", "no activation named"),
                ("--hidden 0:relu", "width"),
                ("--hidden -4:relu", "width"),
                ("--hidden 4:relu,-1:tanh", "width"),
                ("--hidden 2.5:relu", "width"),
                ("--hidden 99999999:relu", "width"),
                ("--hidden 4096:relu,4096:relu,4096:relu", "limit"),
                ("--hidden 4", "200:relu"),
                ("--hidden ''", "200:relu"),
                *(
                    (f"--lr {rate}", "learning rate must be a positive number")
                    for rate in ["0", "-1", "-1e-3", "nan", "inf", "-inf", "fast", "1e-999", "''"]
                ),
                ("--batch-size 0", "batch size"),
                ("--batch-size some", "batch size"),
                ("--epochs -1", "epochs"),
                ("--epochs 1.5", "epochs"),
                ("--seed -1", "seed"),
                (f"--seed {2**64}", "seed"),
                ("--noise -1", "noise"),
                ("--test-fraction 1", "test fraction"),
                ("--out missing/model.nnviz", "doesn't exist"),
                ("--out damaged.nnviz/model.nnviz", "can't be saved"),
                ("--out .", "folder"),
                ("--out missing/", "folder"),
                (f"--out {'x' * 300}", "can't be saved"),
            ]
        ),
        ("examples xor", "xor"),
        ("--example sprial", "no example named 'sprial'"),
        ("--example blank", "no example named 'blank'"),
        ("describe blank", "neither a file nor an example"),
        ("--example ''", "no example named ''"),
        ("trian", "neither a file nor an example"),
        ("missing.nnviz", "missing.nnviz can't be opened"),
        ("damaged.nnviz", "It is damaged"),
        ("damaged.nnviz --example xor", "not allowed"),
    ],
    ids=lambda text: text[:60],
)
def test_bad_input_gets_one_plain_message_before_any_work(words, cause, capsys, monkeypatch):
    Path("damaged.nnviz").write_text("Not a project")
    monkeypatch.setattr(cli, "train", lambda *_, **__: pytest.fail("Training began."))
    monkeypatch.setattr("nnviz.gui.open_window", lambda *_: pytest.fail("The window opened."))
    assert cli.main(shlex.split(words)) == 2
    out, err = capsys.readouterr()
    (message,) = err.splitlines()
    assert message.startswith("nnviz: ")
    assert cause in message
    assert not out


@pytest.mark.parametrize(
    ("rate", "status", "start"), [("0", 2, "The learning rate"), ("10", 3, "Training diverged")]
)
def test_the_process_exits_with_the_status_and_no_traceback(rate, status, start):
    words = ["train", "--data", "houses", "--hidden", "none", "--optimizer", "sgd", "--lr", rate]
    done = subprocess.run([sys.executable, "-m", "nnviz", *words], capture_output=True, text=True)
    (message,) = done.stderr.splitlines()
    assert done.returncode == status
    assert message.startswith(f"nnviz: {start}")
