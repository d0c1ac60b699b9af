"""The equations of every kind of layer are read back and worked out, as a student would."""

import re
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz import Architecture, Layer, Network
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document.layer_text import read_layers
from nnviz.engine.trainer import Checkpoint
from nnviz.explain.blocks import blocks_of
from nnviz.explain.focus import telling_weight
from nnviz.explain.formulas.captions import caption
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.explain.formulas.sheet import Sheet
from nnviz.explain.parts import (
    Channel,
    Neuron,
    Weight,
    WeightMatrix,
    WholeLayer,
    exists,
    focus_of,
    lights_up,
    lit_weights,
)
from nnviz.explain.probe import Probe, Reading
from nnviz.explain.steps.stages import quantities_of, stage_lines
from nnviz.explain.steps.walkthrough import Stage, Walkthrough, most_points, needs_batch, stages
from nnviz.explain.symbols.terms import Face, Table
from tests.test_every_kind import typeset

NETWORKS = {
    "all": (
        (4, 4, 3),
        "conv:2:3:tanh:padding=1,batchnorm:relu,maxpool:2,dropout:0.25,"
        "conv:3:2:tanh:stride=2:padding=1,avgpool:2,4:tanh,batchnorm,dropout:0.5",
    ),
    "ragged": ((6, 5), "dropout:0.2,batchnorm,conv:2:2:tanh:stride=2,maxpool:2"),
    "layer norm": ((2, 3, 3), "conv:3:2:identity,layernorm:tanh,6:tanh,layernorm,layernorm:relu"),
    "skips": ((2, 2), "3:tanh,3:tanh,add:1,4:tanh,add:3:tanh,dropout:0.2,add:1,add:7:relu"),
    "skips on maps": (
        (4, 4, 3),
        "conv:3:1:tanh,batchnorm,add:1:tanh,conv:2:3:tanh:stride=2:padding=1,add:1,4:tanh,add:1",
    ),
    "overlap": (
        (4, 4),
        "conv:2:1:tanh,avgpool:3:stride=1:padding=1,add:1,maxpool:3:stride=2:padding=1,add:1",
    ),
    "large": ((13, 12), "avgpool:1,conv:4:4:relu,conv:4:2:tanh,maxpool:4"),
}
every_case = pytest.mark.parametrize(
    ("network", "name", "points"),
    [case for case in product(NETWORKS, NOTATIONS, (1, 3)) if case[::2] != ("all", 1)],
)


@cache
def make(network, **settings):
    """Two steps into training, with weights that are neither 0 nor 1."""
    picture, layers = NETWORKS[network]
    random = np.random.default_rng(3)
    points = Split(random.integers(256, size=(3, np.prod(picture)), dtype=np.uint8), np.arange(3))
    data = Dataset("noise", Pictures(*picture), Classes(tuple("abc")), points, points.first(3))
    project = nnviz.Project.create(
        data, read_layers(layers), optimizer="sgd", batch_size="all", seed=5, **settings
    )
    weights = [random.uniform(-0.7, 0.9, shape) for shape in project.architecture.shapes]
    start = Checkpoint(Network(project.architecture, weights))
    return nnviz.train(replace(project, checkpoint=start), 2)


def walk_of(project, points):
    return Walkthrough.of(project, project.data.train.first(points), 0)


def quantities(walk, name, selected):
    architecture, row = walk.project.architecture, len(walk.x) - 1
    notation, focus = NOTATIONS[name](architecture), focus_of(selected, architecture)
    return quantities_of(walk, notation, focus, row, selected)


def steps(walk, name="augmented", selected=None):
    q = quantities(walk, name, selected)
    return {stage: stage_lines(stage, q) for stage in stages(walk.project.architecture)}


def text(line):
    def table(item):
        return f"[{'; '.join(' '.join(cell.source for cell in row) for row in item.cells)}]"

    pieces = (table(item) if isinstance(item, Table) else item.source for item in line)
    return "".join(pieces).replace("\u2009", "").replace("\u00a0", " ")


