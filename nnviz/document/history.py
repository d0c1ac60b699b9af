"""What a project remembers of its training: the loss curve, and moments to go back to."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from operator import attrgetter
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from nnviz.data.dataset import Dataset, Origin
from nnviz.engine.arrays import Flags, Indices, Matrix, Vector
from nnviz.engine.network import Network
from nnviz.errors import look_up

COLUMNS: tuple[Origin, ...] = "train", "test", "validation"
BEST_WEIGHTS = "Best weights"
MAX_POINTS = 2000
EVERY_EPOCH = 1000
"""A run of up to so many epochs keeps the figures of each one's end."""
MAX_MARKS = 200
MAX_WAYPOINTS = 240
WAYPOINT_BYTES = 64 * 2**20


class Mark(NamedTuple):
    """An edit that was made in the course of training."""

    epoch: float
    label: str


class Best(NamedTuple):
    """The end of the epoch that had the lowest validation loss."""

    epoch: float
    loss: float
    network: Network
    last: Network | None = None
    """Once the project has gone back to it: where training had come to, and would go on from."""


class EarlierRun(NamedTuple):
    """The curves of the run before a reset, and what they were measured on."""

    curves: "History[Any]"
    data: Dataset
    loss_unit: Hashable


class State(Protocol):
    """What a history needs of the earlier states of its project."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def epoch(self) -> float: ...
    @property
    def nbytes(self) -> int: ...


P = TypeVar("P", bound=State)


@dataclass(frozen=True, eq=False)
class History(Generic[P]):
    points: Matrix = field(default_factory=lambda: np.empty((0, 3)))
    """One row for each measurement: the epoch, and then the loss of each split that has a column.

    NaN stands for a loss that wasn't measured.
    """
    marks: tuple[Mark, ...] = ()
    best: Best | None = None
    """Since the last edit, while training is set to stop early."""
    waypoints: tuple[P, ...] = ()
    """Earlier states of the project, in order, each without a curve or waypoints of its own."""
    batches: Matrix = field(default_factory=lambda: np.empty((0, 2)))
    """For the updates that were watched: the epoch, and the loss of the batch. It isn't saved."""
    qualities: Matrix = field(default_factory=lambda: np.empty((0, len(COLUMNS))))
    """For each of the `points`, every split's accuracy or RMSE, or NaN."""
    divergences: Matrix = field(default_factory=lambda: np.empty((0, len(COLUMNS))))
    """Likewise, the part of each loss that is a Sample layer's divergence."""
    earlier: EarlierRun | None = None
    """It isn't saved."""

    def __post_init__(self) -> None:
        for name in ("qualities", "divergences"):
            if not len(getattr(self, name)):
                object.__setattr__(self, name, np.full((len(self.points), len(COLUMNS)), np.nan))

    @property
    def last_edit(self) -> float:
        """The epoch since which training has gone on undisturbed."""
        return self.marks[-1].epoch if self.marks else 0

    def column(self, origin: Origin, quality: bool = False) -> Vector:
        """For each of the `points`, this split's loss, or else its accuracy or RMSE."""
        j = look_up({name: j for j, name in enumerate(COLUMNS)}, origin, "split")
        return self.qualities[:, j] if quality else _widened(self.points, 2 + j)[:, 1 + j]

    def curve(self, origin: Origin, quality: bool = False) -> tuple[Vector, Vector]:
        """The epochs at which this split was measured, and its figures."""
        figures = self.column(origin, quality)
        known = ~np.isnan(figures)
        return self.points[known, 0], figures[known]

    def parts(self, origin: Origin) -> tuple[Vector, Vector, Vector]:
        """The epochs at which this split's loss had two parts, the misfit, and the divergence."""
        divergences = self.divergences[:, COLUMNS.index(origin)]
        misfits = self.column(origin) - divergences
        known = ~np.isnan(misfits)
        return self.points[known, 0], misfits[known], divergences[known]

    @property
    def epoch_ends(self) -> Indices:
        """The points that were measured as an epoch ended, before any edit that was made there."""
        epochs, first = np.unique(self.points[:, 0], return_index=True)
        return first.compress(epochs % 1 == 0)

    def with_only(self, rows: Indices | Flags | slice) -> Self:
        return replace(
            self,
            points=self.points[rows],
            qualities=self.qualities[rows],
            divergences=self.divergences[rows],
        )

    def curves_alone(self) -> "History[P]":
        return History(
            self.points, self.marks, qualities=self.qualities, divergences=self.divergences
        )

    def with_point(
        self,
        epoch: float,
        *losses: float,
        qualities: Sequence[float] = (),
        divergences: Sequence[float] = (),
    ) -> Self:
        point = [epoch, *losses]
        if len(self.points) and self.points[-1, :2].tolist() == point[:2]:
            return self
        points = np.vstack([_widened(self.points, len(point)), point])
        longer = replace(
            self,
            points=points,
            qualities=_with_row(self.qualities, qualities),
            divergences=_with_row(self.divergences, divergences),
        )
        if len(points) <= MAX_POINTS:
            return longer
        # Keeping the first point of each equal stretch of epochs thins the curve evenly.
        stretches = np.linspace(points[0, 0], epoch, MAX_POINTS // 4)
        kept = np.r_[stretches, np.arange(0, epoch, epochs_between_rows(epoch))]
        return longer.with_only(np.union1d(np.searchsorted(points[:, 0], kept), [len(points) - 1]))

    def with_mark(self, epoch: float, label: str) -> Self:
        mark = Mark(epoch, label)
        if not len(self.points) or self.marks[-1:] == (mark,):
            return self
        return replace(self, marks=(*self.marks[1 - MAX_MARKS :], mark), best=None)

    def with_waypoint(self, project: P) -> Self:
        """Past the budget, the waypoint whose neighbors are closest goes. The two ends stay."""
        kept = list(self.waypoints)
        if kept and kept[-1].epoch >= project.epoch:
            del kept[-1]
        kept.append(replace(project, history=History(best=self.best)))
        size = sum(map(attrgetter("nbytes"), kept))
        while len(kept) > 2 and (len(kept) > MAX_WAYPOINTS or size > WAYPOINT_BYTES):
            epochs = np.fromiter(map(attrgetter("epoch"), kept), float)
            size -= kept.pop(1 + int(np.argmin(epochs[2:] - epochs[:-2]))).nbytes
        return replace(self, waypoints=tuple(kept))


def epochs_between_rows(epoch: float) -> int:
    """A longer run keeps the end of every second epoch, then of every fourth, and so on."""
    return 1 << max(ceil(epoch / EVERY_EPOCH) - 1, 0).bit_length()


def _with_row(rows: Matrix, figures: Sequence[float]) -> Matrix:
    row = np.full(len(COLUMNS), np.nan)
    row[: len(figures)] = np.where(np.isfinite(figures), figures, np.nan)
    return np.vstack([rows, row])


def _widened(points: Matrix, columns: int) -> Matrix:
    if missing := max(columns - points.shape[1], 0):
        return np.hstack([points, np.full((len(points), missing), np.nan)])
    return points
