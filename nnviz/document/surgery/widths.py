"""More or fewer neurons, filters or features. A filter counts as its layer's neuron here."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.data.features import feature_count
from nnviz.data.preprocessing import Preprocessing
from nnviz.data.split import Split
from nnviz.document.project import Project, inputs_for
from nnviz.document.surgery.channels import followed, widened, width_step
from nnviz.document.surgery.learned import NEW, Learned, first, named, rebuilt
from nnviz.document.surgery.spans import makers, sharing
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices
from nnviz.engine.initializers import INITIALIZATIONS, Purpose, random_stream
from nnviz.engine.layers.dense import Layer
from nnviz.errors import InputError, counted


def is_resizable(project: Project, layer: int) -> bool:
    if layer == 0:
        return project.data.is_typed and project.preprocessing.degree == 1
    is_free = project.data.is_typed or layer < project.architecture.depth
    architecture = project.architecture
    return is_free and architecture.layers[layer - 1].mixes and 0 not in makers(architecture, layer)


def unit_of(architecture: Architecture, layer: int) -> tuple[str, int]:
    """What the columns of a layer's W are called, and how many there are."""
    kind = architecture.layers[layer - 1] if layer else Layer
    return kind.unit, architecture.output_shapes[layer][-1]


def add_neuron(project: Project, layer: int) -> Project:
    """Or as many as give each head of attention one more."""
    width = unit_of(project.architecture, layer)[1]
    return set_width(project, layer, width + width_step(project.architecture, layer))


def remove_neuron(project: Project, layer: int, index: int) -> Project:
    """The last ones go with it, as far as the heads of attention need that."""
    _check_resizable(project, layer)
    noun, width = unit_of(project.architecture, layer)
    if width == (step := width_step(project.architecture, layer)):
        raise InputError(
            f"A layer needs at least one {noun}{' for each head' if step > 1 else ''}."
        )
    return _resized(project, layer, np.delete(np.arange(width), index - 1)[: width - step])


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


def regroup(
    learned: list[Learned],
    project: Project,
    wiring: Architecture,
    new: Architecture,
    b: int,
    order: Indices,
    old: int,
) -> None:
    """Give layer b these of its `old` neurons, and let all that share or read them follow.

    `wiring` has the skips and projections for which the layers have `learned`.
    """
    added, shared = order == NEW, sharing(wiring, b)
    for i, layer in enumerate(wiring.layers, 1):
        own, skip = learned[i - 1], wiring.shortcuts.get(i)
        reads = skip.source if skip and skip.projects else i - 1 if layer.mixes else None
        if reads in shared:
            rows = np.arange(1, len(own.W), old)[:, None] + order
            own = own.picked(np.r_[0, np.where(added, NEW, rows).ravel()], 0)
        if i in shared and layer.samples:  # A new number has μ = 0 and σ = 1, so no divergence.
            own = own.picked(np.r_[order, np.where(added, NEW, order + old)], 1)
        elif i in shared and own.W.shape[1] == old:
            own = own.picked(order, 1)
            own.W[1:, added] = layer.starting_mean
            if layer.mixes:
                position = project.checkpoint.step, i, len(order)
                random = random_stream(project.settings.seed, Purpose.EDIT, *position)
                how = INITIALIZATIONS[project.settings.initialization]
                spread = how.own_spread(i) or new.spread(i)
                own.W[1:, added] = random.normal(0, spread, (len(own.W) - 1, added.sum()))
        learned[i - 1] = own


def _check_resizable(project: Project, layer: int) -> None:
    architecture = project.architecture
    if is_resizable(project, layer):
        return
    source = architecture.origin(layer)
    if source and 0 in makers(architecture, source):
        noun = unit_of(architecture, source)[0]
        raise InputError(
            f"A skip connection adds the input to layer {source}, so its number of {noun}s must "
            "match the input."
        )
    if source != layer and is_resizable(project, source):
        label, noun = architecture.layers[layer - 1].label, unit_of(architecture, source)[0]
        raise InputError(f"{label} passes on the {noun}s of layer {source}. Change them there.")
    if source == 0 and project.preprocessing.degree > 1:
        raise InputError("The polynomial features set this width. Change their degree instead.")
    if architecture.reads_sequences:
        raise InputError(
            "The characters of the text set this width. Change a hidden layer instead."
        )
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
    old = project.architecture
    together, layers = [b for b in makers(old, layer) if b], widened(old, layer, len(order))
    degree = changes.get("preprocessing", project.preprocessing).degree
    inputs = inputs_for(changes.get("data", project.data), degree, layers)
    architecture = Architecture(inputs, layers, old.softmax)

    def carry(learned: list[Learned]) -> Sequence[Learned]:
        if old.reads_sequences:
            changes = {
                b: (order if b in together else first(now.units, of=was.units), was.units)
                for b, (was, now) in enumerate(zip(old.layers, layers, strict=True), 1)
                if was != now
            }
            return followed(project, learned, architecture, changes)
        width = old.output_shapes[layer][-1] if layer else old.widths[0]
        regroup(learned, project, old, architecture, layer, order, width)
        return learned

    new = rebuilt(project, architecture, carry, **changes)
    if new.note or not (others := [b for b in together if b != layer]):
        return new
    return new.noting(
        f"{named(others)} changed too, because layers joined by a skip connection need the same "
        "width."
    )
