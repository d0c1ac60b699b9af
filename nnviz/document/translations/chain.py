"""Layers in the making. Scales and shifts between them go into their neighbors' weights.

In place of each tensor the import carries a layout: an array of that shape, whose entries are the
places of its values in nnviz's flat row. Reshaping and transposing then act on the layout alone.
"""

from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.data.scaling import Scaling
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices, Matrix, Vector
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.add import Add
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.dropout import Dropout
from nnviz.engine.layers.kind import Flat, Maps, Shape
from nnviz.engine.layers.normalization import EPSILON, BatchNorm
from nnviz.engine.layers.pooling import MaxPool
from nnviz.engine.network import Network
from nnviz.errors import InputError

Array = NDArray[Any]
NO_PADDING = np.zeros(4, int)
BYTES_REACH = 4
"""A mean plus a deviation: about 1 for pixels that are scaled already, and 100 for bytes."""


@dataclass
class _Link:
    layer: AnyLayer
    W: Matrix = field(default_factory=lambda: np.empty((0, 0)))
    statistics: Matrix = field(default_factory=lambda: np.empty((0, 0)))


@dataclass
class Fork:
    """An a⁽ˢ⁾ that a skip will read."""

    layer: int
    shape: Shape
    layout: Array


class Chain:
    """All values are in nnviz's order: by row, column and channel."""

    def __init__(self, shape: Shape, batch: int) -> None:
        self.batch, self.padding = batch, NO_PADDING
        """The points in a layout, and the zeros that wait for a convolution."""
        self.inputs = self.shape = self._first = shape
        self.links: list[_Link] = []
        self.softmax, self.degree, self.notes = False, 1, list[str]()
        self.input_scaling: Scaling | None = None
        self.target_scaling: Scaling | None = None
        self._pending: tuple[Vector, Vector] | None = None
        self._forks: list[Fork] = []
        self.takes_bytes: bool | None = None
        """Whether its first step is made for values from 0 to 255. None before that step."""

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def is_at_input(self) -> bool:
        return all(link.layer.drops for link in self.links)

    def row(self, layout: Array) -> Array:
        """The first point's part. The other points are views, and reshaping would copy them."""
        first = layout[0] if layout.ndim and len(layout) == self.batch else layout.flat[: self.size]
        return np.asarray(first.reshape(self.size))

    def flat_layout(self, leading: tuple[int, ...]) -> Array:
        return np.broadcast_to(np.arange(self.size), (*leading, self.size))

    def maps_layout(self) -> Array:
        maps = np.arange(self.size).reshape(self.shape).transpose(2, 0, 1)
        return np.broadcast_to(maps, (self.batch, *maps.shape))

    def reorder_input(self, shape: Shape, order: Indices) -> None:
        self.inputs = self.shape = self._first = shape
        for fork in self._forks:
            fork.shape, fork.layout = shape, np.argsort(order)[fork.layout]
        if self._pending:
            self._pending = self._pending[0][order], self._pending[1][order]

    def scale(self, factor: Vector, shift: Vector) -> None:
        old_factor, old_shift = self._pending or (1, 0)
        self._pending = old_factor * factor, old_shift * factor + shift
        if (self._pending[0] == 1).all():  # A bias. Anything more may turn out to scale the target.
            self._fold_back()

    def judge_input(self, mean: Any = 0, deviation: Any = 1) -> None:
        """By the values that the first step standardizes: what is pending, or else these."""
        if self.takes_bytes is not None:
            return
        if self._pending:
            factor, shift = (each[self._pending[0] != 0] for each in self._pending)
            mean, deviation = shift / factor, 1 / factor
        reach = np.abs(mean) + np.abs(deviation)  # A scaler leaves the blank pixels as they are.
        self.takes_bytes = bool(np.mean(reach > BYTES_REACH) > 1 / 4)

    def expand(self, degree: int, features: int) -> None:
        self.settle()
        self.degree, self.shape = degree, Flat((features,))

    def dense(self, weights: Matrix, bias: Vector) -> None:
        self.settle()
        if pending := self._take():
            weights, bias = pending[0][:, None] * weights, bias + pending[1] @ weights
        self._add(Layer(len(bias), "identity"), np.vstack([bias, weights]))

    def convolution(self, kernels: Matrix, bias: Vector, stride: int, padding: int) -> None:
        """`kernels` go by row, column, channel and filter."""
        self.settle()
        both = self._pending and self.by_channel(*self._pending)
        if both and not (padding and both[1].any()):  # The padding's zeros would not be shifted.
            self._pending, bias = None, bias + np.einsum("ijcf,c->f", kernels, both[1])
            kernels = kernels * both[0][:, None]
        layer = Conv(len(bias), len(kernels), "identity", stride, padding)
        self.append(layer, np.vstack([bias, kernels.reshape(-1, len(bias))]))

    def normalization(self, rows: Matrix, epsilon: float) -> None:
        """`rows` are the scale, the shift, the mean and the variance of each value."""
        scale, shift, mean, variance = rows
        factor = scale / np.sqrt(variance + epsilon)
        self.judge_input(mean, np.sqrt(variance))
        self.settle()
        if self._pending or not self.by_channel(*rows):
            self.scale(factor, shift - mean * factor)
            return
        variance = variance + max(epsilon - EPSILON, 0)
        own = np.array([shift, factor * np.sqrt(variance + EPSILON), mean, variance])
        self._add(BatchNorm(), own[:2, : self.shape[-1]], own[2:, : self.shape[-1]])

    def activate(self, name: str) -> None:
        """It goes back past the layers whose order with it doesn't matter."""
        self.settle()
        passed = (Dropout, MaxPool) if ACTIVATIONS[name].is_monotone else (Dropout,)
        link = next((k for k in reversed(self._open) if not isinstance(k.layer, passed)), None)
        layer = link and link.layer
        is_free = layer and layer.has_activation and layer.activation == "identity"
        if self._pending or not (link and is_free):
            link = self._carrier()
        link.layer = link.layer.changed(activation=name)

    def append(self, layer: AnyLayer, *weights: Matrix) -> None:
        if not layer.drops:
            self.settle()
            if self._pending:
                self._carrier()
        self._add(layer, *weights)

    def fork(self, layout: Array) -> Fork:
        """The present values stay as they are, so no later step goes into the layers so far."""
        self.settle()
        if self._pending:
            self._carrier()
        self._forks.append(Fork(len(self.links), self.shape, layout))
        return self._forks[-1]

    def join(self, fork: Fork, W: Matrix) -> None:
        self.settle()
        if self._pending:
            self._carrier()
        self._add(Add(len(self.links) - fork.layer), W)

    def reorder_neurons(self, order: Indices) -> bool:
        """Neuron j becomes what neuron `order[j]` was, if the last layer allows for that."""
        self.settle()
        if self._pending or not (self._open and isinstance(self.links[-1].layer, Layer)):
            return False
        self.links[-1].W = self.links[-1].W[:, order]
        return True

    def recast_dense(self, layout: Array, layer: AnyLayer) -> bool:
        """Give the W of the last layer to this one, if that is dense and has no activation."""
        is_plain = self._open and self.links[-1].layer == Layer(self.size, "identity")
        if not (is_plain and self.reorder_neurons(self.row(layout))):
            return False
        self.links[-1].layer = layer
        self.shape = self.architecture.output_shapes[-1]
        return True

    def projection(self) -> tuple[Matrix, int] | None:
        """A shortcut's layers as one W and its stride, unless they do more than project."""
        if self._pending:
            self._carrier()
        W: Matrix = np.empty((0, 0))
        stride = 1
        for link in self.links:
            own, (size, step, padding, _) = link.W, link.layer.window
            if size > 1 or padding:
                return None
            if link.statistics.size:
                factor = own[1] / np.sqrt(link.statistics[1] + EPSILON)
                own = np.vstack([own[0] - link.statistics[0] * factor, np.diag(factor)])
            if W.size and len(own) != 1 + W.shape[1]:
                return None
            W = np.vstack([W[0] @ own[1:] + own[0], W[1:] @ own[1:]]) if W.size else own
            stride *= step
        return W, stride

    @property
    def architecture(self) -> Architecture:
        return Architecture(self._first, [link.layer for link in self.links])

    @property
    def _open(self) -> list[_Link]:
        """The layers that may still take in what follows them."""
        return self.links[self._forks[-1].layer :] if self._forks else self.links

    def network(self, order: Indices, dtype: type) -> Network:
        """Output j is value `order[j]`. A project's last layer is dense, so one may be added."""
        while self.links and self.links[-1].layer.drops:
            del self.links[-1]
        if self.softmax or not self.input_scaling:
            self._fold_back()
        last = self.links[-1] if self.links else None
        is_fit = last and not (
            self.softmax and (self._pending or last.layer.activation != "identity")
        )
        if last and is_fit and isinstance(last.layer, Layer) and (order == np.sort(order)).all():
            if pending := self._take():
                self.target_scaling = Scaling(pending[1], pending[0])
        else:
            Layer(self.size, "identity")  # Refuses too many, before their square is set aside.
            self.dense(np.eye(self.size, dtype=np.float32)[:, order], np.zeros(self.size))
            self.notes.append("A dense layer that changes nothing was added, to give the outputs.")
        layers = [link.layer for link in self.links]
        is_list = layers[0].mixes and layers[0].takes_list
        inputs = prod(self._first) if is_list else self._first
        return Network(
            Architecture(inputs, layers, self.softmax),
            [link.W.astype(dtype) for link in self.links],
            [link.statistics for link in self.links],
        )

    def _add(self, layer: AnyLayer, *matrices: Matrix) -> None:
        self._first = self._first if self.links else self.shape
        self.shape = layer.output_shape(self.shape)
        self.links.append(_Link(layer, *matrices))
        _ = self.architecture  # Refuses too much at once.

    def _take(self) -> tuple[Vector, Vector] | None:
        pending, self._pending = self._pending, None
        return pending

    def by_channel(self, *vectors: Vector) -> tuple[Vector, ...]:
        """Empty unless each is the same at every pixel."""
        rows = [each.reshape(-1, self.shape[-1]) for each in vectors]
        return tuple(each[0] for each in rows) if all((r == r[0]).all() for r in rows) else ()

    def _fold_back(self) -> None:
        last = self._open[-1] if self._open else None
        is_linear = last and last.W.size and last.layer.activation == "identity"
        # A skip's W is only its shortcut's, and a Sample layer's also gives the code's spread.
        is_linear = is_linear and not (last and (last.layer.span or last.layer.samples))
        if last and is_linear and self._pending and (both := self.by_channel(*self._pending)):
            if (both[0] != 1).any():
                last.W *= both[0]
            last.W[0] += both[1]
            self._pending = None

    def settle(self) -> None:
        """What comes before the first layer of a table's network is its scaling."""
        self.judge_input()
        self._fold_back()
        is_first = self.is_at_input and not self._forks
        if is_first and self._pending and isinstance(self.inputs, Flat):
            factor, shift = self._pending
            if factor.all():
                self._pending, self.input_scaling = None, Scaling(-shift / factor, 1 / factor)

    def _carrier(self) -> _Link:
        """A layer that applies what is pending, and nothing else."""
        factor, shift = self._take() or (np.ones(self.size), np.zeros(self.size))
        if not (both := self.by_channel(shift, factor)):
            raise InputError("It scales each pixel of a map by a number of its own.")
        if self.is_at_input and isinstance(self.shape, Maps) and self.shape[-1] <= 3:
            self._add(Conv(self.shape[-1], 1, "identity"), np.vstack([both[0], np.diag(both[1])]))
        else:
            statistics = np.repeat([[0], [1 - EPSILON]], self.shape[-1], axis=1)
            self._add(BatchNorm(), np.array(both), statistics)
        self.notes.append(
            f"Layer {len(self.links)} was added, for an operation between the model's layers."
        )
        return self.links[-1]
