"""The position layer in NumPy, PyTorch and ONNX."""

from nnviz.document.translations.translation import Code, Translation, Writer
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.position import Position
from nnviz.engine.network import Network

_POSITION = '''class Position(nn.Module):
    """Adds a learned vector to each position, so that later layers can tell the order."""

    def __init__(self, length, width):
        super().__init__()
        self.vectors = nn.Parameter(torch.zeros(length, width))

    def forward(self, a):
        return a + self.vectors[: a.shape[1]]'''


def _torch(architecture: Architecture, b: int) -> Code:
    length, width = architecture.shapes[b - 1]
    return Code(f"Position({length}, {width})", (_POSITION,), {"vectors": "W{b}"})


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    vectors = graph.constant(f"weights_{b}", network.weights[b - 1])
    positions = graph.apply("Shape", a, start=1, end=2)
    used = graph.apply("Slice", vectors, graph.integers(0), positions)
    return graph.apply("Add", a, used, name=f"z_{b}")


POSITION = Translation(
    Position,
    numpy=Code("a + W{b}[: a.shape[1]]  # Row t is the vector of position t."),
    torch=_torch,
    write=_write,
)
