"""A command has two outputs, its file and what it prints. Losing one never loses the other."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nnviz import cli
from nnviz.assets import asset

ASSIGNMENT = str(asset("assignment"))
PRINTING = {
    "train": ["train", "--data", "xor", "--epochs", "1"],
    "sweep": ["sweep", "--data", "xor", "--epochs", "1"],
    "predict": ["predict", "xor", "cases.csv"],
    "generate": ["generate", "diffusion", "--count", "2"],
    "mark": ["mark", ASSIGNMENT, str(asset("assignment/solution"))],
}
WRITING = PRINTING | {
    "handout": ["handout", ASSIGNMENT],
    "export": ["export", "xor", "--format", "numpy"],
}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it takes /dev/full or /proc")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cases.csv").write_text("x1,x2\n1,1\n")
    Path("results").mkdir()


def test_these_are_all_the_commands_that_write():
    assert {name for name, make in cli._COMMANDS.items() if "--out" in make().format_usage()} == {
        *WRITING
    }


@pytest.mark.parametrize("place", ["missing/a.csv", pytest.param("/proc/a.csv", marks=linux_only)])
@pytest.mark.parametrize("command", WRITING)
def test_the_place_is_checked_before_anything_is_read(command, place, capsys):
    words = [word.replace("xor", "nothing").replace(ASSIGNMENT, "x") for word in WRITING[command]]
    assert cli.main([*words, "--out", place]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"nnviz: {place} can't be saved")


def fill_the_disk(_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("flags", [[], ["--json"]], ids=["text", "json"])
@pytest.mark.parametrize("mishap", [fill_the_disk, lambda _: shutil.rmtree("results")])
@pytest.mark.parametrize("command", PRINTING)
def test_the_results_are_printed_if_writing_fails_late(command, mishap, flags, capsys, monkeypatch):
    def figures(text):
        return json.loads(text) | {"epoch_seconds": 0} if flags else text.rpartition(" s\n")[2]

    assert cli.main(PRINTING[command] + flags) == 0
    expected = capsys.readouterr().out
    monkeypatch.setattr(os, "fsync", mishap)
    assert cli.main([*PRINTING[command], *flags, "--out", "results/a.csv"]) == 2
    out, err = capsys.readouterr()
    assert figures(out) == figures(expected) != ""
    assert err.splitlines()[-1].startswith("nnviz: results/a.csv can't be saved")


@linux_only
@pytest.mark.parametrize(
    "words",
    [
        *([*words, "--json", "--out", "a.csv"] for words in PRINTING.values()),
        *(["evaluate", "xor"], ["data", "cases.csv"], ["describe", "xor"], ["examples"]),
        *(["--version"], ["train", "--help"]),
    ],
    ids=lambda words: words[0],
)
def test_the_file_is_written_if_printing_fails(words, capsys, monkeypatch):
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert cli.main(words) == 2
    line = capsys.readouterr().err.splitlines()[-1]
    assert line == "nnviz: The results can't be printed: No space left on device."
    assert "--out" not in words or Path("a.csv").stat().st_size


@linux_only
def test_both_failures_are_named(capsys, monkeypatch):
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        patch.setattr(os, "fsync", fill_the_disk)
        assert cli.main([*PRINTING["train"], "--out", "a"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "a can't be saved" in line
    assert "can't be printed" in line


@linux_only
@pytest.mark.parametrize("redirection", ["> /dev/full", "> /dev/full 2>&1", "> /dev/full 2>&-"])
def test_the_process_ends_with_at_most_one_line(redirection):
    line = f'"$0" -m nnviz train --data xor --epochs 1 --json --out a.nnviz {redirection}'
    done = subprocess.run(["sh", "-c", line, sys.executable], capture_output=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, "2>" not in redirection)
    assert Path("a.nnviz").stat().st_size
