"""Removing a layer, and moving one."""

from collections.abc import Sequence

import numpy as np

from nnviz.document.linear_maps import chain, fitted, straightened
from nnviz.document.project import Project
from nnviz.document.surgery.codes import stop_drawing
from nnviz.document.surgery.folding import fold_forward, lines_of
from nnviz.document.surgery.learned import (
    Learned,
    architecture_with,
    first_dense,
    fit_shortcuts,
    in_order,
    rebuilt,
)
from nnviz.document.surgery.samples import by_channel, by_row, measured, sample, up_to
from nnviz.document.surgery.skips import without_skip
from nnviz.document.surgery.spans import is_chained, is_source, remaining, reordered
from nnviz.document.surgery.text_layers import check_behind_embedding
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.kind import Maps
from nnviz.errors import InputError


def remove_layer(project: Project, layer: int) -> Project:
    """A neighbor takes over what a straight line can do of this one's work.

    Of a Sample layer, only the drawing goes.
    """
    _check_hidden(project, layer, "removed")
    old = project.architecture
    if layer in old.sampling:
        return stop_drawing(project, layer)
    order = remaining(old.layers, [layer])
    if old.layers[layer - 1].span:
        return without_skip(project, layer)
    if len(order) < old.depth - 1 or old.reads_sequences:
        return remove_layers(project, layer, layer)
    if old.layers[layer - 1].normalizes:
        return _without_normalization(project, layer, order)
    architecture = architecture_with(project, reordered(old.layers, order))

    def carry(learned: list[Learned]) -> Sequence[Learned]:
        if not isinstance(old.layers[layer - 1], Layer):
            return in_order(learned, old, architecture, order)
        last = old.reader(layer) - 1
        if not is_chained(old, layer) or any(each.W.size for each in learned[layer:last]):
            return _refitted(project, architecture, order, learned)
        z, a = sample(project, layer)
        W = straightened(z[-1], a[-1]).before(learned[last].W)
        learned[last] = Learned(chain(learned[layer - 1].W, W))
        return [learned[b - 1] for b in order]

    return rebuilt(project, architecture, carry, order)


def remove_layers(project: Project, first: int, last: int) -> Project:
    """A whole block. If a skip jumped over it, the others go on with what that skip carried."""
    for each in (first, last):
        _check_hidden(project, each, "removed")
    old = project.architecture
    order = remaining(old.layers, range(first, last + 1))
    new = architecture_with(project, reordered(old.layers, order))
    return rebuilt(project, new, lambda learned: _refitted(project, new, order, learned), order)


def move_layer(project: Project, layer: int, to: int) -> Project:
    """A dense layer that now follows another one is fitted to give the z that it gave before."""
    new, order = with_moved_layer(project, layer, to)
    if to == layer:
        return project
    return rebuilt(project, new, lambda learned: _refitted(project, new, order, learned), order)


def with_moved_layer(project: Project, layer: int, to: int) -> tuple[Architecture, list[int]]:
    """The outcome, and the old number of each of its layers. It takes no time."""
    for each in (layer, to):
        _check_hidden(project, each, "moved")
    old = project.architecture
    order = [b for b in range(1, old.depth + 1) if b != layer]
    order.insert(to - 1, layer)
    return architecture_with(project, reordered(old.layers, order)), order


def _check_hidden(project: Project, layer: int, verb: str) -> None:
    if not 0 < layer < project.architecture.depth:
        raise InputError(f"Only hidden layers can be {verb}, not the input or the output.")
    check_behind_embedding(project.architecture, layer)


