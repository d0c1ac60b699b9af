"""The dense layer as it is drawn and written."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.kind import Kind
from nnviz.engine.network import Network
from nnviz.errors import counted
from nnviz.explain.layers.explainer import Explainer, Facts, MatrixLabels, Tile
from nnviz.explain.parts import Neuron, Weight, WeightMatrix
from nnviz.explain.patches import has_maps
from nnviz.explain.positions import neuron_of, spot_of, vector_width
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import TRANSPOSED, Names, derivative_by
from nnviz.explain.symbols.projections import Projection, worked_gradient
from nnviz.explain.symbols.quantities import Quantities, Quantity, equation, most_shown
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    equal,
    excerpt,
    factor,
    formula,
    joined,
    largest,
    line,
    number,
    plain,
    product,
    summed,
    symbol,
    words,
)

_ART = "".join(f'<circle cy="{y}" r="4"/>' for y in (-9.5, 0, 9.5))


class Dense(Explainer):
    kind: ClassVar[type[Kind]] = Layer
    tile = Tile("Layer", "Builds on what the layer before has found", "L", _ART)
    operation = "weighted sums"

    @property
    def facts(self) -> Facts:
        neurons = counted(self.shape[-1], "neuron")
        summary = f"{self.layer.label} of {neurons}"
        summary += " at each position" if self.architecture.reads_sequences else ""
        count = f"(1 + {vector_width(self.architecture, self.b - 1)})·{self.shape[-1]}"
        return Facts("dense", summary, r"\mathrm{dense}", [neurons], parameters=count)

    def matrix_labels(self, bias: str) -> MatrixLabels:
        return MatrixLabels(lambda i: f"from {i}" if i else bias, "to {}".format)

    def role(self, i: int, j: int) -> str:
        start = f"weight from {'neuron' if self.b > 1 else 'input'} {i} to" if i else "bias of"
        return f"The {start} neuron {j}"

    def applied_to(self, names: Names, before: Formula) -> Formula:
        if names.separate and self.architecture.reads_sequences:
            return Projection(names, self.b).written(before)
        if names.separate:
            return formula(names.matrix(self.b), "\u2009", before, " + ", names.bias(self.b))
        return formula(before, "\u2009", names.matrix(self.b))

    def batch_form(self, names: Names, n: int) -> tuple[Formula, str]:
        b = self.b
        p, q = self.architecture.widths[b - 1], self.architecture.shapes[b - 1][1]
        shapes = f"{n} × {q} from ({n} × {p})({p} × {q}) + (1 × {q})"
        rows = formula(names.listed(b - 1, True), names.matrix(b), TRANSPOSED)
        return formula(rows, " + ", names.bias(b), TRANSPOSED), shapes

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        b, own = self.b, Neuron(self.b, j)
        sums = self._weighted_sum(
            names, network, reading.a[b - 1], *spot_of(self.architecture, own)
        )
        return equal(names.z(b, j), sums, number(reading.z[b - 1][j - 1], own))

    def _weighted_sum(self, names: Names, network: Network, a: Vector, t: int, c: int) -> Formula:
        """That of column c at position t, both from 0, in symbols and then with its numbers."""
        b, symbols, numbers = self.b, [], []
        w = network.weights[b - 1][:, c]
        before = a.reshape(-1, len(w) - 1)[t]
        for i in largest(before * w[1:], most_shown(self.architecture, len(before))):
            source, weight = neuron_of(self.architecture, b - 1, t, i), Weight(b, i + 1, c + 1)
            symbols.append(names.in_order(names.value(source), names.weight(weight)))
            numbers.append(names.in_order(*product(before[i], source, w[i + 1], weight)))
        left, right = summed(symbols, len(before)), summed(numbers, len(before))
        bias, value = names.weight(Weight(b, 0, c + 1)), factor(w[0], Weight(b, 0, c + 1))
        if names.separate:
            return formula(left, " + ", bias, " = ", right, " + ", value)
        one = Neuron(b - 1, 0)
        left = formula(names.value(one), bias, " + ", left)
        return formula(left, " = ", plain("1", one), "·", value, " + ", right)

    def forward(self, q: Quantities) -> Iterator[Line]:
        yield self._product(q, q.z(self.b))
        yield self.worked(q)

    def _product(self, q: Quantities, z: Quantity) -> Line:
        b, weights = self.b, q.W(self.b)
        a, W = q.led(b - 1), q.matrix(q.names.matrix(b), weights, b)
        bias = q.matrix(q.names.bias(b), weights, b, slice(1))
        if not q.names.separate:
            return equation(z, a, W) if q.batch else equation(z.T, a.T, W)
        return equation(z, a, W.T, " + ", bias.T) if q.batch else equation(z, W, a, " + ", bias)

    def _slope_vector(self, q: Quantities) -> Quantity:
        """Of the loss by its weighted sums."""
        return q.delta(self.b)

    def _slope_entry(self, q: Quantities, t: int, c: int) -> Term:
        return q.names.delta(self.b, neuron_of(self.architecture, self.b, t, c).index)

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, names, (t, i) = self.b, q.names, spot_of(self.architecture, q.neuron(self.b - 1))
        weights, name = q.W(b), names.matrix(b)
        if not names.separate:
            about = f"The weights into layer {b} without row 0: no δ flows to the constant."
            name = symbol(f"W^{{({b})}}_{{1:}}", about, WeightMatrix(b, biases=False))
        W = q.matrix(name, weights, b, slice(1, None))
        upright, turned = names.in_order(W, W.T)
        pair = (self._slope_vector(q), turned) if q.batch else (upright, self._slope_vector(q))
        yield q.flat.back_to(b - 1, None, *pair)
        deltas, symbols, numbers = (
            q.slopes_by_sums(b)[q.row].reshape(-1, weights.shape[1])[t],
            [],
            [],
        )
        for k in largest(weights[i + 1] * deltas):
            weight, slope = Weight(b, i + 1, k + 1), self._slope_entry(q, t, k)
            symbols.append(formula(names.weight(weight), slope))
            numbers.append(product(weights[i + 1, k], weight, deltas[k], slope.part))
        yield q.worked_back_to(b - 1, summed(symbols, len(deltas)), summed(numbers, len(deltas)))
        if has_maps(self.architecture, b - 1):
            maps = (q.delta(b - 1, channel) for channel in q.channels(b - 1))
            pieces = (line(each.stated, "      ") for each in maps)
            yield line(words("Reshaped into maps:  "), *pieces)

    def gradient(self, q: Quantities) -> Iterator[Line]:
        b, names, values = self.b, q.names, q.trace.gradients[self.b - 1]
        if self.architecture.reads_sequences:
            read, deltas = q.stacked(q.activations(b - 1), b - 1), q.stacked(q.deltas(b), b)
            yield Projection(names, b).gradient(q, names.vector(b - 1), names.delta(b))
            yield worked_gradient(q, q.weight(b), read, deltas)
            return
        (gradient, *of_biases), delta = q.gradient(b), self._slope_vector(q)
        u, v = names.in_order(q.led(b - 1), delta)
        yield equation(gradient, u.T, v) if q.batch else equation(gradient, u, v.T)
        for biases in of_biases:
            total = formula(words("the sum of the rows of ") if q.batch else (), delta.name)
            yield line(biases.name, " = ", total, " = ", biases.numbers)
        weight, n = q.weight(b), len(q.x)
        source, slope = Neuron(b - 1, weight.source), self._slope_entry(q, 0, weight.target - 1)
        inputs = q.activations(b - 1)[:, source.index - 1] if source.index else np.ones(n)
        deltas = q.slopes_by_sums(b)[:, weight.target - 1]
        products = (
            plain("⋯") if i is None else product(inputs[i], source, deltas[i], slope.part)
            for i in excerpt(n, q.row)
        )
        before = () if names.separate and not source.index else names.value(source)
        symbols = formula("Σ " if q.batch else "", before, slope)
        sides = symbols, joined(" + ", products), number(values[weight.cell], weight)
        yield equal(derivative_by(names.weight(weight)), *sides)

    def flow(self, W: Matrix, values: Vector, backward: bool) -> Matrix:
        if self.architecture.reads_sequences:
            return W
        amounts: Matrix = W * (values if backward else np.r_[1, values][:, None])
        if backward:
            amounts[0] = 0  # Nothing feeds the constant, so no δ goes back to it.
        return amounts
