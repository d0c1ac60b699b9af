from dataclasses import replace

import numpy as np
import pytest

import nnviz
from benchmarks.findings import is_quiet
from nnviz import Layer
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Numbers
from nnviz.data.split import Split
from nnviz.data.targets import Values
from nnviz.document import blank, edits, surgery
from nnviz.document.dead import dead_neurons
from nnviz.document.diagnostics import diagnose
from nnviz.document.examples import EXAMPLES
from tests.default_runs import LONG_DATA, LONG_EXAMPLES, QUICK_DATA, findings_along


def start(data, hidden=None, **settings):
    return nnviz.Project.create(nnviz.load_data(data), hidden, **settings)


def on_some_points(project, count):
    train, test = (split.first(count) for split in (project.data.train, project.data.test))
    return replace(project, data=replace(project.data, train=train, test=test))


def findings(project, epochs):
    project = nnviz.train(project, epochs)
    return {each.name: each.message for each in diagnose(project, nnviz.evaluate(project))}


def test_a_growing_loss_is_called_divergence():
    project = start("houses", [], optimizer="sgd", learning_rate=1)
    assert "Lower the learning rate" in findings(project, 8)["divergence"]


def test_a_large_rate_kills_relus():
    assert "leaky ReLU" in findings(start("spiral", learning_rate=1), 20)["dead_relus"]


def test_large_starting_weights_saturate_sigmoids():
    project = start("spiral", [Layer(8, "sigmoid")] * 2, initialization="large")
    assert "smaller initial weights" in findings(project, 3)["saturation"]


@pytest.mark.parametrize("name", ["circle", "wave"])
def test_a_large_network_on_a_few_noisy_points_overfits(name):
    data = nnviz.load_data(name, size=40, noise=0.5)
    project = nnviz.Project.create(data, [Layer(32, "relu")] * 2)
    assert "on the test set" in findings(project, 400)["overfitting"]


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


@pytest.mark.parametrize("name", QUICK_DATA)
@pytest.mark.default_runs
def test_the_defaults_get_no_findings(name):
    assert findings_along(start(name)) == {}


SLOW_EXAMPLES = "mnist", "digits", "digits-conv", "resnet18", "names", "names-trained", "sort"


@pytest.mark.parametrize(
    "name",
    [name for name in EXAMPLES if name not in (*SLOW_EXAMPLES, *LONG_EXAMPLES)],
)
@pytest.mark.default_runs
def test_the_examples_get_no_findings(name):
    assert findings_along(nnviz.load(name)) == {}


@pytest.mark.parametrize("name", [*LONG_DATA, *LONG_EXAMPLES, "names"])
def test_the_long_runs_begin_without_findings_on_some_of_their_points(name):
    project = nnviz.load(name)
    if not project.data.target.denoises:
        project = on_some_points(project, 500)
    assert findings(project, 0) == findings(project, 2) == {}


def test_the_benchmark_of_the_long_runs_misses_its_target_with_a_finding(capsys):
    assert is_quiet("usual", start("xor"))
    assert not is_quiet("zeros", start("xor", initialization="zeros"))
    assert "symmetry" in capsys.readouterr().out


def test_mnist_gets_no_findings(mnist_after_an_epoch):
    assert findings(nnviz.load("mnist"), 0) == findings(mnist_after_an_epoch, 0) == {}


def test_the_trained_digits_example_gets_no_findings():
    assert findings(on_some_points(nnviz.load("digits"), 1000), 0) == {}


def test_a_schedule_that_has_run_out_is_named():
    start = nnviz.Project.create(nnviz.load_data("xor"), schedule="cosine", schedule_epochs=2)
    for epochs, is_named in ((2, False), (3, True)):
        project = nnviz.train(start, epochs)
        names = [finding.name for finding in diagnose(project, nnviz.evaluate(project))]
        assert ("spent_schedule" in names) == is_named


def on_a_line(x, *weights):
    """A regression on one input, through ReLU layers with these weights."""
    split = Split(np.c_[x], np.c_[x])
    data = Dataset("line", Numbers(1), Values(), split, Split(np.c_[[-1e3]], np.c_[[0.0]]))
    project = nnviz.Project.create(data, [Layer(len(W[0]), "relu") for W in weights])
    for b, W in enumerate(weights, 1):
        project = edits.set_weights(project, b, ..., W)
    return project


def test_one_dead_neuron_of_two_is_found_although_a_test_point_would_wake_it():
    project = on_a_line(np.linspace(1, 2, 50), [[0, 0], [1, -1]], [[-9, 0], [1, 1], [1, 1]])
    assert dead_neurons(project) == {(1, 2), (2, 1)}


def test_a_neuron_that_only_the_last_training_point_wakes_is_not_dead():
    project = on_a_line(np.r_[np.ones(9999), -1], [[0, 0, -5], [1, -1, 1]])
    assert dead_neurons(project) == {(1, 3)}
    all_nearly_dead = on_a_line(np.r_[np.ones(9999), -1], [[0, 0, 0], [-1, -1, -1]])
    assert "dead_relus" not in findings(all_nearly_dead, 0)


