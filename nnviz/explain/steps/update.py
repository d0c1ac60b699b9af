"""The formulas of the optimizer's update."""

from collections.abc import Iterator

from nnviz.document.project import Project
from nnviz.engine.optimizers import (
    ADAGRAD_EPSILON,
    BETA_1,
    BETA_2,
    EPSILON,
    FADING,
    MOMENTUM,
    adam_estimates,
)
from nnviz.explain.formulas import equations, objective
from nnviz.explain.parts import Weight
from nnviz.explain.symbols.quantities import Quantities, most_shown, written_out
from nnviz.explain.symbols.terms import (
    Line,
    Term,
    excerpt,
    factor,
    formula,
    given,
    line,
    number,
    prose,
)


def update(q: Quantities, _: int) -> Iterator[Line]:
    project, updated, weight, name = q.project, q.updated, q.focus, q.names.weight(q.focus)
    if updated is None:
        yield prose(
            "This update gives numbers too large to store. "
            "The learning rate or the weights are too large."
        )
        return
    if frozen := project.settings.frozen:
        which = "Layer 1 is" if frozen == 1 else f"Layers 1 to {frozen} are"
        yield prose(f"{which} frozen. Backpropagation stops there, and those weights don't change.")
    if weight.layer <= frozen:
        yield prose("Click a weight of a later layer to see its update.")
        return
    yield from equations.update_rule(project, name)
    old, new = (weight.among(each.network.weights) for each in (project, updated))
    gradient = factor(weight.among(q.gradients), weight)
    if project.settings.penalty:
        yield objective.worked_slope(q, weight)
    direction, entries = formula(gradient), _moments(updated, weight)
    before = _moments(project, weight) or [0.0] * len(entries)
    is_bare = "e" in gradient.source and not gradient.source.startswith("(")
    squared = formula("(", gradient, ")²") if is_bare else formula(gradient, "²")
    optimizer = project.settings.optimizer
    if optimizer in ("adagrad", "rmsprop"):
        fades = optimizer == "rmsprop"
        kept, added = (f"{FADING}·", f"{1 - FADING:.2g}·") if fades else ("", "")
        start = formula(equations.SQUARES, f" ← {kept}", factor(before[0]), f" + {added}", squared)
        yield line(start, " = ", number(entries[0]))
        epsilon = given(EPSILON if fades else ADAGRAD_EPSILON)
        direction = formula(gradient, " / (√", number(entries[0]), " + ", epsilon, ")")
    elif optimizer == "momentum":
        start = formula(equations.VELOCITY, f" ← {MOMENTUM}·", factor(before[0]))
        yield line(start, " + ", gradient, " = ", number(entries[0]))
        direction = formula(factor(entries[0]))
    elif entries:
        t = updated.checkpoint.updates
        mean, square = adam_estimates(entries[0], entries[1], t)
        moments = [
            ("m", equations.MEAN, BETA_1, formula(gradient), mean),
            ("v", equations.SQUARE, BETA_2, squared, square),
        ]
        for i, (letter, hat, beta, news, estimate) in enumerate(moments):
            # The engine keeps both moments without their factor 1 − β.
            was, now = ((1 - beta) * each[i] for each in (before, entries))
            start = formula(Term(letter), f" ← {beta}·", factor(was), f" + {1 - beta:g}·", news)
            yield line(start, " = ", number(now))
            yield line(hat, " = ", number(now), " / ", given(1 - beta**t), " = ", number(estimate))
        direction = formula(factor(mean), " / (√", number(square), " + ", given(EPSILON), ")")
    step = formula(given(project.learning_rate), "·", direction)
    start_value, end_value = (number(each, weight, digits=6) for each in (old, new))
    yield line(name, " ← ", start_value, " − ", step, " = ", end_value)
    weighted = [b for b in q.architecture.weighted if b > frozen]
    for place in excerpt(len(weighted), weighted.index(weight.layer)):
        if place is not None:
            W = updated.network.weights[weighted[place] - 1]
            most = most_shown(q.architecture, len(W) - q.names.splits(weighted[place]))
            yield written_out(q.names, W, q.weight(weighted[place]), " ← ", most)


def _moments(project: Project, weight: Weight) -> list[float]:
    """The optimizer's entries for one weight."""
    return [weight.among(project.architecture.matrices(m)) for m in project.checkpoint.moments]
