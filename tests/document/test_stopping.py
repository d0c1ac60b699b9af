from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz.data.splitting import with_validation
from nnviz.document.diagnostics import diagnose
from nnviz.document.timeline import comparable_losses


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


@pytest.fixture(scope="module")
def moments():
    """After each epoch of a run that has validation points and no rules."""
    found = []
    project = nnviz.Project.create(with_validation(start().data, 0.2), learning_rate=0.03)
    nnviz.train(project, 150, on_epoch=lambda moment, _: found.append(moment))
    return found, [nnviz.evaluate(each).validation.loss for each in found]


@pytest.mark.parametrize("patience", [1, 5, 20])
def test_training_stops_once_the_validation_loss_has_stopped_improving(moments, patience):
    projects, losses = moments
    expected = next(n for n in range(1, 151) if n - 1 - np.argmin(losses[:n]) >= patience)
    stopped = nnviz.train(start(patience=patience), 150)
    assert stopped.epoch == expected
    assert_array_equal(stopped.network.theta, projects[np.argmin(losses[:expected])].network.theta)


def test_the_best_weights_are_returned_when_the_epochs_run_out_first(moments):
    projects, losses = moments
    assert np.argmin(losses) < 100
    ended = nnviz.train(start(patience=1000), 150)
    assert_array_equal(ended.network.theta, projects[np.argmin(losses)].network.theta)


def test_training_an_epoch_at_a_time_passes_through_the_same_losses(moments):
    project = start(patience=1000)
    for _ in range(40):
        project = nnviz.train(project, 1)
    assert set(moments[1][:40]) <= set(project.history.curve("validation")[1])


def test_the_test_points_have_no_say_in_when_to_stop():
    honest = start(patience=5)
    flipped = replace(honest.data, test=replace(honest.data.test, labels=1 - honest.data.test.y))
    first, second = (nnviz.train(each, 150) for each in (honest, replace(honest, data=flipped)))
    assert first.epoch == second.epoch < 150
    assert_array_equal(first.network.theta, second.network.theta)


def stored_with_patience(project):
    return replace(project, settings=replace(project.settings, patience=4))


def test_a_project_that_was_stored_with_patience_and_no_validation_points_gets_some():
    stopped = nnviz.train(stored_with_patience(start()), 150)
    assert (len(stopped.data.train), len(stopped.data.validation)) == (24, 6)
    assert stopped.epoch == stopped.history.best.epoch + 4


def test_points_that_were_trained_on_never_become_validation_points():
    trained = nnviz.train(stored_with_patience(nnviz.train(start(), 3)), 2)
    assert (len(trained.data.train), trained.data.validation, trained.epoch) == (30, None, 5)


def test_the_best_loss_is_forgotten_when_the_loss_is_changed():
    squared = nnviz.train(start(patience=1000, loss="squared"), 10)
    trained = nnviz.train(nnviz.with_settings(squared, loss="cross_entropy"), 5)
    assert trained.history.best.loss > squared.history.best.loss
    assert trained.history.best.loss == pytest.approx(nnviz.evaluate(trained).validation.loss)


def test_a_goal_is_reached_by_all_the_training_points_and_not_by_a_sample(monkeypatch):
    project = nnviz.train(start(), 20)
    errors = np.abs(project.predict(project.data.train.x).ravel() - project.data.train.y.ravel())
    easiest, goal = errors.argsort()[:3], 0.9 * nnviz.evaluate(project).train.loss
    monkeypatch.setattr("nnviz.document.evaluation.SAMPLE", 3)
    monkeypatch.setattr("nnviz.document.evaluation.sample_rows", lambda *_: easiest)
    stopped = nnviz.train(nnviz.with_settings(project, stop_loss=goal), 150)
    assert nnviz.evaluate(stopped).train.loss <= goal


def overfitted(**options):
    data = nnviz.load_data("circle", size=200, noise=0.5, **options)
    return nnviz.train(nnviz.Project.create(data, [nnviz.Layer(32, "relu")] * 2), 200)


def overfitting(project):
    found = diagnose(project, nnviz.evaluate(project))
    return next((each for each in found if each.name == "overfitting"), None)


def test_advice_on_overfitting_comes_from_validation_points():
    _, message, offer = overfitting(overfitted(validation_fraction=0.4))
    assert "validation loss has risen since epoch" in message
    assert ("L2 penalty" in message, offer) == (True, None)


def test_test_points_show_the_gap_and_give_no_advice():
    project = overfitted()
    scores, message = nnviz.evaluate(project), overfitting(project).message
    assert message == (
        f"Overfitting: the accuracy is {scores.train.accuracy:.1%} on the training set, but "
        f"{scores.test.accuracy:.1%} on the test set. To compare ways to reduce it, you need a "
        "validation set."
    )
    assert overfitting(nnviz.with_settings(project, hide_test=True)) is None


def test_overfitting_is_not_read_from_losses_of_another_kind():
    project = overfitted(validation_fraction=0.4)
    assert overfitting(replace(project, history=project.history.with_mark(200, "Learning rate")))
    changed = nnviz.train(nnviz.with_settings(project, loss="absolute"), 3)
    assert comparable_losses(changed, "validation")[0].tolist() == [201, 202, 203]
    assert overfitting(changed) is None


@pytest.mark.parametrize("rule", [{"stop_epoch": 9}, {"stop_loss": 0.4}, {"patience": 8}])
def test_a_run_that_was_saved_on_the_way_stops_at_the_same_place(rule, tmp_path):
    whole = nnviz.train(start(schedule="inverse", l2=1e-4, **rule), 150)
    assert whole.epoch < 150
    part = nnviz.train(start(schedule="inverse", l2=1e-4, **rule), int(whole.epoch) - 3)
    nnviz.save(part, tmp_path / "part.nnviz")
    resumed = nnviz.train(nnviz.load(tmp_path / "part.nnviz"), 150)
    assert resumed.epoch == whole.epoch
    assert_array_equal(resumed.network.theta, whole.network.theta)
