"""How a table's values become the network's, and back. Without this nobody could recompute it."""

from collections.abc import Iterator

from nnviz.data.scaling import Scaling
from nnviz.document.project import Project
from nnviz.explain.numbers import input_names, number_text
from nnviz.explain.parts import InputStage
from nnviz.explain.symbols.names import Names
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    excerpt,
    formula,
    line,
    prose,
    symbol,
    words,
)


def _added(value: float) -> str:
    return f" {'−' if value < 0 else '+'} {number_text(abs(value), 6)}" if value else ""


def scaled(scaling: Scaling, i: int, name: str) -> Formula:
    shift, deviation = _added(-scaling.mean[i]), number_text(scaling.deviation[i], 6)
    return formula("(", words(name, InputStage()), f"{shift}) / {deviation}")


def unscaled(scaling: Scaling, j: int, output: Term) -> Formula:
    return formula(f"{number_text(scaling.deviation[j], 6)}·", output, _added(scaling.mean[j]))


def target_name(project: Project, j: int) -> str:
    return project.data.target.name + (f" {j + 1}" if project.data.outputs > 1 else "")


def scaling_lines(project: Project, names: Names, most: int) -> Iterator[Line]:
    preprocessing, data = project.preprocessing, project.data
    if scaling := preprocessing.input_scaling:
        raw = input_names(data)
        for i in excerpt(data.inputs, most=most):
            x = symbol(f"x_{{{(i or 0) + 1}}}", "An input, as the network gets it.", InputStage())
            yield line("⋮") if i is None else line(x, " = ", scaled(scaling, i, raw[i]))
        if preprocessing.degree > 1:
            yield prose("The features are products of these scaled values.")
    if scaling := preprocessing.target_scaling:
        for j in excerpt(data.outputs, most=most):
            if j is None:
                yield line("⋮")
                continue
            f = names.output(j + 1 if data.outputs > 1 else None)
            yield line(words(target_name(project, j), InputStage()), " = ", unscaled(scaling, j, f))
        yield prose("The targets are scaled too, so the loss is in scaled units.")
