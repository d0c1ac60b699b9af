"""Bringing each column to mean 0 and standard deviation 1, and back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnviz.engine.arrays import Matrix, Vector


@dataclass(frozen=True, eq=False)
class Scaling:
    """(value − mean) / deviation, column by column."""

    mean: Vector
    deviation: Vector

    @classmethod
    def fit(cls, values: Matrix) -> Self:
        # Rounding leaves a constant column a tiny deviation, so its range decides.
        varies = np.ptp(values, axis=0) > 0
        return cls(values.mean(axis=0), np.where(varies, values.std(axis=0), 1))

    def apply(self, values: Matrix) -> Matrix:
        return (values - self.mean) / self.deviation

    def undo(self, values: Matrix) -> Matrix:
        return values * self.deviation + self.mean
