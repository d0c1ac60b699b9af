"""The objective over a plane of weights, with the path that training took."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from nnviz.data.dataset import Progress
from nnviz.document.project import Project
from nnviz.document.timeline import unchanged_in
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.budget import INSTANT, NOTICEABLE, check_affordable, points_within
from nnviz.engine.initializers import fixed_draws
from nnviz.engine.losses import Loss
from nnviz.engine.planes import Plane, axis_plane, principal_plane, random_plane
from nnviz.engine.propagation import Propagation
from nnviz.engine.trainer import Breathe
from nnviz.errors import InputError
from nnviz.explain.analysis.race import Race, race
from nnviz.explain.formulas.objective import quantity
from nnviz.explain.parts import Weight

PlaneChoice = Literal["principal", "random"] | tuple[Weight, Weight]
MOST_PATH_POINTS = 60
CEILING = 1e300
"""What an overflowing loss is shown as."""


class SummedLoss:
    """The sum of ℓ over some points, for any weights.

    Nothing is dropped. Batch normalization takes the statistics of those points, since the running
    ones fit only the weights that they were gathered with. The first layers are frozen and keep
    theirs, if they are given as `frozen`. Codes are drawn, with the same draws for all weights.
    """

    def __init__(
        self,
        architecture: Architecture,
        loss: Loss,
        y: Matrix,
        dtype: DTypeLike,
        frozen: Sequence[Matrix] = (),
    ) -> None:
        self._statistics = [*frozen, *architecture.starting_statistics[len(frozen) :]]
        self._architecture, self._total, self._y = architecture, loss.total, y
        self._run = Propagation(
            architecture, len(y), dtype, quick=True, calibrates=True, frozen=len(frozen)
        )

    def __call__(self, weights: Sequence[Matrix], x: Matrix) -> float:
        with np.errstate(all="ignore"):
            f = self._run.forward(weights, self._statistics, x, draws=fixed_draws())
            misfit = self._total(self._architecture, self._run.z[-1], f, self._y)
            return misfit + self._run.divergence


class SampledObjective:
    """L̂ plus any penalty as a function of θ. L̂ is over as many training points as is quick."""

    def __init__(self, project: Project, breathe: Breathe) -> None:
        self._architecture, self._breathe = project.architecture, breathe
        self._penalty = project.settings.penalty
        seconds = 4 * INSTANT if project.architecture.reads_pictures else INSTANT
        count = points_within(project.architecture, seconds, 1000, 64, 2 * NOTICEABLE)
        self.x, self.y = project.sample(count)
        self.points, self.count = len(self.x), project.loss.count(self.y)
        """The count is that of the terms in the mean: the points, or a text's scored characters."""
        # In float32, the losses around a run that has exploded would all overflow alike.
        dtype = np.float64 if max(project.network.sizes) > 100 else project.network.theta.dtype
        frozen = project.network.statistics[: project.settings.frozen]
        self._summed = SummedLoss(self._architecture, project.loss, self.y, dtype, frozen)

    def __call__(self, theta: Vector) -> float:
        self._breathe()
        weights = self._architecture.matrices(theta)
        loss = self._summed(weights, self.x)
        loss += self.count * self._penalty(self._architecture.penalized(weights))
        return loss / self.count if loss < CEILING else CEILING


def conditions(project: Project) -> str:
    """To follow a count of points: how the layers that train otherwise are measured."""
    free = project.architecture.layers[project.settings.frozen :]
    drops = any(layer.drops for layer in free)
    draws = " The Sample layer uses the same noise ε everywhere." * bool(
        project.architecture.sampling
    )
    if not any(layer.needs_whole_batch for layer in free):
        return " Dropout is off." * drops + draws
    return (
        " Batch normalization uses these points' mean and "
        f"variance{', and dropout is off' * drops}.{draws}"
    )


class Track(NamedTuple):
    """A racer's way over the plane."""

    path: Matrix
    projected_losses: Vector
    last_loss: float
    """The true one."""


