import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_array_equal

import nnviz
from nnviz import InputError
from nnviz.document import edits
from nnviz.document.experiments import running
from nnviz.document.experiments.design import Design
from nnviz.document.experiments.running import conduct
from nnviz.document.experiments.variables import text_of, values_in, variable, variables_of, varied
from nnviz.document.layer_text import read_layers
from nnviz.document.timeline import rewound
from nnviz.explain.analysis.comparisons import curves
from nnviz.exports.loss_curves import loss_curves
from nnviz.exports.svg import svg
from tests.small_pictures import fresh_with

RATES = {"learning_rate": [0.003, 0.1]}


def xor(**settings):
    return nnviz.Project.create(nnviz.load_data("xor"), **settings)


def figures(runs):
    return [(run.status, run.train_loss, run.validation_loss) for run in runs]


def test_each_run_is_what_training_it_alone_gives():
    result = nnviz.sweep(nnviz.train(xor(seed=5), 2), 8, RATES, seeds=2, jobs=1)
    assert [(run.settings["learning_rate"], run.seed) for run in result.runs] == [
        (rate, seed) for rate in (0.003, 0.1) for seed in (5, 6)
    ]
    data, scores = nnviz.load_data("xor", validation_fraction=0.2), []
    for run in result.runs:
        alone = nnviz.train(nnviz.Project.create(data, seed=run.seed, **run.settings), 8)
        scores.append(nnviz.evaluate(alone))
        assert_array_equal(run.project.network.theta, alone.network.theta)
        assert (run.train_loss, run.validation_loss) == (
            scores[-1].train.loss,
            scores[-1].validation.loss,
        )
    assert result.best.settings == {"learning_rate": 0.1}
    assert result.best.validation_loss == pytest.approx(
        np.mean([s.validation.loss for s in scores[2:]])
    )
    assert result.best.test_accuracy == pytest.approx(
        np.mean([s.test.accuracy for s in scores[2:]])
    )


def test_the_test_points_change_nothing_but_the_test_figure():
    project = xor(patience=3)
    flipped = replace(project.data, test=replace(project.data.test, labels=1 - project.data.test.y))
    honest, other = (
        nnviz.sweep(p, 20, RATES, jobs=1) for p in (project, replace(project, data=flipped))
    )
    assert figures(honest.runs) == figures(other.runs)
    assert honest.best.test_accuracy == pytest.approx(1 - other.best.test_accuracy)
    assert [len(run.project.history.curve("test")[0]) for run in honest.runs] == [0, 0]


def test_a_run_that_diverges_is_a_row_and_is_not_chosen():
    project = nnviz.Project.create(nnviz.load_data("houses"), [], optimizer="sgd")
    result = nnviz.sweep(project, 60, {"learning_rate": [100, 0.1]}, jobs=1)
    assert figures(result.runs)[0] == ("diverged", None, None)
    assert (result.best.settings, result.best.test_accuracy) == ({"learning_rate": 0.1}, None)
    assert 70_000 < result.best.test_rmse < 100_000
    assert nnviz.sweep(project, 60, {"learning_rate": [100]}, jobs=1).best is None


def test_short_turns_give_the_same_runs_and_curves(monkeypatch):
    experiment = Design(RATES, 1, 2, 12).on(xor(patience=2, batch_size=50))
    whole, seen = running.conduct(experiment, 1), []
    monkeypatch.setattr(running, "perf_counter", iter(np.cumsum([0, 0, 1] * 10**4)).__next__)
    turns = running.conduct(experiment, 1, seen.append, lambda: None)
    assert len(seen) > 3 * len(whole.runs)
    assert figures(turns.runs) == figures(whole.runs)
    for one, other in zip(turns.runs, whole.runs, strict=True):
        assert_array_equal(one.project.history.points, other.project.history.points)


SCRIPT = """
import nnviz
project = nnviz.Project.create(nnviz.load_data("mnist", size=400), [nnviz.Layer(64, "relu")])
def losses(**how):
    runs = nnviz.sweep(project, 2, {"dropout": [0, 0.5]}, seeds=2, **how).runs
    return [run.validation_loss for run in runs]
alone = losses(jobs=1)
assert len(set(alone)) == 4
"""


@pytest.mark.long
def test_the_number_of_jobs_changes_nothing_and_a_program_without_a_console_ends():
    code = "import sys\nsys.stdin = sys.stdout = sys.stderr = None\nassert losses(jobs=2) == alone"
    subprocess.run([sys.executable, "-c", SCRIPT + code], check=True, timeout=120)


@pytest.mark.long
def test_a_sweep_runs_on_a_dask_cluster(tmp_path):
    pytest.importorskip("distributed")
    cluster = """
import joblib
from dask.distributed import Client, get_task_stream
client = Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
with client, get_task_stream() as tasks, joblib.parallel_config(backend="dask"):
    assert losses() == alone
assert tasks.data
"""
    subprocess.run([sys.executable, "-c", SCRIPT + cluster], check=True, cwd=tmp_path, timeout=120)


@pytest.mark.parametrize(
    ("before", "values", "after"),
    [
        ("conv:2:3:relu,8:relu,4:tanh", {"width": 5}, "conv:2:3:relu,5:relu,5:tanh"),
        ("conv:2:3:relu,8:relu", {"width_1": "6"}, "conv:6:3:relu,8:relu"),
        (
            "conv:2:3:relu,8:relu,dropout:0.1",
            {"depth": 2},
            "conv:2:3:relu" + ",8:relu,dropout:0.1" * 2,
        ),
        ("8:relu,4:tanh", {"depth": 0}, "none"),
        ("8:relu,2:identity,8:relu", {"activation": "Tanh"}, "8:tanh,2:identity,8:tanh"),
        ("8:relu,4:relu", {"dropout": 0.5}, "8:relu,dropout:0.5,4:relu,dropout:0.5"),
        ("8:relu,dropout:0.2,4:relu", {"dropout": 0}, "8:relu,4:relu"),
        ("none", {"hidden": read_layers("3:tanh"), "depth": 2, "width": 7}, "7:tanh,7:tanh"),
    ],
)
def test_a_trait_of_the_hidden_layers_can_vary(before, values, after):
    project, _ = varied(fresh_with(before, (6, 6)), 1, values)
    assert text_of(project.architecture.layers[:-1]) == after


