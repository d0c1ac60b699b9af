"""Dropout in NumPy, PyTorch and ONNX."""

from nnviz.document.translations.chain import Array
from nnviz.document.translations.node import Node
from nnviz.document.translations.translation import Code, Translation, Writer
from nnviz.engine.layers.dropout import Dropout
from nnviz.engine.network import Network


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    """Without a third input that asks for training, the node drops nothing."""
    rate = network.architecture.layers[b - 1].drop_rate
    return graph.apply("Dropout", a, graph.constant(f"rate_{b}", rate), name=f"z_{b}")


def _read(node: Node) -> Array:
    if rate := float(f"{node.given(1, node.settings.get('ratio', 0.5)):.6g}"):
        node.chain.append(Dropout(rate))
    return node.layout


DROPOUT = Translation(
    Dropout,
    numpy=Code("a  # Dropout acts only in training."),
    torch=Code("nn.Dropout({layer.rate})"),
    write=_write,
    readers={"Dropout": _read},
)
