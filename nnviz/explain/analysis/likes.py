"""What a neuron or a filter likes: among the training points, and among all inputs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices, Matrix, Vector
from nnviz.engine.budget import LONG, PATIENT, chunks, passes_within, points_within
from nnviz.engine.propagation import Propagation, Propagations
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import whole_number
from nnviz.explain.analysis.columns import baseline, columns_of, input_range
from nnviz.explain.analysis.support import finite, input_slopes, precision
from nnviz.explain.parts import Channel, Neuron


class Favorites(NamedTuple):
    rows: Indices
    """Of the training points, the most exciting first."""
    activations: Vector
    """The neuron's a for each, or the largest a in the filter's map."""
    among: int
    """How many training points were tried. A large network gets only the first ones."""


@np.errstate(all="ignore")
def favorite_points(
    project: Project, part: Neuron | Channel, count: int, breathe: Breathe = carry_on
) -> Favorites:
    architecture, own = _located(project, part)
    network, train = project.network, project.data.train
    train = train.first(passes_within(architecture, PATIENT / 2, len(train), 100, PATIENT))
    passes, found = Propagations(architecture, precision(project)), []
    for rows in chunks(architecture, len(train), points_within(architecture, LONG / 10, 1024)):
        breathe()
        run = passes[len(x := train.rows(rows))]
        run.forward(network.weights, network.statistics, project.preprocessing.inputs(x))
        found.append([each[-1][:, own].max(axis=1) for each in (run.z, run.a)])
    z, a = finite(np.hstack(found))
    best = np.lexsort((-z, -a))[:count]  # z still tells points apart where h is flat.
    return Favorites(best, a[best], len(train))


@np.errstate(all="ignore")
def ideal_input(project: Project, part: Neuron | Channel, breathe: Breathe = carry_on) -> Matrix:
    """One row within the inputs' range, made by gradient ascent on z."""
    architecture, own = _located(project, part)
    network, run = project.network, Propagation(architecture, 1, precision(project))

    def slopes_at(x: Vector) -> Vector:
        breathe()
        run.forward(network.weights, network.statistics, project.preprocessing.inputs(x[None]))
        z, wanted = run.z[-1][0, own], np.zeros((1, architecture.outputs))
        if part.layer == project.architecture.depth and project.architecture.softmax:
            wanted -= 1 / architecture.outputs  # Only a class's lead over the others counts.
        # A filter that finds edges can't fire everywhere, so the best quarter of its map is raised.
        wanted[0, own] += z >= np.quantile(z, 0.75)
        slopes: Vector = input_slopes(project, run, x[None], wanted)[0]
        return slopes

    steps = max(passes_within(architecture, LONG / 3, 100, 100, PATIENT / 6), 10)
    paces = np.linspace(1, 0.1, steps) * min(10 / steps, 0.3)
    if project.data.input.image_shape:
        return _ideal_picture(project.data, slopes_at, paces)[None]
    return _ideal_row(project.data, slopes_at, paces)[None]


def _ideal_picture(data: Dataset, slopes_at: Callable[[Vector], Vector], paces: Vector) -> Vector:
    """Plain ascent gives noise. So the steps are blurred, pixels that hardly matter fade into the
    background, and those that never vary in training stay as they are."""
    shape, sample = data.input.image_shape, data.train.rows(slice(256))
    down, across = (_blurring(side, min(min(shape[:2]) / 30, 1.5)) for side in shape[:2])

    def blurred(values: Vector) -> Vector:
        rows = down @ values.reshape(shape[0], -1)
        result: Vector = (across @ rows.reshape(*shape[:2], -1)).ravel()
        return result

    spread, background = blurred(sample.std(axis=0)), float(np.median(sample[:16]))
    freedom = spread / spread.max() if spread.any() else 1
    x = background + freedom * np.random.default_rng(0).uniform(0, 0.5, data.inputs)
    for pace in paces:
        step = freedom * blurred(slopes_at(x))
        step[(x == 0) & (step < 0)] = 0  # Black can't get darker, so it doesn't set the scale.
        step = np.tanh(step / (4 * step.std() or 1))
        x = np.clip(x + pace * (2 * step - (x - background)), 0, 1)
    return x


def _blurring(side: int, width: float) -> Matrix:
    """A Gaussian blur as a matrix. Loading SciPy's would hold the window up for several frames."""
    weights = np.exp(-0.5 * (np.subtract.outer(range(side), range(side)) / width) ** 2)
    weights[weights < 1e-4] = 0
    blurring: Matrix = weights / weights.sum(axis=1, keepdims=True)
    return blurring


def _ideal_row(data: Dataset, slopes_at: Callable[[Vector], Vector], paces: Vector) -> Vector:
    """A column's categories stay a mix that adds up to 1, of which the largest is kept."""
    x, (low, high) = baseline(data), input_range(data)
    mixes = [column.inputs for column in columns_of(data) if column.is_categorical]
    for pace in paces:
        slopes = slopes_at(x)
        step = np.sign(slopes) * (high - low)
        for own in mixes:
            step[own] = _one_hot(slopes[own]) - x[own]
        x = np.clip(x + pace * step, low, high)
    for own in mixes:
        x[own] = _one_hot(x[own])
    return x


def _one_hot(values: Vector) -> Vector:
    return np.where(np.arange(len(values)) == values.argmax(), 1.0, 0.0)


def _located(project: Project, part: Neuron | Channel) -> tuple[Architecture, slice]:
    """The layers up to the part's own, and its places in that layer's values."""
    b = whole_number(part.layer, "The layer", 1, project.architecture.depth)
    architecture = project.architecture.up_to(b)
    count = architecture.output_shapes[b][-1] if isinstance(part, Channel) else architecture.outputs
    index = whole_number(part.index, f"The number of a neuron or filter in layer {b}", 1, count)
    return architecture, slice(index - 1, None, count)
