"""A skip connection as it is written: a sum on the way forward, and two ways back for δ."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from nnviz.engine.arrays import shape_text
from nnviz.engine.layers.add import Add, Shortcut
from nnviz.engine.layers.kind import Maps
from nnviz.engine.network import Network
from nnviz.explain.layers.explainer import Explainer, Facts, MatrixLabels, Tile
from nnviz.explain.parts import Channel, Neuron, Weight, channel_of
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import TRANSPOSED, Names, Words, derivative_by
from nnviz.explain.symbols.projections import Projection
from nnviz.explain.symbols.quantities import Piece, Quantities, Quantity, equation
from nnviz.explain.symbols.skips import Skip
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    called,
    equal,
    factor,
    formula,
    full_sum,
    line,
    number,
    product,
    prose,
    symbol,
    words,
)
from nnviz.explain.symbols.writing import most_entries

_ART = '<path d="M-24 6H12M-18 6C-18-16 18-16 18 0M15 6H21M18 3V9"/><circle cx="18" cy="6" r="6"/>'
_PROJECTS = "The two shapes differ, so a projection first gives the skipped values the new one."
_BOTH_WAYS = "A sum passes its δ on unchanged: to the layer before it, and back along the skip."


class Adding(Explainer):
    layer: Add
    kind = Add
    tile = Tile("Skip", "Adds the values of an earlier layer", "K", _ART)
    operation = "sum"
    wording = Words(
        "They project what the skip brings. Column j feeds neuron or map j, and row 0 holds the "
        "biases.",
        "They project what the skip brings. Row j feeds neuron or map j.",
        z="The sum",
    )

    @property
    def shortcut(self) -> Shortcut:
        return self.architecture.shortcuts[self.b]

    @property
    def facts(self) -> Facts:
        (_, reads, gives, stride), count = self.shortcut, ""
        summary, settings = f"{self.layer.label} from {self._source}", [f"from {self._source}"]
        if self.shortcut.projects:
            summary += f", projected from {shape_text(reads)} to {shape_text(gives)}"
            summary += f" with a stride of {stride}" if stride > 1 else ""
            count = f"(1 + {reads[-1]})·{gives[-1]}"
            settings.append("projected")
        summary = self._with_activation(summary)
        return Facts("add", summary, r"\mathrm{add}", settings, parameters=count)

    def matrix_labels(self, bias: str) -> MatrixLabels:
        if not self.shortcut.projects:
            return super().matrix_labels(bias)
        key = f"“from” numbers the {self._unit}s of {self._source}."
        return MatrixLabels(lambda i: f"from {i}" if i else bias, "to {}".format, key)

    def role(self, i: int, j: int) -> str:
        start = f"weight from {self._unit} {i} of {self._source} to" if i else "bias of"
        return f"The {start} {self._unit} {j}"

    def applied_to(self, names: Names, before: Formula) -> Formula:
        skip = Skip(names, self.b)
        is_plain = not self.shortcut.projects or skip.is_by_pixel
        if is_plain or names.separate or self.architecture.reads_sequences:
            return self.added(names, before, skip.values())
        listed = names.listed(self.shortcut.source)
        return formula(before, " + ", names.matrix(self.b), TRANSPOSED, listed)

    def added(self, names: Names, before: Formula, skipped: Formula) -> Formula:
        """Its z, from the formulas of both that it reads. As in a dense layer, lists are rows
        unless biases are separate."""
        if Skip(names, self.b).is_by_pixel:
            skipped = called(Skip(names, self.b).projection, skipped)
        elif self.shortcut.projects and self.architecture.reads_sequences:
            skipped = Projection(names, self.b).written(skipped)
        elif self.shortcut.projects:
            first, second = names.in_order(skipped, formula(names.matrix(self.b)))
            bias = formula(" + ", names.bias(self.b)) if names.separate else ()
            skipped = formula(first, "\u2009", second, bias)
        return formula(before, " + ", skipped)

    def batch_form(self, names: Names, n: int) -> tuple[Formula, str]:
        b, skip = self.b, Skip(names, self.b)
        own, skipped = (shape_text((n, *shape)) for shape in (self.shape, self.shortcut.reads))
        z = self.added(names, (names.vector(b - 1, True),), skip.values(True))
        if self.shortcut.projects and not skip.is_by_pixel:
            rows = formula(skip.values(True), names.matrix(b), TRANSPOSED)
            z = formula(names.vector(b - 1, True), " + ", rows, " + ", names.bias(b), TRANSPOSED)
        return z, f"{own} from {own} and {skipped}"

    def rules(self, names: Names) -> Iterator[Line]:
        s, skip = self.shortcut.source, Skip(names, self.b)
        text = f"It adds the values of {self._source} to those of layer {self.b - 1}."
        if any(each.projects for each in self.architecture.shortcuts.values()):
            text += (
                " Where the shapes differ, a skip has weights that project its values first: a "
                "dense layer for a list, or a 1 × 1 convolution for maps."
            )
        yield prose(f"{text} {_BOTH_WAYS} So the δ of a layer that a skip reads has two terms.")
        if not s:
            return
        back = formula(names.delta(self.b))
        if skip.is_by_pixel:
            back = skip.back_name(back)
        elif self.shortcut.projects and self.architecture.reads_sequences:
            back = formula(back, Projection(names, self.b).name_back)
        elif self.shortcut.projects:
            back = formula(skip.weights_back, TRANSPOSED if names.separate else (), back)
        chain = words(f"what layer {s + 1} passes back")
        yield line(derivative_by(names.vector(s)), " = ", chain, " + ", back)

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        b, own, before = self.b, Neuron(self.b, j), Neuron(self.b - 1, j)
        sources = Skip(names, b).sources(j)
        a = reading.a[self.shortcut.source][sources[0].index - 1 : sources[-1].index]
        symbols, numbers = formula(names.value(sources[0])), formula(factor(a[0], sources[0]))
        if self.shortcut.projects:
            c = channel_of(own, self.architecture)
            w, bias = network.weights[b - 1][:, c - 1], Weight(b, 0, c)

            def term(i: int) -> Formula:
                return names.in_order(*product(a[i], sources[i], w[1 + i], Weight(b, 1 + i, c)))

            pair = r"\,".join(names.in_order(self._letter(names), "w" if names.separate else "W"))
            about = f"The sum over the {self._unit}s of {self._source}, each times its weight."
            symbols = formula(symbol(rf"\Sigma\,{pair}", about), " + ", names.weight(bias))
            total = full_sum(a * w[1:], term, most_entries())
            total = formula(factor(float(a @ w[1:]))) if brief else total
            numbers = formula(total, " + ", factor(w[0], bias))
        return equal(
            names.z(b, j),
            formula(names.value(before), " + ", symbols),
            formula(number(reading.a[b - 1][j - 1], before), " + ", numbers),
            number(reading.z[b - 1][j - 1], own),
        )

    def forward(self, q: Quantities) -> Iterator[Line]:
        b, skip = self.b, Skip(q.names, self.b)

        def one_map(c: int) -> Line:
            if not self.shortcut.projects or skip.is_by_pixel:
                return equation(q.z(b, c), q.a(b - 1, c), " + ", self._skipped(q, c))
            return equation(q.z(b), q.a(b - 1), " + ", *self._projected_list(q))

        yield from q.for_each_map(b, one_map, self.worked(q))
        brings = f"The skip brings the values of {self._source}, which are added entry by entry."
        yield prose(f"{brings} {_PROJECTS}" if self.shortcut.projects else brings)

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, j = self.b, q.trail[self.b - 1]
        numbers = formula(number(q.deltas(b)[q.row, j - 1], Neuron(b, j)))
        worked = q.worked_back_to(b - 1, formula(q.names.delta(b, j)), numbers)
        yield from q.for_each_map(b - 1, lambda c: q.back_to(b - 1, c, q.delta(b, c)), worked)
        yield prose(_BOTH_WAYS)

    def gradient(self, q: Quantities) -> Iterator[Line]:
        b, names, weight, skip = self.b, q.names, q.weight(self.b), Skip(q.names, self.b)
        yield self.whole_gradient(q)
        deltas = q.deltas(b)[:, weight.target - 1 :: self.shape[-1]].ravel()
        read = skip.read(q.activations(self.shortcut.source))
        a = read[..., weight.source - 1].ravel() if weight.source else np.ones(len(deltas))
        total = full_sum(a * deltas, lambda i: product(a[i], None, deltas[i], None), most_entries())
        over = "the points and their pixels" if skip.is_by_pixel else "the points"
        over = "all positions" if self.architecture.reads_sequences else over
        about = f"The sum over {over}: the weight's input times its output's δ."
        symbols = symbol(rf"\Sigma\,{self._letter(names) if weight.source else ''}\,\delta", about)
        result = number(weight.among(q.trace.gradients), weight)
        yield equal(derivative_by(names.weight(weight)), symbols, total, result)

    @property
    def _source(self) -> str:
        return f"layer {self.shortcut.source}" if self.shortcut.source else "the input"

    @property
    def _unit(self) -> str:
        return "map" if isinstance(self.shape, Maps) else "neuron"

    def _letter(self, names: Names) -> str:
        s = self.shortcut.source
        return f"{'h' if names.separate else 'a'}^{{({s})}}" if s else "x"

    def _skipped(self, q: Quantities, c: int) -> Quantity:
        """What is added, which has the shape of this layer."""
        b, skip, a = self.b, Skip(q.names, self.b), q.activations(self.shortcut.source)
        if not isinstance(self.shape, Maps):
            return q.values(skip.values(q.batch), a, self.shortcut.source, index=q.trail[b])
        values = skip.onward(q.W(b), a[q.row][None])[0]
        if self.shortcut.projects:
            name = called(q.names.one_map(skip.projection, Channel(b, c)), skip.values())
            return Quantity(name, q.grid(values, b, c))
        s = self.shortcut.source
        name = formula(q.names.one_map(q.names.vector(s), Channel(s, c)))
        return Quantity(name, q.grid(values, b, c, owner=s))

    def _projected_list(self, q: Quantities) -> tuple[Piece, ...]:
        b, names, a = self.b, q.names, q.led(self.shortcut.source)
        matrix = partial(q.matrix, W=q.W(b), b=b)
        W, bias = matrix(names.matrix(b)), matrix(names.bias(b), rows=slice(1))
        if not names.separate:
            return (a, W) if q.batch else (W.T, a)
        return (a, W.T, " + ", bias.T) if q.batch else (W, a, " + ", bias)
