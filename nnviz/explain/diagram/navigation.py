"""Where an arrow key takes the selection on the canvas."""

from nnviz.engine.architecture import Architecture
from nnviz.explain.parts import (
    InputStage,
    Neuron,
    Part,
    Softmax,
    Weight,
    WeightMatrix,
    WholeLayer,
    exists,
)


def beside(part: Part | None, right: int, architecture: Architecture, has_stage: bool) -> Part:
    """Along the heads, or from a neuron to an edge to the next neuron. `right` is 1 or −1."""
    match part:
        case None:
            return WholeLayer(1)
        case Neuron(layer, index) if right > 0:
            return Weight(layer + 1, index, 1) if layer < architecture.depth else part
        case Neuron(layer, index):
            return Weight(layer, 1, index) if layer and index else part
        case Weight(layer, source, target):
            return Neuron(layer, target) if right > 0 else Neuron(layer - 1, source)
        case WeightMatrix(layer):
            return WholeLayer(layer if right > 0 else layer - 1)
    heads: list[Part] = [InputStage()] * has_stage + [WholeLayer(0)]
    for b in range(1, architecture.depth + 1):
        heads += [WeightMatrix(b), WholeLayer(b)]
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
            return Neuron(layer, 1)
        case WeightMatrix(layer) if down > 0:
            return Weight(layer, 1, 1)
        case Neuron(layer, index):
            moved, head = Neuron(layer, index + down), WholeLayer(layer)
            return moved if exists(moved, architecture) else part if down > 0 else head
        case Weight(layer, 0, _) if down < 0:
            return WeightMatrix(layer)
        case Weight(layer, source, target):
            moved = Weight(layer, source + down, target)
            return moved if exists(moved, architecture) else part
    return part
