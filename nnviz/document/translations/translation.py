"""What the translation of every kind of layer has. None imports onnx, which is slow to load."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

from numpy.typing import ArrayLike

from nnviz.document.translations.chain import Array
from nnviz.document.translations.node import Node
from nnviz.engine.activations import Activation
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.kind import Kind, Maps, Positions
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
    state: Mapping[str, str] = {}
    """A PyTorch module on text is made without its weights. This is each parameter's part of W."""


Spelling = Code | Callable[[Architecture, int], Code]
"""The code of a kind, or what finds that of layer b."""


def by_shape(
    for_list: Code, for_maps: Code | None = None, for_text: Code | None = None
) -> Spelling:
    def chosen(architecture: Architecture, b: int) -> Code:
        others: dict[type, Code | None] = {Maps: for_maps, Positions: for_text}
        return others.get(type(architecture.output_shapes[b - 1])) or for_list

    return chosen


class Writer(Protocol):
    """An ONNX graph in the making. Tensors go by their names, and maps have channels first."""

    values: list[str]
    """a⁽⁰⁾ … a⁽ᵇ⁻¹⁾."""

    def apply(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str: ...

    def constant(self, name: str, values: ArrayLike) -> str: ...

    def integers(self, *values: int) -> str: ...

    def slice(self, values: str, axis: int, start: int, stop: int) -> str: ...

    def activated(self, h: Activation, z: str) -> str: ...

    def scan(
        self, step: Callable[[str, str], tuple[str, str]], state: str, sequence: str, name: str
    ) -> str:
        """At each position, `step` turns the state and a vector into a new state and a result."""


class Translation(NamedTuple):
    kind: type[Kind]
    numpy: Spelling
    """z⁽ᵇ⁾, from `a`. An a⁽ˢ⁾ that a skip reads is kept as `a0`, `a1` and so on."""
    torch: Spelling
    """The module."""
    write: Callable[[Writer, Network, int, str], str]
    """Adds the ONNX nodes from a⁽ᵇ⁻¹⁾ to z⁽ᵇ⁾."""
    readers: Mapping[str, Callable[[Node], Array]] = {}
    """By ONNX operator, what adds it to the chain and gives the layout of its result."""


def shows_activation(architecture: Architecture, b: int) -> bool:
    """A dense network spells out every h. Among other kinds, the identity would be clutter."""
    return architecture.layers[b - 1].activation != "identity" or architecture.is_dense
