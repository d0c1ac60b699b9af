"""The formulas are read back as a student would read them, and worked out."""

import re
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
import ziamath

import nnviz
from nnviz import Architecture, Layer, Network
from nnviz.data.dataset import Dataset
from nnviz.data.preprocessing import Preprocessing
from nnviz.data.split import Split
from nnviz.document import blank, surgery
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.explain.formulas.sheet import Sheet
from nnviz.explain.parts import Weight
from nnviz.explain.probe import Probe, Reading
from nnviz.explain.steps.stages import quantities_of, stage_lines
from nnviz.explain.steps.walkthrough import Stage, Walkthrough, stages
from nnviz.explain.symbols.terms import Face, Table, Term

pytestmark = pytest.mark.filterwarnings("ignore:the matrix subclass:PendingDeprecationWarning")

HEADS = [
    *product(["sigmoid", "softmax"], ["squared", "absolute", "cross_entropy"]),
    *product(["tanh"], ["squared", "absolute"]),
]
CASES = list(product(NOTATIONS, [1, 5], HEADS, ["sgd", "momentum", "adam"]))
CASES += product(NOTATIONS, [5], HEADS[:1], ["adagrad", "rmsprop"])
PENALTIES = [(0.03, 0), (0, 0.2), (0.03, 0.2)]
PENALIZED = list(product(NOTATIONS, [1, 5], HEADS[-3:-2], ["sgd", "momentum", "adam"], PENALTIES))
every_case = pytest.mark.parametrize("case", CASES, ids=str)


class Shown(np.matrix):
    """* is the matrix product, and % stands for ⊙."""

    def __mod__(self, other):
        assert self.shape == other.shape
        return np.multiply(self, other)


def shown(values):
    return np.array(values, float, ndmin=2).view(Shown)


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def softmax(z):
    return np.exp(z) / np.exp(z).sum(axis=None if 1 in z.shape else 1)


def make(points, head, loss, optimizer, penalty=(0, 0)):
    """3-4-2-k, two steps into training, so that the optimizer has moments."""
    random, k = np.random.default_rng(1), 1 if head == "sigmoid" else 3
    last = Layer(k, "identity" if head == "softmax" else head)
    architecture = Architecture(3, [Layer(4, "tanh"), Layer(2, "sigmoid"), last], head == "softmax")
    weights = [random.uniform(-1, 1, shape) for shape in architecture.shapes]
    y = np.eye(3)[random.integers(3, size=points), :k]
    data = Dataset.typed(Split(random.uniform(-1, 1, (points, 3)), y))
    settings = Settings(loss=loss, optimizer=optimizer, learning_rate=0.1, batch_size=None, seed=0)
    settings = replace(settings, l1=penalty[0], l2=penalty[1])
    start = Checkpoint(Network(architecture, weights))
    return nnviz.train(nnviz.Project(data, Preprocessing(), settings, start), 2)


def formulas_of(project, name, focus):
    notation = NOTATIONS[name](project.architecture, project.preprocessing.degree)
    points = Split(project.data.train.rows(slice(9)), project.data.train.y[:9])
    q = quantities_of(Walkthrough.of(project, points, 0), notation, focus, len(points) - 1)
    reading = Reading.of(project, Probe.first(project.data))
    sheet = Sheet(project, notation, focus).lines(reading, None)
    return {stage: stage_lines(stage, q) for stage in stages(project.architecture)}, sheet


@cache
def built(case):
    name, points, (head, loss), *training = case
    project = make(points, head, loss, *training)
    return project, *formulas_of(project, name, Weight(2, 3, 2))


