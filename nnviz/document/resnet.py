"""ResNet-18 with its published weights, as a chain of nnviz's own layers."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path

import numpy as np
import safetensors.numpy

from nnviz.assets import asset
from nnviz.data.builtin.hub import HubModel, model_files
from nnviz.data.dataset import Dataset, Progress, Provenance
from nnviz.data.inputs import Pictures
from nnviz.data.preprocessing import Preprocessing
from nnviz.data.split import Split, as_values
from nnviz.data.targets import Classes
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.add import Add
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.normalization import EPSILON, BatchNorm
from nnviz.engine.layers.pooling import AvgPool, MaxPool
from nnviz.engine.network import Network
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint

RESNET = HubModel(
    title="ResNet-18",
    repository="microsoft/resnet-18",
    revision="65a5785d9156231087c481e0c7dd33a5ff6f7e3e",
    megabytes=47,
    files={
        "config.json": "11a01bcc873444bb433140e5f30f3687356641ed923266d738eef1c3438f6d22",
        "model.safetensors": "1cf00ee468998c23d084361b02cffadabacb5074105564c596b8079f77ecb126",
    },
)
INPUT = Pictures(224, 224, 3, crop=0.875)
MEANS, DEVIATIONS = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
"""Of red, green and blue in the photos that it was trained on."""
NOTES = (
    "Drop a photo on the window, and ResNet-18 names it. Drop a folder of photos to teach it "
    "classes of your own.",
    "It is by K. He, X. Zhang, S. Ren and J. Sun, with weights from Microsoft (Apache 2.0).",
)
PHOTOS = "data/coffee.jpg", "data/cat.jpg"

Tensors = Mapping[str, Matrix]
Link = tuple[AnyLayer, Matrix, Matrix]
"""A layer, its W and its running statistics."""
_NONE = np.empty((0, 0), np.float32)


def resnet_project(progress: Progress) -> Project:
    from nnviz.data.pictures.folders import read_picture  # Its libraries would slow every start.

    files = model_files(RESNET, lambda share: progress(0.9 * share))
    links = []
    for link in _links(safetensors.numpy.load_file(files["model.safetensors"])):
        progress(0.9)
        links.append(link)
    layers, weights, statistics = zip(*links, strict=True)
    network = Network(Architecture(INPUT.shape, layers, True), weights, statistics)
    target = Classes(_class_names(files["config.json"]), "class")
    rows = [read_picture(asset(name), name, INPUT.image_shape, INPUT.crop) for name in PHOTOS]
    x = INPUT.stored(np.vstack(rows))
    photos = Split(x, target.answered(network(as_values(x))))
    data = Dataset(
        "resnet18", INPUT, target, photos, photos, provenance=Provenance.STAND_IN, notes=NOTES
    )
    settings = Settings(
        loss=target.loss, optimizer="adam", learning_rate=0.001, batch_size=32, seed=0
    )
    return Project(data, Preprocessing(), settings, Checkpoint(network))


def _class_names(config: Path) -> tuple[str, ...]:
    """A class has several names, and gets the first. Where two share that, a number follows."""
    labels = json.loads(config.read_bytes())["id2label"]
    names, seen = [], Counter[str]()
    for i in range(len(labels)):
        seen[name := labels[str(i)].partition(",")[0]] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(names)


def _links(tensors: Tensors) -> Iterator[Link]:
    # The padding's zeros stand for the mean color, so the scaling can't go into the first kernels.
    scaling = np.array([np.zeros(3), np.ones(3), MEANS, DEVIATIONS**2 - EPSILON], np.float32)
    yield BatchNorm(), scaling[:2], scaling[2:]
    yield from _convolution(tensors, "resnet.embedder.embedder", 2, "relu")
    yield MaxPool(3, stride=2, padding=1), _NONE, _NONE
    for stage, block in product(range(4), range(2)):
        name, shrinks = f"resnet.encoder.stages.{stage}.layers.{block}", stage and not block
        yield from _convolution(tensors, f"{name}.layer.0", 2 if shrinks else 1, "relu")
        yield from _convolution(tensors, f"{name}.layer.1", 1, "identity")
        yield Add(4, "relu"), _projection(tensors, f"{name}.shortcut") if shrinks else _NONE, _NONE
    yield AvgPool(7), _NONE, _NONE
    W = np.vstack([tensors["classifier.1.bias"], tensors["classifier.1.weight"].T])
    yield Layer(W.shape[1], "identity"), W, _NONE


def _convolution(tensors: Tensors, name: str, stride: int, activation: str) -> tuple[Link, Link]:
    """With the batch normalization that follows it."""
    kernels = tensors[f"{name}.convolution.weight"]
    filters, _, size, _ = kernels.shape
    W = np.insert(kernels.transpose(2, 3, 1, 0).reshape(-1, filters), 0, 0, axis=0)
    parts = "bias", "weight", "running_mean", "running_var"
    rows = np.array([tensors[f"{name}.normalization.{part}"] for part in parts])
    convolution = Conv(filters, size, "identity", stride, padding=size // 2)
    return (convolution, W, _NONE), (BatchNorm(activation), rows[:2], rows[2:])


def _projection(tensors: Tensors, name: str) -> Matrix:
    """A shortcut's 1 × 1 convolution and its normalization, as one matrix."""
    (_, W, _), (_, (shift, scale), (mean, variance)) = _convolution(tensors, name, 1, "identity")
    factor = scale / np.sqrt(variance + np.float32(EPSILON))
    return np.vstack([shift - factor * mean, factor * W[1:]])
