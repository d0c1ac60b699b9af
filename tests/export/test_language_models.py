"""Networks on text: their exports agree with nnviz and write, and the ONNX model opens again."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz.data.text_data import dataset_of, from_lines, from_prose
from nnviz.document.layer_text import read_layers
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.network import Network
from nnviz.exports.formats import FORMATS, Style
from tests.export.test_figures import shapes, text
from tests.export.test_models import assert_agrees, exported, kind  # noqa: F401
from tests.tiny_text import WORDS, tiny_text

GPT = "embed:8,position,transformer:2,transformer:2,layernorm"
STACKS = [
    "embed:5",
    "embed:3,context:3,7:tanh",
    "embed:2,context:1,context:7",
    "embed:3,rnn:4,dropout:0.5,rnn:5:relu,add:3:tanh",
    GPT,
    "embed:4,transformer:1,position,transformer:4,add:15",
    "embed:4,transformer:2,layernorm:silu,add:5",
    "embed:6,attention:3,add:1,5:elu,6:identity,add:2",
    *(f"embed:3,rnn:4:{name}" for name in ACTIVATIONS),
]
AWKWARD = '"""\'; import os # {0} %s \\n ß字😀\u202e\x1b'
scripts = pytest.mark.parametrize(
    "script", ["numpy", pytest.param("pytorch", marks=pytest.mark.torch)]
)


def random_model(hidden, data=None):
    """No weight is 0 or 1, as some still are after a little training."""
    project = nnviz.Project.create(data or tiny_text(), read_layers(hidden))
    random = np.random.default_rng(0)
    weights = [random.normal(0, 0.5, W.shape).astype(np.float32) for W in project.network.weights]
    network = Network(project.architecture, weights)
    return replace(project, checkpoint=replace(project.checkpoint, network=network))


@cache
def texts():
    questions = [f"{word}={word[::-1]}" for word in WORDS]
    rare = "".join(map(chr, range(0x4E00, 0x4E00 + 1200)))
    return {
        "lines": (tiny_text(), "ab"),
        "answers": (dataset_of("back", from_lines(questions, 0.25)), "ab"),
        "prose": (dataset_of("odd", from_prose(AWKWARD * 9, 0.2, context=6)), AWKWARD),
        "rare": (dataset_of("rare", from_prose(rare, 0.1, context=4)), "一?丁"),
    }


@pytest.mark.parametrize("hidden", STACKS)
def test_a_model_agrees_at_every_length(kind, hidden):  # noqa: F811
    project = random_model(hidden)
    x = np.random.default_rng(0).integers(5, size=(3, 5))
    predict, expected = exported(project, kind)[0], project.network(x).reshape(3, 5, 5)
    for length in range(1, 6):
        assert_allclose(predict(x[:, :length]), expected[:, :length], atol=1e-5)


def test_the_alphabet_comes_along_as_it_was_typed(kind):  # noqa: F811
    names = exported(random_model("embed:2", texts()["prose"][0]), kind)[1]
    assert names["ALPHABET"] == sorted(set(AWKWARD))
    assert (names["LENGTH"], names["READ_AS"]) == (6, "prose")


def writer(project, script):
    names = exported(project, script)[1]
    if script == "numpy":
        names["RANDOM"] = np.random.default_rng(0)
        return names["generate"]
    names["torch"].manual_seed(0)
    return names["Network"]().generate


@scripts
@pytest.mark.parametrize("name", ["lines", "answers", "prose", "rare"])
def test_a_script_writes_what_nnviz_writes(script, name):
    data, prompt = texts()[name]
    project = random_model(GPT, data)
    (expected,) = nnviz.generate(project, 1, prompt=prompt, temperature=0)
    assert len(expected) > len(prompt)
    assert writer(project, script)(prompt, temperature=0) == expected


@scripts
def test_a_script_draws_by_the_tempered_probabilities(script):
    project = random_model("embed:5")
    generate = writer(project, script)
    seconds = [generate("a", temperature=0.5)[1:2] for _ in range(600)]
    squares = project.network(np.array([[0, 1, 0, 0, 0]]))[0, 5:10] ** 2
    shares = [seconds.count(each) / 600 for each in ("", *"abcd")]
    assert_allclose(shares, squares / squares.sum(), atol=0.06)
    with pytest.raises(ValueError, match="doesn't know the character 'z'"):
        generate("az")


def test_a_script_writes_when_it_is_run(tmp_path):
    nnviz.export(random_model(GPT), path := tmp_path / "model.py")
    run = subprocess.run(
        [sys.executable, "-I", path, "ab"], capture_output=True, text=True, check=True
    )
    assert [line[:2] for line in run.stdout.splitlines()] == ["ab"] * 10


