import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import Add, BatchNorm, Dropout, Layer, Project
from nnviz.document import edits, frozen_outputs
from nnviz.document.experiments.variables import varied
from nnviz.engine.frozen import Base
from nnviz.engine.gradient_check import finite_difference
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.explain.analysis.landscape import Landscape
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.parts import Weight
from nnviz.explain.steps.stages import quantities_of, stage_lines
from nnviz.explain.steps.walkthrough import Walkthrough, stages

HIDDEN = [Layer(5, "tanh"), BatchNorm(), Dropout(0.3), Layer(4, "tanh"), Dropout(0.2)]


@pytest.fixture(scope="module")
def trained():
    return nnviz.train(Project.create(nnviz.load_data("circle", size=80), HIDDEN), 2)


def assert_same_start(one, other, count):
    for part in ("weights", "statistics"):
        for b in range(count):
            assert_array_equal(getattr(one.network, part)[b], getattr(other.network, part)[b])


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_frozen_layers_stay_under_every_optimizer_penalty_and_reset(trained, optimizer):
    start = nnviz.with_settings(trained, frozen=3, optimizer=optimizer, l1=0.01, l2=0.01)
    after = nnviz.train(start, 2)
    for later in (after, edits.reset(after), edits.set_seed(after, 5)):
        assert_same_start(later, trained, 3)
        assert not np.array_equal(later.network.weights[3], trained.network.weights[3])


def test_the_scores_are_those_of_the_whole_network(trained):
    after = nnviz.train(nnviz.with_settings(trained, frozen=3), 1)
    test = after.data.test
    p = after.predict(test.x)[:, 0]
    loss = -np.log(np.where(test.y, p, 1 - p)).mean()
    assert_allclose(nnviz.evaluate(after).test.loss, loss, rtol=1e-5)


SKIPPING = [Layer(4, "tanh"), BatchNorm(), Dropout(0.3), Layer(4, "tanh"), Dropout(0.2), Add(4)]


@pytest.mark.parametrize("frozen", range(1, 7))
def test_a_step_descends_the_whole_networks_slope_wherever_the_boundary_lies(frozen):
    """Layers 2 to 5 are inside the skip."""
    start = nnviz.train(Project.create(nnviz.load_data("circle", size=40), SKIPPING), 2)
    start = nnviz.with_settings(
        start, frozen=frozen, optimizer="sgd", learning_rate=0.5, batch_size="all"
    )
    after, (x, y) = nnviz.train(start, 1), start.sample(40)
    assert_same_start(after, start, frozen)
    training = 0, start.checkpoint.step, frozen
    for b in (b for b in start.architecture.weighted if b > frozen):
        found = finite_difference(start.network, x, y, "cross_entropy", b, (1, 0), None, training)
        moved = start.network.weights[b - 1][1, 0] - after.network.weights[b - 1][1, 0]
        assert_allclose(moved, 0.5 * found.slope, atol=1e-5)


def test_frozen_normalization_and_dropout_work_as_outside_training(trained):
    x, y = trained.sample(10)
    trace = trained.network.trace(x, y, "cross_entropy", training=True, frozen=5)
    assert_allclose(trace.output, trained.network(x), atol=1e-6)


def test_each_point_passes_the_frozen_layers_once_through_pauses_and_later_edits(
    trained, monkeypatch
):
    counts, call = [], Base.__call__
    monkeypatch.setattr(Base, "__call__", lambda own, x, *a: counts.append(len(x)) or call(own, x))
    project = nnviz.train(nnviz.with_settings(trained, frozen=1), 2)
    project = nnviz.train(edits.set_weights(project, 4, (1, 1), 0.5), 2)
    nnviz.evaluate(project)
    assert sum(counts) == 80
    nnviz.train(edits.set_weights(project, 1, (1, 1), 0.5), 2)
    assert sum(counts) == 160


def test_outputs_that_are_too_large_to_keep_give_the_same_run(trained, monkeypatch):
    start = nnviz.with_settings(trained, frozen=3)
    kept = nnviz.train(start, 2)
    monkeypatch.setattr(frozen_outputs, "MOST_BYTES", 0)
    assert_allclose(nnviz.train(start, 2).network.theta, kept.network.theta, atol=1e-5)


def test_a_saved_run_goes_on_as_if_it_had_never_stopped(trained, tmp_path):
    start = nnviz.train(nnviz.with_settings(trained, frozen=3), 1)
    nnviz.save(start, tmp_path / "frozen.nnviz")
    again = nnviz.load(tmp_path / "frozen.nnviz")
    assert again.settings.frozen == 3
    assert_array_equal(nnviz.train(again, 1).network.theta, nnviz.train(start, 1).network.theta)


def test_the_last_layer_cannot_be_frozen(trained):
    with pytest.raises(nnviz.InputError, match="at most 5 of the 6"):
        nnviz.with_settings(trained, frozen=6)


def test_a_new_split_does_not_keep_frozen_layers_that_learned_its_test_points(trained):
    new = edits.set_validation(nnviz.with_settings(trained, frozen=3), 0.2)
    assert (new.settings.frozen, new.network.weights[0][0].any()) == (0, False)
    assert "unfrozen" in new.note


def test_step_through_sends_nothing_back_to_frozen_layers(trained):
    project = nnviz.with_settings(trained, frozen=3)
    walk = Walkthrough.of(project, project.data.train.first(4), 4)
    order = stages(project.architecture, 3)
    assert min(each.layer for each in order if each.kind in ("delta", "gradient")) == 4
    assert_same_start(walk.updated, trained, 3)
    for focus in (Weight(1, 1, 1), Weight(4, 1, 1)):
        q = quantities_of(walk, Notation(project.architecture, 1), focus, 0)
        told = [each for each in order if "frozen" in str(stage_lines(each, q))]
        assert {each.layer for each in told} == {2, 3, 0}


@pytest.mark.parametrize("choice", ["principal", "random"])
def test_the_landscape_moves_no_frozen_weight_and_shows_the_true_loss(trained, choice):
    project = nnviz.train(nnviz.with_settings(trained, frozen=3), 3)
    landscape = Landscape.of(project, choice, 3, lambda: None)
    assert not landscape.plane.directions[:, : 3 * 5 + 2 * 5].any()
    assert_allclose(landscape.true_losses[-1], nnviz.evaluate(project).train.loss, rtol=1e-4)


def test_an_experiment_keeps_the_frozen_layers_and_refuses_to_vary_them(trained):
    project = nnviz.with_settings(trained, frozen=3)
    varied_project, _ = varied(project, 1, {"width": 7})
    assert varied_project.architecture.widths[1:5] == (5, 5, 5, 7)
    assert_same_start(varied_project, trained, 3)
    with pytest.raises(nnviz.InputError, match="frozen"):
        varied(project, 1, {"width_1": 7})
