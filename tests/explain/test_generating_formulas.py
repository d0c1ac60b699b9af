"""The formulas of a variational autoencoder and of diffusion, against calculations by hand."""

import re
from dataclasses import replace
from functools import cache
from math import exp, log

import numpy as np
import pytest

import nnviz
from nnviz import Layer, Network, Sample
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document.diffusion import steps_back
from nnviz.engine.trainer import Checkpoint
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.explain.formulas.sheet import Sheet
from nnviz.explain.parts import Weight
from nnviz.explain.steps.walkthrough import Stage
from nnviz.exports.formats import FORMATS, Style
from tests.explain.test_explainers import checked, some_parts, steps, text, walk_of
from tests.test_every_kind import typeset

each_notation = pytest.mark.parametrize("name", NOTATIONS)


@cache
def tiny():
    """Two pixels, one hidden neuron and a code of one number. The first picture is (1, 0.2)."""
    points = Split(np.array([[255, 51], [0, 204], [102, 255]], np.uint8), np.array([0, 1, 0]))
    data = Dataset("dots", Pictures(1, 2), Classes(("a", "b")), points, points.first(3))
    project = nnviz.Project.create(
        data, [Layer(1, "relu"), Sample(1)], reconstruct=True, optimizer="sgd", batch_size="all"
    )
    weights = [[[0.5], [1], [2.5]], [[0.1, -2], [0.2, 0.5]], [[0, 0.3], [1.5, -1]]]
    return replace(project, checkpoint=Checkpoint(Network(project.architecture, weights)))


def results(lines):
    """The number that each equation ends with."""
    ends = (re.search(r"= \[?(−?[\d.]+)\]?$", text(line)) for line in lines)
    return [float(end[1].replace("−", "-")) for end in ends if end]


@each_notation
def test_the_reparameterization_agrees_with_a_calculation_by_hand(name):
    walk = walk_of(tiny(), 1)
    shown, epsilon = steps(walk, name, Weight(2, 1, 2)), walk.trace.clouds[2].noise[0, 0]
    # The hidden neuron gives 0.5 + 1 + 2.5·0.2 = 2, so μ = 0.5 and ln σ² = −1.
    sigma = exp(-0.5)
    z = 0.5 + sigma * epsilon
    f, g = 1 / (1 + exp(-1.5 * z)), 1 / (1 + exp(z - 0.3))
    misfit, divergence = -log(f) - 0.2 * log(g) - 0.8 * log(1 - g), (0.25 + exp(-1) - 1 + 1) / 2
    delta = 1.5 * (f - 1) - (g - 0.2)
    by_mean, by_log = delta + 0.5, delta * epsilon * sigma / 2 + (exp(-1) - 1) / 2
    assert epsilon
    for stage, expected in {
        Stage("cloud", 2): [0.5, -1, sigma],
        Stage("z", 2): [z, z],
        Stage("loss", 3): [misfit, divergence, misfit + divergence],
        Stage("delta", 2): [delta, delta],
        Stage("slopes", 2): [by_mean, by_log],
        Stage("gradient", 2): [2 * by_log],
        Stage("delta", 1): [0.2 * by_mean + 0.5 * by_log] * 2,
    }.items():
        assert results(shown[stage]) == pytest.approx(expected, rel=1e-3), stage


@each_notation
@pytest.mark.parametrize("points", [1, 3])
def test_the_equations_of_a_drawn_code_add_up_whatever_is_selected(name, points):
    hidden = [Layer(3, "tanh"), Sample(2)]
    walk = walk_of(nnviz.Project.create(tiny().data, hidden, optimizer="sgd"), points)
    for selected in [*some_parts(walk.project.architecture), Weight(2, 2, 4)]:
        shown = steps(walk, name, selected)
        for stage, count in (Stage("z", 2), 2), (Stage("slopes", 2), 2):
            assert checked(shown[stage]) == count, (selected, stage)
        for stage in Stage("cloud", 2), Stage("gradient", 2), Stage("delta", 1):
            assert checked([line for line in shown[stage] if "[" not in text(line)]), stage
        assert checked([line for line in shown[Stage("loss", 3)] if "0.5·(" in text(line)]) == 1


def sheet_of(project, name):
    lines = Sheet(project, NOTATIONS[name](project.architecture), Weight(1, 1, 1)).definition()
    for term in (term for line in lines for term in line if getattr(term, "about", "")):
        assert "\\" not in typeset(term.source), term.source
    return "\n".join(map(text, lines))


@each_notation
def test_the_formulas_gain_the_divergence_and_the_summed_cross_entropy(name):
    sheet = sheet_of(tiny(), name)
    assert r"D = 0.5 \Sigma_k (\mu_{k}² + \sigma_{k}^2 − 1 − \mathrm{ln}\,\sigma_{k}^2)" in sheet
    assert re.search(r"−\\Sigma_j \(y_j .* \+ \(1 − y_j\)", sheet)
    assert "y_i) + D)" in sheet
    labels = NOTATIONS[name](tiny().architecture).matrix_labels(2)
    assert [labels.target(1), labels.target(2)] == ["μ 1", "ln σ² 1"]


def test_both_are_exported_in_plain_latex():
    for project in tiny(), nnviz.load("diffusion"):
        source = FORMATS["latex"].make(project, Style()).decode()
        assert source.isascii()
        assert r"\sqrt{(}" not in source


def test_an_exercise_gives_the_draw_and_asks_for_what_follows():
    questions = FORMATS["exercise"].make(tiny(), Style()).decode().split("\\ifkey\n")[0]
    blanks = questions.split("Fill in the blanks")[1]
    epsilon = walk_of(tiny(), 1).trace.clouds[2].noise[0, 0]
    assert f"{abs(epsilon):.4g}" in blanks
    assert f"{exp(-0.5):.4g}" not in questions
    assert blanks.count(r"\boldsymbol{\mu}") == 2  # Its value, and the slope by it.


@each_notation
def test_the_step_back_that_is_written_is_the_one_that_is_taken(name):
    project = nnviz.load("diffusion")
    sheet = sheet_of(project, name)
    for latex, python in {
        r"\bar{\alpha}_": "a_", r"\hat{\mathbf{x}}": "guess", r"\mathbf{x}_": "x_",
        r"\boldsymbol{\epsilon}^{\prime}": "fresh", r"\beta": "beta", "√": "sqrt", "−": "-",
    }.items():  # fmt: skip
        sheet = sheet.replace(latex, python)
    assert r"a_t = \mathrm{cos}²(1.55 t²)" in sheet
    assert "s = t - 0.02 and beta = 1 - a_t / a_s" in sheet
    clouds = list(steps_back(project, 30))
    a_t, a_s = np.cos(1.55 * np.array([0.8, 0.78]) ** 2) ** 2
    scope = {
        "a_t": a_t, "a_s": a_s, "beta": 1 - a_t / a_s, "t": 0.8, "x_t": clouds[10].points,
        "f": lambda x, t: project.predict(np.c_[x, [t] * 30]), "sqrt": np.sqrt,
        "fresh": np.random.default_rng(0).spawn(12)[11].standard_normal((30, 2)),
    }  # fmt: skip

    def value(name):
        source = re.sub(r"sqrt(a_.|beta)", r"sqrt(\1)", re.search(f"{name} = (.*)", sheet)[1])
        return eval(re.sub(r"(?<=[\w)]) (?=[\w(])", " * ", source), scope)

    data = project.data.train.clean
    scope["guess"] = value("guess").clip(data.min(axis=0) - 0.5, data.max(axis=0) + 0.5)
    assert value("x_s") == pytest.approx(clouds[11].points, rel=1e-4)
