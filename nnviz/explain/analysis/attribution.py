"""Why an input gets its answer. A positive value speaks for the class that is asked about."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from math import ceil, isqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nnviz.data.dataset import Progress
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.budget import (
    LONG,
    MOST_VALUES,
    PATIENT,
    chunks,
    is_huge,
    passes_within,
    points_within,
)
from nnviz.engine.layers.kind import Maps
from nnviz.engine.network import Network
from nnviz.engine.trainer import Checkpoint
from nnviz.errors import InputError, look_up
from nnviz.explain.analysis.columns import baseline, columns_of, spreads
from nnviz.explain.analysis.support import Support, one_row, precision

MOST_STEPS, TOLERANCE = 4096, 0.005
"""Of integrated gradients."""


def _occlusion(support: Support, x: Vector, progress: Progress) -> Vector:
    cover = _cover_patches if support.project.data.input.image_shape else _cover_columns
    return cover(support, x, progress)


def _cover_patches(support: Support, x: Vector, progress: Progress) -> Vector:
    """Each pixel gets the mean loss of support under the black and white patches that cover it."""
    architecture, shape = support.project.architecture, support.project.data.input.image_shape
    across = isqrt(passes_within(architecture, LONG / 2, 2 * 13**2, 2 * 7**2, PATIENT) // 2)
    places = product(*(_patches(side, max(across, 3)) for side in shape[:2]))
    trials = list(product(places, (0, 1)))
    picture, whole = x.reshape(shape), support.at(x[None])[0]
    losses, counts = np.zeros(shape), np.zeros(shape)
    for place, _ in trials:
        counts[place] += 1
    trials = [(place, ink) for place, ink in trials if (picture[place] != ink).any()]
    for part in chunks(architecture, len(trials), _at_once(architecture)):
        progress(part.start / len(trials))
        covered = np.repeat(picture[None], len(trials[part]), axis=0)
        for each, (place, ink) in zip(covered, trials[part], strict=True):
            each[place] = ink
        left = support.at(covered.reshape(len(covered), -1))
        for value, (place, _) in zip(left, trials[part], strict=True):
            losses[place] += whole - value
    return (losses / counts).ravel()


def _patches(side: int, count: int) -> list[slice]:
    """Up to so many along one side. They leave no pixel out, and overlap where there are enough."""
    size = max(ceil(side / count), round(side / 7))
    starts = np.unique(np.linspace(0, side - size, count).round().astype(int))
    return [slice(start, start + size) for start in starts]


def _cover_columns(support: Support, x: Vector, progress: Progress) -> Vector:
    """A number becomes its mean. A category becomes each one in turn, weighted by its share."""
    project = support.project
    columns, usual = columns_of(project.data), baseline(project.data)
    owners = [column for column in columns for _ in x[column.inputs]]
    whole, losses = support.at(x[None])[0], np.zeros(len(x))
    for part in chunks(project.architecture, len(x), _at_once(project.architecture)):
        progress(part.start / len(x))
        covered = np.repeat(x[None], len(x[part]), axis=0)
        for i, row in enumerate(covered, part.start):
            row[owners[i].inputs] = 0
            row[i] = 1 if owners[i].is_categorical else usual[i]
        losses[part] = whole - support.at(covered)
    for _, own, is_categorical in columns:
        if is_categorical:  # The row's own category gets it all. Without one, they share it.
            held = x[own] != 0 if x[own].any() else np.ones(len(x[own]))
            losses[own] = losses[own] @ usual[own] * held / held.sum()
    return losses


def _gradient(support: Support, x: Vector, progress: Progress) -> Vector:
    slopes: Vector = support.output(x[None])[1][0]
    return slopes


def _integrated(support: Support, x: Vector, progress: Progress) -> Vector:
    """The trapezoid rule from the baseline to x. The steps that miss their change are halved."""
    architecture, start = support.project.architecture, baseline(support.project.data)
    way, most = x - start, min(MOST_STEPS, MOST_VALUES // len(x))
    steps = passes_within(architecture, LONG / 10, 64, 16, PATIENT / 3)
    known: dict[float, tuple[float, float, Vector]] = {}
    new = np.linspace(0, 1, max(steps, 4) + 1)
    while len(new) and len(known) < most:
        for part in chunks(architecture, len(new), _at_once(architecture)):
            progress(len(known) / (len(known) + steps + 1))  # It can't know how many it will need.
            outputs, slopes = support.output(start + new[part, None] * way)
            found = zip(outputs, slopes @ way, slopes.astype(np.float32), strict=True)
            known.update(zip(new[part], found, strict=True))
        places = np.array(sorted(known))
        outputs, rates = np.array([known[place][:2] for place in places]).T
        widths = np.diff(places)
        misses = np.diff(outputs) - widths * (rates[:-1] + rates[1:]) / 2
        rounding = 8 * np.finfo(precision(support.project)).eps * np.abs(outputs).max()
        change, traveled = abs(outputs[-1] - outputs[0]), np.abs(np.diff(outputs)).sum()
        if abs(misses.sum()) <= max(TOLERANCE * max(change, traveled / 2), rounding):
            shares = np.convolve(widths, [0.5, 0.5])
            total: Vector = way * sum(s * known[p][2] for s, p in zip(shares, places, strict=True))
            if abs(misses.sum()) > TOLERANCE * change and total.any():
                # An output that comes back to its start has a change finer than any steps resolve.
                total += misses.sum() * np.abs(total) / np.abs(total).sum()
            return total
        worst = np.argsort(-np.abs(misses))[: len(misses) // 4 + 1]
        new = np.setdiff1d(places[worst] + widths[worst] / 2, places)
    raise InputError(
        "This network's output changes in jumps, so integrated gradients don't work for it. Use "
        "occlusion."
    )


def _gradcam(support: Support, x: Vector, progress: Progress) -> Vector:
    """Each of the last maps, weighted by its mean gradient. Negative values are kept."""
    project, architecture = support.project, support.project.architecture
    if not (b := _last_maps(architecture)):
        raise InputError(
            "Grad-CAM needs the feature maps of a convolution, and this network has none. "
            "Use occlusion, the gradient or integrated gradients."
        )
    run, shape = support.traced(x[None])[2], architecture.output_shapes[b]
    slopes = run.slope_by_a(project.network.weights, b)
    heat = run.a[b - 1].reshape(shape) @ slopes.reshape(shape).mean(axis=(0, 1), dtype=np.float64)
    down, across = (_enlarging(architecture, b, axis) for axis in (0, 1))
    pixels: Vector = np.repeat(down @ heat @ across.T, architecture.output_shapes[0][2])
    return pixels


def _last_maps(architecture: Architecture) -> int:
    """The last layer that makes maps of several pixels and doesn't only pool them, or 0."""
    shapes = architecture.output_shapes
    return max(
        (
            b
            for b, layer in enumerate(architecture.layers, 1)
            if isinstance(shapes[b], Maps) and shapes[b][:2] != (1, 1)
            if layer.has_activation and architecture.origin(b)
        ),
        default=0,
    )


