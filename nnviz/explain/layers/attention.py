"""Attention as it is written. Its stages between reading and z are in `attention_stages`."""

from collections.abc import Iterator

from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.attention import Attention
from nnviz.engine.network import Network
from nnviz.errors import counted
from nnviz.explain.layers.attention_stages import (
    BACK,
    MASK,
    MEANS,
    ONWARD,
    ROW_SUMS,
    Head,
    named,
    projection,
)
from nnviz.explain.layers.explainer import Explainer, Facts, MatrixLabels, Tile
from nnviz.explain.parts import Neuron, Weight
from nnviz.explain.positions import spot_of
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.heads import head_values, side_by_side
from nnviz.explain.symbols.names import SOFTMAX, TIMES, TRANSPOSED, Names, Words, derivative_by
from nnviz.explain.symbols.projections import weighted_sum, worked_gradient
from nnviz.explain.symbols.quantities import Piece, Quantities, Quantity, equation
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    equal,
    formula,
    joined,
    line,
    number,
    prose,
    symbol,
    words,
)

_ART = """<circle cx="-20" cy="9" r="3"/><circle cx="0" cy="9" r="3"/><circle cx="20" cy="9" r="3"/>
<path d="M20 6C14-17-14-17-20 6" stroke-width="2.5"/><path d="M20 6C16-4 4-4 0 6" opacity="0.6"/>"""
_PARTS = "query", "key", "value", "output"


