"""The symbols of a drawn code: its cloud, the draw, and the cloud's divergence."""

from nnviz.engine.architecture import Architecture
from nnviz.explain.parts import Neuron, WholeLayer
from nnviz.explain.symbols.terms import Formula, Term, equal, formula, joined, symbol

_MEANINGS = {
    r"\mu": "The mean of the normal distribution that the code is drawn from.",
    r"\sigma": "The standard deviation of the code's distribution.",
    r"\epsilon": "Random numbers from the standard normal distribution, new at each step.",
}


def _named(letter: str, b: int, j: int | str | None, frame: str = "%s", about: str = "") -> Term:
    """Entry j, or all entries."""
    name = rf"\boldsymbol{{{letter}}}" if j is None else f"{letter}_{{{j}}}"
    part = Neuron(b, j) if isinstance(j, int) else WholeLayer(b)
    return symbol(frame % name, about or _MEANINGS[letter], part)


def mean(b: int, j: int | str | None = None) -> Term:
    return _named(r"\mu", b, j)


def deviation(b: int, j: int | str | None = None) -> Term:
    return _named(r"\sigma", b, j)


def noise(b: int, j: int | str | None = None) -> Term:
    return _named(r"\epsilon", b, j)


def variance(b: int, j: int | str | None = None) -> Term:
    return _named(r"\sigma", b, j, "%s^2", "The variance of the code's distribution.")


def log_variance(b: int, j: int | str | None = None) -> Term:
    about = "The natural logarithm of the variance. Unlike σ, it can be negative."
    return _named(r"\sigma", b, j, r"\mathrm{ln}\,%s^2", about)


def divergence(architecture: Architecture, b: int) -> Term:
    about = "The KL divergence: how far the code's distribution is from the standard normal one."
    return symbol(f"D^{{({b})}}" if architecture.sampling[1:] else "D", about, WholeLayer(b))


def divergences(architecture: Architecture) -> Formula:
    """All that is added to a point's ℓ."""
    return joined(" + ", (divergence(architecture, b) for b in architecture.sampling))


def divergence_definition(architecture: Architecture, b: int) -> Formula:
    total = symbol(r"\Sigma_k", f"The sum over the {architecture.widths[b]} numbers of the code.")
    terms = formula(mean(b, "k"), "² + ", variance(b, "k"), " − 1 − ", log_variance(b, "k"))
    return equal(divergence(architecture, b), formula("0.5 ", total, " (", terms, ")"))