def meanings(case, row):
    """What each symbol should stand for, by a forward pass of its own and finite differences."""
    name, n, (head, loss), *_ = case
    project, separate = built(case)[0], name == "separate"
    weights, y = project.network.weights, project.data.train.y
    hs = [np.tanh, sigmoid, {"sigmoid": sigmoid, "tanh": np.tanh, "softmax": np.positive}[head]]

    def forward():
        z, a = [None], [project.data.train.x]
        for b in (1, 2, 3):
            z.append(a[-1] @ weights[b - 1][1:] + weights[b - 1][0])
            a.append(hs[b - 1](z[-1]))
        return z, a, np.asarray(softmax(shown(a[3]))) if head == "softmax" else a[3]

    def losses(b, nudge):
        z = forward()[0][b] + nudge
        for c in range(b, 3):
            z = hs[c - 1](z) @ weights[c][1:] + weights[c][0]
        f = np.asarray(softmax(shown(z))) if head == "softmax" else hs[2](z)
        if loss != "cross_entropy":
            return (np.abs(f - y) ** (2 if loss == "squared" else 1)).sum(axis=1)
        return -(y * np.log(f) + (head == "sigmoid") * (1 - y) * np.log(1 - f)).sum(axis=1)

    z, a, f = forward()
    known = {r"\ell": losses(3, 0)[row], r"\hat{L}": losses(3, 0).mean()}
    l1, l2 = case[4] if case in PENALIZED else (0, 0)
    w = np.concatenate([W[1:].ravel() for W in weights])
    known |= {
        r"\lambda_1": l1,
        r"\lambda_2": l2,
        r"\Sigma\,|w|": abs(w).sum(),
        r"\Sigma\,w^2": w @ w,
    }
    known["J"] = known[r"\hat{L}"] + l1 * abs(w).sum() + l2 * w @ w

    def define(vector, matrix, entry, values, first=1):
        known.update({vector: shown(values[row]).T, matrix: shown(values)})
        known.update({f"{entry}_{{{j}}}": v for j, v in enumerate(values[row], first)})

    for b in range(4):
        up, letter = (f"^{{({b})}}", "h" if separate else "a") if b else ("", "x")
        leads = not separate and b < 3
        values = np.insert(a[b], 0, 1, axis=1) if leads else a[b]
        define(rf"\mathbf{{{letter}}}{up}", letter.upper() + up, letter + up, values, 1 - leads)
        if not b:
            continue
        W, h = weights[b - 1], hs[b - 1]
        nudges = 1e-6 * np.eye(W.shape[1])
        delta = np.array([losses(b, e) - losses(b, -e) for e in nudges]).T / 2e-6 / n
        gradient = np.insert(a[b - 1], 0, 1, axis=1).T @ delta
        define(rf"\mathbf{{z}}{up}", f"Z{up}", f"z{up}", z[b])
        define(rf"\boldsymbol{{\delta}}{up}", rf"\Delta{up}", rf"\delta{up}", delta)
        letter = r"\sigma" if separate else "h"
        known[letter + up] = h
        known[rf"{letter}^{{({b})\prime}}"] = lambda z, h=h: (h(z + 1e-6) - h(z - 1e-6)) / 2e-6
        P = (l1 * (abs(W + 1e-6) - abs(W - 1e-6)) + l2 * ((W + 1e-6) ** 2 - (W - 1e-6) ** 2)) / 2e-6
        P[0] = 0
        known[f"P{up}"] = shown(P[1:].T if separate else P)
        for prefix, M in {"": W, r"∇\hat{L}": gradient, "∇J": gradient + P}.items():
            known[f"{prefix}W{up}"] = shown(M[1:].T if separate else M)
            known[f"{prefix}W{up}_{{1:}}"] = shown(M[1:])
            known[rf"{prefix}\mathbf{{b}}{up}"] = shown(M[0]).T
            for (i, j), value in np.ndenumerate(M):
                entry = f"w{up}_{{{j + 1},{i}}}" if i else f"b{up}_{{{j + 1}}}"
                known[prefix + (entry if separate else f"W{up}_{{{i},{j + 1}}}")] = value
    define(r"\mathbf{y}", "Y", "y", y)
    define(r"\hat{\mathbf{y}}", r"\hat{Y}", r"\hat{y}", f)
    define(r"\mathbf{g}", "G", "g", f)
    define(r"f(\mathbf{x})", "F", "f", f)
    known.update({rf"f_{{{j}}}(\mathbf{{x}})": v for j, v in enumerate(f[row], 1)})
    return known


FUNCTIONS = {
    r"\sigma": sigmoid,
    r"\mathrm{sigmoid}": sigmoid,
    r"\mathrm{tanh}": np.tanh,
    r"\mathrm{sign}": np.sign,
    r"\mathrm{id}": np.positive,
    r"\mathrm{softmax}": softmax,
}


def led_by_one(values):
    return shown(np.insert(np.asarray(values), 0, 1, axis=0 if values.shape[1] == 1 else 1))


def value_of(text):
    return float(text.replace("−", "-"))


