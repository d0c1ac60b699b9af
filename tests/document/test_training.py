from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz import Layer, Project, load_data
from nnviz.document.examples import EXAMPLES
from nnviz.document.training import Training
from nnviz.engine.trainer import Trainer
from tests.default_runs import LEARNED, ends_well

every_optimizer = pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])


def stepped(project, steps):
    training = Training(project)
    for _ in range(steps):
        training.step()
    return training.snapshot()


def test_one_seed_gives_one_result():
    first, again, other = (
        nnviz.train(Project.create(load_data("spiral"), seed=seed), 3) for seed in (4, 4, 5)
    )
    assert_array_equal(first.network.theta, again.network.theta)
    assert not np.array_equal(first.network.theta, other.network.theta)


def test_single_steps_give_what_whole_epochs_give():
    project = Project.create(load_data("xor"), batch_size=100)
    assert_array_equal(stepped(project, 6).network.theta, nnviz.train(project, 2).network.theta)


@every_optimizer
@pytest.mark.parametrize("through_file", [False, True], ids=["memory", "file"])
@pytest.mark.parametrize("name", ["blobs", "houses"])
def test_resuming_in_mid_epoch_equals_never_stopping(name, optimizer, through_file, tmp_path):
    project = Project.create(load_data(name), optimizer=optimizer, batch_size=32)
    paused = stepped(project, 13)
    assert paused.epoch % 1
    if through_file:
        nnviz.save(paused, tmp_path / "paused.nnviz")
        paused = nnviz.load(tmp_path / "paused.nnviz")
    assert_array_equal(stepped(paused, 137).network.theta, stepped(project, 150).network.theta)


def test_training_leaves_the_given_project_as_it_was(trained_xor):
    vectors = trained_xor.network.theta, *trained_xor.checkpoint.moments
    before = np.array(vectors)
    assert nnviz.train(trained_xor, 2).epoch == 32
    assert_array_equal(vectors, before)


def test_the_history_has_the_start_and_each_epoch(trained_xor):
    assert trained_xor.history.points[:, 0].tolist() == list(range(31))


@pytest.mark.parametrize(
    ("name", "optimizer"),
    [*product(LEARNED, ["adam"]), *product(["xor", "penguins"], ["sgd", "momentum"])],
)
@pytest.mark.default_runs
def test_the_defaults_end_well(name, optimizer):
    """`benchmarks.findings` tries every optimizer on all of them."""
    assert ends_well(name, optimizer)


@pytest.mark.parametrize(
    "name", [n for n in EXAMPLES if n not in ("digits", "digits-conv", "resnet18", "names-trained")]
)
def test_every_example_but_the_trained_ones_opens_untrained(name):
    assert nnviz.load(name).epoch == 0


def test_rmse_is_in_the_units_of_the_target(trained_houses):
    test = trained_houses.data.test
    expected = np.sqrt(np.mean((trained_houses.predict(test.x) - test.y) ** 2))
    assert nnviz.evaluate(trained_houses).test.rmse == pytest.approx(expected, rel=1e-5)


def test_scores_of_a_large_set_cover_every_point():
    project = Project.create(load_data("blobs", size=10_000))
    test, score = project.data.test, nnviz.evaluate(project).test
    f = project.predict(test.x)
    assert score.accuracy == pytest.approx(np.mean(f.argmax(axis=1) == test.y))
    assert score.loss == pytest.approx(-np.log(f[np.arange(5000), test.y]).mean(), rel=1e-5)


@pytest.mark.parametrize("batch_size", ["all", 16])
def test_divergence_keeps_the_very_last_finite_weights(batch_size):
    start = Project.create(
        load_data("wave"),
        [Layer(4, "identity")],
        optimizer="sgd",
        learning_rate=3,
        batch_size=batch_size,
    )
    with pytest.raises(nnviz.DivergedError, match="learning rate 3 is") as caught:
        nnviz.train(start, 100)
    kept = caught.value.project
    assert kept.checkpoint.step > 0
    assert nnviz.evaluate(kept).finite
    assert np.isfinite(kept.history.points).all()
    assert_array_equal(kept.network.theta, stepped(start, kept.checkpoint.step).network.theta)
    trainer = Trainer(kept.checkpoint, kept.settings, kept.prepared(kept.data.train))
    trainer.step()
    assert not nnviz.evaluate(replace(kept, checkpoint=trainer.checkpoint())).finite
