"""Line charts of a network's weights, gradients and activations, one line for each layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose
from typing import NamedTuple

import numpy as np

from nnviz.data.dataset import Origin
from nnviz.document.evaluation import Scores, is_estimated
from nnviz.document.project import Project
from nnviz.document.surgery.samples import by_row
from nnviz.document.timeline import unchanged_in
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix, Vector
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.numbers import round_up
from nnviz.explain.probe import affordable_points, respond
from nnviz.explain.symbols.terms import Formula, excerpt, formula, words

BINS, COUNTED = 24, 20_000


class Series(NamedTuple):
    name: Formula
    x: Vector
    y: Vector
    faint: bool = False
    """Whether it is a backdrop to the other lines."""
    band: tuple[Vector, Vector] | None = None
    """The lowest and the highest values that y is a mean of."""


@dataclass(frozen=True, eq=False)
class Chart:
    x_name: str
    y_name: str
    series: Sequence[Series]
    log: bool = False
    dots: bool = False
    """Whether x counts things, each of which gets a dot."""
    from_zero: bool = True
    """Whether a plain scale starts at 0."""


def spans_decades(series: Sequence[Series]) -> bool:
    """Whether a plain scale would flatten most of these losses, and a late rise with them."""
    losses = np.concatenate([each.y for each in series if not each.faint])
    return len(losses) > 0 and bool(losses.max() > 10 * losses.min())


def curve_name(name: str, project: Project, origin: Origin) -> str:
    return f"{name} (estimate)" if is_estimated(project, origin) else name


def figure_name(project: Project, quality: bool) -> str:
    """With `quality`, a curve has the accuracy or the RMSE in place of the loss."""
    return ("accuracy (%)" if project.data.has_accuracy else "RMSE") if quality else "loss"


def figure_scale(project: Project, quality: bool) -> int:
    return 100 if quality and project.data.has_accuracy else 1


def run_series(project: Project, origin: Origin, scores: Scores | None, quality: bool) -> Series:
    """Given the project's own scores, it ends on their figure, also after a pause or an edit."""
    epochs, figures = project.history.curve(origin, quality)
    if scores and len(epochs):
        last = scores.of(origin).quality if quality else scores.of(origin).loss
        if epochs[-1] < project.epoch or not isclose(figures[-1], last, rel_tol=1e-5):
            epochs, figures = np.append(epochs, project.epoch), np.append(figures, last)
    name = words(curve_name(origin, project, origin))
    return Series((name,), epochs, figures * figure_scale(project, quality))


def part_series(project: Project, scores: Scores | None) -> list[Series]:
    """The two parts of the training loss with a Sample layer. They end as `run_series` does."""
    points = np.column_stack(project.history.parts("train"))
    if scores and len(points) and (divergence := scores.train.divergence) is not None:
        last = project.epoch, scores.train.loss - divergence, divergence
        points = points if np.allclose(points[-1], last) else np.vstack([points, last])
    names = "reconstruction" if project.data.target.reconstructs else "error", "divergence"
    return [Series((words(name),), points[:, 0], points[:, j]) for j, name in enumerate(names, 1)]


def earlier_series(project: Project, quality: bool) -> Series | None:
    """The run before the last reset, if the two compare, on points that neither was trained on."""
    earlier, shown = project.history.earlier, project.shown_splits
    if not earlier or earlier.data is not project.data:
        return None
    if not quality and earlier.loss_unit != project.loss_unit:
        return None
    origin: Origin = "validation" if "validation" in shown else list(shown)[-1]
    epochs, figures = earlier.curves.curve(origin, quality)
    # A much longer run would squeeze the present one against the axis.
    near = epochs <= (round_up(project.epoch) if project.epoch else np.inf)
    figures = figures[near] * figure_scale(project, quality)
    return Series((words(f"last run ({origin})"),), epochs[near], figures, faint=True)


def weight_histograms(project: Project, notation: Notation) -> Chart:
    """Without batch normalization, whose few scales would be one spike at 1."""
    weights = project.network.weights
    shown = _some(project.architecture.mixing)
    layers = {formula(notation.matrix(b)): weights[b - 1][1:] for b in shown}
    return _histograms("weight", layers)


def activation_histograms(project: Project, notation: Notation) -> Chart:
    count = min(affordable_points(project, 16, 500), len(project.data.train))
    signals = respond(project, project.data.train.rows(slice(count)))[1]
    shown = _some(_activating(project.architecture))
    shapes = project.architecture.output_shapes
    layers = {
        formula(notation.vector(b)): by_row(project, signals.a[b - 1], shapes[b]) for b in shown
    }
    return _histograms(f"activation, over {count} training points", layers)


def weight_sizes(project: Project, notation: Notation) -> Chart:
    """Over the moments since the network last had another depth, or other kinds of layer."""
    moments = unchanged_in(project, lambda at: [each.name for each in at.architecture.layers])
    epochs = np.array([moment.epoch for moment in moments])
    sizes = np.array([moment.network.sizes for moment in moments])
    shown = _some(project.architecture.weighted)
    series = [Series((notation.matrix(b),), epochs, sizes[:, b - 1]) for b in shown]
    return Chart("epoch", "RMS weight", series)


def gradient_sizes(project: Project, notation: Notation) -> Chart:
    """As training sees them: with dropout, and with the statistics of the batch."""
    x, y = project.sample(max(affordable_points(project, 16, 1000) // 4, 2))
    settings = project.settings
    layers = [b for b in project.architecture.weighted if b > settings.frozen]
    trace = project.network.trace(
        x,
        y,
        settings.loss,
        training=True,
        seed=settings.seed,
        class_weights=project.class_weights,
        frozen=settings.frozen,
    )
    with np.errstate(all="ignore"):
        sizes = np.array([np.sqrt(np.square(trace.gradients[b - 1]).mean()) for b in layers])
    series = Series((), np.array(layers, float), sizes)
    x_name = f"layer, on {len(x)} training points"
    return Chart(x_name, "RMS gradient", [series], log=True, dots=True)


def changing_layers(architecture: Architecture) -> list[int]:
    """All but dropout, which outside training passes its values on as they are."""
    return [b for b, layer in enumerate(architecture.layers, 1) if not layer.drops]


def _activating(architecture: Architecture) -> list[int]:
    """The layers with weights, but for those that leave their activation to a normalization."""
    layers = architecture.layers
    return [
        b
        for b in architecture.weighted
        if b == len(layers) or layers[b - 1].activation != "identity" or not layers[b].normalizes
    ]


def _some(layers: Sequence[int]) -> list[int]:
    return [layers[index] for index in excerpt(len(layers)) if index is not None]


def _histograms(x_name: str, layers: dict[Formula, Matrix]) -> Chart:
    # An odd step keeps the sample from falling on just a few of a matrix's columns.
    samples = [np.nan_to_num(M.ravel()[:: M.size // COUNTED | 1]) for M in layers.values()]
    series = []
    for name, sample in zip(layers, samples, strict=True):
        # Bins that all layers shared would reach past the values that a layer can take.
        reach = round_up(float(np.abs(sample).max()))
        edges = np.linspace(-reach * (sample.min() < 0), reach, BINS + 2)
        shares = np.histogram(sample.clip(-reach, reach), edges)[0] * 100 / len(sample)
        series.append(Series(name, edges.repeat(2), np.r_[0, shares.repeat(2), 0]))
    return Chart(x_name, "share (%)", series)
