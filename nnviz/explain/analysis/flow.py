"""What the plane shows of diffusion: the paths of new points, and arrows for the way back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnviz.data.dataset import Progress
from nnviz.document.diffusion import STEPS, dissolved, steps_back, way_back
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


def plane(project: Project) -> tuple[Span, Span]:
    """The stretch of each axis that holds the data, and most of the noise that it turns into."""
    ends = np.quantile(dissolved(project, 1), [0.02, 0.98], axis=0)
    both = np.vstack([dissolved(project, 0), ends])
    low, high = both.min(axis=0), both.max(axis=0)
    reach = 0.55 * np.where(high > low, high - low, 1)
    if reach.max() < 2 * reach.min():  # Or a circle would look like an ellipse.
        reach[:] = reach.max()
    (left, bottom), (right, top) = (((low + high) / 2 + by).tolist() for by in (-reach, reach))
    return (left, right), (bottom, top)


def field(project: Project, spans: tuple[Span, Span], t: float) -> tuple[Matrix, Matrix]:
    """Places all over the plane, and the way back from each."""
    ticks = (np.arange(ARROWS) + 0.5) / ARROWS
    across, down = np.meshgrid(*(low + ticks * (high - low) for low, high in spans))
    places = np.column_stack([across.ravel(), down.ravel()])
    return places, way_back(project, places, t)


def arrow_lines(places: Matrix, ways: Matrix, spans: tuple[Span, Span]) -> Matrix:
    """The ends of three lines for each arrow. They are scaled alike, to fit between the places."""
    cell = np.ptp(spans, axis=1) / ARROWS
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
