"""Edits to the architecture that keep what the network has learned.

Each is a pure function from project to project. Layers count from 1, and so do their neurons.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnviz.data.dataset import Dataset, Split
from nnviz.data.features import feature_count
from nnviz.data.preprocessing import Preprocessing
from nnviz.document.linear_maps import chain, fitted, passage, straightened
from nnviz.document.project import Project, suitable_losses
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.architecture import MAX_WIDTH, Architecture, Layer
from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.initializers import Purpose, random_stream
from nnviz.engine.network import Network, Signals
from nnviz.errors import InputError, counted, whole_number

WIDEST_COPY = 512
"""A new layer copies up to this many neurons. Past that, it copies the next layer's z instead."""


def is_resizable(project: Project, layer: int) -> bool:
    if layer == 0:
        return project.data.is_typed and project.preprocessing.degree == 1
    return project.data.is_typed or layer < project.architecture.depth


def add_neuron(project: Project, layer: int) -> Project:
    return set_width(project, layer, project.architecture.widths[layer] + 1)


def remove_neuron(project: Project, layer: int, index: int) -> Project:
    _check_resizable(project, layer)
    width = project.architecture.widths[layer]
    if width == 1:
        raise InputError("A layer needs at least one neuron.")
    return _resized(project, layer, [j for j in range(width) if j != index - 1], width - 1)


def set_width(project: Project, layer: int, width: int) -> Project:
    """Add neurons at the end, whose outgoing weights are 0, or remove the last ones."""
    _check_resizable(project, layer)
    width = whole_number(width, "A layer's width", 1, MAX_WIDTH)
    old = project.architecture.widths[layer]
    return project if width == old else _resized(project, layer, range(min(old, width)), width)


def set_degree(project: Project, degree: int) -> Project:
    """New features start with weights of 0, and the others keep theirs."""
    data, old = project.data, project.preprocessing
    if degree == old.degree:
        return project
    preprocessing = Preprocessing.fit(data, old.scales, degree)
    width = feature_count(data.inputs, degree)
    kept = range(min(width, project.architecture.inputs))
    return _with_neurons(project, 0, kept, width, preprocessing=preprocessing)


def insert_layer(project: Project, position: int) -> Project:
    """Make a new layer number `position`, which passes its input on as unchanged as it can."""
    old = project.architecture
    hidden = old.layers[:-1]
    activation = hidden[max(position - 2, 0)].activation if hidden else "relu"
    before, after = old.widths[position - 1 : position + 1]
    copies = before <= max(WIDEST_COPY, after)
    layers = list(old.layers)
    layers.insert(position - 1, Layer(before if copies else after, activation))
    architecture = replace(old, layers=layers)

    x, signals = _sample(project)
    weights, h = list(project.network.weights), ACTIVATIONS[activation]
    W = weights[position - 1]
    if copies:
        into, out_of = passage([x, *signals.a][position - 1], h)
        weights[position - 1 : position] = into, chain(out_of, W)
    else:
        into, out_of = passage(signals.z[position - 1], h)
        weights[position - 1 : position] = chain(W, into), out_of
    project = _rebuilt(project, architecture, weights)
    return project if copies else set_width(project, position, max(after, 64))


def remove_layer(project: Project, layer: int) -> Project:
    """The next layer takes over what a straight line can do of this one's work."""
    _check_hidden(project, layer, "removed")
    old = project.architecture
    architecture = replace(old, layers=[*old.layers[: layer - 1], *old.layers[layer:]])
    signals, weights = _sample(project)[1], list(project.network.weights)
    through = straightened(signals.z[layer - 1], signals.a[layer - 1])
    weights[layer - 1 : layer + 1] = [chain(weights[layer - 1], chain(through, weights[layer]))]
    return _rebuilt(project, architecture, weights)


def move_layer(project: Project, layer: int, to: int) -> Project:
    """A layer that now follows another one is fitted to give the z that it gave before."""
    for each in (layer, to):
        _check_hidden(project, each, "moved")
    if to == layer:
        return project
    old = project.architecture
    order = [b for b in range(1, old.depth + 1) if b != layer]
    order.insert(to - 1, layer)
    architecture = replace(old, layers=[old.layers[b - 1] for b in order])
    a, signals = _sample(project)
    weights = []
    for before, b in zip([0, *order], order, strict=False):
        W = project.network.weights[b - 1] if before == b - 1 else fitted(a, signals.z[b - 1])
        a = old.activations[b - 1](a @ W[1:] + W[0])
        weights.append(W)
    return _rebuilt(project, architecture, weights)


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


def _check_hidden(project: Project, layer: int, verb: str) -> None:
    if not 0 < layer < project.architecture.depth:
        raise InputError(f"Only hidden layers can be {verb}: the input and the output stay put.")


def _check_resizable(project: Project, layer: int) -> None:
    architecture = project.architecture
    if is_resizable(project, layer):
        return
    if layer == 0 and project.preprocessing.degree > 1:
        raise InputError("The polynomial features set this width. Change their degree instead.")
    what = counted(architecture.widths[layer], "output" if layer else "input")
    hint = "Only hidden layers can grow or shrink"
    if architecture.depth == 1:
        hint = "Add a hidden layer first"
    raise InputError(f"The data sets this width: it has {what}. {hint}.")


