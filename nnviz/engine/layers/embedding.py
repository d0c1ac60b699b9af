"""The embedding: a learned vector for each token."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.dense import MAX_WIDTH
from nnviz.engine.layers.kind import Gap, Kind, Pass, Positions, Shape, Tokens, int_setting

SPREAD = 0.5
"""Of the vectors that tokens and positions start with."""


@dataclass(frozen=True)
class Embedding(Kind):
    """Row t of W is the vector of token t."""

    width: int = int_setting(
        "An embedding's width", 1, MAX_WIDTH, "How many numbers stand for each token"
    )
    name = "embed"
    label = "Embedding"
    examples = ("embed:32",)
    mixes = embeds = True
    has_biases = False

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        yield cls(32)

    @property
    def is_linear(self) -> bool:
        return False

    @property
    def penalized(self) -> slice:
        return slice(None)

    def output_shape(self, before: Shape) -> Shape:
        return Positions((before[0], self.width))

    def weight_shape(self, before: Shape) -> tuple[int, int]:
        return cast(Tokens, before).count, self.width

    def cost(self, before: Shape) -> int:
        return before[0] * self.width

    def spread(self, before: Shape, is_last: bool) -> float:
        return SPREAD

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return EmbeddingPass(self, before, inputs)


class EmbeddingPass(Pass):
    def forward(self, W: Matrix) -> None:
        self._tokens = self.inputs[:, 1].astype(np.intp)
        self.a[:] = W[self._tokens]

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        if slope is not None:
            slope.fill(0)  # A token can't change a little.
        if gradient is not None:
            cells = self._tokens * W.shape[1] + np.arange(W.shape[1])[:, None]
            sums = np.bincount(cells.ravel(), self.delta.T.ravel(), W.size)
            gradient[:] = sums.reshape(W.shape)
