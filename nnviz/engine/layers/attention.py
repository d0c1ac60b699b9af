"""Causal self-attention: each position takes a weighted mean of the values up to its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import NamedTuple, Self

import numpy as np

from nnviz.engine.arrays import Matrix, aligned
from nnviz.engine.layers.kind import Gap, Kind, Pass, Shape, int_setting
from nnviz.errors import InputError, listing

MAX_HEADS = 64


class Heads(NamedTuple):
    """What an attention layer worked out. Each array starts with the axes point, head, position."""

    q: Matrix
    k: Matrix
    v: Matrix
    scores: Matrix
    """q · k / √(a head's width), by the query's position and the key's. A later key has −∞."""
    weights: Matrix
    """The softmax of each row of scores."""
    means: Matrix
    """weights · v, which the output's projection reads. It is 0 for a head that is off."""


@dataclass(frozen=True)
class Attention(Kind):
    """W is Q, K, V and the output's projection side by side. A head is a run of columns."""

    heads: int = int_setting(
        "The number of heads",
        1,
        MAX_HEADS,
        "How many attention patterns the layer learns side by side",
    )
    name = "attention"
    label = "Attention"
    count_field = "heads"
    examples = ("attention:4",)
    needs_sequence = looks_back = True

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        yield from (cls(heads) for heads in (4, 3, 2, 1) if gap.before[-1] % heads == 0)

    @property
    def is_linear(self) -> bool:
        return False

    @property
    def penalized(self) -> slice:
        return slice(1, None)

    def output_shape(self, before: Shape) -> Shape:
        if (width := before[-1]) % self.heads:
            fitting = listing(str(n) for n in range(1, MAX_HEADS + 1) if width % n == 0)
            raise InputError(
                f"{self.heads} heads can't share a width of {width} equally. "
                f"The number of heads can be {fitting}."
            )
        return before

    def weight_shape(self, before: Shape) -> tuple[int, int]:
        return 1 + before[-1], 4 * before[-1]

    def cost(self, before: Shape) -> int:
        return super().cost(before) + 2 * before[0] * prod(before)

    def footprint(self, before: Shape) -> int:
        return 5 * prod(before) + self.heads * before[0] ** 2

    def spread(self, before: Shape, is_last: bool) -> float:
        return float(before[-1] ** -0.5)

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return AttentionPass(self, before, inputs)


class AttentionPass(Pass):
    """Its weights have the axes key, head, point and query, so softmax reduces over long rows."""

    layer: Attention
    silenced: Sequence[int] = ()
    """The heads, from 0, that a forward pass switches off."""

    def __init__(self, layer: Attention, before: Shape, inputs: Matrix) -> None:
        super().__init__(layer, before, inputs)
        self._width = width = before[1]
        self._scale = float((width // layer.heads) ** -0.5)
        self._qkv = self.buffer(3 * width)
        self._means = self.buffer(1 + width)
        self._means[:, 0] = 1

    def forward(self, W: Matrix) -> None:
        width, weights = self._width, self._weights
        np.matmul(self.inputs, W[:, : 3 * width], self._qkv)
        self._qkv[:, :width] *= self._scale
        q, k, v = self._by_head(self._qkv)
        np.matmul(k.mT, q, self._squares(weights))
        weights += self._mask
        weights -= weights.max(axis=0)
        np.exp(weights, weights)
        weights /= weights.sum(axis=0)
        (means,) = self._by_head(self._means[:, 1:])
        np.matmul(v, self._squares(weights), means)
        for head in self.silenced:
            means[head] = 0
        np.matmul(self._means, W[:, 3 * width :], self.a)

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        width, weights = self._width, self._weights
        by_means = np.matmul(self.delta, W[1:, 3 * width :].T, self.buffer(width))
        by_qkv, by_scores = self.buffer(3 * width), aligned(weights.shape, weights.dtype)
        (q, k, v), (by_q, by_k, by_v) = self._by_head(self._qkv), self._by_head(by_qkv)
        (by_mean,) = self._by_head(by_means)
        np.matmul(by_mean, self._squares(weights).mT, by_v)
        np.matmul(v.mT, by_mean, self._squares(by_scores))
        # Softmax takes off the weighted mean of the slopes, and that is by_means · means.
        by_means *= self._means[:, 1:]
        by_scores -= by_means.T.reshape(self.layer.heads, -1, len(by_means)).sum(axis=1)
        by_scores *= weights
        np.matmul(k, self._squares(by_scores), by_q)
        np.matmul(q, self._squares(by_scores).mT, by_k)
        by_qkv[:, :width] *= self._scale
        if slope is not None:
            np.matmul(by_qkv, W[1:, : 3 * width].T, slope)
        if gradient is not None:
            np.matmul(self.inputs.T, by_qkv, gradient[:, : 3 * width])
            np.matmul(self._means.T, self.delta, gradient[:, 3 * width :])

    def heads(self) -> Heads:
        """Those of the last forward pass."""
        parts = *self._by_head(self._qkv), *self._by_head(self._means[:, 1:])
        q, k, v, means, weights = (
            each.transpose(1, 0, 3, 2) for each in (*parts, self._squares(self._weights))
        )
        scores = np.where(np.tri(self.length, dtype=bool), q @ k.mT, -np.inf)
        return Heads(q / self._scale, k, v, scores, weights, means)

    @cached_property
    def _weights(self) -> Matrix:
        return aligned((self.length, self.layer.heads, len(self.a)), self.a.dtype)

    @cached_property
    def _mask(self) -> Matrix:
        is_later = np.arange(self.length)[:, None, None] > np.arange(len(self.a)) % self.length
        return np.where(is_later, -np.inf, 0).astype(self.a.dtype)

    def _by_head(self, values: Matrix) -> Matrix:
        """For each of q, k and v, a view with the axes head, point, column and position."""
        heads, points = self.layer.heads, len(values) // self.length
        shape = values.shape[1] // self._width, heads, self._width // heads, points, self.length
        return values.T.reshape(shape).swapaxes(2, 3)

    def _squares(self, values: Matrix) -> Matrix:
        """A view with the axes head, point, key and query."""
        shape = *values.shape[:2], len(self.a) // self.length, self.length
        return values.reshape(shape).transpose(1, 2, 0, 3)
