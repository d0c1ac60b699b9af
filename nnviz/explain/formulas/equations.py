"""Equations that both the formula sheet and the step-through show."""

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.arrays import Vector
from nnviz.engine.losses import LOSSES
from nnviz.engine.optimizers import BETA_1, BETA_2, MOMENTUM
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.formulas.terms import (
    MOST_SHOWN,
    Formula,
    Term,
    factor,
    formula,
    joined,
    number,
    plain,
    symbol,
    words,
)
from nnviz.explain.parts import Neuron, Weight

RISK = symbol(r"\hat{L}", "The mean loss over the points. Training makes it small.")
TARGET = symbol(r"\mathbf{y}", "The target: what the output should be. A class is one-hot.")
_PARTIAL = symbol(
    r"\partial", "A partial derivative: the change in L̂ for each unit of change here."
)


def derivative_by(term: Term) -> Formula:
    return formula(_PARTIAL, RISK, "/", _PARTIAL, term)


def loss_symbol(project: Project) -> Term:
    return symbol(r"\ell", f"The loss of one point: {LOSSES[project.settings.loss].label.lower()}.")


def rate_symbol(project: Project) -> Term:
    return symbol(r"\gamma", f"The learning rate of the next update: {project.learning_rate:.4g}.")


def sum_of_products(pairs: list[tuple[Formula, Formula]], cut: bool) -> tuple[Formula, Formula]:
    """Join the symbols and the numbers of some summands. `cut` says that others are left out."""
    tail = formula(" + ⋯") if cut else ()
    symbols, numbers = zip(*pairs, strict=True)
    return joined(" + ", symbols) + tail, joined(" + ", numbers) + tail


def largest(products: Vector) -> list[int]:
    """The summands that a long sum shows: those that matter most, in their own order."""
    return sorted(np.argsort(-np.abs(products), kind="stable")[:MOST_SHOWN].tolist())


def weighted_sum(
    project: Project, notation: Notation, neuron: Neuron, before: Vector, z: float
) -> Formula:
    """One neuron's z, in symbols and then with its numbers. `before` has no leading 1."""
    b, j = neuron.layer, neuron.index
    w = project.network.weights[b - 1][:, j - 1]
    with np.errstate(all="ignore"):
        sources = [i + 1 for i in largest(before * w[1:])]
    pairs = []
    for i in sources:
        source, weight = Neuron(b - 1, i), Weight(b, i, j)
        symbols = notation.value(source), notation.weight(weight)
        numbers = factor(before[i - 1], source), plain("·"), factor(w[i], weight)
        order = -1 if notation.separate else 1
        pairs.append((symbols[::order], numbers[::order]))
    symbols_, numbers_ = sum_of_products(pairs, cut=len(sources) < len(before))
    bias, value = notation.weight(Weight(b, 0, j)), factor(w[0], Weight(b, 0, j))
    if notation.separate:
        sides = formula(symbols_, " + ", bias, " = ", numbers_, " + ", value)
    else:
        one = Neuron(b - 1, 0)
        first = formula(notation.value(one), bias, " + ", symbols_)
        sides = formula(first, " = ", plain("1", one), "·", value, " + ", numbers_)
    return formula(notation.z(b, j), " = ", sides, " = ", number(z, neuron))


def activated(notation: Notation, neuron: Neuron, z: float, a: float) -> Formula:
    b, j = neuron.layer, neuron.index
    symbols = formula(
        notation.value(neuron), " = ", notation.activation(b), "(", notation.z(b, j), ")"
    )
    return formula(
        symbols, " = ", notation.function(b), "(", number(z, neuron), ") = ", number(a, neuron)
    )


def loss_definition(project: Project, notation: Notation) -> Formula:
    """ℓ of one point."""
    architecture, f = project.architecture, notation.output()
    letter = ("g" if architecture.softmax else r"\hat{y}") if notation.separate else "f"
    many = architecture.outputs > 1
    index = "_j" if many else ""
    f_j = symbol(letter + index, "The network's output.", f.part)
    y_j = symbol("y" + index, TARGET.about)
    total = (
        (symbol(r"\Sigma_j", f"The sum over the {architecture.outputs} outputs."), plain(" "))
        if many
        else ()
    )
    log = formula(" ", symbol(r"\mathrm{ln}", "The natural logarithm."))
    match project.settings.loss:
        case "squared":
            body = formula(total, "(", f_j, " − ", y_j, ")²")
        case "absolute":
            body = formula(total, "|", f_j, " − ", y_j, "|")
        case _ if many:
            body = formula("−", total, y_j, log, " ", f_j)
        case _:
            body = formula("−", y_j, log, " ", f_j, " − (1 − ", y_j, ")", log, "(1 − ", f_j, ")")
    return formula(loss_symbol(project), "(", f, ", ", TARGET, ") = ", body)


def update_rule(project: Project, weights: Term) -> list[Formula]:
    gamma, gradient = rate_symbol(project), derivative_by(weights)
    start = formula(weights, " ← ", weights, " − ", gamma, " ")
    match project.settings.optimizer:
        case "sgd":
            return [start + gradient]
        case "momentum":
            return [
                formula(VELOCITY, f" ← {MOMENTUM} ", VELOCITY, " + ", gradient),
                formula(start, VELOCITY),
            ]
    m = symbol("m", "Adam's running mean of the gradient.")
    v = symbol("v", "Adam's running mean of the squared gradient.")
    epsilon = symbol(r"\varepsilon", "10⁻⁸, which keeps the division finite.")
    return [
        formula(m, f" ← {BETA_1} ", m, f" + {1 - BETA_1:g} ", gradient),
        formula(v, f" ← {BETA_2} ", v, f" + {1 - BETA_2:g} (", gradient, ")²"),
        formula(start, MEAN, " / (√", SQUARE, " + ", epsilon, ")"),
        (words("The hats undo the start from 0: after t updates, they divide by 1 − βᵗ."),),
    ]


VELOCITY = symbol("v", "The velocity: the gradients so far, each fading by a tenth a step.")
MEAN = symbol(r"\hat{m}", f"m divided by 1 − {BETA_1}ᵗ, after t updates.")
SQUARE = symbol(r"\hat{v}", f"v divided by 1 − {BETA_2}ᵗ, after t updates.")
