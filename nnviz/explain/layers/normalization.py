"""Batch normalization as it is written. Its scales and shifts go by their places in W."""

from collections.abc import Callable, Iterator

import numpy as np

from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.layers.kind import Maps
from nnviz.engine.layers.normalization import EPSILON, MOMENTUM, BatchNorm
from nnviz.engine.network import Network
from nnviz.errors import counted
from nnviz.explain.layers.explainer import Explainer, MatrixLabels
from nnviz.explain.layers.tiles import Art, Stroke, Tile
from nnviz.explain.parts import Neuron, Weight, channel_of
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import Names, Words, derivative_by
from nnviz.explain.symbols.quantities import Quantities, TrainingReading, equation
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
    words,
)

MOST_SUMMANDS = 5
_ROWS = "shift", "scale"
_EPSILON = symbol(r"\varepsilon", "10⁻⁵, which keeps the division finite.")


def _bell(side: float) -> Art:
    """A bell curve, centered on 0."""
    z, half = np.linspace(-3, 3, 41), 0.4 * side
    yield Stroke(np.column_stack([z * 20 / 3, half - 2 * half * np.exp(-(z**2) / 2)]))
    yield Stroke([(0, 1 - half), (0, 1 + half)], is_faint=True)


class Normalization(Explainer):
    kind = BatchNorm
    tile = Tile(
        "Batch norm", "Gives each neuron or map mean 0 and variance 1 in a batch", "B", _bell
    )
    operation = "normalization"
    wording = Words(
        "Row 0 holds the shifts, and row 1 the scales.",
        "They are the scales.",
        "shifts",
        "The normalized, scaled and shifted value",
    )

    @property
    def heading(self) -> str:
        return self._with_activation("norm")

    @property
    def summary(self) -> str:
        return f"{self.layer.label} of {counted(self.shape[-1], self._owner)}"

    @property
    def count(self) -> str:
        return f"2·{self.shape[-1]}"

    def matrix_labels(self, bias: str) -> MatrixLabels:
        return MatrixLabels(_ROWS.__getitem__, self._owner)

    def entry_name(self, i: int, j: int) -> str:
        return self.role(i, j).removeprefix("The ").replace("neuron ", "")

    def role(self, i: int, j: int) -> str:
        return f"The {_ROWS[i]} of {self._owner} {j}"

    def name(self, names: Names) -> Term:
        return self.named(rf"\mathrm{{BN}}^{{({self.b})}}")

    def rules(self, names: Names) -> Iterator[Line]:
        b, up = self.b, f"^{{({self.b})}}"
        spot = "r,c,j" if isinstance(self.shape, Maps) else "j"
        a = Term(names.value(Neuron(b - 1, 1)).source.rpartition("_")[0] + f"_{{{spot}}}")
        scale, shift = (
            (f"w{up}_{{j,1}}", f"b{up}_j")
            if names.separate
            else (f"W{up}_{{1,j}}", f"W{up}_{{0,j}}")
        )
        u, z, delta = (Term(f"{letter}{up}_{{{spot}}}") for letter in ("u", "z", r"\delta"))
        scale_term, shift_term = symbol(scale, "The scale."), symbol(shift, "The shift.")
        standard = _standardized(a, self._mean("j"), self._variance("j"), _EPSILON)
        yield line(u, " = ", standard, ",     ", z, " = ", scale_term, u, " + ", shift_term)
        yield line(
            words(
                f"In training, the mean and the variance are those of {self._owner} j over "
                f"{self._over('the batch')}. Otherwise they are running averages, which each step "
                f"moves {MOMENTUM:.0%} of the way to the batch's."
            )
        )
        total = symbol(r"\Sigma", f"The sum over {self._over('the batch')}.")
        by_scale = formula(derivative_by(scale_term), " = ", total, " ", delta, u)
        yield line(by_scale, ",     ", derivative_by(shift_term), " = ", total, " ", delta)
        back = _arriving(scale_term, delta, u, *self._means(), self._variance("j"), _EPSILON)
        yield line(derivative_by(a), " = ", back)

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        b, neuron, source = self.b, Neuron(self.b, j), Neuron(self.b - 1, j)
        c, W = channel_of(neuron, self.architecture), network.weights[b - 1]
        mean, variance = network.statistics[b - 1][:, c - 1]
        if isinstance(reading, TrainingReading):
            values = self._channel(reading.batch[b - 1], c)
            mean, variance = values.mean(), values.var()
        shift, scale = Weight(b, 0, c), Weight(b, 1, c)
        standard = _standardized(names.value(source), self._mean(c), self._variance(c), _EPSILON)
        symbols = formula(names.weight(scale), standard, " + ", names.weight(shift))
        a = number(reading.a[b - 1][j - 1], source)
        standard = _standardized(a, factor(mean), number(variance), number(EPSILON))
        numbers = formula(
            number(W[scale.cell], scale), "·", standard, " + ", factor(W[shift.cell], shift)
        )
        z = number(reading.z[b - 1][j - 1], neuron)
        return equal(names.z(b, j), () if brief else symbols, numbers, z)

    def forward(self, q: Quantities) -> Iterator[Line]:
        b, c = self.b, q.channel(self.b)
        values = self._channel(q.activations(b - 1), c)
        m, mean, variance, part = len(values), values.mean(), values.var(), self._parts(q, b - 1, c)

        def one_map(j: int) -> Line:
            return equation(q.z(b, j), self.name(q.names), "(", q.a(b - 1, j), ")")

        def square(i: int) -> Formula:
            return formula("(", number(values[i], part(i)), " − ", factor(mean), ")²")

        total = full_sum(values, lambda i: factor(values[i], part(i)), MOST_SUMMANDS)
        squares = full_sum((values - mean) ** 2, square, MOST_SUMMANDS)
        yield from q.for_each_map(
            b,
            one_map,
            line(self._mean(c), " = (", total, f") / {m:,} = ", number(mean)),
            line(self._variance(c), " = (", squares, f") / {m:,} = ", number(variance)),
            self.worked(q),
        )
        over = self._over("the batch" if q.batch else "this picture")
        yield line(
            words(
                f"Training takes the mean and the variance of {self._owner} {c} over {over}. "
                "Predictions take their running averages, which the update moves:"
            )
        )
        unbiased = formula(number(variance), f"·{m:,} / {m - 1:,}")
        news = ("mean", formula(factor(mean)), mean), ("variance", unbiased, variance * m / (m - 1))
        for old, (what, written, new) in zip(
            q.project.network.statistics[b - 1][:, c - 1], news, strict=True
        ):
            moved = formula(f" ← {1 - MOMENTUM:g}·", factor(old), f" + {MOMENTUM:g}·", written)
            yield line(words(f"running {what}"), moved, " = ", number(old + MOMENTUM * (new - old)))

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, names, c, j = self.b, q.names, q.channel(self.b - 1), q.trail[self.b - 1]
        values, deltas = (
            self._channel(each, c) for each in (q.activations(b - 1), q.trace.delta[b - 1])
        )
        mean, variance, scale = values.mean(), values.var(), Weight(b, 1, c)
        deviation, cell = np.sqrt(variance + EPSILON), (q.row, j - 1)
        over = f"over {self._over('the batch')}"
        by_shift, by_scale = deltas.mean(), (deltas * (values - mean)).mean() / deviation

        u = self._u(names, Neuron(b, j))
        symbols = _arriving(
            names.weight(scale), names.delta(b, j), u, *self._means(), self._variance(c), _EPSILON
        )
        numbers = _arriving(
            number(scale.among(q.project.network.weights), scale),
            number(q.trace.delta[b - 1][cell], Neuron(b, j)),
            factor((q.activations(b - 1)[cell] - mean) / deviation),
            factor(by_shift),
            factor(by_scale),
            number(variance),
            number(EPSILON),
        )
        yield q.worked_back_to(b - 1, symbols, numbers)
        standard = _standardized(
            names.value(Neuron(b - 1, j)), self._mean(c), self._variance(c), _EPSILON
        )
        note = (
            " is the normalized value. Each value also moves the mean and the variance, "
            f"hence the two means {over}."
        )
        yield line(u, " = ", standard, words(note))
        before, own = q.delta(b - 1, c), q.delta(b, c)
        yield line(own.name, " = ", own.numbers, "      ", before.name, " = ", before.numbers)

    def gradient(self, q: Quantities) -> Iterator[Line]:
        b, names, c = self.b, q.names, q.weight(self.b).target
        values, deltas = (
            self._channel(each, c) for each in (q.activations(b - 1), q.trace.delta[b - 1])
        )
        u, part = (values - values.mean()) / np.sqrt(values.var() + EPSILON), self._parts(q, b, c)
        over = self._over("the batch")
        by_scale = full_sum(
            deltas * u, lambda i: product(deltas[i], part(i), u[i], None), MOST_SUMMANDS
        )
        by_shift = full_sum(deltas, lambda i: factor(deltas[i], part(i)), MOST_SUMMANDS)
        for row, name, total in (
            (1, r"\Sigma\,\delta u", by_scale),
            (0, r"\Sigma\,\delta", by_shift),
        ):
            weight = Weight(b, row, c)
            symbols = symbol(name, f"The sum over {over}.{' u is the normalized value.' * row}")
            result = number(weight.among(q.trace.gradients), weight)
            yield equal(derivative_by(names.weight(weight)), symbols, total, result)
        yield line(
            words(f"One scale and one shift serve all normalized values u of {self._owner} {c}.")
        )
        yield self.whole_gradient(q)

    @property
    def _owner(self) -> str:
        return "map" if isinstance(self.shape, Maps) else "neuron"

    def _over(self, points: str) -> str:
        return f"all pixels of {points}" if isinstance(self.shape, Maps) else points

    def _channel(self, values: Matrix, c: int) -> Vector:
        """All values of one channel, point by point."""
        return values[:, c - 1 :: self.shape[-1]].ravel()

    def _parts(self, q: Quantities, b: int, c: int) -> Callable[[int], Neuron | None]:
        """Names an entry of `_channel`, if it belongs to the point that is followed."""
        channels, pixels = self.shape[-1], self.architecture.widths[b] // self.shape[-1]
        return lambda i: Neuron(b, i % pixels * channels + c) if i // pixels == q.row else None

    def _means(self) -> tuple[Term, Term]:
        over = self._over("the batch")
        return (
            symbol(r"\mathrm{mean}(\delta)", f"The mean of this {self._owner}'s δ over {over}."),
            symbol(r"\mathrm{mean}(\delta u)", f"The mean of δ times u over {over}."),
        )

    def _mean(self, c: int | str) -> Term:
        about = f"The mean of {self._owner} {c}: the batch's in training, and else the running one."
        return symbol(rf"\mu^{{({self.b})}}_{{{c}}}", about)

    def _variance(self, c: int | str) -> Term:
        about = (
            f"The variance of {self._owner} {c}: the batch's in training, and else the running one."
        )
        return symbol(rf"\mathrm{{var}}^{{({self.b})}}_{{{c}}}", about)

    def _u(self, names: Names, neuron: Neuron) -> Term:
        about = f"The normalized value of {names.place(neuron)}, before its scale and shift."
        return symbol(f"u^{{({self.b})}}_{{{names.index(neuron)}}}", about, neuron)


def _standardized(a: Term, mean: Term, variance: Term, epsilon: Term) -> Formula:
    return formula("(", a, " − ", mean, ") / √(", variance, " + ", epsilon, ")")


def _arriving(
    scale: Term, delta: Term, u: Term, by_shift: Term, by_scale: Term, variance: Term, epsilon: Term
) -> Formula:
    """How fast the loss changes with one of the values that the layer reads."""
    inner = formula("(", delta, " − ", by_shift, " − ", u, "·", by_scale, ")")
    return formula(scale, "·", inner, " / √(", variance, " + ", epsilon, ")")
