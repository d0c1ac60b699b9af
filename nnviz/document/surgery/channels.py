"""In a network for text, a vector gains or loses channels, and all that reads it follows."""

from collections.abc import Mapping, Sequence
from math import lcm, sqrt

import numpy as np

from nnviz.document.layer_text import transformer_block
from nnviz.document.project import Project
from nnviz.document.surgery.learned import NEW, Learned, first, fresh
from nnviz.document.surgery.spans import makers, sharing
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.attention import Attention
from nnviz.engine.layers.context import Context
from nnviz.engine.layers.dense import MAX_WIDTH
from nnviz.errors import InputError


def width_step(architecture: Architecture, b: int) -> int:
    """The width of layer b must be a multiple of this, so that all heads get an equal share."""
    layers = (architecture.layers[i - 1] for i in sharing(architecture, b) if i)
    return lcm(*(layer.heads for layer in layers if isinstance(layer, Attention)))


def widened(architecture: Architecture, b: int, width: int) -> list[AnyLayer]:
    """All that is added to layer b gets its width, and Transformer blocks keep their form."""
    if width % (step := width_step(architecture, b)):
        below = max(width // step, 1) * step
        raise InputError(
            f"The heads of attention share this width equally, so it must be a multiple of {step}, "
            f"such as {below} or {below + step}."
        )
    layers, old = list(architecture.layers), architecture.output_shapes[b][-1]
    for i in filter(None, sharing(architecture, b)):
        layer = architecture.layers[i - 1]
        if layer.mixes:
            layers[i - 1] = layer.with_units(width)
        elif isinstance(layer, Attention) and 4 * max(old, width) <= MAX_WIDTH:
            block = slice(i - 2, i + 5)
            if list(architecture.layers[block]) == transformer_block(old, layer.heads):
                layers[block] = transformer_block(width, layer.heads)
    return layers


def slots(size: int, old: int, width: int) -> Indices:
    """The channels of a context that changes its size. The newest vectors stay at the end."""
    order = np.arange((old - size) * width, old * width)
    return np.where(order < 0, NEW, order)


def followed(
    project: Project,
    learned: Sequence[Learned],
    new: Architecture,
    changes: Mapping[int, tuple[Indices, int]],
) -> list[Learned]:
    """`changes` has, for a layer, which of its old channels it now gives, and how many it had.

    New channels change nothing until they have learned: what reads them gets weights of 0.
    Layer normalization reads all channels, though, so before it they hold the mean of the others.
    They are then 0 behind it, and what reads them there gets the random weights instead.
    """
    layers, shapes, is_zero = list(learned), new.output_shapes, False
    orders: list[tuple[Indices, int] | None] = [None]
    for b, layer in enumerate(new.layers, 1):
        own, reads, drawn = layers[b - 1], orders[-1], fresh(project, new, b).W
        gives = changes.get(b, None if layer.mixes else reads)
        if isinstance(layer, Context) and reads and b not in changes:
            gives = _repeated(reads[0], layer.size, reads[1]), layer.size * reads[1]
        orders.append(gives)
        is_level = _is_level(new, b, changes)
        if layer.span:
            if own.W.size and new.shortcuts[b].projects:
                source = orders[new.shortcuts[b].source]
                own = own.picked(_rows(source[0]), 0) if source else own
                own = own.picked(gives[0], 1) if gives else own
        elif isinstance(layer, Attention):
            if reads:
                own = _attention(own, layer.heads, *reads, drawn, is_zero, is_level)
        elif layer.mixes:
            if layer.has_biases and (reads or gives):
                order, count = reads or (np.arange(shapes[b - 1][-1]), shapes[b - 1][-1])
                state = gives[0] if gives else np.arange(layer.units)
                state = np.where(state == NEW, NEW, count + state)[: len(drawn) - 1 - len(order)]
                own = own.picked(_rows(np.r_[order, state]), 0)
                rows = 1 + np.flatnonzero((order == NEW) & is_zero)
                own = _columns(own, gives, drawn, is_level)
                own.W[rows] = drawn[rows]
            else:
                own = _columns(own, gives, drawn, is_level)
        elif gives and own.W.size:
            own = _columns(own, gives, drawn, is_level and not layer.normalizes)
            if layer.normalizes and is_level and (kept := gives[0] != NEW).sum() == gives[1]:
                own.W[1, kept] *= sqrt(kept.mean())  # The same squares are spread over more.
        layers[b - 1] = own
        is_blank = layer.normalizes and is_level and layer.activation == "identity"
        is_zero = is_blank or (is_zero and layer.drops)
    return layers


def _is_level(new: Architecture, b: int, changes: Mapping[int, object]) -> bool:
    """Whether layer b shares normalized channels whose mean its makers can give."""
    made, shared = makers(new, b), (new.layers[i - 1] for i in sharing(new, b) if i)
    are_linear = all(i in changes and new.layers[i - 1].activation == "identity" for i in made)
    return bool(made) and are_linear and any(layer.normalizes for layer in shared)


def _rows(order: Indices) -> Indices:
    """Those of a W that read these channels, behind the biases."""
    return np.insert(np.where(order == NEW, NEW, 1 + order), 0, 0)


def _repeated(order: Indices, times: int, stride: int) -> Indices:
    return np.where(order == NEW, NEW, order + stride * np.arange(times)[:, None]).ravel()


def _columns(
    own: Learned, gives: tuple[Indices, int] | None, drawn: np.ndarray, is_level: bool
) -> Learned:
    if not gives:
        return own
    added, mean = gives[0] == NEW, own.W.mean(axis=1, keepdims=True)
    own = own.picked(gives[0], 1)
    own.W[:, added] = mean if is_level else drawn[:, added]
    return own


def _attention(
    own: Learned,
    heads: int,
    order: Indices,
    old: int,
    drawn: np.ndarray,
    is_zero: bool,
    is_level: bool,
) -> Learned:
    """Each head keeps its first columns. New keys are 0, so the scores stay as they were."""
    width = len(order)
    inner = _repeated(first(width // heads, of=old // heads), heads, old // heads)
    front = own.picked(_repeated(inner, 3, old), 1).picked(_rows(order), 0)
    back = own.picked(3 * old + np.arange(old), 1).picked(_rows(inner), 0)
    back = _columns(back, (order, old), 0 * drawn[:, :width], is_level)
    queries, _, values = np.split(front.W, 3, axis=1)
    queries *= sqrt(width / old)  # The scores are divided by the root of a head's width.
    queries[:, inner == NEW] = drawn[:, :width][:, inner == NEW]
    values[:, inner == NEW] = drawn[:, 2 * width : 3 * width][:, inner == NEW]
    rows = 1 + np.flatnonzero((order == NEW) & is_zero)
    front.W[rows] = drawn[rows, : 3 * width]
    moments = tuple(map(np.hstack, zip(front.moments, back.moments, strict=True)))
    return own._replace(W=np.hstack([front.W, back.W]), moments=moments)
