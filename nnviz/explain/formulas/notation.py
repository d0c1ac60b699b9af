"""The two notations: with the biases inside W, and with a separate vector of biases."""

from dataclasses import dataclass
from typing import ClassVar

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix, shape_text
from nnviz.errors import counted
from nnviz.explain.formulas.terms import Formula, Term, formula, joined, plain, symbol
from nnviz.explain.parts import (
    InputStage,
    Neuron,
    Softmax,
    Weight,
    WeightMatrix,
    WholeLayer,
)

TRANSPOSED = symbol(r"{}^{\top}", "Transposed: rows and columns change places.")
SOFTMAX = symbol(r"\mathrm{softmax}", "Turns values into probabilities that sum to 1.", Softmax())


@dataclass(frozen=True)
class Notation:
    """Augmented: a constant a₀ = 1 leads each layer, and row 0 of W⁽ᵇ⁾ holds the biases.

    `batch` asks for the symbol of a matrix with one row for each point, in place of a vector.
    """

    architecture: Architecture
    degree: int = 1

    label: ClassVar[str] = "bias in W"
    separate: ClassVar[bool] = False
    activation_letter: ClassVar[str] = "h"
    points_letter: ClassVar[str] = "n"
    _depth: ClassVar[str] = "B"
    _hidden: ClassVar[str] = "a"

    @property
    def depth(self) -> Term:
        count = counted(self.architecture.depth, "layer")
        return symbol(self._depth, f"The depth: {count}. The input doesn't count as one.")

    def width(self, b: int) -> Term:
        d = self.architecture.widths[b]
        about = (
            f"The number of neurons in layer {b}: {d:,}." if b else f"The number of inputs: {d:,}."
        )
        return symbol(self._width(b), about, WholeLayer(b))

    def activation(self, b: int, derivative: bool = False) -> Term:
        name = self.architecture.activations[b - 1].label
        letter = r"\sigma" if self.separate else "h"
        about = f"The activation function of layer {b}: {name}, applied to each entry."
        if derivative:
            about = f"The derivative of layer {b}'s activation, {name}."
        prime = r"\prime" if derivative else ""
        return symbol(f"{letter}^{{({b}){prime}}}", about, WholeLayer(b))

    def function(self, b: int) -> Term:
        """The activation by its own name."""
        h = self.architecture.activations[b - 1]
        # Where σ stands for any activation, it can't also mean the sigmoid.
        name = r"\mathrm{sigmoid}" if self.separate and h.latex == r"\sigma" else h.latex
        return symbol(name, f"{h.label}, the activation of layer {b}.", WholeLayer(b))

    def matrix(self, b: int) -> Term:
        about = f"The weights into layer {b}, {self.shape(b)}. Column j feeds neuron j, "
        about += "and row 0 holds the biases."
        return symbol(f"W^{{({b})}}", about, WeightMatrix(b))

    def parameters(self, b: int) -> Formula:
        """The name of `arranged`."""
        return (self.matrix(b),)

    def shapes(self) -> tuple[tuple[int, int], ...]:
        return self.architecture.shapes

    def shape(self, b: int) -> str:
        return shape_text(self.shapes()[b - 1])

    def weight(self, weight: Weight) -> Term:
        b, i, j = weight.layer, weight.source, weight.target
        source = f"The weight from {'neuron' if b > 1 else 'input'} {i} to" if i else "The bias of"
        return symbol(self._weight(b, i, j), f"{source} neuron {j} of layer {b}.", weight)

    def vector(self, b: int, batch: bool = False) -> Term:
        letter = self._letter(b)
        name = letter.upper() if batch else rf"\mathbf{{{letter}}}"
        what = f"The activations of layer {b}" if b else "The input"
        if b < self.architecture.depth and not self.separate:
            what += ", led by the constant 1"
        about = f"{what}{', with one row for each point' if batch else ''}."
        return symbol(self._decorated(name, b), about, WholeLayer(b))

    def value(self, neuron: Neuron) -> Term:
        b, j = neuron.layer, neuron.index
        about = f"The activation of neuron {j} in layer {b}." if b else f"Input {j}."
        latex = f"{self._decorated(self._letter(b), b)}_{{{j}}}"
        return symbol(
            latex, about if j else "The constant 1, whose weights are the biases.", neuron
        )

    def z(self, b: int, j: int | None = None, batch: bool = False) -> Term:
        """One neuron's pre-activation, or the whole layer's."""
        return _entry("z", "Z", b, j, batch, "The weighted sum, before the activation,")

    def delta(self, b: int, j: int | None = None, batch: bool = False) -> Term:
        return _entry(r"\delta", r"\Delta", b, j, batch, "How fast the loss changes with z")

    def output(self, j: int | None = None, batch: bool = False) -> Term:
        part = Softmax() if self.architecture.softmax else WholeLayer(self.architecture.depth)
        latex = "F" if batch else r"f(\mathbf{x})" if j is None else rf"f_{{{j}}}(\mathbf{{x}})"
        return symbol(latex, "The network's output.", part)

    def features(self) -> Term:
        about = f"The polynomial features: every product of at most {self.degree} inputs."
        return symbol(rf"\phi_{{{self.degree}}}", about, InputStage())

    def nested(self) -> Formula:
        """The whole network in one line."""
        terms = self._input()
        for b, layer in enumerate(self.architecture.layers, 1):
            terms = self._affine(b, terms)
            if layer.activation != "identity":
                terms = formula(self.function(b), "(", terms, ")")
            elif b < self.architecture.depth:
                terms = formula("(", terms, ")")
        if self.architecture.softmax:
            terms = formula(SOFTMAX, "(", terms, ")")
        if not self.separate and self.architecture.outputs > 1:  # xᵀW is a row, and f(x) a column.
            bare = self.architecture.layers[-1].activation == "identity"
            if bare and not self.architecture.softmax:
                terms = formula("(", terms, ")")
            terms = formula(terms, TRANSPOSED)
        return formula(self.output(), " = ", terms)

    def parameter_sum(self) -> Formula:
        counts = (self._count(b) for b in range(1, self.architecture.depth + 1))
        return formula(joined(" + ", counts), f" = {self.architecture.parameters:,}")

    def arranged(self, W: Matrix) -> Matrix:
        """The engine's matrix as this notation lays it out, biases included."""
        return W

    def weight_at(self, b: int, row: int, column: int) -> Weight:
        """The weight in a cell of `arranged`."""
        return Weight(b, row, column + 1)

    def cell_of(self, weight: Weight) -> tuple[int, int]:
        return weight.cell

    def _width(self, b: int) -> str:
        return f"d^{{({b})}}"

    def _weight(self, b: int, source: int, target: int) -> str:
        return f"W^{{({b})}}_{{{source},{target}}}"

    def _letter(self, b: int) -> str:
        return self._hidden if b or self.degree > 1 else "x"

    def _decorated(self, name: str, b: int) -> str:
        return f"{name}^{{({b})}}" if b or self.degree > 1 else name

    def _input(self) -> Formula:
        x = symbol(r"\mathbf{x}", "The input.", WholeLayer(0))
        inputs = formula(self.features(), "(", x, ")") if self.degree > 1 else (self.vector(0),)
        return inputs if self.separate else formula(inputs, TRANSPOSED)

    def _affine(self, b: int, before: Formula) -> Formula:
        return formula(before, "\u2009", self.matrix(b))

    def _count(self, b: int) -> Formula:
        return (plain(self.shape(b).replace(" ", ""), WeightMatrix(b)),)


