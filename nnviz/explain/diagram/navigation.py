"""Where an arrow key takes the selection on the canvas."""

from nnviz.engine.architecture import Architecture
from nnviz.explain.parts import (
    Channel,
    InputStage,
    Neuron,
    Part,
    Softmax,
    Weight,
    WeightMatrix,
    WholeLayer,
    channel_of,
    exists,
    is_dense,
)
from nnviz.explain.patches import Pixel, has_maps, neuron_at, pixel_of
from nnviz.explain.positions import neuron_of, spot_of, vector_width


def beside(part: Part | None, right: int, architecture: Architecture, has_stage: bool) -> Part:
    """Along the heads, or from a neuron to an edge to the next neuron. `right` is 1 or −1.

    A pixel moves within its map.
    """
    match part:
        case None:
            return WholeLayer(1)
        case Neuron(layer, index) if index and has_maps(architecture, layer):
            return _within_map(part, 0, right, architecture)
        case Neuron(layer, index) | Channel(layer, index):
            to = layer + right
            if not 0 <= to <= architecture.depth or (index == 0 and right < 0):
                return part
            if not is_dense(architecture, max(layer, to)):
                return _row(to, index, architecture)
            if right < 0:
                return Weight(layer, 1, index)
            return Neuron(to, 1) if isinstance(part, Channel) else Weight(to, index, 1)
        case Weight(layer, _, target) if not is_dense(architecture, layer):
            return _row(layer - (right < 0), target, architecture)
        case Weight(layer, source, target):
            if right < 0 and source and has_maps(architecture, layer - 1):
                return Channel(layer - 1, channel_of(Neuron(layer - 1, source), architecture))
            own = channel_of(Neuron(layer, target), architecture)
            return Neuron(layer, own) if right > 0 else Neuron(layer - 1, source)
        case WeightMatrix(layer):
            return WholeLayer(layer if right > 0 else layer - 1)
    heads: list[Part] = [InputStage()] * has_stage + [WholeLayer(0)]
    for b in range(1, architecture.depth + 1):
        heads += [WeightMatrix(b)] * (b in architecture.mixing)
        heads.append(WholeLayer(b))
    heads += [Softmax()] * architecture.softmax
    place = heads.index(part) + right if part in heads else 0
    return heads[min(max(place, 0), len(heads) - 1)]


def below(part: Part | None, down: int, architecture: Architecture) -> Part:
    """Down a column from its head, or through the edges into one neuron. `down` is 1 or −1."""
    moved: Part
    match part:
        case None:
            return WholeLayer(1)
        case WholeLayer(layer) if down > 0:
            return _row(layer, 1, architecture)
        case WeightMatrix(layer) if down > 0:
            return Weight(layer, 1, 1)
        case Neuron(layer, index) if index and has_maps(architecture, layer):
            return _within_map(part, down, 0, architecture)
        case Neuron(layer, 0) if down > 0:
            return _row(layer, 1, architecture)
        case Neuron(layer, 1) | Channel(layer, 1) if down < 0:
            return Neuron(layer, 0) if is_dense(architecture, layer + 1) else WholeLayer(layer)
        case Neuron(layer, index) | Channel(layer, index):
            moved, head = type(part)(layer, index + down), WholeLayer(layer)
            return moved if exists(moved, architecture) else part if down > 0 else head
        case Weight(layer, 0, _) if down < 0:
            return WeightMatrix(layer)
        case Weight(layer, source, target):
            moved = Weight(layer, source + down, target)
            return moved if exists(moved, architecture) else part
    return part


def in_text(
    part: Part | None, right: int, down: int, architecture: Architecture, count: int
) -> Part:
    """Along the heads, along a vector and on into the next, or through the `count` characters."""
    match part:
        case Neuron(b, index) if index:
            position, cell = spot_of(architecture, part)
            position, cell = min(position + down, count - 1), cell + right
            if position < 0:
                return WholeLayer(b)
            if not 0 <= cell < vector_width(architecture, b):
                if not 0 <= (b := b + right) <= architecture.depth:
                    return part
                cell = 0 if right > 0 else vector_width(architecture, b) - 1
            return neuron_of(architecture, b, position, cell)
        case WholeLayer(b) if down > 0:
            return Neuron(b, 1)
        case WholeLayer(b) if b + right > architecture.depth:
            return Softmax() if architecture.softmax else part
        case WholeLayer(b):
            return WholeLayer(max(b + right, 0))
        case Softmax():
            return WholeLayer(architecture.depth) if right < 0 else part
        case Neuron(b) | Weight(b) | WeightMatrix(b):
            return WholeLayer(b)
    return WholeLayer(1)


def in_or_out(part: Part | None, architecture: Architecture) -> Part | None:
    """From a map to its middle pixel, and from a pixel to its map. Other parts have neither."""
    match part:
        case Channel(layer, index):
            rows, columns, _ = architecture.output_shapes[layer]
            return neuron_at(architecture, layer, Pixel(rows // 2, columns // 2, index - 1))
        case Neuron(layer, index) if index and has_maps(architecture, layer):
            return Channel(layer, pixel_of(architecture, part).channel + 1)
    return None


def _row(b: int, index: int, architecture: Architecture) -> Part:
    """The map or the neuron of layer b that is nearest to this number."""
    index = min(max(index, 1), architecture.output_shapes[b][-1])
    return Channel(b, index) if has_maps(architecture, b) else Neuron(b, index)


def _within_map(neuron: Neuron, down: int, right: int, architecture: Architecture) -> Part:
    row, column, channel = pixel_of(architecture, neuron)
    rows, columns, _ = architecture.output_shapes[neuron.layer]
    if 0 <= row + down < rows and 0 <= column + right < columns:
        return neuron_at(architecture, neuron.layer, Pixel(row + down, column + right, channel))
    return neuron
