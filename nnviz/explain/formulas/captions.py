"""What the canvas says about the part that the pointer rests on."""

import numpy as np
from numpy.typing import ArrayLike

from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import shape_text
from nnviz.engine.layers.dense import Layer
from nnviz.errors import counted
from nnviz.explain.blocks import all_blocks, name_of
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers import explainer_of
from nnviz.explain.numbers import number_text
from nnviz.explain.parts import (
    Channel,
    InputStage,
    Neuron,
    Part,
    Softmax,
    Weight,
    WeightMatrix,
    WholeLayer,
    is_dense,
)
from nnviz.explain.patches import has_maps
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.terms import Formula, Term, excerpt, formula, plain, prose, words
from nnviz.explain.symbols.writing import DIGITS


def caption(part: Part, project: Project, notation: Notation, reading: Reading | None) -> Formula:
    architecture = project.architecture
    match part:
        case Weight():
            return weight_value(part, project, notation)
        case Neuron(_, 0):
            return prose("The constant 1, whose weights are the biases")
        case Neuron():
            return _neuron(part, project, notation, reading)
        case Channel():
            return _map(part, project, reading)
        case WeightMatrix(layer):
            return notation.matrix(layer), words(f"  {notation.matrix(layer).about}")
        case WholeLayer(0) if architecture.reads_sequences:
            return prose(f"A token at each of up to {counted(architecture.widths[0], 'position')}")
        case WholeLayer(0) if has_maps(architecture, 0):
            shape = shape_text(architecture.output_shapes[0])
            return prose(f"{counted(architecture.widths[0], 'input')}: {shape}")
        case WholeLayer(b) if not b or _has_neurons(project, b):
            count = architecture.widths[b]
            owner, unit = (f"layer {b}", "neuron") if b else ("the network", "input")
            has = words(f": {owner} has {counted(count, unit)}")
            return formula(notation.width(b), f" = {count:,}", has)
        case WholeLayer(layer):
            return explainer_of(architecture, layer).caption(notation)
        case Softmax():
            return prose("Turns the last layer's values into probabilities that sum to 1")
    return prose("What is done to the inputs before the network gets them. Click to change it.")


def explanation(part: Part, project: Project, notation: Notation) -> list[Formula]:
    """The lines below the caption, which say what its symbols mean."""
    architecture = project.architecture
    match part:
        case Weight():
            return [prose(notation.weight(part).about)]
        case Neuron(0, j) if j and not (has_maps(architecture, 0) or architecture.reads_sequences):
            return [prose(f"Input {j}: one of the numbers that describe a data point.")]
        case Neuron(b, j) if b and j and _has_neurons(project, b) and notation.has_own_z(b):
            z, a = notation.z(b, j), notation.value(part)
            if architecture.layers[b - 1].activation == "identity":
                return [prose(a.about)]
            sums, gives = " is the neuron's weighted sum, and ", " is its value after activation."
            return [(z, words(sums), a, words(gives))]
        case Neuron(b, j) if j:
            return [prose(notation.value(part).about)]
        case WeightMatrix(b) if isinstance(architecture.layers[b - 1], Layer):
            return [prose(notation.rows_and_columns(b))]
        case WholeLayer(0) if architecture.reads_sequences:
            return [prose("A token is one character of the text.")]
        case WholeLayer(0) if has_maps(architecture, 0):
            return [prose(f"{_sides(project, 0, 'color channel')}.")]
        case WholeLayer(0):
            return [(notation.vector(0), words(" is the input: the numbers of one data point."))]
        case WholeLayer(b):
            return _about_layer(b, project, notation)
        case InputStage() if notation.degree > 1:
            return [(notation.features(), words(f"  {notation.features().about}"))]
    return []


def about_closed(architecture: Architecture, layers: range) -> list[Formula]:
    """What the closed layers under the pointer do, and how to see them."""
    first, last = layers[0], layers[-1]
    inside = [b for b in all_blocks(architecture) if first <= b.first and b.last <= last]
    lines = [f"Click to open {name_of(architecture, first, last).lower()}"]
    if any(block.is_transformer for block in inside):
        lines += [
            "Attention lets each token gather information from the tokens before it.",
            "Dense layers then work on each token separately.",
        ]
    if inside:
        lines.append("A skip connection adds the input of its layers to their output.")
    return [(words(line),) for line in lines]