class Attending(Explainer):
    layer: Attention
    kind = Attention
    tile = Tile("Attention", "Lets each character choose which earlier ones to look at", "H", _ART)
    operation = "output"
    wording = Words(
        "Those of the queries, keys, values and the output lie side by side, with the biases in "
        "row 0.",
        "Those of the queries, keys, values and the output lie one below the other.",
    )

    @property
    def stages(self) -> tuple[dict[str, str], dict[str, str]]:
        return {**ONWARD, "z": self.operation}, {"delta": "δ", **BACK, "gradient": "gradient"}

    @property
    def facts(self) -> Facts:
        width, heads = self.shape[-1], counted(self.layer.heads, "head")
        summary = f"{self.layer.label} with {heads} of width {width // self.layer.heads}"
        latex, count = rf"\mathrm{{attn}}^{{({self.b})}}", f"(1 + {width})·4·{width}"
        return Facts("attention", summary, latex, [heads], parameters=count)

    def matrix_labels(self, bias: str) -> MatrixLabels:
        key = f"In turn, {self.shape[-1]} each go to the queries, keys, values and the output."
        return MatrixLabels(lambda i: f"from {i}" if i else bias, "to {}".format, key)

    def entry_name(self, i: int, j: int) -> str:
        part, c = divmod(j - 1, self.shape[-1])
        return f"{f'weight from {i} to' if i else 'bias of'} {_PARTS[part]} entry {c + 1}"

    def rules(self, names: Names) -> Iterator[Line]:
        b, heads = self.b, self.layer.heads
        Q, K, V, S, P, mixed = map(named, "QKVSPO")
        size, a = self.shape[-1] // heads, formula(names.vector(b - 1))
        blocks = joined(", ", (projection(names, b, letter).name for letter in "QKVO"))
        unit = "rows" if names.separate else "columns"
        yield line(
            blocks,
            words(f" take {self.shape[-1]} {unit} each of "),
            names.matrix(b),
            words(", in this order."),
        )
        for letter in "QKV":
            yield equal(named(letter), projection(names, b, letter).written(a))
        if heads > 1:
            yield prose(f"Each of the {heads} heads does what follows with {size} of the columns.")
        yield line(S, " = ", Q, K, TRANSPOSED, f" / √{size}")
        yield line(P, " = ", SOFTMAX, "(", MASK, "(", S, ")),     ", mixed, " = ", P, V)
        yield equal(names.vector(b), projection(names, b, "O").written((mixed,)))
        yield prose(
            "Softmax works row by row, and the mask hides later positions. On the way back, "
            "each matrix has a δ for each entry: how fast the loss changes with it."
        )
        dQ, dK, dV, dS, dP, dO = (named(letter, back=True) for letter in "QKVSPO")
        yield line(dO, " = ", names.delta(b), projection(names, b, "O").name_back)
        yield line(dP, " = ", dO, V, TRANSPOSED, ",     ", dV, " = ", P, TRANSPOSED, dO)
        yield line(dS, " = ", P, " ", TIMES, " (", dP, " − ", MEANS, ")")
        yield line(MEANS, " = ", ROW_SUMS, "(", P, " ", TIMES, " ", dP, ")")
        root = f" / √{size}"
        yield line(dQ, " = ", dS, K, root, ",     ", dK, " = ", dS, TRANSPOSED, Q, root)
        back = (formula(named(c, back=True), projection(names, b, c).name_back) for c in "QKV")
        yield equal(derivative_by(names.vector(b - 1)), joined(" + ", back))

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        b, own = self.b, Neuron(self.b, j)
        t, c = spot_of(self.architecture, own)
        alone = Network(Architecture(self.before, (self.layer,)), [network.weights[b - 1]])
        mixed = side_by_side(alone.signals(reading.a[b - 1][None]).heads[1].means)[t]
        column = 3 * self.shape[-1] + c
        about = f"The heads' weighted sums of values at position {t + 1}, each times its weight."
        sigma = symbol(rf"\Sigma_i\,O_{{{t + 1},i}}\,w_i", about)
        symbols = formula(sigma, " + ", names.weight(Weight(b, 0, column + 1)))
        numbers = weighted_sum(names, network, b, column, mixed, lambda i: None)
        result = number(reading.a[b][j - 1], own)
        return equal(names.value(own), symbols, () if brief else numbers, result)

    def inner_stage(self, q: Quantities, kind: str) -> Iterator[Line]:
        return Head(q, self.b).lines(kind)

    def inner_results(self, q: Quantities, kind: str) -> list[Quantity]:
        return Head(q, self.b).results(kind)

    def forward(self, q: Quantities) -> Iterator[Line]:
        mixed = Head(q, self.b).whole("O")
        output = projection(q.names, self.b, "O")
        yield equation(q.z(self.b), *output.onward(q, (named("O"),), mixed, lambda t, i: None))
        yield self.worked(q)
        if self.layer.heads > 1:
            yield prose(
                "O holds the results of all heads side by side. The output weights mix them."
            )

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, head, i = self.b, Head(q, self.b), q.channel(self.b - 1)
        pieces: list[Piece] = []
        worked = []
        for letter in "QKV":
            own, slopes = projection(q.names, b, letter), head.whole(f"d{letter}")
            pieces += [" + ", q.by_position(named(letter, back=True), slopes), own.back(q)]
            worked.append(
                own.worked_back(q, q.position, i, (named(letter, True).source, slopes), most=2)
            )
        yield q.back_to(b - 1, None, *pieces[1:])
        yield q.worked_back_to(b - 1, *(joined(" + ", side) for side in zip(*worked, strict=True)))
        yield prose(f"Layer {b - 1} went into the queries, keys and values. Each adds a term to δ.")

    def gradient(self, q: Quantities) -> Iterator[Line]:
        b, weight = self.b, q.weight(self.b)
        values = head_values(q.trace.heads[b], q.W(b), q.deltas(b), slice(None))
        for part, letter in enumerate("QKVO"):
            if letter == "O":
                name, read, slopes = (
                    named("O"),
                    side_by_side(values["O"]),
                    q.stacked(q.deltas(b), b),
                )
                back = q.names.delta(b)
            else:
                name, read = q.names.vector(b - 1), q.stacked(q.activations(b - 1), b - 1)
                back, slopes = named(letter, back=True), side_by_side(values[f"d{letter}"])
            yield projection(q.names, b, letter).gradient(q, name, back)
            if part == (weight.target - 1) // self.shape[-1]:
                worked = worked_gradient(q, weight, read, slopes)
        yield worked
