"""What the heads of an attention layer make of the followed text, and the network without some."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from nnviz.data.dataset import NAMES
from nnviz.data.targets import NextToken
from nnviz.document.evaluation import SAMPLE, sample_rows
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.budget import LONG, chunks, passes_within
from nnviz.engine.layers.attention import Attention
from nnviz.engine.trainer import Breathe
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.numbers import loss_text, number_text
from nnviz.explain.probe import Reading


class Head(NamedTuple):
    layer: int
    number: int
    """From 0, though it is shown from 1."""


class Cell(NamedTuple):
    """In a head's matrix, the position that asks and the one that it looks at. All count from 0."""

    head: int
    query: int
    key: int


def head_counts(architecture: Architecture) -> dict[int, int]:
    """For each attention layer."""
    layers = enumerate(architecture.layers, 1)
    return {b: layer.heads for b, layer in layers if isinstance(layer, Attention)}


def off_text(off: frozenset[Head]) -> str:
    if len(off) > 1:
        return f"{len(off)} heads are off"
    return "".join(f"Head {number + 1} of layer {b} is off" for b, number in off)


@np.errstate(all="ignore")
def effect_text(project: Project, off: frozenset[Head], breathe: Breathe) -> str:
    """The accuracy and the loss with all heads and without these, on the same points."""
    network, target, origin = project.network, project.data.target, project.judged_on
    assert isinstance(target, NextToken)
    split = project.data.splits[origin]
    count = passes_within(project.architecture, LONG / 2, min(len(split), SAMPLE), 64, LONG)
    rows = sample_rows(len(split), min(count, len(split)))
    losses, right = np.zeros(2), np.zeros(2)
    for part in chunks(project.architecture, len(rows), 32):
        x, y = split.rows(rows[part]), split.y[rows[part]]
        for i, silenced in enumerate(((), off)):
            breathe()
            f = network(x, silenced=silenced)
            p = f.reshape(*y.shape, -1)[y >= 0, y[y >= 0]]
            losses[i] -= np.log(np.maximum(p, np.finfo(p.dtype).tiny)).sum()
            right[i] += target.tally(f, target.wanted(y))[0]
    losses /= np.count_nonzero(split.y[rows] >= 0)
    right /= target.tallied(split.y[rows])
    about = "≈ " if len(rows) < len(split) else ""
    return (
        f"{NAMES[origin]} accuracy {about}{right[0]:.1%} → {right[1]:.1%}, "
        f"loss {' → '.join(map(loss_text, losses))}"
    )


@dataclass(frozen=True, eq=False)
class AttentionView:
    """One layer's heads on one text. Each array goes by head, and then by the query's position."""

    layer: int
    characters: tuple[str, ...]
    """As they are shown."""
    q: Matrix
    k: Matrix
    scores: Matrix
    weights: Matrix

    @classmethod
    def of(cls, reading: Reading, characters: tuple[str, ...], b: int) -> Self:
        heads, n = reading.heads[b], len(characters)
        scores, weights = heads.scores[0, :, :n, :n], np.nan_to_num(heads.weights[0, :, :n, :n])
        return cls(b, characters, heads.q[0, :, :n], heads.k[0, :, :n], scores, weights)

    def strongest(self, head: int, query: int) -> Cell:
        return Cell(head, query, int(self.weights[head, query].argmax()))

    @np.errstate(all="ignore")
    def calculation(self, cell: Cell) -> list[tuple[str, ...]]:
        """The lines that lead to a cell's weight, each in wordings from the longest down."""
        head, query, key = cell
        if key > query:
            return [("A character can't look at a later one.",), ("So this weight is 0.",)]
        q, k, score = self.q[head, query], self.k[head, key], float(self.scores[cell])
        products = [f"{_factor(a)} × {_factor(b)}" for a, b in zip(q, k, strict=True)]
        sums = [" + ".join(products), *(" + ".join([*products[:n], "…"]) for n in (4, 3, 2, 1))]
        product, scaled = number_text(float(q @ k)), number_text(score)
        power, total = np.exp(score), np.exp(self.scores[head, query].astype(float)).sum()
        share = f"{number_text(power)} ÷ {number_text(total)} = " if 0 < total < np.inf else ""
        weight = number_text(float(self.weights[cell]), 2)
        softmax = f"exp({scaled}) ÷ the row's sum = "
        return [
            (*(f"q · k = {each} = {product}" for each in sums[: len(q)]), f"q · k = {product}"),
            (f"scaled: {product} ÷ √{len(q)} = {scaled}",),
            tuple(f"softmax: {each}{weight}" for each in (softmax + share, softmax, share, "")),
        ]

    def listing(self, off: frozenset[Head]) -> Listing:
        header = ["layer", "head", "switched", "query position", "query", "key position", "key"]
        rows = (
            (
                *(self.layer, h + 1, "off" if Head(self.layer, h) in off else "on"),
                *(i + 1, self.characters[i], j + 1, self.characters[j]),
                *(self.q[h, i] @ self.k[h, j], self.scores[h, i, j], self.weights[h, i, j]),
            )
            for h, i, j in np.ndindex(self.weights.shape)
            if j <= i
        )
        return Listing([*header, "q · k", "scaled", "weight"], rows)


def _factor(value: float) -> str:
    text = number_text(value, 2)
    return f"({text})" if value < 0 else text