def _enlarging(architecture: Architecture, b: int, axis: int) -> Matrix:
    """It puts each pixel of layer b at the center of what it sees, and blends between them."""
    first, apart, reach = 0.0, 1, 1.0
    for size, stride, padding, _ in (layer.window for layer in architecture.layers[:b]):
        first += apart * ((size - 1) / 2 - padding)
        reach += apart * (size - 1) / 2
        apart *= stride
    side, count = (architecture.output_shapes[each][axis] for each in (0, b))
    centers = first + apart * np.arange(count)
    knots = np.r_[first - reach, centers, centers[-1] + reach]
    return np.array([np.interp(range(side), knots, row) for row in np.eye(count + 2)[1:-1]]).T


def _at_once(architecture: Architecture) -> int:
    """A convolution takes longer for a few points together than for each alone."""
    points = points_within(architecture, LONG / 10, 64)
    return points if points >= 8 else 1


class Method(NamedTuple):
    label: str
    about: str
    """What it shows, and what it can't."""
    find: Callable[[Support, Vector, Progress], Vector]


METHODS = {
    "occlusion": Method(
        "Occlusion",
        "Covers one part at a time, and shows how much the answer weakens. It can miss a part if "
        "another part holds the same information.",
        _occlusion,
    ),
    "gradient": Method(
        "Gradient",
        "Shows where a slightly higher input would strengthen the answer. A large change may "
        "have a different effect.",
        _gradient,
    ),
    "integrated": Method(
        "Integrated gradients",
        "Shows how much each input adds to the answer, compared with a black picture or an "
        "average row. So black pixels and average values always get 0.",
        _integrated,
    ),
    "gradcam": Method(
        "Grad-CAM",
        "Shows roughly which regions of the last feature maps support the answer. It is too "
        "coarse to show single pixels.",
        _gradcam,
    ),
}


def methods_for(project: Project) -> dict[str, Method]:
    """Grad-CAM takes a single pass, and so comes first for a huge network."""
    if not _last_maps(project.architecture):
        return {name: each for name, each in METHODS.items() if name != "gradcam"}
    return {"gradcam": METHODS["gradcam"]} | METHODS if is_huge(project.architecture) else METHODS


def attribute(
    project: Project,
    x: ArrayLike,
    method: str,
    target: int | None = None,
    progress: Progress = lambda share: None,
) -> Matrix:
    """A value for each input of the row x, in x's shape."""
    find = look_up(METHODS, method, "method").find
    row = project.data.input.filled(one_row(project, x)).astype(np.float64)
    progress(0)
    values = find(Support.of(project, row, target), row[0], progress)
    return values.astype(np.float64).reshape(np.shape(x))


def by_pixel(project: Project, values: Matrix) -> Matrix:
    """A picture's values in rows and columns, with the colors of each pixel added up."""
    pixels: Matrix = values.reshape(project.data.input.shape).sum(axis=2)
    return pixels


def by_column(project: Project, x: Matrix, method: str, values: Matrix) -> list[tuple[str, float]]:
    """A table's values as one bar for each column, with its name.

    Gradients in different units don't compare. So a number's is taken for one standard deviation,
    and a category's for the step from the usual mix of categories to the row's own.
    """
    data, bars = project.data, values.ravel().astype(np.float64)
    columns = columns_of(data)
    if method == "gradient":
        steps, deviations = x.ravel() - baseline(data), spreads(data)
        for _, own, is_categorical in columns:
            bars[own] *= steps[own] if is_categorical else deviations[own]
    return [(column.name, float(bars[column.inputs].sum())) for column in columns]


def with_random_weights(project: Project) -> Project:
    """An untrained copy. It has another seed, so it also differs from an untrained project."""
    network = Network.initialize(project.architecture, project.settings.seed + 1)
    return replace(project, checkpoint=Checkpoint(network.astype(project.network.theta.dtype)))
