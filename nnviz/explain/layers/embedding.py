"""An embedding as it is written: each token looks up its row of W."""

from collections.abc import Iterator

import numpy as np

from nnviz.engine.layers.embedding import Embedding
from nnviz.engine.network import Network
from nnviz.errors import counted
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
    full_sum,
    line,
    number,
    prose,
    symbol,
)
from nnviz.explain.symbols.writing import most_entries

_ART = """<path d="M-23 7L-18-7L-13 7M-21 2H-15M-7 0H5M2-3L5 0L2 3"/>
<rect x="11" y="-12" width="9" height="24" rx="2"/><path d="M11-4H20M11 4H20"/>"""
_LAYOUT = "Row k is the vector of token k. There are no biases."
_BACK = "A row's gradient is the sum of δ over the positions that hold its token."


class LookingUp(Explainer):
    kind = Embedding
    tile = Tile("Embed", "Gives each character a vector of its own, which is learned", "E", _ART)
    operation = "embedding"
    wording = Words(_LAYOUT, _LAYOUT, biases="")

    @property
    def facts(self) -> Facts:
        count, width = self.architecture.shapes[self.b - 1]
        summary = f"{self.layer.label} of {counted(count, 'token')} in {counted(width, 'number')}"
        latex, size = r"\mathrm{embed}", f"{count}·{width}"
        return Facts("embed", f"{summary} each", latex, [f"width {width}"], parameters=size)

    def matrix_labels(self, bias: str) -> MatrixLabels:
        return MatrixLabels(lambda i: f"token {i}", "entry {}".format)

    def entry_name(self, i: int, j: int) -> str:
        return f"entry {j} of token {i}"

    def role(self, i: int, j: int) -> str:
        return f"Entry {j} of token {i}'s vector in the weights"

    def rules(self, names: Names) -> Iterator[Line]:
        entry = symbol(f"W^{{({self.b})}}_{{x_t,j}}", "Entry j of the vector of the token at t.")
        yield equal(names.any_value(self.b), entry)
        yield prose(f"Position t gets the row of W that belongs to its token. {_BACK}")

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        neuron = Neuron(self.b, j)
        t, c = spot_of(self.architecture, neuron)
        weight = Weight(self.b, int(reading.a[0][t]), c + 1)
        return equal(
            names.value(neuron), names.weight(weight), number(reading.a[self.b][j - 1], neuron)
        )

    def forward(self, q: Quantities) -> Iterator[Line]:
        b = self.b
        yield line(
            q.matrix(q.names.matrix(b), q.W(b), b).stated,
            "      ",
            equation(q.z(b), self.name, "(", q.a(0), ")"),
        )
        yield self.worked(q)
        yield prose("Each position gets the row of W that belongs to its token. Rows count from 0.")

    def backward(self, q: Quantities) -> Iterator[Line]:
        yield from ()  # It reads the tokens, which have no δ.

    def gradient(self, q: Quantities) -> Iterator[Line]:
        b, weight = self.b, q.weight(self.b)
        deltas = q.stacked(q.deltas(b), b)[q.x.ravel() == weight.source, weight.target - 1]
        deltas = deltas[deltas != 0] if np.any(deltas) else np.zeros(1)
        sigma = symbol(r"\Sigma\,\delta", f"The sum over the positions of token {weight.source}.")
        total = full_sum(deltas, lambda i: factor(deltas[i]), most_entries())
        result = number(weight.among(q.trace.gradients), weight)
        yield line(q.delta(b).stated, "      ", self.whole_gradient(q))
        by_weight = derivative_by(q.names.weight(weight))
        yield equal(by_weight, sigma, total if len(deltas) > 1 else (), result)
        yield prose(f"{_BACK} A token that isn't in the text gets 0.")
