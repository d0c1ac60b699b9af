"""What each stage of a walkthrough shows: its formulas in symbols, then with the numbers put in."""

import numpy as np

from nnviz.engine.arrays import Vector
from nnviz.explain.focus import trail
from nnviz.explain.parts import Part, Weight
from nnviz.explain.steps import backward, forward
from nnviz.explain.steps.glossary import glossary
from nnviz.explain.steps.update import update
from nnviz.explain.steps.walkthrough import Stage, Walkthrough
from nnviz.explain.symbols.names import Names
from nnviz.explain.symbols.quantities import Quantities
from nnviz.explain.symbols.terms import Line

_LINES = {
    "input": forward.inputs,
    "z": forward.sums,
    "a": forward.activations,
    "softmax": forward.softmax,
    "loss": forward.loss,
    "delta": backward.delta,
    "gradient": backward.gradient,
}


def quantities_of(
    walk: Walkthrough, notation: Names, focus: Weight, row: int, selected: Part | None = None
) -> Quantities:
    project, trace = walk.project, walk.trace

    def interest(b: int) -> Vector:
        """A pixel that gets no δ, or that is 0, makes a dull example."""
        sizes: Vector = np.abs(trace.a[b - 1][row] * trace.delta[b - 1][row] if b else walk.x[row])
        return sizes

    with np.errstate(all="ignore"):
        neurons = trail(project.architecture, focus, selected, interest)
    return Quantities(project, notation, walk.x, walk.y, trace, walk.gradients, focus, row, neurons)


def stage_lines(
    stage: Stage,
    walk: Walkthrough,
    notation: Names,
    focus: Weight,
    row: int,
    selected: Part | None = None,
) -> list[Line]:
    """The last line explains the symbols that are new, if there are any."""
    q = quantities_of(walk, notation, focus, row, selected)

    def lines_of(stage: Stage) -> list[Line]:
        with np.errstate(all="ignore"):
            if stage.kind == "update":
                return list(update(q, walk.updated))
            return list(_LINES[stage.kind](q, stage.layer))

    lines = lines_of(stage)
    return list(filter(None, [*lines, glossary(q, stage, lines, lines_of)]))
