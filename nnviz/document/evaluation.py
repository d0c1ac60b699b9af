"""How well a network does on its data."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from math import isfinite
from statistics import fmean
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nnviz.data.dataset import Dataset, Origin, Progress
from nnviz.data.split import Split, as_values
from nnviz.data.targets import NextToken
from nnviz.document.class_figures import (
    ClassScore,
    Curves,
    class_scores,
    confusion_matrix,
    curves_of,
)
from nnviz.document.frozen_outputs import FrozenOutputs
from nnviz.document.history import History
from nnviz.document.project import Project
from nnviz.document.token_counts import commonest_accuracy, frequency_loss
from nnviz.engine.arrays import Indices, Matrix, Vector
from nnviz.engine.budget import chunks
from nnviz.engine.frozen import head_of
from nnviz.engine.initializers import fixed_draws
from nnviz.engine.network import Network
from nnviz.engine.propagation import Propagations
from nnviz.engine.sequences import cut_to_scored
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError

SAMPLE = 2000
"""While training runs, a larger split is measured on this many points, always the same ones."""
SAMPLED_POSITIONS, POSITIONS_AT_ONCE = 32_000, 2048


@dataclass(frozen=True)
class Score:
    loss: float
    accuracy: float | None
    """From 0 to 1: for classes, and for the next characters or the whole answers of a text."""
    rmse: float | None
    """For regression, in the target's units."""
    rows: Indices = field(repr=False, compare=False)
    """The points that were measured."""
    predicted: Indices = field(repr=False, compare=False)
    """For classes, the one that each of those points is given. For text, a token at each place."""
    outputs: Matrix = field(repr=False, compare=False)
    """f(x) for each of them, in the user's units. For pictures and text it has no columns."""
    errors: Vector = field(repr=False, compare=False)
    """For regression, the RMSE of each of them. For text, the loss of each."""
    data: Dataset = field(repr=False, compare=False)
    split: Split = field(repr=False, compare=False)
    """The part of the data that `rows` counts in."""
    baseline: float = field(repr=False, compare=False, kw_only=True)
    """The `quality` of always giving the data's `usual_answer`."""
    divergence: float | None = field(default=None, kw_only=True)
    """With a Sample layer, its part of the `loss`. The rest is measured with the code drawn."""
    bound: float | None = field(default=None, kw_only=True)
    """With a Sample layer, the negative evidence lower bound, in nats a point."""

    @property
    def points(self) -> int:
        return len(self.rows)

    @property
    def quality(self) -> float:
        """The accuracy or the RMSE, whichever it has."""
        return (self.rmse if self.accuracy is None else self.accuracy) or 0

    @property
    def actual(self) -> NDArray[Any]:
        """The right answer for each point: a class index, or a row of values."""
        y = self.split.y[self.rows]
        return y if self.rmse is None else as_values(y)

    @cached_property
    def baseline_loss(self) -> float | None:
        """For text, of giving each character its share of the training text as its probability."""
        return frequency_loss(self.data, self.actual) if self.data.input.is_text else None

    @property
    def baseline_accuracy(self) -> float | None:
        """Of always giving the commonest training class."""
        return None if self.accuracy is None else self.baseline

    @property
    def baseline_rmse(self) -> float | None:
        """Of always giving the mean of the training targets."""
        return None if self.rmse is None else self.baseline

    @cached_property
    def confusion(self) -> Indices:
        """For classes. Row i, column j counts the points of class i that are given class j."""
        return confusion_matrix(self.actual, self.predicted, len(self.data.classes))

    @property
    def classes(self) -> tuple[ClassScore, ...]:
        return class_scores(self.confusion, self.data.classes) if self.data.classes else ()

    @property
    def balanced_accuracy(self) -> float | None:
        """The mean recall of the classes that have points."""
        recalls = [each.recall for each in self.classes if each.points]
        return fmean(recalls) if recalls else None

    @cached_property
    def curves(self) -> Curves | None:
        """For two classes, if both have points."""
        return curves_of(self.actual, self.outputs[:, 0]) if len(self.data.classes) == 2 else None

    @property
    def auc(self) -> float | None:
        return self.curves.auc if self.curves else None

    def at_threshold(self, threshold: float) -> Self:
        """With the second of two classes given wherever the output is above this, and not ½."""
        if len(self.data.classes) != 2:
            return self
        predicted = (self.outputs[:, 0] > np.float64(threshold)).astype(int)
        return replace(self, predicted=predicted, accuracy=float(np.mean(predicted == self.actual)))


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

    def added_to(self, history: History[Project], epoch: float) -> History[Project]:
        scores = [score for score in (self.train, self.test, self.validation) if score]
        qualities = [score.quality for score in scores]
        divergences = [score.divergence for score in scores if score.divergence is not None]
        return history.with_point(epoch, *self.losses, qualities=qualities, divergences=divergences)

    @property
    def finite(self) -> bool:
        return all(map(isfinite, self.losses))


