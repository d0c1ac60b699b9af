"""A learned vector for each position, by which attention can tell the order of the tokens."""

from dataclasses import dataclass
from math import prod

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.embedding import SPREAD
from nnviz.engine.layers.kind import Kind, Pass, Shape


@dataclass(frozen=True)
class Position(Kind):
    """Row t of W is added to the vector at position t."""

    name = "position"
    label = "Position"
    examples = ("position",)
    needs_sequence = True
    has_biases = False

    @property
    def penalized(self) -> slice:
        return slice(None)

    def weight_shape(self, before: Shape) -> tuple[int, int]:
        return before[0], before[1]

    def cost(self, before: Shape) -> int:
        return prod(before)

    def spread(self, before: Shape, is_last: bool) -> float:
        return SPREAD

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return PositionPass(self, before, inputs)


class PositionPass(Pass):
    def forward(self, W: Matrix) -> None:
        vectors = np.ascontiguousarray(W[: self.length].T)[:, None]
        np.add(self.by_position(self.inputs[:, 1:]), vectors, self.by_position(self.a))

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        if slope is not None:
            slope[:] = self.delta
        if gradient is not None:
            delta = self.by_position(self.delta)
            gradient[: self.length] = (np.ones(delta.shape[1], delta.dtype) @ delta).T
            gradient[self.length :] = 0
