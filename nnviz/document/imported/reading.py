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
from nnviz.data.dataset import Dataset, InputColumn, Split, as_values, predicted_classes
from nnviz.data.preprocessing import Preprocessing
from nnviz.document.imported.chain import Chain
from nnviz.document.imported.graph import Graph
from nnviz.document.imported.operators import Walk
from nnviz.document.project import Project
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
    notes += ["It gave logarithms, and now gives the probabilities."] * walk.is_logarithm
    preprocessing = Preprocessing(chain.input_scaling, chain.target_scaling, chain.degree)
    data = _stand_in(graph, chain, network, preprocessing)
    is_classifier = data.classes and gives_probabilities(network.architecture)
    settings = Settings(
        loss="cross_entropy" if is_classifier else "squared",
        optimizer="adam",
        learning_rate=0.001,
        batch_size=32,
        seed=0,
    )
    data = replace(data, name=path.stem, notes=(*notes, *chain.notes))
    return Project(data, preprocessing, settings, Checkpoint(network))


def _listed(graph: Graph, key: str, kind: Any, otherwise: Any) -> Any:
    """One of the lists that nnviz's own export carries."""
    text = graph.properties.get(key)
    return otherwise if text is None else msgspec.json.decode(text, type=kind)


def _stand_in(graph: Graph, chain: Chain, network: Network, stage: Preprocessing) -> Dataset:
    """Each point's target is the network's own answer."""
    picture: tuple[int, ...] | None = chain.inputs if len(chain.inputs) == 3 else None
    if picture and picture[2] not in (1, 3):
        raise InputError(f"Its pictures have {picture[2]} channels, and nnviz's are gray or color.")
    picture = picture and picture[: 2 if picture[2] == 1 else 3]
    inputs, outputs = prod(chain.inputs), network.architecture.outputs
    random, is_digits = np.random.default_rng(0), picture == (28, 28)
    if is_digits:
        x = catalog.load_data("mnist", size=POINTS).train.stored
    elif picture:
        x = random.integers(0, 256, (POINTS, inputs), np.uint8)
    else:
        x = random.normal(size=(POINTS, inputs)).round(1)
        x = stage.input_scaling.undo(x) if stage.input_scaling else x
    f = stage.outputs(network(stage.inputs(as_values(x)))).astype(float)
    count = max(outputs, 2) * (outputs != 2)  # Two classes have one output in nnviz.
    is_scored = picture and 2 < outputs < inputs
    classes = _listed(graph, "CLASSES", tuple[str, ...], graph.labels)
    if len(classes) != count:
        is_classifier = is_scored or gives_probabilities(network.architecture)
        classes = (
            tuple(map(str, range(count))) if is_classifier and not stage.target_scaling else ()
        )
    y = predicted_classes(f) if classes else f
    encoding = () if picture else _columns(graph, inputs)
    return Dataset(
        name="",
        train=Split(x, y),
        test=Split(x, y),
        input_names=tuple(name for column in encoding for name in column.input_names),
        classes=classes,
        target_name=_listed(graph, "TARGET", str, "y"),
        picture=picture,
        encoding=encoding,
        is_digits=is_digits,
        is_stand_in=True,
    )


def _columns(graph: Graph, inputs: int) -> tuple[InputColumn, ...]:
    names = _listed(graph, "INPUTS", list[str], [f"input {i + 1}" for i in range(inputs)])
    fills = _listed(graph, "FILLS", dict[str, float], {})
    categories = _listed(graph, "CATEGORIES", dict[str, tuple[str, ...]], {})
    owners = {
        name: c for c in map(InputColumn, categories, categories.values()) for name in c.input_names
    }
    columns = (owners.get(name) or InputColumn(name, fill=fills.get(name, 0)) for name in names)
    return tuple(dict.fromkeys(columns))
