"""Whether a penalty is what makes a run diverge."""

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.budget import LONG, points_within
from nnviz.engine.optimizers import MOMENTUM

_STABLE = {"sgd": 2, "momentum": 2 * (1 + MOMENTUM)}
"""Past this product of γ and curvature, updates swing ever wider. Adam's are never far past γ."""


def blame_penalty(project: Project) -> str | None:
    """A sentence without its full stop, or None if the penalty is innocent."""
    settings = project.settings
    gamma, limit = settings.rate_at(project.history.last_edit), _STABLE.get(settings.optimizer)
    l1, l2 = f"The L1 penalty {settings.l1:g}", f"The L2 penalty {settings.l2:g}"
    if max(settings.l1, settings.l2) > 1e15:
        return f"{l1 if settings.l1 > settings.l2 else l2} is the cause: its gradient overflows"
    if limit is None:
        return None
    at_rate, pull = f"is the cause: at the learning rate {gamma:g}", gamma * 2 * settings.l2
    if pull >= 0.85 * limit:  # The loss's own curvature takes up the rest.
        return f"{l2} {at_rate}, it must stay well below {limit / gamma / 2:.3g}"
    if pull and limit - pull <= gamma * _curvature(project) < limit:
        return f"{l2} {at_rate}, it makes the updates overshoot"
    if settings.l1 >= 1 and gamma * settings.l1 >= 0.5:
        return f"{l1} {at_rate}, it throws each weight back and forth across 0"
    return None


def _curvature(project: Project) -> float:
    """Of L̂ along θ. Weights that have exploded point the way in which they did."""
    x, y = project.sample(points_within(project.architecture, LONG, 256))
    trace = project.network.trace(x, y, project.settings.loss, class_weights=project.class_weights)
    theta = project.network.theta.astype(np.float64)
    with np.errstate(all="ignore"):
        return float(np.concatenate(trace.gradients, axis=None) @ theta / (theta @ theta))