class Grid(np.ndarray):
    """@ stands for ∗, // for ∗ run backward, and % for ⊙. They bind as tightly as * does."""

    stride, padding, before, kernel_first = 1, 0, (), False

    def __matmul__(self, other):
        picture, kernel = map(np.asarray, (other, self) if self.kernel_first else (self, other))
        k, (rows, columns) = len(kernel), picture.shape
        downs, acrosses = (range(0, side - k + 1, self.stride) for side in (rows, columns))
        return grid(
            [[(picture[i : i + k, j : j + k] * kernel).sum() for j in acrosses] for i in downs]
        )

    def __floordiv__(self, kernel):
        k, s, p, (rows, columns) = len(kernel), self.stride, self.padding, self.before[:2]
        total = np.zeros((rows + 2 * p, columns + 2 * p))
        for (i, j), delta in np.ndenumerate(self):
            total[i * s : i * s + k, j * s : j * s + k] += delta * np.asarray(kernel)
        return grid(total[p : p + rows, p : p + columns])

    def __mod__(self, other):
        assert self.shape == other.shape
        return self * other


def grid(values):
    return np.array(values, float).view(Grid)


def pooled(function):
    def pool(picture):
        downs, acrosses = (range(0, side - 1, 2) for side in picture.shape)
        return grid([[function(picture[i : i + 2, j : j + 2]) for j in acrosses] for i in downs])

    return pool


OPERATORS = {
    r"\ast": "@", r"\ast_{2}": "@", r"\ast^{\top}": "//", r"\odot": "%",
    r"\mathrm{tanh}": "tanh", r"\mathrm{ReLU}": "relu",
    r"\mathrm{max}_{2\times 2}": "largest", r"\mathrm{mean}_{2\times 2}": "mean",
}  # fmt: skip
FUNCTIONS = {
    "tanh": np.tanh, "relu": lambda z: np.maximum(z, 0), "sqrt": np.sqrt,
    "largest": pooled(np.max), "mean": pooled(np.mean), "dot": np.dot, "max": lambda *z: max(z),
}  # fmt: skip


def numeric_sides(line):
    """The value of each side that is all numbers and cuts no table short."""
    scope, source = dict(FUNCTIONS), ""
    for item in line:
        if isinstance(item, Table):
            cells = [
                [cell.source.replace("−", "-").replace("∞", "inf") for cell in row]
                for row in item.cells
            ]
            is_cut = re.search("[⋯⋮]", str(cells))
            source += "?" if is_cut else f"T{len(scope)}_"
            scope[f"T{len(scope)}_"] = None if is_cut else grid(cells)
        elif item.face is Face.LATEX:
            source += OPERATORS.get(item.source, "?")
        elif not item.source.endswith("more)"):
            source += item.source if item.face is Face.PLAIN else "?"
    for side in re.split(" = | ← ", source):
        if not re.search(r"[?⋯]|^\(1, ", side) and not re.search(r"_\s+[?T]", side):
            for pattern, python in [
                ("−", "-"), ("·", "*"), ("²", "**2"), ("√", "sqrt"), ("\u2009", ""), (", …", ""),
                ("∞", "1e999"), (r"(?<=\d),(?=\d{3})", ""), (r"(T\d+_)(T\d+_)", r"dot(\1, \2)"),
            ]:  # fmt: skip
                side = re.sub(pattern, python, side)
            yield np.asarray(eval(side.strip(), scope))


def checked(lines):
    """Assert that the sides agree. Return how many equations had several to compare."""
    count = 0
    for line in lines:
        first, *others = [*numeric_sides(line)] or [None]
        count += bool(others)
        for other in others:
            assert first.shape == other.shape, text(line)
            # Each written number is rounded to four digits.
            size = max(map(float, re.findall(r"\d+\.\d+", text(line))), default=0)
            assert np.allclose(first, other, rtol=2e-3, atol=1e-3 * size + 1e-7), text(line)
    return count


def some_parts(architecture):
    random = np.random.default_rng(0)
    parts = [None]
    for b, width in enumerate(architecture.widths):
        parts += [Neuron(b, j) for j in (0, 1, width, int(random.integers(width)) + 1)]
        parts += [WholeLayer(b), Channel(b, 2), WeightMatrix(b)]
        parts += [Weight(b, 0, 2), Weight(b, architecture.shapes[b - 1][0] - 1, 1)] * (b > 0)
    return [
        p for p in parts if p is None or (exists(p, architecture) and getattr(p, "source", 0) >= 0)
    ]


def parts_with_other_steps(walk):
    """One for each weight and trail of neurons, which are all that the steps take from a part."""
    found = {}
    for part in some_parts(walk.project.architecture):
        q = quantities(walk, "augmented", part)
        found.setdefault((q.focus, *q.trail), part)
    return list(found.values())


