"""Installs the Windows package under Wine, upgrades it, uses it, tests it and uninstalls it.

Arguments go to pytest.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from package import package
from tools import INSTALLER, PROJECT, ROOT, call, install_wheels
from trial import (
    await_window,
    check,
    close_window,
    desktop,
    experiment_in_the_window,
    press,
    train_in_the_window,
    wait_until,
)
from uses import Installed, use_everything
from windows import PLATFORMS
from wine import Wine

import nnviz

SAY_STREAMS = "import pathlib, sys; pathlib.Path('C:/streams.txt').write_text(str(sys.stderr))"


def install(wine: Wine) -> Path:
    wine.call(INSTALLER, "/S")
    (folder,) = wine.drive.glob("users/*/AppData/Local/Programs/nnviz")
    (outdated := folder / "runtime/Lib/site-packages/nnviz/outdated.py").touch()
    nnviz.save(nnviz.load("circle"), folder / "my círcle.nnviz")
    wine.call(INSTALLER, "/S")
    check("an upgrade drops old files", not outdated.exists())
    check("the PATH names it once", wine.registry().count(r"nnviz\\bin") == 1)
    (shortcut,) = wine.drive.glob("users/*/AppData/**/Start Menu/Programs/nnviz.lnk")
    wanted = (name.encode("utf-16-le") for name in ("--from-desktop", "nnviz.ico"))
    check("the Start menu has it, with its icon", all(w in shortcut.read_bytes() for w in wanted))
    return folder


def use(wine: Wine, folder: Path) -> None:
    def double_click(file: Path) -> None:
        wine.start("start", "/unix", file)

    # Windows merges the user's file types with the machine's, and Wine reads only the latter.
    wine.call("reg", "copy", r"HKCU\Software\Classes", r"HKLM\Software\Classes", "/s", "/f")
    report = wine.call("cmd", "/c", "nnviz train --data mnist --epochs 1 --json")
    check("the command line trains", json.loads(report[report.index("{") :])["test_accuracy"] > 0.9)
    check("it pipes UTF-8", "×" in wine.call("cmd", "/c", "nnviz describe xor"))
    wine.call(folder / "bin/nnviz.exe", "export", "penguins", "--format=png", "--out=a.png")
    shutil.copy(wine.drive / "a.png", ROOT / "build/windows-export.png")
    double_click(project := folder / "my círcle.nnviz")
    train_in_the_window(wine.environment, project, "windows.png")

    (wine.drive / "streams.py").write_text(SAY_STREAMS)
    wine.start("start", "/unix", folder / "runtime/pythonw.exe", "C:/streams.py")
    said = wine.drive / "streams.txt"
    wait_until("pythonw.exe has no streams", lambda: said.exists() and said.read_text() == "None")
    double_click(project)
    experiment_in_the_window(wine.environment, project, "windows-experiment.png")

    handout = wine.drive / "week 1.nnlesson"
    call(sys.executable, "-m", "nnviz", "handout", ROOT / "resources/assignment", "--out", handout)
    double_click(handout)
    await_window(wine.environment)
    press(wine.environment, "7")  # A student's ID.
    press(wine.environment, "Return", 3)
    check("the handout opens", any(wine.drive.glob("users/*/AppData/**/assignments/*")))
    check("an upgrade leaves an open nnviz alone", wine.start(INSTALLER, "/S").wait() != 0)
    close_window(wine.environment, "windows-handout.png")


def passes_tests(wine: Wine, folder: Path, arguments: list[str]) -> bool:
    """The checkout comes last on the path, so the nnviz that is tested is the installed one."""
    checkout, extras = wine.drive / "checkout", wine.drive / "extras"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "build", "dist", "*.pyc"))
    wanted = *PROJECT["optional-dependencies"]["test"], "colorama", "pip", "tzdata"
    install_wheels(Path(sys.executable), extras, PLATFORMS, *wanted)
    # Some tests give a new Python its own path, which this file would override.
    (isolation,) = folder.glob("runtime/*._pth")
    isolation.unlink()
    no_copy = "import _winapi; vars(_winapi).pop('CopyFile2', None)"  # Wine lacks it.
    lines = r"C:\extras", r"C:\checkout", no_copy
    (folder / "runtime/Lib/site-packages/extras.pth").write_text("\n".join(lines))
    python = folder / "runtime/python.exe", "-m", "pytest", "-o", "pythonpath="
    with wine.start(*python, *arguments, folder=checkout.name) as tests:
        for line in tests.stdout:
            print(line.decode(errors="replace").rstrip(), flush=True)
    return tests.returncode == 0


def uninstall(wine: Wine, folder: Path) -> None:
    wine.call(folder / "uninstall.exe", "/S")
    left = [folder / "my círcle.nnviz"]
    wait_until("uninstalling leaves only the project", lambda: [*folder.iterdir()] == left)
    traces = ("nnviz.Project", "nnviz.Lesson", r"Uninstall\\nnviz", r"nnviz\\bin")
    check("nothing of it is registered", not any(map(wine.registry().__contains__, traces)))
    check("it has left the Start menu", not any(wine.drive.glob("users/*/AppData/**/nnviz.lnk")))


if __name__ == "__main__":
    if not INSTALLER.exists():
        package("windows")
    (ROOT / "build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="nnviz-") as work, desktop() as environment:
        wine = Wine(Path(work), environment)
        try:
            use(wine, folder := install(wine))
            (home := wine.drive / "my földer").mkdir()
            command = ["wine", folder / "bin/nnviz.exe"]
            use_everything(Installed("windows", command, wine.environment, home))
            is_green = passes_tests(wine, folder, sys.argv[1:])
            uninstall(wine, folder)
            check("the tests pass", is_green)
        finally:
            wine.stop()
