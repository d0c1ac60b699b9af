"""Gradient descent, step by step. The trainer owns the only weights that ever change."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isfinite
from typing import Protocol

import numpy as np

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices, Matrix, Vector
from nnviz.engine.budget import chunk_size, chunks, largest_batch
from nnviz.engine.frozen import Base, head_of
from nnviz.engine.initializers import Purpose, Streams, random_stream
from nnviz.engine.layers.normalization import BATCH_OF_ONE
from nnviz.engine.losses import loss_for
from nnviz.engine.network import Network
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.engine.propagation import Propagations
from nnviz.engine.sequences import cut_to_scored
from nnviz.engine.settings import Settings
from nnviz.errors import InputError

Breathe = Callable[[], None]
"""Called between pieces of long work. It may wait, or raise to cancel the work."""


def carry_on() -> None:
    """The `Breathe` of work that shares its time with nothing."""


class Points(Protocol):
    """Data points, ready for the network."""

    is_sparse: bool
    """Whether a batch usually has many inputs that are 0 at all of its points."""
    reconstructs: bool
    """Whether each is a picture that is its own target, also once it is distorted."""
    class_weights: tuple[float, ...]
    """With `balance`, what the loss multiplies the points of each class by."""

    def __len__(self) -> int: ...

    def take(self, rows: Indices) -> tuple[Matrix, Matrix]:
        """Return those points' inputs, and their targets shaped like f(x), or as rows of tokens."""

    def in_step(self, rows: Indices, seed: int, step: int, start: int = 0) -> tuple[Matrix, Matrix]:
        """As a step trains on them, from this place in its batch: for diffusion, freshly noised."""

    def targets(self, rows: Indices) -> Matrix: ...

    def in_epoch(self, epoch: int) -> "Points":
        """As they are trained on in this epoch. Prose is cut at other places in each."""

    def distort(self, x: Matrix, random: np.random.Generator) -> Matrix:
        """Return random variations of these inputs."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """All that training needs in order to go on as if it had never stopped."""

    network: Network
    step: int = 0
    seen: int = 0
    """Points trained on so far. This fixes the epoch, and so the order of the next points."""
    moments: tuple[Vector, ...] = ()
    """The optimizer's vectors, laid out like `network.theta`; none before its first update."""
    updates: int = 0
    """How many updates those moments have been through."""
    borrowed: int = 0
    """How many of the first layers have never learned from these points, only from others."""

    @property
    def nbytes(self) -> int:
        return self.network.theta.nbytes * (1 + len(self.moments))


