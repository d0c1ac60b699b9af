"""Which layers can still read what they are given, once the layers before them have changed."""

from collections.abc import Sequence

from nnviz.document.surgery.learned import Learned
from nnviz.document.surgery.roles import first_dense, origin
from nnviz.engine.architecture import Architecture


def in_order(
    learned: Sequence[Learned], old: Architecture, new: Architecture, order: Sequence[int]
) -> list[Learned]:
    """`order` has the old number of each new layer, or 0 for a new one without weights.

    A kernel fits a picture of any size, but only the channels that it was trained on. The first
    dense layer needs the size too.
    """
    layers, dense = [learned[b - 1] if b else Learned() for b in order], first_dense(new.layers)
    for b in (b for b in range(1, dense + 1) if new.layers[b - 1].mixes):
        was = first_dense(old.layers) if b == dense else order[b - 1]
        has_channels = (0, *order)[origin(new.layers, b - 1)] == origin(old.layers, was - 1)
        if not has_channels or (b == dense and new.widths[b - 1] != old.widths[was - 1]):
            layers[b - 1] = layers[b - 1].lost()
    return layers