def _has_neurons(project: Project, b: int) -> bool:
    """Whether its head shows d."""
    architecture = project.architecture
    return isinstance(architecture.layers[b - 1], Layer) and not architecture.reads_sequences


def _sides(project: Project, b: int, unit: str) -> str:
    rows, columns, channels = project.architecture.output_shapes[b]
    return f"{counted(channels, unit)} of {rows} × {columns} pixels"


def _about_layer(b: int, project: Project, notation: Notation) -> list[Formula]:
    explainer, h = explainer_of(project.architecture, b), project.architecture.activations[b - 1]
    is_dense_layer = isinstance(explainer.layer, Layer)
    lines = [] if is_dense_layer else [prose(f"{explainer.tile.about}.")]
    if has_maps(project.architecture, b):
        lines.append(prose(f"It gives {_sides(project, b, 'map')}."))
    is_activated = explainer.layer.activation != "identity"
    if is_dense_layer or is_activated:
        name, what = notation.activation(b), words(f" is its activation function, {h.label}:  ")
        lines.append(formula(name, what, name, Term("(z)"), " = ", Term(h.definition)))
    if is_dense_layer and is_activated:
        lines.append(prose(f"{h.about}."))
    return lines


def weight_value(weight: Weight, project: Project, notation: Notation) -> Formula:
    value = weight.among(project.network.weights)
    return formula(notation.weight(weight), f" = {number_text(value)}")


def neuron_value(neuron: Neuron, notation: Notation, reading: Reading | None) -> Formula:
    if reading is None:
        return (notation.value(neuron),)
    value = reading.a[neuron.layer][neuron.index - 1]
    return notation.value(neuron), plain(f" = {number_text(value)}")


def _neuron(
    neuron: Neuron, project: Project, notation: Notation, reading: Reading | None
) -> Formula:
    architecture, b, j = project.architecture, neuron.layer, neuron.index
    a = neuron_value(neuron, notation, reading)
    if reading is None:
        return a
    is_activated = b > 0 and architecture.layers[b - 1].activation != "identity"
    is_drawn = b in architecture.sampling
    if b == 0 or (is_dense(architecture, b) and not is_drawn):  # Its sum is in its edges.
        if not is_activated:
            return a
        return notation.z(b, j), plain(f" = {number_text(reading.z[b - 1][j - 1])},   "), *a
    explainer = explainer_of(architecture, b)
    with np.errstate(all="ignore"):
        z = explainer.worked_z(notation, project.network, reading, j, brief=True)
    return formula(z, ",   ", a) if is_activated else z


def _map(channel: Channel, project: Project, reading: Reading | None) -> Formula:
    b, j = channel.layer, channel.index
    *sides, channels = project.architecture.output_shapes[b]
    text = f"Map {j} of layer {b}" if b else f"Channel {j} of the input"
    text += f", {shape_text(tuple(sides))}"
    if reading:
        values = reading.a[b][j - 1 :: channels]
        text += f", from {number_text(values.min())} to {number_text(values.max())}"
    return prose(text)


def value_of(term: Term, project: Project, notation: Notation, reading: Reading | None) -> str:
    """A sentence with the present value of a symbol that stands for numbers."""
    values: ArrayLike | None = None
    match term.part:
        case Weight() as weight:
            values = weight.among(project.network.weights)
        case Neuron(b, j) as neuron if reading and j:
            if term == notation.value(neuron):
                values = reading.a[b][j - 1]
            elif b and term == notation.z(b, j):
                values = reading.z[b - 1][j - 1]
        case WholeLayer(b) if reading and term == notation.vector(b):
            values = np.r_[[1] * notation.is_led(b), reading.a[b]]
        case WholeLayer(b) if reading and b and term == notation.z(b):
            values = reading.z[b - 1]
    if reading and term == notation.output():
        values = reading.output
    if values is None:
        return ""
    flat = np.ravel(values)
    places = excerpt(len(flat), most=10)
    shown = ", ".join("…" if i is None else number_text(flat[i], DIGITS) for i in places)
    return f"Now {shown}." if len(flat) == 1 else f"Now ({shown})."
