"""How a kind of layer is offered in the palette."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Ring(NamedTuple):
    x: float
    y: float
    radius: float


class Cell(NamedTuple):
    """A square around x and y, with a `shade` from 0 to 1."""

    x: float
    y: float
    side: float
    shade: float = 0


class Stroke(NamedTuple):
    points: ArrayLike
    """A row for each, with its x and y."""
    is_faint: bool = False


Art = Iterable[Ring | Cell | Stroke]


class Tile(NamedTuple):
    caption: str
    about: str
    key: str
    """The one that inserts such a layer."""
    art: Callable[[float], Art]
    """Its small picture around the origin, for a room of this height. y runs down."""
    behind: str = ""
    """The name of a kind whose place it shares, so that the palette stays small."""


def grid(x: float, side: float, shades: ArrayLike) -> Iterator[Cell]:
    """A square of cells around x, with a row of `shades` for each row."""
    count = len(cells := np.asarray(shades))
    for (i, j), shade in np.ndenumerate(cells):
        down, across = ((index + 0.5) * side / count - side / 2 for index in (i, j))
        yield Cell(x + across, down, side / count, shade)
