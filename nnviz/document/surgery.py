"""Edits to the architecture that keep what the network has learned.

Each is a pure function from project to project. Layers count from 1, and so do their neurons.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.architecture import Architecture, Layer
from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.initializers import Purpose, random_stream
from nnviz.engine.losses import LOSSES, gives_probabilities
from nnviz.engine.network import Network, Signals
from nnviz.errors import InputError, counted

WIDEST_COPY = 512
"""A new layer copies up to this many neurons. Past that, it copies the next layer's z instead."""


def add_neuron(project: Project, layer: int) -> Project:
    return set_width(project, layer, project.architecture.widths[layer] + 1)


def set_width(project: Project, layer: int, width: int) -> Project:
    """Add neurons at the end, whose outgoing weights are 0, or remove the last ones."""
    _check_resizable(project, layer)
    old = project.architecture.widths[layer]
    return project if width == old else _with_neurons(project, layer, range(min(old, width)), width)


def insert_layer(project: Project, position: int) -> Project:
    """Make a new layer number `position`, which passes its input on as unchanged as it can."""
    old = project.architecture
    hidden = old.layers[:-1]
    neighbor = hidden[max(position - 2, 0)].activation if hidden else None
    activation = neighbor or ("relu" if project.data.picture else "tanh")
    before, after = old.widths[position - 1 : position + 1]
    copies = before <= max(WIDEST_COPY, after)
    layers = list(old.layers)
    layers.insert(position - 1, Layer(before if copies else after, activation))
    architecture = replace(old, layers=layers)

    x, signals = _sample(project)
    weights = list(project.network.weights)
    W = weights[position - 1]
    if copies:
        into, out_of = _passage([x, *signals.a][position - 1], activation)
        weights[position - 1 : position] = into, _chain(out_of, W)
    else:
        into, out_of = _passage(signals.z[position - 1], activation)
        weights[position - 1 : position] = _chain(W, into), out_of
    project = _rebuilt(project, architecture, weights)
    return project if copies else set_width(project, position, max(after, 64))


def set_activation(project: Project, layer: int, activation: str) -> Project:
    """On the last layer, any activation but the identity takes the place of softmax."""
    old = project.architecture
    if old.layers[layer - 1].activation == activation:
        return project
    layers = list(old.layers)
    layers[layer - 1] = Layer(old.widths[layer], activation)
    architecture = Architecture(old.inputs, layers, old.softmax and layer < old.depth)
    return _rebuilt(project, architecture, project.network.weights)


def set_softmax(project: Project, on: bool) -> Project:
    old = project.architecture
    if old.softmax == on:
        return project
    layers = [*old.layers[:-1], Layer(old.outputs, "identity")]
    return _rebuilt(project, Architecture(old.inputs, layers, on), project.network.weights)


def _check_resizable(project: Project, layer: int) -> None:
    architecture = project.architecture
    if layer in (0, architecture.depth):
        what = counted(architecture.widths[layer], "output" if layer else "input")
        hint = "Only hidden layers can grow or shrink"
        if architecture.depth == 1:
            hint = "Add a hidden layer first"
        raise InputError(f"The data sets this width: it has {what}. {hint}.")


def _with_neurons(project: Project, layer: int, kept: Sequence[int], width: int) -> Project:
    """Keep these columns of W⁽ᵇ⁾, with their rows of W⁽ᵇ⁺¹⁾, and add new neurons up to `width`."""
    old = project.architecture
    layers = list(old.layers)
    layers[layer - 1] = replace(layers[layer - 1], width=width)
    architecture = replace(old, layers=layers)
    columns, added = np.array(kept), width - len(kept)

    def remapped(vector: Vector, typical: bool = False) -> list[Matrix]:
        matrices = list(old.matrices(vector))
        into, out_of = matrices[layer - 1][:, columns], matrices[layer][np.r_[0, columns + 1]]
        matrices[layer - 1 : layer + 1] = (
            np.pad(into, ((0, 0), (0, added)), constant_values=into.mean() if typical else 0),
            np.pad(out_of, ((0, added), (0, 0)), constant_values=out_of.mean() if typical else 0),
        )
        return matrices

    weights = remapped(project.network.theta)
    fresh = weights[layer - 1][1:, len(kept) :]
    position = project.checkpoint.step, layer, width
    random = random_stream(project.settings.seed, Purpose.EDIT, *position)
    fresh[:] = random.normal(0, architecture.spread(layer), fresh.shape)
    # Adam divides by its second moment, so at 0 there the new weights would take huge steps.
    moments = [
        np.concatenate([matrix.ravel() for matrix in remapped(moment, typical=i == 1)])
        for i, moment in enumerate(project.checkpoint.moments)
    ]
    return _rebuilt(project, architecture, weights, moments)


def _rebuilt(
    project: Project,
    architecture: Architecture,
    weights: Sequence[Matrix],
    moments: Sequence[Vector] = (),
) -> Project:
    """Put in another network, with a loss that suits it. Without moments, they start afresh."""
    dtype = project.network.theta.dtype
    checkpoint = replace(
        project.checkpoint,
        network=Network(architecture, [W.astype(dtype, copy=False) for W in weights]),
        moments=tuple(moments),
        updates=project.checkpoint.updates if moments else 0,
    )
    loss = project.settings.loss
    if not LOSSES[loss].suits(architecture):
        loss = "squared"
    elif project.data.classes and gives_probabilities(architecture):
        loss = loss if gives_probabilities(project.architecture) else "cross_entropy"
    return replace(project, checkpoint=checkpoint, settings=replace(project.settings, loss=loss))


def _sample(project: Project) -> tuple[Matrix, Signals]:
    """Some training inputs and what the network makes of them; fewer, the larger it is."""
    count = min(max(2**29 // project.architecture.parameters, 32), 1024)
    x = project.preprocessing.inputs(project.data.train.rows(slice(count)))
    x = x.astype(project.network.theta.dtype)
    return x, project.network.signals(x)


def _passage(values: Matrix, activation: str) -> tuple[Matrix, Matrix]:
    """Weights into and out of a layer that gives these values back.

    The first matrix moves the values onto the straight stretch of h, and the second undoes that.
    """
    h = ACTIVATIONS[activation]
    start, end = h.straight
    low, high = values.min(axis=0).astype(np.float64), values.max(axis=0).astype(np.float64)
    if np.isinf(end):
        scale, shift = np.ones_like(low), np.maximum(start - low, 0)
        slope, offset = 1.0, 0.0
    else:
        scale = (end - start) / np.maximum(high - low, 1)
        shift = (start + end - scale * (low + high)) / 2
        z = np.linspace(start, end, 33)
        slope, offset = np.polyfit(z, h(z), 1)
    back = 1 / (slope * scale)
    return _affine(scale, shift), _affine(back, -(offset + slope * shift) * back)


def _affine(scale: Vector, shift: Vector) -> Matrix:
    return np.vstack([shift, np.diag(scale)])


def _chain(first: Matrix, second: Matrix) -> Matrix:
    """The one matrix that does what these two do in turn, with no activation between them."""
    both = first @ second[1:]
    both[0] += second[0]
    return both
