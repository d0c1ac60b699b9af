"""Several digits at once: in photos, in drawings, in folders and in tables of pixels."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import nnviz
from nnviz.cli import main
from nnviz.data.handwriting.grouping import written_lines
from nnviz.data.inputs import Digits
from tests.pages import photographed

FORMS = {
    "1": [[(10, 30), (40, 0), (40, 100)]],
    "4": [[(15, 0), (0, 60), (70, 60)], [(50, 20), (50, 100)]],
    "5": [[(10, 6), (5, 45), (40, 40), (58, 65), (42, 96), (0, 92)], [(20, 0), (68, 0)]],
    "7": [[(0, 0), (60, 0), (25, 100)], [(15, 50), (70, 50)]],
}
DIGITS = [(strokes, label) for label, strokes in FORMS.items()]


def drawn(*lines):
    return [
        (np.array(stroke) + np.array([95 * column, 140 * row])).tolist()
        for row, line in enumerate(lines)
        for column, label in enumerate(line)
        for stroke in FORMS[label]
    ]


@pytest.fixture
def predict(capsys):
    def run(*paths, model="digits-conv"):
        assert main(["predict", str(model), *map(str, paths), "--json"]) == 0
        return json.loads(capsys.readouterr().out)["predictions"]

    return run


def test_a_folder_of_pages_is_read_line_by_line_on_any_paper(predict, tmp_path):
    pages = [
        photographed(tmp_path / f"{5 * seed}.jpg", DIGITS, seed, (800, 600)) for seed in range(6)
    ]
    assert max(map(len, pages)) > 2
    assert [each["lines"] for each in predict(tmp_path)] == pages


def test_a_drawing_of_several_digits_is_read_digit_by_digit(predict, tmp_path):
    drawings = [drawn("4517", "75"), drawn("5"), []]
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"strokes": s}) for s in drawings))
    found = predict(tmp_path / "in.jsonl")
    assert [each["lines"] for each in found] == [["4517", "75"], ["5"], []]
    assert [each["label"] for each in found] == ["4517 75", "5", None]


def test_the_order_of_the_strokes_makes_no_difference():
    assert written_lines(drawn("47")[::-1]) == [[[2, 3], [0, 1]]]


@pytest.mark.parametrize("form", ["label first", "label last", "no header", "shares"])
def test_a_table_of_pixels_is_a_set_of_pictures(predict, tmp_path, form):
    digits = nnviz.load_data("mnist").train.first(30)
    rows = np.column_stack([digits.y, digits.x if form == "shares" else digits.stored])
    rows = [
        ["label", *(f"pixel{i}" for i in range(784))],
        *([f"{v:g}" for v in row] for row in rows),
    ]
    rows = [
        [*row[1:], row[0]] if form == "label last" else row for row in rows[form == "no header" :]
    ]
    (path := tmp_path / "pixels.csv").write_text("\n".join(map(",".join, rows)))
    assert [each["label"] for each in predict(path)] == list(map(str, digits.y))
    nnviz.save(
        nnviz.Project.create(nnviz.load_data(path), [nnviz.Conv(2, 3, "relu")]),
        tmp_path / "p.nnviz",
    )
    data = nnviz.load(tmp_path / "p.nnviz").data
    assert (data.input, data.classes) == (Digits(), tuple("0123456789"))
    assert_array_equal(
        np.unique(np.vstack([data.train.stored, data.test.stored]), axis=0),
        np.unique(digits.stored, axis=0),
    )


def test_a_folder_gives_an_answer_for_every_kind_of_picture_that_training_reads(predict, tmp_path):
    for suffix in ("jfif", "jpe", "pbm", "pnm"):
        Image.new("L", (8, 8)).save(tmp_path / f"a.{suffix}")
    assert len(predict(tmp_path)) == 4
