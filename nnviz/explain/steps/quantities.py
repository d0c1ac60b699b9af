"""The vectors and matrices of a walkthrough, each by its name and by its numbers."""

from dataclasses import dataclass

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.explain.formulas.equations import TARGET
from nnviz.explain.formulas.notation import TRANSPOSED, Notation
from nnviz.explain.formulas.terms import Formula, Line, Term, formula, line, symbol, table, words
from nnviz.explain.parts import Neuron, Weight
from nnviz.explain.steps.walkthrough import Walkthrough


@dataclass(frozen=True)
class Quantity:
    """A vector or matrix, by its name and by its numbers."""

    name: Formula
    numbers: Line

    @property
    def T(self) -> "Quantity":
        turned = tuple(
            item if isinstance(item, Term) else item.transposed() for item in self.numbers
        )
        return Quantity(formula(self.name, TRANSPOSED), turned)


def equation(left: Quantity, *right: Quantity | Term | str) -> list[Line]:
    names = line(*(each.name if isinstance(each, Quantity) else each for each in right))
    numbers = line(*(each.numbers if isinstance(each, Quantity) else each for each in right))
    return [line(left.name, " = ", names, " = ", numbers, " = ", left.numbers)]


class Quantities:
    """One point's vectors are columns. A batch has a row for each point; `row` is worked out."""

    def __init__(self, walk: Walkthrough, notation: Notation, focus: Weight, row: int) -> None:
        self._walk, self._notation, self._focus, self._row = walk, notation, focus, row
        self._project, self._trace, self._n = walk.project, walk.trace, len(walk.x)
        self._batch = self._n > 1
        self._depth = walk.project.architecture.depth

    def _for_one_point(self, worked: Formula) -> Line:
        return line(words(f"For point {self._row + 1}:  "), worked) if self._batch else worked

    def _weight(self, b: int) -> Weight:
        """The weight of layer b that is worked out: the selected one, or one that meets it."""
        focus = self._focus
        if b == focus.layer:
            return focus
        if b == focus.layer + 1:
            return Weight(b, focus.target, 1)
        return Weight(b, 1, max(focus.source, 1) if b == focus.layer - 1 else 1)

    def _values(
        self, name: Term | Formula, values: Matrix, b: int, first: int = 1, index: int | None = None
    ) -> Quantity:
        """`index` is the neuron that an excerpt keeps; by default the one that is worked out."""
        index = index or (self._weight(b).target if b else max(self._weight(1).source, first))
        shown = table(values, lambda _, j: Neuron(b, j + first), (self._row, index - first))
        return Quantity(formula(name), (shown if self._batch else shown.transposed(),))

    def _a(self, b: int, extended: bool = False) -> Quantity:
        name, a = self._notation.vector(b, self._batch), self._walk.a(b)
        if extended and not self._notation.separate and b < self._depth:
            return self._values(name, np.insert(a, 0, 1, axis=1), b, first=0)
        return self._values(name, a, b)

    def _z(self, b: int) -> Quantity:
        return self._values(self._notation.z(b, batch=self._batch), self._trace.z[b - 1], b)

    def _delta(self, b: int) -> Quantity:
        return self._values(self._notation.delta(b, batch=self._batch), self._trace.delta[b - 1], b)

    def _output(self) -> Quantity:
        return self._values(
            self._notation.output(batch=self._batch), self._trace.output, self._depth
        )

    def _target(self) -> Quantity:
        name = symbol("Y", TARGET.about) if self._batch else TARGET
        y = self._walk.y
        hot = 1 + int(y[self._row].argmax()) if self._project.data.classes else None
        return self._values(name, y, self._depth, index=hot)

    def _slope(self, b: int) -> Quantity:
        name = formula(self._notation.activation(b, derivative=True), "(", self._z(b).name, ")")
        return self._values(name, self._walk.derivative(b), b)

    def _matrix(self, name: Term | Formula, W: Matrix, b: int, biases: bool = True) -> Quantity:
        """The engine's matrix in this notation: where the biases are separate, without them."""
        first = 0 if biases and not self._notation.separate else 1
        row, column = self._weight(b).cell
        shown = table(
            W[first:], lambda i, j: Weight(b, i + first, j + 1), (max(row - first, 0), column)
        )
        return Quantity(formula(name), (shown.transposed() if self._notation.separate else shown,))

    def _biases(self, name: Term | Formula, W: Matrix, b: int) -> Quantity:
        shown = table(W[:1], lambda _, j: Weight(b, 0, j + 1), (0, self._weight(b).target - 1))
        return Quantity(formula(name), (shown.transposed(),))