@dataclass(frozen=True, eq=False)
class Landscape:
    """Each of its losses includes the penalty, if there is one."""

    project: Project
    choice: PlaneChoice
    plane: Plane
    points: int
    """How many training points each loss is the mean over."""
    epochs: Vector
    path: Matrix
    """The place in the plane of the weights at each of those epochs."""
    explained: float
    true_losses: Vector
    projected_losses: Vector
    """The loss where each point of the path is drawn, which is not quite where it was."""
    center: Vector
    reach: Vector
    """The plane is shown from center − reach to center + reach."""
    losses: Matrix
    """Row by row from the bottom."""
    tracks: Sequence[Track] = ()
    """Of a race, which is shown in place of the path."""

    @classmethod
    def of(
        cls,
        project: Project,
        choice: PlaneChoice,
        side: int,
        breathe: Breathe,
        report: Progress = lambda _: None,
        race: Race | None = None,
    ) -> Self:
        moments = _path(project)
        thetas = [moment.network.theta for moment in moments]
        racers = race.racers if race else []
        shown = [theta for racer in racers for theta in racer.thetas] or thetas
        plane = _plane(project, choice, [*shown, thetas[-1]] if race else thetas)
        breathe()
        places, explained = plane.project(shown)
        path = plane.project(thetas)[0] if race else places
        low, high = places.min(axis=0), places.max(axis=0)
        if not isinstance(choice, str):  # With 0 in view, a new start doesn't lose the valley.
            zero = [-each.among(project.network.weights) for each in choice]
            low, high = np.minimum(low, zero), np.maximum(high, zero)
        reach = np.full(2, 0.72 * (high - low).max())
        if choice == "random":
            reach = np.maximum(reach, np.linalg.norm(plane.origin.astype(np.float64)) or 1)
        elif choice != "principal":
            reach = np.maximum(reach, 3)
        loss = SampledObjective(project, breathe)
        total = 2 * len(path) + side**2
        pairs: list[tuple[float, float]] = []
        for theta, place in zip(thetas, path, strict=True):
            report(2 * len(pairs) / total)
            pairs.append((loss(theta), loss(plane.at(*place))))
        true, projected = np.transpose(pairs)
        epochs = np.array([moment.epoch for moment in moments])
        known = project, choice, plane, loss.points, epochs, path, explained, true, projected
        tracks = [_track(racer.thetas, plane, loss) for racer in racers]
        bare = cls(*known, (low + high) / 2, reach, np.empty(0), tracks)
        return bare.refined(side, breathe, lambda share: report(1 - (1 - share) * side**2 / total))

    def refined(self, side: int, breathe: Breathe, report: Progress = lambda _: None) -> Self:
        loss = SampledObjective(self.project, breathe)
        across, up = np.linspace(self.center - self.reach, self.center + self.reach, side).T
        losses: list[list[float]] = []
        with np.errstate(all="ignore"):
            for t in up:
                report(len(losses) / side)
                losses.append([loss(self.plane.at(s, t)) for s in across])
        return replace(self, losses=np.array(losses))

    @property
    def quantity(self) -> str:
        return quantity(self.project)

    @property
    def shift(self) -> Vector:
        """Added to a place in the plane, it gives what the axes show: two weights' values."""
        if isinstance(self.choice, str):
            return np.zeros(2)
        return np.array([each.among(self.project.network.weights) for each in self.choice])


def terrain(project: Project) -> object:
    """All that makes the objective the function of the weights that it is."""
    loss, penalty = project.loss, project.settings.penalty
    return (
        project.architecture,
        project.data,
        project.preprocessing,
        loss,
        penalty,
        project.settings.frozen,
    )


def race_from_start(project: Project, report: Progress) -> Race:
    """From where its path begins, and for as many updates."""
    check_affordable(project.architecture, "a race")
    start = _path(project)[0]
    steps = project.checkpoint.step - start.checkpoint.step
    return race(replace(start, settings=project.settings), steps, report)


def _track(thetas: Sequence[Vector], plane: Plane, loss: SampledObjective) -> Track:
    path = plane.project(thetas)[0]
    with np.errstate(all="ignore"):
        return Track(path, np.array([loss(plane.at(*at)) for at in path]), loss(thetas[-1]))


def _path(project: Project) -> list[Project]:
    """The moments since the objective last became another function of the weights."""
    moments = unchanged_in(project, terrain)
    count = min(len(moments), MOST_PATH_POINTS)
    return [moments[i] for i in np.linspace(0, len(moments) - 1, count).round().astype(int)]


def _plane(project: Project, choice: PlaneChoice, thetas: list[Vector]) -> Plane:
    if choice == "random":
        return random_plane(project.network, project.settings.seed, project.settings.frozen)
    if choice == "principal":
        if plane := principal_plane(thetas):
            return plane
        if project.checkpoint.step and len(thetas) == 1:
            raise InputError("The path to these weights was not saved. Press Play to train more.")
        raise InputError(
            "This network's weights haven't moved yet, so there is no path. Press Play to train."
        )
    return axis_plane(project.network, *((each.layer, each.cell) for each in choice))
