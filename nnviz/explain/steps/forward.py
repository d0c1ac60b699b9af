"""The formulas from the input to the loss."""

from collections.abc import Iterator
from functools import partial
from math import inf

import numpy as np

from nnviz.engine.layers.normalization import BATCH_OF_ONE
from nnviz.engine.layers.sample import Cloud
from nnviz.errors import counted
from nnviz.explain.formulas import equations, objective
from nnviz.explain.layers import explainer_of
from nnviz.explain.parts import Neuron
from nnviz.explain.patches import has_maps
from nnviz.explain.positions import neuron_of, spot_of
from nnviz.explain.steps.walkthrough import most_points, needs_batch
from nnviz.explain.symbols import clouds
from nnviz.explain.symbols.names import RISK, SOFTMAX
from nnviz.explain.symbols.quantities import Quantities, Quantity, equation
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    equal,
    excerpt,
    factor,
    formula,
    full_sum,
    joined,
    largest,
    line,
    number,
    plain,
    prose,
    summed,
    words,
)


def inputs(q: Quantities, b: int) -> Iterator[Line]:
    x = q.led(b) if q.names.is_led(b) else q.a(b)
    y, preprocessing = q.target(), q.project.preprocessing
    are_maps, batch = has_maps(q.architecture, b), counted(len(q.x), "point")
    maps = [x, *(q.a(b, channel) for channel in q.channels(b)[1:])]
    first = line(*(line(each.stated, "      ") for each in maps))
    yield line(q.for_one_point(first) if are_maps else first, y.stated)
    whole_batch = min(q.project.settings.batch_size or inf, len(q.project.data.train))
    is_cut = len(q.x) == most_points(q.architecture) < whole_batch
    notes = [
        (q.names.is_led(b), "The leading 1 will multiply the biases."),
        (
            q.project.data.target.denoises,
            "The point is noisy. The third input is its time t, and the target is that noise.",
        ),
        (preprocessing.scales, "These are the values after scaling."),
        (preprocessing.degree > 1, "The inputs have become polynomial features."),
        (q.batch and not are_maps, f"Each row is one of the batch's {batch}."),
        (q.batch and are_maps, f"The batch has {batch}. Maps are shown for one of them."),
        (is_cut, "The rest of the batch is left out to save memory."),
        (
            needs_batch(q.architecture, q.project.settings.frozen),
            f"{BATCH_OF_ONE} So a whole batch is shown.",
        ),
    ]
    if said := " ".join(note for applies, note in notes if applies):
        yield prose(said)


def sums(q: Quantities, b: int) -> Iterator[Line]:
    return explainer_of(q.architecture, b).forward(q)


def activations(q: Quantities, b: int) -> Iterator[Line]:
    names, j = q.names, q.trail[b]
    if names.is_z(b):
        yield line(q.z(b).stated, words("  goes into softmax unchanged."))
        yield explainer_of(q.architecture, b).worked(q)
        return
    h = Quantity((names.activation(b),), names.function(b))

    def one_map(channel: int) -> Line:
        applied = h, "(", q.z(b, channel), ")"
        if names.is_led(b):
            return equation(q.led(b), "(", plain("1", Neuron(b, 0)), ", ", *applied, ")")
        return equation(q.a(b, channel), *applied)

    z, a = (values[b - 1][q.row, j - 1] for values in (q.trace.z, q.trace.a))
    worked = q.for_one_point(equations.activated(names, Neuron(b, j), z, a))
    yield from q.for_each_map(b, one_map, worked)
    definition = Term(q.architecture.activations[b - 1].definition)
    note = "    The leading 1 will multiply the next layer's biases." * names.is_led(b)
    yield line(names.function(b), "(", Term("z"), ") = ", definition, words(note))


