"""What the canvas calls the layers of a network on text."""

from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.attention import Attention
from nnviz.engine.layers.context import Context
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.embedding import Embedding
from nnviz.engine.layers.layer_norm import LayerNorm
from nnviz.engine.layers.position import Position
from nnviz.engine.layers.recurrent import Recurrent
from nnviz.errors import counted

Wordings = tuple[str, ...]
"""From the fullest to the shortest."""


def headings(architecture: Architecture, b: int) -> tuple[Wordings, Wordings]:
    """The two lines of a head."""
    if not b:
        return ("text",), ("input",)
    layer, width = architecture.layers[b - 1], architecture.output_shapes[b][-1]
    numbers, h = counted(width, "number"), ACTIVATIONS[layer.activation].label
    neurons = counted(width, "neuron")
    match layer:
        case Embedding():
            return ("embedding",), (f"{numbers} a character", f"{numbers} each", numbers)
        case Position():
            return ("position",), ("is added", "added")
        case Context(size=size):
            return ("context",), (f"the last {counted(size, 'character')}", f"last {size}")
        case Recurrent():
            return ("recurrent",), (f"{neurons}, {h}", neurons)
        case Attention(heads=heads):
            return ("attention",), (counted(heads, "head"),)
        case LayerNorm():
            return ("layer",), ("norm",)
        case Layer() if b == architecture.depth:
            return (counted(width, "score"),), ("one for each character", "output")
        case Layer():
            count = (neurons, f"{width}") if architecture.is_skipped(b) else (neurons,)
            return count, ("linear" if layer.activation == "identity" else h,)
    if layer.span:
        return ("add",), ("the skip", "skip")
    return (layer.name,), (f"{layer.drop_rate:.0%}" if layer.drops else f"{width}",)
