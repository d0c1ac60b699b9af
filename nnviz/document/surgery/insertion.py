"""A new layer, which passes its input on as unchanged as it can."""

import numpy as np

from nnviz.document.linear_maps import Lines, passage, straightened
from nnviz.document.project import Project
from nnviz.document.surgery.codes import draw_code
from nnviz.document.surgery.folding import fold_forward, next_weighted, normalizing, statistics_of
from nnviz.document.surgery.learned import (
    Learned,
    first,
    first_dense,
    in_order,
    order_with,
    rebuilt,
)
from nnviz.document.surgery.new_layers import takes_activation, with_new_layer
from nnviz.document.surgery.samples import by_channel, by_row, sample, through
from nnviz.document.surgery.skips import silent
from nnviz.document.surgery.spans import is_chained
from nnviz.document.surgery.text_layers import text_start
from nnviz.document.surgery.widths import regroup
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.sample import Sample

Layers = list[Learned]


def insert_layer(project: Project, position: int, kind: str = Layer.name) -> Project:
    """Make a new layer number `position`, with settings that suit that place.

    Sample takes the place of the layer that has this number.
    """
    if kind == Sample.name:
        return draw_code(project, position)
    new = with_new_layer(project, position, kind)
    layer = new.layers[position - 1]
    start = _normalization if layer.normalizes else _without_weights
    if new.reads_sequences and not layer.normalizes:
        start = text_start
    elif layer.mixes:
        start = _convolution if layer.slides else _dense
        start = start if is_chained(new, position) else _copy
    elif layer.span:
        start = _skip
    order = order_with(project, new, position)
    return rebuilt(project, new, lambda learned: start(learned, project, new, position), order)


def _without_weights(learned: Layers, project: Project, new: Architecture, b: int) -> Layers:
    return in_order(learned, project.architecture, new, order_with(project, new, b))


def _skip(learned: Layers, project: Project, new: Architecture, b: int) -> Layers:
    return [*learned[: b - 1], silent(project, new, b), *learned[b - 1 :]]


def _copy(learned: Layers, project: Project, new: Architecture, b: int) -> Layers:
    """It gives each value back by itself, as it must if a skip takes them further."""
    own, channels = silent(project, new, b), new.output_shapes[b][-1]
    if new.output_shapes[b] == project.architecture.output_shapes[b - 1]:
        own.W[_middle(new, b, channels)] = np.eye(channels)
    else:
        own = own.lost()
    return [*learned[: b - 1], own, *learned[b - 1 :]]


def _middle(new: Architecture, b: int, channels: int) -> range:
    """The rows of W⁽ᵇ⁾ that read the pixel in the middle of a patch."""
    start = 1 + new.layers[b - 1].window.size ** 2 // 2 * channels
    return range(start, start + channels)


def _normalization(learned: Layers, project: Project, new: Architecture, b: int) -> Layers:
    """Its scale and shift undo the normalizing, as far as a straight line can."""
    z, a = sample(project, b - 1)
    layer, shape = new.layers[b - 1], new.output_shapes[b]
    values = (z if takes_activation(new.layers, b, layer) else a)[-1][: len(project.data.train)]
    ones = np.ones(shape[-1], values.dtype)
    if layer.is_linear:
        start = normalizing(statistics_of(by_channel(values, shape)), Lines(ones, 0 * ones))
    else:
        plain = Learned(np.array([0 * ones, ones]))
        u = through(layer.changed(activation="identity"), shape, plain, values)
        rows = (by_channel(by_row(project, each, shape), shape) for each in (u, values))
        slope, shift = straightened(*rows)
        start = Learned(np.array([shift, slope]))
    learned.insert(b - 1, start)
    return learned


def _passage(learned: Layers, new: Architecture, b: int, values: Matrix) -> tuple[Lines, Lines]:
    """Into and out of the new layer b, which is not among the `learned` yet."""
    if not new.layers[next_weighted(learned, b - 1) + 1].is_linear:
        # Normalizing each point undoes a line by itself, if that is the same for all channels.
        values = np.repeat([[values.min()], [values.max()]], values.shape[1], axis=1)
    return passage(values, new.activations[b - 1])


def _dense(learned: Layers, project: Project, new: Architecture, b: int) -> Layers:
    """It copies its input, or if that is too wide, the z of the next dense layer."""
    old, h, width = project.architecture, new.activations[b - 1], new.widths[b]
    last = old.reader(b - 1)
    between = [i for i in range(b - 1, last - 1) if learned[i].W.size]
    if width == old.widths[b - 1]:
        for i in between:  # What normalized a channel now has a neuron for each of its pixels.
            learned[i] = learned[i].picked(np.arange(width) % learned[i].W.shape[1], 1)
        into, out_of = _passage(learned, new, b, sample(project, b - 1)[1][-1])
        learned.insert(b - 1, Learned(into.matrix()))
        fold_forward(learned, new.layers, b, out_of)
    elif between or last in old.sampling:
        learned.insert(b - 1, Learned().lost())
    else:
        into, out_of = passage(sample(project, last)[0][-1], h)
        learned.insert(b - 1, Learned(into.after(learned[last - 1].W)))
        learned[last] = Learned(out_of.matrix())
        regroup(learned, project, new, new, b, first(width, of=old.widths[last]), old.widths[last])
    return learned


def _convolution(learned: Layers, project: Project, new: Architecture, b: int) -> Layers:
    """Its first filters each copy a channel, if the layer that reads them can then stay."""
    before, last = new.output_shapes[b - 1], new.reader(b)
    shape, channels, filters = new.output_shapes[b], before[2], new.shapes[b - 1][1]
    if filters < channels or (last == first_dense(new) and shape[:2] != before[:2]):
        learned.insert(b - 1, Learned().lost())
        return learned
    into, out_of = _passage(learned, new, b, by_channel(sample(project, b - 1)[1][-1], before))
    W = np.zeros((new.shapes[b - 1][0], channels), into.slope.dtype)
    W[[0, *_middle(new, b, channels)]] = into.matrix()
    learned.insert(b - 1, Learned(W))
    fold_forward(learned, new.layers, b, out_of)
    regroup(learned, project, new, new, b, first(filters, of=channels), channels)
    return learned
