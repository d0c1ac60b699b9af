from io import BytesIO

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw

import nnviz
from nnviz.data.builtin import sketches
from nnviz.data.pictures.folders import read_figure
from tests import default_runs

pytestmark = pytest.mark.default_runs


@pytest.fixture(scope="module")
def data():
    return nnviz.load_data("cat-sketches")


@pytest.fixture(scope="module")
def trained(data):
    return default_runs.trained(nnviz.Project.create(data))


def test_the_sketches_are_the_same_every_time(monkeypatch):
    monkeypatch.setattr(sketches, "COUNT", 50)
    first, second = (sketches.cat_sketches.__wrapped__() for _ in range(2))
    assert_array_equal(first[0].stored, second[0].stored)
    assert_array_equal(first[1].y, second[1].y)


def test_half_of_each_split_are_cats(data):
    assert data.classes == ("no cat", "cat")
    assert np.bincount(data.train.y).tolist() == [1200, 1200]
    assert np.bincount(data.test.y).tolist() == [300, 300]


def test_no_two_sketches_are_alike(data):
    assert len({row.tobytes() for split in data.splits.values() for row in split.stored}) == 3000


def test_they_are_labeled_as_generated(data):
    assert "generated" in data.notes[0]


def test_each_is_a_little_ink_on_mostly_empty_paper(data):
    assert (data.input.image_shape, data.inputs) == ((28, 28), 784)
    ink = data.train.x.mean(axis=1)
    assert 0.03 < ink.min() < ink.max() < 0.4


def test_the_defaults_learn_them(trained):
    assert nnviz.evaluate(trained).test.accuracy >= 0.88


def test_the_sample_is_taken_for_a_cat(trained):
    assert trained.predict(sketches.sketch_sample().reshape(1, 784)).item() > 0.5


@pytest.mark.parametrize("is_cat", [True, False])
def test_a_face_in_black_on_white_is_a_cat_if_it_has_ears_and_whiskers(trained, is_cat):
    image = Image.new("L", (640, 480), 255)
    pen = ImageDraw.Draw(image)
    pen.ellipse((100, 160, 300, 340), outline=0, width=5)
    for side in (-1, 1):
        lines = [[(38, 225), (38, 245)], [(0, 290), (28, 295)]]
        if is_cat:
            lines += [[(25, 165), (80, 110), (92, 215)]]
            lines += [[(45, 268), (130, 250)], [(45, 282), (130, 305)]]
        for line in lines:
            pen.line([(200 + side * x, y) for x, y in line], 0, 5)
    file = BytesIO()
    image.save(file, "PNG")
    assert (trained.predict(read_figure(file, "it", 28, sketches.BOX)).item() > 0.5) == is_cat
