"""What each stage of a walkthrough shows: its formulas in symbols, then with the numbers put in."""

import numpy as np

from nnviz.explain.parts import Weight
from nnviz.explain.steps import backward, forward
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


def stage_lines(
    stage: Stage, walk: Walkthrough, notation: Names, focus: Weight, row: int
) -> list[Line]:
    q = Quantities(walk.project, notation, walk.x, walk.y, walk.trace, walk.gradients, focus, row)
    with np.errstate(all="ignore"):
        if stage.kind == "update":
            return list(update(q, walk.updated))
        return list(_LINES[stage.kind](q, stage.layer))
