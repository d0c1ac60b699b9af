"""How well a network does on its data."""

from dataclasses import dataclass, field
from functools import lru_cache
from math import isfinite

import numpy as np

from nnviz.data.dataset import Origin
from nnviz.document.project import Project
from nnviz.engine.arrays import Indices
from nnviz.engine.budget import chunks
from nnviz.engine.losses import LOSSES
from nnviz.engine.network import Network
from nnviz.engine.propagation import Propagations
from nnviz.engine.trainer import Breathe, Points, carry_on
from nnviz.errors import InputError

SAMPLE = 2000
"""While training runs, a larger split is measured on this many points, always the same ones."""


@dataclass(frozen=True)
class Score:
    loss: float
    accuracy: float | None
    """For classes, from 0 to 1."""
    rmse: float | None
    """For regression, in the target's units."""
    rows: Indices = field(repr=False, compare=False)
    """The points that were measured."""
    predicted: Indices = field(repr=False, compare=False)
    """For classes, the one that each of those points is given."""

    @property
    def points(self) -> int:
        return len(self.rows)

    @property
    def quality(self) -> float:
        """The accuracy or the RMSE, whichever it has."""
        return (self.rmse if self.accuracy is None else self.accuracy) or 0


@dataclass(frozen=True)
class Scores:
    train: Score
    test: Score
    sampled: bool = False
    validation: Score | None = None

    def of(self, origin: Origin) -> Score:
        score: Score = getattr(self, origin)
        return score

    @property
    def losses(self) -> list[float]:
        """In the order of a history's columns."""
        return [score.loss for score in (self.train, self.test, self.validation) if score]

    @property
    def finite(self) -> bool:
        return all(map(isfinite, self.losses))


class Evaluator:
    """Scores networks that have the project's architecture, on the project's data."""

    def __init__(self, project: Project, breathe: Breathe = carry_on) -> None:
        self._project, self._breathe = project, breathe
        self._splits = splits = project.data.splits
        self._points = {split: project.prepared(split) for split in set(splits.values())}
        self.train = self._points[splits["train"]]
        self._passes = Propagations(project.architecture, project.network.theta.dtype)

    def scores(
        self,
        network: Network,
        *,
        sample: bool = False,
        meanwhile: Breathe | None = None,
        for_choosing: bool = False,
    ) -> Scores:
        """A choice gets all the validation points, even with `sample`."""
        sampled = sample and max(map(len, self._points)) > SAMPLE
        whole = self._splits.get("validation") if for_choosing else None
        found = {
            split: self._score(network, points, sampled and split is not whole, meanwhile)
            for split, points in self._points.items()
        }
        scores = {origin: found[split] for origin, split in self._splits.items()}
        return Scores(scores["train"], scores["test"], sampled, scores.get("validation"))

    def score(self, origin: Origin) -> Score:
        """Of the project's own network, on all the points of that split."""
        return self._score(self._project.network, self._points[self._splits[origin]], False, None)

    @np.errstate(all="ignore")
    def _score(
        self, network: Network, points: Points, sampled: bool, meanwhile: Breathe | None
    ) -> Score:
        project, architecture = self._project, network.architecture
        n = min(len(points), SAMPLE) if sampled else len(points)
        rows = sample_rows(len(points), n) if n < len(points) else np.arange(n)
        target, in_units = project.data.target, project.preprocessing.outputs
        loss = total = 0.0
        predicted = np.zeros(n, int)
        for part in chunks(architecture, n, 200 if meanwhile else n):
            (meanwhile or self._breathe)()
            x, y = points.take(rows[part])
            run = self._passes[len(x)]
            f = run.forward(network.weights, network.statistics, x)
            loss += LOSSES[project.settings.loss].total(architecture, run.z[-1], f, y)
            tally, predicted[part] = target.tally(in_units(f), in_units(y))
            total += tally
        figure = {target.measure: target.measured(total / n)}
        return Score(loss / n, figure.get("accuracy"), figure.get("rmse"), rows, predicted)


def is_estimated(project: Project, origin: Origin) -> bool:
    """Whether this split's loss curve is measured on a sample of its points."""
    return len(project.data.splits.get(origin, ())) > SAMPLE


@lru_cache(4)
def sample_rows(points: int, count: int) -> Indices:
    # At regular steps, a sample of MNIST would take just one of its two groups of writers.
    return np.sort(np.random.default_rng(0).choice(points, count, replace=False))


def check_has_data(project: Project) -> None:
    if project.data.is_stand_in:
        raise InputError(
            f"{project.data.name} was imported without data. Give it a table, a folder of "
            "pictures or a data set first."
        )


def evaluate(project: Project) -> Scores:
    """Score a project on all the points of each split."""
    check_has_data(project)
    return Evaluator(project).scores(project.network)
