"""The two notations: with the biases inside W, and with a separate vector of biases."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import ClassVar, cast

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.dense import Layer
from nnviz.errors import counted
from nnviz.explain.blocks import Block, blocks_of, name_of
from nnviz.explain.layers import explainer_of, explainers
from nnviz.explain.layers.add import Adding
from nnviz.explain.layers.explainer import Explainer, MatrixLabels
from nnviz.explain.parts import Weight, WholeLayer
from nnviz.explain.patches import has_maps
from nnviz.explain.symbols.names import FLAT, SOFTMAX, TRANSPOSED, Names, Words
from nnviz.explain.symbols.terms import (
    Face,
    Formula,
    Term,
    called,
    explained,
    formula,
    joined,
    latex,
    plain,
    symbol,
    words,
)

_INPUT = symbol(r"\mathbf{x}", "The input.", WholeLayer(0))
MOST_NESTED, FEW_BLOCKS = 14, 3
"""More layers or blocks than these, each inside the brackets of the next, can't be read."""
MOST_REPEATED = 6
"""A sum with more equal terms in a row has their number as a factor."""
PARAMETERS = "Parameters are the numbers that training changes: the weights and the biases."
Step = int | Block
"""A layer, by its b, or a block."""


def _steps(layers: range, blocks: Sequence[Block]) -> list[Step]:
    """The layers in order, with each block in the place of its own."""
    owners = {b: block for block in blocks for b in block.layers}
    return list(dict.fromkeys(owners.get(b, b) for b in layers))


def _function(block: Block) -> Term:
    skips = "their two skips" if block.is_transformer else "the skip around them"
    about = f"{block.name}: layers {block.first} to {block.last}, with {skips}."
    return symbol(rf"\mathrm{{Block}}_{{{block.number}}}", about, WholeLayer(block.last))


def _is_sum(explainer: Explainer) -> bool:
    """Whether its formula needs brackets before a factor. A token's vector is only looked up."""
    layer = explainer.layer
    is_called = layer.embeds or layer.looks_back or layer.samples
    return (layer.mixes or not layer.has_biases) and not is_called


