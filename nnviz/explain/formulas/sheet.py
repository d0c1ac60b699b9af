"""The whole network in formulas, with its own numbers in them."""

import re
from collections.abc import Iterator
from math import prod

import numpy as np

from nnviz.data.features import feature_count
from nnviz.document.evaluation import Scores
from nnviz.document.project import Project
from nnviz.engine.arrays import Vector, shape_text
from nnviz.errors import counted
from nnviz.explain.blocks import all_blocks
from nnviz.explain.focus import trail
from nnviz.explain.formulas import equations, objective
from nnviz.explain.formulas.diffusion import diffusion_lines
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.formulas.scaling import scaling_lines
from nnviz.explain.layers import explainers
from nnviz.explain.numbers import feature_names
from nnviz.explain.parts import Channel, Neuron, Part, Weight, WholeLayer, has_z, is_dense
from nnviz.explain.patches import has_maps
from nnviz.explain.positions import has_positions
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.clouds import divergences
from nnviz.explain.symbols.names import RISK, SOFTMAX, TRANSPOSED
from nnviz.explain.symbols.projections import Projection
from nnviz.explain.symbols.quantities import written_out
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    called,
    equal,
    excerpt,
    formula,
    joined,
    line,
    number,
    plain,
    prose,
    symbol,
    title,
    words,
)
from nnviz.explain.symbols.writing import MOST_SHOWN

GAP = "     "
THETA = symbol(r"\theta", "All the weights and biases, in one vector.")
_WITHIN_A_CALCULATION = re.compile(r" (?![a-z])(?<!and )")
"""The spaces at which a line must not break."""
_LEADING_ONE = (
    "A constant 1 is put in front of the input and of each hidden layer's values. "
    "It multiplies row 0 of the next W, which holds the biases."
)
_LEADING_ONES = (
    "A constant 1 is put in front of each vector or patch that a W multiplies. "
    "That 1 multiplies row 0 of W, which holds the biases."
)
_BY_POSITION = "The values of each layer are a matrix with one row for each position."
_LED_ROWS = "A constant 1 is put in front of each row. It multiplies the biases in row 0 of W."


