"""The convolutional layer in NumPy, PyTorch and ONNX."""

import numpy as np

from nnviz.document.translations.chain import NO_PADDING, Array
from nnviz.document.translations.node import Node
from nnviz.document.translations.translation import WINDOWS, Code, Translation, Writer
from nnviz.engine.layers.convolution import MAX_PADDING, Conv
from nnviz.engine.network import Network
from nnviz.errors import whole_number

_CONVOLVE = """def convolve(a, W, kernel, stride, padding):
    # Column j of W is filter j: its bias, then its kernel by row, column and channel.
    a = np.pad(a, [(0, 0), (padding, padding), (padding, padding), (0, 0)])
    kernels = W[1:].reshape(kernel, kernel, a.shape[3], -1)
    return np.tensordot(windows(a, kernel, stride), kernels, ([4, 5, 3], [0, 1, 2])) + W[0]"""

_WITH_FILTERS = """def with_filters(layer, W):
    # Column j of W is filter j: its bias, then its kernel by row, column and channel.
    kernels = torch.tensor(W[1:]).reshape(*layer.kernel_size, layer.in_channels, -1)
    state = {"weight": kernels.permute(3, 2, 0, 1), "bias": torch.tensor(W[0])}
    layer.double().load_state_dict(state)
    return layer"""


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    W, (k, stride, padding, _) = network.weights[b - 1], network.architecture.layers[b - 1].window
    kernels = W[1:].reshape(k, k, -1, W.shape[1]).transpose(3, 2, 0, 1)
    inputs = a, graph.constant(f"kernels_{b}", kernels), graph.constant(f"biases_{b}", W[0])
    window = {"kernel_shape": [k, k], "strides": [stride] * 2, "pads": [padding] * 4}
    return graph.apply("Conv", *inputs, name=f"z_{b}", **window)


def _read(node: Node) -> Array:
    """Padding on one side only is padding on both, with a row of zeros in the kernel."""
    node.check_maps()
    W = node.given(1)
    sides = node.settings.get("kernel_shape", W.shape[2:])
    stride, pads = node.window(sides)
    W = node.fitted(W, (len(W), node.chain.shape[2], *sides), repeats=False)
    kernels = W.transpose(2, 3, 1, 0)
    pads, node.chain.padding = (node.chain.padding + pads).tolist(), NO_PADDING
    whole_number(max(map(abs, pads)), "The padding", 0, MAX_PADDING)
    top, left, bottom, right = max(pads) - np.array(pads)
    kernels = np.pad(kernels, [(top, bottom), (left, right), (0, 0), (0, 0)])
    if kernels.shape[0] != kernels.shape[1]:
        raise node.lacking("with a kernel that is not square")
    bias = node.fitted(node.given(2, np.zeros(len(W))), (len(W),), repeats=False)
    node.chain.convolution(kernels, bias, stride, max(pads))
    if top or left or bottom or right:
        said = f"Layer {len(node.chain.links)} padded unevenly, so its kernels gain zeros."
        node.chain.notes.append(said)
    return node.chain.maps_layout()


CONVOLUTION = Translation(
    Conv,
    numpy=Code(
        "convolve(a, W{b}, kernel={layer.kernel}, stride={layer.stride}, padding={layer.padding})",
        (_CONVOLVE, WINDOWS),
    ),
    torch=Code(
        "with_filters(nn.Conv2d({channels}, {layer.filters}, kernel_size={layer.kernel}, "
        "stride={layer.stride}, padding={layer.padding}), W{b})",
        (_WITH_FILTERS,),
    ),
    write=_write,
    readers={"Conv": _read},
)
