"""What training descends: L̂, or with a penalty J. Only the latter needs lines of its own."""

from collections.abc import Iterator
from dataclasses import replace

from nnviz.document.project import Project
from nnviz.engine.penalty import sum_of_sizes, sum_of_squares
from nnviz.explain.parts import Weight
from nnviz.explain.symbols.names import RISK, Names, derivative_by
from nnviz.explain.symbols.quantities import Quantities
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    equal,
    formula,
    given,
    joined,
    line,
    number,
    symbol,
    words,
)

_J = symbol("J", "The objective: L̂ plus the penalty. Training makes it small.")
_L1 = symbol(r"\lambda_1", "The strength of the L1 penalty.")
_L2 = symbol(r"\lambda_2", "The strength of the L2 penalty.")
_SIZES = symbol(r"\Sigma\,|w|", "The sum of the absolute values of all weights except {}.")
_SQUARES = symbol(r"\Sigma\,w^2", "The sum of the squares of all weights except {}.")
_SIGN = symbol(r"\mathrm{sign}", "1 for a positive weight, −1 for a negative one, and 0 for 0.")


def objective(project: Project) -> Term:
    return _J if project.settings.penalty else RISK


def quantity(project: Project) -> str:
    """The objective in words, for a label."""
    return "loss + penalty" if project.settings.penalty else "loss"


def definition(project: Project, loss: float | None, equals: str = " = ") -> Iterator[Line]:
    """J with its numbers. `loss` is L̂, if that has been measured."""
    penalty = project.settings.penalty
    weights = project.architecture.penalized(project.network.weights)
    spared = "the biases, scales and shifts" if project.architecture.normalizes else "the biases"
    symbols, numbers = [], []
    for name, strength, total, measure in (
        (_L1, penalty.l1, _SIZES, sum_of_sizes),
        (_L2, penalty.l2, _SQUARES, sum_of_squares),
    ):
        if strength:
            total = replace(total, about=total.about.format(spared))
            symbols.append(formula(name, "\u2009", total))
            numbers.append(formula(given(strength), "·", number(measure(weights))))
    left = formula(_J, " = ", joined(" + ", [RISK, *symbols]))
    right = joined(" + ", [RISK if loss is None else number(loss), *numbers])
    value = number(penalty(weights) + (loss or 0))
    yield line(left, equals, right, " = ", formula(RISK, " + ", value) if loss is None else value)
    yield line(words("Training descends "), _J, words(f". Its penalty leaves {spared} out."))


def slope(project: Project, names: Names, weight: Weight) -> Formula:
    """∂J/∂w in symbols."""
    w = names.weight(weight)
    terms = _penalty_slope(project, weight, formula(_L1, "\u2009"), formula("2", _L2), w)
    return formula(derivative_by(w, _J), " = ", joined(" + ", [derivative_by(w), *terms]))


def worked_slope(q: Quantities, weight: Weight) -> Line:
    """∂J/∂w in symbols, and then with its numbers."""
    project, penalty = q.project, q.project.settings.penalty
    w, of_loss = weight.among(project.network.weights), weight.among(q.trace.gradients)
    l1, l2 = formula(given(penalty.l1), "·"), formula("2·", given(penalty.l2), "·")
    symbols, result = slope(project, q.names, weight), number(weight.among(q.gradients), weight)
    if terms := _penalty_slope(project, weight, l1, l2, number(w, weight)):
        return equal(symbols, joined(" + ", [number(of_loss), *terms]), result)
    what = "a bias has" if is_penalized(project, weight.layer) else "scales and shifts have"
    return line(symbols, " = ", result, words(f", as {what} no penalty."))


def is_penalized(project: Project, b: int) -> bool:
    return project.architecture.penalized(project.network.weights)[b - 1].size > 0


def _penalty_slope(
    project: Project, weight: Weight, l1: Formula, twice_l2: Formula, w: Term
) -> list[Formula]:
    architecture, penalty, b = project.architecture, project.settings.penalty, weight.layer
    rows = range(architecture.shapes[b - 1][0])[architecture.layers[b - 1].penalized]
    held = formula("(", w, ")")
    last = held if w.source.startswith("−") else (w,)
    terms = (penalty.l1, formula(l1, _SIGN, held)), (penalty.l2, twice_l2 + last)
    return [term for strength, term in terms if strength and weight.source in rows]
