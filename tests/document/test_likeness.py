import numpy as np
import pytest

import nnviz
from nnviz.data.handwriting.strokes import picture_of
from nnviz.data.handwriting.styles import generated_digits
from nnviz.document.likeness import is_unlike_a_digit

TURNS = np.linspace(0, 25, 150)
NO_DIGITS = {
    "A": [[(0, 50), (22, 0), (40, 52)], [(8, 30), (35, 31)]],
    "H": [[(0, 0), (2, 50)], [(36, 2), (35, 50)], [(0, 24), (36, 26)]],
    "K": [[(0, 0), (0, 50)], [(30, 0), (2, 26), (34, 50)]],
    "W": [[(0, 0), (15, 50), (30, 15), (44, 50), (62, 0)]],
    "X": [[(0, 0), (45, 50)], [(44, 0), (0, 48)]],
    "star": [[(20, 90), (50, 0), (80, 90), (0, 35), (100, 35), (20, 90)]],
    "house": [[(0, 40), (0, 90), (70, 90), (70, 40), (0, 40), (35, 0), (70, 40)]],
    "zigzag": [[(8 * i, 40 * (i % 2)) for i in range(9)]],
    "coil": [np.column_stack([TURNS + 4 * np.cos(TURNS), 6 * np.sin(TURNS)])],
}


@pytest.mark.parametrize("name", NO_DIGITS)
def test_letters_and_doodles_are_unlike_any_digit(name):
    assert is_unlike_a_digit(picture_of(NO_DIGITS[name]).reshape(1, -1)).all()


def test_hardly_any_digit_is_called_unlike_one():
    assert is_unlike_a_digit(nnviz.load_data("mnist").test.first(2000).x).mean() < 0.01
    assert is_unlike_a_digit(generated_digits(300, seed=1).x).mean() <= 0.01
