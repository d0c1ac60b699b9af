"""A project's network, settings and history in a project file."""

from dataclasses import MISSING, asdict, fields, replace
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from nnviz.data.dataset import Dataset
from nnviz.data.features import check_degree
from nnviz.data.preprocessing import PIXEL_RANGES, Pixels, Preprocessing
from nnviz.data.scaling import Scaling
from nnviz.document.history import COLUMNS, Best, History, Mark
from nnviz.document.project import Project
from nnviz.document.stored.arrays import Arrays, checked, damaged
from nnviz.document.stored.records import LayerRecord, SettingsRecord, StateRecord
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers import KINDS, AnyLayer
from nnviz.engine.layers.dense import Layer
from nnviz.engine.network import Network
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint
from nnviz.errors import look_up


def pack_state(project: Project) -> tuple[StateRecord, Arrays]:
    architecture, checkpoint = project.architecture, project.checkpoint
    arrays = _of_network(project.network, "")
    arrays |= {f"moment.{i}": moment for i, moment in enumerate(checkpoint.moments, 1)}
    arrays["history"] = project.history.points
    arrays["history.quality"] = project.history.qualities
    if not np.isnan(project.history.divergences).all():
        arrays["history.divergence"] = project.history.divergences
    if best := project.best:
        arrays |= _of_network(best.network, "best.")
        arrays |= _of_network(best.last, "last.") if best.last else {}
    preprocessing = project.preprocessing
    scalings = {"input": preprocessing.input_scaling, "target": preprocessing.target_scaling}
    for name, scaling in scalings.items():
        if scaling:
            arrays |= {f"{name}.mean": scaling.mean, f"{name}.deviation": scaling.deviation}
    record = StateRecord(
        inputs=architecture.inputs,
        layers=list(map(_record, architecture.layers)),
        softmax=architecture.softmax,
        degree=preprocessing.degree,
        settings=SettingsRecord(**asdict(project.settings)),
        step=checkpoint.step,
        seen=checkpoint.seen,
        updates=checkpoint.updates,
        marks=list(project.history.marks),
        best=(best.epoch, best.loss) if best else None,
        pixels=preprocessing.pixels,
        given_to=project.given_to,
        borrowed=checkpoint.borrowed,
    )
    return record, arrays


def unpack_state(record: StateRecord, arrays: Arrays, data: Dataset) -> Project:
    inputs = data.input.shape if data.input.is_text else record.inputs
    architecture = Architecture(inputs, list(map(_layer, record.layers)), record.softmax)
    network = _network(architecture, arrays, "")
    settings = Settings(**structs.asdict(record.settings))
    optimizer = OPTIMIZERS[settings.optimizer]
    count = optimizer.moments if record.updates else 0
    moments = tuple(
        _moment(arrays, i, network, optimizer.divides and i == count) for i in range(1, count + 1)
    )
    scalings = _scaling(arrays, "input", data.inputs), _scaling(arrays, "target", data.outputs)
    pixels = Pixels(*record.pixels) if record.pixels and data.input.image_shape else None
    if pixels:
        look_up(PIXEL_RANGES, pixels.range, "range of pixels")
    preprocessing = Preprocessing(*scalings, check_degree(data.inputs, record.degree), pixels)
    borrowed = min(record.borrowed, architecture.depth)
    state = Checkpoint(network, record.step, record.seen, moments, record.updates, borrowed)
    best = None
    if record.best and "best.weights.1" in arrays:  # Version 1 noted a test loss here.
        last = _network(architecture, arrays, "last.") if "last.weights.1" in arrays else None
        best = Best(*record.best, _network(architecture, arrays, "best."), last)
    history = replace(_curves(arrays), marks=tuple(Mark(*mark) for mark in record.marks), best=best)
    return Project(data, preprocessing, settings, state, history, given_to=record.given_to)


def _of_network(network: Network, prefix: str) -> Arrays:
    arrays: Arrays = {f"{prefix}weights.{b}": W for b, W in enumerate(network.weights, 1)}
    statistics = enumerate(network.statistics, 1)
    return arrays | {f"{prefix}statistics.{b}": S for b, S in statistics if S.size}


def _network(architecture: Architecture, arrays: Arrays, prefix: str) -> Network:
    shapes = enumerate(architecture.shapes, 1)
    weights = [checked(arrays, f"{prefix}weights.{b}", *shape) for b, shape in shapes]
    statistics = [
        checked(arrays, f"{prefix}statistics.{b}", *start.shape) if start.size else start
        for b, start in enumerate(architecture.starting_statistics, 1)
    ]
    return Network(architecture, weights, statistics)


def _curves(arrays: Arrays) -> History[Project]:
    points = checked(arrays, "history", None, None, gaps=True)
    if points.shape[1] not in (3, 4) or np.isnan(points[:, :2]).any():
        raise damaged("history")
    qualities, divergences = (
        checked(arrays, name, len(points), len(COLUMNS), gaps=True)
        if name in arrays
        else np.empty((0, len(COLUMNS)))
        for name in ("history.quality", "history.divergence")
    )
    return History(points, qualities=qualities, divergences=divergences)


def _record(layer: AnyLayer) -> LayerRecord:
    return asdict(layer) if isinstance(layer, Layer) else {"kind": layer.name, **asdict(layer)}


def _layer(record: dict[str, Any]) -> AnyLayer:
    kind = look_up(KINDS, record.get("kind", Layer.name), "kind of layer")
    settings: dict[str, Any] = {
        field.name: record.get(field.name)
        for field in fields(kind)
        if field.name in record or field.default is MISSING
    }
    return kind(**settings)


def _moment(arrays: Arrays, number: int, network: Network, is_squares: bool) -> NDArray[Any]:
    name, dtype = f"moment.{number}", network.theta.dtype
    moment = checked(arrays, name, network.architecture.parameters)
    if np.abs(moment).max() > np.finfo(dtype).max or (is_squares and moment.min() < 0):
        raise damaged(name)
    return moment.astype(dtype)


def _scaling(arrays: Arrays, name: str, columns: int) -> Scaling | None:
    if f"{name}.mean" not in arrays and f"{name}.deviation" not in arrays:
        return None
    deviation = checked(arrays, f"{name}.deviation", columns)
    if deviation.min() <= 0:
        raise damaged(f"{name}.deviation")
    return Scaling(checked(arrays, f"{name}.mean", columns), deviation)