def softmax(q: Quantities, b: int) -> Iterator[Line]:
    yield equation(q.output(), SOFTMAX, "(", q.z(b), ")")
    j, (t, c) = q.trail[b], spot_of(q.architecture, q.neuron(b))
    z = q.stacked(q.trace.z[b - 1][q.row], b)[t]

    def power(k: int | None) -> Formula:
        if k is None:
            return formula("⋯")
        return formula("exp(", number(z[k], neuron_of(q.architecture, b, t, k)), ")")

    total = joined(" + ", map(power, excerpt(len(z), c)))
    result = number(q.trace.output[q.row, j - 1], Neuron(b, j))
    worked = formula(q.names.output(j), " = ", power(c), " / (", total, ") = ", result)
    yield q.for_one_point(worked)


def loss(q: Quantities, b: int) -> Iterator[Line]:
    project, n = q.project, len(q.x)

    def loss_of(point: int | None) -> Term:
        if point is None:
            return plain("⋯")
        values = (each[point : point + 1] for each in (q.trace.z[-1], q.trace.output, q.y))
        return number(project.loss.total(project.architecture, *values))

    yield from equations.loss_definition(project, q.names)
    ell = equations.loss_symbol(project)
    worked = _worked_loss(q, b)
    if project.class_weights:
        worked = formula(number(project.loss.point_weights(q.y)[q.row, 0]), "·(", worked, ")")
    yield q.for_one_point(equal(ell, worked, loss_of(q.row)))
    if q.trace.clouds:
        yield from _with_divergence(q)
    elif q.batch:
        losses = joined(" + ", map(loss_of, excerpt(n, q.row)))
        yield line(RISK, " = (", losses, f") / {n} = ", number(q.trace.loss))
    else:
        yield line(RISK, " = ", number(q.trace.loss), words(", the mean over this one point."))
    if project.settings.penalty:
        yield from objective.definition(project, q.trace.loss)


def _with_divergence(q: Quantities) -> Iterator[Line]:
    for b, cloud in q.trace.clouds.items():
        own = Cloud(*(each[q.row] for each in cloud))
        total = full_sum(2 * own.divergences, partial(_divergence_term, own), 3)
        sides = formula("0.5·(", total, ")"), number(own.divergences.sum())
        yield q.for_one_point(equal(clouds.divergence(q.architecture, b), *sides))
    parts = formula(equations.loss_symbol(q.project), " + ", clouds.divergences(q.architecture))
    loss, divergence = q.trace.loss, q.trace.divergence
    numbers = formula(number(loss - divergence), " + ", number(divergence))
    mean = f", each as the mean over the {len(q.x)} points." if q.batch else ""
    yield line(equal(RISK, parts, numbers, number(loss)), words(mean))


def _divergence_term(cloud: Cloud, k: int) -> Formula:
    squares = formula("(", number(cloud.mean[k]), ")² + ", number(cloud.deviation[k] ** 2))
    return formula("(", squares, " − 1 − ", factor(cloud.log_variance[k]), ")")


def _worked_loss(q: Quantities, b: int) -> Formula:
    f, y, name = q.trace.output[q.row], q.y[q.row], q.project.settings.loss

    def output(j: int) -> Term:
        return number(f[j], Neuron(b, j + 1))

    if name != "cross_entropy":
        left, right = ("(", ")²") if name == "squared" else ("|", "|")
        errors = [formula(left, output(j), " − ", factor(y[j]), right) for j in largest(f - y)]
        return summed(errors, len(f))

    def of_one(j: int) -> Formula:
        target, p = number(y[j]), output(j)
        return formula("−", target, "·ln ", p, " − (1 − ", target, ")·ln(1 − ", p, ")")

    if len(f) > 1 and q.project.loss.by_output:
        z = q.trace.z[-1][q.row]
        terms = q.project.loss.terms(q.architecture, z[None], f[None], y[None])[0]
        return full_sum(terms, lambda j: formula("(", of_one(j), ")"), 3)
    if len(f) > 1:
        logarithms = [formula("−", number(y[j]), "·ln ", output(j)) for j in largest(y) if y[j]]
        return summed(logarithms, int(np.count_nonzero(y)))
    return of_one(0)
