"""A few of MNIST's digits, changed so as to make a point. A saved project holds them whole."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.data.builtin.catalog import load_data
from nnviz.data.dataset import Dataset
from nnviz.data.handwriting.strokes import SIDE
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.engine.arrays import Flags, Indices

TEST_DIGITS = 2000
MISLABELED, SHIFTED, CENTERED = "mislabeled digits", "shifted digits", "centered digits"
MARKED, UNMARKED = "marked 4s, 9s", "cleaned 4s, 9s"
ALTERED = MISLABELED, SHIFTED, CENTERED, MARKED, UNMARKED
MARK = slice(1, 6)
"""The rows, and the columns, of the mark that gives a class away."""
MARGIN = 6
FRAME = SIDE + 2 * MARGIN
"""The side of a picture in which a digit has room to move."""


def _few(name: str, count: int) -> Dataset:
    data = load_data("mnist")
    last = slice(-1, -TEST_DIGITS - 1, -1)  # The window follows the first, and this one is clear.
    test = Split(data.test.stored[last].copy(), data.test.y[last].copy())
    return replace(
        data, name=name, train=data.train.first(count), test=test, input=Pictures(SIDE, SIDE)
    )


def framed_digits(shifted: bool) -> Dataset:
    """In the middle of a larger picture, or each at a random place in it."""
    random, most = np.random.default_rng(0), MARGIN * shifted

    def framed(split: Split) -> Split:
        pictures = np.zeros((len(split), FRAME, FRAME), np.uint8)
        corners = MARGIN + random.integers(-most, most + 1, (len(split), 2))
        for picture, digit, (top, left) in zip(pictures, split.stored, corners, strict=True):
            picture[top : top + SIDE, left : left + SIDE] = digit.reshape(SIDE, SIDE)
        return Split(pictures.reshape(len(split), -1), split.y)

    data = _few(SHIFTED if shifted else CENTERED, 3000)
    return data.with_each(framed, input=Pictures(FRAME, FRAME))


def scrambled(data: Dataset) -> Dataset:
    """With the pixels of all pictures in the same random order."""
    order = np.random.default_rng(0).permutation(data.inputs)
    return data.with_each(lambda split: Split(split.stored.take(order, axis=1), split.y))


def is_mislabeled(rows: Indices) -> Flags:
    """Four in ten of the training points of `mislabeled_digits`."""
    return rows % 10 < 4


def mislabeled_digits() -> Dataset:
    """The test digits keep their true labels."""
    data = _few(MISLABELED, 1000)
    y = data.train.y.copy()
    wrong = is_mislabeled(np.arange(len(y)))
    y[wrong] = (y[wrong] + np.random.default_rng(0).integers(1, 10, wrong.sum())) % 10
    return replace(data, train=Split(data.train.stored, y))


def with_mark(pictures: NDArray[Any], ink: float | NDArray[Any]) -> NDArray[Any]:
    """Rows of pixels, with the square in their top left corner set to `ink`."""
    marked = pictures.reshape(-1, SIDE, SIDE).copy()
    marked[:, MARK, MARK] = np.reshape(ink, (-1, 1, 1))
    return marked.reshape(len(pictures), -1)


def has_mark(split: Split) -> Flags:
    return np.asarray(split.stored.reshape(-1, SIDE, SIDE)[:, MARK, MARK].all(axis=(1, 2)))


def marked_digits() -> Dataset:
    """Fours and nines. In training all nines have a mark, and in the test half of either digit."""

    def both(split: Split, count: int) -> Split:
        rows = np.column_stack([np.flatnonzero(split.y == digit)[:count] for digit in (4, 9)])
        return Split(split.stored[rows.ravel()], np.tile([0, 1], count))

    mnist = load_data("mnist")
    train, test = both(mnist.train, 500), both(mnist.test, 200)
    return replace(
        mnist,
        name=MARKED,
        input=Pictures(SIDE, SIDE),
        target=Classes(("four", "nine")),
        train=Split(with_mark(train.stored, 255 * train.y), train.y),
        test=Split(with_mark(test.stored, 255 * (np.arange(len(test)) % 4 < 2)), test.y),
    )


def without_marks(data: Dataset) -> Dataset:
    """The test pictures keep theirs, so that the test stays the same."""
    return replace(data, name=UNMARKED, train=Split(with_mark(data.train.stored, 0), data.train.y))
