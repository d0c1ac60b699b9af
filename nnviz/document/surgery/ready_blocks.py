"""Several layers that are inserted as one, and that leave the network's function as it is."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from nnviz.document.layer_text import TRANSFORMER, transformer_block
from nnviz.document.project import Project
from nnviz.document.surgery.learned import Learned, architecture_with, fresh, order_with, rebuilt
from nnviz.document.surgery.new_layers import usual_activation
from nnviz.document.surgery.skips import silent
from nnviz.document.surgery.spans import inserted
from nnviz.document.surgery.text_layers import check_behind_embedding, usual_text_position
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.add import Add
from nnviz.engine.layers.attention import Attention
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.layers.dense import WIDEST_COPY, Layer
from nnviz.engine.layers.kind import Maps, Positions, Shape
from nnviz.errors import InputError, look_up


class ReadyBlock(NamedTuple):
    label: str
    layers: Callable[[Shape, str], list[AnyLayer]]
    """From the shape that it reads and gives, and the activation of the layers around it.

    A skip jumps over each of them, and the layer before each `Add` can be `silent`.
    """
    needs_sequence: bool = False


def _residual(shape: Shape, activation: str) -> list[AnyLayer]:
    width = shape[-1]
    inner = min(max(width, 8), WIDEST_COPY)
    if isinstance(shape, Maps):
        return [
            Conv(inner, 3, activation, padding=1),
            Conv(width, 3, "identity", padding=1),
            Add(2),
        ]
    return [Layer(inner, activation), Layer(width, "identity"), Add(2)]


def _transformer(shape: Shape, activation: str) -> list[AnyLayer]:
    if not isinstance(shape, Positions):
        raise InputError("A Transformer block is for text, such as the Names data.")
    return transformer_block(shape[-1], next(n for n in (4, 3, 2, 1) if shape[-1] % n == 0))


READY_BLOCKS = {
    "residual": ReadyBlock("Residual block", _residual),
    TRANSFORMER: ReadyBlock("Transformer block", _transformer, needs_sequence=True),
}


def block_position(architecture: Architecture, after: int | None = None) -> int:
    """Behind that layer and any block that it is in, or else before the output."""
    if architecture.reads_sequences and not after:
        return usual_text_position(architecture, Attention)
    if after is None:
        return architecture.depth
    ends = [b for s, b in architecture.skips if s < after <= b]
    return min(max(ends, default=after) + 1, architecture.depth)


def insert_block(project: Project, position: int, name: str = "residual") -> Project:
    """Its first layer gets this number. What its skips jump over starts by adding nothing."""
    new = with_new_block(project, position, name)
    numbers = range(position, position + new.depth - project.architecture.depth)

    def carry(learned: list[Learned]) -> Sequence[Learned]:
        ends = [b - 1 for b in numbers if b in new.shortcuts]
        own = [silent(project, new, b) if b in ends else fresh(project, new, b) for b in numbers]
        return [*learned[: position - 1], *own, *learned[position - 1 :]]

    return rebuilt(project, new, carry, order_with(project, new, position))


def with_new_block(project: Project, position: int, name: str) -> Architecture:
    """It takes no time, and raises the reason if that block can't stand there."""
    old, block = project.architecture, look_up(READY_BLOCKS, name, "block")
    check_behind_embedding(old, position)
    activation = usual_activation(old.layers, position)
    layers = block.layers(old.output_shapes[position - 1], activation)
    return architecture_with(project, inserted(old.layers, position, layers, before_skips=True))
