"""An experiment: its runs, grouped by their settings, as far as they have come."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Any, Generic, Literal, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from nnviz.data.dataset import Dataset


class Subject(Protocol):
    """What an experiment needs of the project of a run."""

    @property
    def data(self) -> Dataset: ...
    @property
    def loss_unit(self) -> Hashable: ...


P = TypeVar("P", bound=Subject)
Status = Literal["waiting", "running", "finished", "diverged"]
FIGURES = ("train_loss", "validation_loss", "validation_accuracy", "validation_rmse")


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Generic[P]):
    """Only one that has finished has figures."""

    settings: Mapping[str, Any]
    """The value of each thing that varies, as it was given."""
    seed: int
    fold: int
    status: Status = "waiting"
    train_loss: float | None = None
    validation_loss: float | None = None
    validation_accuracy: float | None = None
    validation_rmse: float | None = None
    project: P = field(repr=False)
    epochs: int = field(repr=False)
    """How many it is to take, unless a rule stops it sooner."""

    @property
    def is_over(self) -> bool:
        return self.status in ("finished", "diverged")


class Spread(NamedTuple):
    mean: float
    deviation: float | None
    """The sample's standard deviation, if there are two runs or more."""


@dataclass(frozen=True, eq=False)
class Group(Generic[P]):
    """The runs that differ only in their seed and their fold."""

    runs: tuple[Run[P], ...]

    @property
    def settings(self) -> Mapping[str, Any]:
        return self.runs[0].settings

    def count(self, status: Status) -> int:
        return sum(run.status == status for run in self.runs)

    @cached_property
    def spreads(self) -> dict[str, Spread]:
        """Of each figure, over the runs that have finished."""
        found = {}
        for name in FIGURES:
            if values := [v for run in self.runs if (v := getattr(run, name)) is not None]:
                with np.errstate(all="ignore"):
                    deviation = float(np.std(values, ddof=1)) if len(values) > 1 else None
                found[name] = Spread(float(np.mean(values)), deviation)
        return found

    @property
    def is_whole(self) -> bool:
        return self.count("finished") == len(self.runs)


@dataclass(frozen=True, eq=False)
class Experiment(Generic[P]):
    groups: tuple[Group[P], ...]

    @property
    def names(self) -> list[str]:
        """What varies."""
        return list(self.groups[0].settings)

    @cached_property
    def runs(self) -> list[Run[P]]:
        return [run for group in self.groups for run in group.runs]

    @cached_property
    def losses_compare(self) -> bool:
        """Each fold may scale the target in its own way, so long as all the groups share that."""
        return len({frozenset(run.project.loss_unit for run in g.runs) for g in self.groups}) == 1

    @cached_property
    def ranked_by(self) -> str | None:
        """The figure that decides. None if no figure has one unit in all the groups."""
        if self.losses_compare:
            return "validation_loss"
        targets = [group.runs[0].project.data.target for group in self.groups]
        if all(target.measure == "accuracy" for target in targets):
            return "validation_accuracy"
        is_one_target = len({(target.measure, target.name) for target in targets}) == 1
        return "validation_rmse" if is_one_target else None

    def rank(self, group: Group[P]) -> float:
        """The lower the better. Leaving out a run that failed would flatter its group."""
        if not (self.ranked_by and group.is_whole):
            return inf
        mean = group.spreads[self.ranked_by].mean
        return -mean if self.ranked_by == "validation_accuracy" else mean

    @cached_property
    def best(self) -> Group[P] | None:
        best = min(self.groups, key=self.rank)
        return best if self.rank(best) < inf else None

    def with_run(self, old: Run[P], new: Run[P]) -> Self:
        groups = (
            Group(tuple(new if run is old else run for run in group.runs))
            if group.settings is old.settings
            else group
            for group in self.groups
        )
        return replace(self, groups=tuple(groups))

    def cut_short(self) -> Self | None:
        """With just the groups whose runs are all over, if there are any."""
        groups = tuple(group for group in self.groups if all(run.is_over for run in group.runs))
        return replace(self, groups=groups) if groups else None