def _without_normalization(project: Project, b: int, order: Sequence[int]) -> Project:
    """A layer before it that has no activation takes over all its work, its activation too."""
    old, layers = project.architecture, list(project.architecture.layers)
    activation, before = layers[b - 1].activation, layers[b - 2]
    goes_back = b > 1 and before.has_activation and before.activation == "identity"
    goes_back = goes_back and not (before.span or is_source(old, b - 1))
    if goes_back:
        layers[b - 2] = before.changed(activation=activation)
    layers = reordered(layers, order)

    def carry(learned: list[Learned]) -> Sequence[Learned]:
        own = learned.pop(b - 1)
        if old.layers[b - 1].is_linear and (goes_back or activation == "identity"):
            lines = lines_of(own)
        else:
            z, a = sample(project, b)
            ends = a[-2], z[-1] if goes_back else a[-1]
            lines = straightened(*(by_channel(each, old.output_shapes[b]) for each in ends))
        if goes_back:
            learned[b - 2] = Learned(lines.after(learned[b - 2].W), learned[b - 2].statistics)
        elif is_chained(old, b):
            fold_forward(learned, layers, b - 1, lines)
        return learned

    return rebuilt(project, architecture_with(project, layers), carry, order)


def _refitted(
    project: Project, new: Architecture, order: Sequence[int], learned: Sequence[Learned]
) -> list[Learned]:
    """Suit each layer to its new input, up to where the network gives its old z again."""
    old = project.architecture
    layers = in_order(learned, old, new, order)
    fit_shortcuts(layers, new, project.network.theta.dtype)
    before, now = _sources(old.layers, range(1, old.depth + 1)), _sources(new.layers, order)
    moved = [i for i, b in enumerate(order) if before.get(b) != now.get(b)]
    if not moved or _only_lacks_branches(old, order):
        return layers
    last = next(i for i in range(moved[-1], new.depth) if isinstance(new.layers[i], Layer))
    z, inputs = sample(project, max(order[: last + 1]))
    is_new = False
    for i in range(moved[0], last + 1):
        layer, shape, b = new.layers[i], new.output_shapes[i], order[i]
        if layers[i].is_lost:
            break
        is_new |= i in moved
        if is_new and layer.mixes and not layer.slides:
            # Maps hold far more values than a sample has points, so a fit would do worse.
            if not (isinstance(shape, Maps) and b == first_dense(old)):
                a, wanted = up_to(new, i, layers, inputs[0]), z[b - 1]
                a = by_row(project, a, shape)
                W, state = layers[i].W, layers[i].W[:0]
                if layer.looks_back:  # Its state's share of z stays as it is.
                    read = by_row(project, inputs[b - 1], old.output_shapes[b - 1])
                    wanted, state = read @ W[1 : -layer.units] + W[0], W[-layer.units :]
                elif layer.samples:  # It gives the μ and the log σ² that it gave.
                    wanted = inputs[b - 1] @ W[1:] + W[0]
                else:
                    wanted = by_row(project, wanted, old.output_shapes[b])
                layers[i] = Learned(np.vstack([fitted(a, wanted), state]))
            is_new = False
        elif is_new and layer.normalizes:
            a = up_to(new, i, layers, inputs[0])
            if layers[i].W.shape != new.shapes[i]:
                layers[i] = Learned(np.repeat([[0], [1]], shape[-1], axis=1).astype(a.dtype))
            layers[i] = measured(layer, shape, layers[i], a)
        if layers[i].W.shape != new.shapes[i]:
            break
    return layers


def _only_lacks_branches(old: Architecture, order: Sequence[int]) -> bool:
    """Whether all that is gone are skips without a projection, with what they jumped over."""
    gone = [(s, b) for s, b in old.skips if b not in order and not old.shortcuts[b].projects]
    return list(order) == [
        i for i in range(1, old.depth + 1) if not any(s < i <= b for s, b in gone)
    ]


def _sources(layers: Sequence[AnyLayer], numbers: Sequence[int]) -> dict[int, int]:
    """The layer that each one reads. Dropout doesn't count, as it changes nothing of f."""
    counting = [b for b, each in zip(numbers, layers, strict=True) if not each.drops]
    return dict(zip(counting, [0, *counting], strict=False))
