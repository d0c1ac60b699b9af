"""Equations that both the formula sheet and the step-through show."""

from collections.abc import Iterator

from nnviz.document.project import Project
from nnviz.engine.losses import LOSSES
from nnviz.engine.optimizers import BETA_1, BETA_2, FADING, MOMENTUM
from nnviz.errors import some
from nnviz.explain.formulas.objective import objective
from nnviz.explain.numbers import number_text
from nnviz.explain.parts import Neuron
from nnviz.explain.symbols.clouds import divergence_definition
from nnviz.explain.symbols.names import Names, derivative_by, target_symbol
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    called,
    equal,
    formula,
    line,
    number,
    plain,
    symbol,
    words,
)


def loss_symbol(project: Project) -> Term:
    one = "scored token" if project.architecture.reads_sequences else "point"
    return symbol(r"\ell", f"The loss of one {one}: {LOSSES[project.settings.loss].label.lower()}.")


def rate_symbol(project: Project) -> Term:
    return symbol(r"\gamma", f"The learning rate of the next update: {project.learning_rate:.4g}.")


def activated(names: Names, neuron: Neuron, z: float, a: float) -> Formula:
    b, j = neuron.layer, neuron.index
    numbers = formula(names.function(b), "(", number(z, neuron), ") = ", number(a, neuron))
    return equal(names.value(neuron), called(names.activation(b), names.z(b, j)), numbers)


def loss_definition(project: Project, names: Names) -> Iterator[Line]:
    """ℓ of one point, and any weights of the classes."""
    architecture, f = project.architecture, names.output()
    if architecture.reads_sequences:
        about = "The probability that position t gives to the token y that really follows it."
        p = symbol(f"{f.source}_{{t,\\,1+y_t}}", about, f.part)
        yield formula(symbol(r"\ell_t", loss_symbol(project).about), " = −ln ", p)
        return
    letter = ("g" if architecture.softmax else r"\hat{y}") if names.separate else "f"
    many = architecture.outputs > 1
    index = "_j" if many else ""
    f_j = symbol(letter + index, "The network's output.", f.part)
    y_j = target_symbol(project, "y" + index)
    sigma = symbol(r"\Sigma_j", f"The sum over the {architecture.outputs} outputs.")
    total = (sigma, plain(" ")) if many else ()
    log = formula(" ", symbol(r"\mathrm{ln}", "The natural logarithm."))
    match project.settings.loss:
        case "squared":
            body = formula(total, "(", f_j, " − ", y_j, ")²")
        case "absolute":
            body = formula(total, "|", f_j, " − ", y_j, "|")
        case _ if many and project.loss.by_output:
            either = formula(y_j, log, " ", f_j, " + (1 − ", y_j, ")", log, "(1 − ", f_j, ")")
            body = formula("−", total, "(", either, ")")
        case _ if many:
            body = formula("−", total, y_j, log, " ", f_j)
        case _:
            body = formula("−", y_j, log, " ", f_j, " − (1 − ", y_j, ")", log, "(1 − ", f_j, ")")
    body = formula(CLASS_WEIGHT, "·(", body, ")") if project.class_weights else body
    yield formula(loss_symbol(project), "(", f, ", ", target_symbol(project), ") = ", body)
    for b in architecture.sampling:
        yield line(divergence_definition(architecture, b), words(", which is added to each ℓ."))
    if project.class_weights:
        pairs = zip(project.class_weights, project.data.classes, strict=True)
        weights = some([f"{number_text(weight, 4)} for “{name}”" for weight, name in pairs], 12)
        yield line(CLASS_WEIGHT, words(f" balances the classes. It is {weights}."))


def update_rule(project: Project, weights: Term) -> list[Formula]:
    gamma, gradient = rate_symbol(project), derivative_by(weights, objective(project))
    start = formula(weights, " ← ", weights, " − ", gamma, " ")
    match project.settings.optimizer:
        case "sgd":
            return [start + gradient]
        case "momentum":
            velocity = formula(VELOCITY, f" ← {MOMENTUM} ", VELOCITY, " + ", gradient)
            return [velocity, formula(start, VELOCITY)]
        case "adagrad" | "rmsprop" as name:
            kept, added = (f"{FADING} ", f"{1 - FADING:.2g} ") if name == "rmsprop" else ("", "")
            epsilon = symbol(r"\varepsilon", "A tiny number that prevents a division by 0.")
            return [
                formula(SQUARES, f" ← {kept}", SQUARES, f" + {added}(", gradient, ")²"),
                formula(start, gradient, " / (√", SQUARES, " + ", epsilon, ")"),
            ]
    m = symbol("m", "Adam's running mean of the gradient.")
    v = symbol("v", "Adam's running mean of the squared gradient.")
    epsilon = symbol(r"\varepsilon", "10⁻⁸, which prevents a division by 0.")
    hats = words("Bias correction: m and v start at 0, so after t updates they are divided by ")
    return [
        formula(m, f" ← {BETA_1} ", m, f" + {1 - BETA_1:g} ", gradient),
        formula(v, f" ← {BETA_2} ", v, f" + {1 - BETA_2:g} (", gradient, ")²"),
        formula(start, MEAN, " / (√", SQUARE, " + ", epsilon, ")"),
        formula(hats, f"1 − {BETA_1}ᵗ", words(" and "), f"1 − {BETA_2}ᵗ"),
    ]


CLASS_WEIGHT = symbol(
    r"\omega",
    "The weight of a point's class: the mean size of a class, divided by that class's size.",
)
VELOCITY = symbol("v", "The velocity: a sum of the gradients so far. Each step keeps 90% of it.")
SQUARES = symbol("s", "The squared gradients so far: AdaGrad's sum, or RMSProp's running mean.")
MEAN = symbol(r"\hat{m}", f"m divided by 1 − {BETA_1}ᵗ, after t updates.")
SQUARE = symbol(r"\hat{v}", f"v divided by 1 − {BETA_2}ᵗ, after t updates.")
