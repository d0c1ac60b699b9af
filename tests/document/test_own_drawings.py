import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz.data.handwriting.drawings import Drawing
from nnviz.data.handwriting.strokes import picture_of
from nnviz.document import edits
from nnviz.document.open_document import Document
from nnviz.document.own_drawings import add_drawings, can_learn, learned, remove_drawing
from nnviz.document.prediction import answer_file

SHAPES = {
    "box": [[(0, 0), (9, 0), (9, 9), (0, 9), (0, 0)]],
    "cross": [[(0, 0), (9, 9)], [(9, 0), (0, 9)]],
    "far apart": [[(0, 0), (0, 9)], [(9, 0), (9, 9)]],
}
TENT = [[(0, 9), (4, 0), (8, 9)]]


def shaken(strokes, seed):
    random = np.random.default_rng(seed)
    return [random.normal(stroke, 0.3).tolist() for stroke in strokes]


def shapes(*seeds):
    return [(name, shaken(strokes, seed)) for name, strokes in SHAPES.items() for seed in seeds]


def drawn(pairs):
    return [Drawing.of(str(label), picture_of(strokes)) for label, strokes in pairs]


def written(path, pairs):
    path.write_text("\n".join(json.dumps({"label": a, "strokes": b}) for a, b in pairs))
    return path


def reopened(project, folder):
    nnviz.save(project, folder / "mine.nnviz")
    return nnviz.load(folder / "mine.nnviz")


@pytest.fixture(scope="module")
def reader():
    return nnviz.load("digits-conv")


@pytest.fixture(scope="module")
def corrected(reader):
    return learned(add_drawings(reader, *drawn([(4, TENT)])))


@pytest.fixture(scope="module")
def taught(reader):
    return learned(add_drawings(reader, *drawn(shapes(0, 1, 2))))


def test_new_classes_are_read_in_new_drawings_and_as_a_whole(taught, tmp_path):
    answers = answer_file(taught, written(tmp_path / "new.jsonl", shapes(7, 8)), lambda _: None)
    assert [each["label"] for each in answers.predictions] == [name for name, _ in shapes(7, 8)]


def test_no_test_figure_comes_from_the_drawings_that_it_learned(taught, tmp_path):
    for project in (taught, reopened(taught, tmp_path)):
        assert (list(project.shown_splits), project.judged_on) == (["train"], "train")
    with pytest.raises(nnviz.InputError, match="trained on every one"):
        nnviz.evaluate(taught, written(tmp_path / "same.jsonl", shapes(0, 1)))


def test_a_correction_is_learned_and_the_digits_stay(reader, corrected):
    tent, digits = drawn([(4, TENT)])[0].x, reader.data.train.picked(slice(-500, None))
    assert reader.predict(tent).argmax() != 4 == corrected.predict(tent).argmax()
    assert corrected.data is reader.data
    assert (corrected.predict(digits.x).argmax(axis=1) == digits.y).mean() > 0.99


def test_a_correction_that_is_removed_from_a_saved_project_leaves_no_trace(
    reader, corrected, tmp_path
):
    project = reopened(corrected, tmp_path)
    project = learned(remove_drawing(project, *drawn([(4, TENT)])))
    assert_array_equal(project.network.theta, reader.network.theta)


def test_a_file_teaches_what_the_pad_does(reader, corrected, taught, tmp_path):
    for pairs, on_pad in (([(4, TENT)], corrected), (shapes(0, 1, 2), taught)):
        data = nnviz.load_data(written(tmp_path / "mine.jsonl", pairs))
        project = nnviz.train(nnviz.transfer(reader, data))
        assert_array_equal(project.network.theta, on_pad.network.theta)
        assert project.taught.drawings == on_pad.taught.drawings


def test_a_saved_project_takes_a_further_class(taught, tmp_path):
    project = learned(add_drawings(reopened(taught, tmp_path), *drawn([("tent", TENT)])))
    assert project.data.classes == (*SHAPES, "tent")
    assert len(project.taught.drawings) == 10


def test_one_new_class_waits_for_a_second_and_is_saved(reader, tmp_path):
    project = reopened(add_drawings(reader, *drawn([("tent", TENT)])), tmp_path)
    assert not can_learn(project)
    assert project.taught.drawings == tuple(drawn([("tent", TENT)]))


def test_other_data_asks_before_it_takes_the_drawings_away(corrected):
    other = edits.set_data(corrected, nnviz.load_data("xor"))
    assert "drawings" in Document(None).question_about(corrected, other)


def test_the_labels_of_a_file_are_read_as_people_write_them(tmp_path):
    labels = [7, 7.0, " 7", "Cat", "cat ", "A", "a"]
    pairs = [(label, shaken(TENT, seed)) for seed, label in enumerate(labels)]
    data = nnviz.load_data(written(tmp_path / "mine.JSONL", [*pairs, ("B", [])]))
    assert dict(zip(data.classes, data.class_counts, strict=True)) == {
        "7": 3,
        "A": 1,
        "a": 1,
        "Cat": 2,
    }
    assert "Left out 1 empty drawing." in data.notes


@pytest.mark.parametrize("label", [None, "", [7], 0.5])
def test_a_drawing_without_a_label_is_named(tmp_path, label):
    with pytest.raises(nnviz.InputError, match=r'Line 2 .* needs a "label"'):
        nnviz.load_data(written(tmp_path / "mine.jsonl", [(1, TENT), (label, TENT)]))


def test_test_drawings_come_from_a_large_file_or_a_second_one(reader, tmp_path):
    many = nnviz.load_data(written(tmp_path / "many.jsonl", shapes(*range(25))))
    assert (len(many.train), len(many.test)) == (60, 15)
    few, more = (written(tmp_path / f"{i}.jsonl", shapes(i, i + 1)) for i in (0, 2))
    data = nnviz.load_data(few, test_data=more)
    assert (len(data.train), len(data.test)) == (6, 6)
    project = nnviz.transfer(reader, data)
    assert_array_equal(project.data.test.stored, data.test.stored)
    assert project.judged_on == "test"
