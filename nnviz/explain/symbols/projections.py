"""A block of W that multiplies the vector at each position, forward and backward."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.network import Network
from nnviz.explain.parts import Neuron, Weight, WeightMatrix
from nnviz.explain.positions import neuron_of
from nnviz.explain.symbols.names import TRANSPOSED, Names, derivative_by
from nnviz.explain.symbols.quantities import Piece, Quantities, Quantity, without_noise
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    equal,
    factor,
    formula,
    full_sum,
    line,
    number,
    product,
    symbol,
    table,
    words,
)
from nnviz.explain.symbols.writing import most_entries

_BLOCKS = {
    "Q": "that make the queries",
    "K": "that make the keys",
    "V": "that make the values",
    "O": "that make the output of the weighted sums",
    "in": "from its input",
    "state": "from its own last state",
}


@dataclass(frozen=True)
class Projection:
    """These `rows` and `columns` of the engine's W⁽ᵇ⁾, with the biases of those columns."""

    names: Names
    b: int
    block: str = ""
    """Its subscript, unless it is the whole matrix."""
    rows: slice = field(default_factory=lambda: slice(1, None))
    columns: slice = field(default_factory=lambda: slice(None))

    @classmethod
    def of_state(cls, names: Names, b: int) -> "Projection":
        """What a recurrent layer's last state goes through."""
        return cls(names, b, "state", slice(-names.architecture.output_shapes[b][-1], None))

    @property
    def name(self) -> Term:
        if not self.block:
            return self.names.matrix(self.b)
        about = f"The weights of layer {self.b} {_BLOCKS[self.block]}."
        return symbol(self._subscripted("W"), about, WeightMatrix(self.b))

    @property
    def bias(self) -> Term:
        whole = self.names.bias(self.b)
        return replace(whole, source=self._subscripted(r"\mathbf{b}")) if self.block else whole

    @property
    def name_back(self) -> Formula:
        """What a row of δ is multiplied by."""
        if self.names.separate:
            return (self.name,)
        if self.block in ("in", "state"):
            return self.name, TRANSPOSED
        about = "Those weights without row 0: no δ flows to the constant."
        source = f"W^{{({self.b})}}_{{{self.block}{',' if self.block else ''}1:}}"
        return symbol(source, about, WeightMatrix(self.b, biases=False)), TRANSPOSED

    def written(self, read: Formula, is_list: bool = False) -> Formula:
        """`read` names rows, or `is_list` of several that stand side by side."""
        if not self.names.separate:
            return formula("(1, ", read, ")", self.name)
        read = formula("(", read, ")") if is_list else read
        return formula(read, self.name, TRANSPOSED, " + ", self.bias, TRANSPOSED)

    def onward(
        self,
        q: Quantities,
        name: Formula,
        read: Matrix,
        part: Callable[[int, int], Neuron | None],
        is_list: bool = False,
    ) -> tuple[Piece, ...]:
        """The same with numbers. `read` has a row for each position, whose cells `part` names."""
        W = q.W(self.b)
        if self.names.separate:
            rows = q.by_position(formula("(", name, ")") if is_list else name, read, part)
            weights = self._shown(q, (self.name, TRANSPOSED), W, self.rows)
            return rows, weights, " + ", self._shown(q, (self.bias, TRANSPOSED), W, slice(1))
        led = np.insert(read, 0, 1, axis=1)
        rows = q.by_position(
            formula("(1, ", name, ")"), led, lambda t, i: part(t, i - 1) if i else None
        )
        return rows, self._shown(q, (self.name,), W, slice(None))

    def back(self, q: Quantities) -> Quantity:
        return replace(self._shown(q, (), q.W(self.b), self.rows).T, name=self.name_back)

    def worked_back(
        self,
        q: Quantities,
        t: int,
        c: int,
        slopes: tuple[str, Matrix] | None = None,
        most: int | None = None,
    ) -> tuple[Formula, Formula]:
        """What goes back to entry c, from 1, of what it read at position t, in symbols and numbers.

        It comes from the layer's δ, or else from `slopes`: a name, and a row for each position.
        """
        b, W = self.b, q.W(self.b)
        name, values = slopes or (f"\\delta^{{({b})}}", q.stacked(q.deltas(b)[q.row], b))
        i, columns = range(len(W))[self.rows][c - 1], range(W.shape[1])[self.columns]
        w, own = W[i, self.columns], values[t]

        def term(k: int) -> Formula:
            neuron = None if slopes else neuron_of(q.architecture, b, t, k)
            return product(own[k], neuron, w[k], Weight(b, i, columns[k] + 1))

        about = (
            f"The sum over the neurons that read this value at position {t + 1}: δ times weight."
        )
        total = symbol(rf"\Sigma_k\,{name}_{{{t + 1},k}}\,w_k", about)
        return (total,), full_sum(w * own, term, most or most_entries())

    def gradient(self, q: Quantities, read: Term, slopes: Term) -> Line:
        """`read` names what it multiplied, and `slopes` those of the loss by its results."""
        values = q.trace.gradients[self.b - 1]
        summed = (symbol(r"\Sigma", "The sum over the texts of the batch."),) * (len(q.x) > 1)
        by_weights = derivative_by(self.name)
        if not self.names.separate:
            numbers = self._shown(q, (), values, slice(None)).numbers
            rule = formula(summed, "(1, ", read, ")", TRANSPOSED, slopes)
            return line(by_weights, " = ", rule, " = ", numbers)
        weights, biases = (self._shown(q, (), values, rows).T for rows in (self.rows, slice(1)))
        return line(
            line(by_weights, " = ", summed, slopes, TRANSPOSED, read, " = ", weights.numbers),
            line("     ", derivative_by(self.bias), " = ", words("the sum of the rows of ")),
            line(slopes, " = ", biases.numbers),
        )

    def _subscripted(self, letter: str) -> str:
        block = self.block if len(self.block) == 1 else rf"\mathrm{{{self.block}}}"
        return f"{letter}^{{({self.b})}}_{{{block}}}"

    def _shown(self, q: Quantities, name: Formula, W: Matrix, rows: slice) -> Quantity:
        """Laid out as the engine has it."""
        sources, targets = range(len(W))[rows], range(W.shape[1])[self.columns]
        pairs = zip((sources, targets), q.weight(self.b).cell, strict=True)
        row, column = (span.index(i) if i in span else 0 for span, i in pairs)
        cells = table(
            without_noise(W)[rows, self.columns],
            lambda i, j: Weight(self.b, sources[i], targets[j] + 1),
            (row, column),
        )
        return Quantity(name, cells)


