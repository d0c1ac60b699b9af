"""What each stage of a walkthrough shows: its formulas in symbols, then with the numbers put in."""

import numpy as np

from nnviz.explain.formulas.notation import Notation
from nnviz.explain.formulas.terms import Line
from nnviz.explain.parts import Weight
from nnviz.explain.steps.backward import Backward
from nnviz.explain.steps.forward import Forward
from nnviz.explain.steps.update import Update
from nnviz.explain.steps.walkthrough import Stage, Walkthrough


def stage_title(stage: Stage) -> str:
    return {
        "input": "The input",
        "z": f"Forward: weighted sums of layer {stage.layer}",
        "a": f"Forward: activations of layer {stage.layer}",
        "softmax": "Softmax",
        "loss": "The loss",
        "delta": f"Backward: δ of layer {stage.layer}",
        "gradient": f"Backward: gradient of layer {stage.layer}",
        "update": "The update",
    }[stage.kind]


def stage_lines(
    stage: Stage, walk: Walkthrough, notation: Notation, focus: Weight, row: int
) -> list[Line]:
    subject, b = (walk, notation, focus, row), stage.layer
    forward, backward = Forward(*subject), Backward(*subject)
    lines = {  # These are generators, so only the one that is picked does any work.
        "input": forward.input(),
        "z": forward.weighted_sums(b),
        "a": forward.activations(b),
        "softmax": forward.softmax(b),
        "loss": forward.loss(),
        "delta": backward.delta(b),
        "gradient": backward.gradient(b),
        "update": Update(*subject).lines(),
    }
    with np.errstate(all="ignore"):
        return list(lines[stage.kind])
