"""The formulas from the input to the loss."""

from collections.abc import Iterator

import numpy as np

from nnviz.errors import counted
from nnviz.explain.formulas import equations
from nnviz.explain.formulas.equations import RISK
from nnviz.explain.formulas.notation import SOFTMAX, SeparateNotation
from nnviz.explain.formulas.terms import (
    Formula,
    Line,
    Term,
    excerpt,
    factor,
    formula,
    joined,
    line,
    number,
    plain,
    words,
)
from nnviz.explain.parts import Neuron
from nnviz.explain.steps.quantities import Quantities, Quantity, equation


class Forward(Quantities):
    def input(self) -> Iterator[Line]:
        x, y, preprocessing = self._a(0, extended=True), self._target(), self._project.preprocessing
        yield line(x.name, " = ", x.numbers, "      ", y.name, " = ", y.numbers)
        notes = [
            (not self._notation.separate, "The leading 1 will multiply the biases."),
            (preprocessing.scales, "These are the values after scaling."),
            (preprocessing.degree > 1, "The inputs have become polynomial features."),
            (self._batch, f"Each row is one of the batch's {counted(self._n, 'point')}."),
        ]
        yield line(words(" ".join(note for applies, note in notes if applies)))

    def weighted_sums(self, b: int) -> Iterator[Line]:
        notation, weights = self._notation, self._project.network.weights[b - 1]
        z, a, W = (
            self._z(b),
            self._a(b - 1, extended=True),
            self._matrix(notation.matrix(b), weights, b),
        )
        if isinstance(notation, SeparateNotation):
            bias = self._biases(notation.bias(b), weights, b)
            yield from (
                equation(z, a, W.T, " + ", bias.T)
                if self._batch
                else equation(z, W, a, " + ", bias)
            )
        else:
            yield from equation(z, a, W) if self._batch else equation(z.T, a.T, W)
        yield self._one_sum(b)

    def _one_sum(self, b: int) -> Line:
        j, row = self._weight(b).target, self._row
        before, value = self._walk.a(b - 1)[row], self._trace.z[b - 1][row, j - 1]
        return self._for_one_point(
            equations.weighted_sum(self._project, self._notation, Neuron(b, j), before, value)
        )

    def activations(self, b: int) -> Iterator[Line]:
        if self._notation.vector(b).source == self._notation.z(b).source:
            yield line(
                self._z(b).name, " = ", self._z(b).numbers, words("  goes into softmax as it is.")
            )
            yield self._one_sum(b)
            return
        notation, j = self._notation, self._weight(b).target
        h = Quantity((notation.activation(b),), (notation.function(b),))
        leads = not notation.separate and b < self._depth
        if leads:
            one = plain("1", Neuron(b, 0))
            yield from equation(self._a(b, extended=True), "(", one, ", ", h, "(", self._z(b), "))")
        else:
            yield from equation(self._a(b), h, "(", self._z(b), ")")
        z, a = (values[b - 1][self._row, j - 1] for values in (self._trace.z, self._trace.a))
        yield self._for_one_point(equations.activated(notation, Neuron(b, j), z, a))
        definition = Term(self._project.architecture.activations[b - 1].definition)
        note = words("    The leading 1 will multiply the next layer's biases." if leads else "")
        yield line(notation.function(b), "(", Term("z"), ") = ", definition, note)

    def softmax(self, b: int) -> Iterator[Line]:
        yield from equation(self._output(), SOFTMAX, "(", self._z(b), ")")
        j, z = self._weight(b).target, self._trace.z[b - 1][self._row]

        def power(k: int | None) -> Formula:
            return (
                formula("⋯") if k is None else formula("exp(", number(z[k], Neuron(b, k + 1)), ")")
            )

        total = joined(" + ", map(power, excerpt(len(z), j - 1)))
        result = number(self._trace.output[self._row, j - 1], Neuron(b, j))
        yield self._for_one_point(
            formula(self._notation.output(j), " = ", power(j - 1), " / (", total, ") = ", result)
        )

    def loss(self) -> Iterator[Line]:
        project, row, loss = self._project, self._row, self._project.settings.loss
        yield equations.loss_definition(project, self._notation)
        f, y = self._trace.output[row], self._walk.y[row]
        summands: list[Formula] = []
        if loss != "cross_entropy":
            left, right = ("(", ")²") if loss == "squared" else ("|", "|")
            summands += [
                formula(left, number(f[j], Neuron(self._depth, j + 1)), " − ", factor(y[j]), right)
                for j in equations.largest(f - y)
            ]
            summands += [formula("⋯")] * (len(summands) < len(f))
        elif len(f) > 1:
            summands += [
                formula("−", number(y[j]), "·ln ", number(f[j], Neuron(self._depth, j + 1)))
                for j in equations.largest(y)
                if y[j]
            ]
            summands += [formula("⋯")] * (len(summands) < int(np.count_nonzero(y)))
        else:
            value = number(f[0], Neuron(self._depth, 1))
            summands += [
                formula(
                    "−",
                    number(y[0]),
                    "·ln ",
                    value,
                    " − (1 − ",
                    number(y[0]),
                    ")·ln(1 − ",
                    value,
                    ")",
                )
            ]
        ell = equations.loss_symbol(project)

        def loss_of(point: int | None) -> Term:
            return plain("⋯") if point is None else number(self._walk.loss_of(point))

        yield self._for_one_point(formula(ell, " = ", joined(" + ", summands), " = ", loss_of(row)))
        if self._batch:
            losses = joined(" + ", map(loss_of, excerpt(self._n, row)))
            yield line(RISK, " = (", losses, f") / {self._n} = ", number(self._trace.loss))
        else:
            yield line(
                RISK, " = ", number(self._trace.loss), words(", the mean over this one point.")
            )
