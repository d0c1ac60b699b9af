"""The forward and the backward pass. Training, prediction and `trace` all run this code."""

from collections.abc import Sequence
from functools import partial
from math import prod

import numpy as np
from numpy.typing import DTypeLike

from nnviz.engine.activations import softmax
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Flags, Matrix
from nnviz.engine.budget import goes_by_picture
from nnviz.engine.initializers import Streams
from nnviz.engine.layers.add import AddPass
from nnviz.engine.layers.attention import AttentionPass, Heads
from nnviz.engine.layers.by_picture import FoldedPass
from nnviz.engine.layers.kind import Pass
from nnviz.engine.layers.normalization import BatchNorm
from nnviz.engine.layers.sample import Cloud, SamplePass
from nnviz.engine.sequences import Joined, joined


class Propagation:
    """Each layer's pass over `points` data points. Entry b − 1 of a list belongs to layer b.

    A `quick` one joins layers where that saves time. Its lists then hold only the last layer in
    its place, and it can go backward only if it `trains`. In one that `calibrates`, a layer with
    running statistics takes those of the very points instead, and still nothing is dropped.
    The first `frozen` layers keep their running statistics even then.

    Sequences go in and come out as one flat row a point. They may be cut to a shorter `length`.
    """

    def __init__(
        self,
        architecture: Architecture,
        points: int,
        dtype: DTypeLike,
        sparse: bool = False,
        quick: bool = False,
        calibrates: bool = False,
        frozen: int = 0,
        trains: bool = False,
        length: int | None = None,
    ) -> None:
        first, self._is_sequence = architecture.output_shapes[0], architecture.reads_sequences
        self._length = length = (length or first[0]) if self._is_sequence else 1
        self._softmax, layers = architecture.softmax, architecture.layers
        self._passes: list[tuple[int, Pass]] = []
        order = "F" if self._is_sequence else layers[0].input_order
        inputs = np.ones((points * length, 1 + prod(first.row)), dtype, order=order)
        sources = {s for s, _ in architecture.skips}
        values = {0: inputs[:, 1:]}
        self._skips_from: dict[int, list[tuple[int, AddPass]]] = {s: [] for s in sources}
        # A sparse pass doesn't keep all of the input.
        sparse = sparse and 0 not in sources and not self._is_sequence
        few = goes_by_picture(architecture, points, trains)
        placed = enumerate(architecture.placed)
        for i, (layer, before) in placed:
            # The loss needs the last layer's own z, and a skip the a that it reads.
            joins = quick and i + 2 < len(layers) and i + 1 not in sources
            folds = joins and isinstance(layers[i + 1], BatchNorm) and not (trains or calibrates)
            if few:
                made = layer.make_pass_for_few(before, inputs, layers[i + 1] if folds else None)
                joint = isinstance(made, FoldedPass)
            else:
                made = layer.make_joint_pass(layers[i + 1], before, inputs) if joins else None
                joint = made is not None
            if joint:
                next(placed)
            made = made or layer.make_pass(before, inputs, sparse and not i)
            made.trains, made.calibrates = trains, calibrates and i >= frozen
            made.length = length
            if isinstance(made, AddPass):
                made.shortcut = architecture.shortcuts[i + 1]
                made.skipped = values[made.shortcut.source]
                self._skips_from[made.shortcut.source].append((i, made))
            self._passes.append((i, made))
            inputs, values[i + (2 if joint else 1)] = made.outputs, made.a
        if trains and self._is_sequence:
            _share_deltas(self._passes)
        self._knowing = [(i, layer) for i, layer in self._passes if layer.knows_training]
        self._folding = [(i, layer) for i, layer in self._passes if isinstance(layer, FoldedPass)]
        self.layers = [layer for _, layer in self._passes]
        self.z = self._by_point([layer.z for layer in self.layers])
        self.a = self._by_point([layer.a for layer in self.layers])
        self.delta = self._by_point([layer.delta for layer in self.layers])
        self.attention = {i + 1: p for i, p in self._passes if isinstance(p, AttentionPass)}
        self._sampling = {i + 1: p for i, p in self._passes if isinstance(p, SamplePass)}

    @property
    def kept(self) -> list[Flags | None]:
        masks = (layer.kept for layer in self.layers)
        return [None if kept is None else joined(kept, self._length) for kept in masks]

    @property
    def heads(self) -> dict[int, Heads]:
        """By b, what each attention layer worked out in the last forward pass."""
        return {b: layer.heads() for b, layer in self.attention.items()}

    @property
    def clouds(self) -> dict[int, Cloud]:
        """By b, what each Sample layer worked out in the last forward pass."""
        return {b: layer.cloud for b, layer in self._sampling.items()}

    @property
    def divergence(self) -> float:
        """Summed over the points of the last forward pass. It is 0 without a Sample layer."""
        return sum((float(cloud.divergences.sum()) for cloud in self.clouds.values()), 0.0)

    def silence(self, heads: Sequence[tuple[int, int]]) -> None:
        """Switch these (b, head) off in the forward passes to come, and all others on."""
        for b, layer in self.attention.items():
            layer.silenced = [head for each, head in heads if each == b]

    def _by_point(self, buffers: list[Matrix]) -> Sequence[Matrix]:
        return Joined(buffers, self._length) if self._is_sequence else buffers

    def forward(
        self,
        weights: Sequence[Matrix],
        statistics: Sequence[Matrix],
        x: Matrix,
        training: Streams | None = None,
        draws: Streams | None = None,
    ) -> Matrix:
        """Fill in z⁽ᵇ⁾ and a⁽ᵇ⁾ for b = 1 … B, and return f(x). Training moves the statistics.

        With `draws`, codes are drawn although all else works as it does outside training.
        """
        for i, layer in self._knowing:
            layer.statistics = statistics[i]
            layer.random = None if training is None else training[i + 1]
        if draws is not None:
            for b, sampling in self._sampling.items():
                sampling.random = draws[b]
        for i, folding in self._folding:
            folding.fold(weights[i + 1], statistics[i + 1])
        if self._is_sequence:
            x = x.reshape(len(x) * self._length, x.shape[1] // self._length)
        self.layers[0].read(x)
        for i, layer in self._passes:
            layer.forward(weights[i])
        f = softmax(layer.a) if self._softmax else layer.a
        return joined(f, self._length) if self._is_sequence else f

    def backward(
        self,
        weights: Sequence[Matrix],
        slope: Matrix,
        n: int,
        gradients: Sequence[Matrix],
        by_input: Matrix | None = None,
    ) -> None:
        """Fill in δ⁽ᵇ⁾ = ∂L̂/∂z⁽ᵇ⁾ and any `gradients`, where L̂ is a mean of n losses.

        `slope` is ∂ℓ/∂z⁽ᴮ⁾ for the points of the last forward pass. `by_input` gets ∂L̂/∂x.
        Only with `gradients` does L̂ include the divergence: others trace an output, not a loss.
        """
        for sampling in self._sampling.values():
            sampling.share = 1 / n if gradients else 0
        i, layer = self._passes[-1]
        np.divide(slope.reshape(layer.delta.shape) if self._is_sequence else slope, n, layer.delta)
        layer.through_time()
        for j, before in self._passes[-2::-1]:
            layer.backward(weights[i], before.delta, gradients[i] if gradients else None)
            self._back_along_skips(weights, i, before.delta)
            before.through_activation()
            i, layer = j, before
        if by_input is not None and self._is_sequence:
            by_input[:] = self.slope_by_a(weights, 0)
            by_input = None
        layer.backward(weights[0], by_input, gradients[0] if gradients else None)
        if by_input is not None:
            self._back_along_skips(weights, 0, by_input)

    def slope_by_a(self, weights: Sequence[Matrix], b: int) -> Matrix:
        """∂L̂/∂a⁽ᵇ⁾ of a hidden layer, after a plain backward pass, which keeps only ∂L̂/∂z⁽ᵇ⁾."""
        slope = np.empty_like(self.layers[b].inputs[:, 1:])
        self.layers[b].backward(weights[b], slope, None)
        self._back_along_skips(weights, b, slope)
        return joined(slope, self._length)

    def _back_along_skips(self, weights: Sequence[Matrix], s: int, slope: Matrix) -> None:
        for i, layer in self._skips_from.get(s, ()):
            layer.back_along_skip(weights[i], slope)


def _share_deltas(passes: list[tuple[int, Pass]]) -> None:
    """A δ is spent once the layer before has its own, so a few that stay in the cache will do."""
    shared: dict[tuple[int, ...], Matrix] = {}
    for i, layer in passes:
        if not isinstance(layer, AddPass):  # That one waits until its skip's start is reached.
            layer.delta = shared.setdefault((i % 2, *layer.delta.shape), layer.delta)


class Propagations(dict[int, Propagation]):
    """A quick `Propagation` for each number of points that is asked for, made when first needed."""

    def __init__(
        self,
        architecture: Architecture,
        dtype: DTypeLike,
        sparse: bool = False,
        trains: bool = False,
    ) -> None:
        self._architecture = architecture
        self._cut: dict[tuple[int, int], Propagation] = {}
        self._make = partial(
            Propagation, architecture, dtype=dtype, sparse=sparse, quick=True, trains=trains
        )

    def __missing__(self, points: int) -> Propagation:
        self[points] = self._make(points)
        return self[points]

    def fitting(self, x: Matrix) -> Propagation:
        """The one for these rows, which may be sequences that are cut short."""
        if x.shape[1] == self._architecture.widths[0]:
            return self[len(x)]
        first = self._architecture.output_shapes[0]
        key = points, length = len(x), x.shape[1] // prod(first.row)
        run = self._cut.pop(key, None) or self._make(points, length=length)
        self._cut[key] = run
        # Lines come in many lengths. The least recent passes go, so that memory stays bounded.
        while sum(map(prod, self._cut)) > 4 * max(self._cut)[0] * first[0]:
            del self._cut[next(iter(self._cut))]
        return run

    def clear(self) -> None:
        super().clear()
        self._cut.clear()