@pytest.mark.parametrize(
    "make", [xor, lambda: nnviz.load("houses"), lambda: fresh_with("conv:2:3:relu,4:relu", (6, 6))]
)
def test_the_values_that_are_proposed_can_be_run(make):
    project = make()
    for name in variables_of(project):
        values = values_in(name, variable(name).usual(project))
        assert len(Design({name: values}, epochs=1).on(project).groups) > 1, name


def test_a_default_learning_rate_follows_the_optimizer_and_a_chosen_one_stays():
    assert varied(xor(), 1, {"optimizer": "sgd"})[0].settings.learning_rate == 0.1
    assert (
        varied(xor(learning_rate=0.02), 1, {"optimizer": "sgd"})[0].settings.learning_rate == 0.02
    )


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("learning_rate", " 0.001, 0.01;0.1 ", ["0.001", "0.01", "0.1"]),
        ("learning_rate", "0.001,0.01", ["0.001", "0.01"]),
        ("learning_rate", "0,001 0,01", ["0,001", "0,01"]),
        ("width", "4,8,16", ["4", "8", "16"]),
        ("points", "100,200 1,000", ["100", "200", "1,000"]),
        ("hidden", "4:relu,4:relu, none", ["4:relu,4:relu", "none"]),
    ],
)
def test_a_list_is_read_as_people_type_it(name, text, values):
    assert values_in(name, text) == values


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"vary": {"speed": [1]}}, "no setting to vary named 'speed'"),
        ({"vary": {"width": 4}}, "list of one or more values for “Width”"),
        ({"vary": ["width"]}, "dictionary"),
        ({"vary": {"learning_rate": [0.1, -1]}}, "must be a positive number"),
        ({"vary": {"points": [201]}}, "from 1 to 200"),
        ({"vary": {"l2": range(40)}, "seeds": 26}, "1,040 runs, and the limit is 1,000"),
        ({"vary": {"hidden": ["4000:relu,4000:relu"]}, "seeds": 7}, "100,000,000 weights"),
        ({"folds": 1}, "number of folds"),
        ({"seeds": 0}, "number of seeds"),
        ({"jobs": 0}, "number of jobs"),
    ],
)
def test_a_sweep_that_cannot_be_run_is_refused_before_any_training(arguments, cause, monkeypatch):
    monkeypatch.delattr(running, "Training")
    with pytest.raises(InputError, match=cause):
        nnviz.sweep(xor(), 1, **{"jobs": 1} | arguments)


def test_runs_are_saved_with_the_project_and_share_their_points(tmp_path):
    project = fresh_with("conv:2:3:relu,batchnorm", (20, 20))
    nnviz.save(project, tmp_path / "bare.nnviz")
    designs = Design({"learning_rate": [0.01, 1e30]}, 1, 3, 2), Design({"points": [6]}, 1, None, 1)
    project = replace(
        project, experiments=tuple(running.conduct(d.on(project), 1) for d in designs)
    )
    nnviz.save(project, tmp_path / "runs.nnviz")
    for old, new in zip(
        project.experiments, nnviz.load(tmp_path / "runs.nnviz").experiments, strict=True
    ):
        assert (new.names, figures(new.runs)) == (old.names, figures(old.runs))
        for was, run in zip(old.runs, new.runs, strict=True):
            assert_array_equal(run.project.history.points, was.project.history.points)
            assert_array_equal(run.project.data.train.x, was.project.data.train.x)
            if run.status == "finished":
                assert nnviz.evaluate(run.project).validation.loss == run.validation_loss
    with zipfile.ZipFile(tmp_path / "runs.nnviz") as archive:
        arrays = safetensors.numpy.load(archive.read("arrays.safetensors"))
    assert sum(array.shape == project.data.train.stored.shape for array in arrays.values()) == 1


def test_experiments_outlast_rewinding_and_other_data():
    project = nnviz.train(xor(), 3)
    project = replace(project, experiments=(running.conduct(Design(epochs=1).on(project), 1),))
    for later in (
        rewound(project, 1),
        edits.reset(project),
        edits.set_data(project, nnviz.load_data("wave")),
    ):
        assert later.experiments == project.experiments


def test_a_curve_from_a_sample_says_so_and_ends_on_the_figure_of_the_table():
    project = nnviz.Project.create(nnviz.load_data("xor", size=4000, test_fraction=0.2))
    experiment = conduct(Design(epochs=2).on(project), 1)
    (run,), chart = experiment.runs, curves(experiment, "train")
    assert chart.series[0].y[-1] == run.train_loss == nnviz.evaluate(run.project).train.loss
    assert chart.y_name == "training loss (estimate)"
    assert curves(experiment, "validation").y_name == "validation loss"
    assert b"training (estimate)" in svg(loss_curves(run.project))


def test_the_usual_initialization_is_shown_by_its_name_and_read_back():
    initialization = variable("initialization")
    shown = initialization.usual(nnviz.load("xor")).split()[0]
    assert (shown, initialization.value(shown)) == ("He/Xavier", "suited")
