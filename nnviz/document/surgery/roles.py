"""Which layer makes the channels that another passes on, and which one reads them."""

from collections.abc import Sequence

from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.dense import Layer


def origin(layers: Sequence[AnyLayer], b: int) -> int:
    """The layer that made the channels or neurons of layer b: that one, an earlier one, or 0."""
    return next((i for i in range(b, 0, -1) if layers[i - 1].mixes), 0)


def reader(layers: Sequence[AnyLayer], b: int) -> int:
    """The first layer after b that mixes. The output layer always does."""
    return next(i for i in range(b + 1, len(layers) + 1) if layers[i - 1].mixes)


def first_dense(layers: Sequence[AnyLayer]) -> int:
    return next(b for b, layer in enumerate(layers, 1) if isinstance(layer, Layer))
