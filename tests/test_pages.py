"""Several digits at once: in photos, in drawings, in folders and in tables of pixels."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw

import nnviz
from nnviz.cli import main
from nnviz.data.handwriting.grouping import written_lines
from nnviz.data.inputs import Digits
from nnviz.data.pictures.sheet import sheet_in
from tests.outside import outside
from tests.pages import on_desk, photographed, strip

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
        photographed(tmp_path / f"{5 * seed}.jpg", DIGITS, seed, (800, 600)) for seed in range(4)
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


@pytest.mark.parametrize("seed", range(4))
def test_a_sheet_is_found_on_a_desk(predict, tmp_path, seed):
    lines = on_desk(tmp_path / "a.jpg", DIGITS, 3 * seed, (800, 600))
    assert predict(tmp_path)[0]["lines"] == lines


@pytest.mark.parametrize("mode", ["RGBA", "P", "I;16"])
def test_a_sheet_is_found_in_any_kind_of_picture(mode):
    photo = Image.new("L", (200, 150), 20)
    photo.paste(200, (90, 20, 170, 80))
    assert sheet_in(photo.convert(mode)).size == pytest.approx((80, 60), abs=3)


def test_a_thick_light_digit_is_no_sheet():
    train = nnviz.load_data("mnist").train.first(5000)
    boldest = np.argsort(-train.stored.sum(axis=1, dtype=int))
    pictures = [
        Image.fromarray(train.stored[i].reshape(28, 28)).resize((84, 84))
        for label in (0, 1, 8)
        for i in boldest[train.y[boldest] == label][:3]
    ]
    for hole in (None, (40, 30, 60, 70)):  # A block of a 1, and one of a 0.
        pictures.append(block := Image.new("L", (100, 100)))
        block.paste(255, (25, 15, 75, 85) if hole else (38, 15, 62, 85))
        block.paste(0, hole or (0, 0, 0, 0))
    assert [sheet_in(each) for each in pictures] == [None] * 11


@pytest.mark.parametrize("odd", [None, "thin", "small", "open"])
def test_every_digit_of_a_line_is_read(predict, tmp_path, odd):
    lines = [strip(tmp_path / f"{seed}.jpg", DIGITS, seed, odd) for seed in range(3)]
    assert [each["lines"] for each in predict(tmp_path)] == lines


def test_an_open_4_is_one_digit_and_narrow_pairs_are_two():
    def one(x):
        return [(x, 0), (x, 100)]

    arm, seven = [(10, 0), (0, 60), (40, 60)], [(15, 0), (75, 0), (40, 100)]
    assert written_lines([arm, one(62)]) == [[[0, 1]]]
    assert written_lines([arm, one(62), one(85)]) == [[[0, 1], [2]]]
    assert written_lines([one(0), one(12)]) == [[[0], [1]]]
    assert written_lines([one(0), seven]) == [[[0], [1]]]


def test_ink_that_is_left_out_is_told(capsys, tmp_path):
    strokes = [*drawn("47"), [(215, 50), (265, 50)], [(300, 0), (300, 100)]]
    (tmp_path / "a.jsonl").write_text(json.dumps({"strokes": strokes}))
    image = Image.new("L", (400, 200), 255)
    for stroke in strokes:
        ImageDraw.Draw(image).line([(x + 40, y + 50) for x, y in stroke], 0, 6)
    image.save(tmp_path / "a.png")
    for name, note in (("a.png", "left out 1 mark"), ("a.jsonl", "Left out strokes")):
        assert main(["predict", "digits-conv", str(tmp_path / name), "--json"]) == 0
        found = json.loads(capsys.readouterr().out)
        assert found["predictions"][0]["label"] == "471"
        assert note in found["notes"][-1]


def test_the_sample_pages_are_read(predict):
    labels = [each["label"] for each in predict(outside("faults/pages"))]
    assert labels == ["7205", "26753", "17250", "3", "7"]


@pytest.mark.parametrize(
    "corners",
    [
        [(125, 75), (275, 75), (340, 240), (60, 240)],
        [(125, 20), (275, 20), (275, 290), (125, 290)],
        [(-9, -9), (300, -9), (280, 250), (-9, 220)],
    ],
    ids=["at a slant", "a tall slip", "past two edges"],
)
def test_a_sheet_need_not_be_a_whole_page_seen_from_above(predict, tmp_path, corners):
    pen = ImageDraw.Draw(photo := Image.new("RGB", (400, 300), (90, 60, 30)))
    pen.polygon(corners, "white")
    for stroke in drawn("457"):
        pen.line([(145 + 0.4 * x, 130 + 0.4 * y) for x, y in stroke], "black", 3)
    photo.save(tmp_path / "a.png")
    assert predict(tmp_path)[0]["label"] == "457"


def test_a_grainy_chalk_1_is_no_sheet():
    board = np.full((150, 200), 40, np.uint8)
    board[20:130, 90:115] = np.random.default_rng(0).integers(130, 255, (110, 25))
    assert sheet_in(Image.fromarray(board)) is None
