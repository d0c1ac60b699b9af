"""The stages inside an attention layer, forward and backward, worked out for one head."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nnviz.engine.arrays import Matrix, Vector
from nnviz.explain.positions import neuron_of
from nnviz.explain.symbols.heads import head_values, side_by_side
from nnviz.explain.symbols.names import ENTRYWISE, SOFTMAX, Names
from nnviz.explain.symbols.projections import Projection, dot, weighted_sum
from nnviz.explain.symbols.quantities import Quantities, Quantity, equation
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    called,
    equal,
    excerpt,
    factor,
    formula,
    joined,
    number,
    prose,
    symbol,
)

ONWARD = {
    "queries": "queries, keys and values",
    "scores": "scores",
    "shares": "mask and softmax",
    "mixture": "weighted sum",
}
BACK = {
    "mixture_back": "weighted sum",
    "shares_back": "softmax",
    "scores_back": "scores",
}
_RESULTS = {
    "queries": ["Q", "K", "V"],
    "scores": ["S"],
    "shares": ["P"],
    "mixture": ["O"],
    "mixture_back": ["dO", "dP", "dV"],
    "shares_back": ["dS"],
    "scores_back": ["dQ", "dK"],
}
_ABOUT = {
    "Q": "The queries: what each position looks for.",
    "K": "The keys: what each position can be found by.",
    "V": "The values: what each position passes on when it is looked at.",
    "S": "The scores: row t says how well each key fits the query of position t.",
    "P": "The attention weights: row t says how much position t looks at each position.",
    "O": "The values, summed with the attention weights.",
}
MASK = symbol(r"\mathrm{mask}", "Puts −∞ above the diagonal, so that no position sees a later one.")
MEANS = symbol(r"\mathbf{c}", "The mean gradient of each row, weighted by its attention weights.")
ROW_SUMS = symbol(r"\mathrm{rowsum}", "The sum of each row.")


def named(letter: str, back: bool = False, at: str = "") -> Term:
    """One of attention's matrices, or on the way `back` the slope of the loss by it."""
    about = f"How fast the loss changes with each entry of {letter}." if back else _ABOUT[letter]
    name = rf"\Delta^{{{letter}}}" if back else letter
    return symbol(f"{name}_{{{at}}}" if at else name, about)


def projection(names: Names, b: int, letter: str, columns: slice | None = None) -> Projection:
    """The part of W⁽ᵇ⁾ that makes Q, K, V or, of O, the output; or only some `columns` of it."""
    width = names.architecture.output_shapes[b][-1]
    own = range(width * "QKVO".index(letter), 4 * width)[:width][columns or slice(None)]
    return Projection(names, b, letter, columns=slice(own.start, own.stop))


