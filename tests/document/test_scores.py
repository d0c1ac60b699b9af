"""Baselines, the figures of each class, and balancing."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz.cli import main
from nnviz.document import baselines
from nnviz.document.class_figures import class_scores, confusion_matrix, curves_of
from nnviz.document.diagnostics import diagnose
from nnviz.explain.analysis.landscape import SampledObjective
from nnviz.explain.parts import Weight
from nnviz.explain.steps.walkthrough import Walkthrough


def table(folder, sizes, apart=0.0, name="cases.csv"):
    """Classes a, b, … of these sizes, whose means lie `apart`."""
    random, y = np.random.default_rng(len(name)), np.repeat(range(len(sizes)), sizes)
    x = random.normal(size=(len(y), 2)) + apart * y[:, None]
    rows = [f"{u:.5f},{v:.5f},{'abc'[c]}" for (u, v), c in zip(x, y, strict=True)]
    (folder / name).write_text("\n".join(["u,v,label", *rows]))
    return folder / name


def created(path, **settings):
    return nnviz.Project.create(nnviz.load_data(path), **settings)


def guessing(project):
    found = diagnose(project, nnviz.evaluate(project))
    return next((each for each in found if each.name == "guessing"), None)


def test_a_class_that_is_absent_or_never_predicted_scores_0():
    confusion = confusion_matrix(np.array([0, 0, 0, 1]), np.array([0, 0, 2, 0]), 4)
    figures = [(c.points, c.precision, c.recall, c.f1) for c in class_scores(confusion, "abcd")]
    assert_allclose(figures, [(3, 2 / 3, 2 / 3, 2 / 3), (1, 0, 0, 0), (0,) * 4, (0,) * 4])


def test_curves_with_ties_agree_with_scikit_learn():
    metrics, random = pytest.importorskip("sklearn.metrics"), np.random.default_rng(0)
    actual, outputs = random.integers(2, size=60), random.integers(9, size=60) / 8
    curves = curves_of(actual, outputs)
    roc = curves.false_positive_rate, curves.recall, curves.thresholds
    assert_allclose(roc, metrics.roc_curve(actual, outputs, drop_intermediate=False))
    assert_allclose(curves.precision[::-1], metrics.precision_recall_curve(actual, outputs)[0])
    assert curves.auc == pytest.approx(metrics.roc_auc_score(actual, outputs))
    assert curves.recall[curves.index_at(0.5)] == metrics.recall_score(actual, outputs > 0.5)
    assert curves_of(np.ones(60, int), outputs) is None


def test_the_commands_report_the_figures_that_scikit_learn_gives(tmp_path, capsys):
    metrics, model = pytest.importorskip("sklearn.metrics"), str(tmp_path / "model.nnviz")
    data = str(table(tmp_path, (150, 50), 1))
    main(["train", "--data", data, "--balance", "--epochs", "20", "--out", model, "--json"])
    assert json.loads(capsys.readouterr().out)["baseline_accuracy"] == 0.75
    main(["evaluate", model, "--json"])
    report, project = json.loads(capsys.readouterr().out), nnviz.load(model)
    y, p = project.data.test.y, project.predict(project.data.test.x)[:, 0]
    keys = "precision", "recall", "f1", "points"
    figures = [[each[key] for each in report["classes"]] for key in keys]
    assert_allclose(figures, metrics.precision_recall_fscore_support(y, p > 0.5))
    assert report["auc"] == pytest.approx(metrics.roc_auc_score(y, p))
    weights = np.array([2 / 3, 2])[y]
    assert report["loss"] == pytest.approx(metrics.log_loss(y, p, sample_weight=weights), 1e-5)
    lower = nnviz.evaluate(project).test.at_threshold(0.3)
    assert lower.confusion.tolist() == metrics.confusion_matrix(y, p > 0.3).tolist()


@pytest.mark.parametrize("read", [str, nnviz.load_data])
def test_on_other_data_the_baseline_still_gives_the_commonest_training_class(tmp_path, read):
    project = created(table(tmp_path, (80, 20)))
    other = read(table(tmp_path, (10, 40), name="other cases.csv"))
    assert nnviz.evaluate(project, other).baseline_accuracy == 0.2


def test_the_baseline_of_a_number_is_the_training_mean():
    data = nnviz.load_data("houses")
    expected = np.sqrt(np.mean((data.test.y - data.train.y.mean()) ** 2))
    score = nnviz.evaluate(nnviz.Project.create(data)).test
    assert score.baseline_rmse == pytest.approx(expected)
    assert (score.baseline_accuracy, score.classes, score.auc) == (None, (), None)


def test_a_network_that_ignores_a_rare_class_is_told_to_balance(tmp_path):
    start = created(table(tmp_path, (570, 30), 0.7))
    assert not guessing(start)
    assert not guessing(nnviz.train(start, 2))
    trained = nnviz.train(start, 30)
    finding = guessing(trained)
    assert "always answering “a”" in finding.message
    assert "of 6 in the class “b”" in finding.message
    balanced = nnviz.train(finding.offer.edit(trained), 60)
    score = nnviz.evaluate(balanced).test
    assert score.accuracy < 0.9
    assert score.classes[1].recall >= 0.5
    assert not guessing(balanced)
    assert balanced.loss_unit != trained.loss_unit


@pytest.mark.parametrize(
    ("settings", "points"), [({"patience": 3}, "validation"), ({"hide_test": True}, "training")]
)
def test_the_finding_spares_the_test_points_where_it_should(tmp_path, settings, points):
    project = nnviz.train(created(table(tmp_path, (570, 30)), **settings), 100)
    assert f"on the {points} points" in guessing(project).message


@pytest.mark.parametrize(("found", "beats"), [(0, False), (1, False), (4, False), (20, True)])
def test_a_hair_above_the_baseline_does_not_beat_it(tmp_path, found, beats):
    score = nnviz.evaluate(created(table(tmp_path, (4750, 250)))).test
    assert baselines.beats_baseline(replace(score, accuracy=(950 + found) / 1000), False) == beats


@pytest.mark.parametrize("loss", ["cross_entropy", "squared", "absolute"])
@pytest.mark.parametrize("sizes", [(40, 10), (30, 15, 5)])
def test_a_balanced_loss_and_its_gradients_agree_with_pytorch(tmp_path, sizes, loss):
    torch = pytest.importorskip("torch")
    settings = {"loss": loss, "optimizer": "sgd", "learning_rate": 1, "batch_size": "all"}
    project = created(table(tmp_path, sizes, 1), hidden=[], balance=True, **settings)
    x, y = (torch.tensor(each, dtype=torch.float64) for each in project.sample(50))
    W = torch.tensor(project.network.weights[0], dtype=torch.float64, requires_grad=True)
    z, labels = x @ W[1:] + W[0], project.data.train.y
    f = z.softmax(1) if len(sizes) > 2 else z.sigmoid()
    entropy = -y * f.log() - (len(sizes) == 2) * (1 - y) * (1 - f).log()
    each = {"cross_entropy": entropy, "squared": (f - y) ** 2, "absolute": (f - y).abs()}[loss]
    risk = sum(each[labels == c].sum(1).mean() for c in range(len(sizes))) / len(sizes)
    risk.backward()

    step = Walkthrough.of(project, project.data.train, 0)
    assert_allclose(step.gradients[0], W.grad, atol=1e-12)
    assert step.estimate(Weight(1, 1, 1)).slope == pytest.approx(W.grad[1, 0].item(), 1e-5)
    moved = project.network.weights[0] - nnviz.train(project, 1).network.weights[0]
    assert_allclose(moved, W.grad, atol=1e-6)
    height = SampledObjective(project, lambda: None)(project.network.theta)
    assert_allclose(
        [step.trace.loss, nnviz.evaluate(project).train.loss, height], risk.item(), 1e-5
    )


def test_a_number_cannot_be_balanced():
    with pytest.raises(nnviz.InputError, match="Only classes can be balanced"):
        nnviz.Project.create(nnviz.load_data("wave"), balance=True)


def test_an_experiment_can_vary_the_balance(tmp_path, capsys):
    data = str(table(tmp_path, (80, 20), 1))
    sweep = ["sweep", "--data", data, "--vary", "balance", "off", "on", "--jobs=1", "--epochs=2"]
    main([*sweep, "--json"])
    assert json.loads(capsys.readouterr().out)["best"]["ranked_by"] == "validation_accuracy"
    main(sweep)
    assert "often lowers the accuracy" in " ".join(capsys.readouterr().out.split())


def test_the_data_command_gives_the_class_sizes(tmp_path, capsys):
    main(["data", str(table(tmp_path, (95, 5)))])
    assert "Class sizes: 95 “a” (95%) and 5 “b” (5%)." in capsys.readouterr().out
