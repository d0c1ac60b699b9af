"""Pooling in NumPy, PyTorch and ONNX."""

from functools import partial

import numpy as np

from nnviz.document.translations.chain import Array
from nnviz.document.translations.node import Node
from nnviz.document.translations.translation import WINDOWS, Code, Translation, Writer
from nnviz.engine.layers.kind import Maps
from nnviz.engine.layers.pooling import AvgPool, MaxPool
from nnviz.engine.network import Network


def _write(operator: str, graph: Writer, network: Network, b: int, a: str) -> str:
    sides = [network.architecture.layers[b - 1].window.size] * 2
    return graph.apply(operator, a, name=f"z_{b}", kernel_shape=sides, strides=sides)


def _read(kind: type[MaxPool | AvgPool], node: Node) -> Array:
    node.check_maps()
    settings = node.settings
    stride, pads = node.window(settings["kernel_shape"])
    has_rest = settings.get("ceil_mode") and any(n % stride for n in node.chain.shape[:2])
    if any(pads) or has_rest or set(settings["kernel_shape"]) != {stride}:
        raise node.lacking("with windows that overlap, are padded or are not square")
    node.chain.append(kind(stride))
    return node.chain.maps_layout()


def _read_whole(kind: type[MaxPool | AvgPool], node: Node) -> Array:
    settings, shape = node.settings, node.chain.shape
    axes = tuple(map(int, node.given(1, settings.get("axes", (2, 3)))))
    node.spend(2 * node.layout.size)
    channels, keeps = node.layout % shape[-1], bool(settings.get("keepdims", 1))
    result: Array = channels.max(axes, keepdims=keeps)
    is_whole = result.size == node.chain.batch * shape[-1] and not np.ptp(channels, axes).any()
    if not isinstance(shape, Maps) or shape[0] != shape[1] or not is_whole:
        raise node.lacking("other than over square maps")
    node.chain.append(kind(shape[0]))
    return result


def _pooling(kind: type[MaxPool | AvgPool], operator: str, function: str) -> Translation:
    whole = dict.fromkeys(
        (f"Global{operator}", f"Reduce{function.title()}"), partial(_read_whole, kind)
    )
    windows = "windows(a, {layer.size}, stride={layer.size})"
    return Translation(
        kind,
        numpy=Code(f"{windows}.{function}(axis=(4, 5))", (WINDOWS,)),
        torch=Code(f"nn.{kind.__name__}2d({{layer.size}})"),
        write=partial(_write, operator),
        readers={operator: partial(_read, kind), **whole},
    )


MAX_POOLING = _pooling(MaxPool, "MaxPool", "max")
AVERAGE_POOLING = _pooling(AvgPool, "AveragePool", "mean")
