"""Each kind of layer and each activation has all of its parts, from the palette to the manual."""

import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import ziamath
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz.document import surgery
from nnviz.document.layer_text import layer_text, read_layers
from nnviz.document.surgery.new_layers import usual_position
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.layers import KINDS
from nnviz.engine.layers.kind import Maps, Positions
from nnviz.explain.formulas.description import description_text
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.explain.formulas.sheet import Sheet
from nnviz.explain.layers import EXPLAINERS, entry_name, explainer_of
from nnviz.explain.parts import Weight, focus_of
from nnviz.explain.probe import Probe, Reading
from nnviz.explain.steps.stages import quantities_of, stage_lines
from nnviz.explain.steps.walkthrough import Walkthrough, stages
from nnviz.explain.symbols.terms import Face
from nnviz.exports.formats import FORMATS, Style
from tests.export.test_models import assert_agrees
from tests.small_pictures import autoencoder_with, trained_with
from tests.tiny_text import writing_with

DOCS = Path(__file__).parents[1] / "docs"
SMALL = "conv:2:2:tanh:stride=2", (4, 6)
SMALL_TEXT = "embed:4,rnn:4,4:tanh"
FOR_TEXT = [name for name, kind in KINDS.items() if kind.embeds or kind.needs_sequence]
ON_TEXT = [
    f"{name} on text"
    for name, kind in KINDS.items()
    if not (name in FOR_TEXT or kind.slides or kind.needs_whole_batch or kind.samples)
]
each_part = pytest.mark.parametrize("name", [*KINDS, *ON_TEXT, *ACTIVATIONS])


def without(name):
    """The project that gets such a layer, and the layer's kind."""
    is_text, kind = name in FOR_TEXT + ON_TEXT, KINDS[name.split()[0]]
    if kind.samples:
        return autoencoder_with("5:tanh,3:identity,5:tanh", (3, 4)), kind
    return writing_with(SMALL_TEXT) if is_text else trained_with(*SMALL), kind


@cache
def using(name):
    """A trained project, and the number of its layer with that kind or activation."""
    if name in ACTIVATIONS:
        return nnviz.train(surgery.set_activation(nnviz.load("wave"), 1, name), 2), 1
    project, kind = without(name)
    if kind.embeds:  # Every network for text has one.
        return project, 1
    b = usual_position(project.architecture, kind.name)
    project = surgery.insert_layer(project, b, kind.name)
    return nnviz.train(surgery.set_width(project, b, 3) if kind.mixes else project, 2), b


@pytest.mark.parametrize("kind", KINDS.values())
def test_a_kind_is_public_and_has_a_tile_and_a_spelling(kind):
    assert getattr(nnviz, kind.__name__) is kind
    assert f"`{kind.__name__}(" in (DOCS / "python.md").read_text("utf-8")
    assert f"`{kind.examples[0]}`" in (DOCS / "command-line.md").read_text("utf-8")
    for example in kind.examples:
        (layer,) = read_layers(example)
        assert (type(layer), layer_text(layer)) == (kind, example)
    tile = EXPLAINERS[kind].tile
    assert len(ElementTree.fromstring(f"<g>{tile.art}</g>"))
    assert [each.tile.key for each in EXPLAINERS.values()].count(tile.key) == 1


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_an_activation_is_in_the_manual_and_is_what_its_entry_says(name):
    assert f"| `{name}` |" in (DOCS / "mathematics.md").read_text("utf-8")
    h = ACTIVATIONS[name]
    a = h(np.linspace(-20, 20, 801))
    assert h.values[0] <= a.min() < a.max() <= h.values[1]
    assert h.is_monotone == (np.diff(a) >= 0).all()


@each_part
def test_its_gradients_are_those_of_finite_differences(name):
    project, b = using(name)
    walk = Walkthrough.of(project, project.data.train.first(3), 0)
    for layer in {1, b}:
        for i, j in np.ndindex(project.architecture.shapes[layer - 1]):
            weight = Weight(layer, i, j + 1)
            expected = walk.estimate(weight).slope
            assert weight.among(walk.gradients) == pytest.approx(expected, rel=1e-5, abs=1e-7)


@each_part
@pytest.mark.parametrize("notation", NOTATIONS.values())
def test_it_has_formulas_and_stages_that_typeset(name, notation):
    project, b = using(name)
    architecture, names = project.architecture, notation(project.architecture)
    walk, focus = (
        Walkthrough.of(project, project.data.train.first(2), 0),
        focus_of(None, architecture),
    )
    lines = Sheet(project, names, focus).lines(Reading.of(project, Probe.first(project.data)), None)
    own = [stage for stage in stages(architecture) if stage.layer in (b - 1, b)]
    assert {"z", "delta"} <= {stage.kind for stage in own if stage.layer == b}
    q = quantities_of(walk, names, focus, 0)
    for stage in own:
        lines += (shown := stage_lines(stage, q))
        assert shown
    for source in {t.source for line in lines for t in line if getattr(t, "face", 0) is Face.LATEX}:
        assert "\\" not in typeset(source), source
    assert explainer_of(architecture, b).facts.heading
    assert f"layer {b} " in description_text(names)
    if any(architecture.shapes[b - 1]):
        assert names.matrix_labels(b).source(0) != names.matrix_labels(b).source(1)
        assert entry_name(architecture, Weight(b, 0, 1)) != entry_name(
            architecture, Weight(b, 1, 1)
        )


def typeset(source):
    """Terms that differ only in their numbers are laid out once."""
    return _typeset(re.sub(r"\d+", "1", source))


@cache
def _typeset(source):
    return "".join(ziamath.Latex(source).mathml.itertext())


@each_part
@pytest.mark.parametrize(
    "model", ["onnx", pytest.param("pytorch", marks=pytest.mark.torch), "numpy"]
)
def test_its_exported_models_agree(name, model):
    assert_agrees(using(name)[0], model)


@each_part
def test_it_comes_back_from_a_project_file_and_from_onnx(name, tmp_path):
    project, _ = using(name)
    nnviz.save(project, tmp_path / "own.nnviz")
    nnviz.export(project, tmp_path / "own.onnx")
    saved, imported = (nnviz.load(tmp_path / f"own.{suffix}") for suffix in ("nnviz", "onnx"))
    x = project.data.test.x
    assert saved.architecture == imported.architecture == project.architecture
    assert_array_equal(saved.predict(x), project.predict(x))
    assert_allclose(imported.predict(x), project.predict(x), atol=1e-5)


@pytest.mark.parametrize("name", [*KINDS, *ON_TEXT])
def test_a_kind_is_named_in_figures_and_sheets_and_can_be_removed(name):
    (project, b), (before, kind) = using(name), without(name)
    for form in ("tikz", "latex", "solution", "exercise"):
        assert kind.label.split()[0] in FORMATS[form].make(project, Style()).decode()
    if kind.embeds:
        with pytest.raises(nnviz.InputError, match=r"(?i)embedding"):
            surgery.remove_layer(project, b)
    else:
        assert surgery.remove_layer(project, b).architecture == before.architecture


def test_a_sequence_is_not_taken_for_a_picture():
    layers = [nnviz.LayerNorm()]
    assert type(nnviz.Architecture((5, 4, 2), layers).output_shapes[1]) is Maps
    sequence = nnviz.Architecture(Positions((5, 4)), layers)
    assert (type(sequence.output_shapes[1]), sequence.shapes) == (Positions, ((2, 4),))
    with pytest.raises(nnviz.InputError, match="slides over a picture"):
        nnviz.Architecture(Positions((5, 4)), [nnviz.MaxPool(2)])
