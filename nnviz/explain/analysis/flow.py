"""What the plane shows of diffusion: the paths of new points, and arrows for the way back."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self, cast

import numpy as np

from nnviz.data.dataset import Dataset, Progress
from nnviz.data.targets import Noise
from nnviz.document.diffusion import STEPS, steps_back, way_back
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.numbers import input_names

POINTS = 1000
ARROWS = 13
"""Along each side of the plane."""
Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Paths:
    clouds: Matrix
    """With the axes step, point and coordinate, from t = 1 down to t = 0."""

    @classmethod
    def of(cls, project: Project, seed: int, progress: Progress) -> Self:
        clouds = []
        for cloud in steps_back(project, POINTS, seed):
            progress(1 - cloud.t)
            clouds.append(cloud.points)
        return cls(np.stack(clouds))

    def at(self, t: float) -> Matrix:
        """Between two steps, a point moves along a straight line."""
        done = STEPS * (1 - min(max(t, 0), 1))
        step = min(int(done), STEPS - 1)
        share = done - step
        return np.asarray((1 - share) * self.clouds[step] + share * self.clouds[step + 1])


@lru_cache(4)
def plane(data: Dataset) -> tuple[Span, Span]:
    """The stretch of each axis that holds the data, and most of the noise that it turns into."""
    noise = cast(Noise, data.target).in_units(np.array([[-2.0, -2], [2, 2]]))
    both = np.vstack([data.without_noise.train.x, noise])
    low, high = both.min(axis=0), both.max(axis=0)
    reach = 0.54 * (high - low)
    if reach.max() < 2 * reach.min():  # Or a circle would look like an ellipse.
        reach[:] = reach.max()
    (left, bottom), (right, top) = (((low + high) / 2 + by).tolist() for by in (-reach, reach))
    return (left, right), (bottom, top)


def grid(data: Dataset, side: int) -> Matrix:
    """Points that cover the plane, row by row from the top."""
    ticks = (np.arange(side) + 0.5) / side
    across, up = (low + ticks * (high - low) for low, high in plane(data))
    return np.column_stack([np.tile(across, side), np.repeat(up[::-1], side)])


def field(project: Project, t: float) -> tuple[Matrix, Matrix]:
    """Places all over the plane, and the way back from each."""
    places = grid(project.data, ARROWS)
    return places, way_back(project, places, t)


def arrow_lines(data: Dataset, places: Matrix, ways: Matrix) -> Matrix:
    """The ends of three lines for each arrow. They are scaled alike, to fit between the places."""
    cell = np.ptp(plane(data), axis=1) / ARROWS
    way = (ways / cell) @ np.array([1, 1j])
    way *= 0.85 / (np.abs(way).max() or 1)
    head = way / np.maximum(np.abs(way), 0.4) * 0.27
    tip = way / 2
    ends = np.column_stack([-tip, tip, tip, tip - head * (1 + 0.6j), tip, tip - head * (1 - 0.6j)])
    offsets = np.stack([ends.real, ends.imag], axis=2) * cell
    return np.asarray((places[:, None] + offsets).reshape(-1, 2))


def listing(
    project: Project, t: float, dots: dict[str, Matrix], arrows: tuple[Matrix, Matrix]
) -> Listing:
    names = input_names(project.data)[:2]
    rows = [(kind, t, *point, "", "") for kind, each in dots.items() for point in each.tolist()]
    rows += [("arrow", t, *row) for row in np.hstack(arrows).tolist()]
    return Listing(["kind", "t", *names, *(f"way back along {name}" for name in names)], rows)
