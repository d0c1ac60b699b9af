import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz import Layer
from nnviz.document import edits, surgery
from nnviz.explain.analysis import charts
from nnviz.explain.formulas.notation import NOTATIONS

CHARTS = [
    charts.weight_histograms,
    charts.activation_histograms,
    charts.weight_sizes,
    charts.gradient_sizes,
]


def draw(chart, project):
    return chart(project, NOTATIONS["augmented"](project.architecture, 1))


def start(data="xor", hidden=None, **settings):
    return nnviz.Project.create(nnviz.load_data(data), hidden, **settings)


def assert_counts(series, values):
    edges, shares = series.x[::2], series.y[1:-1:2]
    assert shares.sum() == pytest.approx(100)
    assert_allclose(shares, np.histogram(values, edges)[0] * 100 / values.size, atol=0.1)


def test_weight_histograms_count_each_layer_without_its_biases():
    project = nnviz.train(start(), 5)
    chart = draw(charts.weight_histograms, project)
    for series, W in zip(chart.series, project.network.weights, strict=True):
        assert_counts(series, W[1:])


def test_activation_histograms_count_what_the_neurons_give():
    project = nnviz.train(start(), 5)
    W, series = project.network.weights[0], draw(charts.activation_histograms, project).series
    assert_counts(series[0], np.tanh(project.data.train.x @ W[1:] + W[0]))


def test_weight_sizes_follow_the_run():
    moments = [nnviz.train(start(), epochs) for epochs in range(4)]
    series = draw(charts.weight_sizes, moments[-1]).series[1]
    assert series.x.tolist() == [0, 1, 2, 3]
    assert_allclose(series.y, [np.mean(m.network.weights[1] ** 2) ** 0.5 for m in moments], 1e-5)


def test_weight_sizes_begin_at_the_last_change_of_depth():
    project = nnviz.train(surgery.insert_layer(nnviz.train(start(), 3), 2), 2)
    assert [each.x.tolist() for each in draw(charts.weight_sizes, project).series] == [
        [3, 4, 5]
    ] * 3


def test_the_gradient_size_of_a_logistic_neuron_is_that_of_its_formula():
    project = start(hidden=[])
    x, y = np.insert(project.data.train.x, 0, 1, axis=1), project.data.train.y.reshape(-1, 1)
    gradient = x.T @ (1 / (1 + np.exp(-x @ project.network.weights[0])) - y) / len(x)
    sizes = draw(charts.gradient_sizes, project).series[0].y
    assert_allclose(sizes, [np.mean(gradient**2) ** 0.5], rtol=1e-5)


def test_gradients_vanish_toward_the_input_of_a_deep_sigmoid_network():
    project = start(hidden=[Layer(4, "sigmoid")] * 6, initialization="small")
    sizes = draw(charts.gradient_sizes, project).series[0].y
    assert sizes[0] < 1e-3 * sizes[-1]


@pytest.mark.parametrize("chart", CHARTS)
@pytest.mark.parametrize(
    "settings",
    [{"initialization": "zeros"}, {"learning_rate": 1e30}, {"optimizer": "sgd", "l2": 1e9}],
)
def test_charts_stay_finite_at_the_extremes(chart, settings):
    try:
        project = nnviz.train(start(**settings), 5)
    except nnviz.DivergedError as error:
        project = error.project
    for series in draw(chart, project).series:
        assert np.isfinite([series.x, series.y]).all()


def test_a_histogram_stays_within_the_values_that_its_layer_can_take():
    project = nnviz.Project.create(nnviz.load_data("xor"), [Layer(2, "relu"), Layer(4, "tanh")])
    project = edits.set_weights(project, 1, (1, 0), 9)
    notation = NOTATIONS["augmented"](project.architecture)
    relu, tanh, sigmoid = charts.activation_histograms(project, notation).series
    assert (relu.x.min(), relu.x.max() > 9) == (0, True)
    assert -1 <= tanh.x.min() < tanh.x.max() <= 1
    assert 0 <= sigmoid.x.min() < sigmoid.x.max() <= 1
