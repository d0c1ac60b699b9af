"""How one pixel of a convolution or a pooling layer comes about, number by number."""

from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple, Self

import numpy as np

from nnviz.document.kernels import kernel_of
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Flags, Matrix, Vector
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.pooling import MaxPool
from nnviz.engine.network import Network
from nnviz.errors import counted
from nnviz.explain.numbers import number_text
from nnviz.explain.parts import Channel, Neuron, Part, Weight, WeightMatrix, WholeLayer
from nnviz.explain.patches import Pixel, neuron_at, pixel_of
from nnviz.explain.probe import Reading

Spot = tuple[int, int]
"""A row and a column, from 0."""


class Entry(NamedTuple):
    """A line of the calculation."""

    label: str
    text: str
    weight: Weight | None = None


def sliding_layers(architecture: Architecture) -> list[int]:
    layers = enumerate(architecture.layers, 1)
    return [b for b, layer in layers if layer.slides]


def map_of(part: Part | None, architecture: Architecture) -> Channel | None:
    """The map of a sliding layer that a part belongs to. A whole layer stands for its first."""
    match part:
        case Neuron(b, i) if b in sliding_layers(architecture) and i:
            return Channel(b, pixel_of(architecture, part).channel + 1)
        case Channel(b, j) | Weight(b, _, j) if b in sliding_layers(architecture):
            return Channel(b, j)
        case WholeLayer(b) | WeightMatrix(b) if b in sliding_layers(architecture):
            return Channel(b, 1)
    return None


def channel_names(architecture: Architecture, b: int) -> list[str]:
    """Of the channels that layer b reads."""
    count = architecture.output_shapes[b - 1][2]
    if b == 1:
        return ["picture"] if count == 1 else ["red", "green", "blue"]
    return [f"map {i}" for i in range(1, count + 1)]


