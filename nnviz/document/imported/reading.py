"""A project from an ONNX file. It has points that stand in for data, until it is given some."""

from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from google.protobuf.message import DecodeError
from onnx.checker import ValidationError
from onnx.defs import SchemaError
from onnx.shape_inference import InferenceError

from nnviz.data.builtin import catalog
from nnviz.data.dataset import Dataset, Provenance, Split, as_values
from nnviz.data.inputs import Digits, Input, InputColumn, Numbers, Pictures
from nnviz.data.preprocessing import Preprocessing
from nnviz.data.targets import Classes, Values
from nnviz.document.imported.graph import Graph
from nnviz.document.imported.operators import Walk
from nnviz.document.project import Project
from nnviz.document.translations.chain import Chain
from nnviz.engine.layers.kind import Maps
from nnviz.engine.losses import gives_probabilities
from nnviz.engine.network import Network
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint
from nnviz.errors import InputError

POINTS = 10
_DAMAGE = DecodeError, ValidationError, LookupError, RuntimeError, TypeError, ValueError


def read_onnx(path: Path) -> Project:
    try:
        with np.errstate(all="ignore"):
            return _project(path)
    except InputError as error:
        reason = str(error).removeprefix(f"{path} can't be read: ")
    except InferenceError:
        reason = "The shapes of its tensors don't fit each other."
    except (*_DAMAGE, SchemaError, AttributeError, ZeroDivisionError):
        reason = "It is damaged, or it is not an ONNX model."
    raise InputError(f"{path} can't be opened. {reason}")


def _project(path: Path) -> Project:
    graph = Graph(path)
    if not graph.nodes:
        raise ValueError
    walk = Walk(graph)
    chain = walk.chain
    network = chain.network(walk.order, graph.dtype)
    notes = ["Imported, with made-up points. To train it, drop your data or a Data tile on it."]
    if walk.is_logarithm:
        notes.append("It gave logarithms, and now gives the probabilities.")
    preprocessing = Preprocessing(chain.input_scaling, chain.target_scaling, chain.degree)
    data = _stand_in(graph, chain, network, preprocessing)
    loss = data.target.loss if gives_probabilities(network.architecture) else "squared"
    settings = Settings(loss=loss, optimizer="adam", learning_rate=0.001, batch_size=32, seed=0)
    data = replace(data, name=path.stem, notes=(*notes, *chain.notes))
    return Project(data, preprocessing, settings, Checkpoint(network))


def _listed(graph: Graph, key: str, kind: Any, otherwise: Any) -> Any:
    """One of the lists that nnviz's own export carries."""
    text = graph.properties.get(key)
    return otherwise if text is None else msgspec.json.decode(text, type=kind)


def _stand_in(graph: Graph, chain: Chain, network: Network, stage: Preprocessing) -> Dataset:
    """Each point's target is the network's own answer."""
    input, random = _input(graph, chain.inputs), np.random.default_rng(0)
    if isinstance(input, Digits):
        x = catalog.load_data("mnist", size=POINTS).train.stored
    elif isinstance(input, Pictures):
        x = random.integers(0, 256, (POINTS, input.size), np.uint8)
    else:
        x = random.normal(size=(POINTS, input.size)).round(1)
        x = stage.input_scaling.undo(x) if stage.input_scaling else x
    outputs = network.architecture.outputs
    count = 0 if outputs == 2 else max(outputs, 2)  # Two classes have one output in nnviz.
    is_scored = isinstance(input, Pictures) and 2 < outputs < input.size
    classes = _listed(graph, "CLASSES", tuple[str, ...], graph.labels)
    if len(classes) != count:
        is_classifier = is_scored or gives_probabilities(network.architecture)
        has_classes = is_classifier and not stage.target_scaling
        classes = tuple(map(str, range(count))) if has_classes else ()
    name = _listed(graph, "TARGET", str, "y")
    target = Classes(classes, name) if classes else Values(outputs, name)
    f = stage.outputs(network(stage.inputs(as_values(x)))).astype(float)
    points = Split(x, target.answered(f))
    return Dataset("", input, target, points, points, provenance=Provenance.STAND_IN)


def _input(graph: Graph, shape: tuple[int, ...]) -> Input:
    if not isinstance(shape, Maps):
        return Numbers.of_table(_columns(graph, prod(shape)))
    if shape[2] not in (1, 3):
        raise InputError(f"Its pictures have {shape[2]} channels, and nnviz's are gray or color.")
    return Digits() if shape == Digits().shape else Pictures(*shape)


def _columns(graph: Graph, inputs: int) -> tuple[InputColumn, ...]:
    names = _listed(graph, "INPUTS", list[str], [f"input {i + 1}" for i in range(inputs)])
    fills = _listed(graph, "FILLS", dict[str, float], {})
    categories = _listed(graph, "CATEGORIES", dict[str, tuple[str, ...]], {})
    one_hot = map(InputColumn, categories, categories.values())
    owners = {name: column for column in one_hot for name in column.input_names}
    columns = (owners.get(name) or InputColumn(name, fill=fills.get(name, 0)) for name in names)
    return tuple(dict.fromkeys(columns))
