import csv
import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import nnviz
from nnviz.assets import asset
from nnviz.cli import main
from tests.outside import outside

SEVEN = [[[10, 10], [60, 10], [30, 100]], [[20, 55], [65, 55]]]


@pytest.fixture
def predict(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *more, model="digits", encoding="utf-8"):
        Path("in.jsonl").write_bytes(text.encode(encoding))
        status = main(["predict", model, "in.jsonl", *more, "--json"])
        out, error = capsys.readouterr()
        return json.loads(out)["predictions"] if status == 0 else (status, error)

    return run


def lines(*drawings):
    return "".join(json.dumps({"strokes": strokes}) + "\n" for strokes in drawings)


@pytest.mark.parametrize(("model", "most_bytes"), [("digits", 5e6), ("digits-conv", 3e6)])
def test_a_trained_example_is_small_and_reads_test_digits(model, most_bytes):
    assert asset(f"examples/{model}.nnviz").stat().st_size < most_bytes
    project = nnviz.load(model)
    test = project.data.test.first(500)
    assert np.mean(project.predict(test.x).argmax(axis=1) == test.y) >= 0.992


@pytest.mark.parametrize("model", ["digits", "digits-conv"])
def test_a_trained_example_reads_strangers_handwriting(predict, model):
    """`benchmarks.readers` scores all of it, digit by digit."""
    some = gzip.decompress(outside("pen-strokes.jsonl.gz").read_bytes()).decode().splitlines()[::37]
    labels = np.array([str(json.loads(line)["label"]) for line in some])
    assert (
        np.mean(labels == [each["label"] for each in predict("\n".join(some), model=model)])
        >= 0.975
    )


def test_a_note_names_the_drawings_and_pictures_that_are_unlike_any_digit(tmp_path, capsys):
    letter = [[[5, 100], [42, 0], [85, 98]], [[20, 62], [70, 60]]]
    (tmp_path / "in.jsonl").write_text(lines(SEVEN, *[[]] * 64, letter, SEVEN))
    for name, strokes in {"a.png": letter, "7.png": SEVEN}.items():
        image = Image.new("L", (130, 140), 255)
        for stroke in strokes:
            ImageDraw.Draw(image).line([(x + 20, y + 20) for x, y in stroke], 0, 6)
        image.save(tmp_path / name)
    files = [str(tmp_path / name) for name in ("in.jsonl", "a.png", "7.png")]
    assert main(["predict", "digits", *files, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["notes"] == [
        f"These don't look like digits, so the answers may be wrong: {name}."
        for name in (f"{files[0]}:66", files[1])
    ]
    assert result["predictions"][65].keys() == {"label", "probabilities", "lines"}


def test_size_and_place_make_no_difference(predict):
    moved = [
        [[[x * scale + 400, y * scale - 9] for x, y in each] for each in SEVEN]
        for scale in (0.01, 90)
    ]
    first, *others = predict(lines(SEVEN, *moved))
    assert first["label"] == "7"
    for other in others:
        assert other["probabilities"] == pytest.approx(first["probabilities"], abs=1e-4)


def test_an_empty_drawing_has_no_label_and_a_dot_has_one(predict):
    empty, also_empty, dot = predict(lines([], [[]], [[[5, 5]]]))
    assert empty == also_empty == {"label": None, "probabilities": None, "lines": []}
    assert sum(dot["probabilities"]) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it_reads_the_same(predict, encoding):
    text = '\r\n{"writer": "Zoë", "Strokes": ' + json.dumps(SEVEN) + "}\r\n\r\n"
    assert predict(text, encoding=encoding) == predict(lines(SEVEN))


@pytest.mark.parametrize(
    "line",
    [
        '{"strokes": [[[1, 2]',
        "[1]",
        "{}",
        '{"strokes": [[1, 2]]}',
        '{"strokes": [[[1, NaN]]]}',
        '{"strokes": [[[1, 2], [3]]]}',
        '{"strokes": [[["a", 2]]]}',
    ],
)
def test_a_malformed_line_is_named_by_its_number(predict, line):
    status, message = predict(lines(SEVEN) + "\n" + line)
    assert (status, message.count("\n")) == (2, 1)
    assert "Line 3 of in.jsonl" in message


def test_a_network_for_other_data_is_refused(predict):
    status, message = predict(lines(SEVEN), model="xor")
    assert status == 2
    assert "784 pixels, but this network takes 2 inputs" in message


def test_pictures_and_strokes_go_into_one_table_whose_names_stay_text(predict):
    image = Image.new("L", (90, 120), 255)
    for stroke in SEVEN:
        ImageDraw.Draw(image).line([tuple(point) for point in stroke], 0, 6)
    image.save("=seven.png")
    predict(lines(SEVEN, []), "=seven.png", "--out", "out.csv")
    with Path("out.csv").open(newline="") as file:
        rows = [row[:2] for row in csv.reader(file)]
    assert rows[1:] == [["in.jsonl:1", "7"], ["in.jsonl:2", ""], ["'=seven.png", "7"]]


def test_drawings_keep_their_order_among_many_empty_ones(predict):
    one = [[[40, 0], [40, 100]]]
    labels = [each["label"] for each in predict(lines(*[SEVEN, [], one] * 50, *[[]] * 130))]
    assert labels == ["7", None, "1"] * 50 + [None] * 130
