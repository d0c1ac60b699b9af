"""Whatever one student hands in, the others get their marks."""

import csv
import io
import json
import os
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import nnviz
from nnviz.assets import asset
from nnviz.cli import main
from nnviz.course.marking import marks
from nnviz.course.marking.submissions import Submission
from nnviz.document import storage
from tests.course.classroom import marked, write, zipped
from tests.outside import outside

EXAMPLE = asset("assignment")
SOLUTION = {path.name: path.read_bytes() for path in asset("assignment/solution").iterdir()}
ANSWERS = json.loads(SOLUTION["answers.json"])


def with_arrays(project, change):
    with zipfile.ZipFile(io.BytesIO(project)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    arrays = safetensors.numpy.load(members["arrays.safetensors"])
    return zipped(members | {"arrays.safetensors": safetensors.numpy.save(arrays | change(arrays))})


def odd_mark(tmp_path, capsys, files):
    """Of a student who comes first, and hands in the solution but for these files."""
    write(tmp_path, {"odd.zip": zipped(SOLUTION | files), "sound.zip": zipped(SOLUTION)})
    found = marked(capsys, EXAMPLE, tmp_path)
    assert found["sound"]["score"] == 10
    return found["odd"]


def test_the_download_with_narrow_row_numbers_is_marked(capsys):
    found = marked(capsys, EXAMPLE, outside("faults/downloads/narrow-row-numbers.zip"))
    assert found
    assert "by hand (" not in json.dumps(found)


def test_narrow_row_numbers_cost_nothing(tmp_path, capsys):
    rows = {"validation.rows": np.arange(100, dtype=np.int8)}
    spiral = with_arrays(SOLUTION["spiral.nnviz"], lambda _: rows)
    assert odd_mark(tmp_path, capsys, {"spiral.nnviz": spiral})["score"] == 10


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
@pytest.mark.parametrize("kind", ["int8", "uint8", "uint16", "float16", "bool"])
@pytest.mark.parametrize("sample", ["version-1", "version-2"])
def test_an_array_of_another_type_is_widened_or_refused(sample, kind):
    whole = (Path(__file__).parents[1] / f"document/samples/{sample}.nnviz").read_bytes()
    with zipfile.ZipFile(io.BytesIO(whole)) as archive:
        arrays = safetensors.numpy.load(archive.read("arrays.safetensors"))
    for name, array in arrays.items():
        file = with_arrays(whole, lambda _, n=name, a=array: {n: a.astype(kind)})
        try:
            project = storage.unpack(io.BytesIO(file), "", 2**24)
        except nnviz.InputError:
            continue
        train = project.data.train
        used = {each.dtype.name for each in (train.stored, train.y, project.network.theta)}
        assert used <= {"uint8", "int64", "float32", "float64"}
        assert np.isfinite(nnviz.evaluate(project).train.loss)


@pytest.mark.parametrize(
    "answers",
    [
        f'{{"x": {"[" * 100_000}{"]" * 100_000}}}',
        f'{{"task": {"9" * 5000}}}',
        f'{{"given": {{"by-hand": {{"{"9" * 5000}": "1"}}}}}}',
        json.dumps(ANSWERS | {"given": {"by-hand": {"1": "9" * 5000, "2": "," * 900_000}}}),
    ],
    ids=["brackets", "number", "key", "answers"],
)
def test_excessive_answers_cost_the_questions_and_get_a_line(tmp_path, capsys, answers):
    tasks = odd_mark(tmp_path, capsys, {"answers.json": answers})["tasks"]
    assert [task["score"] for task in tasks] == [0, 4, 1, 0]
    assert max(len(task["feedback"]) for task in tasks) < 600


@pytest.mark.parametrize(
    ("owner", "name", "lost"),
    [
        (marks, "read_answers", 5),
        (storage, "unpack", 4),
        (marks.questions, "judge", 4),
    ],
)
def test_an_unforeseen_fault_is_named_and_costs_only_that_student(
    tmp_path, capsys, monkeypatch, owner, name, lost
):
    real = getattr(owner, name)

    def fail_once(*_):
        monkeypatch.setattr(owner, name, real)
        raise ZeroDivisionError

    monkeypatch.setattr(owner, name, fail_once)
    odd = odd_mark(tmp_path, capsys, {})
    assert odd["score"] == 10 - lost
    assert "mark it by hand (ZeroDivisionError" in json.dumps(odd)


def test_an_unforeseen_fault_in_unpacking_costs_only_that_student(tmp_path, capsys, monkeypatch):
    real = Submission.opened

    def opened(submission, limit):
        if submission.name == "odd":
            raise ZeroDivisionError
        return real(submission, limit)

    monkeypatch.setattr(Submission, "opened", opened)
    odd = odd_mark(tmp_path, capsys, {})
    assert odd["score"] == 0
    assert "mark it by hand (ZeroDivisionError" in json.dumps(odd)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_links_and_ids_reach_the_spreadsheet(tmp_path):
    answers = json.dumps(ANSWERS | {"student": "9" * 500_000 + "x"})
    files = {os.fsdecode(b"J\xfcrgen.zip"): zipped(SOLUTION), "long/answers.json": answers}
    folder = write(tmp_path / "in", files)
    (folder / "long/spiral.nnviz").symlink_to("x" * 300)
    assert main(["mark", str(EXAMPLE), str(folder), "--out", str(tmp_path / "marks.csv")]) == 0
    lines = (tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()
    (_, first) = csv.reader(lines[:2])
    assert (first[0], first[3], len(lines)) == ("J?rgen", "10", 3)
