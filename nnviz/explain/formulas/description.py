"""A network's definition as text and as data, for the command line."""

from typing import Any

from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers import twins
from nnviz.explain.symbols.terms import latex


def describe(notation: Notation) -> dict[str, Any]:
    architecture = notation.architecture
    return {
        "d": list(architecture.widths),
        "h": [layer.activation for layer in architecture.layers],
        "softmax": architecture.softmax,
        "degree": notation.degree,
        "shapes": [list(shape) for shape in notation.shapes()],
        "parameters": architecture.parameters,
        "formula": latex(notation.nested()),
    }


def description_text(notation: Notation) -> str:
    architecture = notation.architecture
    widths = architecture.widths
    lines = [f"{notation.depth.source} = {architecture.depth}"]
    lines.append(f"input    {_symbol(notation.width(0).source)} = {widths[0]}")
    if notation.degree > 1:
        lines[-1] += f" polynomial features of degree {notation.degree}, besides the constant"
    for b, twin in twins(architecture).items():
        width = f"layer {b:<2} {_symbol(notation.width(b).source)} = {widths[b]}"
        columns = width, *twin.description(notation)
        lines.append("".join(f"{text:<21}" for text in columns).rstrip())
    if architecture.softmax:
        lines.append("then softmax")
    lines.append("parameters: " + "".join(term.source for term in notation.parameter_sum()))
    return "\n".join([*lines, latex(notation.nested())])


def _symbol(source: str) -> str:
    return source.translate(str.maketrans("", "", "^{}"))