def dot(u: Vector, v: Vector) -> Formula:
    return full_sum(u * v, lambda i: product(u[i], None, v[i], None), most_entries())


def weighted_sum(
    names: Names,
    network: Network,
    b: int,
    column: int,
    read: Vector,
    part: Callable[[int], Neuron | None],
) -> Formula:
    """The numbers that give one column's z. `part` names each entry of what it has `read`."""
    w = network.weights[b - 1][:, column]

    def term(i: int) -> Formula:
        return names.in_order(*product(read[i], part(i), w[1 + i], Weight(b, 1 + i, column + 1)))

    total = full_sum(read * w[1:], term, most_entries())
    return formula(total, " + ", factor(w[0], Weight(b, 0, column + 1)))


def worked_gradient(q: Quantities, weight: Weight, read: Matrix, slopes: Matrix) -> Line:
    """`read` and `slopes` have a row for each position of each point."""
    deltas = slopes[:, (weight.target - 1) % slopes.shape[1]]
    a = read[:, weight.source - 1] if weight.source else np.ones(len(read))
    counts = (np.arange(q.x.shape[1]) < q.lengths[:, None]).ravel()
    about = "The sum over the positions: the weight's input times its output's δ."
    total = symbol(r"\Sigma_t\,\mathrm{input}_t \cdot \mathrm{slope}_t", about)
    result = number(weight.among(q.trace.gradients), weight)
    return equal(
        derivative_by(q.names.weight(weight)), total, dot(a[counts], deltas[counts]), result
    )
