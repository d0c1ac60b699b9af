"""The symbol for each thing in a network, in either notation."""

from dataclasses import dataclass
from typing import ClassVar

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import shape_text
from nnviz.errors import counted
from nnviz.explain.parts import InputStage, Neuron, Softmax, Weight, WeightMatrix, WholeLayer
from nnviz.explain.symbols.terms import Formula, Term, formula, symbol

TRANSPOSED = symbol(r"{}^{\top}", "Transposed: rows and columns change places.")
TIMES = symbol(r"\odot", "Multiplies entry by entry.")
SOFTMAX = symbol(r"\mathrm{softmax}", "Turns values into probabilities that sum to 1.", Softmax())
TARGET = symbol(r"\mathbf{y}", "The target: what the output should be. A class is one-hot.")
RISK = symbol(r"\hat{L}", "The mean loss over the points. Training makes it small.")


def derivative_by(term: Term, of: Term = RISK) -> Formula:
    name = "L̂" if of == RISK else of.source
    about = f"A partial derivative: the change in {name} for each unit of change here."
    partial = symbol(r"\partial", about)
    return formula(partial, of, "/", partial, term)


@dataclass(frozen=True)
class Names:
    """`batch` asks for the symbol of a matrix with one row for each point, in place of a vector."""

    architecture: Architecture
    degree: int = 1

    separate: ClassVar[bool] = False
    """Whether the biases are a vector b, and W has a row for each neuron."""
    activation_letter: ClassVar[str] = "h"

    @property
    def depth(self) -> Term:
        count = counted(self.architecture.depth, "layer")
        about = f"The depth: {count}. The input doesn't count as one."
        return symbol("L" if self.separate else "B", about)

    def width(self, b: int) -> Term:
        name = f"d^{{({b})}}"
        if self.separate:
            is_classes = b == self.architecture.depth and self.architecture.softmax
            name = "M" if is_classes else f"q^{{({b})}}" if b else "p"
        what = f"neurons in layer {b}" if b else "inputs"
        about = f"The number of {what}: {self.architecture.widths[b]:,}."
        return symbol(name, about, WholeLayer(b))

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
        layout = "Column j feeds neuron j, and row 0 holds the biases."
        about = f"The weights into layer {b}, {self.shape(b)}. "
        about += "Row j feeds neuron j." if self.separate else layout
        return symbol(f"W^{{({b})}}", about, WeightMatrix(b, biases=not self.separate))

    def bias(self, b: int) -> Term:
        about = f"The biases of layer {b}, {self.architecture.shapes[b - 1][1]} × 1."
        return symbol(rf"\mathbf{{b}}^{{({b})}}", about, Neuron(b - 1, 0))

    def shapes(self) -> tuple[tuple[int, int], ...]:
        shapes = self.architecture.shapes
        return tuple((m, max(n - 1, 0)) for n, m in shapes) if self.separate else shapes

    def shape(self, b: int) -> str:
        return shape_text(self.shapes()[b - 1])

    def weight(self, weight: Weight) -> Term:
        b, i, j = weight.layer, weight.source, weight.target
        name = f"W^{{({b})}}_{{{i},{j}}}"
        if self.separate:
            name = f"w^{{({b})}}_{{{j},{i}}}" if i else f"b^{{({b})}}_{{{j}}}"
        source = f"The weight from {'neuron' if b > 1 else 'input'} {i} to" if i else "The bias of"
        return symbol(name, f"{source} neuron {j} of layer {b}.", weight)

    def is_led(self, b: int) -> bool:
        """Whether the constant 1 stands before the values of layer b."""
        return not self.separate and b < self.architecture.depth

    def is_z(self, b: int) -> bool:
        """Whether layer b's values go by the name z, as those before softmax may."""
        return self.separate and self.architecture.softmax and b == self.architecture.depth

    def vector(self, b: int, batch: bool = False) -> Term:
        letter, frame = self._spelling(b)
        about = f"The activations of layer {b}" if b else "The input"
        about += ", led by the constant 1" * self.is_led(b)
        about += ", with one row for each point." if batch else "."
        name = letter.upper() if batch else rf"\mathbf{{{letter}}}"
        return symbol(frame % name, about, WholeLayer(b))

    def value(self, neuron: Neuron) -> Term:
        b, j = neuron.layer, neuron.index
        letter, frame = self._spelling(b)
        about = f"The activation of neuron {j} in layer {b}." if b else f"Input {j}."
        constant = "The constant 1, whose weights are the biases."
        return symbol(f"{frame % letter}_{{{j}}}", about if j else constant, neuron)

    def z(self, b: int, j: int | None = None, batch: bool = False) -> Term:
        """One neuron's pre-activation, or the whole layer's."""
        return _entry("z", "Z", b, j, batch, "The weighted sum, before the activation,")

    def delta(self, b: int, j: int | None = None, batch: bool = False) -> Term:
        return _entry(r"\delta", r"\Delta", b, j, batch, "How fast the loss changes with z")

    def output(self, j: int | None = None, batch: bool = False) -> Term:
        depth, softmax = self.architecture.depth, self.architecture.softmax
        if not self.separate:
            name = "F" if batch else r"f(\mathbf{x})" if j is None else rf"f_{{{j}}}(\mathbf{{x}})"
            part = Softmax() if softmax else WholeLayer(depth)
            return symbol(name, "The network's output.", part)
        if not softmax:
            return self.vector(depth, batch) if j is None else self.value(Neuron(depth, j))
        name = "G" if batch else r"\mathbf{g}" if j is None else f"g_{{{j}}}"
        return symbol(name, "The output of softmax: a probability for each class.", Softmax())

    def features(self) -> Term:
        about = f"The polynomial features: every product of at most {self.degree} inputs."
        return symbol(rf"\phi_{{{self.degree}}}", about, InputStage())

    def _spelling(self, b: int) -> tuple[str, str]:
        """The letter of layer b's values, and the LaTeX around it."""
        if b == 0 and self.degree == 1:
            return "x", "%s"
        if self.separate and b == self.architecture.depth and not self.is_z(b):
            return "y", r"\hat{%s}"
        return "z" if self.is_z(b) else "h" if self.separate else "a", f"%s^{{({b})}}"


def _entry(letter: str, capital: str, b: int, j: int | None, batch: bool, what: str) -> Term:
    if j is not None:
        about = f"{what} of neuron {j} in layer {b}."
        return symbol(f"{letter}^{{({b})}}_{{{j}}}", about, Neuron(b, j))
    bold = rf"\mathbf{{{letter}}}" if len(letter) == 1 else rf"\boldsymbol{{{letter}}}"
    about = f"{what} of each neuron in layer {b}{', with one row for each point' if batch else ''}."
    return symbol(f"{capital if batch else bold}^{{({b})}}", about, WholeLayer(b))
