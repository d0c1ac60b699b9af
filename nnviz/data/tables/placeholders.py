"""Numbers that stand for a gap, such as -999 or -200, told from a column's real extremes."""

import re
from collections.abc import Collection

import numpy as np

from nnviz.engine.arrays import Vector

WELL_KNOWN = (-999, -9999, -99999)
REPEATS = 3
FEW_VALUES = 8
"""A column with fewer different values holds codes or levels, which may lie anywhere."""
MOST_IN_A_COLUMN = 3

_NINES = re.compile(r"-9|-?9\.?9[9.]*")
_CHOSEN = re.compile(r"\d\d?0*|(\d)\1+|255|32767|65535")


def placeholders_in(
    numbers: Vector, known: Collection[float] = (), are_amounts: bool = False
) -> list[float]:
    """From the outermost inward. Those `known` from other columns need less proof.

    Only a negative minimum or a positive maximum can be one, so 0 never is.
    """
    found: list[float] = []
    rest = numbers[~np.isnan(numbers)]
    for side in (-1, 1):
        while len(rest) > 4 and len(found) < MOST_IN_A_COLUMN:
            value = float(rest.min() if side < 0 else rest.max())
            if side * value <= 0 or not _is_placeholder(value, rest, value in known, are_amounts):
                break
            found.append(value)
            rest = rest[rest != value]
    return found


def placeholders_in_new(
    numbers: Vector, span: tuple[float, float], known: Collection[float]
) -> list[float]:
    """Among further cases, which may be too few to judge alone. `span` is the training range."""
    low, high = span
    like_training = np.linspace(low, high, FEW_VALUES)
    found = placeholders_in(numbers, known) + [
        value
        for value in {*known, *WELL_KNOWN}
        if (numbers == value).any()
        and value in placeholders_in(np.append(like_training, value), [value])
    ]
    return [value for value in found if not low <= value <= high]


def _is_placeholder(value: float, numbers: Vector, is_known: bool, are_amounts: bool) -> bool:
    count, digits = int(np.count_nonzero(numbers == value)), f"{value:.15g}"
    nines = digits.count("9") if _NINES.fullmatch(digits) else 0
    if count < REPEATS and nines < 2 and not is_known:
        return False  # An outlier.
    others, counts = np.unique(numbers[numbers != value], return_counts=True)
    if len(others) < 2:
        return False
    if value > 0:
        others, counts = others[::-1], counts[::-1]
    with np.errstate(over="ignore"):
        depths: list[float] = np.abs(others - others[0]).tolist()  # From the nearest inward.
    nearest = float(others[0])
    gap, span, tail = abs(value - nearest), depths[-1], depths[max(len(depths) // 4, 1)]
    if nearest / value > 2 / 3:
        return False  # Of the same size as the others, like 2020 after 1950 to 1960.
    are_codes = len(others) < FEW_VALUES

    if value < 0:
        is_only_negative = nearest >= 0
        if nines or (is_known and value < -1):
            return gap > (1 if count >= REPEATS or is_known else 3) * tail or (
                is_only_negative and (nines > 1 or value < -9)
            )
        if are_codes or count < REPEATS:
            return gap > 10 * span or (is_known and is_only_negative and not are_codes and gap > 4)
        if not value.is_integer():  # Scaling turns a common 0 into such a number.
            return gap > 3 * span
        stands_out = gap > depths[4] or count > 3 * counts[:5].max()
        return gap > 2 * tail or (is_only_negative and bool(stands_out))

    # Prices end in nines, and amounts that are mostly 0 have a long tail, which may be capped.
    are_amounts = are_amounts or (others[-1] == 0 and 2 * counts[-1] > counts.sum())
    if is_known:
        return gap > (3 if are_amounts or are_codes else 1) * span
    if nines and are_codes:
        return gap > 10 * span and (nines > 2 or len(others) > 3)
    if nines:
        return gap > (10 if count < REPEATS else 6 if are_amounts else 2) * span
    if are_codes or gap < 12 * depths[1]:  # As in 1, 10, 100, 1000.
        return False
    return gap > (3 if _CHOSEN.fullmatch(digits) and not are_amounts else 10) * span
