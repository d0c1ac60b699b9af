"""What a project remembers of the drawings that it was taught."""

from dataclasses import dataclass
from typing import NamedTuple

from nnviz.data.handwriting.drawings import Drawing
from nnviz.engine.arrays import Matrix


class Correction(NamedTuple):
    """The last layer's weights, without the drawings and with them."""

    before: Matrix
    after: Matrix


@dataclass(frozen=True, eq=False)
class Taught:
    drawings: tuple[Drawing, ...] = ()
    are_classes: bool = False
    """Whether they are all that the last layer knows. Otherwise they correct what it knew."""
    is_pending: bool = False
    """Whether they have changed since the network last learned them."""
    correction: Correction | None = None


NOTHING = Taught()
