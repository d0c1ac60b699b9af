import compileall
import gc
import os
import sys
import tempfile
from pathlib import Path

import pytest

# Recent files and autosaves must not reach the real user's folders.
HOME = tempfile.TemporaryDirectory(prefix="nnviz-tests-")
os.environ.update({f"XDG_{kind}_HOME": HOME.name for kind in ("CONFIG", "STATE")})
os.environ["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = HOME.name
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The tests themselves fill the cores.

import nnviz  # noqa: E402 - NumPy reads that setting when it is imported.
from nnviz.data.builtin.hub import model_files  # noqa: E402
from nnviz.document.resnet import RESNET  # noqa: E402

FIRST = ("torch", "wheel", "default_runs", "long", "own_window")
"""Fixtures and marks of tests that share work, end a shared window, or hold up a run's end."""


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
def mnist_after_an_epoch():
    return nnviz.train(nnviz.load("mnist"), 1)
