"""What formulas work out in full: one weight, and in each layer one neuron that is linked to it."""

from collections.abc import Callable

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices, Vector
from nnviz.explain.parts import Channel, Neuron, Part, Weight, channel_of, focus_of, is_dense
from nnviz.explain.patches import has_maps, readers, reads
from nnviz.explain.probe import Reading


def telling_weight(selected: Part | None, project: Project, reading: Reading | None) -> Weight:
    """Most pixels are blank, so where the selection leaves a choice, take a weight with effect."""
    architecture = project.architecture
    weight = focus_of(selected, architecture)
    if selected is None and weight.layer <= project.settings.frozen:
        weight = Weight(min(b for b in architecture.weighted if b > project.settings.frozen), 1, 1)
    b = weight.layer
    if weight == selected or not (project.data.input.image_shape and reading):
        return weight
    if b > 1 and architecture.is_dense:
        return weight
    first_alive = Neuron(b, 1 + int((reading.a[b] != 0).argmax()))
    target = weight.target if selected else channel_of(first_alive, architecture)
    source = 1 + int(reading.a[b - 1].argmax()) if is_dense(architecture, b) else weight.source
    return Weight(b, source, target)


def trail(
    architecture: Architecture,
    focus: Weight,
    selected: Part | None,
    interest: Callable[[int], Vector],
) -> list[int]:
    """A neuron for b = 0 … B. Each reads the one before it, unless that is read by none.

    Where the selection leaves a choice, `interest` ranks the neurons of a layer.
    """
    is_plain = architecture.is_dense

    def best(b: int, among: Indices) -> int:
        if not len(among):
            among = np.arange(1, architecture.widths[b] + 1)
        return int(among[0 if is_plain else interest(b)[among - 1].argmax()])

    def channel(b: int, j: int) -> Indices:
        return np.arange(j, architecture.widths[b] + 1, architecture.output_shapes[b][-1])

    match selected:
        case Neuron(start, index) if index and (start or has_maps(architecture, 0)):
            found = {start: index}
        case Channel(start, j):
            found = {start: best(start, channel(start, j))}
        case _:
            start = focus.layer
            found = {start: best(start, channel(start, focus.target))}
    for b in range(start + 1, architecture.depth + 1):
        among = readers(architecture, Neuron(b - 1, found[b - 1]))
        if b == focus.layer:
            among = np.intersect1d(among, channel(b, focus.target))
        found[b] = best(b, among)
    for b in range(start, 0, -1):
        among = reads(architecture, Neuron(b, found[b]))
        is_in_chain = b == focus.layer and b not in architecture.shortcuts
        if is_in_chain and focus.source and among[focus.source - 1]:
            among = among[focus.source - 1 :][:1]
        found[b - 1] = best(b - 1, among[among > 0])
    return [found[b] for b in sorted(found)]