def different_stages(walk, name, parts):
    """A stage follows the trail only next to its layer, so many parts give it the same lines."""
    seen = set()
    for part in parts:
        q = quantities(walk, name, part)
        for stage in stages(walk.project.architecture):
            b = stage.layer
            weight = q.focus if stage.kind == "update" or q.focus.layer == b else None
            if (key := (stage, weight, *q.trail[max(b - 1, 0) : b + 2])) not in seen:
                seen.add(key)
                yield part, stage, stage_lines(stage, q)


@every_case
def test_every_equation_adds_up_whatever_is_selected(network, name, points, monkeypatch):
    walk = walk_of(make(network), points)
    architecture = walk.project.architecture
    monkeypatch.setattr(Grid, "kernel_first", name == "separate")
    adds_up = cache(lambda b, line: checked([line]))  # Most lines are the same for many parts.
    parts = parts_with_other_steps(walk)[points > 1 :: 2]
    for selected, stage, lines in different_stages(walk, name, parts):
        b = stage.layer + (stage.kind == "delta")
        if stage.kind in ("input", "loss", "softmax", "update") or b >= architecture.depth:
            continue
        _, stride, padding, _ = architecture.layers[b - 1].window
        for setting, value in (
            ("stride", stride),
            ("padding", padding),
            ("before", architecture.output_shapes[b - 1]),
        ):
            monkeypatch.setattr(Grid, setting, value)
        if isinstance(architecture.layers[b - 1], Layer):
            lines = [line for line in lines if not any(isinstance(i, Table) for i in line)]
        if not sum(adds_up(b, line) for line in lines):
            excuse = re.search(r"in no window|mathrm\{id\}", "".join(map(text, lines)))
            assert excuse, (selected, stage)


def test_the_grids_of_a_convolution_are_among_the_equations_that_are_checked(monkeypatch):
    shown = steps(walk_of(make("all"), 3))
    monkeypatch.setattr(Grid, "before", (2, 2))
    assert checked(shown[Stage("z", 1)]) == 2 + 1  # Two maps and one pixel.
    monkeypatch.setattr(Grid, "stride", 2)
    monkeypatch.setattr(Grid, "padding", 1)
    assert checked(shown[Stage("delta", 4)]) == 2 + 1
    monkeypatch.setattr(Grid, "stride", 1)
    with pytest.raises(AssertionError):
        checked(shown[Stage("delta", 4)])


def test_the_delta_of_a_layer_that_a_skip_reads_has_a_term_for_each_reader():
    shown = "\n".join(map(text, steps(walk_of(make("skips"), 1))[Stage("delta", 1)]))
    terms = (
        r"(W^{(2)}_{1:}\boldsymbol{\delta}^{(2)} + \boldsymbol{\delta}^{(3)}"
        r" + W^{(5)}_{1:}\boldsymbol{\delta}^{(5)}) \odot"
    )
    assert terms in shown


@pytest.mark.parametrize("name", NOTATIONS)
@pytest.mark.parametrize("points", [1, 3])
def test_the_matrix_equations_of_skips_add_up(name, points):
    shown = steps(walk_of(make("skips"), points), name)
    for stage in (Stage("z", 3), Stage("z", 5), Stage("delta", 1), Stage("delta", 5)):
        assert checked(shown[stage]) == 2, stage  # The whole layer, and one neuron.


def test_a_block_goes_by_its_name_and_is_defined_once():
    layers = read_layers("3:relu,3:identity,add:2:tanh,1:identity")
    notation = NOTATIONS["separate"](Architecture(2, layers))
    (block,) = blocks_of(notation.architecture)
    assert r"W^{(4)}\mathrm{Block}_{1}(\mathbf{x})" in text(notation.nested())
    assert text(notation.defined(block)) == (
        r"\mathrm{Block}_{1}(\mathbf{u}) = \mathrm{tanh}(W^{(2)}\mathrm{ReLU}(W^{(1)}\mathbf{u}"
        r" + \mathbf{b}^{(1)}) + \mathbf{b}^{(2)} + W^{(3)}\mathbf{u} + \mathbf{b}^{(3)})"
    )


@pytest.mark.parametrize(
    ("block", "count", "name"),
    [("4:relu", 50, "46 layers"), ("4:relu,4:relu,add:2", 30, "Blocks 1–30")],
)
def test_a_deep_network_has_a_short_line(block, count, name):
    first = NOTATIONS["augmented"](Architecture(2, read_layers(block) * count)).one_liners()[0]
    assert name in text(first)
    assert len(first) < 15


