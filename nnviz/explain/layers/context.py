"""The context layer as it is written: the last few vectors, side by side."""

from collections.abc import Iterator

from nnviz.engine.layers.context import Context
from nnviz.engine.network import Network
from nnviz.errors import counted
from nnviz.explain.layers.explainer import Explainer, Facts, Tile
from nnviz.explain.parts import Neuron
from nnviz.explain.positions import neuron_of, spot_of
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import TRANSPOSED, Names
from nnviz.explain.symbols.quantities import Quantities, equation
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    equal,
    factor,
    formula,
    full_sum,
    joined,
    number,
    plain,
    prose,
    symbol,
    words,
)
from nnviz.explain.symbols.writing import most_entries

_ART = """<rect x="-12" y="-9" width="36" height="18" rx="4"/><circle cx="-21" r="3" opacity="0.5"/>
<circle cx="-4" r="3"/><circle cx="6" r="3"/><circle cx="16" r="3"/>"""
_BACK = "A value was copied to several positions, so it gets the sum of their δ."


class Gathering(Explainer):
    layer: Context
    kind = Context
    tile = Tile("Context", "Puts the vectors of the last few characters side by side", "W", _ART)
    operation = "context"

    @property
    def facts(self) -> Facts:
        size = self.layer.size
        summary = f"{self.layer.label} of the last {counted(size, 'position')}"
        sizes = f"{size}·{self.before[-1]} = {self.shape[-1]} numbers at each position"
        latex = rf"\mathrm{{context}}_{{{size}}}"
        return Facts(f"context {size}", summary, latex, [f"size {size}"], sizes)

    def rules(self, names: Names) -> Iterator[Line]:
        yield prose(f"{self._explanation} {_BACK}")

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        own = Neuron(self.b, j)
        t, c = spot_of(self.architecture, own)
        slot, i = divmod(c, self.before[-1])
        result = number(reading.a[self.b][j - 1], own)
        if (earlier := t - (self.layer.size - 1 - slot)) < 0:
            return formula(equal(names.value(own), result), words("  It lies before the start."))
        source = neuron_of(self.architecture, self.b - 1, earlier, i)
        return equal(names.value(own), names.value(source), result)

    def forward(self, q: Quantities) -> Iterator[Line]:
        yield equation(q.z(self.b), self.name, "(", q.a(self.b - 1), ")")
        yield self.worked(q)
        yield prose(self._explanation)

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, size, (length, width) = self.b, self.layer.size, self.before
        t, i = spot_of(self.architecture, q.neuron(b - 1))
        copies = [
            neuron_of(self.architecture, b, t + later, (size - 1 - later) * width + i)
            for later in range(min(size, length - t))
        ]
        deltas = q.deltas(b)[q.row, [copy.index - 1 for copy in copies]]
        about = "Backward through the context layer: each δ goes back to the value that was copied."
        back = formula(symbol(self.name.source, about), TRANSPOSED)
        yield q.back_to(b - 1, None, back, "(", q.delta(b), ")")
        symbols = [q.names.delta(b, copy.index) for copy in copies]
        symbols = symbols if len(symbols) <= 4 else [symbols[0], plain("⋯"), symbols[-1]]
        numbers = full_sum(deltas, lambda k: factor(deltas[k], copies[k]), most_entries())
        yield q.worked_back_to(b - 1, joined(" + ", symbols), numbers)
        yield prose(_BACK)

    @property
    def _explanation(self) -> str:
        return (
            f"Each position gets the last {counted(self.layer.size, 'vector')} side by side, the "
            "oldest first and its own last. Before the start there are zeros."
        )