def sides(line, known):
    """The value of each side of each equation in a line, where all its symbols are known."""
    scope = {"exp": np.exp, "ln": np.log, "sign": np.sign, "sqrt": np.sqrt, "led": led_by_one}
    text, known, last = "", FUNCTIONS | known, ""
    for item in line:
        if isinstance(item, Table):
            value = shown([[value_of(cell.source) for cell in row] for row in item.cells])
        elif item.face is not Face.LATEX:
            # Words end an equation, unless they name a sum that is part of it.
            prose = "?" if "sum" in item.source else " " * 5
            text += item.source if item.face is Face.PLAIN else prose
            continue
        elif item.source in (r"{}^{\top}", r"\odot", r"\partial"):
            text += {r"{}^{\top}": ".T", r"\odot": "%", r"\partial": "∂"}[item.source]
            continue
        elif derivative := re.search(r"∂\S+/∂$", text):
            text, value = text[: derivative.start()], known.get(f"∇{last}{item.source}")
        else:
            value, last = known.get(item.source), item.source
        name = f"{'F' if callable(value) else 'V'}{len(scope)}_"
        scope[name] = value
        text += "?" if value is None else name
    for equation in re.split(r",? {5,}", text):
        values = []
        for side in re.sub(r"^.* ← ", "", equation).split(" = "):
            if re.search("[?Σ∂]", side) or not side.strip():
                continue
            for pattern, python in [
                ("−", "-"),
                ("·", "*"),
                ("²", "**2"),
                (r"√([\d.e-]+)", r"sqrt(\1)"),
                (r"ln ([\d.e-]+)", r"ln(\1)"),
                (r"\|(.*?)\|", r"abs(\1)"),
                (r"^\(1, ", "led("),
                (r"(V\d+_|\.T|[\d)])\s*(?=[VF(])", r"\1*"),
            ]:
                side = re.sub(pattern, python, side)
            values.append(np.array(eval(side.strip(), scope), ndmin=2))
        yield values


def agreeing(lines, known):
    """Assert that the sides of each equation agree. Return how many equations had several."""
    count = 0
    for line in lines:
        for first, *others in filter(None, sides(line, known)):
            count += bool(others)
            for other in others:
                assert other.shape == first.shape, line
                assert np.allclose(other, first, rtol=3e-3, atol=4e-4), (other, first, line)
    return count


def sources(line):
    return [item.source for item in line if isinstance(item, Term)]


def has_equation(line):
    return any(isinstance(item, Term) and " = " in item.source for item in line)


@every_case
def test_each_step_is_right_in_symbols_and_in_numbers(case):
    known = meanings(case, row=case[1] - 1)
    least = {"input": 2, "z": 2, "a": 2, "softmax": 2, "loss": 2, "delta": 1, "gradient": 2}
    least["update"] = {"sgd": 1, "adam": 5}.get(case[3], 2)
    for stage, lines in built(case)[1].items():
        # A rule or a definition has no numbers to check.
        worked = [line for line in lines[stage.kind == "loss" :] if has_equation(line)]
        assert agreeing(worked, known) >= least[stage.kind], stage


@pytest.mark.parametrize("case", [case for case in CASES if case[3] == "sgd"], ids=str)
def test_the_sheet_is_right_in_symbols_and_in_numbers(case):
    name, points, *_ = case
    known, sections = meanings(case, row=0), {}
    for line in built(case)[2]:
        if getattr(line[0], "face", None) is Face.TITLE:
            section = sections[line[0].source] = []
        elif has_equation(line):
            section.append(line)
    assert agreeing(sections["Neuron 2 of layer 2"], known) == 2
    assert agreeing(sections["Layer by layer"], known) == (6 if name == "separate" else 7)
    assert agreeing(sections["Matrices"][:3], known) == (6 if name == "separate" else 3)
    if name == "separate":
        assert agreeing(sections["The function"], known) == 1
        batch = sections[f"All points at once, N = {points}"]
        assert agreeing(batch, known) == 3 + (case[2][0] == "softmax")


