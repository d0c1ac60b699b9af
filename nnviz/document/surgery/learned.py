"""What each layer has learned, and the project that is put together from such layers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from nnviz.data.numerals import rate_text
from nnviz.document.defaults import defaults_for
from nnviz.document.history import History
from nnviz.document.project import Project, inputs_for, suitable_losses
from nnviz.document.starting_weights import drawn, is_as_drawn
from nnviz.document.surgery.spans import makers
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices, Matrix, Vector
from nnviz.engine.initializers import INITIALIZATIONS, Purpose, random_stream
from nnviz.engine.layers import AnyLayer
from nnviz.engine.network import Network
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.engine.trainer import Checkpoint, check_batches
from nnviz.errors import listing

NOTHING = np.empty((0, 0))
NEW = -1
"""In a list of old rows or columns, the place of one that is added."""


class Learned(NamedTuple):
    W: Matrix = NOTHING
    statistics: Matrix = NOTHING
    moments: tuple[Matrix, ...] = ()
    """Laid out like W. Without any, the layer starts at rest."""
    is_lost: bool = False
    """Whether it has no meaning any more. Then neither has any later layer."""
    squares: int | None = None
    """Which of the moments holds squared gradients."""

    def lost(self) -> "Learned":
        return self._replace(is_lost=True)

    def picked(self, order: Indices, axis: int) -> "Learned":
        """These rows or columns, each with its moments. New ones hold 0."""

        def pick(matrix: Matrix, axis: int, filler: Any = 0) -> Matrix:
            result = matrix.take(order, axis)
            result.swapaxes(0, axis)[order == NEW] = filler
            return result

        # A step is divided by the squares, so at 0 there the new weights would take huge ones.
        moments = [
            pick(m, axis, m.mean() if i == self.squares else 0) for i, m in enumerate(self.moments)
        ]
        statistics = pick(self.statistics, 1, (0, 1)) if self.statistics.size else NOTHING
        return self._replace(W=pick(self.W, axis), statistics=statistics, moments=tuple(moments))


def first(count: int, of: int) -> Indices:
    """The first so many of the old neurons, and new ones where those run out."""
    return np.where(np.arange(count) < of, np.arange(count), NEW)


def learned_by(project: Project) -> list[Learned]:
    network = project.network
    moments = [project.architecture.matrices(each) for each in project.checkpoint.moments]
    layers = zip(network.weights, network.statistics, *moments, strict=True)
    squares = _squares(project)
    return [Learned(W, statistics, tuple(own), squares=squares) for W, statistics, *own in layers]


def _squares(project: Project) -> int | None:
    optimizer = OPTIMIZERS[project.settings.optimizer]
    return optimizer.moments - 1 if optimizer.divides else None


def architecture_with(project: Project, layers: Sequence[AnyLayer]) -> Architecture:
    """It raises the reason if these layers can't stand in this project, and takes no time."""
    inputs = inputs_for(project.data, project.preprocessing.degree, layers)
    architecture = Architecture(inputs, layers, project.architecture.softmax)
    frozen = project.settings.frozen
    frozen = max(frozen + len(layers) - project.architecture.depth, 0) if frozen else 0
    check_batches(architecture, replace(project.settings, frozen=frozen), len(project.data.train))
    return architecture


def rebuilt(
    project: Project,
    architecture: Architecture,
    carry: Callable[[list[Learned]], Sequence[Learned]] = list,
    order: Sequence[int] | None = None,
    **changes: Any,
) -> Project:
    """Put in another network, with a loss that suits it.

    `carry` turns what the old layers have learned into what the new ones keep. It is called only
    if there is something worth keeping. If layers come, go or move, `order` has the old number of
    each new one, or 0.
    """
    checkpoint, note, frozen = None, "", _followed(project.settings.frozen, order)
    if not is_as_drawn(project.checkpoint, project.settings):
        with np.errstate(all="ignore"):
            layers = list(carry(learned_by(project)))
        remarks = fit_shortcuts(layers, architecture, project.network.theta.dtype)
        kept = _count_kept(layers, architecture)
        frozen = min(frozen, kept)  # Layers that start afresh have to learn.
        if any(layer.W.size for layer in layers[:kept]):
            checkpoint = _carried(project, architecture, layers[:kept])
            borrowed = min(_followed(checkpoint.borrowed, order), kept)
            checkpoint = replace(checkpoint, borrowed=borrowed)
        note = _note(layers, kept, starts_over=checkpoint is None) or remarks
    if checkpoint is None:
        checkpoint = drawn(
            architecture, replace(project.settings, frozen=frozen), project.network.theta.dtype
        )
        changes["history"] = History()
    data, loss = changes.get("data", project.data), project.settings.loss
    losses = suitable_losses(architecture, data)
    gained = set(losses) - set(project.losses)
    if loss not in losses:
        loss = "squared"
    elif "cross_entropy" in gained and (data.classes or architecture.softmax):
        loss = "cross_entropy"
    rate = _learning_rate(project, architecture, frozen)
    if rate != project.settings.learning_rate:
        change = f"The learning rate is now {rate_text(rate)}, which suits these layers."
        note = f"{note} {change}".strip()
    settings = replace(project.settings, loss=loss, learning_rate=rate, frozen=frozen)
    return replace(project, checkpoint=checkpoint, settings=settings, **changes).noting(note)


