"""Pooling in NumPy, PyTorch and ONNX."""

from functools import partial
from typing import Any

import numpy as np

from nnviz.document.translations.chain import Array
from nnviz.document.translations.node import Node
from nnviz.document.translations.translation import WINDOWS, Code, Translation, Writer
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.kind import Maps
from nnviz.engine.layers.pooling import AvgPool, MaxPool
from nnviz.engine.network import Network

_PADDED = """def padded(a, padding, value):
    around = [(0, 0), (padding, padding), (padding, padding), (0, 0)]
    return np.pad(a, around, constant_values=value)"""


def _numpy(function: str, architecture: Architecture, b: int) -> Code:
    size, stride, padding, _ = architecture.layers[b - 1].window
    a = f"padded(a, {padding}, {'-np.inf' if function == 'max' else 0})" if padding else "a"
    functions = (WINDOWS, _PADDED) if padding else (WINDOWS,)
    return Code(f"windows({a}, {size}, stride={stride}).{function}(axis=(4, 5))", functions)


def _torch(name: str, architecture: Architecture, b: int) -> Code:
    size, stride, padding, _ = architecture.layers[b - 1].window
    more = f", stride={stride}, padding={padding}" if padding or stride != size else ""
    return Code(f"nn.{name}2d({size}{more})")


def _write(operator: str, graph: Writer, network: Network, b: int, a: str) -> str:
    size, stride, padding, _ = network.architecture.layers[b - 1].window
    settings: dict[str, Any] = {"kernel_shape": [size] * 2, "strides": [stride] * 2}
    if padding:
        settings["pads"] = [padding] * 4
        settings |= {"count_include_pad": 1} if operator == "AveragePool" else {}
    return graph.apply(operator, a, name=f"z_{b}", **settings)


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
    size, padding = int(kernel[0]), int(pads[0])
    stride = int(strides[steps.argmax()]) if steps.any() or padding else size
    is_even = (kernel == size).all() and pads[1] == padding and 2 * padding <= size
    fits = ((strides == stride) | (steps == 0)) & (steps == (sides + 2 * padding - size) // stride)
    beyond = steps * stride + size - padding - sides  # How far the last window reaches out.
    if not (is_even and fits.all()) or (kind is AvgPool and (beyond > pads[2:]).any()):
        raise node.lacking("with windows that are not square, or with uneven padding")
    if kind is AvgPool and padding and not settings.get("count_include_pad"):
        raise node.lacking("with a mean that leaves out the padding")
    node.chain.append(kind(size, stride, padding))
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
    return Translation(
        kind,
        numpy=partial(_numpy, function),
        torch=partial(_torch, kind.__name__),
        write=partial(_write, operator),
        readers={operator: partial(_read, kind), **whole},
    )


MAX_POOLING = _pooling(MaxPool, "MaxPool", "max")
AVERAGE_POOLING = _pooling(AvgPool, "AveragePool", "mean")
