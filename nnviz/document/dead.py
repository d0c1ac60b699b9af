"""The neurons and filters that get no gradient."""

from collections.abc import Sequence
from math import prod

import numpy as np

from nnviz.document.evaluation import sample_rows
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Flags, Indices, Matrix
from nnviz.engine.budget import LONG, NOTICEABLE, chunks, points_within, seconds_for
from nnviz.engine.layers.dense import Layer
from nnviz.engine.network import Network
from nnviz.engine.propagation import Propagation
from nnviz.engine.trainer import Breathe, carry_on

LEAST_PICTURES, MOST_PICTURES = 200, 4000


def dead_neurons(project: Project, breathe: Breathe = carry_on) -> frozenset[tuple[int, int]]:
    """The layer and number, both from 1, of each neuron that is stuck on one flat stretch of h.

    At every training point it has the same value, and h′ is 0. In a layer of feature maps the
    number is a channel's, of which all pixels are stuck. In a sequence it is stuck at every
    position. Such a network is tried on a sample.
    """
    if project.data.is_typed:  # On a point or two, half of all ReLUs are off by chance.
        return frozenset()
    architecture, points = project.architecture, project.prepared(project.data.train)
    rows: Indices = np.arange(len(points))
    is_roomy = architecture.reads_pictures or architecture.reads_sequences
    if is_roomy:
        count = min(max(int(LONG / seconds_for(architecture, 1)), LEAST_PICTURES), MOST_PICTURES)
        rows = sample_rows(len(rows), min(count, len(rows)))
    at_once = points_within(architecture, NOTICEABLE, 100 if is_roomy else 4096)
    shapes, frozen = enumerate(architecture.output_shapes[1:], 1), project.settings.frozen
    dead = [np.full(shape[-1], b > frozen) for b, shape in shapes]
    dead[-1][:] = project.settings.loss != "cross_entropy"  # Its slope bypasses the last h′.
    if not any(map(np.any, dead)):
        return frozenset()
    network = _calibrated(project) if architecture.has_statistics else project.network
    first = network.signals(points.take(rows[:1])[0]).a
    stuck_at = [
        a[0, : prod(s.row)] for a, s in zip(first, architecture.output_shapes[1:], strict=True)
    ]
    for part in chunks(architecture, len(rows), at_once):
        # The first points clear most neurons, and the rest are spent only on those still in doubt.
        if not (depth := max((b for b, mask in enumerate(dead, 1) if mask.any()), default=0)):
            break
        _clear(network, points.take(rows[part])[0], dead[:depth], stuck_at, breathe)
    return frozenset((b, int(j) + 1) for b, mask in enumerate(dead, 1) for j in mask.nonzero()[0])


def _calibrated(project: Project) -> Network:
    """Running statistics lag behind the weights, which would make neurons seem dead."""
    network = project.network
    x = project.sample(points_within(network.architecture, NOTICEABLE, 200, least=32))[0]
    run = Propagation(
        network.architecture,
        len(x),
        network.theta.dtype,
        calibrates=True,
        frozen=project.settings.frozen,
    )
    with np.errstate(all="ignore"):
        run.forward(network.weights, network.statistics, x)
    both = zip(run.layers, network.statistics, strict=True)
    statistics = [layer.statistics if own.size else own for layer, own in both]
    return Network(network.architecture, network.weights, statistics)


@np.errstate(all="ignore")
def _clear(
    network: Network, x: Matrix, dead: Sequence[Flags], stuck_at: Sequence[Matrix], breathe: Breathe
) -> None:
    """In the first few layers, which have a mask in `dead`, clear what these points bring alive."""
    layers, weights = list(network.architecture.layers[: len(dead)]), list(network.weights)
    wanted: list[Flags | slice] = [slice(None)] * len(dead)
    if isinstance(layers[-1], Layer):
        wanted[-1] = dead[-1].copy()
        layers[-1] = Layer(int(dead[-1].sum()), layers[-1].activation)
        weights[len(dead) - 1] = weights[len(dead) - 1][:, dead[-1]]
    run = Propagation(Architecture(network.architecture.inputs, layers), len(x), x.dtype)
    breathe()
    run.forward(weights, network.statistics, x)
    for layer, mask, stuck, columns in zip(run.layers, dead, stuck_at, wanted, strict=False):
        if mask.any():
            breathe()
            moves = layer.h.derivative(layer.z, layer.a) != 0
            is_alive = (moves | (layer.a != stuck[columns])).any(axis=0)
            mask[columns] &= ~is_alive.reshape(-1, len(mask[columns])).any(axis=0)
