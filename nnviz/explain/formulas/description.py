"""A network's definition as text and as data, for the command line."""

from typing import Any

from nnviz.engine.arrays import shape_text
from nnviz.engine.layers.kind import Tokens
from nnviz.explain.blocks import all_blocks
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers import explainers
from nnviz.explain.parts import is_dense
from nnviz.explain.patches import has_maps
from nnviz.explain.symbols.terms import latex


def describe(notation: Notation) -> dict[str, Any]:
    architecture = notation.architecture
    return {
        "d": list(architecture.widths),
        "output_shapes": [list(shape) for shape in architecture.output_shapes],
        "h": [layer.activation for layer in architecture.layers],
        "softmax": architecture.softmax,
        "degree": notation.degree,
        "shapes": [list(shape) for shape in notation.shapes()],
        "parameters": architecture.parameters,
        "formula": r", \quad ".join(_formulas(notation)),
    }


def description_text(notation: Notation) -> str:
    architecture = notation.architecture
    widths = architecture.widths
    lines = [f"{notation.depth.source} = {architecture.depth}"]
    lines.append(f"input    {_symbol(notation.width(0).source)} = {widths[0]}")
    if has_maps(architecture, 0):
        lines[-1] += f" = {shape_text(architecture.output_shapes[0])}"
    if isinstance(architecture.inputs, Tokens):
        lines[-1] += f" positions, each with one of {architecture.inputs.count} tokens"
    if notation.degree > 1:
        lines[-1] += f" polynomial features of degree {notation.degree}, besides the constant"
    for b, explainer in explainers(architecture).items():
        width = f"layer {b:<2} {_symbol(notation.width(b).source)} = "
        width += shape_text(explainer.shape) if architecture.reads_sequences else str(widths[b])
        columns = width, *explainer.description(notation)
        lines.append("".join(f"{text:<20} " for text in columns).rstrip())
        if not is_dense(architecture, b) or explainer.layer.samples:
            facts, shape = explainer.facts, shape_text(explainer.shape)
            gives = f"gives {shape}: {facts.sizes}" if facts.sizes else ""
            lines += [f"{'':9}{text}" for text in (facts.summary, gives) if text]
    if architecture.softmax:
        lines.append("then softmax")
    lines.append("parameters: " + "".join(term.source for term in notation.parameter_sum()))
    return "\n".join([*lines, *_formulas(notation)])


def _formulas(notation: Notation) -> list[str]:
    blocks = map(notation.defined, all_blocks(notation.architecture))
    return [latex(each) for each in (notation.nested(), *blocks)]


def _symbol(source: str) -> str:
    return source.translate(str.maketrans("", "", "^{}"))
