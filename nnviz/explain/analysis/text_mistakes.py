"""The lines whose answer a network gets wrong, or else the texts that surprise it most."""

from typing import Self, cast

import numpy as np

from nnviz.data.dataset import Origin
from nnviz.data.inputs import Text
from nnviz.document.evaluation import Score
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.analysis.mistakes import Entry, Mistakes


class TextMistakes(Mistakes):
    """The `amounts` are the losses for each character."""

    @classmethod
    def of(cls, score: Score, origin: Origin, cell: tuple[int, int] | None = None) -> Self:
        places = np.arange(score.points)
        if cast(Text, score.data.input).has_answers:
            places = places[((score.predicted != score.actual) & (score.actual >= 0)).any(axis=1)]
        order = places[np.argsort(-score.errors[places], kind="stable")]
        return cls(score, origin, order, score.errors)

    def entry(self, rank: int) -> Entry:
        text, answer, loss = self._cells(rank)
        return Entry(self.name(rank), text, f"loss {loss:.2f}", answer and f"It answers {answer}")

    def listing(self) -> Listing:
        rows = ([self.name(rank), self.origin, *self._cells(rank)] for rank in range(len(self)))
        return Listing(["name", "set", "text", "answer up to its first mistake", "loss"], rows)

    def _cells(self, rank: int) -> tuple[str, str, float]:
        """After a wrong character it would write on from that one, so the answer ends there."""
        score, place, index = self.score, self.order[rank], self.index(rank)
        kind, y, answer = cast(Text, score.data.input), score.split.y[index], ""
        (text,) = kind.texts(score.split.stored[index][None], y[None])
        if kind.has_answers:
            given, wanted = score.predicted[place][y >= 0], y[y >= 0]
            tokens = given[: (given != wanted).argmax() + 1]
            answer = "".join(kind.symbols[token] for token in tokens) + ("…" if tokens[-1] else "")
        return text.replace("\n", "↵"), answer, float(self.amounts[place])