def test_the_pytorch_module_is_a_small_gpt_that_goes_on_learning(torch):
    project = random_model(GPT)
    model = exported(project, "pytorch")[1]["Network"]().train()
    kinds = [type(each).__name__ for each in model.children()]
    assert kinds == ["Embedding", "Position", "Block", "Block", "LayerNorm", "Linear"]
    assert sum(p.numel() for p in model.parameters()) == project.architecture.parameters
    x, y = (torch.tensor(each).long() for each in (tiny_text().train.stored, tiny_text().train.y))
    optimizer, losses = torch.optim.Adam(model.parameters(), 0.02), []
    for _ in range(80):
        optimizer.zero_grad()
        losses.append(torch.nn.functional.cross_entropy(model.logits(x).mT, y, ignore_index=-1))
        losses[-1].backward()
        optimizer.step()
    assert losses[-1] < 1 < np.log(5) < losses[0]


@pytest.mark.parametrize(
    ("hidden", "name"),
    [*((each, "lines") for each in STACKS[:9]), (GPT, "answers"), (GPT, "prose")],
)
def test_its_own_onnx_model_opens_as_the_same_network(hidden, name, tmp_path):
    project = random_model(hidden, texts()[name][0])
    nnviz.export(project, tmp_path / "own.onnx")
    nnviz.save(nnviz.load(tmp_path / "own.onnx"), tmp_path / "own.nnviz")
    opened = nnviz.load(tmp_path / "own.nnviz")
    assert (opened.architecture, opened.data.input) == (project.architecture, project.data.input)
    assert_array_equal(opened.network.theta, project.network.theta)
    assert nnviz.generate(opened, prompt="", seed=1) != nnviz.generate(opened, prompt="", seed=2)


def change_operator(model):
    next(node for node in model.graph.node if node.op_type == "Relu").op_type = "Tanh"


def change_scaling(model):
    next(each for each in model.graph.initializer if "root" in each.name).raw_data = bytes(4)


def change_heads(model):
    layers = next(each for each in model.metadata_props if each.key == "LAYERS")
    layers.value = layers.value.replace("transformer:2", "transformer:4")


def rename_weights(model):
    model.graph.initializer[0].name = "quantized"


def drop_metadata(model):
    del model.metadata_props[:]


@pytest.mark.parametrize(
    "change", [change_operator, change_scaling, change_heads, rename_weights, drop_metadata]
)
def test_a_changed_onnx_model_is_not_taken_for_the_old_one(change, tmp_path):
    import onnx

    change(model := onnx.load_from_string(FORMATS["onnx"].make(random_model(GPT), Style())))
    onnx.save(model, tmp_path / "changed.onnx")
    with pytest.raises(nnviz.InputError, match=r"changed since|It is a transformer"):
        nnviz.load(tmp_path / "changed.onnx")


@pytest.mark.parametrize(
    ("inputs", "body", "message"),
    [
        ("int64[n, t] x", "y = Gather (W, x)", "It reads tokens"),
        (
            "int64[n, t] x, float[n, t, t] mask",
            "a = Gather (W, x) q = MatMul (a, W) k = Transpose <perm = [0, 2, 1]> (q) "
            "s = MatMul (q, k) m = Add (s, mask) p = Softmax (m) d = Dropout (p) y = MatMul (d, q)",
            "It is a transformer",
        ),
        (
            "float[n, 2, 2] x",
            "s = MatMul (x, x) p = Softmax (s) y = MatMul (p, x)",
            "It is a transformer",
        ),
    ],
)
def test_a_foreign_language_model_gets_one_message(inputs, body, message, tmp_path):
    import onnx

    head = f'<ir_version: 8, opset_import: ["": 17]> g ({inputs}) => (float[n, t, 2] y)'
    model = onnx.parser.parse_model(f"{head} <float[2, 2] W = {{1, 2, 3, 4}}> {{ {body} }}")
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(nnviz.InputError, match=f"{message}, and nnviz opens such a model only if"):
        nnviz.load(tmp_path / "other.onnx")


def test_the_diagram_shows_equal_transformer_blocks_once():
    svg = text(random_model(GPT), "svg")
    words = [each.text for each in shapes(svg, "text")]
    assert {"Transformer", "× 2", "layers 3–16"} <= set(words)
    assert (words.count("Attention, 2 heads"), len(shapes(svg, "circle"))) == (1, 2)
    words = text(random_model("embed:4,transformer:2,transformer:4"), "tikz")
    assert (words.count("Transformer"), words.count("Attention")) == (2, 2)


@pytest.mark.parametrize(
    "hidden", [*STACKS[:9], "embed:4,transformer:2,transformer:2,4:relu,add:1"]
)
@pytest.mark.parametrize("labels", [True, False])
def test_the_boxes_of_a_diagram_stay_apart_and_inside(hidden, labels):
    figure = Style(labels=labels).figure_of(random_model(hidden))
    boxes = sorted((tile.box for tile in figure.tiles if tile.radius < 10), key=lambda box: box.top)
    assert all(one.top + one.height < other.top for one, other in combinations(boxes, 2))
    left, top, width, height = figure.bounds
    for x, y in [*(ray[:2] for ray in figure.rays), *(label[1:3] for label in figure.labels)]:
        assert left < x < left + width
        assert top < y < top + height
