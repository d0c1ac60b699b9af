"""The symbols for each part of a network."""

from dataclasses import dataclass

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import shape_text
from nnviz.explain.parts import Neuron, Softmax, Weight, WeightMatrix, WholeLayer
from nnviz.explain.terms import Formula, Term, plain


@dataclass(frozen=True)
class Notation:
    """Row 0 of each W⁽ᵇ⁾ holds the biases, and multiplies a constant a₀ = 1."""

    architecture: Architecture

    depth = "B"

    def width(self, b: int) -> Term:
        return Term(f"d^{{({b})}}", WholeLayer(b))

    def activation(self, b: int) -> Term:
        return Term(f"h^{{({b})}}", WholeLayer(b))

    def function(self, b: int) -> Term:
        """The activation's own name."""
        return Term(self.architecture.activations[b - 1].latex, WholeLayer(b))

    def matrix(self, b: int) -> Term:
        return Term(f"W^{{({b})}}", WeightMatrix(b))

    def shape(self, b: int) -> str:
        return shape_text(self.architecture.shapes[b - 1])

    def weight(self, weight: Weight) -> Term:
        return Term(f"W^{{({weight.layer})}}_{{{weight.source},{weight.target}}}", weight)

    def vector(self, b: int) -> Term:
        return Term(rf"\mathbf{{a}}^{{({b})}}" if b else r"\mathbf{x}", WholeLayer(b))

    def value(self, neuron: Neuron) -> Term:
        b, j = neuron.layer, neuron.index
        return Term(f"a^{{({b})}}_{{{j}}}" if b else f"x_{{{j}}}", neuron)

    def nested(self) -> Formula:
        """f(x) in one line."""
        terms = [Term(r"\mathbf{x}^{\top}", WholeLayer(0))]
        for b, layer in enumerate(self.architecture.layers, 1):
            terms += [plain(" "), self.matrix(b)]
            if layer.activation != "identity":
                terms = [self.function(b), plain("("), *terms, plain(")")]
            elif b < self.architecture.depth:
                terms = [plain("("), *terms, plain(")")]
        if self.architecture.softmax:
            terms = [Term(r"\mathrm{softmax}", Softmax()), plain("("), *terms, plain(")")]
        return (Term(r"f(\mathbf{x})"), plain(" = "), *terms)
