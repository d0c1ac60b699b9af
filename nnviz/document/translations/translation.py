"""What the translation of every kind of layer has. None imports onnx, which is slow to load."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

from numpy.typing import ArrayLike

from nnviz.document.translations.chain import Array
from nnviz.document.translations.node import Node
from nnviz.engine.layers.kind import Kind
from nnviz.engine.network import Network

WINDOWS = """def windows(a, size, stride):
    # The axes are picture, row, column and channel, and then the window's own row and column.
    views = np.lib.stride_tricks.sliding_window_view(a, (size, size), axis=(1, 2))
    return views[:, ::stride, ::stride]"""


class Code(NamedTuple):
    expression: str
    """Its `b`, the `layer`, and the `channels` that it reads are filled in."""
    functions: tuple[str, ...] = ()
    """What the expression calls."""


class Writer(Protocol):
    """An ONNX graph in the making. Tensors go by their names, and maps have channels first."""

    def apply(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str: ...

    def constant(self, name: str, values: ArrayLike) -> str: ...


class Translation(NamedTuple):
    kind: type[Kind]
    numpy: Code
    """z⁽ᵇ⁾, from `a`."""
    torch: Code
    """The module."""
    write: Callable[[Writer, Network, int, str], str]
    """Adds the ONNX nodes from a⁽ᵇ⁻¹⁾ to z⁽ᵇ⁾."""
    readers: Mapping[str, Callable[[Node], Array]]
    """By ONNX operator, what adds it to the chain and gives the layout of its result."""
    torch_for_maps: Code | None = None
