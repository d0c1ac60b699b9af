"""The one list of the kinds of layer."""

from importlib import import_module
from typing import Any, get_args

from nnviz.engine.layers.add import Add
from nnviz.engine.layers.attention import Attention
from nnviz.engine.layers.context import Context
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.dropout import Dropout
from nnviz.engine.layers.embedding import Embedding
from nnviz.engine.layers.kind import Kind
from nnviz.engine.layers.layer_norm import LayerNorm
from nnviz.engine.layers.normalization import BatchNorm
from nnviz.engine.layers.pooling import AvgPool, MaxPool
from nnviz.engine.layers.position import Position
from nnviz.engine.layers.recurrent import Recurrent
from nnviz.engine.layers.sample import Sample

AnyLayer = (
    Layer
    | Conv
    | MaxPool
    | AvgPool
    | Dropout
    | BatchNorm
    | LayerNorm
    | Add
    | Embedding
    | Position
    | Context
    | Recurrent
    | Attention
    | Sample
)
"""The union of the kinds, so that mypy finds whoever asks more of a layer than a `Kind` has."""

KINDS: dict[str, type[AnyLayer]] = {kind.name: kind for kind in get_args(AnyLayer)}


def counterparts(package: str) -> dict[type[Kind], Any]:
    """For each kind, what names it as its `kind` in a package higher up.

    It lies in a module with the same name as the kind's own, so it needs no second list.
    """
    found: dict[type[Kind], Any] = {}
    for kind in KINDS.values():
        module = import_module(kind.__module__.replace(__name__, package))
        (found[kind],) = (c for c in vars(module).values() if getattr(c, "kind", None) is kind)
    return found
