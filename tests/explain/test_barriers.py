from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz import Layer
from nnviz.document import edits
from nnviz.engine.trainer import Checkpoint, carry_on
from nnviz.explain.analysis import barriers
from nnviz.explain.analysis.barriers import across_a_swap, between_runs
from nnviz.explain.analysis.landscape import SampledObjective


def trained(data, hidden=None, epochs=40, **settings):
    project = nnviz.Project.create(nnviz.load_data(data, size=200), hidden, **settings)
    return nnviz.train(project, epochs)


def losses_between(project, weights):
    losses = []
    for share in np.linspace(0, 1, 41):
        a, y = project.data.train.x, project.data.train.y.ravel()
        penalty, settings = 0, project.settings
        for start, end in zip(project.network.weights, weights, strict=True):
            W = (1 - share) * start + share * end
            z = a @ W[1:] + W[0]
            a = np.tanh(z)
            penalty += settings.l1 * np.abs(W[1:]).sum() + settings.l2 * np.square(W[1:]).sum()
        losses.append(np.logaddexp(0, np.where(y, -z[:, 0], z[:, 0])).mean() + penalty)
    return np.array(losses)


def swapped(project, b, i, j):
    weights = [W.copy() for W in project.network.weights]
    order = np.arange(weights[b - 1].shape[1])
    order[[i, j]] = j, i
    weights[b - 1], weights[b][1:] = weights[b - 1][:, order], weights[b][1:][order]
    return weights


@pytest.mark.parametrize("penalty", [{}, {"l1": 0.001, "l2": 0.002}], ids=["plain", "penalized"])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("data", "widths"), [("circle", (4, 3)), ("xor", (6,))])
def test_the_swap_has_equal_ends_and_the_highest_barrier_of_all_pairs(data, widths, seed, penalty):
    project = trained(data, [Layer(width, "tanh") for width in widths], seed=seed, **penalty)
    lines = {
        (b, i, j): losses_between(project, swapped(project, b, i, j))
        for b, width in enumerate(widths, 1)
        for i, j in combinations(range(width), 2)
    }
    b, i, j = max(lines, key=lambda pair: lines[pair].max())
    crossing = across_a_swap(project, carry_on)
    assert f"neurons {i + 1} and {j + 1} of layer {b}" in crossing.about
    assert f"the {'loss + penalty' if penalty else 'loss'} rises" in crossing.about
    assert crossing.losses[0] == pytest.approx(crossing.losses[-1], rel=1e-5)
    assert_allclose(crossing.losses, lines[b, i, j], rtol=1e-4)
    assert crossing.barrier == pytest.approx(lines[b, i, j].max() - lines[b, i, j][0], rel=1e-3)


def test_the_search_counts_the_penalty_that_is_saved_halfway():
    project = trained("xor", [Layer(6, "tanh")])
    plain, project = across_a_swap(project, carry_on), edits.change_settings(project, l2=0.05)
    pairs = combinations(range(6), 2)
    halfway = [losses_between(project, swapped(project, 1, *pair))[20] for pair in pairs]
    crossing = across_a_swap(project, carry_on)
    assert plain.barrier > crossing.barrier
    assert crossing.losses[20] == pytest.approx(max(halfway), rel=1e-5)


def test_neurons_that_are_alike_have_no_barrier():
    project = trained("xor", [Layer(3, "sigmoid")], 5, initialization="zeros")
    crossing = across_a_swap(project, carry_on)
    assert crossing.barrier == 0
    assert crossing.about.startswith("No barrier among 3 pairs")


def test_a_search_that_was_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(barriers, "SEARCH_SECONDS", 0)
    assert "most promising of 28 pairs" in across_a_swap(trained("xor"), carry_on).about


def test_only_neurons_that_no_skip_touches_are_swapped():
    layers = [Layer(3, "tanh"), Layer(3, "tanh"), Layer(3, "tanh"), nnviz.Add(2)]
    project = trained("xor", layers)
    pairs = combinations(range(3), 2)
    ends = [project.network.with_weights(swapped(project, 2, *pair)).theta for pair in pairs]
    loss = SampledObjective(project, carry_on)
    halfway = [loss((project.network.theta + end) / 2) for end in ends]
    crossing = across_a_swap(project, carry_on)
    assert crossing.losses[0] == pytest.approx(crossing.losses[-1], rel=1e-5)
    assert crossing.losses[20] == pytest.approx(max(halfway), rel=1e-4)
    with pytest.raises(nnviz.InputError, match="no skip"):
        across_a_swap(trained("xor", [*layers[:2], nnviz.Add(1)]), carry_on)


def test_a_single_linear_layer_has_nothing_to_swap():
    with pytest.raises(nnviz.InputError, match="is convex, so it has no barrier"):
        across_a_swap(nnviz.load("houses"), carry_on)


def test_two_seeds_have_a_barrier_between_them():
    first, second = trained("circle"), trained("circle", seed=1)
    crossing = between_runs(first, second, "seed 1", carry_on)
    assert_allclose(crossing.losses, losses_between(first, second.network.weights), rtol=1e-4)
    assert crossing.barrier > 0.1
    assert "“seed 1”" in crossing.about


def test_two_linear_regressions_have_none():
    first = nnviz.train(nnviz.load("houses"), 20)
    other = replace(first, checkpoint=Checkpoint(nnviz.Network.initialize(first.architecture, 1)))
    crossing = between_runs(first, other, "seed 1", carry_on)
    assert crossing.barrier == 0
    assert "no barrier" in crossing.about
