"""Normalization as it is written. Its scales and shifts go by their places in W."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar

import numpy as np

from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.layers.kind import Maps
from nnviz.engine.layers.normalization import EPSILON, MOMENTUM, BatchNorm
from nnviz.engine.network import Network
from nnviz.errors import counted
from nnviz.explain.layers.explainer import Explainer, Facts, MatrixLabels, Tile
from nnviz.explain.parts import Neuron, Weight, channel_of
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import Names, Words, derivative_by
from nnviz.explain.symbols.quantities import Quantities, equation
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    Written,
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
from nnviz.explain.symbols.traced import TrainingReading

MOST_SUMMANDS = 5
_ROWS = "shift", "scale"
_EPSILON = symbol(r"\varepsilon", "10⁻⁵, which prevents a division by 0.")

_BELL = '<path d="M-20 10C-7 10-6-10 0-10S7 10 20 10"/><path d="M0-9V11" opacity="0.5"/>'


class Normalization(Explainer):
    """Its kinds differ in the group of values whose mean and variance they take."""

    letters: ClassVar[str]
    headings: ClassVar[tuple[str, str]]
    """Alone, and before an activation."""
    operation = "normalization"
    wording = Words(
        "Row 0 holds the shifts, and row 1 the scales.",
        "They are the scales.",
        "shifts",
        "The normalized, scaled and shifted value",
    )

    @property
    def facts(self) -> Facts:
        heading = self._with_activation(self.headings[self.layer.activation != "identity"])
        summary = f"{self.layer.label} of {counted(self.shape[-1], self._owner)}"
        latex = rf"\mathrm{{{self.letters}}}^{{({self.b})}}"
        return Facts(heading, summary, latex, parameters=f"2·{self.shape[-1]}")

    def matrix_labels(self, bias: str) -> MatrixLabels:
        return MatrixLabels(_ROWS.__getitem__, f"{self._owner} {{}}".format)

    def entry_name(self, i: int, j: int) -> str:
        return self.role(i, j).removeprefix("The ").replace("neuron ", "")

    def role(self, i: int, j: int) -> str:
        return f"The {_ROWS[i]} of {self._owner} {j}"

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        b, neuron, source = self.b, Neuron(self.b, j), Neuron(self.b - 1, j)
        c, W = channel_of(neuron, self.architecture), network.weights[b - 1]
        mean, variance = self._statistics(network, reading, neuron)
        shift, scale = Weight(b, 0, c), Weight(b, 1, c)
        standard = _standardized(names.value(source), *self._symbols(neuron))
        symbols = formula(names.weight(scale), standard, " + ", names.weight(shift))
        a = number(reading.a[b - 1][j - 1], source)
        standard = _standardized(a, factor(mean), number(variance), number(EPSILON))
        scaled = formula(number(W[scale.cell], scale), "·", standard)
        numbers = formula(scaled, " + ", factor(W[shift.cell], shift))
        z = number(reading.z[b - 1][j - 1], neuron)
        return equal(names.z(b, j), () if brief else symbols, numbers, z)

    def gradient(self, q: Quantities) -> Iterator[Line]:
        b, names, c = self.b, q.names, q.weight(self.b).target
        u, deltas = self._normalized(q, c), self._channel(q.deltas(b), c)
        over, part = self._over(), self._parts(q, b, c)
        shift, scale = Weight(b, 0, c), Weight(b, 1, c)

        def worked(weight: Weight, sigma: Term, values: Vector, written: Written) -> Line:
            total = full_sum(values, written, MOST_SUMMANDS)
            result = number(weight.among(q.trace.gradients), weight)
            return equal(derivative_by(names.weight(weight)), sigma, total, result)

        sigma = symbol(r"\Sigma\,\delta u", f"The sum over {over}. u is the normalized value.")
        yield worked(scale, sigma, deltas * u, lambda i: product(deltas[i], part(i), u[i], None))
        sigma = symbol(r"\Sigma\,\delta", f"The sum over {over}.")
        yield worked(shift, sigma, deltas, lambda i: factor(deltas[i], part(i)))
        yield prose(f"One scale and one shift serve all normalized values u of {self._owner} {c}.")
        yield self.whole_gradient(q)

    @abstractmethod
    def _statistics(self, network: Network, reading: Reading, neuron: Neuron) -> Iterable[float]:
        """The mean and the variance that normalize this neuron."""

    @abstractmethod
    def _symbols(self, neuron: Neuron | None) -> tuple[Term, Term]:
        """Theirs, or without a neuron those of any."""

    @abstractmethod
    def _normalized(self, q: Quantities, c: int) -> Vector:
        """The u of each entry of `_channel`."""

    def _general(self, names: Names) -> tuple[Term, Term, Term, Term, Term]:
        """The a, u and δ of any neuron, and its scale and shift."""
        up, spot = f"^{{({self.b})}}", "r,c,j" if isinstance(self.shape, Maps) else "j"
        spot = "t,j" if self.architecture.reads_sequences else spot
        a = Term(names.value(Neuron(self.b - 1, 1)).source.rpartition("_")[0] + f"_{{{spot}}}")
        scale = f"w{up}_{{j,1}}" if names.separate else f"W{up}_{{1,j}}"
        shift = f"b{up}_j" if names.separate else f"W{up}_{{0,j}}"
        u, delta = (Term(f"{letter}{up}_{{{spot}}}") for letter in ("u", r"\delta"))
        return a, u, delta, symbol(scale, "The scale."), symbol(shift, "The shift.")

    def _shared_rules(self, names: Names, group: str) -> Iterator[Line]:
        """`group` says whose mean and variance those are."""
        a, u, delta, scale, shift = self._general(names)
        standard, z = _standardized(a, *self._symbols(None)), Term("z" + u.source[1:])
        yield line(u, " = ", standard, ",     ", z, " = ", scale, u, " + ", shift)
        yield prose(group)
        total = symbol(r"\Sigma", f"The sum over {self._over()}.")
        by_scale = formula(derivative_by(scale), " = ", total, " ", delta, u)
        yield line(by_scale, ",     ", derivative_by(shift), " = ", total, " ", delta)

    def _worked_statistics(
        self, q: Quantities, values: Vector, part: Callable[[int], Neuron | None]
    ) -> Iterator[Line]:
        """`values` are the group of the neuron that is worked out, and `part` names each."""
        mean, (mu, var) = values.mean(), self._symbols(q.neuron(self.b))

        def square(i: int) -> Formula:
            return formula("(", number(values[i], part(i)), " − ", factor(mean), ")²")

        yield worked_mean(mu, values, lambda i: factor(values[i], part(i)))
        yield worked_mean(var, (values - mean) ** 2, square)
        yield self.worked(q)

    def _after_backward(self, q: Quantities, over: str) -> Iterator[Line]:
        """What u is, and the δ on both sides of the layer."""
        b, names, source = self.b, q.names, q.neuron(self.b - 1)
        neuron, c = Neuron(b, source.index), q.channel(b - 1)
        standard = _standardized(names.value(source), *self._symbols(neuron))
        note = (
            " is the normalized value. Each value also changes the mean and the variance. "
            f"That gives the two means over {over}."
        )
        yield line(self._u(names, neuron), " = ", standard, words(note))
        before, own = q.delta(b - 1, c), q.delta(b, c)
        yield line(own.stated, "      ", before.stated)

    @property
    def _owner(self) -> str:
        return "map" if isinstance(self.shape, Maps) else "neuron"

    def _over(self, points: str = "the batch") -> str:
        if self.architecture.reads_sequences:
            return f"all positions of {points}"
        return f"all pixels of {points}" if isinstance(self.shape, Maps) else points

    def _channel(self, values: Matrix, c: int) -> Vector:
        """All values of one channel, point by point."""
        return values[:, c - 1 :: self.shape[-1]].ravel()

    def _parts(self, q: Quantities, b: int, c: int) -> Callable[[int], Neuron | None]:
        """Names an entry of `_channel`, if it belongs to the point that is followed."""
        channels, pixels = self.shape[-1], self.architecture.widths[b] // self.shape[-1]
        return lambda i: Neuron(b, i % pixels * channels + c) if i // pixels == q.row else None

    def _u(self, names: Names, neuron: Neuron) -> Term:
        about = f"The normalized value of {names.place(neuron)}, before its scale and shift."
        return symbol(f"u^{{({self.b})}}_{{{names.index(neuron)}}}", about, neuron)


class BatchNormalization(Normalization):
    kind = BatchNorm
    letters, headings = "BN", ("norm", "norm")
    tile = Tile(
        "Batch norm", "Gives each neuron or map mean 0 and variance 1 in a batch", "B", _BELL
    )

    def rules(self, names: Names) -> Iterator[Line]:
        yield from self._shared_rules(
            names,
            f"In training, the mean and the variance are those of {self._owner} j over "
            f"{self._over()}. Otherwise they are running averages, which each step "
            f"moves {MOMENTUM:.0%} of the way to the batch's.",
        )
        a, u, delta, scale, _ = self._general(names)
        back = arriving(delta, u, *self._means(), self._symbols(None)[1])
        yield line(derivative_by(a), " = ", scale, "·", back)

    def forward(self, q: Quantities) -> Iterator[Line]:
        b, c = self.b, q.channel(self.b)
        values = self._channel(q.activations(b - 1), c)
        m, mean, variance = len(values), values.mean(), values.var()

        def one_map(j: int) -> Line:
            return equation(q.z(b, j), self.name, "(", q.a(b - 1, j), ")")

        if b <= q.project.settings.frozen:
            yield from q.for_each_map(b, one_map, self.worked(q))
            yield prose("This layer is frozen, so it uses its running mean and variance unchanged.")
            return
        worked = self._worked_statistics(q, values, self._parts(q, b - 1, c))
        yield from q.for_each_map(b, one_map, *worked)
        over = self._over("the batch" if q.batch else "this picture")
        yield prose(
            f"Training uses the mean and the variance of {self._owner} {c} over {over}. "
            "Predictions use running averages, which are updated like this:"
        )
        unbiased = formula(number(variance), f"·{m:,} / {m - 1:,}")
        news = ("mean", formula(factor(mean)), mean), ("variance", unbiased, variance * m / (m - 1))
        olds = q.project.network.statistics[b - 1][:, c - 1]
        for old, (what, written, new) in zip(olds, news, strict=True):
            moved = formula(f" ← {1 - MOMENTUM:g}·", factor(old), f" + {MOMENTUM:g}·", written)
            yield line(words(f"running {what}"), moved, " = ", number(old + MOMENTUM * (new - old)))

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, names, c, j = self.b, q.names, q.channel(self.b - 1), q.trail[self.b - 1]
        neuron, scale, cell = Neuron(b, j), Weight(b, 1, c), (q.row, j - 1)
        u, var = self._u(names, neuron), self._symbols(neuron)[1]
        symbols = arriving(names.delta(b, j), u, *self._means(), var)
        values, deltas = self._channel(q.activations(b - 1), c), self._channel(q.deltas(b), c)
        delta = number(q.deltas(b)[cell], neuron)
        numbers = worked_arriving(delta, q.activations(b - 1)[cell], deltas, values)
        w, value = names.weight(scale), number(q.W(b)[scale.cell], scale)
        yield q.worked_back_to(b - 1, formula(w, "·", symbols), formula(value, "·", numbers))
        yield from self._after_backward(q, self._over())

    def _statistics(self, network: Network, reading: Reading, neuron: Neuron) -> Iterable[float]:
        c = channel_of(neuron, self.architecture)
        if not isinstance(reading, TrainingReading) or self.b <= reading.frozen:
            return network.statistics[self.b - 1][:, c - 1]
        values = self._channel(reading.batch[self.b - 1], c)
        return values.mean(), values.var()

    def _symbols(self, neuron: Neuron | None) -> tuple[Term, Term]:
        c = channel_of(neuron, self.architecture) if neuron else "j"
        whose = f"of {self._owner} {c}: the batch's in training, and else the running one."
        return statistics_symbols(f"^{{({self.b})}}_{{{c}}}", whose)

    def _normalized(self, q: Quantities, c: int) -> Vector:
        return normalized(self._channel(q.activations(self.b - 1), c))

    def _means(self) -> tuple[Term, Term]:
        over = self._over()
        return (
            symbol(r"\mathrm{mean}(\delta)", f"The mean of this {self._owner}'s δ over {over}."),
            symbol(r"\mathrm{mean}(\delta u)", f"The mean of δ times u over {over}."),
        )


def statistics_symbols(indices: str, whose: str) -> tuple[Term, Term]:
    mean = symbol(rf"\mu{indices}", f"The mean {whose}")
    return mean, symbol(rf"\mathrm{{var}}{indices}", f"The variance {whose}")


def normalized(groups: Matrix) -> Matrix:
    """The u of each value, where a group lies along the last axis."""
    mean, variance = groups.mean(axis=-1, keepdims=True), groups.var(axis=-1, keepdims=True)
    return np.asarray((groups - mean) / np.sqrt(variance + EPSILON))


def worked_mean(name: Term, values: Vector, written: Written) -> Line:
    total = full_sum(values, written, MOST_SUMMANDS)
    return line(name, " = (", total, f") / {len(values):,} = ", number(values.mean()))


def _standardized(a: Term, mean: Term, variance: Term, epsilon: Term = _EPSILON) -> Formula:
    return formula("(", a, " − ", mean, ") / √(", variance, " + ", epsilon, ")")


def arriving(
    delta: Term, u: Term, mean: Term, mean_with_u: Term, variance: Term, epsilon: Term = _EPSILON
) -> Formula:
    """What a slope of u becomes on its way back to the value that was normalized."""
    inner = formula("(", delta, " − ", mean, " − ", u, "·", mean_with_u, ")")
    return formula(inner, " / √(", variance, " + ", epsilon, ")")


def worked_arriving(slope: Term, value: float, slopes: Vector, values: Vector) -> Formula:
    """The same in numbers, for one slope and one value of a group."""
    u = (value - values.mean()) / np.sqrt(values.var() + EPSILON)
    means = factor(slopes.mean()), factor((slopes * normalized(values)).mean())
    return arriving(slope, factor(u), *means, number(values.var()), number(EPSILON))
