"""One trait of the hidden layers, changed in all of them at once."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from nnviz.document.surgery.spans import inserted, remaining, reordered, skips_of
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.attention import Attention
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.dropout import Dropout
from nnviz.engine.layers.kind import MAX_LAYERS
from nnviz.engine.layers.recurrent import Recurrent
from nnviz.errors import InputError, whole_number

Layers = Sequence[AnyLayer]


def with_width(hidden: Layers, width: int, only: int | None = None) -> list[AnyLayer]:
    """Of layer `only`, or else of the dense layers, or without any of the others that mix.

    A transformer's width is that of its embedding, and its dense layers grow in proportion.
    """
    if only is None and (old := transformer_width(hidden)):
        width = whole_number(width, "The width", 1)
        return [e.with_units(max(e.units * width // old, 1)) if e.mixes else e for e in hidden]
    places = _dense(hidden) or [i for i, layer in enumerate(hidden) if layer.mixes]
    if only is not None:
        places = [i for i, layer in enumerate(hidden) if layer.mixes and i + 1 == only]
    if not places:
        which = "" if only is None else f" {only}"
        raise InputError(f"There is no hidden layer{which} whose width could be varied.")
    return [layer.with_units(width) if i in places else layer for i, layer in enumerate(hidden)]


def transformer_width(hidden: Layers) -> int:
    """0 for any other network."""
    return hidden[0].units if _attending(hidden) and hidden[0].embeds else 0


def with_depth(hidden: Layers, depth: int) -> list[AnyLayer]:
    """So many dense layers: the first ones, and then the last again, each with what acts on it.

    Layers under a skip are repeated together, and lose the skip if they are cut short.
    A transformer gets so many blocks.
    """
    depth = whole_number(depth, "The depth", 0, MAX_LAYERS - 1)
    if starts := [_start(hidden, i) for i in _attending(hidden)]:
        end = max(b for b, e in enumerate(hidden, 1) if e.span or isinstance(e, Attention))
        blocks = [hidden[i:j] for i, j in pairwise([*starts, end])]
        chosen = (layer for block in (blocks + blocks[-1:] * depth)[:depth] for layer in block)
        return [*hidden[: starts[0]], *chosen, *hidden[end:]]
    if not _dense(hidden):
        hidden = [*hidden, Layer(8, "relu")]
    layers = [*hidden, *[*hidden[_start(hidden, _dense(hidden)[-1]) :]] * (depth + 1)]
    kept, cut = _dense(layers)[:depth], _dense(layers)[depth]
    start = _start(layers, cut)
    return layers[: cut if kept and kept[-1] >= start else start]


def _start(layers: Layers, i: int) -> int:
    """The index of the first layer under the outermost skip over this one, or else its own."""
    return min((s for s, b in skips_of(layers) if s <= i < b), default=i)


def with_activation(hidden: Layers, name: str) -> list[AnyLayer]:
    """Layers that are linear among others that aren't, such as an autoencoder's code, stay so."""
    bent = [layer.activation != "identity" for layer in hidden]
    chosen = bent if any(bent) else [layer.mixes and not layer.embeds for layer in hidden]
    return [
        layer.changed(activation=name) if is_chosen else layer
        for layer, is_chosen in zip(hidden, chosen, strict=True)
    ]


def with_dropout(hidden: Layers, rate: float) -> list[AnyLayer]:
    """Without any so far, it comes before each dense layer but the first, or before the output.

    In a transformer it comes before each sum.
    """
    if any(layer.drops for layer in hidden):
        if rate:
            return [Dropout(rate) if old.drops else old for old in hidden]
        gone = [b for b, layer in enumerate(hidden, 1) if layer.drops]
        return reordered(hidden, remaining(hidden, gone))
    layers, places = list(hidden), [*_dense(hidden)[1:], len(hidden)]
    if _attending(hidden):
        places = [i for i, layer in enumerate(hidden) if layer.span] or places
    for i in reversed(places if rate else []):
        layers = inserted(layers, i + 1, [Dropout(rate)])
    return layers


RESHAPING: dict[str, Callable[[Layers, Any], list[AnyLayer]]] = {
    "depth": with_depth,
    "width": with_width,
    "activation": with_activation,
    "dropout": with_dropout,
}
"""In the order in which they apply."""


def _dense(hidden: Layers) -> list[int]:
    """A recurrent layer is a dense one that also reads its own last state."""
    return [i for i, layer in enumerate(hidden) if isinstance(layer, Layer | Recurrent)]


def _attending(hidden: Layers) -> list[int]:
    return [i for i, layer in enumerate(hidden) if isinstance(layer, Attention)]
