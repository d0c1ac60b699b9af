"""Batch normalization in NumPy, PyTorch and ONNX."""

from dataclasses import replace

import numpy as np

from nnviz.document.translations.chain import Array
from nnviz.document.translations.node import Node
from nnviz.document.translations.translation import Code, Translation, Writer, by_shape
from nnviz.engine.layers.normalization import EPSILON, MOMENTUM, BatchNorm
from nnviz.engine.network import Network

_NORMALIZE = f"""def normalize(a, W, statistics):
    (shift, scale), (mean, variance) = W, statistics.astype(np.float64)
    return (a - mean) / np.sqrt(variance + {EPSILON}) * scale + shift"""

_WITH_STATISTICS = """def with_statistics(layer, W, statistics):
    (shift, scale), (mean, variance) = torch.tensor(W), torch.tensor(statistics)
    state = {"bias": shift, "weight": scale, "running_mean": mean, "running_var": variance}
    layer.double().load_state_dict(state)
    return layer"""


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    (shift, scale), (mean, variance) = network.weights[b - 1], network.statistics[b - 1]
    rows = {"scale": scale, "shift": shift, "mean": mean, "variance": variance}
    inputs = [graph.constant(f"{name}_{b}", row) for name, row in rows.items()]
    return graph.apply(
        "BatchNormalization", a, *inputs, name=f"z_{b}", epsilon=EPSILON, momentum=1 - MOMENTUM
    )


def _read(node: Node) -> Array:
    if node.chain.is_at_input and node.layout.ndim == 4 and node.layout.shape[1] in (1, 3):
        node.check_maps()  # It tells which values are a picture's channels.
        node = replace(node, layout=node.chain.maps_layout())
    along = (-1, *[1] * (node.layout.ndim - 2))
    given = (node.given(i).reshape(along) for i in range(1, 5))
    rows = [node.spread(each) for each in given]
    node.chain.normalization(np.array(rows), node.settings.get("epsilon", 1e-5))
    return node.layout


_MODULE = "with_statistics(nn.BatchNorm%s({channels}), W{b}, STATISTICS{b})"
BATCH_NORMALIZATION = Translation(
    BatchNorm,
    numpy=Code("normalize(a, W{b}, STATISTICS{b})", (_NORMALIZE,)),
    torch=by_shape(*(Code(_MODULE % axes, (_WITH_STATISTICS,)) for axes in ("1d", "2d"))),
    write=_write,
    readers={"BatchNormalization": _read},
)
