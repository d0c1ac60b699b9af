"""How the positions of a text meet in a layer: through a window, a chain or attention."""

import numpy as np

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.attention import Attention
from nnviz.engine.layers.context import Context
from nnviz.engine.layers.recurrent import Recurrent
from nnviz.explain.probe import Reading


def meets(architecture: Architecture, b: int) -> bool:
    """Whether lines from several positions lead into each vector of layer b."""
    return b > 0 and architecture.layers[b - 1].looks_back and not is_chain(architecture, b)


def is_chain(architecture: Architecture, b: int) -> bool:
    """Whether each vector of layer b leads into the next."""
    return b > 0 and isinstance(architecture.layers[b - 1], Recurrent)


def shares(architecture: Architecture, reading: Reading, b: int) -> Matrix:
    """Row t says how much position t takes from each position. Heads are averaged."""
    if isinstance(layer := architecture.layers[b - 1], Context):
        length = architecture.widths[0]
        return (np.tri(length) - np.tri(length, k=-layer.size)) / layer.size
    return np.asarray(reading.attention[b].mean(axis=0))


def legend(architecture: Architecture, b: int) -> str:
    match architecture.layers[b - 1]:
        case Attention(heads=heads):
            return "A thicker line is a larger weight" + (
                ", averaged over the heads" if heads > 1 else ""
            )
        case Recurrent():
            return "Each arrow hands the state on"
    return ""