@pytest.mark.parametrize("case", PENALIZED, ids=str)
def test_with_a_penalty_the_steps_work_out_the_objective_and_descend_its_slope(case):
    known, (project, steps, _) = meanings(case, row=case[1] - 1), built(case)
    for stage, lines in steps.items():
        about_j = [line for line in lines if has_equation(line) and "J" in sources(line)]
        expected = {"loss": 1, "gradient": 2, "update": 1}.get(stage.kind, 0)
        assert agreeing(about_j, known) == expected, stage
    update = steps[Stage("update")]
    assert "J" in sources(update[0])
    assert r"\hat{L}" not in sources(update[0])
    assert (
        agreeing(filter(has_equation, update), known)
        == {"sgd": 2, "momentum": 3, "adam": 6}[case[3]]
    )
    if case[3] == "sgd":
        slope = known[
            "∇J" + NOTATIONS[case[0]](project.architecture).weight(Weight(2, 3, 2)).source
        ]
        new = project.network.weights[1][3, 1] - 0.1 * slope
        assert value_of(update[2][-1].source) == pytest.approx(new, abs=1e-5)


@pytest.mark.parametrize("case", [case for case in PENALIZED if case[3] == "sgd"], ids=str)
def test_with_a_penalty_the_sheet_defines_minimizes_and_descends_the_objective(case):
    known, project = meanings(case, row=0), built(case)[0]
    sheet = Sheet(project, NOTATIONS[case[0]](project.architecture), Weight(2, 3, 2))
    lines = [line for line in sheet.lines(None, nnviz.evaluate(project)) if "J" in sources(line)]
    definition, _, least, weight, bias, rule = lines
    assert agreeing([definition, weight, bias], known) == 3
    assert value_of(definition[-1].source) == pytest.approx(known["J"], rel=1e-3)
    assert r"\mathrm{arg\,min}_{f \in \mathcal{F}}" in sources(least)
    assert " ← " in sources(rule)
    assert r"\hat{L}" not in sources(least) + sources(rule)
    unmeasured = next(line for line in sheet.definition() if "J" in sources(line))
    assert agreeing([unmeasured], known) == 1


@pytest.mark.parametrize("head", ["softmax", "tanh"])
def test_the_nested_formula_turns_its_row_into_a_column(head):
    architecture = make(1, head, "squared", "sgd").architecture
    assert NOTATIONS["augmented"](architecture).nested()[-1].source == r"{}^{\top}"


def test_a_cross_entropy_that_is_cut_short_says_so():
    project = surgery.set_softmax(surgery.set_width(blank.homework_project(), 3, 8), True)
    project = blank.set_points(project, np.array([[1, 2, 3, *[1 / 8] * 8]]))
    assert project.settings.loss == "cross_entropy"
    worked = formulas_of(project, "augmented", Weight(1, 1, 1))[0][Stage("loss", 3)][1]
    assert "⋯" in [term.source for term in worked]


@cache
def latex_of(name):
    results = [built(case)[1:] for case in CASES + PENALIZED if case[0] == name]
    layers = [Layer(7, activation) for activation in ACTIVATIONS]
    deep = nnviz.Project.create(nnviz.load_data("penguins"), layers, degree=2)
    results += [formulas_of(deep, name, Weight(b, 0, 7)) for b in (1, 4, 6)]
    deep = replace(deep, settings=replace(deep.settings, loss="squared"))
    results.append(formulas_of(deep, name, Weight(8, 7, 3)))
    lines = [line for steps, sheet in results for each in (*steps.values(), sheet) for line in each]
    return {t.source for line in lines for t in line if getattr(t, "face", None) is Face.LATEX}


@pytest.mark.parametrize(
    ("name", "foreign"),
    [
        ("separate", r"^([aAdBFn]\b|\\mathbf\{a\}|W.*_|h\^\{[^}]*\}$|\\sigma$|[xh].*_\{0\})"),
        ("augmented", r"^([bgGHLMNpqw](\b|_)|\\mathbf\{[bgh]\}|\\sigma\^|\\hat\{[yY]|.*theta)"),
    ],
)
def test_a_notation_uses_none_of_the_other_ones_symbols(name, foreign):
    assert [source for source in latex_of(name) if re.match(foreign, source)] == []


def test_every_term_typesets():
    terms = latex_of("augmented") | latex_of("separate")
    for source in {re.sub(r"\d+", "1", source) for source in terms}:
        typeset = ziamath.Latex(source)
        assert "<path" in typeset.svg(), source
        assert "\\" not in "".join(typeset.mathml.itertext()), source
