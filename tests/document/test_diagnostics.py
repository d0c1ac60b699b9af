import pytest

import nnviz
from nnviz import Layer
from nnviz.data.builtin.catalog import DATA_SETS
from nnviz.document import surgery
from nnviz.document.defaults import defaults_for
from nnviz.document.diagnostics import diagnose
from nnviz.document.examples import EXAMPLES


def start(data, hidden=None, **settings):
    return nnviz.Project.create(nnviz.load_data(data), hidden, **settings)


def findings(project, epochs):
    project = nnviz.train(project, epochs)
    return dict(diagnose(project, nnviz.evaluate(project)))


def assert_stays_quiet(project, epochs):
    for epoch in sorted({0, 1, 2, 3, 5, 10, epochs // 4, epochs // 2, epochs}):
        project = nnviz.train(project, epoch - int(project.epoch))
        assert diagnose(project, nnviz.evaluate(project)) == [], f"at epoch {epoch}"


def test_a_growing_loss_is_called_divergence():
    project = start("houses", [], optimizer="sgd", learning_rate=1)
    assert "Lower the learning rate" in findings(project, 8)["divergence"]


def test_a_large_rate_kills_relus():
    assert "leaky ReLU" in findings(start("spiral", learning_rate=1), 20)["dead_relus"]


def test_large_starting_weights_saturate_sigmoids():
    project = start("spiral", [Layer(8, "sigmoid")] * 2, initialization="large")
    assert "smaller starting weights" in findings(project, 3)["saturation"]


@pytest.mark.parametrize("name", ["circle", "wave"])
def test_a_large_network_on_a_few_noisy_points_overfits(name):
    data = nnviz.load_data(name, size=40, noise=0.5)
    project = nnviz.Project.create(data, [Layer(32, "relu")] * 2)
    assert "L2 penalty" in findings(project, 400)["overfitting"]


def test_hidden_layers_are_called_linear_only_if_all_are():
    linear = Layer(4, "identity")
    assert "linear_layers" in findings(start("xor", [linear, linear]), 1)
    assert "linear_layers" not in findings(start("xor", [linear, Layer(4, "tanh")]), 1)


@pytest.mark.parametrize(
    ("activation", "words"), [("sigmoid", "between 0 and 1"), ("relu", "never goes below 0")]
)
def test_an_output_that_cannot_reach_the_targets_is_named(activation, words):
    project = surgery.set_activation(start("wave"), 2, activation)
    assert words in findings(project, 1)["unreachable_targets"]


@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "relu"])
def test_a_start_from_zeros_is_called_symmetric(activation):
    project = start("xor", [Layer(4, activation)], initialization="zeros")
    assert list(findings(project, 5)) == ["symmetry"]


def test_tiny_weights_that_differ_are_not_called_symmetric():
    project = start("xor", optimizer="sgd", learning_rate=0.2, l2=1)
    assert "symmetry" not in findings(project, 10)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", [name for name in DATA_SETS if name != "mnist"])
def test_the_defaults_get_no_findings(name, seed):
    project = start(name, seed=seed)
    assert_stays_quiet(project, defaults_for(project.data).epochs)


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name not in ("mnist", "digits")])
def test_the_examples_get_no_findings(name):
    project = nnviz.load(name)
    assert_stays_quiet(project, defaults_for(project.data).epochs)


def test_mnist_gets_no_findings():
    project = nnviz.load("mnist")
    assert findings(project, 0) == findings(project, 1) == {}


def test_the_trained_digits_example_gets_no_findings():
    assert findings(nnviz.load("digits"), 0) == {}


def test_a_schedule_that_has_run_out_is_named():
    start = nnviz.Project.create(nnviz.load_data("xor"), schedule="cosine", schedule_epochs=2)
    for epochs, is_named in ((2, False), (3, True)):
        project = nnviz.train(start, epochs)
        names = [finding.name for finding in diagnose(project, nnviz.evaluate(project))]
        assert ("spent_schedule" in names) == is_named
