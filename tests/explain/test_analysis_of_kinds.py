"""Landscapes and listings of networks that have more than dense layers."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz.engine.trainer import carry_on
from nnviz.explain.analysis import barriers, charts, listings
from nnviz.explain.analysis.landscape import Landscape, SampledObjective
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.probe import Probe, Reading
from tests.bars import bars

DEEP = "conv:3:3:identity,batchnorm:tanh,maxpool:2,conv:3:2:tanh,dropout:0.3,3:tanh,batchnorm"


@pytest.fixture(scope="module")
def deep():
    return nnviz.train(bars(DEEP, learning_rate=0.05, l2=0.001), 6)


def test_the_landscape_takes_the_points_own_statistics_and_drops_nothing(torch):
    project = nnviz.train(bars("conv:2:3:identity,batchnorm:relu,dropout:0.5"), 2)
    landscape = Landscape.of(project, "principal", 3, carry_on)
    F, (x, _) = torch.nn.functional, project.sample(90)
    K, N, _, W = (torch.tensor(each) for each in project.network.weights)
    z = F.conv2d(torch.tensor(x).reshape(-1, 1, 8, 8), K[1:].T.reshape(2, 1, 3, 3), K[0])
    a = F.batch_norm(z, None, None, N[1], N[0], training=True).relu().permute(0, 2, 3, 1)
    loss = F.cross_entropy(a.reshape(90, -1) @ W[1:] + W[0], torch.tensor(project.data.train.y))
    assert landscape.true_losses[-1] == pytest.approx(float(loss), rel=1e-4)
    assert landscape.projected_losses[-1] == pytest.approx(float(loss), rel=1e-4)


def test_progress_only_grows(deep):
    for work in (
        lambda report: Landscape.of(deep, "random", 5, carry_on, report),
        lambda report: barriers.across_a_swap(deep, carry_on, report),
    ):
        told = []
        work(told.append)
        assert told == sorted(told)
        assert told[0] == 0
        assert 0.8 < told[-1] <= 1


def swapped(project, b, i, j):
    """For DEEP, in which every hidden layer has three channels."""
    order, weights = np.arange(3), [W.copy() for W in project.network.weights]
    order[[i, j]] = j, i
    own, reader = {1: ((1, 2), 4), 4: ((4,), 6), 6: ((6, 7), 8)}[b]
    for c in own:
        weights[c - 1] = weights[c - 1][:, order]
    W = weights[reader - 1]
    W[1:] = W[[1 + row - row % 3 + order[row % 3] for row in range(len(W) - 1)]]
    return project.network.with_weights(weights).theta


def test_a_swap_takes_along_all_that_belongs_to_a_filter_and_finds_the_worst_pair(deep):
    loss, theta = SampledObjective(deep, carry_on), deep.network.theta
    pairs = [(b, *pair) for b in (1, 4, 6) for pair in combinations(range(3), 2)]
    halfway = {pair: loss((theta + swapped(deep, *pair)) / 2) for pair in pairs}
    heights, _ = barriers._halfway_losses(deep, loss, carry_on, lambda _: None)
    penalty = deep.settings.penalty(deep.architecture.penalized(deep.network.weights))
    assert_allclose([heights[p] / 90 + penalty for p in pairs], list(halfway.values()), rtol=1e-3)
    crossing = barriers.across_a_swap(deep, carry_on)
    assert crossing.losses[-1] == pytest.approx(crossing.losses[0], rel=1e-4)
    assert crossing.losses[20] == pytest.approx(max(halfway.values()), rel=1e-4)


def test_the_charts_leave_out_the_layers_without_weights(deep):
    notation = Notation(deep.architecture)
    assert charts.gradient_sizes(deep, notation).series[0].x.tolist() == [1, 2, 4, 6, 7, 8]
    names = [series.name[0] for series in charts.weight_histograms(deep, notation).series]
    assert names == [notation.matrix(b) for b in (1, 4, 6, 8)]


def test_listings_say_what_each_number_is(deep):
    meanings = {row[:3]: row[4] for row in listings.of_weights(deep).rows}
    assert meanings[4, 6, 2] == "filter 2, row 1, column 2, channel 3"
    assert (meanings[2, 0, 3], meanings[7, 1, 1]) == ("shift of map 3", "scale of 1")
    reading = Reading.of(deep, Probe.first(deep.data))
    places = {row[:2]: row[4:] for row in listings.of_activations(deep.architecture, reading).rows}
    assert (places[1, 23], places[8, 1]) == ((2, 2, 2), ("", "", ""))
