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

WITH_FILTERS = """def with_filters(layer, W):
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
    """Uneven padding is more padding all around, with rows of zeros in the kernel."""
    node.check_maps()
    W = node.given(1)
    sides = node.settings.get("kernel_shape", W.shape[2:])
    (stride, across), pads = node.window(sides)
    if stride != across:
        raise node.lacking("with unequal strides")
    W = node.fitted(W, (len(W), node.chain.shape[2], *sides), repeats=False)
    kernels = W.transpose(2, 3, 1, 0)
    pads, node.chain.padding = (node.chain.padding + pads).tolist(), NO_PADDING
    whole_number(max(map(abs, pads)), "The padding", 0, MAX_PADDING)
    padding, size = _even(node, np.array(sides), stride, np.array(pads))
    before = padding - np.array(pads[:2])
    kernels = np.pad(kernels, [*zip(before, size - before - sides, strict=True), (0, 0), (0, 0)])
    bias = node.fitted(node.given(2, np.zeros(len(W))), (len(W),), repeats=False)
    node.chain.convolution(kernels, bias, stride, padding)
    if size > min(sides):
        said = (
            f"Layer {len(node.chain.links)} had uneven padding, so zeros were added to its kernels."
        )
        node.chain.notes.append(said)
    return node.chain.maps_layout()


def _even(node: Node, sides: Array, stride: int, pads: Array) -> tuple[int, int]:
    """The least even padding and square kernel that give the same maps."""
    picture = np.array(node.chain.shape[:2])
    steps = (picture + pads[:2] + pads[2:] - sides) // stride
    for padding in range(max(*pads[:2], 0), MAX_PADDING + 1):
        largest = picture + 2 * padding - steps * stride
        size = max(*(sides + padding - pads[:2]), *(largest - stride + 1))
        if size <= largest.min():
            return padding, int(size)
    raise node.lacking("with a kernel or a padding that is not square")


CONVOLUTION = Translation(
    Conv,
    numpy=Code(
        "convolve(a, W{b}, kernel={layer.kernel}, stride={layer.stride}, padding={layer.padding})",
        (_CONVOLVE, WINDOWS),
    ),
    torch=Code(
        "with_filters(nn.Conv2d({channels}, {layer.filters}, kernel_size={layer.kernel}, "
        "stride={layer.stride}, padding={layer.padding}), W{b})",
        (WITH_FILTERS,),
    ),
    write=_write,
    readers={"Conv": _read},
)
