"""What each stage of a walkthrough shows: its formulas in symbols, then with the numbers put in."""

import numpy as np

from nnviz.engine.arrays import Vector
from nnviz.explain.focus import trail
from nnviz.explain.layers import explainer_of
from nnviz.explain.parts import Part, Weight
from nnviz.explain.steps import backward, forward, tokens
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
    "update": update,
}
_FOR_TEXT = _LINES | {"input": tokens.inputs, "loss": tokens.loss}


def quantities_of(
    walk: Walkthrough,
    notation: Names,
    focus: Weight,
    row: int,
    selected: Part | None = None,
    position: int | None = None,
) -> Quantities:
    """Of a text it works out that `position`, or else the last that is scored."""
    trace = walk.trace

    def interest(b: int) -> Vector:
        """A pixel that gets no δ, or that is 0, makes a dull example."""
        values: Vector = trace.a[b - 1][row] * trace.delta[b - 1][row] if b else walk.x[row]
        return np.abs(values)

    with np.errstate(all="ignore"):
        position = int(walk.lengths[row]) - 1 if position is None else position
        neurons = trail(walk.project.architecture, focus, selected, interest, position)
    return Quantities(**vars(walk), names=notation, focus=focus, row=row, trail=neurons)


def stage_lines(stage: Stage, q: Quantities, explains: bool = True) -> list[Line]:
    """If it `explains`, a last line says what the symbols mean that are new."""

    @np.errstate(all="ignore")
    def lines_of(stage: Stage) -> list[Line]:
        if write := (_FOR_TEXT if q.architecture.reads_sequences else _LINES).get(stage.kind):
            return list(write(q, stage.layer))
        return list(explainer_of(q.architecture, stage.layer).inner_stage(q, stage.kind))

    lines = lines_of(stage)
    return list(filter(None, [*lines, glossary(q, stage, lines, lines_of) if explains else ()]))
