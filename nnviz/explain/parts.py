"""The parts of a network that one can point at. Every view names them in this way."""

from collections.abc import Sequence
from dataclasses import dataclass

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.kind import Maps
from nnviz.engine.layers.sample import Sample


@dataclass(frozen=True)
class Neuron:
    layer: int
    index: int
    """From 1; 0 is the constant a₀. In a picture it counts by row, column and channel."""


@dataclass(frozen=True)
class Channel:
    """A feature map, together with the filter or the scale that makes it."""

    layer: int
    index: int
    """From 1."""


@dataclass(frozen=True)
class Weight:
    layer: int
    source: int
    """The neuron of the layer before; 0 makes this a bias."""
    target: int

    @property
    def cell(self) -> tuple[int, int]:
        """Where it stands in the engine's W⁽ᵇ⁾."""
        return self.source, self.target - 1

    def among(self, matrices: Sequence[Matrix]) -> float:
        """Its entry in matrices that are laid out like W⁽¹⁾ … W⁽ᴮ⁾."""
        return float(matrices[self.layer - 1][self.cell])


@dataclass(frozen=True)
class WeightMatrix:
    layer: int
    biases: bool = True


@dataclass(frozen=True)
class WholeLayer:
    layer: int


@dataclass(frozen=True)
class Softmax:
    pass


@dataclass(frozen=True)
class InputStage:
    """What is done to the user's inputs before they become a⁽⁰⁾."""


Part = Neuron | Channel | Weight | WeightMatrix | WholeLayer | Softmax | InputStage


def is_dense(architecture: Architecture, b: int) -> bool:
    """Whether each neuron of layer b reads the whole layer before it, with weights of its own."""
    return 0 < b <= architecture.depth and isinstance(architecture.layers[b - 1], Layer | Sample)


def has_weights(architecture: Architecture, b: int) -> bool:
    return b in architecture.weighted


def has_z(architecture: Architecture, b: int) -> bool:
    """Whether layer b has a z, of which an h makes its values."""
    return 0 < b <= architecture.depth and architecture.layers[b - 1].has_activation


def channel_of(part: Neuron | Channel, architecture: Architecture) -> int:
    """The column of W that makes it. In a plain list, each neuron is a channel of its own."""
    return (part.index - 1) % architecture.output_shapes[part.layer][-1] + 1


def exists(part: Part, architecture: Architecture) -> bool:
    widths, depth = architecture.widths, architecture.depth
    match part:
        case Neuron(layer, 0):
            return has_weights(architecture, layer + 1)
        case Neuron(layer, index):
            return layer <= depth and 0 < index <= widths[layer]
        case Channel(layer, index):
            shape = architecture.output_shapes[layer] if layer <= depth else ()
            return isinstance(shape, Maps) and index <= shape[2]
        case Weight(layer, source, target):
            rows, columns = architecture.shapes[layer - 1] if layer <= depth else (0, 0)
            return source < rows and target <= columns
        case WeightMatrix(layer):
            return has_weights(architecture, layer)
        case WholeLayer(layer):
            return 0 <= layer <= depth
        case Softmax():
            return architecture.softmax
    return True


def lit_weights(part: Part | None, architecture: Architecture) -> tuple[int, range, range] | None:
    """The layer, the sources and the targets of the weights that light up with a part."""
    match part:
        case Weight(layer, source, target):
            return layer, range(source, source + 1), range(target, target + 1)
        case Neuron(layer, 0):
            if has_weights(architecture, layer + 1):
                return layer + 1, range(1), range(1, architecture.shapes[layer][1] + 1)
        case Neuron(0, index) if is_dense(architecture, 1):
            return 1, range(index, index + 1), range(1, architecture.shapes[0][1] + 1)
        case Neuron(layer) | Channel(layer) if has_weights(architecture, layer):
            column = channel_of(part, architecture)
            return layer, range(architecture.shapes[layer - 1][0]), range(column, column + 1)
        case WeightMatrix(layer, biases) if has_weights(architecture, layer):
            rows, columns = architecture.shapes[layer - 1]
            return layer, range(0 if biases else 1, rows), range(1, columns + 1)
    return None


def focus_of(part: Part | None, architecture: Architecture) -> Weight:
    """The weight that formulas work out in full, given what is selected.

    A layer without weights takes one of the last layer before it that has some, or else the first.
    """
    weighted = architecture.weighted
    match part:
        case Weight():
            return part
        case Neuron(layer, 0) if layer + 1 in weighted:
            return Weight(layer + 1, 0, 1)
        case Neuron(layer, index) | Channel(layer, index) if index and layer >= weighted[0]:
            return Weight(max(b for b in weighted if b <= layer), 1, channel_of(part, architecture))
        case Neuron(0, index) if is_dense(architecture, 1):
            return Weight(1, index, 1)
        case WeightMatrix(layer) | WholeLayer(layer) if layer >= weighted[0]:
            return Weight(max(b for b in weighted if b <= layer), 1, 1)
    return Weight(weighted[0], 1, 1)


def lights_up(part: Part | None, lit: Part | None, architecture: Architecture) -> bool:
    """Whether `lit` lights up `part`: itself, its weights, its patch, or a weight's matrix."""
    if part is None or part == lit:
        return part is not None
    if isinstance(part, Neuron) and isinstance(lit, Neuron):
        return _is_in_patch(part, lit, architecture)
    if isinstance(lit, Weight):
        part, lit = lit, part
        if isinstance(lit, Neuron) and lit.index:
            return False
    if isinstance(part, WeightMatrix) and isinstance(lit, WeightMatrix):
        return part.layer == lit.layer
    block = lit_weights(lit, architecture)
    if not isinstance(part, Weight) or block is None:
        return False
    return part.layer == block[0] and part.source in block[1] and part.target in block[2]


def _is_in_patch(pixel: Neuron, reader: Neuron, architecture: Architecture) -> bool:
    b, shapes = reader.layer, architecture.output_shapes
    follows = pixel.layer == b - 1 and pixel.index and reader.index
    if not (follows and isinstance(shapes[b], Maps)):
        return False
    size, stride, padding, all_channels = architecture.layers[b - 1].window
    own, other = (
        divmod((each.index - 1) // shapes[each.layer][2], shapes[each.layer][1])
        for each in (pixel, reader)
    )
    return all(0 <= i + padding - j * stride < size for i, j in zip(own, other, strict=True)) and (
        all_channels or channel_of(pixel, architecture) == channel_of(reader, architecture)
    )
