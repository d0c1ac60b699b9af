"""The built-in texts."""

import numpy as np

from nnviz.data.builtin import shipped
from nnviz.data.text_data import Parts, from_lines, from_prose

SORTED_DIGITS = 6
AUSTEN_ALPHABET = "\n !\"'()*,-.0123456789:;?ABCDEFGHIJKLMNOPRSTUVWYZ_abcdefghijklmnopqrstuvwxyz"


def names(test_fraction: float, seed: int) -> Parts:
    return from_lines(shipped.text("names").split(), test_fraction, seed)


def austen(test_fraction: float, context: int) -> Parts:
    return from_prose(shipped.text("pride-and-prejudice"), test_fraction, context)


def sort(size: int, test_fraction: float, seed: int) -> Parts:
    """No two lines have the same digits in the same order."""
    numbers = np.random.default_rng(seed).choice(10**SORTED_DIGITS, size, replace=False)
    questions = (f"{number:0{SORTED_DIGITS}}" for number in numbers.tolist())
    return from_lines(
        [f"{each}={''.join(sorted(each))}" for each in questions], test_fraction, seed
    )
