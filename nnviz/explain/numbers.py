"""Numbers as they are shown."""

from collections.abc import Mapping
from math import floor, isfinite, log10
from statistics import median_high
from typing import Any

import numpy as np

from nnviz.data.dataset import NAMES, Dataset
from nnviz.data.features import monomial_name, monomials
from nnviz.data.inputs import Text
from nnviz.data.numerals import is_numeral
from nnviz.document.baselines import baseline_answer
from nnviz.document.evaluation import Score, Scores
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.losses import gives_probabilities
from nnviz.engine.network import Network


def number_text(value: float, digits: int = 3) -> str:
    """Show `digits` significant digits at most, with a real minus sign."""
    if not isfinite(value):
        return "overflow"
    text = f"{value + 0.0:.{digits}g}"
    if 10**digits <= abs(float(text)) < 1e7:
        text = f"{value:,.0f}"
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")


def loss_text(loss: float) -> str:
    """Keep the decimals fixed over the usual range, so that a running figure doesn't jump about."""
    return f"{loss:.3f}" if 0.001 <= loss < 1000 else number_text(loss, 2)


def target_text(value: float, data: Dataset) -> str:
    if data.target.currency and abs(value) < 1e12:
        cents = 2 if abs(value) < 1000 else 0
        return f"{'−' if value < 0 else ''}{data.target.currency}{abs(value):,.{cents}f}"
    return number_text(value)


def quality_text(score: Score, data: Dataset, decimals: int = 1) -> str:
    if score.rmse is not None:
        return f"RMSE {target_text(score.rmse, data)}"
    return f"accuracy {score.accuracy:.{decimals}%}"


def baseline_text(score: Score, decimals: int = 1) -> str:
    data = score.data
    if score.baseline_loss is not None:
        return f"guessing by how common each character is gives loss {score.baseline_loss:.4g}"
    figure = f"RMSE {target_text(score.baseline, data)}"
    if data.classes:
        figure = f"accuracy {score.baseline:.{decimals}%}"
    return f"always answering {baseline_answer(data)} gives {figure}"


def judged_text(scores: Scores | None, project: Project) -> str:
    """≈ marks a figure that was measured on a sample."""
    if scores is None:
        return ""
    data, origin = project.data, project.judged_on
    text = f"{'' if data.is_typed else f'{NAMES[origin]} '}{quality_text(scores.of(origin), data)}"
    return " ≈ ".join(text.rsplit(" ", 1)) if scores.sampled else text


def output_text(project: Project, f: Vector) -> str:
    """A single output in the user's terms."""
    value, data = float(project.preprocessing.outputs(f)[0]), project.data
    if data.target.currency:
        return target_text(value, data)
    if data.classes and gives_probabilities(project.architecture):
        name, share = data.classes[value > 0.5], max(value, 1 - value)
        return f"{percent_text(share)} {f'{data.target.name} = ' * is_numeral(name)}{name}"
    return f"output {number_text(value, 4)}"


def prediction_text(prediction: Mapping[str, Any], project: Project) -> str:
    if "value" in prediction:
        values, data = np.ravel(prediction["value"]).tolist(), project.data
        if data.target.image_shape:
            return f"a picture of {len(values):,} values"
        is_money = data.target.currency
        return ", ".join(target_text(v, data) if is_money else value_text(v) for v in values)
    if prediction["label"] is None:
        return "blank"
    if prediction["probabilities"] is None:
        return " / ".join(prediction.get("lines", [prediction["label"]]))
    sure = f" ({percent_text(max(prediction['probabilities']))})"
    if isinstance(text := project.data.input, Text):
        return text.symbols[text.alphabet.index(prediction["label"])] + sure
    return f"{prediction['label']}{sure if gives_probabilities(project.architecture) else ''}"


def lowered(index: int) -> str:
    return str(index).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def input_names(data: Dataset) -> tuple[str, ...]:
    if data.target.denoises and not data.input_names:
        return (*input_names(data.without_noise), "t")
    return data.input_names or tuple(f"x{lowered(i + 1)}" for i in range(data.inputs))


def feature_names(project: Project) -> list[str]:
    names, degree = input_names(project.data), project.preprocessing.degree
    return [monomial_name(each, names) for each in monomials(len(names), degree)]


def value_text(value: float) -> str:
    """One of the user's own values, which usually has few digits."""
    return number_text(value, 6 if abs(value) >= 100 else 4)


def percent_text(share: float) -> str:
    return f"{share:.0%}" if isfinite(share) else "overflow"


def tick_text(value: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= abs(value) < 1000 * size:
            return number_text(value / size, 4) + suffix
    return number_text(round(value, 12), 4)


def strengths(values: Matrix, is_probability: bool = False, axis: int | None = None) -> Matrix:
    """Bring values into [−1, 1], by shrinking only. A probability's middle is ½."""
    with np.errstate(all="ignore"):
        values = 2 * values - 1 if is_probability else values
        shrunk: Matrix = values / np.maximum(np.abs(values).max(axis=axis, keepdims=True), 1)
    shrunk[np.isnan(shrunk)] = 0
    return shrunk


def weight_scale(network: Network) -> float:
    """The magnitude at which a weight's color and its edge's thickness stop growing."""
    weights = network.architecture.penalized(network.weights)
    sizes = [size for size, W in zip(network.sizes, weights, strict=True) if W.size]
    return round_up(1.7 * median_high(sizes))


def round_up(value: float) -> float:
    """The next of a few round numbers, so that a scale seldom changes."""
    value = min(value, 1e100) if value > 1e-6 else 1
    power = 10.0 ** floor(log10(value))
    return next(step * power for step in (1, 1.5, 2, 3, 4, 6, 8, 10, 15) if step * power >= value)
