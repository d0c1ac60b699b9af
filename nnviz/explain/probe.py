"""The one input that the views follow through the network."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from nnviz.data.dataset import NAMES, Dataset, Origin
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.budget import INSTANT, NOTICEABLE, points_within
from nnviz.engine.network import Signals


@dataclass(frozen=True, eq=False)
class Probe:
    x: Matrix
    """One row, in the user's units."""
    origin: Origin | Literal["drawing"]
    index: int = 0
    y: NDArray[Any] | None = None
    """Its one target. A drawing has none until it is given one."""

    @classmethod
    def of(cls, data: Dataset, origin: Origin, index: int) -> Self:
        split, row = data.splits[origin], slice(index, index + 1)
        return cls(split.rows(row), origin, index, split.y[row])

    @classmethod
    def first(cls, data: Dataset, origin: Origin = "test") -> Self:
        return cls.of(data, "train" if data.is_typed else origin, 0)

    def title(self, data: Dataset) -> str:
        if self.origin == "drawing":
            return data.input.yours
        if data.is_typed:
            return f"Point {self.index + 1}"
        if data.is_stand_in and data.input.image_shape and not data.input.is_handwriting:
            return f"Sample picture {self.index + 1}"
        return f"{NAMES[self.origin].capitalize()} {data.noun} {self.index + 1:,}"


@dataclass(frozen=True, eq=False)
class Reading:
    """What a network makes of a probe."""

    a: list[Matrix]
    """Entry b is the vector a⁽ᵇ⁾ for b = 0 … B, without its leading 1."""
    z: list[Matrix]
    """Entry b − 1 is z⁽ᵇ⁾."""
    output: Matrix

    @classmethod
    def of(cls, project: Project, probe: Probe) -> Self:
        x, signals = respond(project, probe.x)
        return cls([a[0] for a in (x, *signals.a)], [z[0] for z in signals.z], signals.output[0])

    def is_of(self, project: Project, probe: Probe) -> bool:
        """While a huge network's pass is under way, the window has that of an earlier probe."""
        inputs = project.preprocessing.inputs(probe.x)[0].astype(self.a[0].dtype)
        return np.array_equal(self.a[0], inputs, equal_nan=True)


def respond(project: Project, x: Matrix) -> tuple[Matrix, Signals]:
    """a⁽⁰⁾ and the forward pass for inputs in the user's units, in the network's precision."""
    inputs = project.preprocessing.inputs(x).astype(project.network.theta.dtype, copy=False)
    return inputs, project.network.signals(inputs)


def predict(project: Project, x: Matrix) -> Matrix:
    """Like `Project.predict`, but quick, and finite even where the network overflows."""
    inputs = project.preprocessing.inputs(x).astype(project.network.theta.dtype, copy=False)
    with np.errstate(all="ignore"):
        return np.nan_to_num(project.preprocessing.outputs(project.network(inputs)))


def affordable_points(project: Project, least: int, most: int) -> int:
    """How many inputs a view can run through this network in each frame."""
    return points_within(project.architecture, INSTANT, most, least, patience=NOTICEABLE)


def extent(data: Dataset) -> tuple[float, float]:
    """The stretch of each axis that shows a data set with one or two inputs."""
    reach = 1.1 * max(2.0, *(float(np.abs(part.x).max()) for part in data.splits.values()))
    return -reach, reach


@lru_cache(4)
def grid(data: Dataset, side: int) -> Matrix:
    """Inputs that cover the extent: along a line, or over a square row by row from the top."""
    low, high = extent(data)
    ticks = low + (np.arange(side) + 0.5) * (high - low) / side
    if data.inputs == 1:
        return ticks[:, None]
    return np.column_stack([np.tile(ticks, side), np.repeat(ticks[::-1], side)])
