"""An embedding's vectors in a plane, where characters that are used alike come to lie close."""

from dataclasses import dataclass
from typing import Self
from unicodedata import normalize

import numpy as np

from nnviz.engine.arrays import Indices, Matrix
from nnviz.explain.analysis.components import Components, components_of

GROUPS = ("vowels", "other letters", "digits", "signs")


@dataclass(frozen=True, eq=False)
class EmbeddingPlane:
    W: Matrix
    points: Matrix
    """Each token's vector itself if that has two numbers, or else two principal components."""
    kept: float = 1.0
    """The share of the variance that lies in the plane."""
    components: Components | None = None

    @classmethod
    def of(cls, W: Matrix, before: Self | None = None) -> Self:
        """What was shown `before` keeps the picture from turning."""
        W = np.nan_to_num(W.astype(np.float64)).clip(-1e30, 1e30)
        if W.shape[1] <= 2:
            return cls(W, np.pad(W, [(0, 0), (0, 2 - W.shape[1])]))
        centered = W - W.mean(axis=0)
        start = before.components if before and before.W.shape == W.shape else None
        components = components_of(centered / (np.abs(centered).max() or 1), start, hurried=False)
        points, total = centered @ components.basis, np.square(centered).sum()
        return cls(W, points, float(np.square(points).sum() / total) if total else 1, components)

    @property
    def places(self) -> Matrix:
        """In the unit square, at one scale for both directions."""
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        return np.asarray(0.5 + (self.points - (low + high) / 2) / (1.14 * max(high - low) or 1))

    def nearest(self, token: int, count: int = 3) -> Indices:
        """By the whole vectors, and not only by what the plane shows of them."""
        order = np.argsort(np.square(self.W - self.W[token]).sum(axis=1), kind="stable")
        return np.asarray(order[order != token][:count])


def group_of(character: str) -> int:
    """Its place in `GROUPS`. Only the Latin vowels are known."""
    if character.isalpha():
        return 0 if normalize("NFD", character)[0].lower() in "aeiou" else 1
    return 2 if character.isdigit() else 3
