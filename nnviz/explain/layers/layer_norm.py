"""Layer normalization as it is written: each point has a mean and a variance of its own."""

from collections.abc import Iterable, Iterator

from nnviz.engine.arrays import Vector
from nnviz.engine.layers.kind import Maps
from nnviz.engine.layers.layer_norm import LayerNorm
from nnviz.engine.network import Network
from nnviz.explain.layers.explainer import Tile
from nnviz.explain.layers.normalization import (
    Normalization,
    arriving,
    normalized,
    statistics_symbols,
    worked_arriving,
    worked_mean,
)
from nnviz.explain.parts import Neuron, Weight
from nnviz.explain.positions import spot_of
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import Names, derivative_by
from nnviz.explain.symbols.quantities import Quantities, Quantity, equation
from nnviz.explain.symbols.terms import (
    Line,
    Term,
    factor,
    line,
    number,
    product,
    prose,
    symbol,
    table,
)

_ART = '<path d="M-18 0H18" opacity="0.5"/><path d="M-12 0v-6M-4 0v10M4 0v-10M12 0v6"/>'
"""The values of one point, around their mean."""


class LayerNormalization(Normalization):
    kind = LayerNorm
    letters, headings = "LN", ("layer norm", "LN")
    tile = Tile("Layer norm", "Gives the neurons of each point mean 0 and variance 1", "N", _ART)

    def rules(self, names: Names) -> Iterator[Line]:
        yield from self._shared_rules(names, self._explanation)
        a, u, delta, scale, _ = self._general(names)
        s, mean_s, mean_su = self._slopes(u.source[1:])
        back = arriving(s, u, mean_s, mean_su, self._symbols(None)[1])
        yield line(s, " = ", scale, delta, ",     ", derivative_by(a), " = ", back)

    def forward(self, q: Quantities) -> Iterator[Line]:
        b, group = self.b, self._group(q.trail[self.b])
        values = q.activations(b - 1)[q.row, group]
        z, a = q.z(b), q.a(b - 1)
        if isinstance(self.shape, Maps):
            z = self._at_pixel(q, q.names.z(b), q.trace.z[b - 1][q.row, group], b)
            a = self._at_pixel(q, q.names.vector(b - 1), values, b - 1)
        yield equation(z, self.name, "(", a, ")")
        yield from self._worked_statistics(q, values, lambda i: Neuron(b - 1, group[i] + 1))
        yield prose(self._explanation)

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, names = self.b, q.names
        group, i = self._group(q.trail[b - 1]), q.channel(b - 1) - 1
        neuron, scale, scales = Neuron(b, group[i] + 1), Weight(b, 1, i + 1), q.W(b)[1]
        values, deltas = q.activations(b - 1)[q.row, group], q.deltas(b)[q.row, group]
        slopes, us = scales * deltas, normalized(values)
        u, var = self._u(names, neuron), self._symbols(neuron)[1]
        s, mean_s, mean_su = self._slopes(u.source[1:])
        scaled = product(scales[i], scale, deltas[i], neuron)
        symbols = line(s, " = ", names.weight(scale), names.delta(b, neuron.index))
        yield q.for_one_point(line(symbols, " = ", scaled, " = ", number(slopes[i])))
        yield worked_mean(mean_s, slopes, lambda k: factor(slopes[k]))
        yield worked_mean(mean_su, slopes * us, lambda k: product(slopes[k], None, us[k], None))
        numbers = worked_arriving(number(slopes[i]), values[i], slopes, values)
        yield q.worked_back_to(b - 1, arriving(s, u, mean_s, mean_su, var), numbers)
        yield from self._after_backward(q, self._among)

    def _statistics(self, network: Network, reading: Reading, neuron: Neuron) -> Iterable[float]:
        values = reading.a[self.b - 1][self._group(neuron.index)]
        return values.mean(), values.var()

    def _symbols(self, neuron: Neuron | None) -> tuple[Term, Term]:
        indices = f"^{{({self.b})}}"
        if isinstance(self.shape, Maps):
            indices += f"_{{{self._spot(neuron) if neuron else 'r,c'}}}"
        elif self.architecture.reads_sequences:
            indices += f"_{{{spot_of(self.architecture, neuron)[0] + 1 if neuron else 't'}}}"
        return statistics_symbols(indices, f"of {self._among}.")

    def _normalized(self, q: Quantities, c: int) -> Vector:
        return normalized(q.activations(self.b - 1).reshape(-1, self.shape[-1]))[:, c - 1]

    def _group(self, j: int) -> range:
        """The places, from 0, of the values that neuron j is compared with."""
        first = j - 1 - (j - 1) % self.shape[-1]
        return range(first, first + self.shape[-1])

    def _at_pixel(self, q: Quantities, whole: Term, values: Vector, b: int) -> Quantity:
        """All maps of layer b at the pixel that is worked out, as a column."""
        group, keep = self._group(q.trail[self.b]), (q.channel(self.b) - 1, 0)
        spot = self._spot(q.neuron(self.b))
        name = symbol(f"{whole.source}_{{{spot},:}}", f"{whole.about} Here {self._among}.")
        return Quantity((name,), table(values[:, None], lambda i, _: Neuron(b, group[i] + 1), keep))

    def _slopes(self, indices: str) -> tuple[Term, Term, Term]:
        return (
            symbol(f"s{indices}", "How fast the loss changes with u: the scale times δ."),
            symbol(r"\mathrm{mean}(s)", f"The mean of s over {self._among}."),
            symbol(r"\mathrm{mean}(s u)", f"The mean of s times u over {self._among}."),
        )

    @property
    def _among(self) -> str:
        if self.architecture.reads_sequences:
            return "all neurons at one position"
        are_maps = isinstance(self.shape, Maps)
        return "all maps at one pixel" if are_maps else "all neurons for one point"

    @property
    def _explanation(self) -> str:
        return (
            f"The mean and the variance are those of {self._among}. "
            "Other points are not used, so training and prediction are the same."
        )
