"""A wheel, built and installed offline, works without the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

COMMAND = """
import runpy

sys.argv.pop(0)
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
except SystemExit as end:
    assert not end.code
print("The window:")
"""
# The checkout is installed too, so the program ends by saying where its modules came from.
LIST_MODULES_AT_EXIT = """
import atexit, sys

@atexit.register
def list_modules():
    with open("modules.txt", "w", encoding="utf-8") as listing:
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == "nnviz":
                print(module.__file__, file=listing)
"""
OPEN_WINDOW = """
from PySide6.QtGui import QFontDatabase
from nnviz.document.examples import open_example
from nnviz.gui.app import open_main_window
from nnviz.gui.dialogs.manual.pages import search

with open_main_window(open_example("mnist")) as window:
    assert window.isVisible() and not window.grab().isNull()
    print(*QFontDatabase.applicationFontFamilies(0), sep="\\n")
    print(search("epoch")[0].section.page)
"""


def python(*arguments, **options):
    command = [sys.executable, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=180, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def files_in(folder):
    paths = folder.rglob("*")
    return {path.relative_to(folder).as_posix() for path in paths if path.is_file()}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A copy, since a build leaves files behind and picks up those of earlier builds."""
    copy = tmp_path_factory.mktemp("sources")
    for name in ("nnviz", "resources", "docs"):
        shutil.copytree(
            ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(sources):
    unpacked = "--config-setting=--build-option=--compression=stored"
    python("-m", "build", "--wheel", "--no-isolation", unpacked, cwd=sources)
    (built,) = sources.glob("dist/*.whl")
    return built


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    install = "install", "--no-deps", "--no-index", "--no-compile"
    python("-m", "pip", *install, "--target", folder, wheel)
    return folder


def run_installed(site, folder, code, *arguments):
    environment = os.environ | {"PYTHONPATH": str(site), "QT_QPA_PLATFORM": "offscreen"}
    output = python("-c", LIST_MODULES_AT_EXIT + code, *arguments, cwd=folder, env=environment)
    modules = [Path(line) for line in (folder / "modules.txt").read_text("utf-8").splitlines()]
    assert site / "nnviz/resources/__init__.py" in modules
    assert [path for path in modules if not path.is_relative_to(site)] == []
    return output


def test_the_wheel_holds_every_module_and_every_resource(sources, wheel):
    expected = {f"nnviz/{name}" for name in files_in(sources / "nnviz")}
    for folder in ("resources", "docs"):
        expected |= {f"nnviz/{folder}/{name}" for name in files_in(sources / folder)}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_wheel_carries_the_license_and_the_credits(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name.partition(".dist-info/licenses/")[2] for name in archive.namelist()}
    assert {"LICENSE", "resources/CREDITS.md"} <= names


def test_in_any_folder_the_command_trains_and_the_window_has_its_font_and_manual(site, tmp_path):
    (command,) = site.glob("bin/nnviz*")
    words = command, "train", "--data", "penguins", "--json"
    output = run_installed(site, tmp_path, COMMAND + OPEN_WINDOW, *words)
    report, window = output.split("The window:")
    assert json.loads(report)["test_accuracy"] > 0.9
    assert "Inter" in window
    assert str(site / "nnviz/docs/glossary.md") in window
