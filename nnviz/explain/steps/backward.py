"""The formulas of each δ and each gradient."""

from collections.abc import Iterator

import numpy as np

from nnviz.explain.formulas import equations
from nnviz.explain.formulas.equations import derivative_by
from nnviz.explain.formulas.notation import SeparateNotation
from nnviz.explain.formulas.terms import (
    Line,
    excerpt,
    factor,
    formula,
    joined,
    line,
    number,
    symbol,
    table,
    words,
)
from nnviz.explain.parts import Neuron, Weight, WeightMatrix
from nnviz.explain.steps.quantities import Quantities, Quantity, equation

TIMES = symbol(r"\odot", "Multiplies entry by entry.")


class Backward(Quantities):
    def delta(self, b: int) -> Iterator[Line]:
        return self._last_delta(b) if b == self._depth else self._hidden_delta(b)

    def _last_delta(self, b: int) -> Iterator[Line]:
        loss, softmax = self._project.settings.loss, self._project.architecture.softmax
        delta, f = self._delta(b), self._output()
        error: tuple[Quantity | str, ...] = "(", f, " − ", self._target(), ")"
        slope = ("2" if loss == "squared" else "sign", *error)
        mean = f" / {self._n}" if self._batch else ""
        yield line(
            delta.name,
            words(" is "),
            derivative_by(self._notation.z(b, batch=self._batch)),
            words(": how fast the loss changes with each weighted sum."),
        )
        if loss == "cross_entropy":
            yield from equation(delta, *error, mean)
            yield line(
                words(
                    "The slopes of the logarithm and of the output cancel down to this difference."
                )
            )
        elif softmax:
            s, c = self._softmax_slopes()
            yield from equation(s, *slope)
            if self._batch:
                products = formula(words("the sum of each row of "), s.name, TIMES, f.name)
                yield line(c.name, " = ", products, " = ", c.numbers)
            else:
                yield from equation(c, s.T, f)
            yield from equation(delta, f, " ", TIMES, " (", s, " − ", c, ")", mean)
        else:
            yield from equation(delta, *slope, " ", TIMES, " ", self._slope(b), mean)

    def _softmax_slopes(self) -> tuple[Quantity, Quantity]:
        """∂ℓ/∂f, and its mean under the probabilities. Both are only shown: δ is the engine's."""
        f = self._trace.output
        error = f - self._walk.y
        slopes = 2 * error if self._project.settings.loss == "squared" else np.sign(error)
        means = (slopes * f).sum(axis=1, keepdims=True)
        about = "How fast a point's loss changes with each probability."
        s = self._values(symbol("S" if self._batch else r"\mathbf{s}", about), slopes, self._depth)
        about = "A point's slopes, averaged by its probabilities. It is taken from each of them."
        c = symbol(r"\mathbf{c}" if self._batch else "c", about)
        shown = table(means, lambda i, j: None, (self._row, 0))
        return s, Quantity((c,), (shown if self._batch else number(means[0, 0]),))

    def _hidden_delta(self, b: int) -> Iterator[Line]:
        notation, row, j = self._notation, self._row, self._weight(b).target
        weights, name = self._project.network.weights[b], notation.matrix(b + 1)
        if not notation.separate:
            about = f"The weights into layer {b + 1} without row 0: no δ flows to the constant."
            name = symbol(f"W^{{({b + 1})}}_{{1:}}", about, WeightMatrix(b + 1, biases=False))
        W, after = self._matrix(name, weights, b + 1, biases=False), self._delta(b + 1)
        plain_first, turned = (W.T, W) if notation.separate else (W, W.T)
        product = (after, turned) if self._batch else (plain_first, after)
        yield from equation(self._delta(b), "(", *product, ") ", TIMES, " ", self._slope(b))
        deltas, pairs = self._trace.delta[b][row], []
        for k in equations.largest(weights[j] * deltas):
            weight, target = Weight(b + 1, j, k + 1), Neuron(b + 1, k + 1)
            numbers = formula(factor(weights[j, k], weight), "·", factor(deltas[k], target))
            pairs.append((formula(notation.weight(weight), notation.delta(b + 1, k + 1)), numbers))
        symbols, numbers = equations.sum_of_products(pairs, cut=len(pairs) < len(deltas))
        slope = formula(notation.activation(b, derivative=True), "(", notation.z(b, j), ")")
        value = factor(self._walk.derivative(b)[row, j - 1])
        result = number(self._trace.delta[b - 1][row, j - 1], Neuron(b, j))
        worked = formula(" = (", symbols, ") ", slope, " = (", numbers, ")·", value, " = ", result)
        yield self._for_one_point(formula(notation.delta(b, j), worked))

    def gradient(self, b: int) -> Iterator[Line]:
        notation, values = self._notation, self._trace.gradients[b - 1]
        gradient = self._matrix(derivative_by(notation.matrix(b)), values, b)
        a, delta = self._a(b - 1, extended=True), self._delta(b)
        first, second = (delta, a) if notation.separate else (a, delta)
        yield from (
            equation(gradient, first.T, second)
            if self._batch
            else equation(gradient, first, second.T)
        )
        if isinstance(notation, SeparateNotation):
            biases = self._biases(derivative_by(notation.bias(b)), values, b)
            total = formula(words("the sum of the rows of ") if self._batch else (), delta.name)
            yield line(biases.name, " = ", total, " = ", biases.numbers)
        weight = self._weight(b)
        source, target = Neuron(b - 1, weight.source), Neuron(b, weight.target)
        inputs = self._walk.a(b - 1)[:, source.index - 1] if source.index else np.ones(self._n)
        deltas = self._trace.delta[b - 1][:, target.index - 1]
        products = [
            formula("⋯")
            if i is None
            else formula(factor(inputs[i], source), "·", factor(deltas[i], target))
            for i in excerpt(self._n, self._row)
        ]
        before = () if notation.separate and not source.index else notation.value(source)
        symbols = formula("Σ " if self._batch else "", before, notation.delta(b, target.index))
        result = number(values[weight.cell], weight)
        yield line(
            derivative_by(notation.weight(weight)),
            " = ",
            symbols,
            " = ",
            joined(" + ", products),
            " = ",
            result,
        )