def _followed(count: int, order: Sequence[int] | None) -> int:
    """How many layers the first `count` have become."""
    if order is None:
        return count
    run = takewhile(lambda b: b <= count, order)
    return max((i for i, b in enumerate(run, 1) if b), default=0)


def order_with(project: Project, new: Architecture, b: int) -> list[int]:
    """The `order` of a network whose new layers start at layer b."""
    depth = project.architecture.depth
    return [*range(1, b), *[0] * (new.depth - depth), *range(b, depth + 1)]


def in_order(
    learned: Sequence[Learned], old: Architecture, new: Architecture, order: Sequence[int]
) -> list[Learned]:
    """`order` has the old number of each new layer, or 0 for a new one without weights.

    A kernel fits a picture of any size, but only the channels that it was trained on. The first
    dense layer needs the size too.
    """
    layers, dense = [learned[b - 1] if b else Learned() for b in order], first_dense(new)
    for b in (b for b in new.mixing if b <= dense):
        was = first_dense(old) if b == dense else order[b - 1]
        has_channels = {(0, *order)[i] for i in makers(new, b - 1)} & {*makers(old, was - 1)}
        if not has_channels or (b == dense and new.widths[b - 1] != old.widths[was - 1]):
            layers[b - 1] = layers[b - 1].lost()
    return layers


def fresh(project: Project, architecture: Architecture, b: int) -> Learned:
    """Starting weights for layer b, in a network whose other layers have learned already."""
    settings = project.settings
    random = random_stream(settings.seed, Purpose.EDIT, project.checkpoint.step, b)
    W = architecture.starting_weights(b, random, INITIALIZATIONS[settings.initialization])
    return Learned(W.astype(project.network.theta.dtype), architecture.starting_statistics[b - 1])


def first_dense(architecture: Architecture) -> int:
    return next(b for b in architecture.mixing if not architecture.layers[b - 1].slides)


def named(numbers: Sequence[int]) -> str:
    return f"{'Layers' if len(numbers) > 1 else 'Layer'} {listing(map(str, numbers), 'and')}"


def _learning_rate(project: Project, architecture: Architecture, frozen: int) -> float:
    """One that is still the default becomes the default of the new layers."""
    rate, optimizer = project.settings.learning_rate, project.settings.optimizer
    suited = defaults_for(project.data, architecture.layers, frozen).learning_rates[optimizer]
    return suited if rate == project.defaults.learning_rates[optimizer] else rate


def fit_shortcuts(layers: list[Learned], architecture: Architecture, dtype: DTypeLike) -> str:
    """A skip that comes to need a projection passes on the channels that it can."""
    remark = ""
    for b, shortcut in architecture.shortcuts.items():
        if layers[b - 1].W.shape != shortcut.weight_shape and not layers[b - 1].is_lost:
            layers[b - 1] = Learned(np.eye(*shortcut.weight_shape, -1, dtype))
            what = "differ in shape now, so it has new" if shortcut.projects else ""
            what = what or "have the same shape now, so it has lost its"
            remark = f"The two ends of the skip connection into layer {b} {what} weights."
    return remark


def _count_kept(layers: Sequence[Learned], architecture: Architecture) -> int:
    pairs = enumerate(zip(layers, architecture.shapes, strict=True))
    lost = (i for i, (layer, shape) in pairs if layer.is_lost or layer.W.shape != shape)
    return next(lost, len(layers))


def _note(layers: Sequence[Learned], kept: int, starts_over: bool) -> str:
    # Biases start at 0, so a layer without any has had no training since it was drawn.
    lost = [b for b, layer in enumerate(layers, 1) if b > kept and layer.W[:1].any()]
    if not lost:
        return ""
    what = "is reset, because its" if len(lost) == 1 else "are reset, because their"
    rest = "Training restarts" if starts_over else "Earlier layers keep their weights"
    return f"{named(lost)} {what} input has changed. {rest}."


def _carried(project: Project, architecture: Architecture, kept: Sequence[Learned]) -> Checkpoint:
    """The layers that follow those that are kept get starting weights."""
    old, later = project.checkpoint, range(len(kept) + 1, architecture.depth + 1)
    layers = [*kept, *(fresh(project, architecture, b) for b in later)]
    weights, statistics = [each.W for each in layers], [each.statistics for each in layers]
    network = Network(architecture, weights, statistics)
    updates = old.updates if old.moments else 0
    moments = (
        _moment(i, each, layers, len(kept), i == _squares(project))
        for i, each in enumerate(old.moments)
    )
    return replace(old, network=network, moments=tuple(moments), updates=updates)


def _moment(i: int, old: Vector, layers: Sequence[Learned], kept: int, is_squares: bool) -> Vector:
    """A matrix that is unchanged keeps its moments, and a new one starts at rest.

    Adam takes its largest steps when it starts afresh, enough to undo what was learned. The
    network's largest square makes a matrix that carries something over begin with small
    ones. A matrix that was just drawn has all to learn, and gets the mean.
    """
    careful, usual = (old.max(), old.mean()) if is_squares else np.zeros(2, old.dtype)
    parts = [
        layer.moments[i].ravel()
        if layer.moments
        else np.broadcast_to(careful if b <= kept else usual, layer.W.size)
        for b, layer in enumerate(layers, 1)
    ]
    return np.concatenate(parts)
