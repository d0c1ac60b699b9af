"""What a notebook asks of the Python API."""

import base64
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz import InputError
from nnviz.assets import asset
from nnviz.cli import main

X = np.random.default_rng(0).normal(size=(60, 2))
PENGUINS = str(asset("data/penguins.csv"))


@pytest.fixture(scope="module")
def line():
    """f(x) = 1 + 2 x₁ − x₂, whatever the scaling."""
    project = nnviz.Project.create(nnviz.load_data((X, 1 + X @ [2, -1])), [], batch_size="all")
    return nnviz.train(nnviz.with_settings(project, optimizer="sgd", learning_rate=0.3), 100)


@pytest.mark.parametrize(
    ("y", "classes", "outputs"),
    [
        (X[:, 0], (), 1),
        (X[:, :1], (), 1),
        (X, (), 2),
        (X[:, 0] > 0, ("False", "True"), 1),
        (np.arange(60) % 12, tuple(map(str, range(12))), 12),
        (["b", "a", "c"] * 20, ("a", "b", "c"), 3),
    ],
)
def test_arrays_and_lists_are_data(y, classes, outputs):
    data = nnviz.load_data((X.tolist(), y), test_fraction=0.25)
    assert (data.classes, data.outputs, len(data.test)) == (classes, outputs, 15)
    assert sorted(np.r_[data.train.x, data.test.x].tolist()) == sorted(X.tolist())


def test_an_array_of_pictures_can_be_convolved():
    pictures = np.random.default_rng(0).random((20, 6, 5, 3))
    data = nnviz.load_data((pictures, [0, 1] * 10))
    project = nnviz.Project.create(data, [nnviz.Conv(2, 3, "relu")])
    assert project.architecture.output_shapes[:2] == ((6, 5, 3), (4, 3, 2))
    assert nnviz.evaluate(project, (pictures, [0, 1] * 10), all_rows=True).points == 20


@pytest.mark.parametrize(
    "read",
    [
        pd.read_csv,
        lambda path: pd.read_csv(path).convert_dtypes().astype({"island": "category"}),
        lambda path: pl.read_csv(path, null_values="NA"),
    ],
)
def test_a_frame_gives_what_its_file_gives(read):
    framed, filed = (nnviz.load_data(each, target="species") for each in (read(PENGUINS), PENGUINS))
    assert (framed.input_names, framed.classes) == (filed.input_names, filed.classes)
    assert_allclose(framed.train.x, filed.train.x)
    project = nnviz.Project.create(filed)
    assert nnviz.evaluate(project, read(PENGUINS)) == nnviz.evaluate(project, PENGUINS)


