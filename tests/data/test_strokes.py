import gzip
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz.data.handwriting.strokes import picture_of
from tests.outside import outside

SHAPES = {
    "seven": [[(0, 0), (60, 0), (20, 100)]],
    "four": [[(30, 0), (0, 60), (70, 60)], [(50, 10), (50, 100)]],
    "ell": [[(0, 0), (0, 100), (50, 100)]],
    "dash": [[(0, 0), (100, 0)]],
}
every_shape = pytest.mark.parametrize("strokes", SHAPES.values(), ids=SHAPES)


def center_of_mass(picture):
    return (np.indices(picture.shape) * picture).sum(axis=(1, 2)) / picture.sum()


def extent(picture):
    return np.ptp(np.argwhere(picture > 0.5), axis=0) + 1


@every_shape
def test_a_drawing_fills_a_box_of_20_pixels(strokes):
    picture = picture_of(strokes)
    assert picture.shape == (28, 28)
    assert (picture.min(), picture.max()) == (0, 1)
    assert 19 <= extent(picture).max() <= 20


@every_shape
def test_a_drawing_has_its_center_of_mass_where_mnist_has_it(strokes):
    digits = nnviz.load_data("mnist").test.rows(slice(1000)).reshape(-1, 28, 28)
    assert_allclose(center_of_mass(picture_of(strokes)), center_of_mass(digits.sum(0)), atol=0.15)


@every_shape
@pytest.mark.parametrize(("scale", "shift"), [(0.03, (0, 0)), (1, (-400, 77)), (25, (3, 900))])
def test_size_and_place_do_not_change_the_picture(strokes, scale, shift):
    moved = [np.array(stroke) * scale + shift for stroke in strokes]
    assert_allclose(picture_of(moved), picture_of(strokes), atol=1e-5)


def test_proportions_and_orientation_are_kept():
    picture = picture_of(SHAPES["ell"])
    rows, columns = np.nonzero(picture > 0.5)
    assert 10 <= extent(picture)[1] <= 12
    assert columns[rows == rows.min()].max() < 14 < columns[rows == rows.max()].max()


def test_a_slow_pen_draws_what_a_fast_one_draws():
    slow = np.linspace((0, 0), (30, 100), 5000)
    assert_allclose(picture_of([slow]), picture_of([slow[[0, -1]]]), atol=1e-4)


def test_a_lifted_pen_leaves_no_ink():
    assert not picture_of([[(0, 0), (0, 100)], [(100, 0), (100, 100)]])[:, 10:19].any()


@pytest.mark.parametrize("strokes", [[[(7, 9)]], [[(7, 9)] * 5], [[], [(7, 9)]]])
def test_a_dot_stays_a_dot(strokes):
    picture = picture_of(strokes)
    assert picture[14, 14] == 1
    assert extent(picture).max() <= 3


@pytest.mark.parametrize("strokes", [[], [[]], [[], []]])
def test_an_empty_drawing_has_no_picture(strokes):
    assert picture_of(strokes) is None


def test_a_network_trained_on_mnist_reads_real_handwriting(mnist_after_an_epoch):
    with gzip.open(outside("pen-strokes.jsonl.gz"), "rt") as file:
        lines = file.readlines()
    sample = [json.loads(lines[i]) for i in np.random.default_rng(0).permutation(len(lines))[:200]]
    f = mnist_after_an_epoch.predict([picture_of(digit["strokes"]).ravel() for digit in sample])
    assert np.mean(f.argmax(axis=1) == [digit["label"] for digit in sample]) >= 0.8


def test_a_stray_dot_far_from_the_digit_changes_nothing():
    one = [[(10, 35), (40, 0), (40, 100)]]
    assert (picture_of([*one, [(220, 200)]]) == picture_of(one)).all()
    assert (picture_of([*one, [(10, 90)]]) != picture_of(one)).any()
