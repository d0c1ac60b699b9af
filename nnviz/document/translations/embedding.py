"""The embedding in NumPy, PyTorch and ONNX."""

from nnviz.document.translations.translation import Code, Translation, Writer
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.embedding import Embedding
from nnviz.engine.network import Network


def _torch(architecture: Architecture, b: int) -> Code:
    tokens, width = architecture.shapes[b - 1]
    return Code(f"nn.Embedding({tokens}, {width})", state={"weight": "W{b}"})


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    table = graph.constant(f"weights_{b}", network.weights[b - 1])
    return graph.apply("Gather", table, a, name=f"z_{b}")


EMBEDDING = Translation(
    Embedding,
    numpy=Code("W{b}[a]  # Row t is the vector of token t."),
    torch=_torch,
    write=_write,
)
