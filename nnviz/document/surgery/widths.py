"""More or fewer neurons, filters or features. A filter counts as its layer's neuron here."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnviz.data.dataset import Dataset, Split
from nnviz.data.features import feature_count
from nnviz.data.preprocessing import Preprocessing
from nnviz.document.project import Project, inputs_for
from nnviz.document.surgery.learned import NEW, Learned, rebuilt
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices
from nnviz.engine.initializers import Purpose, random_stream
from nnviz.engine.layers.dense import Layer
from nnviz.errors import InputError, counted


def is_resizable(project: Project, layer: int) -> bool:
    if layer == 0:
        return project.data.is_typed and project.preprocessing.degree == 1
    is_free = project.data.is_typed or layer < project.architecture.depth
    return is_free and project.architecture.layers[layer - 1].mixes


def unit_of(architecture: Architecture, layer: int) -> tuple[str, int]:
    """What the columns of a layer's W are called, and how many there are."""
    kind = architecture.layers[layer - 1] if layer else Layer
    return kind.unit, architecture.output_shapes[layer][-1]


def add_neuron(project: Project, layer: int) -> Project:
    return set_width(project, layer, unit_of(project.architecture, layer)[1] + 1)


def remove_neuron(project: Project, layer: int, index: int) -> Project:
    _check_resizable(project, layer)
    noun, width = unit_of(project.architecture, layer)
    if width == 1:
        raise InputError(f"A layer needs at least one {noun}.")
    return _resized(project, layer, np.delete(np.arange(width), index - 1))


def set_width(project: Project, layer: int, width: int) -> Project:
    """Add neurons at the end, whose outgoing weights are 0, or remove the last ones."""
    _check_resizable(project, layer)
    # A layer refuses a width that is out of bounds, and typed inputs have those of a dense one.
    project.architecture.layers[layer - 1 if layer else -1].with_units(width)
    old = unit_of(project.architecture, layer)[1]
    return project if width == old else _resized(project, layer, first(width, of=old))


def set_degree(project: Project, degree: int) -> Project:
    """New features start with weights of 0, and the others keep theirs."""
    data, old = project.data, project.preprocessing
    if degree == old.degree:
        return project
    preprocessing = Preprocessing.fit(data, old.scales, degree)
    order = first(feature_count(data.inputs, degree), of=project.architecture.widths[0])
    return _with_neurons(project, 0, order, preprocessing=preprocessing)


def first(count: int, of: int) -> Indices:
    """The first so many of the old neurons, and new ones where those run out."""
    return np.where(np.arange(count) < of, np.arange(count), NEW)


def regroup(
    learned: list[Learned], project: Project, new: Architecture, b: int, order: Indices, old: int
) -> None:
    """Give layer b these of its `old` neurons, and let the layers up to its reader follow."""
    layers, added = new.layers, order == NEW
    if b:
        learned[b - 1] = learned[b - 1].picked(order, 1)
        position = project.checkpoint.step, b, len(order)
        random = random_stream(project.settings.seed, Purpose.EDIT, *position)
        W = learned[b - 1].W
        W[1:, added] = random.normal(0, new.spread(b), (len(W) - 1, added.sum()))
    if b == new.depth:
        return
    last = new.reader(b) - 1
    for i in range(b, last):
        if learned[i].W.shape[1] == old:
            learned[i] = learned[i].picked(order, 1)
            learned[i].W[1:, added] = layers[i].starting_mean
    rows = np.arange(1, len(learned[last].W), old)[:, None] + order
    learned[last] = learned[last].picked(np.r_[0, np.where(added, NEW, rows).ravel()], 0)


def _check_resizable(project: Project, layer: int) -> None:
    architecture = project.architecture
    if is_resizable(project, layer):
        return
    source = architecture.origin(layer)
    if source != layer and is_resizable(project, source):
        label, noun = architecture.layers[layer - 1].label, unit_of(architecture, source)[0]
        raise InputError(f"{label} passes on the {noun}s of layer {source}. Change them there.")
    if source == 0 and project.preprocessing.degree > 1:
        raise InputError("The polynomial features set this width. Change their degree instead.")
    what = counted(architecture.widths[source], "output" if source else "input")
    hint = "Only hidden layers can grow or shrink"
    if not architecture.mixing[:-1]:
        hint = "Add a hidden layer first"
    raise InputError(f"The data sets this width: it has {what}. {hint}.")


def _resized(project: Project, layer: int, order: Indices) -> Project:
    """At either end of a blank project, the typed points gain or lose the same columns."""
    data = project.data
    if layer in (0, project.architecture.depth):
        x, y = data.train.x, data.train.y
        columns = np.where(order == NEW, 0.0, (y if layer else x).take(order, axis=1))
        data = Dataset.typed(Split(x, columns) if layer else Split(columns, y))
    return _with_neurons(project, layer, order, data=data)


def _with_neurons(project: Project, layer: int, order: Indices, **changes: Any) -> Project:
    old, layers = project.architecture, list(project.architecture.layers)
    if layer:
        layers[layer - 1] = layers[layer - 1].with_units(len(order))
    degree = changes.get("preprocessing", project.preprocessing).degree
    inputs = inputs_for(changes.get("data", project.data), degree, layers)
    architecture = Architecture(inputs, layers, old.softmax)

    def carry(learned: list[Learned]) -> Sequence[Learned]:
        width = old.output_shapes[layer][-1] if layer else old.widths[0]
        regroup(learned, project, architecture, layer, order, width)
        return learned

    return rebuilt(project, architecture, carry, **changes)
