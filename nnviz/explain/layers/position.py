"""The position layer as it is written: each position adds a row of W of its own."""

from collections.abc import Iterator

from nnviz.engine.layers.position import Position
from nnviz.engine.network import Network
from nnviz.explain.layers.explainer import Explainer, Facts, MatrixLabels, Tile
from nnviz.explain.parts import Neuron, Weight
from nnviz.explain.positions import spot_of
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import Names, Words, derivative_by
from nnviz.explain.symbols.quantities import Quantities, equation
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    equal,
    factor,
    formula,
    full_sum,
    number,
    prose,
    symbol,
)
from nnviz.explain.symbols.writing import most_entries

_ART = '<path d="M-22 10H22M-18 10V6M-6 10V1M6 10V-5M18 10V-11M-18-7H-10M-14-11V-3"/>'
_LAYOUT = "Row t is the vector of position t. There are no biases."
_WHY = "So the same token gets another vector at another position."
_BACK = "A sum passes its δ on unchanged: to the layer before it, and to the position's row of W."


class Placing(Explainer):
    kind = Position
    tile = Tile("Position", "Adds a learned vector that says where a character stands", "O", _ART)
    operation = "positions"
    wording = Words(_LAYOUT, _LAYOUT, biases="", first_row=1)

    @property
    def facts(self) -> Facts:
        length, width = self.shape
        summary = f"{self.layer.label}: a vector is added at each of the {length} positions"
        return Facts("position", summary, r"\mathrm{pos}", parameters=f"{length}·{width}")

    def matrix_labels(self, bias: str) -> MatrixLabels:
        return MatrixLabels(lambda i: f"position {i + 1}", "entry {}".format)

    def entry_name(self, i: int, j: int) -> str:
        return f"entry {j} of position {i + 1}"

    def role(self, i: int, j: int) -> str:
        return f"Entry {j} of position {i + 1}'s vector in the weights"

    def applied_to(self, names: Names, before: Formula) -> Formula:
        return formula(before, " + ", names.matrix(self.b))

    def rules(self, names: Names) -> Iterator[Line]:
        entry = symbol(f"W^{{({self.b})}}_{{t,j}}", "Entry j of the vector of position t.")
        yield equal(names.any_value(self.b), formula(names.any_value(self.b - 1), " + ", entry))
        yield prose(f"{_WHY} {_BACK}")

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        own, before = Neuron(self.b, j), Neuron(self.b - 1, j)
        t, c = spot_of(self.architecture, own)
        weight = Weight(self.b, t, c + 1)
        a, w = reading.a[self.b - 1][j - 1], weight.among(network.weights)
        return equal(
            names.value(own),
            formula(names.value(before), " + ", names.weight(weight)),
            formula(number(a, before), " + ", factor(w, weight)),
            number(reading.a[self.b][j - 1], own),
        )

    def forward(self, q: Quantities) -> Iterator[Line]:
        b = self.b
        W = q.by_position(q.names.matrix(b), q.W(b), lambda t, c: Weight(b, t, c + 1), q.channel(b))
        yield equation(q.z(b), q.a(b - 1), " + ", W)
        yield self.worked(q)
        yield prose(f"Each position adds its own row of W. {_WHY}")

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, j = self.b, q.trail[self.b - 1]
        yield q.back_to(b - 1, None, q.delta(b))
        numbers = formula(number(q.deltas(b)[q.row, j - 1], Neuron(b, j)))
        yield q.worked_back_to(b - 1, formula(q.names.delta(b, j)), numbers)
        yield prose(_BACK)

    def gradient(self, q: Quantities) -> Iterator[Line]:
        weight = q.weight(self.b)
        j = weight.source * self.shape[-1] + weight.target
        deltas, many = q.deltas(self.b)[:, j - 1], len(q.x) > 1
        sigma = formula(symbol(r"\Sigma", "The sum over the texts of the batch."), " ")
        total = full_sum(deltas, lambda i: factor(deltas[i]), most_entries())
        delta = formula(sigma if many else (), q.names.delta(self.b, j))
        result = number(weight.among(q.trace.gradients), weight)
        yield self.whole_gradient(q)
        yield equal(derivative_by(q.names.weight(weight)), delta, total if many else (), result)
