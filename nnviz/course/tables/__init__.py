"""The tables that a task can name. Each works on any project that it makes sense for."""

from collections.abc import Callable
from dataclasses import dataclass

from nnviz.course.situation import Finding, Situation
from nnviz.course.tables import learning, live, measured, pairs, shortcut
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    find: Callable[[Situation], Finding] = lambda now: now.measured or Finding()
    button: str = ""
    measure: Callable[[Situation, Breathe], Finding] | None = None
    """For a table that takes time, and so waits for its button."""
    edit: Callable[[Project], Project] | None = None
    """For a button that changes what the table is about."""


TABLES = {
    "least-squares": Table(("", "yours", "least squares"), live.least_squares),
    "least-error": Table(("", "yours", "least squares"), live.least_error),
    "output": Table(("`z`", "`f(x)`"), live.output),
    "point-loss": Table(("`f(x)`", "`y`", "`(f(x) − y)^2`"), live.point_loss),
    "feature-counts": Table(("`d`", "`p = 2`", "`p = 3`"), live.feature_counts),
    "feature-weights": Table(("feature", "weight"), live.feature_weights),
    "first-layer": Table(("neuron", "`z`", "`a`"), live.first_layer),
    "parameters": Table(("layer", "shape", "weights"), live.parameters),
    "shapes": Table(("layer", "bias in `W`", "separate"), live.shapes),
    "collapsed": Table(("input", "weight"), live.collapsed),
    "gradients": Table(("layer", "gradient"), live.gradients),
    "deltas": Table(("layer", "`δ` of neuron 1"), learning.deltas),
    "nudge": Table(("", "this weight"), learning.nudge),
    "step-sizes": Table(("", "gradient", "step"), learning.step_sizes),
    "spreads": Table(("layer", "mean of `z`", "spread"), learning.spreads),
    "batch-effect": Table(("", "normalized `z`"), learning.batch_effect),
    "softmax": Table(("", "`z`", "`e^z`", "`f(x)`"), live.softmax),
    "output-changes": Table(("change", "`z`", "`f(x)`"), live.output_changes),
    "accuracies": Table(("points", "accuracy"), live.accuracies),
    "wrong-labels": Table(("", "matched"), live.wrong_labels),
    "thresholds": Table(("threshold", "found", "false alarms"), live.thresholds),
    "pair-counts": Table(("pair", "counted", "the network"), pairs.followers),
    "pair-losses": Table(("", "loss"), pairs.losses),
    "mark-effect": Table(("this picture", "answer"), shortcut.mark_effect),
    "mark-counts": Table(
        ("", "marked"), shortcut.mark_counts, "Erase the marks", edit=shortcut.erase_marks
    ),
    "timing": Table(("", "ms"), button="Time them", measure=measured.timing),
    "swap": Table(("", "loss"), button="Swap two neurons", measure=measured.swap),
    "best-plane": Table(("", "RMSE"), button="Compute the components", measure=measured.best_plane),
    "scrambled": Table(
        ("pixels", "other", "this one"), button="Run the comparison", measure=measured.scrambling
    ),
    "seeds": Table(
        ("seed", "other", "this one"), button="Run the comparison", measure=measured.seeds
    ),
}


def finding(now: Situation) -> Finding:
    return TABLES[now.task.table].find(now) if now.task.table else Finding()
