"""The forward and the backward pass. Training, prediction and `trace` all run this code."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from nnviz.engine.activations import softmax
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.budget import goes_by_picture
from nnviz.engine.initializers import Streams
from nnviz.engine.layers.add import AddPass
from nnviz.engine.layers.by_picture import FoldedPass
from nnviz.engine.layers.kind import Pass
from nnviz.engine.layers.normalization import BatchNorm


class Propagation:
    """Each layer's pass over `points` data points. Entry b − 1 of a list belongs to layer b.

    A `quick` one joins layers where that saves time. Its lists then hold only the last layer in
    its place, and it can go backward only if it `trains`. In one that `calibrates`, a layer with
    running statistics takes those of the very points instead, and still nothing is dropped.
    The first `frozen` layers keep their running statistics even then.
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
    ) -> None:
        self._softmax, layers = architecture.softmax, architecture.layers
        self._passes: list[tuple[int, Pass]] = []
        inputs = np.ones((points, 1 + architecture.widths[0]), dtype, order=layers[0].input_order)
        sources = {s for s, _ in architecture.skips}
        values = {0: inputs[:, 1:]}
        self._skips_from: dict[int, list[tuple[int, AddPass]]] = {s: [] for s in sources}
        sparse = sparse and 0 not in sources  # A sparse pass doesn't keep all of the input.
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
            if isinstance(made, AddPass):
                made.shortcut = architecture.shortcuts[i + 1]
                made.skipped = values[made.shortcut.source]
                self._skips_from[made.shortcut.source].append((i, made))
            self._passes.append((i, made))
            inputs, values[i + (2 if joint else 1)] = made.outputs, made.a
        self._knowing = [(i, layer) for i, layer in self._passes if layer.knows_training]
        self._folding = [(i, layer) for i, layer in self._passes if isinstance(layer, FoldedPass)]
        self.layers = [layer for _, layer in self._passes]
        self.z = [layer.z for layer in self.layers]
        self.a = [layer.a for layer in self.layers]
        self.delta = [layer.delta for layer in self.layers]

    def forward(
        self,
        weights: Sequence[Matrix],
        statistics: Sequence[Matrix],
        x: Matrix,
        training: Streams | None = None,
    ) -> Matrix:
        """Fill in z⁽ᵇ⁾ and a⁽ᵇ⁾ for b = 1 … B, and return f(x). Training moves the statistics."""
        for i, layer in self._knowing:
            layer.statistics = statistics[i]
            layer.random = None if training is None else training[i + 1]
        for i, folding in self._folding:
            folding.fold(weights[i + 1], statistics[i + 1])
        self.layers[0].read(x)
        for i, layer in self._passes:
            layer.forward(weights[i])
        return softmax(layer.a) if self._softmax else layer.a

    def backward(
        self,
        weights: Sequence[Matrix],
        slope: Matrix,
        n: int,
        gradients: Sequence[Matrix],
        by_input: Matrix | None = None,
    ) -> None:
        """Fill in δ⁽ᵇ⁾ = ∂L̂/∂z⁽ᵇ⁾ and any `gradients`, where L̂ is a mean over n points.

        `slope` is ∂ℓ/∂z⁽ᴮ⁾ for the points of the last forward pass. `by_input` gets ∂L̂/∂x.
        """
        np.divide(slope, n, self.delta[-1])
        i, layer = self._passes[-1]
        for j, before in self._passes[-2::-1]:
            layer.backward(weights[i], before.delta, gradients[i] if gradients else None)
            self._back_along_skips(weights, i, before.delta)
            before.through_activation()
            i, layer = j, before
        layer.backward(weights[0], by_input, gradients[0] if gradients else None)
        if by_input is not None:
            self._back_along_skips(weights, 0, by_input)

    def slope_by_a(self, weights: Sequence[Matrix], b: int) -> Matrix:
        """∂L̂/∂a⁽ᵇ⁾ of a hidden layer, after a plain backward pass, which keeps only ∂L̂/∂z⁽ᵇ⁾."""
        slope = np.empty_like(self.a[b - 1])
        self.layers[b].backward(weights[b], slope, None)
        self._back_along_skips(weights, b, slope)
        return slope

    def _back_along_skips(self, weights: Sequence[Matrix], s: int, slope: Matrix) -> None:
        for i, layer in self._skips_from.get(s, ()):
            layer.back_along_skip(weights[i], slope)


class Propagations(dict[int, Propagation]):
    """A quick `Propagation` for each number of points that is asked for, made when first needed."""

    def __init__(
        self,
        architecture: Architecture,
        dtype: DTypeLike,
        sparse: bool = False,
        trains: bool = False,
    ) -> None:
        self._make = partial(
            Propagation, architecture, dtype=dtype, sparse=sparse, quick=True, trains=trains
        )

    def __missing__(self, points: int) -> Propagation:
        self[points] = self._make(points)
        return self[points]
