"""The points that a network gets wrong, the worst first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from nnviz.data.dataset import Origin
from nnviz.document.evaluation import Score
from nnviz.engine.arrays import Indices, Vector
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.numbers import input_names, number_text, target_text
from nnviz.explain.probe import Probe

MOST_INPUTS = 30
"""Of a row's inputs, so many are written out on screen."""


class Entry(NamedTuple):
    """One point in words."""

    name: str
    answers: str
    amount: str
    inputs: str


@dataclass(frozen=True, eq=False)
class Mistakes:
    score: Score
    origin: Origin
    order: Indices
    """Places among the score's points."""
    amounts: Vector
    """For each of the score's points, the probability of its answer, or its error."""

    @classmethod
    def of(cls, score: Score, origin: Origin, cell: tuple[int, int] | None = None) -> Self:
        """With a cell of the confusion matrix, its points instead, even if they are right."""
        places, amounts = np.arange(score.points), score.errors
        if score.data.classes:
            f, actual, given = score.outputs, score.actual, score.predicted
            amounts = (np.hstack([1 - f, f]) if f.shape[1] == 1 else f)[places, given]
            places = places[(actual == cell[0]) & (given == cell[1]) if cell else actual != given]
        return cls(score, origin, places[np.argsort(-amounts[places], kind="stable")], amounts)

    def __len__(self) -> int:
        return len(self.order)

    def index(self, rank: int) -> int:
        """Of the point in its split."""
        return int(self.score.rows[self.order[rank]])

    def probe(self, rank: int) -> Probe:
        return Probe.of(self.score.data, self.origin, self.index(rank))

    def name(self, rank: int) -> str:
        return self.score.split.name(self.index(rank)) or self.probe(rank).title(self.score.data)

    def entry(self, rank: int) -> Entry:
        data, amount = self.score.data, float(self.amounts[self.order[rank]])
        if data.classes:
            right, given = self._answers(rank)
            answers = f"true {right} · predicted {given}"
            size = f"{amount:.1%} sure" if np.isfinite(amount) else "overflow"
        else:
            texts = [target_text(each, data) for each in self._answers(rank)]
            half = len(texts) // 2
            answers = f"true {', '.join(texts[:half])} · predicted {', '.join(texts[half:])}"
            answers = answers if texts else ""
            size = f"{'off by' if data.outputs == 1 else 'RMSE'} {target_text(amount, data)}"
        names = self._input_names
        names = names if data.input_names or not names else list(input_names(data))
        cells = zip(names[:MOST_INPUTS], self._inputs(rank), strict=False)
        inputs = (f"{name} {_cell_text(cell)}" for name, cell in cells)
        return Entry(self.name(rank), answers, size, " · ".join(inputs))

    def listing(self) -> Listing:
        data = self.score.data
        width = 0 if data.target.reconstructs else data.target.width
        numbers = [f" {j + 1}" if width > 1 else "" for j in range(width)]
        answers = [
            f"{kind} {data.target.name}{j}" for kind in ("true", "predicted") for j in numbers
        ]
        amount = "confidence" if data.classes else "error" if data.outputs == 1 else "RMSE"

        def rows() -> Iterator[list[Any]]:
            for rank, size in enumerate(self.amounts[self.order].tolist()):
                yield [
                    self.name(rank),
                    self.origin,
                    *self._answers(rank),
                    size,
                    *self._inputs(rank),
                ]

        return Listing(["name", "set", *answers, amount, *self._input_names], rows())

    def _answers(self, rank: int) -> list[Any]:
        """The right one, and then the network's. An autoencoder's would repeat the inputs."""
        score, place, target = self.score, self.order[rank], self.score.data.target
        if target.reconstructs:
            return []
        given = score.predicted[place] if target.classes else score.outputs[place]
        return target.cells(score.split.y[self.index(rank)]) + target.cells(given)

    @property
    def _input_names(self) -> list[str]:
        input = self.score.data.input
        return [] if input.image_shape else input.header

    def _inputs(self, rank: int) -> list[Any]:
        """A number that the file lacks stays empty."""
        input, split, index = self.score.data.input, self.score.split, self.index(rank)
        if input.image_shape:
            return []
        row = split.stored[index]
        cells = input.cells(row if split.gaps is None else np.where(split.gaps[index], np.nan, row))
        return [cell if cell == cell else "" for cell in cells]


def _cell_text(cell: str | float) -> str:
    return (cell or "?") if isinstance(cell, str) else number_text(cell, 4)