class Notation(Names):
    """Augmented: a constant a₀ = 1 leads each layer, and row 0 of W⁽ᵇ⁾ holds the biases."""

    label: ClassVar[str] = "bias in W"
    about: ClassVar[str] = "Each layer starts with a constant 1, and row 0 of W holds the biases."

    def wording(self, b: int) -> Words:
        return explainer_of(self.architecture, b).wording

    def role(self, weight: Weight) -> str:
        return explainer_of(self.architecture, weight.layer).role(weight.source, weight.target)

    def matrix_labels(self, b: int) -> MatrixLabels:
        """Raises an `InputError` that says so, if the layer has no weights."""
        return explainer_of(self.architecture, b).matrix_labels("b" if self.separate else "0: bias")

    def nested(self) -> Formula:
        """The whole network in one line. A block goes by its name, which `defined` explains."""
        architecture = self.architecture
        terms = called(self.features(), _INPUT) if self.degree > 1 else (self.vector(0),)
        in_columns = not (self.separate or architecture.reads_sequences)
        if in_columns and not has_maps(architecture, 0):
            terms = formula(terms, TRANSPOSED)
        turns = in_columns and architecture.outputs > 1  # xᵀW is a row, and f(x) a column.
        goes_on = turns and not architecture.softmax
        terms = self._through(terms, self._outermost, goes_on)
        if architecture.softmax:
            terms = formula(SOFTMAX, "(", terms, ")")
        return formula(self.output(), " = ", terms, TRANSPOSED if turns else ())

    def defined(self, block: Block) -> Formula:
        """What a block makes of its input u."""
        u = formula(symbol(r"\mathbf{u}", "What the block reads. Its skip adds this at the end."))
        if block.is_transformer:
            halves = self._through(u, list(block.inner), False)
            return formula(_function(block), "(", u, ") = ", halves)
        inner = self._through(u, _steps(block.layers[:-1], block.inner), False)
        last = cast(Adding, explainer_of(self.architecture, block.last))
        terms = last.added(self, inner, self._flattened(u, block.first - 1, block.last))
        if last.layer.activation != "identity":
            terms = formula(self.function(block.last), "(", terms, ")")
        return formula(_function(block), "(", u, ") = ", terms)

    def one_liners(self) -> list[Formula]:
        """Ever shorter ways to write the network, for whatever room there is."""
        architecture, steps = self.architecture, self._outermost
        nests = len(steps) <= MOST_NESTED and len(blocks_of(architecture)) <= FEW_BLOCKS
        chains = [list(map(self._name, steps))] if len(steps) <= 2 * MOST_NESTED else []
        chains += [self._abridged(kept) for kept in (3, 2, 1, 0)]
        chains.append([self._run([1, architecture.depth])])
        lines = [self.nested()] if nests else []
        return list(dict.fromkeys([*lines, *map(self._chained, chains)]))

    def _abridged(self, kept: int) -> list[Term]:
        """Each row of blocks has one name. So have the layers in a row, but for the network's
        first `kept` and its last."""

        def kind(step: Step) -> object:
            if isinstance(step, Block):
                return Block
            return step if step <= kept or step == self.architecture.depth else None

        runs = (list(run) for _, run in groupby(self._outermost, kind))
        return [self._run(run) if run[1:] else self._name(run[0]) for run in runs]

    @property
    def _outermost(self) -> list[Step]:
        return _steps(range(1, self.architecture.depth + 1), blocks_of(self.architecture))

    def _through(self, terms: Formula, steps: list[Step], goes_on: bool) -> Formula:
        """`goes_on` says that a factor or a sign follows the last step."""
        for step in steps:
            if isinstance(step, Block):
                terms = called(_function(step), terms)
                continue
            explainer = explainer_of(self.architecture, step)
            terms = explainer.applied_to(self, self._flattened(terms, step - 1, step))
            if explainer.layer.activation != "identity":
                terms = formula(self.function(step), "(", terms, ")")
            elif _is_sum(explainer) and (goes_on or step != steps[-1]):
                terms = formula("(", terms, ")")
        return terms

    def _flattened(self, terms: Formula, source: int, reader: int) -> Formula:
        if has_maps(self.architecture, source) and not has_maps(self.architecture, reader):
            return formula(called(FLAT, terms), () if self.separate else TRANSPOSED)
        return terms

    def _chained(self, steps: Iterable[Term]) -> Formula:
        features, softmax = [self.features()] * (self.degree > 1), self.architecture.softmax
        return joined(
            "\u2009→\u2009", [_INPUT, *features, *steps, *[SOFTMAX] * softmax, self.output()]
        )

    def _name(self, step: Step) -> Term:
        """One name, which includes the activation."""
        if isinstance(step, Block):
            return self._run([step])
        return explainer_of(self.architecture, step).name

    def _run(self, steps: Sequence[Step]) -> Term:
        first = steps[0].first if isinstance(steps[0], Block) else steps[0]
        last = steps[-1].last if isinstance(steps[-1], Block) else steps[-1]
        if isinstance(steps[0], Block):
            name = name_of(self.architecture, first, last)
        else:  # The canvas's cards may divide them up otherwise.
            name = counted(last - first + 1, "layer")
        about = f"Layers {first} to {last}. The Formulas tab writes them out."
        return Term(name, WholeLayer(last), Face.WORDS, about)

    def parameter_sum(self) -> Formula:
        counts = map(self._parameter_count, explainers(self.architecture).values())
        terms: list[Formula] = []
        for _, alike in groupby(filter(None, counts), latex):
            first, *others = alike
            times = formula(f"{1 + len(others)}·(", first, ")")
            terms += [times] if len(others) >= MOST_REPEATED else [first, *others]
        total = explained(plain(f" = {self.architecture.parameters:,}"), PARAMETERS)
        return formula(joined(" + ", terms), total)

    def summaries(self) -> list[Formula]:
        """The depth and the number of parameters, with their sum and without; or the depth."""
        depth, count = self.architecture.depth, self.architecture.parameters
        value = plain(f" = {depth}"), words(" layers" if depth > 1 else " layer")
        alone = formula(self.depth, *(explained(term, self.depth.about) for term in value))
        start = formula(alone, words("  ·  "))
        return [
            formula(start, self.parameter_sum(), explained(words(" parameters"), PARAMETERS)),
            formula(start, explained(words(counted(count, "parameter")), PARAMETERS)),
            alone,
        ]

    def rows_and_columns(self, b: int) -> str:
        """Why the matrix of a dense layer has its shape."""
        rows, columns = self.architecture.shapes[b - 1]
        inputs = f"{counted(rows - 1, 'value')} that the layer reads"
        neurons = counted(columns, "neuron")
        if self.separate:
            return f"The rows are for {neurons}. The columns are for {inputs}."
        return f"The rows are for the bias and {inputs}. The columns are for {neurons}."

    def _parameter_count(self, explainer: Explainer) -> Formula:
        b, (rows, columns) = explainer.b, self.architecture.shapes[explainer.b - 1]
        about = f"Layer {b} has {counted(rows * columns, 'parameter')}."
        if isinstance(explainer.layer, Layer):
            about += f" Each neuron has {counted(rows - 1, 'weight')} and 1 bias."
        return tuple(explained(term, about) for term in explainer.parameter_count(self))

    def parameters(self, b: int) -> Formula:
        """The name of `arranged`."""
        return formula(self.matrix(b), "|", self.bias(b)) if self.splits(b) else (self.matrix(b),)

    def arranged(self, b: int, W: Matrix) -> Matrix:
        """The engine's matrix as this notation lays it out. Separate biases are a last column."""
        return W.T.take([*range(1, len(W)), 0], axis=1) if self.splits(b) else W

    def weight_at(self, b: int, row: int, column: int) -> Weight:
        """The weight in a cell of `arranged`."""
        if self.splits(b):
            return Weight(b, (column + 1) % self.architecture.shapes[b - 1][0], row + 1)
        return Weight(b, row, column + 1)

    def cell_of(self, weight: Weight) -> tuple[int, int]:
        rows = self.architecture.shapes[weight.layer - 1][0]
        turned = weight.target - 1, (weight.source - 1) % rows
        return turned if self.splits(weight.layer) else weight.cell


class SeparateNotation(Notation):
    """W has a row for each neuron and b holds the biases. h is a hidden vector, σ an activation."""

    label = "separate bias"
    about = "Each layer computes σ(W x + b): the biases are a vector b, and σ is the activation."
    separate = True
    activation_letter = "σ"


NOTATIONS = {"augmented": Notation, "separate": SeparateNotation}
