"""What a neuron or a filter likes: among the training points, and among all inputs."""

from typing import NamedTuple

import numpy as np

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
    """One row within the inputs' range, by gradient ascent on a neuron's z or a map's mean z."""
    architecture, own = _located(project, part)
    data, network = project.data, project.network
    run = Propagation(architecture, 1, precision(project))
    wanted = np.zeros((1, architecture.outputs))
    wanted[:, own] = 1
    (low, high), shape = input_range(data), data.input.image_shape
    start = x = baseline(data)
    if shape:  # A little noise breaks the ties of max pooling.
        start = np.full(data.inputs, np.median(data.train.rows(slice(16))))
        x = np.clip(start + np.random.default_rng(0).uniform(-0.1, 0.1, data.inputs), 0, 1)
    steps = max(passes_within(architecture, LONG / 3, 100, 100, PATIENT / 3), 10)
    for pace in np.linspace(1, 0.1, steps) * min(10 / steps, 0.3):
        breathe()
        run.forward(network.weights, network.statistics, project.preprocessing.inputs(x[None]))
        slopes = input_slopes(project, run, x[None], wanted)[0] * (high - low)
        if shape:
            slopes = _blurred(slopes, shape)
        step = slopes / (np.abs(slopes).max() or 1) * (high - low)
        # Pixels that hardly matter fade into the background.
        x = np.clip(
            x + pace * (3 * step - (x - start) if shape else np.sign(step) * (high - low)),
            low,
            high,
        )
    for _, inputs, is_categorical in columns_of(data):
        if is_categorical:
            x[inputs] = np.arange(len(x[inputs])) == np.lexsort((slopes[inputs], x[inputs]))[-1]
    return x[None]


def _blurred(values: Vector, shape: tuple[int, ...]) -> Vector:
    from scipy.ndimage import gaussian_filter  # It would slow every start.

    width = min(min(shape[:2]) / 40, 1.5)
    blurred: Vector = gaussian_filter(values.reshape(shape), width, axes=(0, 1)).ravel()
    return blurred


def _located(project: Project, part: Neuron | Channel) -> tuple[Architecture, slice]:
    """The layers up to the part's own, and its places in that layer's values."""
    b = whole_number(part.layer, "The layer", 1, project.architecture.depth)
    architecture = project.architecture.up_to(b)
    count = architecture.output_shapes[b][-1] if isinstance(part, Channel) else architecture.outputs
    index = whole_number(part.index, f"The number of a neuron or filter in layer {b}", 1, count)
    return architecture, slice(index - 1, None, count)
