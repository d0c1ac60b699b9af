import csv
import json

import numpy as np
import pytest

from nnviz import cli


@pytest.fixture
def run(capsys):
    def run(words, status=0):
        assert cli.main(words.split()) == status
        out, err = capsys.readouterr()
        return json.loads(out, parse_constant=pytest.fail) if "--json" in words else out + err

    return run


def test_only_the_best_settings_have_a_test_figure(run, tmp_path):
    vary = "--vary lr 1e-3 0.1 --vary hidden 4:tanh 8:tanh,8:tanh --seeds 2 --folds 2"
    result = run(f"sweep --data xor --epochs 9 {vary} --jobs 1 --json --out {tmp_path}/runs.csv")
    runs, best = result["runs"], result["best"]
    assert [(each["seed"], each["fold"]) for each in runs] == [(0, 0), (0, 1), (1, 0), (1, 1)] * 4
    assert runs[0]["settings"] == {"lr": "1e-3", "hidden": "4:tanh"}
    assert not [key for each in runs for key in each if "test" in key]
    means = np.reshape([each["validation_loss"] for each in runs], (4, 4)).mean(axis=1)
    assert best.keys() == {"settings", "validation_loss", "test_accuracy", "ranked_by"}
    assert best["ranked_by"] == "validation_loss"
    assert best["settings"] == runs[4 * means.argmin()]["settings"]
    assert best["validation_loss"] == pytest.approx(means.min())
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    assert [(row["lr"], row["hidden"], float(row["train_loss"])) for row in rows] == [
        (*each["settings"].values(), each["train_loss"]) for each in runs
    ]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("optimizer", "RMSProp"),
        ("batch-size", "all"),
        ("noise", "0.3"),
        ("schedule", "cosine"),
        ("patience", "1"),
        ("degree", "2"),
    ],
)
def test_a_run_is_what_train_gives_with_that_flag(run, name, value):
    flags = "--data wave --epochs 6 --json"
    swept = run(f"sweep {flags} --vary {name} {value}")
    alone = run(f"train {flags} --{name} {value} --validation-fraction 0.2")
    assert swept["runs"][0]["validation_loss"] == alone["validation_loss"]
    assert swept["best"]["test_rmse"] == alone["test_rmse"]


def test_the_table_is_printed_and_saved_for_latex(run, tmp_path):
    vary = "--vary activation leaky_relu tanh --vary lr 0.1 1e30"
    said = run(
        f"sweep --data wave --optimizer sgd --epochs 5 {vary} --jobs 1 --out {tmp_path}/t.tex"
    )
    assert (said.count("1 diverged"), said.count("test RMSE")) == (2, 1)
    latex = (tmp_path / "t.tex").read_text()
    assert r"leaky\_relu & 1e30 & 1 (1 diverged)" in latex
    assert {line.count("&") for line in latex.splitlines() if line.endswith(r"\\")} == {5}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--vary out a b", "'out' can't be varied"),
        ("--vary lr", "one or more values"),
        ("--vary lr 1 --vary lr 2", "varied twice"),
        ("--vary lr 0.1 fast", "not 'fast'"),
        ("--vary lr=0.1,1", "as in --vary lr 0.01 0.1"),
        ("--out plot.png", "ends in .csv or .tex"),
        ("--seeds 1001", "limit is 1,000"),
        ("--out nowhere/t.csv", "doesn't exist"),
    ],
)
def test_bad_input_gets_one_message(run, words, cause):
    (message,) = run(f"sweep --data xor {words}", 2).splitlines()
    assert cause in message


def test_a_small_target_does_not_win_by_its_unit(run, tmp_path):
    x = np.random.default_rng(0).uniform(-1, 1, 200)
    np.savetxt(
        tmp_path / "t.csv", np.c_[x, np.sin(3 * x) / 100], delimiter=",", header="x,y", comments=""
    )
    words = f"sweep --data {tmp_path}/t.csv --epochs 8 --vary scaling off on --jobs 1"
    result = run(f"{words} --json")
    (off, on), best = result["runs"], result["best"]
    assert off["validation_loss"] < on["validation_loss"]
    assert off["validation_rmse"] > on["validation_rmse"] == best["validation_rmse"]
    assert (best["settings"], best["ranked_by"]) == ({"scaling": "on"}, "validation_rmse")
    assert "Lowest validation RMSE: scaling on" in run(f"{words} --out {tmp_path}/t.tex")
    latex = (tmp_path / "t.tex").read_text()
    assert r"\textbf{on}" in latex
    assert "Lowest validation RMSE in bold" in latex


@pytest.mark.parametrize(
    ("words", "figure"),
    [
        ("circle --vary loss squared cross_entropy", "accuracy"),
        ("wave --vary loss squared absolute", "rmse"),
        ("houses --vary points 20 200", "rmse"),  # Each scales the prices by its own deviation.
        ("houses --vary l2 0 0.1 --folds 2", "loss"),
        ("penguins --vary scaling off on", "loss"),  # Classes are never scaled.
    ],
)
def test_the_loss_decides_only_where_it_has_one_unit(run, words, figure):
    result = run(f"sweep --data {words} --epochs 3 --jobs 1 --json")
    name, runs = f"validation_{figure}", result["runs"]
    means = np.reshape([each[name] for each in runs], (2, -1)).mean(axis=1)
    assert result["best"]["ranked_by"] == name
    assert result["best"][name] == (max if figure == "accuracy" else min)(means)


@pytest.mark.parametrize("other", ["xor", "houses"])
def test_rows_that_predict_different_things_have_no_winner(run, other):
    said = run(f"sweep --data wave --vary data wave {other} --epochs 1 --jobs 1")
    assert "the rows predict different things" in said
