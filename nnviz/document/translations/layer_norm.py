"""Layer normalization in NumPy, PyTorch and ONNX."""

import numpy as np

from nnviz.document.translations.chain import Array
from nnviz.document.translations.node import Node
from nnviz.document.translations.translation import Code, Translation, Writer, by_shape
from nnviz.engine.layers.kind import Flat, Maps
from nnviz.engine.layers.layer_norm import LayerNorm
from nnviz.engine.layers.normalization import EPSILON
from nnviz.engine.network import Network

_LAYER_NORM = f"""def layer_norm(a, W):
    mean, variance = a.mean(axis=-1, keepdims=True), a.var(axis=-1, keepdims=True)
    return (a - mean) / np.sqrt(variance + {EPSILON}) * W[1] + W[0]"""

_WITH_SCALES = """def with_scales(layer, W):
    layer.double().load_state_dict({"bias": torch.tensor(W[0]), "weight": torch.tensor(W[1])})
    return layer"""

_OVER_CHANNELS = """class ChannelNorm(nn.LayerNorm):
    def forward(self, a):  # It normalizes the channels of each pixel.
        return super().forward(a.movedim(1, -1)).movedim(-1, 1)"""


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    shift, scale = network.weights[b - 1]
    has_maps = isinstance(network.architecture.output_shapes[b], Maps)
    a = graph.apply("Transpose", a, perm=[0, 2, 3, 1]) if has_maps else a
    inputs = a, graph.constant(f"scale_{b}", scale), graph.constant(f"shift_{b}", shift)
    z = graph.apply("LayerNormalization", *inputs, name=f"z_{b}", epsilon=EPSILON)
    return graph.apply("Transpose", z, perm=[0, 3, 1, 2]) if has_maps else z


def _read(node: Node) -> Array:
    chain, epsilon = node.chain, node.settings.get("epsilon", EPSILON)
    count = np.prod(node.layout.shape[node.settings.get("axis", -1) :])
    if not epsilon > 0 or count > chain.size:
        raise node.lacking("without an epsilon, or over several points")
    chain.judge_input()
    if not np.isclose(epsilon, EPSILON, atol=0):  # Scaling the values does the same to ε.
        chain.scale(np.full(chain.size, np.sqrt(EPSILON / epsilon)), np.zeros(chain.size))
    chain.settle()
    if count == chain.size and not chain.links:  # As the first layer, it takes a picture as a list.
        chain.shape = Flat((chain.size,))
    pixels = chain.row(node.layout).reshape(-1, count) // chain.shape[-1]
    W = chain.by_channel(node.spread(node.given(2, 0)), node.spread(node.given(1)))
    if count != chain.shape[-1] or np.ptp(pixels, axis=1).any() or not W:
        raise node.lacking("other than over a list, or over the channels of each pixel")
    chain.append(LayerNorm(), np.array(W))
    return node.layout


LAYER_NORMALIZATION = Translation(
    LayerNorm,
    numpy=Code("layer_norm(a, W{b})", (_LAYER_NORM,)),
    torch=by_shape(
        Code("with_scales(nn.LayerNorm({channels}), W{b})", (_WITH_SCALES,)),
        Code("with_scales(ChannelNorm({channels}), W{b})", (_WITH_SCALES, _OVER_CHANNELS)),
        Code("nn.LayerNorm({channels})", state={"weight": "W{b}[1]", "bias": "W{b}[0]"}),
    ),
    write=_write,
    readers={"LayerNormalization": _read},
)
