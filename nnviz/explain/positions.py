"""Where a neuron stands in a sequence, which has a vector for each position."""

from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.kind import Positions
from nnviz.explain.parts import Neuron


def has_positions(architecture: Architecture, b: int) -> bool:
    return isinstance(architecture.output_shapes[b], Positions)


def spot_of(architecture: Architecture, neuron: Neuron) -> tuple[int, int]:
    """Its position, and its place in the vector there, both from 0. A list is one position."""
    return divmod(neuron.index - 1, vector_width(architecture, neuron.layer))


def neuron_of(architecture: Architecture, b: int, t: int, c: int) -> Neuron:
    """The reverse of `spot_of`."""
    return Neuron(b, 1 + t * vector_width(architecture, b) + c)


def vector_width(architecture: Architecture, b: int) -> int:
    """How many values layer b has at one position. A token is one."""
    length = architecture.output_shapes[0][0] if architecture.reads_sequences else 1
    return architecture.widths[b] // length