class Sheet:
    """`focus` is the weight whose neuron is worked out. Lists show it, and `most` entries.

    A `selected` part of a layer that isn't dense is worked out in place of that neuron. In a text,
    the neuron stands at that `position`, unless one is selected.
    """

    def __init__(
        self,
        project: Project,
        notation: Notation,
        focus: Weight,
        most: int = MOST_SHOWN,
        selected: Part | None = None,
        position: int = 0,
    ) -> None:
        self._position = position
        self._project, self._notation, self._focus, self._most = project, notation, focus, most
        self._architecture = architecture = project.architecture
        self._explainers = explainers(architecture)
        self._selected, self._is_plain = selected, architecture.is_dense
        # Dense layers are all alike, so a few stand for the rest.
        shown = excerpt(architecture.depth, focus.layer - 1, most if self._is_plain else 2 * most)
        self._layers = [None if index is None else index + 1 for index in shown]

    def lines(self, reading: Reading | None, scores: Scores | None) -> list[Line]:
        return self._around(list(self._neuron(reading)), scores)

    def definition(self) -> list[Line]:
        """All that holds whatever the input is."""
        return self._around([], None)

    def givens(self) -> list[Line]:
        """What it takes to work an update out by hand, besides the points and the rules."""
        is_unusual = self._architecture.reads_sequences or self._architecture.sampling
        rules = self._rules() if is_unusual else ()
        return [*self.structure(), *rules, *self._scaling(), *self.matrices()]

    def structure(self) -> list[Line]:
        return [*self._architecture_lines(), *self._layer_by_layer()]

    def _scaling(self) -> list[Line]:
        lines = list(scaling_lines(self._project, self._notation, self._most))
        return [title("Scaling"), *lines] if lines else []

    def _around(self, example: list[Line], scores: Scores | None) -> list[Line]:
        first, second = [*self._architecture_lines()], [*self._function(), *example]
        if example and not self._is_plain:  # Or what was clicked would be out of sight.
            first, second = second, first
        return [
            *diffusion_lines(self._project),
            *first,
            *second,
            *self._scaling(),
            *self._layer_by_layer(),
            *self._rules(),
            *self._batch_form(),
            *self.matrices(),
            *self._training(scores),
        ]

    def _architecture_lines(self) -> Iterator[Line]:
        notation = self._notation
        yield title("Architecture")
        yield line(notation.depth, f" = {self._architecture.depth},", GAP, self._width(0))
        for b in self._layers:
            if b is None:
                yield line("⋮")
                continue
            definition = self._architecture.activations[b - 1].definition
            function = symbol(definition, notation.function(b).about, notation.function(b).part)
            h = line(",", GAP, notation.activation(b), "(", Term("z"), ") = ", function)
            yield line(self._width(b), h if has_z(self._architecture, b) else ())
            if not self._is_plain:
                yield from self._facts(b)
        yield line(notation.parameter_sum(), words(" parameters"))
        if notation.degree > 1:
            yield from self._features()

    def _facts(self, b: int) -> Iterator[Line]:
        facts, count = self._explainers[b].facts, prod(self._architecture.shapes[b - 1])
        parameters = f"{facts.parameters} = {count:,} parameters" if count else ""
        calculations = filter(None, (facts.sizes, parameters))
        text = ", and ".join(_WITHIN_A_CALCULATION.sub("\u00a0", each) for each in calculations)
        yield prose(f"{facts.summary}: {text}." if text else f"{facts.summary}.")

    def _width(self, b: int) -> Line:
        shape = f" = {shape_text(self._architecture.output_shapes[b])}"
        total = f" = {self._architecture.widths[b]}"
        has_axes = has_maps(self._architecture, b) or has_positions(self._architecture, b)
        return line(self._notation.width(b), shape * has_axes + total)

    def _features(self) -> Iterator[Line]:
        notation, data, names = self._notation, self._project.data, feature_names(self._project)
        listed = [
            plain("…") if i is None else words(names[i], Neuron(0, i + 1))
            for i in excerpt(len(names), most=24)
        ]
        constant = [] if notation.separate else [plain("1", Neuron(0, 0))]
        features = called(notation.features(), Term(r"\mathbf{x}"))
        entries = joined(", ", [*constant, *listed])
        yield line(notation.vector(0), " = ", features, " = (", entries, ")")
        count, more = (feature_count(data.inputs, notation.degree + up) + 1 for up in (0, 1))
        yield prose(
            f"Degree {notation.degree} turns {counted(data.inputs, 'input')} into {count:,} "
            f"features, counting the constant 1. The next degree would give {more:,}."
        )

    def _function(self) -> Iterator[Line]:
        yield title("The function")
        yield self._notation.one_liners()[0]
        blocks = all_blocks(self._architecture)
        own = [i for i, block in enumerate(blocks) if self._focus.layer in block.layers]
        for i in excerpt(len(blocks), own[-1] if own else 0, self._most):
            yield line("⋮") if i is None else self._notation.defined(blocks[i])
        if self._architecture.reads_sequences:
            yield prose(_BY_POSITION if self._notation.separate else f"{_BY_POSITION} {_LED_ROWS}")
        elif not self._notation.separate:
            yield prose(_LEADING_ONE if self._is_plain else _LEADING_ONES)

    def _neuron(self, reading: Reading | None) -> Iterator[Line]:
        architecture, notation, selected = self._architecture, self._notation, self._selected
        b = self._focus.layer
        if isinstance(selected, Neuron | Channel | WholeLayer) and selected.layer > 0:
            b = b if selected == Neuron(selected.layer, 0) else selected.layer

        def interest(b: int) -> Vector:
            return np.abs(reading.a[b]) if reading else np.zeros(architecture.widths[b])

        j = trail(architecture, self._focus, selected, interest, self._position)[b]
        place = notation.place(Neuron(b, j))
        is_list = not (has_maps(architecture, b) or has_positions(architecture, b))
        yield title(f"{place.capitalize()} {'of' if is_list else 'in'} layer {b}")
        if reading is None:
            yield prose("Draw a digit to see this neuron's numbers.")
            return
        with np.errstate(all="ignore"):
            worked = self._explainers[b].worked_z(notation, self._project.network, reading, j)
        yield worked
        if notation.has_own_z(b):
            z, a = reading.z[b - 1][j - 1], reading.a[b][j - 1]
            yield equations.activated(notation, Neuron(b, j), z, a)

    def _layer_by_layer(self) -> Iterator[Line]:
        notation, depth = self._notation, self._architecture.depth
        yield title("Layer by layer")
        for b in self._layers:
            if b is None:
                yield line("⋮")
                continue
            z, a = self._z_equation(b), called(notation.activation(b), notation.z(b))
            if notation.is_led(b):
                a = formula("(", plain("1", Neuron(b, 0)), ", ", a, ")")
            activated = line(",", GAP, equal(notation.vector(b), a))
            yield z + activated if notation.has_own_z(b) else z
        if self._architecture.softmax:
            fraction = symbol(r"e^{z_j} / \Sigma_k e^{z_k}", SOFTMAX.about, SOFTMAX.part)
            where = "in each row of which" if self._architecture.reads_sequences else "whose"
            result = equal(notation.output(), called(SOFTMAX, notation.z(depth)))
            yield line(result, words(f", {where} entry j is "), fraction)
        elif not notation.separate:
            yield line(notation.output(), " = ", notation.vector(depth))

    def _z_equation(self, b: int) -> Formula:
        notation, explainer = self._notation, self._explainers[b]
        if is_dense(self._architecture, b) and self._architecture.reads_sequences:
            return equal(notation.z(b), Projection(notation, b).written((notation.vector(b - 1),)))
        if b in self._architecture.sampling:
            read = formula(notation.listed(b - 1), () if notation.separate else TRANSPOSED)
            return equal(notation.z(b), explainer.applied_to(notation, read))
        if not is_dense(self._architecture, b):
            return equal(notation.z(b), explainer.applied_to(notation, (notation.vector(b - 1),)))
        turned = () if notation.separate else TRANSPOSED
        terms = explainer.applied_to(notation, formula(notation.listed(b - 1), turned))
        return formula(notation.z(b), turned, " = ", *(t for t in terms if t.source != "\u2009"))

    def _rules(self) -> Iterator[Line]:
        """Once for each kind, at its first layer."""
        kinds = [type(layer) for layer in self._architecture.layers]
        for b, explainer in self._explainers.items():
            is_first = explainer.kind not in kinds[: b - 1]
            if is_first and (rules := list(explainer.rules(self._notation))):
                yield title(f"{explainer.layer.label}, as in layer {b}")
                yield from rules

    def _batch_form(self) -> Iterator[Line]:
        notation, n, depth = self._notation, len(self._project.data.train), self._architecture.depth
        if not notation.separate or self._architecture.reads_sequences:
            return
        yield title(f"All points at once, N = {n:,}")
        for b in filter(None, self._layers):
            z, shapes = self._explainers[b].batch_form(notation, n)
            a = formula(notation.activation(b), "(", z, ")") if notation.has_own_z(b) else z
            yield line(notation.vector(b, True), " = ", a)
            yield prose(f"Shapes: {shapes}")
        if self._architecture.softmax:
            rows = called(SOFTMAX, notation.z(depth, batch=True))
            yield line(notation.output(batch=True), " = ", rows, words(", row by row"))
        tilde = symbol(r"\tilde{W}", "W transposed: a column for each neuron, as programs keep it.")
        yield line(
            words("The biases are added to every row. Programs keep "),
            formula(tilde, "\u00a0=\u00a0", Term("W"), TRANSPOSED),
            words(" so that they need no transposes."),
        )

    def matrices(self) -> Iterator[Line]:
        notation, focus, weights = self._notation, self._focus, self._project.network.weights
        layers = [b for b in self._layers if b is None or weights[b - 1].size]
        yield title("Matrices")
        for b in filter(None, layers):
            keep = focus if b == focus.layer else Weight(b, 0, 1)
            yield written_out(notation, weights[b - 1], keep, " = ", self._most)
        if notation.separate:
            vec = symbol(r"\mathrm{vec}", "A matrix's entries, stacked into one column.")
            parts = [
                formula(vec, "(", notation.matrix(b), ")", self._and_bias(b)) if b else plain("…")
                for b in layers
            ]
            count = words(f", with {self._architecture.parameters:,} entries")
            yield line(THETA, " = (", joined(", ", parts), ")", count)
        elif not (has_maps(self._architecture, focus.layer) or self._architecture.reads_sequences):
            b, j = focus.layer, focus.target
            own = Neuron(b, (j - 1) % self._architecture.widths[b] + 1)
            about = f"The weights into neuron {own.index} of layer {b}."
            column = symbol(rf"\mathbf{{w}}^{{({b})}}_{{{j}}}", about, own)
            yield line(column, words(f" is column {j} of "), notation.matrix(b))

    def _and_bias(self, b: int) -> Formula:
        return formula(", ", self._notation.bias(b)) if self._notation.splits(b) else ()

    def _training(self, scores: Scores | None) -> Iterator[Line]:
        project, notation = self._project, self._notation
        letter, n = "N" if notation.separate else "n", len(project.data.train)
        count = symbol(letter, f"The number of training points: {n:,}.")
        about = f"The training data: {counted(n, 'pair')} of input and target."
        data = symbol(r"\mathcal{D}", about)
        pairs = rf"((\mathbf{{x}}_1, y_1), \dots, (\mathbf{{x}}_{letter}, y_{letter}))"
        yield title("Training")
        yield line(data, " = ", symbol(pairs, about), ",", GAP, count, f" = {n:,}")
        yield from equations.loss_definition(project, notation)
        about = f"The mean over the {counted(n, 'point')}."
        mean = symbol(rf"\frac{{1}}{{{letter}}} \sum_{{i=1}}^{{{letter}}}", about)
        name = r"f_{\theta}" if notation.separate else "f"
        f = symbol(rf"{name}(\mathbf{{x}}_i)", "The network's output for point i.")
        ell = formula(equations.loss_symbol(project), "(", f, ", ", Term("y_i"), ")")
        if self._architecture.reads_sequences:
            about = "The mean over the m scored tokens of all training texts, in nats."
            mean = symbol(r"\frac{1}{m} \sum_{t}", about)
            ell = formula(symbol(r"\ell_t", equations.loss_symbol(project).about))
        if self._architecture.sampling:
            ell = formula("(", ell, " + ", divergences(self._architecture), ")")
        loss = scores.train.loss if scores else None
        equals = " ≈ " if scores and scores.sampled else " = "
        yield line(RISK, " = ", mean, " ", ell, () if loss is None else line(equals, number(loss)))
        if project.settings.penalty:
            yield from objective.definition(project, loss, equals)
        yield from self._descent()

    def _descent(self) -> Iterator[Line]:
        project, notation, n = self._project, self._notation, len(self._project.data.train)
        choices = f"one for each choice of the {self._architecture.parameters:,} parameters"
        family = symbol(r"\mathcal{F}", f"Every network of this architecture: {choices}.")
        least = f"the least {objective.quantity(project)}"
        best = symbol(r"\hat{f}", f"The network with {least}, which training tries to find.")
        about = "The choice for which the expression after it is smallest."
        argmin = symbol(r"\mathrm{arg\,min}_{f \in \mathcal{F}}", about)
        yield line(best, " = ", argmin, " ", objective.objective(project), "(", Term("f"), ")")
        yield line(family, words(" holds every network of this architecture."))
        if project.settings.penalty:
            b, i, j = self._focus.layer, self._focus.source, self._focus.target
            if not objective.is_penalized(project, b):
                b, i, j = self._architecture.depth, 1, 1
            if not self._architecture.layers[b - 1].has_biases:
                b, i, j = self._architecture.depth, 1, 1
            for weight, kind in ((Weight(b, i or 1, j), "weight"), (Weight(b, 0, j), "bias")):
                rule = objective.slope(project, notation, weight)
                yield line(rule, words(f", and likewise for every {kind}."))
        weights = THETA if notation.separate else notation.matrix(self._focus.layer)
        yield from equations.update_rule(project, weights)
        size = project.settings.batch_size
        batch = f"a batch of {size:,} points" if size and size < n else "all the training points"
        rate = line(equations.rate_symbol(project), f" = {project.learning_rate:.4g}")
        yield line(rate, words(f", and each gradient is that of {batch}."))