def test_a_project_is_scored_on_all_rows_of_other_data(line, tmp_path, capsys):
    score = nnviz.evaluate(line, ([[0, 0], [1, 1]], [1 + 3, 2 - 4]))
    assert (score.points, score.rmse) == (2, pytest.approx(12.5**0.5, abs=1e-4))
    nnviz.save(line, model := str(tmp_path / "line.nnviz"))
    (table := tmp_path / "t.csv").write_text("y,input 2,input 1\n4,0,0\n-2,1,1\n")
    assert main(["evaluate", model, "--data", str(table), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "left_out": 0,
        "notes": [],
        "points": 2,
        "loss": score.loss,
        "rmse": score.rmse,
        "baseline_rmse": pytest.approx(np.hypot(3, line.data.train.y.mean() - 1)),
    }
    assert main(["evaluate", model, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["points"] == 12


def test_a_project_takes_weights_and_settings_and_tells_its_history(line):
    epochs, losses = line.history.curve("train")
    assert (epochs.tolist(), losses[-1] < 1e-9 < losses[0]) == (list(range(101)), True)
    xor = nnviz.with_weights(nnviz.Project.create(nnviz.load_data("xor"), []), [[[0], [1], [0]]])
    assert_allclose(xor.predict([np.log(3), 5]), [[0.75]])
    assert nnviz.with_settings(xor, batch_size="all", l2=0.1).settings.batch_size is None


@pytest.mark.parametrize(
    "call",
    [
        lambda p: nnviz.load_data(5),
        lambda p: nnviz.load_data(X),
        lambda p: nnviz.load_data((X, X[:3, 0])),
        lambda p: nnviz.load_data(([[1, 2], [3]], [0, 1])),
        lambda p: nnviz.load_data((X, None)),
        lambda p: nnviz.load(None),
        lambda p: nnviz.save(p.network, "p.nnviz"),
        lambda p: nnviz.save(p, None),
        lambda p: nnviz.train(p.network, 1),
        lambda p: nnviz.evaluate(p.data),
        lambda p: nnviz.evaluate(p, 3),
        lambda p: nnviz.sweep("xor"),
        lambda p: nnviz.show(p.network),
        lambda p: nnviz.export(p.network, "n.svg"),
        lambda p: nnviz.export(p, "n.doc"),
        lambda p: nnviz.Project.create("xor"),
        lambda p: nnviz.Project.create(p.data, "4:tanh"),
        lambda p: nnviz.Project.create(p.data, [4]),
        lambda p: nnviz.Project.create(p.data, lr=0.1),
        lambda p: nnviz.Architecture(2, 3),
        lambda p: nnviz.Network(p, []),
        lambda p: nnviz.with_weights(p, 1),
        lambda p: nnviz.with_settings(p, optimizer=["sgd"]),
        lambda p: nnviz.with_data(p, "xor"),
    ],
)
def test_a_wrong_type_is_bad_input(line, call):
    with pytest.raises(InputError):
        call(line)


def test_each_shows_its_diagram_and_formula_and_a_project_its_curves(line):
    def pictures(thing):
        found = re.findall(r'alt="The ([^"]+)".*?base64,([^"]+)', thing._repr_html_())
        assert all(len(ElementTree.fromstring(base64.b64decode(text))) for _, text in found)
        return [name for name, _ in found]

    assert pictures(line) == ["diagram", "formula", "loss curves"]
    assert pictures(line.network) == pictures(line.architecture) == ["diagram", "formula"]


@pytest.mark.long
@pytest.mark.filterwarnings("ignore:Proactor event loop")
def test_the_example_notebook_runs(tmp_path):
    import nbclient  # Every process imports this file, and only one needs these.
    import nbformat

    notebook = nbformat.read(Path(__file__).parents[1] / "docs/first-network.ipynb", 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert "The loss curves" in json.dumps(notebook)
    assert (tmp_path / "penguins.svg").stat().st_size


def in_a_new_process(code, **variables):
    kept = {k: v for k, v in os.environ.items() if "QT_" not in k and "DISPLAY" not in k}
    command = [sys.executable, "-c", f"import nnviz\n{code}"]
    return subprocess.run(command, env=kept | variables, capture_output=True, text=True)


WITHOUT_A_DISPLAY = """
import os
os.environ["QT_QPA_PLATFORM"] = "none-such"
try: nnviz.show(nnviz.load("xor"))
except nnviz.InputError as error: print("no display" in str(error))
os.environ["QT_QPA_PLATFORM"] = "offscreen"
"""


@pytest.mark.long
@pytest.mark.parametrize("host", ["plain", "with_qt"])
def test_show_leaves_its_host_as_it_was(host):
    code = f"from tests import host\nhost.{host}()"
    done = in_a_new_process(code, QT_QPA_PLATFORM="offscreen", LC_ALL="C.UTF-8")
    assert (done.returncode, done.stdout) == (0, "2 windows, changed: {}\n"), done.stderr


def test_show_survives_a_qt_that_cannot_start_and_keeps_to_its_own_qt(tmp_path):
    (tmp_path / "PyQt6").mkdir()
    for name in ("__init__", "QtCore"):
        (tmp_path / f"PyQt6/{name}.py").write_text("raise SystemExit('PyQt6 was loaded')")
    code = (
        "from PySide6.QtCore import QEventLoop\nQEventLoop.exec = lambda self: None\n"
        "print(nnviz.show(nnviz.load('xor')).data.name)"
    )
    places = {"PYTHONPATH": str(tmp_path), "PYQTGRAPH_QT_LIB": "PyQt6"}
    # Other systems always have a display.
    first, said = (WITHOUT_A_DISPLAY, "True\n") if sys.platform == "linux" else ("", "")
    done = in_a_new_process(first + code, QT_QPA_PLATFORM="offscreen", **places)
    assert (done.returncode, done.stdout) == (0, f"{said}xor\n"), done.stderr
