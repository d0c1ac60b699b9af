"""The Sample layer as it is written: weighted sums give a cloud, and the code is drawn from it."""

from collections.abc import Iterator

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.sample import Sample
from nnviz.engine.network import Network
from nnviz.errors import counted
from nnviz.explain.layers import dense
from nnviz.explain.layers.explainer import Facts, MatrixLabels, Tile
from nnviz.explain.parts import Neuron, WholeLayer
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.clouds import deviation, log_variance, mean, noise, variance
from nnviz.explain.symbols.names import ENTRYWISE, Names, Words, derivative_by
from nnviz.explain.symbols.quantities import Piece, Quantities, Quantity, equation
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    called,
    equal,
    factor,
    formula,
    line,
    number,
    product,
    prose,
    symbol,
    table,
    words,
)
from nnviz.explain.symbols.traced import TrainingReading

_ART = """<ellipse rx="19" ry="11" stroke-dasharray="3 3"/><path d="M0 0L8-4"/>
<circle r="1.2"/><circle cx="10" cy="-5" r="2.4" fill="currentColor"/>"""
_EXP = symbol(r"\mathrm{exp}", "e to the power of each entry.")
_TRICK = "Only ε is random, so gradients can reach μ and σ: the reparameterization trick."
_PULL = "Each last term is the KL divergence's gradient. It pulls μ toward 0 and σ toward 1."


