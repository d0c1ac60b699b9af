"""The formulas of networks for text: they add up, and their numbers are PyTorch's or a hand's."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz import Architecture, Network
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Text
from nnviz.data.split import Split
from nnviz.data.targets import NextToken
from nnviz.document.layer_text import read_layers
from nnviz.engine.trainer import Checkpoint
from nnviz.explain.focus import telling_weight
from nnviz.explain.formulas.captions import caption
from nnviz.explain.formulas.description import description_text
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.explain.formulas.sheet import Sheet
from nnviz.explain.parts import Neuron, Weight, WeightMatrix, WholeLayer, exists
from nnviz.explain.probe import Probe, Reading
from nnviz.explain.steps.stages import quantities_of, stage_lines
from nnviz.explain.steps.walkthrough import Stage, Walkthrough, stages
from nnviz.explain.symbols.terms import Face, Table
from nnviz.explain.symbols.writing import written
from nnviz.exports.formats import FORMATS, Style
from tests.explain.test_explainers import text
from tests.test_every_kind import typeset

NETWORKS = [
    "embed:2,context:3,dropout:0.3,3:tanh",
    "embed:3,rnn:2,rnn:3:relu,add:2",
    "embed:4,position,transformer:2,layernorm",
    "embed:2,3:tanh,add:1:tanh,attention:3",
]
each_network = pytest.mark.parametrize("hidden", NETWORKS)
each_notation = pytest.mark.parametrize("name", NOTATIONS)


@cache
def make(hidden):
    """Its lines differ in length, and only their answers are scored."""
    input = Text("\n=ab", 6, has_answers=True)
    points = Split(*input.points(["a=ba", "ab=ab", "b=a"]))
    data = Dataset("made up", input, NextToken(input.alphabet, 6, True), points, points)
    layers = [*read_layers(f"{hidden},4:identity")]
    architecture, random = Architecture(input.shape, layers, True), np.random.default_rng(1)
    network = Network(architecture, [random.normal(0, 0.7, shape) for shape in architecture.shapes])
    return replace(nnviz.load("attention"), data=data, checkpoint=Checkpoint(network))


def steps(project, name="augmented", selected=None, points=1):
    walk = Walkthrough.of(project, project.data.train.first(points), 0)
    focus = telling_weight(selected, project, walk.reading(0))
    q = quantities_of(walk, NOTATIONS[name](project.architecture), focus, points - 1, selected)
    with written(7, 20):
        return {stage: stage_lines(stage, q) for stage in stages(project.architecture)}


def some_parts(architecture):
    random, parts = np.random.default_rng(0), []
    for b, (rows, columns) in enumerate(architecture.shapes, 1):
        parts += [Neuron(b, int(random.integers(architecture.widths[b])) + 1), WholeLayer(b)]
        parts += [WeightMatrix(b), Weight(b, 0, 1), Weight(b, max(rows - 1, 0), max(columns, 1))]
    return [None, Neuron(0, 2), WholeLayer(0), *(p for p in parts if exists(p, architecture))]


def values(table):
    cells = [[c.source.replace("−", "-").replace("∞", "inf") for c in row] for row in table.cells]
    return np.array(cells, float)


OPERATORS = {r"\odot": "*", r"\mathrm{softmax}": "softmax", r"\mathrm{rowsum}": "rowsum"}
OPERATORS |= {r"\mathrm{tanh}": "tanh", r"\mathrm{ReLU}": "relu", r"\mathrm{id}": ""}
FUNCTIONS = {
    "tanh": np.tanh, "relu": lambda z: np.maximum(z, 0), "sqrt": np.sqrt, "exp": np.exp,
    "softmax": lambda z: np.exp(z) / np.exp(z).sum(1, keepdims=True), "ln": np.log,
    "rowsum": lambda z: z.sum(1, keepdims=True),
}  # fmt: skip


def checked(lines):
    """Assert that the sides with numbers alone agree. Return how many lines had several."""
    count = 0
    for line in lines:
        scope, source = dict(FUNCTIONS), ""
        for item in line:
            if isinstance(item, Table):
                source += f"T{len(scope)}_"
                scope[f"T{len(scope)}_"] = values(item)
            elif item.face is Face.LATEX:
                source += OPERATORS.get(item.source, "?")
            elif item.face is Face.PLAIN:
                source += item.source
        for pattern, python in [
            ("−", "-"), ("·", "*"), ("²", "**2"), (r"√(\d+)", r"√(\1)"), ("√", "sqrt"),
            ("_T", "_@T"), (r"ln ([\d.e-]+)", r"ln(\1)"),
        ]:  # fmt: skip
            source = re.sub(pattern, python, source)
        for equation in re.split(",? {3,}", source):
            sides = [side for side in re.split(" = | ← ", equation) if not re.search("[?⋯×]", side)]
            first, *others = [eval(side.strip(), scope) for side in sides if side.strip()] or [0]
            count += bool(others)
            for other in others:
                assert np.shape(first) == np.shape(other), text(line)
                assert_allclose(first, other, 1e-4, 1e-5, err_msg=text(line))
    return count


@each_network
@each_notation
def test_every_equation_adds_up_whatever_is_selected(hidden, name, monkeypatch):
    monkeypatch.setattr("nnviz.explain.symbols.terms.most_entries", lambda: 40)
    project = make(hidden)
    for i, selected in enumerate(some_parts(project.architecture)[name == "separate" :: 5]):
        for stage, lines in steps(project, name, selected, 1 + i % 3).items():
            count = checked(lines)
            only_copies = project.architecture.layers[stage.layer - 1].name in ("embed", "context")
            is_plain = (
                stage.kind == "input" or only_copies or ("pos" in hidden and stage.layer == 2)
            )
            assert count or is_plain, (selected, stage)


@each_network
@each_notation
def test_every_part_has_a_caption_and_a_sheet_that_adds_up_and_typesets(hidden, name):
    project = make(hidden)
    notation, reading = (
        NOTATIONS[name](project.architecture),
        Reading.of(project, Probe.first(project.data)),
    )
    lines = [line for each in steps(project, name, points=2).values() for line in each[:-1]]
    for part in some_parts(project.architecture)[1:]:
        with written(7, 20):
            checked([caption(part, project, notation, reading)])
            sheet = Sheet(project, notation, telling_weight(part, project, reading), 20, part)
            checked((shown := sheet.lines(reading, None))[:12])
    sources = {
        t.source for line in lines + shown for t in line if getattr(t, "face", 0) is Face.LATEX
    }
    for source in {re.sub(r"\d+", "1", source) for source in sources}:
        assert "\\" not in typeset(source), source


@each_network
def test_the_gradient_check_agrees_in_every_layer(hidden):
    project = make(hidden)
    walk = Walkthrough.of(project, project.data.train, 0)
    for weight in some_parts(project.architecture):
        if isinstance(weight, Weight):
            expected = pytest.approx(walk.estimate(weight).slope, rel=1e-5, abs=1e-8)
            assert weight.among(walk.gradients) == expected


def results(shown, b):
    """The last table of each equation in layer b's stages, by the name that it starts with."""
    inner = [lines for stage, lines in shown.items() if stage.layer == b]
    found = (line for lines in inner for line in lines if isinstance(line[-1], Table))
    return {line[0].source: values(line[-1]) for line in found}


