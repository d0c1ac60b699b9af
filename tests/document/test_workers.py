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
def finishes(epochs):
    return main(f"sweep --data xor --epochs {epochs} --seeds 2 --jobs 2".split()) == 0
"""
PYTHON = """
def finishes(epochs):
    runs = nnviz.sweep(nnviz.load("xor"), epochs, seeds=2, jobs=2).runs
    return [run.status for run in runs] == ["finished"] * 2
"""
WINDOW = """
from nnviz.document.experiments.design import Design
from nnviz.gui.app import open_main_window
window = (opened := open_main_window(nnviz.load("xor"))).__enter__()
def finishes(epochs):
    window.desk.lab.set_design(Design({}, 2, None, epochs))
    window.desk.lab.run()
    while window.desk.lab.is_running:
        qApp.processEvents()
        time.sleep(0.02)
    (experiment,) = window.workspace.project.experiments
    return [run.status for run in experiment.runs] == ["finished"] * 2
"""
SHORT_THEN_ENDLESS = """
assert finishes(2) and glob.glob("*.worker")
os.mkdir("endless")
finishes(100_000)
"""
IN_EVERY_PROCESS = """
import os, sys
def announce(event, arguments):
    if event == "pickle.find_class" and arguments[1] == "_advance":
        folder = "endless" if os.path.exists("endless") else "."
        open(f"{folder}/{os.getpid()}.worker", "w").close()
sys.addaudithook(announce)
sys.stdin = sys.stdout = sys.stderr = None  # As under pythonw.exe.
"""


def start(folder, code):
    (folder / "sitecustomize.py").write_text(IN_EVERY_PROCESS)
    path = os.pathsep.join([str(folder), *filter(None, [os.environ.get("PYTHONPATH")])])
    variables = {"PYTHONPATH": path, "QT_QPA_PLATFORM": "offscreen"}
    # The next window would offer to recover what a killed one has left.
    variables |= dict.fromkeys(["XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(folder))
    words = [sys.executable, "-c", f"import glob, nnviz, os, time{code}{SHORT_THEN_ENDLESS}"]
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


@pytest.mark.parametrize(
    ("code", "end"),
    [(COMMAND, "terminate"), (PYTHON, "kill"), (WINDOW, "kill")],
    ids=["cli", "python", "window"],
)
def test_workers_need_no_console_and_end_with_their_parent(tmp_path, code, end):
    def are_working():
        return len([*tmp_path.glob("endless/*.worker")]) >= 2

    with start(tmp_path, code) as parent:
        comes_true(lambda: are_working() or parent.poll() is not None, 120)
        assert parent.poll() is None
        children = psutil.Process(parent.pid).children(recursive=True)
        getattr(parent, end)()
        try:
            assert are_working()
            assert comes_true(lambda: not any(map(is_alive, children)), 10)
        finally:
            for child in filter(is_alive, children):
                child.kill()