class Sampling(dense.Dense):
    kind = Sample
    tile = Tile("Sample", "Draws an autoencoder's code at random, to make new pictures", "Z", _ART)
    operation = "drawn code"
    wording = Words(
        "The first half of the columns gives μ, and the second ln σ². Row 0 holds the biases.",
        "The first half of the rows gives μ, and the second ln σ².",
    )

    @property
    def stages(self) -> tuple[dict[str, str], dict[str, str]]:
        back = {"delta": "δ", "slopes": "slopes by μ and σ", "gradient": "gradient"}
        return {"cloud": "μ and σ", "z": self.operation}, back

    @property
    def facts(self) -> Facts:
        width = self.shape[-1]
        numbers = counted(width, "number")
        summary = f"{self.layer.label}, which draws a code of {numbers}"
        count = f"(1 + {self.architecture.widths[self.b - 1]})·2·{width}"
        return Facts("sample", summary, r"\mathrm{sample}", [numbers], parameters=count)

    def caption(self, names: Names) -> Formula:
        return formula(words("In training "), self._draw(names), words(", and otherwise μ"))

    def matrix_labels(self, bias: str) -> MatrixLabels:
        return super().matrix_labels(bias)._replace(target=self._column_name)

    def entry_name(self, i: int, j: int) -> str:
        return f"{f'weight from {i} to' if i else 'bias of'} {self._column_name(j)}"

    def role(self, i: int, j: int) -> str:
        return f"The {self.entry_name(i, j)}"

    def applied_to(self, names: Names, before: Formula) -> Formula:
        return formula(self.name, "(", super().applied_to(names, before), ")")

    def batch_form(self, names: Names, n: int) -> tuple[Formula, str]:
        sums, shapes = super().batch_form(names, n)
        return called(
            self.name, sums
        ), f"{n} × {self.shape[-1]}, drawn with μ and ln σ² of {shapes}"

    def rules(self, names: Names) -> Iterator[Line]:
        b = self.b
        yield line(
            self.name,
            words(" takes the first half of the weighted sums as "),
            mean(b),
            words(", and the second as "),
            log_variance(b),
            words("."),
        )
        otherwise = equal(names.z(b), mean(b))
        yield line(words("In training "), self._draw(names), words(", and otherwise "), otherwise)
        yield prose(f"ε holds standard normal numbers, new at each step. {_TRICK}")
        n, delta = Term("N" if names.separate else "n"), names.delta(b)
        yield equal(derivative_by(mean(b)), formula(delta, " + ", mean(b), " / ", n))
        through = formula(delta, ENTRYWISE, noise(b), ENTRYWISE, deviation(b), " / 2")
        pull = formula("(", variance(b), " − 1) / (2", n, ")")
        yield equal(derivative_by(log_variance(b)), formula(through, " + ", pull))
        yield line(words("Here "), n, words(f" counts the points of the batch. {_PULL}"))

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        b, own = self.b, Neuron(self.b, j)
        result = number(reading.a[b][j - 1], own)
        if not isinstance(reading, TrainingReading) or b <= reading.frozen:
            sums = () if brief else self._weighted_sum(names, network, reading.a[b - 1], 0, j - 1)
            when = (
                "in a frozen layer" if isinstance(reading, TrainingReading) else "outside training"
            )
            note = words(f"  Nothing is drawn {when}.")
            return formula(equal(names.z(b, j), mean(b, j), sums, result), note)
        cloud = reading.clouds[b]
        drawn = product(cloud.deviation[j - 1], own, cloud.noise[j - 1], own)
        numbers = formula(number(cloud.mean[j - 1], own), " + ", drawn)
        return equal(self._draw(names, j), numbers, result)

    def inner_stage(self, q: Quantities, kind: str) -> Iterator[Line]:
        return self._cloud(q) if kind == "cloud" else self._slopes(q)

    def inner_results(self, q: Quantities, kind: str) -> list[Quantity]:
        mu, log, sigma, _ = self._values(q)
        return [mu, log, sigma] if kind == "cloud" else self._slopes_by_half(q)

    def drawn(self, q: Quantities) -> list[Quantity]:
        return self._values(q)[-1:]

    def forward(self, q: Quantities) -> Iterator[Line]:
        mu, _, sigma, epsilon = self._values(q)
        yield equation(q.z(self.b), mu, " + ", sigma, ENTRYWISE, epsilon)
        yield self.worked(q)
        if self.b > q.project.settings.frozen:
            yield prose(f"Each update draws a new random ε. {_TRICK}")

    def _cloud(self, q: Quantities) -> Iterator[Line]:
        b, j, cloud = self.b, q.trail[self.b], q.trace.clouds[self.b]
        own, cell, read = Neuron(b, j), (q.row, j - 1), q.activations(b - 1)[q.row]
        both = formula("(", mean(b), ", ", log_variance(b), ")")
        yield self._product(q, self._by_column(q, both, q.trace.clouds[b].sums))
        for c, name in (j - 1, mean(b, j)), (self.shape[-1] + j - 1, log_variance(b, j)):
            sums = self._weighted_sum(q.names, q.project.network, read, 0, c)
            yield q.for_one_point(equal(name, sums, number(cloud.sums[q.row, c], own)))
        halves = log_variance(b, j), factor(cloud.log_variance[cell], own)
        sides = (formula(_EXP, "(", each, " / 2)") for each in halves)
        yield equal(deviation(b, j), *sides, number(cloud.deviation[cell], own))

    def _slopes(self, q: Quantities) -> Iterator[Line]:
        b, n, delta = self.b, len(q.x), q.delta(self.b)
        mu, _, sigma, epsilon = self._values(q)
        by_mean, by_log = self._slopes_by_half(q)
        squared = q.values(variance(b), q.trace.clouds[b].deviation ** 2, b)
        yield equation(by_mean, delta, " + ", mu, f" / {n}" if q.batch else "")
        through: tuple[Piece, ...] = delta, ENTRYWISE, epsilon, ENTRYWISE, sigma, " / 2"
        yield equation(by_log, *through, " + (", squared, f" − 1) / {2 * n}")
        yield prose(f"Each first term comes from the decoder. {_PULL}")

    def _slope_vector(self, q: Quantities) -> Quantity:
        about = "The gradient of the loss for μ, and then for ln σ²."
        name = symbol("S" if q.batch else r"\mathbf{s}", about, WholeLayer(self.b))
        return self._by_column(q, (name,), q.slopes_by_sums(self.b))

    def _slope_entry(self, q: Quantities, t: int, c: int) -> Term:
        about = f"The gradient of the loss for {self._column_name(c + 1)}."
        return symbol(f"s_{{{c + 1}}}", about, Neuron(self.b, c % self.shape[-1] + 1))

    def _draw(self, names: Names, j: int | None = None) -> Formula:
        b, times = self.b, ENTRYWISE if j is None else "\u2009"
        return equal(names.z(b, j), formula(mean(b, j), " + ", deviation(b, j), times, noise(b, j)))

    def _values(self, q: Quantities) -> list[Quantity]:
        """μ, ln σ², σ and ε."""
        b, cloud = self.b, q.trace.clouds[self.b]
        values = cloud.mean, cloud.log_variance, cloud.deviation, cloud.noise
        pairs = zip((mean, log_variance, deviation, noise), values, strict=True)
        return [q.values(name(b), each, b) for name, each in pairs]

    def _slopes_by_half(self, q: Quantities) -> list[Quantity]:
        b, width, slopes = self.b, self.shape[-1], q.slopes_by_sums(self.b)
        return [
            q.values(derivative_by(mean(b)), slopes[:, :width], b),
            q.values(derivative_by(log_variance(b)), slopes[:, width:], b),
        ]

    def _by_column(self, q: Quantities, name: Formula, values: Matrix) -> Quantity:
        """`values` has one for each column of W."""
        keep, width = (q.row, q.weight(self.b).target - 1), self.shape[-1]
        shown = table(values, lambda _, c: Neuron(self.b, c % width + 1), keep)
        return Quantity(name, shown if q.batch else shown.transposed())

    def _column_name(self, j: int) -> str:
        is_log, c = divmod(j - 1, self.shape[-1])
        return f"{'ln σ²' if is_log else 'μ'} {c + 1}"
