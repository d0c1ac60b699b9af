"""The formulas of each stage of a walkthrough: in symbols, then with the numbers put in."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.optimizers import BETA_1, BETA_2, EPSILON, MOMENTUM, adam_estimates
from nnviz.errors import counted
from nnviz.explain import equations
from nnviz.explain.equations import RISK, derivative_by
from nnviz.explain.notation import SOFTMAX, SeparateNotation
from nnviz.explain.parts import Neuron, Weight, WeightMatrix
from nnviz.explain.quantities import Quantities, Quantity, equation
from nnviz.explain.terms import (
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
    symbol,
    table,
    words,
)
from nnviz.explain.walkthrough import Stage

TIMES = symbol(r"\odot", "Multiplies entry by entry.")


def stage_title(stage: Stage) -> str:
    return {
        "input": "The input",
        "z": f"Forward: weighted sums of layer {stage.layer}",
        "a": f"Forward: activations of layer {stage.layer}",
        "softmax": "Softmax",
        "loss": "The loss",
        "delta": f"Backward: δ of layer {stage.layer}",
        "gradient": f"Backward: gradient of layer {stage.layer}",
        "update": "The update",
    }[stage.kind]


class StageFormulas(Quantities):
    def lines(self, stage: Stage) -> list[Line]:
        b = stage.layer
        with np.errstate(all="ignore"):
            match stage.kind:
                case "input":
                    return list(self._input())
                case "z":
                    return list(self._weighted_sums(b))
                case "a":
                    return list(self._activations(b))
                case "softmax":
                    return list(self._softmax(b))
                case "loss":
                    return list(self._loss())
                case "delta":
                    return list(self._last_delta(b) if b == self._depth else self._hidden_delta(b))
                case "gradient":
                    return list(self._gradient(b))
            return list(self._update())

    def _for_one_point(self, worked: Formula) -> Line:
        return line(words(f"For point {self._row + 1}:  "), worked) if self._batch else worked

    def _input(self) -> Iterator[Line]:
        x, y, preprocessing = self._a(0, extended=True), self._target(), self._project.preprocessing
        yield line(x.name, " = ", x.numbers, "      ", y.name, " = ", y.numbers)
        notes = [
            (not self._notation.separate, "The leading 1 will multiply the biases."),
            (preprocessing.scales, "These are the values after scaling."),
            (preprocessing.degree > 1, "The inputs have become polynomial features."),
            (self._batch, f"Each row is one of the batch's {counted(self._n, 'point')}."),
        ]
        yield line(words(" ".join(note for applies, note in notes if applies)))

    def _weighted_sums(self, b: int) -> Iterator[Line]:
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

    def _activations(self, b: int) -> Iterator[Line]:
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

    def _softmax(self, b: int) -> Iterator[Line]:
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

    def _loss(self) -> Iterator[Line]:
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

    def _gradient(self, b: int) -> Iterator[Line]:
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

    def _update(self) -> Iterator[Line]:
        project, notation, weight = self._project, self._notation, self._focus
        b, name, updated = weight.layer, notation.weight(weight), self._walk.updated
        if updated is None:
            yield line(
                words("This update overflows. The learning rate or the weights are too large.")
            )
            return
        yield from equations.update_rule(project, name)
        old, new = (each.network.weights[b - 1] for each in (project, updated))
        gradient = factor(self._trace.gradients[b - 1][weight.cell], weight)
        if (project.settings.l1 or project.settings.l2) and weight.source:
            penalty = float(project.settings.penalty_slope(old)[weight.cell])
            total = factor(self._trace.gradients[b - 1][weight.cell] + penalty)
            yield line(
                words("With the penalty's slope:  "), gradient, " + ", factor(penalty), " = ", total
            )
            gradient = total
        direction, entries = formula(gradient), self._moments(updated)
        before = self._moments(project) or [0.0] * len(entries)
        if len(entries) == 1:
            start = formula(equations.VELOCITY, f" ← {MOMENTUM}·", factor(before[0]))
            yield line(start, " + ", gradient, " = ", number(entries[0]))
            direction = formula(factor(entries[0]))
        elif entries:
            t = updated.checkpoint.updates
            mean, square = adam_estimates(entries[0], entries[1], t)
            moments = [
                ("m", equations.MEAN, BETA_1, formula(gradient), mean),
                ("v", equations.SQUARE, BETA_2, formula(gradient, "²"), square),
            ]
            for i, (letter, hat, beta, news, estimate) in enumerate(moments):
                # The engine keeps both moments without their factor 1 − β.
                was, now = (factor((1 - beta) * each[i]) for each in (before, entries))
                yield line(Term(letter), f" ← {beta}·", was, f" + {1 - beta:g}·", news, " = ", now)
                yield line(hat, " = ", now, " / ", number(1 - beta**t), " = ", number(estimate))
            direction = formula(factor(mean), " / (√", number(square), " + ", number(EPSILON), ")")
        gamma, precise = (
            number(project.learning_rate),
            partial(number, part=weight, digits=6),
        )
        yield line(
            name,
            " ← ",
            precise(old[weight.cell]),
            " − ",
            gamma,
            "·",
            direction,
            " = ",
            precise(new[weight.cell]),
        )
        for index in excerpt(self._depth, b - 1):
            if index is not None:
                yield self._updated_layer(updated.network.weights[index], index + 1)

    def _moments(self, project: Project) -> list[float]:
        """The optimizer's entries for the weight that is worked out."""
        weight, matrices = self._focus, project.architecture.matrices
        return [
            float(matrices(moment)[weight.layer - 1][weight.cell])
            for moment in project.checkpoint.moments
        ]

    def _updated_layer(self, W: Matrix, b: int) -> Line:
        notation = self._notation
        result = line(notation.matrix(b), " ← ", self._matrix((), W, b).numbers)
        if isinstance(notation, SeparateNotation):
            return line(result, "      ", notation.bias(b), " ← ", self._biases((), W, b).numbers)
        return result
