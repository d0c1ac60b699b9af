import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz.data.builtin.altered_digits import (
    framed_digits,
    marked_digits,
    mislabeled_digits,
    scrambled,
)


def test_a_shifted_digit_is_a_whole_digit_of_its_own_split():
    mnist, data = nnviz.load_data("mnist"), framed_digits(shifted=True)
    originals = mnist.train.stored[:3000], mnist.test.stored[:-2001:-1]
    for split, digits in zip((data.train, data.test), originals, strict=True):
        assert_array_equal(split.stored[split.stored > 0], digits[digits > 0])
        tops = split.stored.reshape(-1, 40, 40).any(axis=2).argmax(axis=1)
        assert set(tops - digits.reshape(-1, 28, 28).any(axis=2).argmax(axis=1)) == set(range(13))
    assert_array_equal(data.test.y, mnist.test.y[:-2001:-1])


def test_scrambling_orders_the_pixels_of_both_splits_alike():
    data = framed_digits(shifted=True)
    before, after = (np.vstack([d.train.stored, d.test.stored]).T for d in (data, scrambled(data)))
    assert not np.array_equal(before, after)
    assert sorted(map(bytes, before)) == sorted(map(bytes, after))


def test_400_training_labels_are_wrong_and_no_test_label_is():
    mnist, data = nnviz.load_data("mnist"), mislabeled_digits()
    assert np.count_nonzero(data.train.y != mnist.train.y[:1000]) == 400
    assert_array_equal(data.test.y, mnist.test.y[:-2001:-1])


@pytest.mark.parametrize(
    "make", [mislabeled_digits, marked_digits, lambda: framed_digits(shifted=True)]
)
def test_a_saved_project_opens_with_the_altered_digits(make, tmp_path):
    data = make()
    nnviz.save(nnviz.Project.create(data, []), tmp_path / "a.nnviz")
    opened = nnviz.load(tmp_path / "a.nnviz").data
    assert_array_equal(opened.train.stored, data.train.stored)
    assert_array_equal(opened.train.y, data.train.y)
    assert opened.input == data.input
