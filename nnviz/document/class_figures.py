"""Figures of a classifier's answers. `actual` and `predicted` hold a class index for each point."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnviz.engine.arrays import Indices, Vector


@dataclass(frozen=True)
class ClassScore:
    """A share of no points counts as 0."""

    name: str
    points: int
    """How many points belong to the class."""
    precision: float
    """Of the points that are given this class, the share that belong to it."""
    recall: float
    """Of the points that belong to this class, the share that are given it."""
    f1: float


@dataclass(frozen=True, eq=False)
class Curves:
    """The ROC and precision-recall curves of the second of two classes.

    Entry i gives that class to each point whose output is at least `thresholds[i]`. Those fall,
    from ∞, where no point gets it and the precision counts as 1.
    """

    thresholds: Vector
    false_positive_rate: Vector
    recall: Vector
    """Also called the true positive rate."""
    precision: Vector

    @property
    def auc(self) -> float:
        """The area under the ROC curve."""
        return float(np.trapezoid(self.recall, self.false_positive_rate))

    def index_at(self, threshold: float) -> int:
        """The entry at which just the outputs above this threshold give the second class."""
        return int(np.count_nonzero(self.thresholds[1:] > threshold))


def confusion_matrix(actual: Indices, predicted: Indices, classes: int) -> Indices:
    """Row i, column j counts the points of class i that are given class j."""
    cells = actual.astype(np.int64) * classes + predicted
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def class_scores(confusion: Indices, names: Sequence[str]) -> tuple[ClassScore, ...]:
    right, points, given = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    return tuple(
        ClassScore(name, n, hits / max(m, 1), hits / max(n, 1), 2 * hits / max(n + m, 1))
        for name, hits, n, m in zip(
            names, right.tolist(), points.tolist(), given.tolist(), strict=True
        )
    )


def curves_of(actual: Indices, outputs: Vector) -> Curves | None:
    """There are none unless both classes have points and every output is finite."""
    if actual.all() or not actual.any() or not np.isfinite(outputs).all():
        return None
    values, places = np.unique(-outputs.astype(np.float64), return_inverse=True)
    given, right = np.bincount(places).cumsum(), np.bincount(places, actual).cumsum()
    wrong = given - right
    return Curves(
        thresholds=np.r_[np.inf, -values],
        false_positive_rate=np.r_[0, wrong / wrong[-1]],
        recall=np.r_[0, right / right[-1]],
        precision=np.r_[1, right / given],
    )
