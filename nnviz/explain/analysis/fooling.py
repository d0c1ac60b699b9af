"""Moving an input against the gradient of its answer: the fast gradient sign method."""

from dataclasses import dataclass
from math import inf
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from nnviz.data.dataset import Provenance
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix, Vector, real_number
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError
from nnviz.explain.analysis.columns import categorical, input_range
from nnviz.explain.analysis.support import Support, one_row


@dataclass(frozen=True, eq=False)
class Fooling:
    """The way that weakens an answer, or lowers a number. Moving along it takes no pass."""

    x: Matrix
    direction: Matrix
    """−1 or 1 for each input. Categories and gaps can't move a little, so they have 0."""
    low: Vector
    high: Vector
    is_bounded: bool
    """A few typed points, or none, say nothing of the inputs' range."""

    @classmethod
    def of(
        cls, project: Project, x: ArrayLike, target: int | None = None, breathe: Breathe = carry_on
    ) -> Self:
        data, row = project.data, one_row(project, x).astype(np.float64)
        filled = data.input.filled(row)
        breathe()
        slopes = Support.of(project, filled, target).traced(filled)[1]
        direction = np.where(categorical(data) | (filled != row), 0, -np.sign(slopes, dtype=float))
        is_bounded = bool(data.input.image_shape) or data.provenance is Provenance.REAL
        return cls(row, direction, *input_range(data), is_bounded)

    def by(self, epsilon: float) -> Matrix:
        """One row, with each input moved by at most epsilon in its own unit."""
        demand = "epsilon must be a finite number of at least 0"
        if not 0 <= real_number(epsilon, demand) < inf:
            raise InputError(f"{demand}, not {epsilon}.")
        return self._moved(float(epsilon))

    def by_share(self, share: float) -> Matrix:
        """Each input moves by this share of its range, which suits columns of different units."""
        return self._moved(share * np.where(self.high > self.low, self.high - self.low, 1))

    def _moved(self, steps: float | Vector) -> Matrix:
        moved = self.x + steps * self.direction
        if not self.is_bounded:
            return moved
        return np.clip(moved, np.minimum(self.low, self.x), np.maximum(self.high, self.x))
