"""Skips and overlapping pooling in exported models, and residual networks from ONNX files."""

from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz import InputError
from nnviz.exports.formats import FORMATS, Style
from tests.export.test_models import assert_agrees
from tests.onnx_files import saved_chain
from tests.small_pictures import trained_with
from tests.test_onnx_import import agrees, hidden, weights
from tests.torch_models import EXPORTED, assembled, resnet

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
SAME = "conv:3:3:tanh:padding=1"
NETWORKS = {
    "nested": "5:tanh,5:elu,5:silu,add:1,5:identity,add:4:relu,5:tanh,add:1:elu",
    "one source": "4:tanh,4:identity,add:1,6:identity,add:3:tanh",
    "from the input": f"{SAME},add:1,7:identity,add:3:tanh",
    "maps": f"batchnorm,{SAME},add:1,{SAME},batchnorm,add:2:relu,conv:4:1:relu:stride=2,add:1",
    "maps to a list": "conv:2:4:tanh:stride=4,18:tanh,add:1,5:tanh,add:3",
    "pooling": f"{SAME},maxpool:3:stride=2:padding=1,add:1,avgpool:2:stride=1:padding=1",
    "before the activation": "6:identity,batchnorm:relu,6:identity,add:2,layernorm,add:1",
}


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize(
    "model", ["onnx", pytest.param("pytorch", marks=pytest.mark.torch), "numpy"]
)
def test_exported_models_agree(network, model):
    assert_agrees(trained_with(NETWORKS[network]), model)


@pytest.mark.parametrize("network", [*NETWORKS, "table"])
def test_an_export_comes_back_the_same(network, tmp_path):
    if network == "table":
        layers = [nnviz.Layer(4, "tanh"), nnviz.Add(1, "relu")]
        project = nnviz.train(nnviz.Project.create(nnviz.load_data("houses"), layers, degree=2), 2)
    else:
        project = trained_with(NETWORKS[network])
    nnviz.export(project, tmp_path / "own.onnx")
    imported, x = nnviz.load(tmp_path / "own.onnx"), project.data.test.x
    assert imported.architecture == project.architecture
    assert_allclose(imported.predict(x), project.predict(x), rtol=1e-5, atol=1e-5)


def test_a_figure_has_an_arc_for_each_skip_and_the_outer_one_is_higher():
    project = trained_with(NETWORKS["one source"])
    drawing = ElementTree.fromstring(FORMATS["svg"].make(project, Style()))
    curves = [each.get("d") for each in drawing if each.tag.endswith("path")]
    outer, inner = (np.array([p.strip("MC").split(",") for p in d.split()], float) for d in curves)
    assert outer[0, 0] < inner[0, 0] < inner[3, 0] < outer[3, 0]
    assert outer[1, 1] < inner[1, 1]
    assert FORMATS["tikz"].make(project, Style()).count(b".. controls") == 2


def exported(torch, folder, net, inputs):
    """With its normalizations, which folding would merge into the convolutions."""
    torch.onnx.export(net, inputs, folder / "net.onnx", dynamo=False, do_constant_folding=False)
    return folder / "net.onnx"


def from_pytorch(torch, folder, *parts):
    return exported(torch, folder, *assembled(torch, *parts))


def assert_the_resnet_is_read(path):
    project = agrees(path, channels_first=True)
    shortcuts = project.architecture.shortcuts.values()
    assert [(each.weight_shape, each.stride) for each in shortcuts] == [((0, 0), 1), ((5, 6), 2)]
    assert "maxpool:3:stride=2:padding=1" in hidden(project)


def test_a_resnet_is_read(torch, tmp_path):
    assert_the_resnet_is_read(exported(torch, tmp_path, *resnet(torch)))


def test_a_resnet_from_pytorchs_newer_exporter_is_read():
    assert_the_resnet_is_read(EXPORTED / "resnet.onnx")


RESIDUAL = {
    "plain": lambda x, f, g, wide, project: g(x + g(f(x).relu())),
    "after the source": lambda x, f, g, wide, project: g((x := f(x)) + g(x.relu())),
    "scaled": lambda x, f, g, wide, project: 3 * ((x := 2 * f(x).tanh()) + 0.1 * g(x - 1)) + 1,
    "scaled branch": lambda x, f, g, wide, project: g(x + f(2 * x + 1)),
    "projected": lambda x, f, g, wide, project: 2 * (project(x) / 3 + wide(f(x).relu())),
    "nested": lambda x, f, g, wide, project: x + g((y := f(x).tanh()) + g(y).tanh()),
}
UNFIT = {
    "one of them has to pass": lambda x, f, g, *_: f(x).relu() + g(x).relu(),
    "has weights, although": lambda x, f, g, *_: f(f(x).relu()) + g(x),
    "crosses another": lambda x, f, g, *_: g(g(y := f(x).relu()) + x) + y,
    "shapes differ": lambda x, f, g, *_: f(x) + x[:, None].flatten(1).unsqueeze(1),
}


def small_layers(nn):
    return [nn.Linear(4, 4), nn.Linear(4, 4), nn.Linear(4, 6), nn.Linear(4, 6)]


@pytest.mark.torch
@pytest.mark.parametrize("form", RESIDUAL)
def test_a_residual_mlp_is_read(torch, tmp_path, form):
    path = from_pytorch(torch, tmp_path, (4,), RESIDUAL[form], small_layers(torch.nn))
    assert agrees(path).architecture.skips


@pytest.mark.torch
@pytest.mark.parametrize("cause", UNFIT)
def test_other_branches_are_refused_with_the_cause(torch, tmp_path, cause):
    path = from_pytorch(torch, tmp_path, (4,), UNFIT[cause], small_layers(torch.nn))
    with pytest.raises(InputError, match=f"not as a skip connection of nnviz: .*{cause}"):
        nnviz.load(path)


@pytest.mark.parametrize(
    "steps",
    [
        [("Conv", weights(3, 3, 1, 1)), ("Add", "x"), ("Flatten",), ("MatMul", weights(12, 2))],
        [("Flatten",), ("MatMul", weights(12, 12)), ("Add", "t0"), ("MatMul", weights(12, 2))],
    ],
    ids=["maps", "list"],
)
def test_a_skip_from_the_picture_gets_the_range_of_pixels_too(tmp_path, steps):
    path, x = saved_chain(tmp_path, [3, 2, 2], *steps), np.random.default_rng(0).random((5, 12))
    plain, centered = agrees(path, channels_first=True), nnviz.load(path, pixels="-1..1")
    assert_allclose(centered.predict(x), plain.predict(2 * x - 1), atol=1e-5)
