"""The formulas of the optimizer's update."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.optimizers import BETA_1, BETA_2, EPSILON, MOMENTUM, adam_estimates
from nnviz.explain.formulas import equations
from nnviz.explain.formulas.notation import SeparateNotation
from nnviz.explain.formulas.terms import Line, Term, excerpt, factor, formula, line, number, words
from nnviz.explain.steps.quantities import Quantities


class Update(Quantities):
    def lines(self) -> Iterator[Line]:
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
            penalty = float(
                project.settings.l1 * np.sign(old[weight.cell])
                + 2 * project.settings.l2 * old[weight.cell]
            )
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
            is_bare = "e" in gradient.source and not gradient.source.startswith("(")
            squared = formula("(", gradient, ")²") if is_bare else formula(gradient, "²")
            moments = [
                ("m", equations.MEAN, BETA_1, formula(gradient), mean),
                ("v", equations.SQUARE, BETA_2, squared, square),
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
