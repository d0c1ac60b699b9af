"""The dense layer in NumPy, PyTorch and ONNX."""

import numpy as np

from nnviz.document.translations.chain import Array
from nnviz.document.translations.node import Node
from nnviz.document.translations.translation import Code, Translation, Writer, by_shape
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.kind import Maps
from nnviz.engine.network import Network

LINEAR = """def linear(W):
    layer = nn.Linear(len(W) - 1, W.shape[1], dtype=torch.float64)
    layer.load_state_dict({"weight": torch.tensor(W[1:].T), "bias": torch.tensor(W[0])})
    return layer"""
LINEAR_STATE = {"weight": "W{b}[1:].T", "bias": "W{b}[0]"}


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    W = network.weights[b - 1]
    weights = W[1:]
    if isinstance(before := network.architecture.output_shapes[b - 1], Maps):
        a = graph.apply("Flatten", a)
        by_pixel = weights.reshape(*before, -1)
        weights = np.moveaxis(by_pixel, 2, 0).reshape(weights.shape)  # ONNX has channels first.
    product = graph.apply("MatMul", a, graph.constant(f"weights_{b}", weights))
    return graph.apply("Add", product, graph.constant(f"biases_{b}", W[0]), name=f"z_{b}")


def _read(node: Node) -> Array:
    settings, W = node.settings, node.given(1)
    W = settings.get("alpha", 1) * (W.T if settings.get("transB") else W)
    W = W[:, None] if W.ndim == 1 else W
    if settings.get("transA") or node.layout.shape[-1] != node.chain.size or W.ndim != 2:
        raise node.lacking("on a part of its values at a time")
    W = node.fitted(W, (node.chain.size, W.shape[1]), repeats=False)
    bias = settings.get("beta", 1) * node.fitted(node.given(2, 0), (1, W.shape[1]))
    node.chain.dense(W[np.argsort(node.chain.row(node.layout))], bias[0])
    return node.chain.flat_layout(node.layout.shape[:-1])


DENSE = Translation(
    Layer,
    numpy=Code("a @ W{b}[1:] + W{b}[0]"),
    torch=by_shape(
        Code("linear(W{b})", (LINEAR,)),
        for_text=Code("nn.Linear({channels}, {layer.width})", state=LINEAR_STATE),
    ),
    write=_write,
    readers={"Gemm": _read, "MatMul": _read},
)