def test_many_equal_layers_are_counted_once():
    notation = NOTATIONS["augmented"](Architecture(2, read_layers("4:relu") * 50))
    assert text(notation.parameter_sum()) == "3×4 + 49·(5×4) = 992"


def test_the_bars_example_agrees_with_a_calculation_by_hand():
    shown = steps(walk_of(nnviz.load("bars"), 1), selected=Neuron(1, 3))
    written = {(s.kind, s.layer): "\n".join(map(text, lines)) for s, lines in shown.items()}
    for stage, expected in [
        (("input", 0), "[0 1 0 0 0; 0 1 0 0 0; 0 1 0 0 0; 0 0 0 0 0; 0 0 0 0 0]"),
        (
            ("z", 1),
            "[−1.5 1.4 −0.2 −0.2; −1.5 1.4 −0.2 −0.2; −0.7 0.7 −0.2 −0.2; −0.2 −0.2 −0.2 −0.2]",
        ),
        (("z", 1), "−0.2 + 1·0.9 + 0·(−0.5) + 1·0.7 + 0·(−0.8) = 1.4"),
        (("z", 1), "⌊(5 + 2·0 − 2)/1⌋ + 1 = 4 rows and columns"),
        (("z", 2), "max(0, 1.4, 0, 1.4) = 1.4"),
        (("z", 2), "= [0.3 0; 0.7 0]"),
        # z = 0.1 − 0.4·1.4 + 0.3·0.3 − 0.3·0.7 + 0.6·0.7 = −0.16, and δ = σ(z) − 1 = −0.5399.
        (("z", 3), "= −0.16"),
        (("delta", 1), "= [0 0.216 0 0; 0 0 0 0; 0 0.162 0 0; 0 0 0 0]"),
        (("gradient", 1), "0.216·[1 0; 1 0] + 0.162·[1 0; 0 0] = [0.3779 0; 0.216 0]"),
    ]:
        assert expected in written[stage]
    windows = next(item for item in shown[Stage("z", 2)][0] if isinstance(item, Table))
    marked = [cell.marked for row in windows.cells for cell in row]
    assert np.flatnonzero(marked).tolist() == [1, 2, 9, 10]  # A tie goes to the first.


def test_the_bars_example_learns():
    assert nnviz.evaluate(nnviz.train(nnviz.load("bars"), 200)).test.accuracy == 1


@pytest.mark.parametrize(
    ("network", "points"), [("all", 3), ("ragged", 1), ("large", 2), ("layer norm", 1)]
)
def test_apply_and_the_gradient_check_use_the_masks_and_statistics_that_are_shown(network, points):
    project = make(network, l2=0.1)
    walk = walk_of(project, points)
    for b, W in enumerate(project.network.weights, 1):
        step = project.learning_rate * walk.gradients[b - 1]
        assert_allclose(walk.updated.network.weights[b - 1], W - step, atol=1e-9)
        for weight in (Weight(b, 0, 1), Weight(b, len(W) - 1, W.shape[1])) if W.size else ():
            assert walk.estimate(weight).slope == pytest.approx(
                weight.among(walk.gradients), abs=1e-7
            )


def test_the_running_statistics_that_are_written_are_those_that_apply_keeps():
    walk = walk_of(make("all"), 3)
    written = [
        line[-1].source for line in steps(walk, selected=Channel(2, 2))[Stage("z", 2)][-3:-1]
    ]
    values = [float(number.replace("−", "-")) for number in written]
    assert_allclose(values, walk.updated.network.statistics[1][:, 1], rtol=1e-3)


@pytest.mark.parametrize("name", NOTATIONS)
@pytest.mark.parametrize("network", NETWORKS)
def test_every_part_has_a_caption_and_a_sheet_whose_sums_add_up(network, name):
    project = make(network, l1=0.01)
    architecture, reading = project.architecture, Reading.of(project, Probe.first(project.data))
    notation, sums = NOTATIONS[name](architecture), 0
    for part in filter(None, some_parts(architecture)):
        focus = telling_weight(part, project, reading)
        assert exists(focus, architecture), part
        tag = caption(part, project, notation, reading)
        assert 0 < len(text(tag)) < 150
        ends = [i for i, term in enumerate(tag) if ",   " in term.source]
        sums += checked([tag[: min(ends, default=None)]])
        lines = Sheet(project, notation, focus, selected=part).lines(reading, None)
        titles = [i for i, line in enumerate(lines) if getattr(line[0], "face", 0) is Face.TITLE]
        sums += checked(lines[titles[1] : titles[2]])
    assert sums > 30