@dataclass(frozen=True, eq=False)
class CloseUp:
    network: Network
    map: Channel
    spot: Spot
    """Of the pixel in `result`."""
    channel: int
    """Which of the layer before is shown, from 0."""
    source: Matrix
    """That channel, with its padding."""
    kernel: Matrix | None
    """Its entries for that channel. Pooling has none."""
    shares: Vector
    """What each channel adds to z."""
    z: float
    result: Matrix

    @classmethod
    def of(
        cls,
        network: Network,
        reading: Reading,
        map_: Channel,
        spot: Spot | None = None,
        channel: int | None = None,
    ) -> Self:
        """By default of the strongest pixel, and of the channel that matters most to it."""
        architecture, b, j = network.architecture, map_.layer, map_.index - 1
        size, stride, padding, all_channels = architecture.layers[b - 1].window
        before, after = architecture.output_shapes[b - 1 : b + 1]
        z, a = (values.reshape(after)[..., j] for values in (reading.z[b - 1], reading.a[b]))
        maps = reading.a[b - 1].reshape(before)
        maps = np.pad(maps, [(padding, padding)] * 2 + [(0, 0)]) if padding else maps
        with np.errstate(all="ignore"):
            spot = spot or _strongest(z - (network.weights[b - 1][0, j] if all_channels else 0))
            if not all_channels:
                return cls(network, map_, spot, j, maps[..., j], None, np.empty(0), z[spot], a)
            kernel = kernel_of(network, b, j + 1)
            patch = maps[spot[0] * stride :, spot[1] * stride :][:size, :size]
            shares = np.multiply(patch, kernel, dtype=np.float64).sum(axis=(0, 1))
        c = int(np.abs(shares).argmax()) if channel is None else channel
        return cls(network, map_, spot, c, maps[..., c], kernel[..., c], shares, z[spot], a)

    @property
    def layer(self) -> AnyLayer:
        return self.network.architecture.layers[self.map.layer - 1]

    @property
    def corner(self) -> Spot:
        """Where the patch starts in `source`."""
        return self.spot[0] * self.layer.window.stride, self.spot[1] * self.layer.window.stride

    @property
    def patch(self) -> Matrix:
        (top, left), size = self.corner, self.layer.window.size
        return self.source[top : top + size, left : left + size]

    @property
    def winner(self) -> Spot | None:
        """The cell of the patch that max pooling keeps."""
        if not isinstance(self.layer, MaxPool):
            return None
        return divmod(int(self.patch.argmax()), self.layer.size)

    @property
    def padding(self) -> Flags:
        """Which cells of the patch lie outside the picture."""
        size, _, padding, _ = self.layer.window
        rows, columns = (
            [not padding <= i < side - padding for i in range(start, start + size)]
            for start, side in zip(self.corner, self.source.shape, strict=True)
        )
        return np.logical_or.outer(rows, columns)

    def spot_over(self, row: float, column: float) -> Spot:
        """The pixel whose patch is most nearly centered on a place in `source`."""
        size, stride, *_ = self.layer.window
        down, across = (
            min(max(round((place - size / 2) / stride), 0), side - 1)
            for place, side in zip((row, column), self.result.shape, strict=True)
        )
        return down, across

    def neuron_at(self, spot: Spot) -> Neuron:
        pixel = Pixel(*spot, self.map.index - 1)
        return neuron_at(self.network.architecture, self.map.layer, pixel)

    @property
    def weights(self) -> list[Weight]:
        """Those that are shown: the kernel's entries row by row, and then the bias."""
        if self.kernel is None:
            return []
        channels = len(self.shares)
        rows = [*range(1 + self.channel, 1 + self.kernel.size * channels, channels), 0]
        return [Weight(self.map.layer, row, self.map.index) for row in rows]

    def calculation(self) -> list[Entry]:
        a = float(self.result[self.spot])
        if self.kernel is not None:
            return self._weighted_sum(a)
        if self.winner:
            return [Entry("maximum", fixed_text(a, decimals_for(a)))]
        total = float(self.patch.sum(dtype=np.float64))
        decimals = decimals_for(total)
        return [
            Entry("sum", fixed_text(total, decimals)),
            Entry(f"÷ {self.patch.size} = mean", fixed_text(a, decimals)),
        ]

    def _weighted_sum(self, a: float) -> list[Entry]:
        """The last sum takes up the rounding, so that the lines add up as they are written."""
        weight, others = self.weights[-1], len(self.shares) - 1
        exact = float(self.shares[self.channel]), weight.among(self.network.weights), float(self.z)
        decimals = decimals_for(*exact)
        own, bias, z = (round(value, decimals) for value in exact)
        entries = [Entry("sum", fixed_text(own if others else z - bias, decimals))]
        if others:
            name = counted(others, "other")
            entries.append(Entry(f"+ {name}", fixed_text(z - bias - own, decimals)))
        entries.append(Entry("+ bias", fixed_text(bias, decimals), weight))
        entries.append(Entry("= z", fixed_text(z, decimals)))
        if self.layer.activation != "identity":
            h = self.network.architecture.activations[self.map.layer - 1]
            entries.append(Entry(f"{h.label}(z)", fixed_text(a, decimals)))
        return entries


def cell_texts(values: Matrix, digits: int) -> list[str]:
    """Row by row. Where all are small, the 0 before the point makes room for one more decimal."""
    flat, largest = values.ravel().tolist(), float(np.abs(values).max())
    if largest < 0.1:
        return [fixed_text(value, digits).replace("0.", ".") for value in flat]
    if not largest < 1e7:
        return [number_text(value, 1) for value in flat]
    decimals = decimals_for(largest, digits=digits)
    return [fixed_text(value, decimals) for value in flat]


def decimals_for(*values: float, digits: int = 4) -> int:
    """As many as leave the largest value with so many digits, a leading 0 included."""
    largest = max(map(abs, values))
    return max(digits - len(f"{largest:.0f}"), 0)


def fixed_text(value: float, decimals: int) -> str:
    if not isfinite(value) or abs(value) >= 1e5:
        return number_text(value, 2 if abs(value) >= 1e7 else 4)
    return number_text(round(value, decimals), 6)


def _strongest(sums: Matrix) -> Spot:
    """Where no sum is positive, the most negative one says more than a blank corner."""
    index = sums.argmax() if sums.max() > 1e-6 else sums.argmin()
    return divmod(int(index), len(sums[0]))
