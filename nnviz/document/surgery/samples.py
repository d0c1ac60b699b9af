"""What the layers give at some training points, to which new weights are then suited."""

from collections.abc import Sequence

import numpy as np

from nnviz.document.project import Project
from nnviz.document.surgery.folding import statistics_of
from nnviz.document.surgery.learned import Learned
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.budget import QUICK, points_within
from nnviz.engine.initializers import Purpose, random_stream
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.kind import Positions, Shape
from nnviz.engine.propagation import Propagation
from nnviz.errors import InputError


def sample(project: Project, depth: int) -> tuple[list[Matrix], list[Matrix]]:
    """z⁽¹⁾ … and a⁽⁰⁾ … up to this layer, at some training points; fewer, the larger it all is."""
    architecture, network = project.architecture, project.network
    x = project.data.train.rows(slice(points_within(architecture, QUICK, 1024, least=32)))
    if project.data.is_typed:  # A point or two say too little about a layer, so add neighbors.
        random = random_stream(project.settings.seed, Purpose.EDIT)
        x = np.vstack([x, random.choice(x, 32) + random.normal(0, 0.3, (32, x.shape[1]))])
    x = project.preprocessing.inputs(x).astype(network.theta.dtype)
    if not depth:
        return [], [x]
    run = Propagation(architecture.up_to(depth), len(x), x.dtype)
    run.forward(network.weights, network.statistics, x)
    if not all(np.abs(z).max() < 1e15 for z in run.z):
        raise InputError(
            "The weights are too large to keep after this change. Reset the weights first."
        )
    z, a = ([np.ascontiguousarray(v).reshape(len(x), -1) for v in each] for each in (run.z, run.a))
    return z, [x, *a]


def through(layer: AnyLayer, before: Shape, learned: Learned, a: Matrix) -> Matrix:
    """What one layer makes of these values."""
    run = Propagation(Architecture(before, [layer]), len(a), a.dtype)
    return np.ascontiguousarray(run.forward([learned.W], [learned.statistics], a))


def up_to(architecture: Architecture, b: int, learned: Sequence[Learned], x: Matrix) -> Matrix:
    """a⁽ᵇ⁾ at these inputs, with these weights."""
    if not b:
        return x
    run = Propagation(architecture.up_to(b), len(x), x.dtype)
    weights, statistics = (
        [each.W for each in learned[:b]],
        [each.statistics for each in learned[:b]],
    )
    return np.ascontiguousarray(run.forward(weights, statistics, x))


def measured(layer: AnyLayer, before: Shape, learned: Learned, a: Matrix) -> Learned:
    """With the statistics of these values, if the layer keeps any."""
    start = layer.starting_statistics(before)
    statistics = statistics_of(by_channel(a, before)) if start.size else start
    return learned._replace(statistics=statistics)


def by_row(project: Project, values: Matrix, shape: Shape) -> Matrix:
    """A row for each point of a sample, or for each position of a text that isn't padding."""
    if not isinstance(shape, Positions):
        return values
    is_scored = project.data.train.y[: len(values)] >= 0
    is_read = np.logical_or.accumulate(is_scored[:, ::-1], axis=1)[:, ::-1]
    return by_channel(values, shape)[is_read.ravel()]


def by_channel(values: Matrix, shape: Shape) -> Matrix:
    """A column for each channel or neuron, and a row for each pixel of each point."""
    return values.reshape(-1, shape[-1])
