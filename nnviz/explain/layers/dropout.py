"""Dropout as it is written: a random mask in training, and nothing otherwise."""

from collections.abc import Iterator

from nnviz.engine.arrays import Flags
from nnviz.engine.layers.dropout import Dropout
from nnviz.engine.network import Network
from nnviz.explain.layers.explainer import Explainer, Facts, Tile
from nnviz.explain.parts import Neuron, WholeLayer
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import ENTRYWISE, Names
from nnviz.explain.symbols.quantities import Piece, Quantities, Quantity, equation
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    equal,
    formula,
    line,
    number,
    product,
    prose,
    symbol,
    words,
)
from nnviz.explain.symbols.traced import TrainingReading

_REASON = "The division keeps the average value the same as without dropout."


_ART = '<circle cx="-19" r="7"/><circle cx="19" r="7"/><path d="M-5-5L5 5M5-5L-5 5"/>'


class Dropping(Explainer):
    layer: Dropout
    kind = Dropout
    tile = Tile(
        "Dropout", "Switches values off at random in training, against overfitting", "D", _ART
    )
    operation = "dropout"

    @property
    def facts(self) -> Facts:
        rate = f"{self.layer.rate:g}"
        summary = f"{self.layer.label} at the rate {rate}, in training only"
        return Facts(f"dropout {rate}", summary, rf"\mathrm{{drop}}_{{{rate}}}", [f"rate {rate}"])

    def rules(self, names: Names) -> Iterator[Line]:
        a, before = names.vector(self.b), names.vector(self.b - 1)
        masked = formula(self._mask(), ENTRYWISE, before, self._divided)
        in_training, otherwise = equal(a, masked), equal(a, before)
        yield line(words("In training "), in_training, words(", and otherwise "), otherwise)
        yield prose(f"{self._mask().about} {_REASON} δ goes back through the same mask.")

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        neuron, source = Neuron(self.b, j), Neuron(self.b - 1, j)
        result = number(reading.a[self.b][j - 1], neuron)
        kept = reading.kept[self.b - 1] if isinstance(reading, TrainingReading) else None
        if kept is None:
            same = equal(names.value(neuron), names.value(source), result)
            when = (
                "in a frozen layer" if isinstance(reading, TrainingReading) else "outside training"
            )
            return formula(same, words(f"  Nothing is dropped {when}."))
        symbols = formula(self._entry(names, neuron), names.value(source), self._divided)
        numbers = product(float(kept[j - 1]), neuron, reading.a[self.b - 1][j - 1], source)
        numbers = formula(numbers, self._divided)
        return equal(names.value(neuron), () if brief else symbols, numbers, result)

    def forward(self, q: Quantities) -> Iterator[Line]:
        b = self.b

        def one_map(c: int) -> Line:
            return equation(q.a(b, c), *self._masked(q, c, q.a(b - 1, c)))

        if b <= q.project.settings.frozen:
            yield self.worked(q)
            return
        yield from q.for_each_map(b, one_map, self.worked(q))
        yield prose(f"Each update draws a new random mask. {_REASON}")

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, j = self.b, q.trail[self.b - 1]

        def one_map(c: int) -> Line:
            return q.back_to(b - 1, c, *self._masked(q, c, q.delta(b, c)))

        neuron, cell = Neuron(b, j), (q.row, j - 1)
        symbols = formula(self._entry(q.names, neuron), q.names.delta(b, j), self._divided)
        numbers = product(float(self._kept(q)[cell]), neuron, q.deltas(b)[cell], neuron)
        worked = q.worked_back_to(b - 1, symbols, formula(numbers, self._divided))
        yield from q.for_each_map(b - 1, one_map, worked)
        yield prose("What was dropped had no effect on the loss, so no δ goes back to it.")

    @property
    def _divided(self) -> str:
        return f" / (1 − {self.layer.rate:g})"

    def _mask(self, batch: bool = False) -> Term:
        about = f"Each entry of the mask is 0 with probability {self.layer.rate:g}, or else 1."
        name = "R" if batch else r"\mathbf{r}"
        return symbol(f"{name}^{{({self.b})}}", about, WholeLayer(self.b))

    def _entry(self, names: Names, neuron: Neuron) -> Term:
        about = f"1 if {names.place(neuron)} is kept in this step, and 0 if it is dropped."
        return symbol(f"r^{{({self.b})}}_{{{names.index(neuron)}}}", about, neuron)

    def _kept(self, q: Quantities) -> Flags:
        kept = q.trace.kept[self.b - 1]
        assert kept is not None
        return kept

    def _masked(self, q: Quantities, channel: int, values: Quantity) -> list[Piece]:
        mask = q.layer(self._mask, self._kept(q).view("u1"), self.b, channel)
        return [mask, ENTRYWISE, values, self._divided]
