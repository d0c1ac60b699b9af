"""ONNX models that read text. nnviz opens its own again, and says so about the others."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from onnx import ModelProto, NodeProto, TensorProto

from nnviz.data.dataset import Dataset, Provenance
from nnviz.data.inputs import ASKS, Text
from nnviz.data.split import Split
from nnviz.data.targets import NextToken
from nnviz.document.imported.graph import values_of
from nnviz.document.layer_text import read_layers
from nnviz.document.translations.onnx_writer import LAYERS, text_graph
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.kind import Positions
from nnviz.engine.network import Network
from nnviz.errors import InputError

POINTS = 10
_ROWS = "biases", "shift", "scale", "weights"
"""What the export calls the parts of a W, from the top."""
_PASSING = {"Cast", "Identity", "Dropout", "Where", "Reshape", "Expand"}
_ATTENTION = {"Attention", "MultiHeadAttention", "GroupQueryAttention"}
_CHANGED = "It was exported from nnviz, but has been changed since. Export it again."


class _Metadata(msgspec.Struct, rename="upper"):
    alphabet: list[Annotated[str, msgspec.Meta(min_length=1, max_length=1)]]
    length: int
    read_as: Literal["lines", "prose"]
    layers: str
    answer_after: str = ""


def is_own(model: ModelProto) -> bool:
    return model.producer_name == "nnviz" and any(p.key == LAYERS for p in model.metadata_props)


def read(model: ModelProto, folder: Path) -> tuple[Network, Dataset]:
    """The metadata names the layers. It is believed only if they give this very graph again."""
    fields = _Metadata.__struct_encode_fields__
    given = {p.key: msgspec.json.decode(p.value) for p in model.metadata_props if p.key in fields}
    told = msgspec.convert(given, _Metadata)
    text = Text(
        "".join(told.alphabet), told.length, told.read_as == "lines", bool(told.answer_after)
    )
    architecture = Architecture(text.shape, read_layers(told.layers), softmax=True)
    constants = {each.name: values_of(each, folder) for each in model.graph.initializer}
    weights = []
    for b in range(1, architecture.depth + 1):
        rows = [constants[name] for part in _ROWS if (name := f"{part}_{b}") in constants]
        weights.append(np.vstack(rows or [np.empty((0, 0))]).astype(np.float32))
    fits = architecture.output_shapes[-1] == Positions((text.length, len(text.alphabet)))
    if not fits or tuple(W.shape for W in weights) != architecture.shapes:
        raise InputError(_CHANGED)
    network = Network(architecture, weights)
    again = text_graph(network)
    own = ((each.name, values_of(each, folder)) for each in again.initializer)
    if again.node != model.graph.node or not all(
        np.array_equal(values, constants.get(name, ()), equal_nan=True) for name, values in own
    ):
        raise InputError(_CHANGED)
    return network, _stand_in(text, network)


def _stand_in(text: Text, network: Network) -> Dataset:
    """Its points are random characters."""
    random, letters = np.random.default_rng(0), text.alphabet[text.is_lines :]
    size = text.length - 1 if text.is_lines else text.length + 1
    texts = [
        "".join(letters[i] for i in row)
        for row in random.integers(len(letters), size=(POINTS, size))
    ]
    if text.has_answers:
        texts = [line[: size // 2] + ASKS + line[size // 2 + 1 :] for line in texts]
    points = Split(*text.points(texts))
    target = NextToken(text.alphabet, text.length, text.has_answers)
    return Dataset("", text, target, points, points, provenance=Provenance.STAND_IN)


def refuse_others(model: ModelProto) -> None:
    """Their operators, sizes and inputs would each get a message that misses the point."""
    nodes = [*model.graph.node, *(node for each in model.functions for node in each.node)]
    stored = {each.name for each in model.graph.initializer}
    inputs = {
        i.name: i.type.tensor_type.elem_type for i in model.graph.input if i.name not in stored
    }
    if _attends(nodes, inputs):
        what = "It is a transformer"
    elif _embeds(nodes, inputs):
        what = "It reads tokens"
    else:
        return
    raise InputError(
        f"{what}, and nnviz opens such a model only if it was exported from nnviz. "
        "To build and train one, start with the names data set or your own text file."
    )


def _attends(nodes: list[NodeProto], given: dict[str, int]) -> bool:
    """Whether a softmax weighs values that are computed, rather than stored."""
    shares, computed = set[str](), set(given)
    for node in nodes:
        kind, inputs = node.op_type, list(node.input)
        is_mix = kind in ("MatMul", "Einsum") and computed.issuperset(inputs)
        if kind in _ATTENTION or (is_mix and shares.intersection(inputs)):
            return True
        if kind == "Softmax" or (kind in _PASSING and shares.intersection(inputs)):
            shares.update(node.output)
        if computed.intersection(inputs):
            computed.update(node.output)
    return False


def _embeds(nodes: list[NodeProto], given: dict[str, int]) -> bool:
    """Whether an input of whole numbers picks the rows of a table."""
    tokens = {k for k, kind in given.items() if kind in (TensorProto.INT32, TensorProto.INT64)}
    for node in nodes:
        if node.op_type == "Gather" and tokens.intersection(node.input[1:]):
            return True
        if node.op_type in _PASSING and tokens.intersection(node.input[:1]):
            tokens.update(node.output)
    return False