def test_the_example_agrees_with_a_calculation_by_hand():
    shown = steps(nnviz.load("attention"))
    found, e = results(shown, 2), np.exp(2**-0.5)
    assert found["Q"].tolist() == [[1, 0], [1, 1], [0, -1]]
    assert found["K"].tolist() == [[0, 1], [2, 0], [-2, 1]]
    assert found["V"].tolist() == [[1, 2], [-1, 1], [2, 1]]
    assert_allclose(found["S"] * 2**0.5, [[0, 2, -2], [1, 2, -1], [-1, 0, -1]], atol=1e-6)
    shares = np.array([[1, 0, 0], [1, e, 0], [1, e, 1]]) / [[1], [1 + e], [2 + e]]
    assert_allclose(found["P"], shares, atol=1e-6)
    assert "[0 −∞ −∞; " in text(shown[Stage("shares", 2)][0])
    # At the first position O = (1, 2), so the last layer gives z = (1, 1, −0.5), and "b" follows.
    first = -np.log(np.exp(-0.5) / (2 * np.e + np.exp(-0.5)))
    assert f"{first:.7f}   for “b”" in text(shown[Stage("loss", 3)][1])


@pytest.mark.torch
@pytest.mark.parametrize("head", [0, 1])
def test_the_matrices_of_a_head_and_their_slopes_are_those_of_pytorch(head):
    torch = pytest.importorskip("torch")
    project = make("embed:4,attention:2")
    E, W, last = (torch.tensor(each, requires_grad=True) for each in project.network.weights)
    x, y = (
        torch.tensor(each[0, :5]).long() for each in (project.data.train.x, project.data.train.y)
    )
    Q, K, V = (E[x] @ W[1:, :12] + W[0, :12]).reshape(5, 3, 2, 2).permute(1, 2, 0, 3)
    S = Q @ K.mT / 2**0.5
    P = S.masked_fill(torch.ones(5, 5).triu(1).bool(), -torch.inf).softmax(-1)
    own = {"Q": Q, "K": K, "V": V, "S": S, "P": P, "O": P @ V}
    a = own["O"].transpose(0, 1).reshape(5, 4) @ W[1:, 12:] + W[0, 12:]
    loss = torch.nn.functional.cross_entropy(a @ last[1:] + last[0], y, ignore_index=-1)
    shown = steps(project, selected=Weight(2, 1, 1 + 2 * head))
    found = results(shown, 2)
    for (name, matrix), slope in zip(
        own.items(), torch.autograd.grad(loss, [*own.values()]), strict=True
    ):
        assert_allclose(found[name], matrix[head].detach(), rtol=0.4e-4, atol=1e-6)
        assert_allclose(found[rf"\Delta^{{{name}}}"], slope[head], rtol=0.4e-4, atol=1e-6)
    mean = re.search(r"= (\S+), the mean over 3 ", "".join(map(text, shown[Stage("loss", 3)])))
    assert float(mean[1]) == pytest.approx(loss.item())


