"""Each exported model is run by its own library, and has to agree with nnviz."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz import Layer, Project
from nnviz.data.dataset import Split
from nnviz.document import surgery
from nnviz.engine.activations import ACTIVATIONS
from nnviz.export.formats import FORMATS, Style


def exported(project, kind):
    """The function that predicts, and the names that come with it."""
    contents = FORMATS[kind].make(project, Style())
    if kind == "onnx":
        import onnx  # It takes a second, which each worker would spend on collecting.
        import onnxruntime

        onnx.checker.check_model(contents, full_check=True)
        session = onnxruntime.InferenceSession(contents)
        (given,) = session.get_inputs()
        assert given.type == "tensor(float)"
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
        assert_allclose(predict(x), project.predict(x.astype(np.float64)), rtol=1e-5, atol=1e-5)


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


@pytest.mark.parametrize("example", ["digits", "blank"])
def test_large_networks_and_typed_weights_agree(kind, example):
    assert_agrees(nnviz.load(example), kind)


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
