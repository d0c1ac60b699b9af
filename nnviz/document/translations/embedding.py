"""The embedding layer in NumPy, PyTorch and ONNX."""

from typing import NoReturn

from nnviz.document.translations.translation import Translation
from nnviz.engine.layers.embedding import Embedding
from nnviz.errors import InputError


def _lacking(*_: object) -> NoReturn:
    raise InputError("This kind of layer can't be exported.")


EMBEDDING = Translation(Embedding, _lacking, _lacking, _lacking, {})
