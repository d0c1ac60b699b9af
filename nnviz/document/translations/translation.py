"""What the translation of every kind of layer has. None imports onnx, which is slow to load."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

from numpy.typing import ArrayLike

from nnviz.document.translations.chain import Array
from nnviz.document.translations.node import Node
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.kind import Kind, Maps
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


Spelling = Code | Callable[[Architecture, int], Code]
"""The code of a kind, or what finds that of layer b."""


def by_shape(for_list: Code, for_maps: Code) -> Spelling:
    def chosen(architecture: Architecture, b: int) -> Code:
        return for_maps if isinstance(architecture.output_shapes[b - 1], Maps) else for_list

    return chosen


class Writer(Protocol):
    """An ONNX graph in the making. Tensors go by their names, and maps have channels first."""

    values: list[str]
    """a⁽⁰⁾ … a⁽ᵇ⁻¹⁾."""

    def apply(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str: ...

    def constant(self, name: str, values: ArrayLike) -> str: ...


class Translation(NamedTuple):
    kind: type[Kind]
    numpy: Spelling
    """z⁽ᵇ⁾, from `a`. An a⁽ˢ⁾ that a skip reads is kept as `a0`, `a1` and so on."""
    torch: Spelling
    """The module."""
    write: Callable[[Writer, Network, int, str], str]
    """Adds the ONNX nodes from a⁽ᵇ⁻¹⁾ to z⁽ᵇ⁾."""
    readers: Mapping[str, Callable[[Node], Array]]
    """By ONNX operator, what adds it to the chain and gives the layout of its result."""