def test_the_exercise_asks_for_each_stage_of_attention_and_gives_none_away():
    exercise = FORMATS["exercise"].make(nnviz.load("attention"), Style()).decode()
    tasks, key = exercise.split("Fill in the blanks")[1].split("{Key}")
    for name in (*"QKVSPO", *(rf"\Delta^{{{letter}}}" for letter in "QKVSPO")):
        assert f"  {name} &= \\begin{{bmatrix}} \\boxed" in tasks
    assert "0.6698" in key
    assert "10^{-1" not in key  # The slope of a key's bias is 0, and not what rounding leaves.
    assert "0.6698" not in tasks


@pytest.mark.parametrize(
    ("name", "nested", "sizes"),
    [
        (
            "augmented",
            r"\mathrm{attn}^{(2)} ( \mathrm{embed} ( \mathbf{x} ) ) W^{(3)}",
            "3×2 + 3×8 + 3×3",
        ),
        ("separate", r"W^{(3)} {}^{\top} + \mathbf{b}^{(3)}", "3×2 + (8×2+8) + (3×2+3)"),
    ],
)
def test_the_description_gives_an_embedding_no_biases(name, nested, sizes):
    described = description_text(NOTATIONS[name](nnviz.load("attention").architecture))
    assert nested in described
    assert f"parameters: {sizes} = 39" in described


@pytest.mark.parametrize(
    ("typed", "y"), [("a=b", [-1, -1, 3, 2, -1, -1]), ("ab", [-1, -1, 2, -1, -1, -1])]
)
def test_a_typed_text_is_its_own_target_and_the_network_answers_its_last_position(typed, y):
    data, always_a = make(NETWORKS[0]).data, np.tile([0.1, 0.1, 0.7, 0.1], (1, 6))
    assert Probe.typed(data, typed).answered(data, always_a).y.tolist() == [y]