def _resized(project: Project, layer: int, kept: Sequence[int], width: int) -> Project:
    """At either end of a blank project, the typed points gain or lose the same columns."""
    data = project.data
    if layer in (0, project.architecture.depth):
        x, y = data.train.x, data.train.y
        columns = np.pad((y if layer else x)[:, kept], ((0, 0), (0, width - len(kept))))
        data = Dataset.typed(Split(x, columns) if layer else Split(columns, y))
    return _with_neurons(project, layer, kept, width, data=data)


def _with_neurons(
    project: Project, layer: int, kept: Sequence[int], width: int, **changes: Any
) -> Project:
    """Keep these columns of W⁽ᵇ⁾, with their rows of W⁽ᵇ⁺¹⁾, and add new neurons up to `width`."""
    old = project.architecture
    layers = [
        replace(each, width=width) if b == layer else each for b, each in enumerate(old.layers, 1)
    ]
    architecture = Architecture(old.inputs if layer else width, layers, old.softmax)
    columns, added = np.array(kept), width - len(kept)

    def remapped(vector: Vector, typical: bool = False) -> list[Matrix]:
        matrices = list(old.matrices(vector))
        if layer > 0:
            into = matrices[layer - 1][:, columns]
            filler = into.mean() if typical else 0
            matrices[layer - 1] = np.pad(into, ((0, 0), (0, added)), constant_values=filler)
        if layer < old.depth:
            out_of = matrices[layer][np.r_[0, columns + 1]]
            filler = out_of.mean() if typical else 0
            matrices[layer] = np.pad(out_of, ((0, added), (0, 0)), constant_values=filler)
        return matrices

    weights = remapped(project.network.theta)
    if layer > 0:
        fresh = weights[layer - 1][1:, len(kept) :]
        position = project.checkpoint.step, layer, width
        random = random_stream(project.settings.seed, Purpose.EDIT, *position)
        fresh[:] = random.normal(0, architecture.spread(layer), fresh.shape)
    # Adam divides by its second moment, so at 0 there the new weights would take huge steps.
    moments = [
        np.concatenate([matrix.ravel() for matrix in remapped(moment, typical=i == 1)])
        for i, moment in enumerate(project.checkpoint.moments)
    ]
    return _rebuilt(project, architecture, weights, moments, **changes)


def _rebuilt(
    project: Project,
    architecture: Architecture,
    weights: Sequence[Matrix],
    moments: Sequence[Vector] = (),
    **changes: Any,
) -> Project:
    """Put in another network, with a loss that suits it. By default the moments carry over."""
    moments = moments or _carried_moments(project, weights)
    with np.errstate(over="ignore"):
        weights = [W.astype(project.network.theta.dtype, copy=False) for W in weights]
    checkpoint = replace(
        project.checkpoint,
        network=Network(architecture, weights),
        moments=tuple(moments),
        updates=project.checkpoint.updates if moments else 0,
    )
    data, loss = changes.get("data", project.data), project.settings.loss
    losses = suitable_losses(architecture, data)
    if loss not in losses:
        loss = "squared"
    elif "cross_entropy" in {*losses} - {*project.losses} and (
        data.classes or architecture.softmax
    ):
        loss = "cross_entropy"
    settings = replace(project.settings, loss=loss)
    return replace(project, checkpoint=checkpoint, settings=settings, **changes)


def _carried_moments(project: Project, weights: Sequence[Matrix]) -> list[Vector]:
    """A matrix that is unchanged keeps its moments, and a new one starts at rest.

    Adam takes its largest steps when it starts afresh, enough to undo what was learned. The
    network's largest second moment makes a new matrix begin with small ones.
    """
    vectors = []
    for i, moment in enumerate(project.checkpoint.moments):
        known = dict(
            zip(
                map(id, project.network.weights), project.architecture.matrices(moment), strict=True
            )
        )
        filler = moment.max() if i == 1 else 0
        parts = [
            known[id(W)].ravel() if id(W) in known else np.full(W.size, filler, moment.dtype)
            for W in weights
        ]
        vectors.append(np.concatenate(parts))
    return vectors


def _sample(project: Project) -> tuple[Matrix, Signals]:
    """Some training inputs and what the network makes of them; fewer, the larger it is."""
    count = min(max(2**27 // project.architecture.parameters, 32), 1024)
    x = project.data.train.rows(slice(count))
    if project.data.is_typed:  # A point or two say too little about a layer, so add neighbors.
        random = random_stream(project.settings.seed, Purpose.EDIT)
        x = np.vstack([x, random.choice(x, 32) + random.normal(0, 0.3, (32, x.shape[1]))])
    x = project.preprocessing.inputs(x).astype(project.network.theta.dtype)
    signals = project.network.signals(x)
    if not all(np.abs(z).max() < 1e15 for z in signals.z):
        raise InputError("The weights are too large to carry over. Reset them first.")
    return x, signals
