"""The parts of a network that one can point at. Every view names them in this way."""

from dataclasses import dataclass

from nnviz.engine.architecture import Architecture


@dataclass(frozen=True)
class Neuron:
    layer: int
    index: int
    """From 1; 0 is the constant a₀."""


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


@dataclass(frozen=True)
class WeightMatrix:
    layer: int


@dataclass(frozen=True)
class WholeLayer:
    layer: int


@dataclass(frozen=True)
class Softmax:
    pass


@dataclass(frozen=True)
class InputStage:
    """What is done to the user's inputs before they become a⁽⁰⁾."""


Part = Neuron | Weight | WeightMatrix | WholeLayer | Softmax | InputStage


def exists(part: Part, architecture: Architecture) -> bool:
    widths, depth = architecture.widths, architecture.depth
    match part:
        case Neuron(layer, index):
            return layer <= depth and int(layer == depth) <= index <= widths[layer]
        case Weight(layer, source, target):
            return layer <= depth and source <= widths[layer - 1] and target <= widths[layer]
        case WeightMatrix(layer) | WholeLayer(layer):
            return layer <= depth
        case Softmax():
            return architecture.softmax
    return True


def lit_weights(part: Part | None, architecture: Architecture) -> tuple[int, range, range] | None:
    """The layer, the sources and the targets of the weights that light up with a part."""
    widths = architecture.widths
    match part:
        case Weight(layer, source, target):
            return layer, range(source, source + 1), range(target, target + 1)
        case Neuron(layer, index) if layer == 0 or index == 0:
            return layer + 1, range(index, index + 1), range(1, widths[layer + 1] + 1)
        case Neuron(layer, index):
            return layer, range(widths[layer - 1] + 1), range(index, index + 1)
        case WeightMatrix(layer):
            return layer, range(widths[layer - 1] + 1), range(1, widths[layer] + 1)
    return None
