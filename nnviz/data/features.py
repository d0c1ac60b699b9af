"""Polynomial features φ_p: every product of at most p inputs."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.dense import MAX_WIDTH
from nnviz.errors import InputError, whole_number

MAX_DEGREE = 20
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def feature_count(inputs: int, degree: int) -> int:
    """How many there are besides the constant, which is the network's own a₀."""
    return comb(inputs + degree, degree) - 1


def check_degree(inputs: int, degree: int) -> int:
    degree = whole_number(degree, "The polynomial degree", 1, MAX_DEGREE)
    if degree > 1 and (count := feature_count(inputs, degree)) > MAX_WIDTH:
        raise InputError(
            f"Degree {degree} would turn {inputs:,} inputs into {count:,} features, "
            f"and the limit is {MAX_WIDTH:,}."
        )
    return degree


@lru_cache(8)
def monomials(inputs: int, degree: int) -> tuple[tuple[int, ...], ...]:
    """The factors of each feature, by rising degree. So a higher degree only appends features."""
    return tuple(
        factors
        for order in range(1, degree + 1)
        for factors in combinations_with_replacement(range(inputs), order)
    )


def expand(x: Matrix, degree: int) -> Matrix:
    if degree == 1:
        return x
    columns: dict[tuple[int, ...], Matrix] = {(): np.ones(len(x), x.dtype)}
    for factors in monomials(x.shape[1], degree):
        columns[factors] = columns[factors[:-1]] * x[:, factors[-1]]
    return np.array(list(columns.values())[1:]).T


def through_features(x: Matrix, degree: int, slopes: Matrix) -> Matrix:
    """The chain rule from a slope by each feature of x to one by each input."""
    if degree == 1:
        return slopes
    features = monomials(x.shape[1], degree)
    values = {(): 1, **dict(zip(features, expand(x, degree).T, strict=True))}
    result = np.zeros(x.shape)
    for factors, slope in zip(features, slopes.T, strict=True):
        for place, i in enumerate(factors):
            result[:, i] += slope * values[factors[:place] + factors[place + 1 :]]
    return result


def monomial_name(factors: tuple[int, ...], names: Sequence[str]) -> str:
    powers = Counter(factors).items()
    return "·".join(names[i] + (str(n).translate(_RAISED) if n > 1 else "") for i, n in powers)