class Trainer:
    """Steps raise `FloatingPointError` once the numbers have stopped being finite."""

    def __init__(
        self,
        start: Checkpoint,
        settings: Settings,
        points: Points,
        breathe: Breathe = carry_on,
        frozen_outputs: Matrix | None = None,
    ) -> None:
        """`frozen_outputs` is what the network's `Base` gives for all the points, if known."""
        self.steps, self.seen, self._updates = start.step, start.seen, start.updates
        self._settings, self._points, self._breathe = settings, points, breathe
        self._first_points, self._epoch = points, 0
        self._borrowed, self._first_step = start.borrowed, start.step
        self._start, self._base = start.network, Base(start.network, settings.frozen)
        self._frozen_outputs = None if settings.augment else frozen_outputs
        self._architecture = architecture = head_of(start.network.architecture, settings.frozen)
        class_weights = points.class_weights if settings.balance else ()
        self._loss = loss_for(start.network.architecture, settings.loss, class_weights)
        self._penalty = settings.penalty or None
        self._optimizer = OPTIMIZERS[settings.optimizer]
        self._theta = _last(start.network.theta, architecture.parameters).copy()
        self._weights = architecture.matrices(self._theta)
        self._statistics = [each.copy() for each in start.network.statistics[self._base.depth :]]
        self._gradient = np.empty_like(self._theta)
        self._gradients = architecture.matrices(self._gradient)
        # Frozen layers inside a skip are in the pass, but their weights are not among these.
        free = sum(W.size for W in start.network.weights[settings.frozen :])
        self._free, self._free_gradient = _last(self._theta, free), _last(self._gradient, free)
        self._moments = [_last(moment, free).copy() for moment in start.moments] or [
            np.zeros_like(self._free) for _ in range(self._optimizer.moments)
        ]
        is_sparse = points.is_sparse and not self._base.depth
        self._passes = Propagations(architecture, self._theta.dtype, is_sparse, trains=True)
        is_whole = needs_whole_batch(start.network.architecture, settings)
        self._chunk_size = len(points) if is_whole else chunk_size(architecture)
        self._order = BatchOrder(len(points), settings, start.network.architecture)

    @np.errstate(all="ignore")
    def step(self, with_loss: bool = False) -> float:
        """Update the weights once. Returns the batch's loss before that if asked, and else 0."""
        rows, seen = self._order.batch(self.seen)
        if (epoch := self.seen // self._order.points) != self._epoch:
            self._epoch, is_fixed = epoch, self._frozen_outputs is not None
            self._points = self._first_points.in_epoch(0 if is_fixed else epoch)
        n = len(rows) if self._loss.tokens is None else self._scored(rows)
        total = self._differentiate(rows, n, with_loss)
        if not isfinite(self._gradient.item(-1)):  # An overflow anywhere soon reaches them all.
            raise FloatingPointError
        self._updates += 1
        if self._penalty is not None:
            self._penalty.add_slopes(self._architecture, self._weights, self._gradients)
        gamma = self._settings.rate_at(self.seen / self._order.points)
        self._optimizer.update(self._free, self._free_gradient, self._moments, gamma, self._updates)
        if self._updates % 128 == 0:
            # A moment without gradient decays into the subnormal floats, which are slow.
            for moment in self._moments:
                moment *= np.abs(moment) > 1e-30
        self.steps, self.seen = self.steps + 1, seen
        return total / n

    def checkpoint(self) -> Checkpoint:
        start, cut = self._start, self._base.depth
        weights = [*start.weights[:cut], *self._weights]
        try:
            network = Network(
                start.architecture, weights, [*start.statistics[:cut], *self._statistics]
            )
        except InputError:
            raise FloatingPointError from None
        # Only the squares can overflow without taking the weights along.
        if self._optimizer.divides and not isfinite(self._moments[-1].max()):
            raise FloatingPointError
        # The zeros of the frozen layers take no memory, as nothing is written there.
        moments = tuple(np.zeros(start.theta.shape, own.dtype) for own in self._moments)
        for whole, own in zip(moments, self._moments, strict=True):
            _last(whole, len(own))[:] = own
        borrowed = self._borrowed
        if self.steps > self._first_step:
            borrowed = min(borrowed, self._settings.frozen)
        return Checkpoint(network, self.steps, self.seen, moments, self._updates, borrowed)

    def _scored(self, rows: Indices) -> int:
        return max(self._loss.count(self._points.targets(rows)), 1)

    def _differentiate(self, rows: Indices, n: int, with_loss: bool) -> float:
        """Leave ∇L̂ of these points in the gradient buffer."""
        streams = Streams(self._settings.seed, self.steps, self._settings.frozen, self._base.depth)
        if len(rows) <= self._chunk_size:
            return self._backpropagate(self._batch(rows, 0), n, streams, with_loss)
        gradient, total = np.zeros_like(self._gradient), 0.0
        for part in chunks(self._architecture, len(rows)):
            total += self._backpropagate(self._batch(rows[part], part.start), n, streams, with_loss)
            gradient += self._gradient
        self._gradient[:] = gradient
        return total

    def _backpropagate(
        self, batch: tuple[Matrix, Matrix], n: int, streams: Streams, with_loss: bool
    ) -> float:
        x, y = batch
        if self._loss.tokens is not None:
            x, y = cut_to_scored(x, y)
            # NumPy then broadcasts along a column without copying. `step`'s errstate undoes it.
            np.setbufsize(256)
        run = self._passes.fitting(x)
        f = run.forward(self._weights, self._statistics, x, streams)
        z = run.z[-1]
        slope = self._loss.slope(self._architecture, z, f, y)
        run.backward(self._weights, slope, n, self._gradients)
        return self._loss.total(self._architecture, z, f, y) + run.divergence if with_loss else 0

    def _batch(self, rows: Indices, start: int) -> tuple[Matrix, Matrix]:
        """What the layers after the `Base` read of these points, and their targets."""
        self._breathe()
        if self._frozen_outputs is not None:
            return self._frozen_outputs[rows], self._points.targets(rows)
        x, y = self._points.in_step(rows, self._settings.seed, self.steps, start)
        if self._settings.augment:
            random = random_stream(self._settings.seed, Purpose.AUGMENT, self.steps, rows[0])
            x = self._points.distort(x, random)
            y = x if self._points.reconstructs else y
        return self._base(x, self._breathe), y


def _last(vector: Vector, count: int) -> Vector:
    return vector[len(vector) - count :]


class BatchOrder:
    """Which points each step takes. It depends on the seed and the position alone."""

    def __init__(self, points: int, settings: Settings, architecture: Architecture) -> None:
        self.points, self._seed = points, settings.seed
        self._size = min(settings.batch_size or points, points)
        self._no_singles = needs_whole_batch(architecture, settings)
        self._epoch = -1
        self._rows: Indices = np.arange(points)

    def batch(self, seen: int) -> tuple[Indices, int]:
        """Return the rows that come after `seen` points, and the new count. Epochs don't mix."""
        epoch, start = divmod(seen, self.points)
        if self._size == self.points:
            return self._rows, (epoch + 1) * self.points
        if epoch != self._epoch:
            self._rows = random_stream(self._seed, Purpose.SHUFFLE, epoch).permutation(self.points)
            self._epoch = epoch
        end = start + self._size
        if self._no_singles:  # A point that would be alone in the epoch's last batch joins others.
            start, end = min(start, self.points - 2), end + (end == self.points - 1)
        return self._rows[start:end], epoch * self.points + min(end, self.points)


def needs_whole_batch(architecture: Architecture, settings: Settings) -> bool:
    """Frozen batch normalization takes each point by itself."""
    return any(layer.needs_whole_batch for layer in architecture.layers[settings.frozen :])


def check_batches(architecture: Architecture, settings: Settings, points: int) -> None:
    """Refuse a batch size at which this network can't train on so many points."""
    if not needs_whole_batch(architecture, settings):
        return
    size = min(settings.batch_size or points, points)
    most = largest_batch(head_of(architecture, settings.frozen))
    if size == 1:
        advice = "Choose a batch size of 2 or more" if points > 1 else "Add a second point"
        raise InputError(f"{BATCH_OF_ONE} {advice}.")
    if size > most:
        raise InputError(
            f"Batch normalization holds a whole batch in memory, and {size:,} points are too many "
            f"for this network. Choose a batch size of at most {most:,}."
        )
