"""A skip connection in NumPy, PyTorch and ONNX. `imported/skips.py` finds one in a graph."""

from nnviz.document.translations.convolution import WITH_FILTERS
from nnviz.document.translations.dense import LINEAR, LINEAR_STATE
from nnviz.document.translations.translation import Code, Translation, Writer
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.add import Add, Shortcut
from nnviz.engine.layers.kind import Maps, Positions
from nnviz.engine.network import Network

_ADD = """class Add(nn.Module):
    def __init__(self, *shortcut):
        super().__init__()
        self.shortcut = nn.Sequential(*shortcut)  # What fits the skipped values to the shape of a.

    def forward(self, a, skipped):
        return a + self.shortcut(skipped)"""

_BY_PIXEL = """class ByPixel(nn.Module):
    def forward(self, a):  # Maps as one list: by row, column and channel.
        return a.permute(0, 2, 3, 1).flatten(1)"""


def _flattens(architecture: Architecture, shortcut: Shortcut) -> bool:
    return architecture.output_shapes[shortcut.source] != shortcut.reads


def _numpy(architecture: Architecture, b: int) -> Code:
    shortcut = architecture.shortcuts[b]
    skipped = f"a{shortcut.source}"
    if _flattens(architecture, shortcut):
        skipped += ".reshape(len(a), -1)"
    if shortcut.stride > 1:
        skipped += f"[:, ::{shortcut.stride}, ::{shortcut.stride}]"
    return Code(f"a + {skipped}" + (" @ W{b}[1:] + W{b}[0]" if shortcut.projects else ""))


def _torch(architecture: Architecture, b: int) -> Code:
    shortcut, steps = architecture.shortcuts[b], []
    if shortcut.projects and isinstance(shortcut.reads, Positions):
        state = {f"shortcut.0.{name}": part for name, part in LINEAR_STATE.items()}
        return Code(f"Add(nn.Linear({shortcut.reads[-1]}, {shortcut.gives[-1]}))", (_ADD,), state)
    if _flattens(architecture, shortcut):
        steps.append(Code("ByPixel()", (_BY_PIXEL,)))
    if shortcut.projects and isinstance(shortcut.reads, Maps):
        sizes = f"{shortcut.reads[-1]}, {shortcut.gives[-1]}"
        module = f"nn.Conv2d({sizes}, kernel_size=1, stride={shortcut.stride})"
        steps.append(Code(f"with_filters({module}, W{b})", (WITH_FILTERS,)))
    elif shortcut.projects:
        steps.append(Code(f"linear(W{b})", (LINEAR,)))
    functions = (function for step in steps for function in step.functions)
    return Code(f"Add({', '.join(step.expression for step in steps)})", (_ADD, *functions))


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    shortcut, W = network.architecture.shortcuts[b], network.weights[b - 1]
    skipped = graph.values[shortcut.source]
    if _flattens(network.architecture, shortcut):
        skipped = graph.apply("Flatten", graph.apply("Transpose", skipped, perm=[0, 2, 3, 1]))
    if shortcut.projects:
        are_maps = isinstance(shortcut.reads, Maps)
        weights = graph.constant(f"weights_{b}", W[1:].T[..., None, None] if are_maps else W[1:])
        biases, strides = graph.constant(f"biases_{b}", W[0]), [shortcut.stride] * 2
        if are_maps:
            skipped = graph.apply(
                "Conv", skipped, weights, biases, kernel_shape=[1, 1], strides=strides
            )
        else:
            skipped = graph.apply("Add", graph.apply("MatMul", skipped, weights), biases)
    return graph.apply("Add", a, skipped, name=f"z_{b}")


ADD = Translation(Add, numpy=_numpy, torch=_torch, write=_write)