class Head:
    """The one that has the column of the weight that is worked out, for the followed point."""

    def __init__(self, q: Quantities, b: int) -> None:
        self.q, self.b, self.t, point = q, b, q.position, slice(q.row, q.row + 1)
        self._values = head_values(q.trace.heads[b], q.W(b), q.deltas(b), point)
        _, self.count, _, self.size = self._values["Q"].shape
        column = (q.weight(b).target - 1) % (self.count * self.size)
        self.index, self.c = divmod(column, self.size)
        self.columns = slice(self.index * self.size, (self.index + 1) * self.size)
        self.u = int(np.abs(self["S"][self.t, : max(self.t, 1)]).argmax())
        """The earlier position whose score is worked out: the one that is furthest from 0."""

    def __getitem__(self, name: str) -> Matrix:
        return np.asarray(self._values[name][0, self.index])

    def whole(self, name: str) -> Matrix:
        """That of all heads."""
        return side_by_side(self._values[name])

    def results(self, kind: str) -> list[Quantity]:
        return [self._shown(name) for name in _RESULTS[kind]]

    def lines(self, kind: str) -> Iterator[Line]:
        yield from getattr(self, f"_{kind}")()
        if self.count > 1:
            first, last = self.columns.start + 1, self.columns.stop
            yield prose(
                f"This is head {self.index + 1} of {self.count}, which has columns {first} to "
                f"{last} of Q, K, V and O. The other heads work the same way."
            )

    def _queries(self) -> Iterator[Line]:
        q, b = self.q, self.b
        a = q.activations(b - 1)[q.row].reshape(q.architecture.output_shapes[b - 1])
        for letter in "QKV":
            own = projection(q.names, b, letter, self.columns)
            pieces = own.onward(
                q, (q.names.vector(b - 1),), a, lambda t, i: neuron_of(q.architecture, b - 1, t, i)
            )
            yield equation(self._shown(letter), *pieces)
        numbers = weighted_sum(
            q.names,
            q.project.network,
            b,
            self.columns.start + self.c,
            a[self.t],
            lambda i: neuron_of(q.architecture, b - 1, self.t, i),
        )
        yield self._worked("Q", self.t, self.c, numbers)

    def _scores(self) -> Iterator[Line]:
        S, Q, K = map(self._shown, "SQK")
        yield equation(S, Q, K.T, self._root)
        yield self._worked("S", self.t, self.u, self._scaled(self["Q"][self.t], self["K"][self.u]))
        yield prose(
            "A score is the dot product of a query and a key. "
            f"Dividing by the square root of their length, {self.size}, "
            "keeps the scores small."
        )

    def _shares(self) -> Iterator[Line]:
        S, t = self["S"], self.t
        hidden = np.where(np.tri(len(S), dtype=bool), S, -np.inf)
        masked = replace(self._shown("S", hidden), name=called(MASK, named("S")))
        yield equation(self._shown("P"), SOFTMAX, "(", masked, ")")

        def power(u: int | None) -> Formula:
            return formula("⋯") if u is None else formula("exp(", number(S[t, u]), ")")

        total = joined(" + ", map(power, excerpt(t + 1, self.u)))
        yield self._worked("P", t, self.u, formula(power(self.u), " / (", total, ")"))
        yield prose("Softmax works row by row, so each row sums to 1. It turns −∞ into 0.")

    def _mixture(self) -> Iterator[Line]:
        seen = slice(self.t + 1)
        yield equation(*map(self._shown, "OPV"))
        yield self._worked(
            "O", self.t, self.c, dot(self["P"][self.t, seen], self["V"][seen, self.c])
        )

    def _mixture_back(self) -> Iterator[Line]:
        q, (dO, dP, dV, P, V) = self.q, map(self._shown, ("dO", "dP", "dV", "P", "V"))
        W = projection(q.names, self.b, "O")
        W = replace(W, rows=slice(1 + self.columns.start, 1 + self.columns.stop))
        yield equation(dO, q.delta(self.b), W.back(q))
        yield equation(dP, dO, V.T)
        yield equation(dV, P.T, dO)
        yield self._worked("dP", self.t, self.u, dot(self["dO"][self.t], self["V"][self.u]))

    def _shares_back(self) -> Iterator[Line]:
        (dS, P, dP), t, u = map(self._shown, ("dS", "P", "dP")), self.t, self.u
        means = (self["P"] * self["dP"]).sum(axis=1, keepdims=True)
        c = self.q.by_position(MEANS, means)
        yield equation(c, ROW_SUMS, "(", P, ENTRYWISE, dP, ")")
        yield equation(dS, P, ENTRYWISE, "(", dP, " − ", c, ")")
        difference = formula(number(self["dP"][t, u]), " − ", factor(means[t, 0]))
        yield self._worked("dS", t, u, formula(number(self["P"][t, u]), "·(", difference, ")"))
        yield prose("A row of P sums to 1: if one entry rises, others fall. So c is subtracted.")

    def _scores_back(self) -> Iterator[Line]:
        dQ, dK, dS, Q, K = map(self._shown, ("dQ", "dK", "dS", "Q", "K"))
        yield equation(dQ, dS, K, self._root)
        yield equation(dK, dS.T, Q, self._root)
        seen = slice(self.t + 1)
        numbers = self._scaled(self["dS"][self.t, seen], self["K"][seen, self.c])
        yield self._worked("dQ", self.t, self.c, numbers)

    @property
    def _root(self) -> str:
        return f" / √{self.size}"

    def _scaled(self, u: Vector, v: Vector) -> Formula:
        return formula("(", dot(u, v), ")", self._root)

    def _shown(self, name: str, values: Matrix | None = None) -> Quantity:
        values, term = self[name] if values is None else values, named(name[-1], name[0] == "d")
        if name[-1] in "SP":
            return self.q.by_position(term, values[:, : self.q.length], column=self.u + 1)
        return self.q.by_position(term, values, column=self.c + 1)

    def _worked(self, name: str, i: int, j: int, numbers: Formula) -> Line:
        entry = named(name[-1], name[0] == "d", f"{i + 1},{j + 1}")
        return self.q.for_one_point(equal(entry, numbers, number(self[name][i, j])))
