"""A variational autoencoder and a diffusion model still make new things once they are exported."""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz.document.layer_text import read_layers
from nnviz.exports.formats import FORMATS, Style
from tests.export.test_models import assert_agrees, exported
from tests.small_pictures import autoencoder_with

SMALL = "5:tanh,sample:2,5:tanh"
RECIPES = {
    "pictures": lambda: autoencoder_with(SMALL, (28, 28)),
    "code first": lambda: autoencoder_with("sample:2", (28, 28)),
    "convolution and skip": lambda: autoencoder_with("conv:2:2:tanh,sample:3,3:tanh,add:1"),
    "table": lambda: trained(nnviz.load_data("penguins"), SMALL, reconstruct=True),
    "spiral": lambda: nnviz.train(nnviz.load("diffusion"), 30),
    "two columns": lambda: trained(two_columns(), "8:tanh", denoise=True),
}
each_project = pytest.mark.parametrize("name", RECIPES)
PYTORCH = pytest.param("pytorch", marks=pytest.mark.torch)


def two_columns():
    import pandas as pd

    x = np.random.default_rng(0).normal([170, -3], [10, 0.1], (60, 2))
    table = pd.DataFrame({"height": x[:, 0], "tilt": x[:, 1], "sum": x.sum(axis=1)})
    return nnviz.load_data(table, target="sum")


def trained(data, hidden, **target):
    return nnviz.train(nnviz.Project.create(data, read_layers(hidden), **target), 30)


@cache
def project_of(name):
    return RECIPES[name]()


@each_project
@pytest.mark.parametrize("kind", ["onnx", PYTORCH, "numpy"])
def test_its_predictions_agree(name, kind):
    assert_agrees(project_of(name), kind)


@each_project
@pytest.mark.parametrize("kind", [PYTORCH, "numpy"])
def test_a_script_makes_what_nnviz_makes_from_the_same_seed(name, kind):
    project = project_of(name)
    made = exported(project, kind)[1]["generate"](7, seed=3)
    assert_allclose(made, nnviz.generate(project, 7, seed=3), rtol=1e-4, atol=1e-4)


@each_project
def test_its_onnx_file_opens_again_and_generates(name, tmp_path):
    project = project_of(name)
    nnviz.export(project, tmp_path / "own.onnx")
    imported = nnviz.load(tmp_path / "own.onnx")
    assert imported.architecture == project.architecture
    assert imported.settings.loss == project.settings.loss
    assert_allclose(imported.network.theta, project.network.theta, atol=1e-6)
    nnviz.save(imported, tmp_path / "again.nnviz")
    again = nnviz.load(tmp_path / "again.nnviz")
    assert_allclose(nnviz.generate(again, 5), nnviz.generate(project, 5), rtol=1e-4, atol=1e-4)
    given_data = nnviz.with_data(imported, project.data.reconstructing(False))
    assert given_data.data.target == project.data.target
    assert given_data.settings.loss == project.settings.loss


def test_another_program_s_slice_is_not_taken_for_a_code(tmp_path):
    contents = FORMATS["onnx"].make(project_of("pictures"), Style())
    (tmp_path / "other.onnx").write_bytes(contents.replace(b"code_mean_", b"left_half_"))
    with pytest.raises(nnviz.InputError, match="uses Slice in this place"):
        nnviz.load(tmp_path / "other.onnx")


def test_running_a_script_prints_new_rows(tmp_path):
    (script := tmp_path / "made.py").write_bytes(
        FORMATS["numpy"].make(project_of("spiral"), Style())
    )
    printed = subprocess.check_output([sys.executable, script, "3"], text=True)
    assert np.loadtxt(printed.splitlines(), delimiter=",").shape == (3, 2)


def test_a_plain_autoencoder_s_script_does_not_generate():
    assert "generate" not in exported(autoencoder_with("2:identity"), "numpy")[1]


@pytest.mark.torch
def test_the_pytorch_module_draws_its_codes_in_training_and_has_their_divergence():
    torch, project = pytest.importorskip("torch"), project_of("pictures")
    network, x = exported(project, "pytorch")[1]["Network"]().train(), project.data.test.x[:1]
    cloud, sample = project.network.signals(x).clouds[2], network.layers[1]
    torch.manual_seed(0)
    codes = sample(torch.tensor(project.network.signals(x).a[0]).double().repeat(4000, 1))
    assert_allclose(codes.detach().mean(0), cloud.mean[0], atol=0.06)
    assert_allclose(codes.detach().std(0), cloud.deviation[0], rtol=0.05)
    assert sample.divergence[0].item() == pytest.approx(cloud.divergences.sum(), abs=1e-5)


@pytest.mark.parametrize("name", ["pictures", "convolution and skip", "spiral"])
@pytest.mark.parametrize("form", ["svg", "tikz", "latex"])
def test_diagrams_and_equations_name_the_idea(name, form):
    word = "noise" if name == "spiral" else "Sample"
    assert word in FORMATS[form].make(project_of(name), Style()).decode()
