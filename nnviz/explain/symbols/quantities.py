"""Vectors and matrices, each by its name and by its numbers."""

from dataclasses import dataclass

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.network import Trace
from nnviz.explain.parts import Neuron, Weight
from nnviz.explain.symbols.names import TARGET, TRANSPOSED, Names
from nnviz.explain.symbols.terms import (
    MOST_SHOWN,
    Formula,
    Line,
    Table,
    Term,
    formula,
    line,
    symbol,
    table,
    words,
)


@dataclass(frozen=True)
class Quantity:
    name: Formula
    numbers: Term | Table

    @property
    def T(self) -> "Quantity":
        turned = self.numbers if isinstance(self.numbers, Term) else self.numbers.transposed()
        return Quantity(formula(self.name, TRANSPOSED), turned)


def equation(left: Quantity, *right: Quantity | Term | str) -> Line:
    names = line(*(each.name if isinstance(each, Quantity) else each for each in right))
    numbers = line(*(each.numbers if isinstance(each, Quantity) else each for each in right))
    return line(left.name, " = ", names, " = ", numbers, " = ", left.numbers)


def weight_table(names: Names, W: Matrix, keep: Weight, rows: slice, most: int) -> Table:
    """Those rows of the engine's matrix, turned as the notation has them. `keep` must show."""
    sources, b = range(len(W))[rows], keep.layer
    cell = sources.index(keep.source) if keep.source in sources else 0, keep.target - 1
    shown = table(W[rows], lambda i, j: Weight(b, sources[i], j + 1), cell, most)
    return shown.transposed() if names.separate else shown


def written_out(names: Names, W: Matrix, keep: Weight, sign: str, most: int = MOST_SHOWN) -> Line:
    """W with its numbers, and b too where that is separate."""
    weights = weight_table(names, W, keep, slice(int(names.separate), None), most)
    matrix = line(names.matrix(keep.layer), sign, weights)
    if not names.separate:
        return matrix
    biases = weight_table(names, W, keep, slice(1), most)
    return line(matrix, "     ", names.bias(keep.layer), sign, biases)


@dataclass(frozen=True)
class Quantities:
    """Those of a traced step. One point's vectors are columns; a batch has a row for each point."""

    project: Project
    names: Names
    x: Matrix
    y: Matrix
    trace: Trace
    gradients: list[Matrix]
    """Those of the objective; the trace has those of L̂."""
    focus: Weight
    row: int
    """The point that is worked out."""

    @property
    def batch(self) -> bool:
        return len(self.x) > 1

    def for_one_point(self, worked: Formula) -> Line:
        return line(words(f"For point {self.row + 1}:  "), worked) if self.batch else worked

    def weight(self, b: int) -> Weight:
        """The weight of layer b that is worked out: the selected one, or one that meets it."""
        focus = self.focus
        if b == focus.layer:
            return focus
        if b == focus.layer + 1:
            return Weight(b, focus.target, 1)
        return Weight(b, 1, max(focus.source, 1) if b == focus.layer - 1 else 1)

    def activations(self, b: int) -> Matrix:
        return self.trace.a[b - 1] if b else self.x

    def derivatives(self, b: int) -> Matrix:
        """h′(z) in layer b."""
        h = self.names.architecture.activations[b - 1]
        return np.asarray(h.derivative(self.trace.z[b - 1], self.trace.a[b - 1]), np.float64)

    def values(
        self, name: Term | Formula, values: Matrix, b: int, first: int = 1, index: int | None = None
    ) -> Quantity:
        """`index` is the neuron that an excerpt keeps; by default the one that is worked out."""
        index = index or (self.weight(b).target if b else max(self.weight(1).source, first))
        shown = table(values, lambda _, j: Neuron(b, j + first), (self.row, index - first))
        return Quantity(formula(name), shown if self.batch else shown.transposed())

    def a(self, b: int) -> Quantity:
        name, a = self.names.vector(b, self.batch), self.activations(b)
        if self.names.is_led(b):
            return self.values(name, np.insert(a, 0, 1, axis=1), b, first=0)
        return self.values(name, a, b)

    def z(self, b: int) -> Quantity:
        return self.values(self.names.z(b, batch=self.batch), self.trace.z[b - 1], b)

    def delta(self, b: int) -> Quantity:
        return self.values(self.names.delta(b, batch=self.batch), self.trace.delta[b - 1], b)

    def slope(self, b: int) -> Quantity:
        name = formula(self.names.activation(b, derivative=True), "(", self.z(b).name, ")")
        return self.values(name, self.derivatives(b), b)

    def output(self) -> Quantity:
        name = self.names.output(batch=self.batch)
        return self.values(name, self.trace.output, self.names.architecture.depth)

    def target(self) -> Quantity:
        name = symbol("Y", TARGET.about) if self.batch else TARGET
        hot = 1 + int(self.y[self.row].argmax()) if self.project.data.classes else None
        return self.values(name, self.y, self.names.architecture.depth, index=hot)

    def matrix(
        self, name: Term | Formula, W: Matrix, b: int, rows: slice | None = None
    ) -> Quantity:
        """By default all the rows that this notation has in W."""
        rows = rows or slice(int(self.names.separate), None)
        shown = weight_table(self.names, W, self.weight(b), rows, MOST_SHOWN)
        return Quantity(formula(name), shown)
