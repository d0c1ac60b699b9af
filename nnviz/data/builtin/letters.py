"""Capital letters that a program writes: new to a network that has seen only digits.

A form is strokes of x, y pairs, in tenths of the letter's height, with y down.
"""

from functools import cache

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.data.handwriting.hand import Hand, Strokes
from nnviz.data.handwriting.strokes import picture_of
from nnviz.data.inputs import Digits
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.engine.arrays import Matrix

LETTERS = "thirty letters"
WOBBLE = 0.05
"""How far a stroke's corners stray from the form, in heights of the letter."""
FORMS = {
    "A": ["0,10 4,0 8,10", "1,6 7,6"],
    "B": ["0,0 0,10", "0,0 4,0 6,2 4,4 1,5 5,5 7,7 5,10 0,10"],
    "C": ["7,1 4,0 1,2 0,5 1,8 4,10 7,9"],
    "D": ["0,0 0,10", "0,0 4,0 7,3 7,7 4,10 0,10"],
    "E": ["6,0 0,0 0,10 6,10", "0,5 5,5"],
    "F": ["6,0 0,0 0,10", "0,5 5,5"],
    "G": ["7,1 4,0 1,2 0,5 1,8 4,10 7,9 7,6 4,6"],
    "H": ["0,0 0,10", "7,0 7,10", "0,5 7,5"],
    "I": ["3,0 3,10", "0,0 6,0", "0,10 6,10"],
    "J": ["5,0 5,8 3,10 1,10 0,8"],
}


@cache
def thirty_letters(seed: int = 0) -> Dataset:
    """Three of each letter to train on, and twenty each for validation and for the test."""
    random = np.random.default_rng(seed)
    hand, forms = Hand(random), [[_points(stroke) for stroke in form] for form in FORMS.values()]

    def letter(index: int) -> Matrix | None:
        strokes: Strokes = [each + random.normal(0, WOBBLE, each.shape) for each in forms[index]]
        return picture_of(hand.write(strokes))

    def written(count: int) -> Split:
        y = np.arange(count) % len(forms)
        x = np.array([letter(each) for each in y.tolist()]).reshape(count, -1)
        return Split((255 * x).round().astype(np.uint8), y)

    train, validation, test = map(written, (30, 200, 200))
    letters = Classes(tuple(FORMS), "letter")
    return Dataset(LETTERS, Digits(), letters, train, test, validation=validation)


def _points(stroke: str) -> Matrix:
    return np.asarray(np.array([point.split(",") for point in stroke.split()], float) / 10)
