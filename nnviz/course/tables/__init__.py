"""The tables that a task can name. Each works on any project that it makes sense for."""

from collections.abc import Callable
from dataclasses import dataclass

from nnviz.course.situation import Finding, Situation
from nnviz.course.tables import learning, live, measured, pairs, shortcut
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...] = ()
    find: Callable[[Situation], Finding] = lambda now: now.measured or Finding()
    button: str = ""
    measure: Callable[[Situation, Breathe], Finding] | None = None
    """For a table that takes time, and so waits for its button."""
    edit: Callable[[Project], Project] | None = None
    """For a button that changes what the table is about."""


TABLES = {
    "least-squares": Table(("weight", "network", "least squares"), live.least_squares),
    "least-error": Table(("RMSE", "network", "least squares"), live.least_error),
    "output": Table(("sum `z`", "output `f(x)`"), live.output),
    "point-loss": Table(("prediction `f(x)`", "true value `y`", "loss `ℓ`"), live.point_loss),
    "feature-counts": Table(
        ("inputs", "features at degree 2", "features at degree 3"), live.feature_counts
    ),
    "feature-weights": Table(("feature", "weight"), live.feature_weights),
    "first-layer": Table(("layer 1", "before", "now"), live.first_layer),
    "parameters": Table(("layer", "shape of `W`", "parameters"), live.parameters),
    "shapes": Table(("shape of `W`", "bias in W", "separate bias"), live.shapes),
    "collapsed": Table(("input", "combined weight"), live.collapsed),
    "gradients": Table(("layer", "size of its gradient"), live.gradients),
    "deltas": Table(("layer", "`δ` of neuron 1"), learning.deltas),
    "nudge": Table(("", "this weight"), learning.nudge),
    "step-sizes": Table(("", "gradient", "step"), learning.step_sizes),
    "spreads": Table(("layer", "mean of `z`", "spread"), learning.spreads),
    "batch-effect": Table(("", "normalized `z`"), learning.batch_effect),
    "softmax": Table(("class", "`z`", "`e^z`", "probability"), live.softmax),
    "output-changes": Table(
        ("class", "change in `z`", "change in output", "new output"), live.output_changes
    ),
    "accuracies": Table(("set", "accuracy"), live.accuracies),
    "wrong-labels": Table(("labels", "network agrees"), live.wrong_labels),
    "thresholds": Table(("threshold", "found", "false alarms"), live.thresholds),
    "pair-counts": Table(("pair", "counted", "the network"), pairs.followers),
    "pair-losses": Table(("", "loss"), pairs.losses),
    "mark-effect": Table(("this picture", "answer"), shortcut.mark_effect),
    "mark-counts": Table(
        ("", "marked"), shortcut.mark_counts, "Erase the marks", edit=shortcut.erase_marks
    ),
    "timing": Table(("method", "milliseconds"), button="Time both", measure=measured.timing),
    "swap": Table(("weights", "training loss"), button="Swap two neurons", measure=measured.swap),
    "best-plane": Table(button="Compute the components", measure=measured.best_plane),
    "scrambled": Table(button="Run the comparison", measure=measured.scrambling),
    "seeds": Table(button="Run the comparison", measure=measured.seeds),
}


def finding(now: Situation) -> Finding:
    return TABLES[now.task.table].find(now) if now.task.table else Finding()
