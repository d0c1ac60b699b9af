"""The Sample layer in NumPy, PyTorch and ONNX. Outside training it gives μ."""

from nnviz.document.translations import dense
from nnviz.document.translations.translation import Code, Translation, Writer
from nnviz.engine.layers.sample import Sample
from nnviz.engine.network import Network


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    both = dense.DENSE.write(graph, network, b, a)
    return graph.slice(both, 1, 0, network.architecture.widths[b])


SAMPLE = Translation(
    Sample,
    numpy=Code("(a @ W{b}[1:] + W{b}[0])[:, :{layer.width}]"),
    torch=Code("linear(W{b}[:, :{layer.width}])", (dense.LINEAR,)),
    write=_write,
)
