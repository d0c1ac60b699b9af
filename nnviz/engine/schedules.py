"""How the learning rate falls. Each rule takes the epochs so far, counted in its spans."""

from collections.abc import Callable
from math import cos, floor, pi
from typing import NamedTuple


class Schedule(NamedTuple):
    label: str
    factor: Callable[[float], float]


SCHEDULES = {
    "constant": Schedule("Constant", lambda spans: 1),
    "step": Schedule("Halve after each span", lambda spans: 0.5 ** floor(spans)),
    "exponential": Schedule("Halve smoothly over each span", lambda spans: 0.5**spans),
    "inverse": Schedule("γ / (1 + spans so far)", lambda spans: 1 / (1 + spans)),
    "cosine": Schedule("Cosine, to 0 over one span", lambda s: (1 + cos(pi * min(s, 1))) / 2),
}
