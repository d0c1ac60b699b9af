"""The stage between the user's units and the network."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from nnviz.data.dataset import Dataset, Split
from nnviz.engine.arrays import Indices, Matrix, Vector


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


@dataclass(frozen=True, eq=False)
class Preprocessing:
    input_scaling: Scaling | None = None
    target_scaling: Scaling | None = None

    @classmethod
    def fit(cls, data: Dataset, scale: bool) -> Self:
        """The statistics come from the training points alone, so the test points stay unseen."""
        if not scale or data.picture:
            return cls()
        return cls(Scaling.fit(data.train.x), None if data.classes else Scaling.fit(data.train.y))

    @property
    def scales(self) -> bool:
        return self.input_scaling is not None

    def inputs(self, x: Matrix) -> Matrix:
        """From the user's units to a⁽⁰⁾, without its leading 1."""
        return self.input_scaling.apply(x) if self.input_scaling else x

    def targets(self, y: Matrix | Indices, outputs: int) -> Matrix:
        """From class indices or the user's units to what f(x) should be."""
        if y.ndim == 1:
            classes = np.arange(outputs) if outputs > 1 else [1]
            return np.equal(y[:, None], classes).astype(np.float32)
        values = np.asarray(y, np.float64)
        return self.target_scaling.apply(values) if self.target_scaling else values

    def outputs(self, f: Matrix) -> Matrix:
        """From f(x) to the user's units."""
        return self.target_scaling.undo(f) if self.target_scaling else f


class PreparedPoints:
    """A split as a network takes it. Pictures stay bytes until a batch of them is asked for."""

    def __init__(
        self, split: Split, preprocessing: Preprocessing, outputs: int, dtype: DTypeLike
    ) -> None:
        x = split.stored
        if x.dtype != np.uint8:
            x = preprocessing.inputs(x).astype(dtype)
        self._split = Split(x, preprocessing.targets(split.y, outputs).astype(dtype, copy=False))

    def __len__(self) -> int:
        return len(self._split)

    def take(self, rows: Indices) -> tuple[Matrix, Matrix]:
        return self._split.rows(rows), self._split.y[rows]
