"""Each test starts a program of its own, whose workers announce their first step."""

import os
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.long

COMMAND = """
from nnviz.cli import main
sys.exit(main(f"sweep --data xor --epochs {epochs} --seeds 2 --jobs 2".split()))
"""
PYTHON = """
runs = nnviz.sweep(nnviz.load("xor"), epochs, seeds=2, jobs=2).runs
sys.exit([run.status for run in runs] != ["finished"] * 2)
"""
WINDOW = """
from nnviz.document.experiments.design import Design
from nnviz.gui.app import open_main_window
with open_main_window(nnviz.load("xor")) as window:
    window.desk.lab.set_design(Design({}, 2, None, epochs))
    window.desk.lab.run()
    while window.desk.lab.is_running:
        qApp.processEvents()
        time.sleep(0.005)
    (experiment,) = window.workspace.project.experiments
sys.exit([run.status for run in experiment.runs] != ["finished"] * 2)
"""
ANNOUNCE = """
import os, sys
def announce(event, arguments):
    if event == "pickle.find_class" and arguments[1] == "_advance":
        open(f"{os.getpid()}.worker", "w").close()
sys.addaudithook(announce)
"""


def start(folder, code, epochs, in_every_process):
    (folder / "sitecustomize.py").write_text(in_every_process)
    path = os.pathsep.join([str(folder), *filter(None, [os.environ.get("PYTHONPATH")])])
    variables = {"PYTHONPATH": path, "QT_QPA_PLATFORM": "offscreen"}
    words = [sys.executable, "-c", f"import nnviz, sys, time\nepochs = {epochs}{code}"]
    return subprocess.Popen(words, cwd=folder, env=os.environ | variables)


def comes_true(claim, seconds):
    deadline = time.monotonic() + seconds
    while not claim() and time.monotonic() < deadline:
        time.sleep(0.05)
    return claim()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("code", [COMMAND, PYTHON, WINDOW], ids=["cli", "python", "window"])
def test_an_experiment_runs_without_a_console(tmp_path, code):
    as_pythonw = "import sys; sys.stdin = sys.stdout = sys.stderr = None"
    assert start(tmp_path, code, 2, ANNOUNCE + as_pythonw).wait(60) == 0
    assert any(tmp_path.glob("*.worker"))


@pytest.mark.parametrize(
    ("code", "end"),
    [(COMMAND, "terminate"), (PYTHON, "kill"), (WINDOW, "kill")],
    ids=["cli", "python", "window"],
)
def test_workers_end_with_their_parent(tmp_path, code, end):
    with start(tmp_path, code, 100_000, ANNOUNCE) as parent:
        is_working = comes_true(lambda: len([*tmp_path.glob("*.worker")]) >= 2, 60)
        children = psutil.Process(parent.pid).children(recursive=True)
        getattr(parent, end)()
        try:
            assert is_working
            assert comes_true(lambda: not any(map(is_alive, children)), 10)
        finally:
            for child in filter(is_alive, children):
                child.kill()
