"""Starting weights, spread so that a signal neither fades nor swells from layer to layer."""

from collections.abc import Callable
from enum import IntEnum
from math import sqrt
from typing import NamedTuple

import numpy as np

Initializer = Callable[[int, int], float]
"""The standard deviation of a layer's weights, from its numbers of inputs and of neurons."""


def glorot(inputs: int, neurons: int) -> float:
    return sqrt(2 / (inputs + neurons))


def glorot_for_sigmoid(inputs: int, neurons: int) -> float:
    return 4 * glorot(inputs, neurons)  # σ′(0) is 1/4.


def he(inputs: int, neurons: int) -> float:
    return sqrt(2 / inputs)


class Initialization(NamedTuple):
    label: str
    factor: float
    """Times the spread that suits each activation."""
    first_spread: float | None = None

    def own_spread(self, b: int) -> float | None:
        """The standard deviation of layer b's weights, if it isn't the one that suits them."""
        return self.first_spread if b == 1 else None


INITIALIZATIONS = {
    "suited": Initialization("He or Xavier, to suit each activation", 1),
    "small": Initialization("Ten times too small", 0.1),
    "large": Initialization("Ten times too large", 10),
    "zeros": Initialization("All zeros", 0),
    # A first layer of sines then has waves that are short enough for a shape's details.
    "wide": Initialization("Wide in the first layer", 1, first_spread=2),
}


class Purpose(IntEnum):
    """Each use of randomness has a stream of its own, so that none disturbs another."""

    WEIGHTS = 1
    SHUFFLE = 2
    EDIT = 3
    PLANE = 4
    AUGMENT = 5
    LAYER = 6
    NOISE = 7


def random_stream(seed: int, purpose: Purpose, *position: int) -> np.random.Generator:
    return np.random.default_rng([seed, purpose, *position])


class Streams(dict[int, np.random.Generator | None]):
    """Each layer's stream in one step of training, by b. A step that is repeated draws the same.

    A frozen layer has none, and so works as it does outside training. For a pass that leaves out
    the first `skipped` layers, b counts from there.
    """

    def __init__(self, seed: int, step: int, frozen: int = 0, skipped: int = 0) -> None:
        self._seed, self._step, self._frozen, self._skipped = seed, step, frozen, skipped

    def __missing__(self, b: int) -> np.random.Generator | None:
        own = self._skipped + b
        is_frozen = own <= self._frozen
        self[b] = None if is_frozen else random_stream(self._seed, Purpose.LAYER, self._step, own)
        return self[b]


def fixed_draws() -> Streams:
    """For measuring a loss with the codes drawn: the same weights always get the same figure."""
    return Streams(0, 0)
