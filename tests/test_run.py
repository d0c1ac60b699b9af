"""The decisions of `run`, in a checkout whose pip, nnviz and apt-get are stand-ins."""

import importlib.util
import os
import shutil
import subprocess
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest

RUN = Path(__file__).parents[1] / "run"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The stand-ins are shell scripts.")

PYTHON = """#!/bin/sh
case "$*" in
*"import pip") ;;
*"-m pip"*) echo "pip $*"; exit "${PIP_STATUS:-0}" ;;
*) printf '%s\\n' "$(pwd -P)" "$@"; exit "${NNVIZ_STATUS:-0}" ;;
esac
"""
APT_GET = """#!/bin/sh
echo "$DEBIAN_FRONTEND apt-get $*"
exit "${APT_STATUS:-0}"
"""
EMPTY_PIP = """
import glob, venv
def install(builder, context):
    (packages,) = glob.glob(f"{context.env_dir}/lib/*/site-packages")
    open(f"{packages}/pip.py", "w").close()
venv.EnvBuilder._setup_pip = install
"""
NUMPY = ".venv/lib/python3.11/site-packages/numpy-2.0.dist-info"


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    root = tmp_path / "a checkout"
    write_program(root / ".venv/bin/python", PYTHON)
    (root / NUMPY).mkdir(parents=True)
    (root / "pyproject.toml").write_text("[project]\n")
    shutil.copy(RUN, root)
    write_program(tmp_path / "bin/apt-get", APT_GET)
    (tmp_path / "bin/env").symlink_to(shutil.which("env"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.chdir(tmp_path)
    return root


@pytest.fixture
def script(checkout):
    loader = SourceFileLoader("run", str(checkout / "run"))
    module = importlib.util.module_from_spec(importlib.util.spec_from_loader("run", loader))
    loader.exec_module(module)
    return module


def run(checkout, *arguments):
    command = [sys.executable, checkout / "run", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def installed(result):
    """What pip was asked to install, if anything."""
    lines = result.stderr.splitlines()
    return [line.partition("--editable ")[2] for line in lines if line.startswith("pip ")]


def test_nnviz_gets_the_arguments_the_folder_and_stdout_to_itself(checkout, tmp_path):
    result = run(checkout, "train", "--out", "my net.nnviz")
    command = ["-P", "-m", "nnviz", "train", "--out", "my net.nnviz"]
    assert result.stdout.splitlines() == [str(tmp_path), *command]
    assert installed(result) == [str(checkout)]


def test_the_exit_status_is_passed_on(checkout, monkeypatch):
    monkeypatch.setenv("NNVIZ_STATUS", "3")
    assert run(checkout, "train").returncode == 3


def test_a_second_start_installs_nothing_and_says_nothing(checkout):
    run(checkout, "train")
    assert run(checkout, "train").stderr == ""


def test_the_test_extra_is_installed_once_and_only_for_tests(checkout):
    installs = [installed(run(checkout, word)) for word in ("train", "test", "train", "test")]
    assert installs == [[str(checkout)], [f"{checkout}[test]"], [], []]


@pytest.mark.parametrize(
    "change",
    [
        lambda root: (root / "pyproject.toml").write_text("[project]\ndependencies = []\n"),
        lambda root: (root / NUMPY).rmdir(),
        lambda root: (root / ".venv/nnviz-receipt.json").write_text("{"),
    ],
    ids=["edited pyproject.toml", "removed package", "damaged receipt"],
)
def test_an_outdated_install_is_repeated(checkout, change):
    run(checkout, "train")
    change(checkout)
    assert installed(run(checkout, "train")) == [str(checkout)]


def test_a_moved_checkout_is_installed_at_its_new_place(checkout, tmp_path):
    run(checkout, "train")
    moved = checkout.rename(tmp_path / "moved")
    assert installed(run(moved, "train")) == [str(moved)]


def test_a_failed_install_starts_nothing_and_is_tried_again(checkout, monkeypatch):
    monkeypatch.setenv("PIP_STATUS", "1")
    result = run(checkout, "train")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.splitlines()[-1].startswith("run: pip could not install")
    monkeypatch.delenv("PIP_STATUS")
    assert installed(run(checkout, "train")) == [str(checkout)]


@pytest.mark.parametrize(
    ("mac", "libc", "cause"),
    [
        ("", ("glibc", "2.31"), "glibc 2.34 or newer, and this one has glibc 2.31"),
        ("", ("musl", "1.2"), "another C library"),
        ("12.7.4", ("", ""), "macOS 13 or newer, and this is 12.7.4"),
        ("", ("glibc", "2.34"), "Check the network"),
    ],
)
def test_a_system_that_qt_has_no_wheel_for_is_named(script, monkeypatch, mac, libc, cause):
    monkeypatch.setenv("PIP_STATUS", "1")
    monkeypatch.setattr(sys, "platform", "darwin" if mac else "linux")
    monkeypatch.setattr(script.platform, "mac_ver", lambda: (mac,))
    monkeypatch.setattr(script.platform, "libc_ver", lambda: libc)
    monkeypatch.setattr(script.platform, "machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match=cause):
        script.install(testing=False)


def test_on_windows_ctrl_c_leaves_nnviz_the_time_to_ask(checkout):
    run(checkout, "train")
    asking = '*"-m nnviz"*) kill -INT $PPID; /bin/sleep 0.6; exit 5 ;;\nesac'
    write_program(checkout / ".venv/bin/python", f'#!/bin/sh\ncase "$*" in\n{asking}\n')
    code = "import runpy, sys; main = runpy.run_path(sys.argv[1])['main']; "
    code += "main.__globals__['WINDOWS'] = True; main(['train'])"
    assert subprocess.run([sys.executable, "-c", code, checkout / "run"]).returncode == 5


def test_a_venv_whose_python_is_gone_is_made_again(checkout, script, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(EMPTY_PIP)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (checkout / ".venv/bin/python").unlink()
    (checkout / ".venv/bin/python").symlink_to("removed")
    assert not script.venv_works()
    script.make_venv()
    assert script.venv_works()
    assert not (checkout / NUMPY).exists()


def test_a_python_without_venv_is_told_what_to_install(script, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match="apt-get install python3-venv"):
        script.make_venv()


def test_an_old_python_gets_one_line(checkout):
    code = "import runpy, sys; sys.version_info = (3, 10, 0); runpy.run_path(sys.argv[1])"
    command = [sys.executable, "-c", code, checkout / "run"]
    result = subprocess.run(command, capture_output=True, text=True)
    (message,) = result.stderr.splitlines()
    assert "needs Python 3.11 or newer" in message
    assert result.returncode == 1


@pytest.mark.parametrize("arguments", [[], ["-x"], ["-k", "drag or " * 50 + "drop"]])
def test_the_whole_suite_runs_from_any_folder(checkout, arguments):
    command = run(checkout, "test", *arguments).stdout.splitlines()[3:]
    assert command == ["pytest", str(checkout / "tests"), *arguments]


@pytest.mark.parametrize("chosen", ["a checkout", "test_one.py", "test_one.py::test_it"])
def test_named_tests_run_alone(checkout, chosen):
    assert run(checkout, "test", chosen).stdout.splitlines()[3:] == ["pytest", chosen]


@pytest.mark.parametrize(
    ("words", "needed"),
    [
        ("", True),
        ("net.nnviz", True),
        ("--example data", True),
        ("test", True),
        ("train --data xor", False),
        ("examples", False),
        ("--example xor --help", False),
        ("--version", False),
    ],
)
def test_only_the_window_and_the_tests_need_qt(script, words, needed):
    assert script.needs_qt(words.split()) is needed


def test_missing_libraries_and_test_programs_are_named_by_package(script, monkeypatch):
    def load(library):
        if library == "libxcb-cursor.so.0":
            raise OSError(library)

    monkeypatch.setattr(script.ctypes, "CDLL", load)
    assert script.missing_system_packages(testing=False) == ["libxcb-cursor0"]
    assert script.missing_system_packages(testing=True) == [
        "libxcb-cursor0",
        "xvfb",
        "xdotool",
        "openbox",
    ]


def test_root_updates_apt_and_installs_without_questions(script, monkeypatch, capfd):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    script.install_system_packages(["libegl1", "xvfb"])
    output = capfd.readouterr()
    assert output.out == ""
    assert output.err.splitlines()[1:] == [
        "noninteractive apt-get -qq update",
        "noninteractive apt-get -qq install --yes --no-install-recommends libegl1 xvfb",
    ]


def test_apt_is_left_alone_when_nothing_is_missing(script, monkeypatch, capfd):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    script.install_system_packages([])
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("obstacle", ["not root", "no apt-get", "apt-get fails"])
def test_packages_that_cannot_be_installed_get_a_command(script, monkeypatch, capfd, obstacle):
    monkeypatch.setattr(os, "geteuid", lambda: 1000 if obstacle == "not root" else 0)
    monkeypatch.setenv("APT_STATUS", "100")
    if obstacle == "no apt-get":
        Path("bin/apt-get").unlink()
    script.install_system_packages(["libegl1", "xvfb"])
    said = capfd.readouterr().err
    assert said.endswith("sudo apt-get install libegl1 xvfb\n")
    assert ("noninteractive" in said) == (obstacle == "apt-get fails")