@dataclass(frozen=True)
class SeparateNotation(Notation):
    """W has a row for each neuron and b holds the biases. h is a hidden vector, σ an activation."""

    label = "separate bias"
    separate = True
    activation_letter = "σ"
    points_letter = "N"
    _depth = "L"
    _hidden = "h"

    def matrix(self, b: int) -> Term:
        about = f"The weights into layer {b}, {self.shape(b)}. Row j feeds neuron j."
        return symbol(f"W^{{({b})}}", about, WeightMatrix(b, biases=False))

    def bias(self, b: int) -> Term:
        about = f"The biases of layer {b}, {self.architecture.widths[b]} × 1."
        return symbol(rf"\mathbf{{b}}^{{({b})}}", about, Neuron(b - 1, 0))

    def parameters(self, b: int) -> Formula:
        return formula(self.matrix(b), "|", self.bias(b))

    def shapes(self) -> tuple[tuple[int, int], ...]:
        return tuple((columns, rows - 1) for rows, columns in self.architecture.shapes)

    def output(self, j: int | None = None, batch: bool = False) -> Term:
        if not self.architecture.softmax:
            depth = self.architecture.depth
            return self.vector(depth, batch) if j is None else self.value(Neuron(depth, j))
        latex = "G" if batch else r"\mathbf{g}" if j is None else f"g_{{{j}}}"
        return symbol(latex, "The output of softmax: a probability for each class.", Softmax())

    def arranged(self, W: Matrix) -> Matrix:
        """W, with b as one more column."""
        return W.T.take([*range(1, len(W)), 0], axis=1)

    def weight_at(self, b: int, row: int, column: int) -> Weight:
        return Weight(b, (column + 1) % self.architecture.shapes[b - 1][0], row + 1)

    def cell_of(self, weight: Weight) -> tuple[int, int]:
        return weight.target - 1, (weight.source - 1) % self.architecture.shapes[weight.layer - 1][
            0
        ]

    def _width(self, b: int) -> str:
        if b == self.architecture.depth and self.architecture.softmax:
            return "M"
        return f"q^{{({b})}}" if b else "p"

    def _weight(self, b: int, source: int, target: int) -> str:
        return f"w^{{({b})}}_{{{target},{source}}}" if source else f"b^{{({b})}}_{{{target}}}"

    def _letter(self, b: int) -> str:
        if b < self.architecture.depth:
            return super()._letter(b)
        return "z" if self.architecture.softmax else "y"

    def _decorated(self, name: str, b: int) -> str:
        if b < self.architecture.depth or self.architecture.softmax:
            return super()._decorated(name, b)
        return rf"\hat{{{name}}}"

    def _affine(self, b: int, before: Formula) -> Formula:
        return formula(self.matrix(b), "\u2009", before, " + ", self.bias(b))

    def _count(self, b: int) -> Formula:
        weights = plain(self.shape(b).replace(" ", ""), WeightMatrix(b, biases=False))
        return formula(
            "(", weights, "+", plain(str(self.architecture.widths[b]), Neuron(b - 1, 0)), ")"
        )


def _entry(letter: str, capital: str, b: int, j: int | None, batch: bool, what: str) -> Term:
    if j is not None:
        return symbol(
            f"{letter}^{{({b})}}_{{{j}}}", f"{what} of neuron {j} in layer {b}.", Neuron(b, j)
        )
    bold = rf"\mathbf{{{letter}}}" if len(letter) == 1 else rf"\boldsymbol{{{letter}}}"
    about = f"{what} of each neuron in layer {b}{', with one row for each point' if batch else ''}."
    return symbol(f"{capital if batch else bold}^{{({b})}}", about, WholeLayer(b))


NOTATIONS = {"augmented": Notation, "separate": SeparateNotation}
