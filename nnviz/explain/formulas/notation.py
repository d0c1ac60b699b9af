"""The two notations: with the biases inside W, and with a separate vector of biases."""

from typing import ClassVar

from nnviz.engine.arrays import Matrix
from nnviz.explain.layers import explainer_of, explainers
from nnviz.explain.layers.explainer import MatrixLabels
from nnviz.explain.parts import Weight, WholeLayer
from nnviz.explain.patches import has_maps
from nnviz.explain.symbols.names import FLAT, SOFTMAX, TRANSPOSED, Names, Words
from nnviz.explain.symbols.terms import Formula, called, formula, joined, symbol

_INPUT = symbol(r"\mathbf{x}", "The input.", WholeLayer(0))


class Notation(Names):
    """Augmented: a constant a₀ = 1 leads each layer, and row 0 of W⁽ᵇ⁾ holds the biases."""

    label: ClassVar[str] = "bias in W"

    def wording(self, b: int) -> Words:
        return explainer_of(self.architecture, b).wording

    def role(self, weight: Weight) -> str:
        return explainer_of(self.architecture, weight.layer).role(weight.source, weight.target)

    def matrix_labels(self, b: int) -> MatrixLabels:
        """Raises an `InputError` that says so, if the layer has no weights."""
        return explainer_of(self.architecture, b).matrix_labels("b" if self.separate else "0: bias")

    def nested(self) -> Formula:
        """The whole network in one line."""
        architecture = self.architecture
        terms = called(self.features(), _INPUT) if self.degree > 1 else (self.vector(0),)
        if not (self.separate or has_maps(architecture, 0)):
            terms = formula(terms, TRANSPOSED)
        turns = not self.separate and architecture.outputs > 1  # xᵀW is a row, and f(x) a column.
        for b, explainer in explainers(architecture).items():
            if has_maps(architecture, b - 1) and not has_maps(architecture, b):
                terms = formula(called(FLAT, terms), () if self.separate else TRANSPOSED)
            terms = explainer.applied_to(self, terms)
            goes_on = b < architecture.depth or (turns and not architecture.softmax)
            if explainer.layer.activation != "identity":
                terms = formula(self.function(b), "(", terms, ")")
            elif explainer.layer.mixes and goes_on:
                terms = formula("(", terms, ")")
        if architecture.softmax:
            terms = formula(SOFTMAX, "(", terms, ")")
        return formula(self.output(), " = ", terms, TRANSPOSED if turns else ())

    def chained(self) -> Formula:
        """A shorter line, in which each layer goes by one name that includes its activation."""
        steps = [explainer.name for explainer in explainers(self.architecture).values()]
        features = [self.features()] * (self.degree > 1)
        steps = [_INPUT, *features, *steps, *[SOFTMAX] * self.architecture.softmax, self.output()]
        return joined("\u2009→\u2009", steps)

    def parameter_sum(self) -> Formula:
        counts = (each.parameter_count(self) for each in explainers(self.architecture).values())
        return formula(joined(" + ", filter(None, counts)), f" = {self.architecture.parameters:,}")

    def parameters(self, b: int) -> Formula:
        """The name of `arranged`."""
        return formula(self.matrix(b), "|", self.bias(b)) if self.separate else (self.matrix(b),)

    def arranged(self, W: Matrix) -> Matrix:
        """The engine's matrix as this notation lays it out. Separate biases are a last column."""
        return W.T.take([*range(1, len(W)), 0], axis=1) if self.separate else W

    def weight_at(self, b: int, row: int, column: int) -> Weight:
        """The weight in a cell of `arranged`."""
        if self.separate:
            return Weight(b, (column + 1) % self.architecture.shapes[b - 1][0], row + 1)
        return Weight(b, row, column + 1)

    def cell_of(self, weight: Weight) -> tuple[int, int]:
        rows = self.architecture.shapes[weight.layer - 1][0]
        return (weight.target - 1, (weight.source - 1) % rows) if self.separate else weight.cell


class SeparateNotation(Notation):
    """W has a row for each neuron and b holds the biases. h is a hidden vector, σ an activation."""

    label = "separate bias"
    separate = True
    activation_letter = "σ"


NOTATIONS = {"augmented": Notation, "separate": SeparateNotation}
