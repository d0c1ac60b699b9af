"""Each exported model is run by its own library, and has to agree with nnviz."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz import Layer, Project
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document import surgery
from nnviz.document.layer_text import read_layers
from nnviz.engine.activations import ACTIVATIONS
from nnviz.exports.formats import FORMATS, Style
from tests.engine.oracle import random_network


def exported(project, kind):
    """The function that predicts, and the names that come with it."""
    contents = FORMATS[kind].make(project, Style())
    if kind == "onnx":
        import onnx  # It takes a second, which each worker would spend on collecting.
        import onnxruntime

        onnx.checker.check_model(contents, full_check=True)
        session = onnxruntime.InferenceSession(contents)
        (given,) = session.get_inputs()
        assert given.type == ("tensor(int64)" if project.data.input.is_text else "tensor(float)")
        names = session.get_modelmeta().custom_metadata_map
        return (
            lambda x: session.run(None, {given.name: x})[0],
            {key: json.loads(value) for key, value in names.items()},
        )
    if kind == "pytorch":
        pytest.importorskip("torch")
    exec(contents, names := {})
    return names["predict"], names


def assert_agrees(project, kind):
    predict, _ = exported(project, kind)
    for rows in (1, 50):
        x = project.data.test.rows(slice(rows)).astype(np.float32)
        found = (
            predict(x.astype(np.int64)).reshape(len(x), -1)
            if project.data.input.is_text
            else predict(x)
        )
        assert_allclose(found, project.predict(x.astype(np.float64)), rtol=1e-5, atol=1e-5)


@pytest.fixture(params=["onnx", pytest.param("pytorch", marks=pytest.mark.torch), "numpy"])
def kind(request):
    return request.param


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_activation_agrees(kind, activation):
    project = Project.create(nnviz.load_data("wave"), [Layer(5, activation)] * 2)
    assert_agrees(nnviz.train(surgery.set_activation(project, 3, activation), 3), kind)


@pytest.mark.parametrize(
    ("name", "degree"), [("houses", 1), ("houses", 3), ("penguins", 2), ("spiral", 1), ("wave", 4)]
)
def test_scaling_features_and_outputs_are_included(kind, name, degree):
    assert_agrees(nnviz.train(Project.create(nnviz.load_data(name), degree=degree), 30), kind)


@pytest.mark.parametrize("example", ["digits", "homework"])
def test_large_networks_and_typed_weights_agree(kind, example):
    assert_agrees(nnviz.load(example), kind)


def pictures(rows, columns, channels):
    """Noise in three classes, each of which is brighter in a third of the picture."""
    random, y = np.random.default_rng(0), np.arange(60) % 3
    x = random.integers(0, 156, (60, rows * columns * channels), np.uint8)
    x[np.arange(x.shape[1]) * 3 // x.shape[1] == y[:, None]] += 100
    shape = (rows, columns, 3) if channels == 3 else (rows, columns)
    train, test = Split(x[:40], y[:40]), Split(x[40:], y[40:])
    return Dataset("noise", Pictures(*shape), Classes(("a", "b", "c")), train, test)


EVERY_KIND = "conv:3:3:identity:stride=2:padding=1,batchnorm:relu,maxpool:2,avgpool:2,dropout:0.25"


@pytest.fixture(scope="module")
def every_kind():
    return nnviz.train(Project.create(pictures(13, 10, 3), read_layers(EVERY_KIND)), 2)


def test_random_networks_of_every_kind_agree(kind):
    for seed in range(30):
        network = random_network(seed)
        shape, layers = network.architecture.inputs, network.architecture.layers
        if not isinstance(layers[0], Layer):
            project = Project.create(pictures(*shape), layers[:-1])
            checkpoint = replace(project.checkpoint, network=network.astype(np.float32))
            assert_agrees(nnviz.train(replace(project, checkpoint=checkpoint), 2), kind)


@pytest.mark.parametrize(
    "layers",
    [
        "layernorm,5:identity,layernorm:elu",
        "batchnorm,dropout:0.2,5:tanh",
        "dropout:0.2,5:identity,batchnorm:silu",
    ],
)
@pytest.mark.parametrize(("name", "degree"), [("houses", 2), ("penguins", 1)])
def test_dropout_and_normalization_on_a_table_agree(kind, layers, name, degree):
    project = Project.create(nnviz.load_data(name), read_layers(layers), degree=degree)
    assert_agrees(nnviz.train(project, 3), kind)


def test_many_pictures_keep_their_order(kind, every_kind):
    x = np.random.default_rng(0).random((250, 390), np.float32)
    assert_allclose(exported(every_kind, kind)[0](x), every_kind.predict(x), atol=1e-5)


def test_the_onnx_graph_is_an_ordinary_convolutional_network(every_kind):
    import onnx

    graph = onnx.load_from_string(FORMATS["onnx"].make(every_kind, Style())).graph
    assert " ".join(node.op_type for node in graph.node) == (
        "Reshape Transpose Conv BatchNormalization Relu MaxPool AveragePool Dropout "
        "Flatten MatMul Add Softmax"
    )


def test_a_convolutional_pytorch_module_goes_on_learning(torch, every_kind):
    model = exported(every_kind, "pytorch")[1]["Network"]().float()
    assert sum(p.numel() for p in model.parameters()) == 28 * 3 + 2 * 3 + 4 * 3
    x, y = torch.tensor(every_kind.data.train.x), torch.tensor(every_kind.data.train.y)
    assert torch.equal(model(x), model(x))
    assert not torch.equal(model.train()(x), model(x))
    torch.manual_seed(0)
    optimizer = torch.optim.Adam(model.parameters(), 0.05)
    for _ in range(80):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model.logits(x), y).backward()
        optimizer.step()
    assert (model.eval()(x).argmax(dim=1) == y).float().mean() > 0.9


def test_an_input_far_from_zero_keeps_its_digits(kind):
    data = nnviz.load_data("houses")
    train, test = (Split(2013 + part.x / 5000, part.y) for part in (data.train, data.test))
    assert_agrees(nnviz.train(Project.create(replace(data, train=train, test=test)), 30), kind)


def test_names_come_along_as_they_were_typed(kind, awkward):
    assert_agrees(awkward, kind)
    _, names = exported(awkward, kind)
    assert names["INPUTS"][:3] == ["50% of_x <b>", "two\nlines", '"""; import os #']
    assert names["CATEGORIES"] == {"a \"b\" 'c'": ['"""; import os #', r"\frac{$x^2~&`"]}
    assert names["CLASSES"] == ["50% of_x <b>", "a \"b\" 'c'", "two lines"]


def test_the_pytorch_module_goes_on_learning(torch):
    project = nnviz.load("penguins")
    model = exported(project, "pytorch")[1]["Network"]().float()
    assert sum(p.numel() for p in model.parameters()) == 5 * 6 + 7 * 3
    x, y = torch.tensor(project.data.train.x).float(), torch.tensor(project.data.train.y)
    optimizer = torch.optim.SGD(model.parameters(), 0.5)
    for _ in range(60):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model.logits(x), y).backward()
        optimizer.step()
    assert (model(x).argmax(dim=1) == y).float().mean() > 0.95
