import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz


def test_importing_nnviz_and_its_command_line_loads_no_qt():
    script = "import sys, nnviz, nnviz.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    packages = {module.partition(".")[0] for module in modules}
    assert "nnviz" in packages
    assert not packages & {"PySide6", "shiboken6", "pyqtgraph", "torch"}


def test_the_lasting_names_are_public():
    names = {}
    exec("from nnviz import *", names)
    assert {"Architecture", "Layer", "Network", "load", "save", "train", "show"} <= set(names)


def test_a_network_built_from_weights_computes_the_formula_in_float64():
    architecture = nnviz.Architecture(
        inputs=3,
        layers=[nnviz.Layer(2, "sigmoid"), nnviz.Layer(2, "tanh"), nnviz.Layer(1, "identity")],
        softmax=False,
    )
    shapes = [(4, 2), (3, 2), (3, 1)]
    assert [W.shape for W in nnviz.Network.initialize(architecture, seed=0).weights] == shapes

    random = np.random.default_rng(0)
    W1, W2, W3, X, y = (random.normal(size=shape) for shape in [*shapes, (5, 3), 5])
    network = nnviz.Network(architecture, weights=[W1, W2, W3])
    z1 = X @ W1[1:] + W1[0]
    a2 = np.tanh(1 / (1 + np.exp(-z1)) @ W2[1:] + W2[0])
    f = a2 @ W3[1:] + W3[0]

    trace = network.trace(X, y, loss="squared")
    assert {W.dtype.name for W in network.weights} == {"float64"}
    assert_allclose(network(X), f, rtol=1e-12, strict=True)
    assert_allclose(trace.z[0], z1, rtol=1e-12)
    assert_allclose(trace.a[1], a2, rtol=1e-12)
    assert trace.loss == pytest.approx(np.mean((f[:, 0] - y) ** 2))
    assert [gradient.shape for gradient in trace.gradients] == shapes


def test_a_project_predicts_in_dollars_and_its_network_in_scaled_units(tmp_path):
    data = nnviz.load_data("houses")
    trained = nnviz.train(nnviz.Project.create(data, [], optimizer="momentum"))
    nnviz.save(trained, tmp_path / "model.nnviz")
    project = nnviz.load(tmp_path / "model.nnviz")

    x, y, house = data.train.x, data.train.y, np.array([[1500, 3, 2]])
    fit = np.linalg.lstsq(np.insert(x, 0, 1, axis=1), y)[0]
    price = house @ fit[1:] + fit[0]
    assert_allclose(project.predict(house), price, rtol=1e-5)
    scaled = project.network((house - x.mean(axis=0)) / x.std(axis=0))
    assert_allclose(scaled, (price - y.mean()) / y.std(), atol=1e-5)
