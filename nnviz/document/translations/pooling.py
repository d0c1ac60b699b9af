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
    settings, sides = node.settings, np.array(node.chain.shape[:2])
    kernel = np.array(settings["kernel_shape"])
    strides, pads = map(np.array, node.window(settings["kernel_shape"]))
    room = sides + pads[:2] + pads[2:] - kernel
    steps = -(-room // strides) if settings.get("ceil_mode") else room // strides
    steps -= steps * strides >= sides + pads[:2]  # No window starts in the padding.
    counts_padding = settings.get("count_include_pad") and (kernel > sides).any()
    if not steps.any() and (kernel - pads[:2] >= sides).all() and not counts_padding:
        _pool_whole(kind, node)
        return node.chain.flat_layout((node.chain.batch,))[..., None, None]
    are_tiles = ((strides == kernel) | (steps == 0)) & (steps + 1 == sides // kernel)
    if pads[:2].any() or kernel[0] != kernel[1] or not are_tiles.all():
        raise node.lacking("with windows that overlap, are padded or are not square")
    node.chain.append(kind(int(kernel[0])))
    return node.chain.maps_layout()


def _pool_whole(kind: type[MaxPool | AvgPool], node: Node) -> None:
    rows, columns, channels = node.chain.shape
    if rows == columns:
        node.chain.append(kind(rows))
    elif kind is AvgPool:
        node.spend(2 * node.chain.size * channels)
        means = np.tile(np.eye(channels) / (rows * columns), (rows * columns, 1))
        node.chain.dense(means, np.zeros(channels))
        node.chain.notes.append(f"Layer {len(node.chain.links)} takes the mean of each map.")
    else:
        raise node.lacking("over maps that are not square")


def _read_whole(kind: type[MaxPool | AvgPool], node: Node) -> Array:
    settings, shape = node.settings, node.chain.shape
    axes = tuple(map(int, node.given(1, settings.get("axes", (2, 3)))))
    node.spend(2 * node.layout.size)
    channels, keeps = node.layout % shape[-1], bool(settings.get("keepdims", 1))
    result: Array = channels.max(axes, keepdims=keeps)
    is_whole = result.size == node.chain.batch * shape[-1] and not np.ptp(channels, axes).any()
    if not isinstance(shape, Maps) or not is_whole:
        raise node.lacking("other than over whole maps")
    _pool_whole(kind, node)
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
