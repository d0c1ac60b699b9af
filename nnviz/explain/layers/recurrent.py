"""The recurrent layer as it is written: a dense layer that also reads its own last state."""

from collections.abc import Iterator

import numpy as np

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.recurrent import Recurrent
from nnviz.engine.network import Network
from nnviz.errors import counted
from nnviz.explain.layers.explainer import Explainer, Facts, MatrixLabels, Tile
from nnviz.explain.parts import Neuron, Weight
from nnviz.explain.positions import neuron_of, spot_of
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import Names, Words
from nnviz.explain.symbols.projections import Projection, weighted_sum, worked_gradient
from nnviz.explain.symbols.quantities import Quantities, Returning, equation
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    called,
    equal,
    formula,
    line,
    number,
    prose,
    symbol,
    words,
)

_ART = """<circle cy="5" r="7"/><path d="M-22 5H-7M7 5H22M5 0C16-17-16-17-5 0M-9-1L-5 0L-4-5"/>"""
_PREVIOUS = symbol(r"\mathrm{prev}", "Each position gets the row before it, and the first gets 0.")
_NEXT = symbol(r"\mathrm{next}", "Each position gets the row after it, and the last gets 0.")
_ORDER = (
    "The positions are calculated in order, since each needs the state of the one before. "
    "The state starts at 0."
)


class Recurring(Explainer):
    kind = Recurrent
    tile = Tile(
        "Recurrent", "Reads one character after the other, and remembers in a state", "U", _ART
    )
    operation = "weighted sums"
    wording = Words(
        "Column j feeds neuron j: its bias, the weights from the input, then those from the state.",
        "Row j feeds neuron j: the weights from the input, then those from the state.",
    )

    @property
    def facts(self) -> Facts:
        inputs, width = self.before[-1], self.shape[-1]
        neurons = counted(width, "neuron")
        summary = self._with_activation(f"{self.layer.label} of {neurons}")
        count = f"(1 + {inputs} + {width})·{width}"
        latex = rf"\mathrm{{rnn}}^{{({self.b})}}"
        return Facts("recurrent", summary, latex, [neurons], parameters=count)

    def matrix_labels(self, bias: str) -> MatrixLabels:
        key = "“state” means this layer's own neurons at the position before."
        return MatrixLabels(lambda i: self._source(i, "from") if i else bias, "to {}".format, key)

    def entry_name(self, i: int, j: int) -> str:
        return f"weight from {self._source(i, 'input')} to {j}" if i else f"bias of {j}"

    def rules(self, names: Names) -> Iterator[Line]:
        b, own = self.b, Projection.of_state(names, self.b)
        before, state = names.any_row(b - 1), names.any_row(b, "t-1")
        z = Term(rf"\mathbf{{z}}^{{({b})}}_t")
        total = Projection(names, b).written(formula(before, ", ", state), is_list=True)
        yield line(z, " = ", total, ",     ", names.any_row(b), " = ", called(names.function(b), z))
        yield prose(f"{_ORDER} δ goes through them in reverse: backpropagation through time.")
        later, delta = (Term(rf"\boldsymbol{{\delta}}^{{({b})}}_{{{t}}}") for t in ("t+1", "t"))
        slope = called(names.activation(b, derivative=True), z)
        chain = words("what later layers pass back")
        yield line(delta, " = (", chain, " + ", later, own.name_back, ") ", Term(r"\odot"), slope)

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        b, own = self.b, Neuron(self.b, j)
        t, c = spot_of(self.architecture, own)
        read = self._read(reading.a[b - 1][None], reading.a[b][None])[t]
        about = "The sum over the inputs here and the last state, each times its weight."
        sigma = symbol(r"\Sigma\,\mathrm{input} \cdot w + \Sigma\,\mathrm{state} \cdot w", about)
        symbols = formula(sigma, " + ", names.weight(Weight(b, 0, c + 1)))
        numbers = weighted_sum(names, network, b, c, read, lambda i: self._neuron(t, i))
        result = number(reading.z[b - 1][j - 1], own)
        return equal(names.z(b, j), symbols, () if brief else numbers, result)

    def forward(self, q: Quantities) -> Iterator[Line]:
        b, names = self.b, q.names
        read = self._read(q.activations(b - 1)[q.row][None], q.activations(b)[q.row][None])
        both = formula(names.vector(b - 1), ", ", called(_PREVIOUS, names.vector(b)))
        pieces = Projection(names, b).onward(q, both, read, self._neuron, is_list=True)
        yield equation(q.z(b), *pieces)
        yield self.worked(q)
        yield prose(_ORDER)

    def backward(self, q: Quantities) -> Iterator[Line]:
        b = self.b
        inputs = Projection(q.names, b, "in", rows=slice(1, 1 + self.before[-1]))
        yield q.back_to(b - 1, None, q.delta(b), inputs.back(q))
        yield q.worked_back_to(b - 1, *inputs.worked_back(q, q.position, q.channel(b - 1)))

    def returning(self, q: Quantities) -> Returning:
        b, t, state = self.b, q.position, Projection.of_state(q.names, self.b)
        later = np.pad(q.stacked(q.deltas(b)[q.row], b), ((0, 1), (0, 0)))[1:]
        shown = q.by_position(called(_NEXT, q.names.delta(b)), later, column=q.channel(b))
        if t + 1 < q.length:
            return Returning((shown, state.back(q)), *state.worked_back(q, t + 1, q.channel(b)))
        nothing = symbol("0", "No δ comes back from after the last position.")
        return Returning((shown, state.back(q)), (nothing,), formula("0"))

    def gradient(self, q: Quantities) -> Iterator[Line]:
        b, weight = self.b, q.weight(self.b)
        read = self._read(q.activations(b - 1), q.activations(b))
        yield self.whole_gradient(q)
        yield worked_gradient(q, weight, read, q.stacked(q.deltas(b), b))
        yield prose("All positions share the weights, so each of them adds to the gradient.")

    def _read(self, before: Matrix, own: Matrix) -> Matrix:
        """The inputs beside the last state, with a row for each position of each point."""
        states = np.pad(own.reshape(-1, *self.shape), ((0, 0), (1, 0), (0, 0)))[:, :-1]
        return np.hstack([before.reshape(-1, self.before[-1]), states.reshape(-1, self.shape[-1])])

    def _neuron(self, t: int, i: int) -> Neuron | None:
        """What stands in `_read` at position t and column i."""
        if i < self.before[-1]:
            return neuron_of(self.architecture, self.b - 1, t, i)
        return neuron_of(self.architecture, self.b, t - 1, i - self.before[-1]) if t else None

    def _source(self, i: int, word: str) -> str:
        return f"{word} {i}" if i <= self.before[-1] else f"state {i - self.before[-1]}"
