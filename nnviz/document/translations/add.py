"""A skip connection in NumPy, PyTorch and ONNX."""

from nnviz.document.translations.translation import Code, Translation, Writer
from nnviz.engine.layers.add import Add
from nnviz.engine.network import Network
from nnviz.errors import InputError


def _write(graph: Writer, network: Network, b: int, a: str) -> str:
    raise InputError("A skip connection can't be exported yet.")


ADD = Translation(Add, numpy=Code("a + skipped"), torch=Code("Add()"), write=_write, readers={})
