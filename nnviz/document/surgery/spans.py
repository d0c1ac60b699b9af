"""Skips keep their two ends while the layers around them come, go and move."""

from collections.abc import Collection, Sequence

from nnviz.engine.architecture import Architecture
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.context import Context
from nnviz.errors import InputError


def skips_of(layers: Sequence[AnyLayer]) -> list[tuple[int, int]]:
    """As `Architecture.skips`, for layers that aren't a network yet."""
    return [(b - 1 - layer.span, b) for b, layer in enumerate(layers, 1) if layer.span]


def reordered(layers: Sequence[AnyLayer], order: Sequence[int]) -> list[AnyLayer]:
    """The layers with these numbers. A skip from one that is gone starts at the one before that."""
    places, result = {b: i for i, b in enumerate([0, *order])}, [layers[b - 1] for b in order]
    for s, b in skips_of(layers):
        if b in places:
            span = places[b] - 1 - places[max(each for each in places if each <= s)]
            if span < 1:
                raise InputError(
                    f"The skip connection into layer {b} would have no layer left to jump over."
                )
            result[places[b] - 1] = layers[b - 1].changed(span=span)
    return result


def remaining(layers: Sequence[AnyLayer], gone: Collection[int]) -> list[int]:
    """The numbers of the other layers. A skip leaves with the last layer that it jumps over."""
    kept = {b for b in range(1, len(layers) + 1) if b not in gone}
    for s, b in skips_of(layers):
        if kept.isdisjoint(range(s + 1, b)):
            kept.discard(b)
    return sorted(kept)


def inserted(
    layers: Sequence[AnyLayer], position: int, new: Sequence[AnyLayer], before_skips: bool = False
) -> list[AnyLayer]:
    """The first new layer gets this number.

    Skips that start just before it jump over the new layers too, or else start at their last.
    """
    result = list(layers)
    for s, b in skips_of(layers):
        if s + before_skips < position <= b:
            result[b - 1] = layers[b - 1].changed(span=layers[b - 1].span + len(new))
    result[position - 1 : position - 1] = new
    return result


def is_source(architecture: Architecture, b: int) -> bool:
    return any(s == b for s, _ in architecture.skips)


def is_chained(architecture: Architecture, b: int) -> bool:
    """Whether a⁽ᵇ⁾ goes to the next layer that mixes and nowhere else, with nothing added."""
    reader = architecture.reader(b)
    return not any(b <= s < reader or b < end < reader for s, end in architecture.skips)


def sharing(architecture: Architecture, b: int) -> list[int]:
    """The layers that have the channels of layer b: those that pass them on, or are added to them.

    The input counts as layer 0.
    """
    shapes, groups = architecture.output_shapes, [0]
    for i, layer in enumerate(architecture.layers, 1):
        groups.append(i if layer.mixes or isinstance(layer, Context) else groups[-1])
        skip = architecture.shortcuts.get(i)
        if skip and not skip.projects and shapes[skip.source][-1] == shapes[i][-1]:
            groups = [groups[skip.source] if each == groups[i] else each for each in groups]
    return [i for i, group in enumerate(groups) if group == groups[b]]


def makers(architecture: Architecture, b: int) -> list[int]:
    """The layers whose neurons or filters are added up to the channels of layer b, or 0."""
    return [i for i in sharing(architecture, b) if not i or architecture.layers[i - 1].mixes]