@pytest.mark.parametrize(
    ("name", "nested"),
    [
        ("augmented", "f(x) = σ(flat(max_{2×2}(ReLU(x∗W^{(1)})))ᵀW^{(3)})"),
        (
            "separate",
            "ŷ^{(3)} = sigmoid(W^{(3)}flat(max_{2×2}(ReLU(W^{(1)}∗x + b^{(1)}))) + b^{(3)})",
        ),
    ],
)
def test_the_nested_formula(name, nested):
    source = text(NOTATIONS[name](nnviz.load("bars").architecture).nested())
    source = re.sub(r"\\math..\{(\w+)\}", r"\1", source)
    for latex, sign in {r"\ast": "∗", r"\times ": "×", r"\sigma": "σ", r"{}^{\top}": "ᵀ"}.items():
        source = source.replace(latex, sign)
    assert source.partition(" = ")[2] == nested.partition(" = ")[2]


def test_the_sheet_works_out_each_size_and_count_and_spares_the_scales():
    project = make("ragged", l2=0.1)
    notation = NOTATIONS["augmented"](project.architecture)
    sheet = "\n".join(map(text, Sheet(project, notation, Weight(2, 1, 1)).definition()))
    assert "⌊(6 + 2·0 − 2)/2⌋ + 1 = 3 rows and ⌊(5 + 2·0 − 2)/2⌋ + 1 = 2 columns" in sheet
    assert "(1 + 2·2·1)·2 = 10 parameters" in sheet
    assert "2×1 + 5×2 + 3×3 = 21 parameters" in sheet
    assert "leaves the biases, scales and shifts out" in sheet
    assert "W^{(1)}" not in sheet
    lines = steps(walk_of(project, 1))[Stage("gradient", 2)]
    assert text(lines[-2]).endswith("as scales and shifts have no penalty.")


@pytest.mark.parametrize("network", ["all", "layer norm", "skips", "skips on maps"])
def test_every_term_typesets(network):
    project, lines = make(network, l2=0.1), []
    for name, kind in NOTATIONS.items():
        notation = kind(project.architecture)
        lines += [*notation.one_liners(), *Sheet(project, notation, Weight(1, 1, 1)).definition()]
        lines += [line for each in steps(walk_of(project, 3), name).values() for line in each]
    terms = {t.source for line in lines for t in line if getattr(t, "face", 0) is Face.LATEX}
    for source in {re.sub(r"\d+", "1", source) for source in terms}:
        assert "\\" not in typeset(source), source


def test_a_pixel_lights_its_patch_and_its_filter():
    architecture = make("ragged").architecture
    lit = Neuron(3, 8)  # Row 2, column 2 of map 2, at a stride of 2 on a picture 5 wide.
    pixels = [Neuron(b, j) for b in (1, 2, 4) for j in range(architecture.widths[b] + 1)]
    assert [p for p in pixels if lights_up(p, lit, architecture)] == [
        Neuron(2, j) for j in (13, 14, 18, 19)
    ]
    assert lit_weights(lit, architecture) == (3, range(5), range(2, 3))
    assert lit_weights(Channel(3, 2), architecture) == lit_weights(lit, architecture)


def test_a_layer_without_weights_lights_none_and_borrows_its_focus():
    architecture = make("ragged").architecture
    for part in (Neuron(0, 7), Neuron(1, 7), Channel(4, 2), WeightMatrix(1), Neuron(0, 0)):
        assert lit_weights(part, architecture) is None
    for part in (Weight(1, 0, 1), WeightMatrix(4), Neuron(0, 0), Neuron(3, -1), Channel(5, 1)):
        assert not exists(part, architecture)
    assert focus_of(None, architecture) == focus_of(Neuron(1, 7), architecture) == Weight(2, 1, 1)
    assert focus_of(Channel(4, 2), architecture) == Weight(3, 1, 2)


def test_a_walkthrough_is_bounded_by_what_its_maps_hold():
    wide = Architecture((64, 64, 3), [*read_layers("conv:64:3:relu"), Layer(2, "identity")])
    assert 2 <= most_points(wide) <= 2**23 // (62 * 62 * 64)
    assert most_points(nnviz.load("spiral").architecture) == 1000
    assert needs_batch(make("all").architecture)
    assert not needs_batch(make("ragged").architecture)
