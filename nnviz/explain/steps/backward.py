"""The formulas of each δ and each gradient."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nnviz.explain.formulas import objective
from nnviz.explain.formulas.equations import CLASS_WEIGHT
from nnviz.explain.layers import explainer_of
from nnviz.explain.steps import tokens
from nnviz.explain.symbols.names import ENTRYWISE, TIMES, derivative_by
from nnviz.explain.symbols.quantities import Piece, Quantities, Quantity, equation
from nnviz.explain.symbols.terms import (
    Line,
    Term,
    formula,
    line,
    number,
    prose,
    symbol,
    table,
    words,
)


def delta(q: Quantities, b: int) -> Iterator[Line]:
    architecture, names = q.architecture, q.names
    is_last = b == architecture.depth
    q = replace(q, returning=explainer_of(architecture, b).returning(q))
    last_delta = tokens.last_delta if architecture.reads_sequences else _last_delta
    lines = list(last_delta(q, b) if is_last else explainer_of(architecture, b + 1).backward(q))
    yield from lines
    if q.returning:
        yield prose(
            "The next position also reads this state, so δ is calculated from last to first."
        )
    if ends := [end for s, end in architecture.skips if s == b]:
        readers = " and by ".join(f"the skip to layer {end}" for end in ends)
        yield prose(f"Layer {b} is read by layer {b + 1} and by {readers}. Each adds a term to δ.")
    if any((prime := names.activation(b, derivative=True)) in each for each in lines):
        slope = architecture.activations[b - 1].slope.replace("@", names.function(b).source)
        yield line(prime, "(", Term("z"), ") = ", Term(slope))


def gradient(q: Quantities, b: int) -> Iterator[Line]:
    yield from explainer_of(q.architecture, b).gradient(q)
    if not q.project.settings.penalty:
        return
    yield objective.worked_slope(q, q.weight(b))
    if not objective.is_penalized(q.project, b):
        return
    P = symbol(f"P^{{({b})}}", f"The penalty's gradient for each weight of layer {b}.")
    of_loss, of_objective = q.gradient(b)[0], q.gradient(b, objective.objective(q.project))[0]
    of_penalty = q.matrix(P, q.gradients[b - 1] - q.trace.gradients[b - 1], b)
    yield equation(of_objective, of_loss, " + ", of_penalty)
    yield line(P, words(" is the penalty's gradient. Biases have no penalty."))


def _last_delta(q: Quantities, b: int) -> Iterator[Line]:
    loss, delta, f = q.project.settings.loss, q.delta(b), q.output()
    error: tuple[Piece, ...] = "(", f, " − ", q.target(), ")"
    slope = ("2" if loss == "squared" else "sign", *error)
    mean = f" / {len(q.x)}" if q.batch else ""
    omega = _class_weights(q)
    yield line(delta.name, " = ", derivative_by(q.names.z(b, batch=q.batch)))
    if loss == "cross_entropy":
        yield equation(delta, *omega, *error, mean)
        yield prose("With cross-entropy, the derivative simplifies to output minus target.")
    elif q.architecture.softmax:
        s, c = _softmax_slopes(q, b)
        yield equation(s, *slope)
        if q.batch:
            products = formula(words("the sum of each row of "), s.name, TIMES, f.name)
            yield line(c.name, " = ", products, " = ", c.numbers)
        else:
            yield equation(c, s.T, f)
        yield equation(delta, *omega, f, " ", TIMES, " (", s, " − ", c, ")", mean)
    else:
        yield equation(delta, *omega, *slope, ENTRYWISE, q.slope(b), mean)


def _class_weights(q: Quantities) -> tuple[Piece, ...]:
    """The factor that balancing puts before each point's δ."""
    if not q.project.class_weights:
        return ()
    weights = q.project.loss.point_weights(q.y)
    if not q.batch:
        return Quantity((CLASS_WEIGHT,), number(weights[0, 0])), " · "
    name = symbol(r"\boldsymbol{\omega}", CLASS_WEIGHT.about)
    return Quantity((name,), table(weights, lambda i, j: None, (q.row, 0))), ENTRYWISE


def _softmax_slopes(q: Quantities, b: int) -> tuple[Quantity, Quantity]:
    """∂ℓ/∂f, and its mean under the probabilities. Both are only shown: δ is the engine's."""
    error = q.trace.output - q.y
    slopes = 2 * error if q.project.settings.loss == "squared" else np.sign(error)
    means = (slopes * q.trace.output).sum(axis=1, keepdims=True)
    about = "How fast a point's loss changes with each probability."
    s = q.values(symbol("S" if q.batch else r"\mathbf{s}", about), slopes, b)
    about = "The mean of s, weighted by the probabilities. It is subtracted from s."
    c = symbol(r"\mathbf{c}" if q.batch else "c", about)
    shown = table(means, lambda i, j: None, (q.row, 0)) if q.batch else number(means[0, 0])
    return s, Quantity((c,), shown)