def test_the_dead_neurons_of_a_run_are_always_off_and_get_no_gradient():
    project = nnviz.train(start("spiral", learning_rate=0.1), 10)
    trace = project.network.trace(project.data.train.x, project.data.train.y, "cross_entropy")
    off = {(b, j + 1) for b, a in enumerate(trace.a, 1) for j in np.flatnonzero(~a.any(axis=0))}
    assert off
    assert dead_neurons(project) == off
    assert not any(trace.gradients[b - 1][:, j - 1].any() for b, j in off)


def test_a_saturated_neuron_is_dead_only_if_it_never_switches():
    project = nnviz.Project.create(nnviz.load_data("xor"), [nnviz.Layer(2, "tanh")])
    project = edits.set_weights(project, 1, slice(None), [[0, 99], [1e9, 0], [0, 0]])
    assert dead_neurons(project) == {(1, 2)}


def test_typed_points_leave_no_neuron_dead():
    project = surgery.set_activation(blank.homework_project(), 1, "relu")
    assert dead_neurons(edits.set_weights(project, 1, 0, -100)) == set()


def test_the_search_for_dead_neurons_can_be_cancelled():
    def cancel():
        raise InterruptedError

    with pytest.raises(InterruptedError):
        dead_neurons(start("spiral"), cancel)


@pytest.mark.parametrize(
    ("name", "hidden", "settings", "advice"),
    [
        ("xor", [], {}, "Without a hidden layer"),
        ("wave", [], {"l2": 1e-4}, "Without a hidden layer"),
        ("xor", [Layer(1, "tanh")], {"l2": 1e-4}, "too few neurons"),
        ("xor", None, {"l2": 0.05}, "The penalty"),
        ("xor", [Layer(8, "relu")], {"l1": 0.2}, "The penalty"),
        (
            "xor",
            None,
            {"learning_rate": 1e-6},
            "0.000001 is too small to change the weights much. Try 0.01",
        ),
        (
            "xor",
            None,
            {"learning_rate": 1e-3, "schedule": "step", "schedule_epochs": 1},
            "schedule",
        ),
    ],
)
def test_a_plateau_gets_the_advice_that_suits_its_cause(name, hidden, settings, advice):
    found = findings(start(name, hidden, **settings), 100)
    assert list(found) in (["plateau"], ["plateau", "guessing"])
    assert advice in found["plateau"]


def test_a_plateau_with_one_dead_neuron_of_two_names_it():
    project = edits.set_weights(start("xor", [Layer(2, "relu")]), 1, (0, 0), -100)
    assert "neurons are dead" in findings(project, 100)["plateau"]


def test_four_typed_points_that_no_line_fits_are_on_a_plateau_unless_they_contradict():
    project = surgery.remove_layer(surgery.remove_layer(blank.homework_project(), 1), 1)
    xor = np.array([[0, 0, 0, 0], [0, 1, 0, 1], [1, 0, 0, 1], [1, 1, 0, 0]], float)
    assert "plateau" in findings(blank.set_points(project, xor), 600)
    assert findings(blank.set_points(project, xor * [1, 0, 0, 1]), 600) == {}


def test_a_plateau_is_not_held_against_a_network_that_was_just_edited():
    project = nnviz.train(start("xor", []), 80)
    edited = replace(project, history=project.history.with_mark(project.epoch, "Add layer"))
    assert findings(edited, 3) == {}


@pytest.mark.parametrize("noise", [0.5, 2])
@pytest.mark.parametrize("name", ["xor", "circle", "blobs", "wave"])
def test_noise_is_not_taken_for_a_plateau(name, noise):
    found = findings(nnviz.Project.create(nnviz.load_data(name, noise=noise)), 100)
    assert list(found) == (["guessing"] if (name, noise) == ("circle", 2) else [])


def what_is_said(project, epochs):
    try:
        return findings(project, epochs).get("divergence")
    except nnviz.DivergedError as error:
        return str(error)


@pytest.mark.parametrize("epochs", [8, 600], ids=["growing", "overflowing"])
@pytest.mark.parametrize(
    ("optimizer", "rate", "l2"), [("sgd", 0.1, 11), ("sgd", 0.4, 1), ("momentum", 0.1, 20)]
)
def test_a_penalty_without_which_a_run_converges_is_blamed(optimizer, rate, l2, epochs):
    project = start("houses", [], optimizer=optimizer, learning_rate=rate)
    assert what_is_said(project, epochs) is None
    said = what_is_said(edits.change_settings(project, l2=l2), epochs)
    assert f"The L2 penalty {l2} is the cause" in said


@pytest.mark.parametrize("epochs", [8, 600], ids=["growing", "overflowing"])
def test_a_penalty_is_not_blamed_for_a_rate_that_diverges_without_it(epochs):
    project = start("houses", [], optimizer="sgd", learning_rate=1, l1=0.01, l2=0.01)
    said = what_is_said(project, epochs)
    assert "learning rate" in said
    assert "penalty" not in said


def test_other_penalties_that_wreck_a_run_are_blamed():
    assert "L1 penalty 200 is" in what_is_said(start("wave", optimizer="sgd", l1=200), 8)
    assert "L2 penalty 1e+25 is" in what_is_said(start("xor", l2=1e25), 1)
