"""What formulas work out in full: one weight, and in each layer one neuron that is linked to it."""

from collections.abc import Callable

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices, Vector
from nnviz.explain.parts import Channel, Neuron, Part, Weight, channel_of, focus_of, is_dense
from nnviz.explain.patches import has_maps, readers, reads
from nnviz.explain.positions import neuron_of, spot_of, vector_width
from nnviz.explain.probe import Reading


def telling_weight(selected: Part | None, project: Project, reading: Reading | None) -> Weight:
    """Most pixels are blank, so where the selection leaves a choice, take a weight with effect."""
    architecture = project.architecture
    weight = focus_of(selected, architecture)
    if selected is None and weight.layer <= project.settings.frozen:
        weight = Weight(min(b for b in architecture.weighted if b > project.settings.frozen), 1, 1)
    b = weight.layer
    if architecture.layers[b - 1].embeds and reading and not isinstance(selected, Weight):
        t = spot_of(architecture, selected)[0] if isinstance(selected, Neuron) else 1
        return Weight(b, int(reading.a[0][min(max(t, 0), len(reading.a[0]) - 1)]), weight.target)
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
    position: int = 0,
) -> list[int]:
    """A neuron for b = 0 … B. Each reads the one before it, unless that is read by none.

    Where the selection leaves a choice, `interest` ranks the neurons of a layer. In a text they
    all stand at one position: the selected neuron's, or else the given one.
    """
    if architecture.reads_sequences:
        return _at_one_position(architecture, focus, selected, interest, position)
    is_plain = architecture.is_dense

    def best(b: int, among: Indices) -> int:
        if not len(among):
            among = np.arange(1, architecture.widths[b] + 1)
        return int(among[0 if is_plain else interest(b)[among - 1].argmax()])

    def channel(b: int, j: int) -> Indices:
        count = architecture.output_shapes[b][-1]  # A drawn code has two columns for each neuron.
        return np.arange((j - 1) % count + 1, architecture.widths[b] + 1, count)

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


def _at_one_position(
    architecture: Architecture,
    focus: Weight,
    selected: Part | None,
    interest: Callable[[int], Vector],
    t: int,
) -> list[int]:
    """The entry of the vector stays the same through the layers that keep the width."""
    widths = [vector_width(architecture, b) for b in range(architecture.depth + 1)]
    start, c = focus.layer, (focus.target - 1) % widths[focus.layer]
    if isinstance(selected, Neuron) and selected.index:
        t, own = spot_of(architecture, selected)
        start, c = (selected.layer, own) if selected.layer else (start, c)

    def beside(known: int, b: int, reader: int) -> int:
        if not architecture.layers[reader - 1].mixes:
            return known % widths[b]
        if b + 1 == focus.layer and 0 < focus.source <= widths[b]:
            return focus.source - 1
        return int(interest(b).reshape(-1, widths[b])[t].argmax())

    found = {start: c}
    for b in range(start + 1, len(widths)):
        found[b] = beside(found[b - 1], b, b)
    for b in range(start, 0, -1):
        found[b - 1] = beside(found[b], b - 1, b)
    return [neuron_of(architecture, b, t, found[b]).index for b in sorted(found)]


def weight_between(
    architecture: Architecture, source: Neuron, target: Neuron, tokens: Vector
) -> Weight:
    """A weight that joins two neurons at one position of a text with these tokens."""
    layer, (t, c) = architecture.layers[target.layer - 1], spot_of(architecture, target)
    if not layer.has_biases:
        return Weight(target.layer, int(tokens[t]) if layer.embeds else t, c + 1)
    reads_all = layer.mixes or layer.looks_back
    return Weight(target.layer, 1 + (spot_of(architecture, source)[1] if reads_all else 0), c + 1)
