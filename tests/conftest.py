import compileall
import gc
import io
import json
import os
import pickle
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

# Recent files and autosaves must not reach the real user's folders.
HOME = tempfile.TemporaryDirectory(prefix="nnviz-tests-")
os.environ.update({f"XDG_{kind}_HOME": HOME.name for kind in ("CONFIG", "STATE")})
os.environ["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = HOME.name
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The tests themselves fill the cores.

import nnviz  # noqa: E402 - NumPy reads that setting when it is imported.
from nnviz import cli  # noqa: E402
from nnviz.data.builtin.hub import model_files  # noqa: E402
from nnviz.document.resnet import RESNET  # noqa: E402

FIRST = ("torch", "mnist_command", "digits_scores", "wheel", "default_runs", "long")
"""Fixtures and marks of the tests that share seconds of work, or would hold up a run's end."""


def pytest_configure(config):
    # Python may be set not to keep what it compiles, and then every process would do it again.
    sys.dont_write_bytecode = False
    if "PYTEST_XDIST_WORKER" not in os.environ:
        compileall.compile_dir(Path(nnviz.__file__).parent, quiet=2)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Importing makes many objects that last, and each search for garbage would visit them all."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)  # The first window to close thaws them.
        gc.enable()


def pytest_sessionfinish():
    """One search for garbage is enough. After it, pytest and Python would make six more."""
    gc.collect()
    gc.freeze()


def pytest_collection_modifyitems(items):
    """Workers steal from the end of each other's queues, so the first tests stay together."""

    def lacks(item):
        needs = {*item.fixturenames, *(mark.name for mark in item.iter_markers())}
        return [name not in needs for name in FIRST]

    items.sort(key=lacks)


@pytest.fixture(scope="session")
def torch():
    torch = pytest.importorskip("torch")
    torch.set_num_threads(1)  # On arrays this small, more threads only wait for each other.
    return torch


@pytest.fixture(scope="session")
def resnet():
    try:
        model_files(RESNET, lambda share: None)
    except nnviz.InputError as error:
        pytest.skip(str(error))
    return nnviz.load("resnet18")


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Make a value that the session's other processes take over, if it is ready by then."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def value_of(name, make):
        if not (shared / name).exists():
            (own / "draft").write_bytes(pickle.dumps(make()))
            (own / "draft").replace(shared / name)
        return pickle.loads((shared / name).read_bytes())

    return value_of


class Command(NamedTuple):
    words: list[str]
    report: dict
    out: Path


@pytest.fixture(scope="session")
def mnist_command(once, tmp_path_factory):
    """The README's eight epochs of MNIST."""
    words = ["train", "--data", "mnist", "--hidden", "200:relu", "--epochs", "8"]

    def run():
        out = tmp_path_factory.mktemp("mnist") / "digits.nnviz"
        with redirect_stdout(io.StringIO()) as printed:
            assert cli.main([*words, "--out", str(out), "--json"]) == 0
        return json.loads(printed.getvalue(), parse_constant=pytest.fail), out

    return Command(words, *once("mnist-command", run))


@pytest.fixture(scope="session")
def trained_mnist(mnist_command):
    return nnviz.load(mnist_command.out)


@pytest.fixture(scope="session")
def digits_scores(once):
    return once("digits-scores", lambda: nnviz.evaluate(nnviz.load("digits")))


@pytest.fixture(scope="session")
def mnist_after_an_epoch():
    return nnviz.train(nnviz.load("mnist"), 1)
