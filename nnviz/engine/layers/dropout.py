"""Dropout: in training, values are set to 0 at random, so that none can be relied on."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import Self

import numpy as np

from nnviz.engine.arrays import Matrix, real_number
from nnviz.engine.layers.kind import Gap, Kind, Pass, Shape, setting
from nnviz.errors import InputError


def _checked_rate(value: object) -> float:
    rule = "The dropout rate must be at least 0 and less than 1"
    if not 0 <= (rate := real_number(value, rule)) < 1:
        raise InputError(f"{rule}, not {rate:g}.")
    return rate


@dataclass(frozen=True)
class Dropout(Kind):
    """Drops each value with the probability `rate`, and divides the others by 1 − rate."""

    rate: float = setting(
        _checked_rate, "The fraction of values that is set to 0 in each training step"
    )
    name = "dropout"
    label = "Dropout"
    examples = ("dropout:0.5",)
    drops = True

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        """Only a wide layer that a dense one reads can spare half of its values."""
        can_spare = not (gap.is_first or gap.reader.slides) and prod(gap.before.row) >= 64
        yield cls(0.5 if can_spare else 0.2)

    @property
    def drop_rate(self) -> float:
        return self.rate

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return DropoutPass(self, before, inputs)


class DropoutPass(Pass):
    knows_training = True

    def forward(self, W: Matrix) -> None:
        self.kept = None
        if self.random:
            # It draws for a sequence's whole length, so that cutting one short changes no mask.
            rows, width = self.a.shape
            kept = self.layer.kept(self.random, rows // self.length, prod(self.shape))
            self.kept = np.asfortranarray(kept[:, : self.length * width].reshape(rows, width))
        self._pass_on(self.inputs[:, 1:], self.a)

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        if slope is not None:
            self._pass_on(self.delta, slope)

    def _pass_on(self, values: Matrix, result: Matrix) -> None:
        if self.kept is None:
            result[:] = values
        else:
            np.multiply(values, self.kept, result)
            result /= 1 - self.layer.drop_rate
