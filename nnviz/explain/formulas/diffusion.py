"""Diffusion in a few lines: how a point is noised, what the loss is, and one step back."""

from collections.abc import Iterator

from nnviz.data.noising import LAST_ANGLE
from nnviz.data.targets import Noise
from nnviz.document.diffusion import STEPS
from nnviz.document.project import Project
from nnviz.explain.symbols.names import target_symbol
from nnviz.explain.symbols.terms import Line, Term, formula, line, prose, symbol, title, words

_T = symbol("t", "The time, from 0 for the data to 1 for pure noise. It is the third input.")
_S = symbol("s", "The time after one step back.")
_NOISE = symbol(r"\boldsymbol{\epsilon}", "The noise: two standard normal random numbers.")
_FRESH = symbol(r"\boldsymbol{\epsilon}^{\prime}", "New random noise for each step.")
_GUESS = symbol(r"\hat{\mathbf{x}}", "Where the point came from, if the network is right.")
_BETA = symbol(r"\beta", "The share of noise that came in between the times s and t.")


def _point(time: str) -> Term:
    about = "A point of the data." if time == "0" else f"The noisy point at time {time}."
    return symbol(rf"\mathbf{{x}}_{time}", about)


def _left(time: str) -> Term:
    about = f"How much of the point is left at time {time}: from 1 to almost 0."
    return symbol(rf"\bar{{\alpha}}_{time}", about)


def diffusion_lines(project: Project) -> Iterator[Line]:
    if not isinstance(target := project.data.target, Noise):
        return
    now, earlier, x = _left("t"), _left("s"), _point("t")
    f = formula(symbol("f", "The network: its guess at the noise."), "(", x, ", ", _T, ")")
    yield title("Diffusion")
    noised = formula(x, " = √", now, " ", _point("0"), " + √(1 − ", now, ") ", _NOISE)
    schedule = formula(now, " = ", Term(r"\mathrm{cos}"), f"²({LAST_ANGLE:g} ", _T, "²)")
    yield line(words("Noising:  "), noised)
    yield line(schedule, words(" falls from 1 to almost 0, and ε is standard normal noise."))
    miss = formula(f, " − ", _NOISE)
    left, right = ("Σ (", ")²") if project.settings.loss == "squared" else ("Σ |", "|")
    loss = formula(Term(r"\ell"), " = ", left, miss, right)
    yield line(
        words("The loss:  "),
        loss,
        words(", so the target "),
        target_symbol(project),
        words(" is ε."),
    )
    yield prose("Each step of training draws a new t from 0 to 1, and a new ε, for each point.")
    guess = formula(_GUESS, " = (", x, " − √(1 − ", now, ") ", f, ") / √", now)
    yield line(words("One step back guesses the clean point:  "), guess)
    yield prose("The guess is clipped to the range of the data. The point moves toward it:")
    ahead = formula(_BETA, " √", earlier, " ", _GUESS)
    behind = formula("√(1 − ", _BETA, ") (1 − ", earlier, ") ", x)
    mixed = formula("(", ahead, " + ", behind, ") / (1 − ", now, ")")
    fresh = formula("√", _BETA, " √(1 − ", earlier, ") ", _FRESH, " / √(1 − ", now, ")")
    yield line(_point("s"), " = ", mixed, " + ", fresh)
    beta = formula(_BETA, " = 1 − ", now, " / ", earlier)
    last = words(
        f". ε′ is fresh noise. From pure noise at t = 1, {STEPS} such steps make a new point."
    )
    yield line(words("Here "), _S, " = ", _T, f" − {1 / STEPS:g}", words(" and "), beta, last)
    if any(target.center) or set(target.spread) != {1}:
        yield prose("In these lines, each input is scaled to mean 0 and standard deviation 1.")
