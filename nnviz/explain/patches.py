"""Where a neuron stands in its layer's picture, and which pixels before it it depends on."""

from typing import NamedTuple

import numpy as np

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices
from nnviz.engine.layers.kind import Maps
from nnviz.explain.parts import Neuron, is_dense


class Pixel(NamedTuple):
    """All three count from 0."""

    row: int
    column: int
    channel: int


class Patch(NamedTuple):
    """A block of pixels. Rows and columns outside the picture stand for its padding."""

    layer: int
    rows: range
    columns: range
    channels: range

    def inside(self, architecture: Architecture) -> "Patch":
        height, width, _ = architecture.output_shapes[self.layer]
        rows = range(max(self.rows.start, 0), min(self.rows.stop, height))
        columns = range(max(self.columns.start, 0), min(self.columns.stop, width))
        return self._replace(rows=rows, columns=columns)


def has_maps(architecture: Architecture, b: int) -> bool:
    return isinstance(architecture.output_shapes[b], Maps)


def kernel_shape(architecture: Architecture, b: int) -> tuple[int, int, int] | None:
    """The rows, columns and channels of a layer's kernels, if it has any."""
    window = architecture.layers[b - 1].window
    if not window.all_channels:
        return None
    return window.size, window.size, architecture.output_shapes[b - 1][2]


def pixel_of(architecture: Architecture, neuron: Neuron) -> Pixel:
    shape = architecture.output_shapes[neuron.layer]
    return Pixel(*map(int, np.unravel_index(neuron.index - 1, shape)))


def neuron_at(architecture: Architecture, b: int, pixel: Pixel) -> Neuron:
    return Neuron(b, 1 + int(np.ravel_multi_index(pixel, architecture.output_shapes[b])))


def patches(architecture: Architecture, neuron: Neuron) -> list[Patch]:
    """What a pixel depends on in each layer up to its own, by b.

    The last but one is the patch that it reads, and the first is its receptive field.
    """
    found = [Patch(neuron.layer, *(range(i, i + 1) for i in pixel_of(architecture, neuron)))]
    for b in range(neuron.layer, 0, -1):
        size, stride, padding, all_channels = architecture.layers[b - 1].window
        known = found[-1].inside(architecture)
        rows, columns = (
            range(span[0] * stride - padding, span[-1] * stride - padding + size) if span else span
            for span in (known.rows, known.columns)
        )
        channels = range(architecture.output_shapes[b - 1][2]) if all_channels else known.channels
        found.append(Patch(b - 1, rows, columns, channels))
    return found[::-1]


def reads(architecture: Architecture, neuron: Neuron) -> Indices:
    """The neurons of the layer before that it reads, in the order of its weights. 0 is padding."""
    b = neuron.layer
    if is_dense(architecture, b):
        return np.arange(1, architecture.widths[b - 1] + 1)
    if not has_maps(architecture, b):
        return np.array([neuron.index])
    height, width, depth = architecture.output_shapes[b - 1]
    rows, columns, channels = np.ix_(*patches(architecture, neuron)[-2][1:])
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    return np.where(inside, 1 + (rows * width + columns) * depth + channels, 0).ravel()


def readers(architecture: Architecture, neuron: Neuron) -> Indices:
    """The neurons of the next layer that read it. A pixel at an edge may have none."""
    b = neuron.layer + 1
    if is_dense(architecture, b):
        return np.arange(1, architecture.widths[b] + 1)
    if not has_maps(architecture, b):
        return np.array([neuron.index])
    size, stride, padding, all_channels = architecture.layers[b - 1].window
    pixel, shape = pixel_of(architecture, neuron), architecture.output_shapes[b]
    rows, columns = (
        [i for i in range(side) if 0 <= place + padding - i * stride < size]
        for place, side in zip(pixel[:2], shape, strict=False)
    )
    channels = range(shape[2]) if all_channels else [pixel.channel]
    return 1 + np.ravel(np.ravel_multi_index(np.ix_(rows, columns, channels), shape))
