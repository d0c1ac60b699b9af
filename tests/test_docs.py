import re
import shlex
import shutil
from pathlib import Path

import pytest

import nnviz
from nnviz.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PYTHON = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", PYTHON, re.S), ids=lambda _: "")
def test_the_python_examples_do_what_they_assert(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})


def shell_examples():
    for page in PAGES:
        for block in re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.S):
            lines = block.replace("\\\n", "").splitlines()
            commands = [shlex.split(line, comments=True)[1:] for line in lines]
            if commands[0]:  # The two commands that set up are tested with `run` itself.
                yield pytest.param(commands, id=page.name)


@pytest.mark.parametrize("commands", list(shell_examples()))
def test_the_command_line_examples_run(commands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("nnviz.gui.open_window", lambda project, path: None)
    (tmp_path / "resources/examples").mkdir(parents=True)
    for name in ("homes.csv", "new.csv"):
        shutil.copy(ROOT / "resources/data/sacramento.csv", name)
    Path("mine.jsonl").write_text(
        '{"label": "7", "strokes": [[[10, 10], [60, 10], [30, 90]]]}\n'
        '{"label": "1", "strokes": [[[40, 10], [38, 90]]]}\n'
    )
    for words in commands:
        if "--generated" in words:  # In full, it takes minutes.
            words = [*words, "--generated", "100", "--epochs", "0"]
        if "mnist" in words:
            words = [*words, "--size", "300"]
        assert main(words) == 0
        if "--out" in words:
            assert Path(words[words.index("--out") + 1]).stat().st_size


def test_every_public_name_is_documented():
    assert [name for name in nnviz.__all__ if not re.search(rf"[`.]{name}\b", PYTHON)] == []
