"""The loss curve of a project."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from nnviz.engine.arrays import Matrix

MAX_POINTS = 2000
MAX_MARKS = 200


class Mark(NamedTuple):
    """An edit that was made in the course of training."""

    epoch: float
    label: str


@dataclass(frozen=True, eq=False)
class History:
    points: Matrix = field(default_factory=lambda: np.empty((0, 3)))
    """One row for each measurement: the epoch, the training loss and the test loss."""
    marks: tuple[Mark, ...] = ()

    def with_point(self, epoch: float, train_loss: float, test_loss: float) -> Self:
        point = [epoch, train_loss, test_loss]
        if len(self.points) and self.points[-1].tolist() == point:
            return self
        points = np.vstack([self.points, point])
        if len(points) > MAX_POINTS:
            # Keeping the first point of each equal stretch of epochs thins the curve evenly.
            stretches = np.linspace(points[0, 0], epoch, MAX_POINTS // 2)
            points = points[np.union1d(np.searchsorted(points[:, 0], stretches), [len(points) - 1])]
        return replace(self, points=points)

    def with_mark(self, epoch: float, label: str) -> Self:
        mark = Mark(epoch, label)
        if not len(self.points) or self.marks[-1:] == (mark,):
            return self
        return replace(self, marks=(*self.marks[1 - MAX_MARKS :], mark))