class Evaluator:
    """Scores networks that have the project's architecture and frozen layers, on its data."""

    def __init__(self, project: Project, breathe: Breathe = carry_on) -> None:
        self._project, self._breathe = project, breathe
        self._splits = splits = project.data.splits
        self._points = {split: project.prepared(split) for split in set(splits.values())}
        self.train = self._points[splits["train"]]
        self._frozen = FrozenOutputs(project)
        self._baselines: dict[tuple[Split, int], float] = {}
        self._head = head_of(project.architecture, project.settings.frozen)
        self._passes = Propagations(self._head, project.network.theta.dtype)
        self._whole_passes = Propagations(project.architecture, project.network.theta.dtype)

    def prepare(self, progress: Progress) -> Matrix | None:
        """Take all the points through the frozen layers, and return the training points' values."""
        self._frozen.compute(self._points, progress)
        if self._project.data.target.denoises:  # Each step has other inputs.
            return None
        return self._frozen.of(self._splits["train"])

    def scores(
        self,
        network: Network,
        *,
        sample: bool = False,
        meanwhile: Breathe | None = None,
        for_choosing: bool = False,
    ) -> Scores:
        """A choice gets all the validation points, even with `sample`."""
        sampled = sample and max(map(len, self._points)) > sample_size(self._project.data)
        whole = self._splits.get("validation") if for_choosing else None
        found = {
            split: self._score(network, split, sampled and split is not whole, meanwhile)
            for split in self._points
        }
        scores = {origin: found[split] for origin, split in self._splits.items()}
        return Scores(scores["train"], scores["test"], sampled, scores.get("validation"))

    def score(self, origin: Origin) -> Score:
        """Of the project's own network, on all the points of that split."""
        return self._score(self._project.network, self._splits[origin], False, None)

    @np.errstate(all="ignore")
    def _score(
        self, network: Network, split: Split, sampled: bool, meanwhile: Breathe | None
    ) -> Score:
        project, target = self._project, self._project.data.target
        n = min(len(split), sample_size(project.data)) if sampled else len(split)
        rows = sample_rows(len(split), n) if n < len(split) else np.arange(n)
        if isinstance(target, NextToken):
            return self._score_text(network, split, rows, meanwhile, target)
        in_units, loss, total = project.preprocessing.outputs, 0.0, 0.0
        draws = bool(network.architecture.sampling)
        predicted, errors = np.zeros(n, int), np.zeros(n)
        outputs = np.empty((n, 0 if target.image_shape else target.outputs))
        for part, z, f, y in self._forward(
            network, split, rows, 200 if meanwhile else n, meanwhile
        ):
            loss += 0 if draws else project.loss.total(self._head, z, f, y)
            answers, wanted = in_units(f), in_units(y)
            outputs[part] = answers[:, : outputs.shape[1]]
            tally, predicted[part] = target.tally(answers, wanted)
            if not target.classes:
                misses = answers - wanted
                errors[part] = np.sqrt(np.einsum("ij,ij->i", misses, misses) / target.outputs)
            total += tally
        figure = {target.measure: target.measured(total / n)}
        accuracy, rmse = figure.get("accuracy"), figure.get("rmse")
        points = rows, predicted, outputs, errors, project.data, split
        score = Score(loss / n, accuracy, rmse, *points, baseline=self._baseline(split, rows))
        return self._with_draws(score, network, meanwhile) if draws else score

    def _with_draws(self, score: Score, network: Network, meanwhile: Breathe | None) -> Score:
        """The answers come from μ, but the loss is the one that training lowers."""
        architecture, loss, n = network.architecture, self._project.loss, score.points
        draws, misfit, divergence = fixed_draws(), 0.0, 0.0
        for part in chunks(architecture, n, 200 if meanwhile else n):
            (meanwhile or self._breathe)()
            x, y = self._points[score.split].take(score.rows[part])
            run = self._whole_passes.fitting(x)
            f = run.forward(network.weights, network.statistics, x, draws=draws)
            misfit += loss.total(architecture, run.z[-1], f, y)
            divergence += run.divergence
        mean = (misfit + divergence) / n
        bound = mean + loss.normalizer * architecture.outputs
        return replace(score, loss=mean, divergence=divergence / n, bound=bound)

    def _score_text(
        self,
        network: Network,
        split: Split,
        rows: Indices,
        meanwhile: Breathe | None,
        target: NextToken,
    ) -> Score:
        """Lines of one length go together, so that hardly any padding is worked out."""
        project, n, wanted = self._project, len(rows), split.y[rows]
        is_scored, losses, right = wanted >= 0, np.zeros(n), 0.0
        likeliest = np.zeros_like(wanted)
        order = np.argsort(is_scored[:, ::-1].argmax(axis=1), kind="stable")
        at_once, terms = max(POSITIONS_AT_ONCE // target.length, 1), project.loss.terms
        for part, z, f, y in self._forward(network, split, rows[order], at_once, meanwhile):
            losses[order[part]] = terms(self._head, z, f, y).sum(axis=1)
            right += target.tally(f, y)[0]
            likeliest[order[part], : y.shape[1]] = target.answered(f)
        counts = is_scored.sum(axis=1)
        loss, accuracy = float(losses.sum() / counts.sum()), right / target.tallied(wanted)
        points = rows, likeliest, np.empty((n, 0)), losses / counts, project.data, split
        return Score(loss, accuracy, None, *points, baseline=self._baseline(split, rows))

    def _baseline(self, split: Split, rows: Indices) -> float:
        if (key := (split, len(rows))) not in self._baselines:
            self._baselines[key] = _baseline(self._project.data, split, rows, self._breathe)
        return self._baselines[key]

    def _forward(
        self, network: Network, split: Split, rows: Indices, most: int, meanwhile: Breathe | None
    ) -> Iterator[tuple[slice, Matrix, Matrix, Matrix]]:
        """For one part of the rows after the other: z⁽ᴮ⁾, f(x) and y."""
        points, base, breathe = self._points[split], self._frozen.base, meanwhile or self._breathe
        if len(rows) == len(points):
            self._frozen.compute([split], lambda share: breathe())
        known = self._frozen.of(split)
        for part in chunks(network.architecture if known is None else self._head, len(rows), most):
            breathe()
            if known is None:
                x, y = points.take(rows[part])
                x = base(x)
            else:
                x, y = known[rows[part]], points.targets(rows[part])
            if self._head.reads_sequences:
                x, y = cut_to_scored(x, y)
            run = self._passes.fitting(x)
            f = run.forward(network.weights[base.depth :], network.statistics[base.depth :], x)
            yield part, run.z[-1], f, y


def _baseline(data: Dataset, split: Split, rows: Indices, breathe: Breathe) -> float:
    if data.input.is_text:
        return commonest_accuracy(data, split.y[rows])
    target, total = data.target, 0.0
    usual = target.wanted(data.usual_answer[None])
    for start in range(0, len(rows), SAMPLE):
        breathe()
        some = split.y[rows[start : start + SAMPLE]]
        total += target.tally(usual, target.wanted(some if target.classes else as_values(some)))[0]
    return target.measured(total / len(rows))


def sample_size(data: Dataset) -> int:
    return min(SAMPLED_POSITIONS // data.inputs, SAMPLE) if data.input.is_text else SAMPLE


def is_estimated(project: Project, origin: Origin) -> bool:
    """Whether this split's loss curve is measured on a sample of its points."""
    return len(project.data.splits.get(origin, ())) > sample_size(project.data)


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
