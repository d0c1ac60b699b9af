"""New layers in a network for text: where they go, and weights that leave its function as it is."""

from typing import cast

import numpy as np

from nnviz.document.linear_maps import passage
from nnviz.document.project import Project
from nnviz.document.surgery.channels import followed, slots
from nnviz.document.surgery.learned import Learned, architecture_with, first
from nnviz.document.surgery.samples import by_row, sample
from nnviz.document.surgery.skips import silent
from nnviz.document.surgery.spans import inserted, is_chained
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.add import Add
from nnviz.engine.layers.attention import Attention
from nnviz.engine.layers.context import Context
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.kind import Gap
from nnviz.engine.layers.position import Position
from nnviz.engine.layers.recurrent import Recurrent
from nnviz.errors import InputError


def usual_text_position(architecture: Architecture, kind: type[AnyLayer]) -> int:
    """Attention and a context go behind the embedding and the blocks. Most others go last."""
    if kind is Position:
        return 2
    if kind not in (Attention, Context):
        return architecture.depth
    layers = enumerate(architecture.layers, 1)
    return 1 + max(
        b for b, each in layers if each.embeds or each.span or isinstance(each, Position)
    )


def check_behind_embedding(architecture: Architecture, *numbers: int) -> None:
    if architecture.reads_sequences and 1 in numbers:
        raise InputError("The embedding stays first, because only it can read the characters.")


def with_text_layer(project: Project, b: int, kind: type[AnyLayer], gap: Gap) -> Architecture:
    """A layer that can't pass on what it reads comes with a skip, which does that for it."""
    old, width = project.architecture, gap.before[-1]
    if kind.embeds:
        raise InputError(
            "This network already has an embedding. Click layer 1 to change its width."
        )
    check_behind_embedding(old, b)

    def having(*layers: AnyLayer) -> Architecture:
        # A normalization belongs under the skip that starts here, as in a Transformer block.
        return architecture_with(project, inserted(old.layers, b, layers, not kind.normalizes))

    if kind in (Layer, Recurrent) and not _is_read_at_once(having(Layer(width, "identity")), b):
        return (
            having(Layer(width, "identity")) if kind is Layer else having(Recurrent(width), Add(1))
        )
    if kind is Add:
        if b == 2:
            raise InputError(
                "A skip connection needs a layer to jump over. Add one after the embedding."
            )
        return having(Add(b - 1 - old.last_cut(b - 2) if not old.is_skipped(b - 1) else 1))
    if kind is Layer:
        return having(Layer(width, gap.activation))
    if kind is Recurrent:
        return having(Recurrent(max(width, 64)))
    if kind is Context and not is_chained(having(Context(1)), b):
        raise InputError(
            "A Context layer makes the vectors wider, so it must come after the last skip "
            "connection."
        )
    layer = cast(AnyLayer, next(kind.suited_to(gap)))
    return having(layer, Add(1)) if kind is Attention else having(layer)


def _is_read_at_once(architecture: Architecture, b: int) -> bool:
    between = architecture.layers[b : architecture.reader(b) - 1]
    return is_chained(architecture, b) and all(layer.drops for layer in between)


def text_start(
    learned: list[Learned], project: Project, new: Architecture, b: int
) -> list[Learned]:
    """With weights for the new layer b, and for its skip if it brings one."""
    layer, width = new.layers[b - 1], new.output_shapes[b - 1][-1]
    count = new.depth - project.architecture.depth
    learned[b - 1 : b - 1] = [silent(project, new, b + i) for i in range(count)]
    if isinstance(layer, Context):
        return followed(project, learned, new, {b: (slots(layer.size, 1, width), width)})
    if not layer.mixes or count > 1:
        return learned
    values = by_row(project, sample(project, b - 1)[1][-1], new.output_shapes[b - 1])
    into, out_of = passage(values, new.activations[b - 1])
    if layer.activation == "identity":
        learned[b - 1].W[1:] = np.eye(width)
        return learned
    state = np.zeros((width if layer.looks_back else 0, width), values.dtype)
    learned[b - 1] = Learned(np.vstack([into.matrix(), state]))
    W = learned[new.reader(b) - 1].W
    learned[new.reader(b) - 1] = Learned(np.vstack([out_of.before(W[: 1 + width]), W[1 + width :]]))
    return followed(project, learned, new, {b: (first(layer.units, of=width), width)})
