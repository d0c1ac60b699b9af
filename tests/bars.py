"""Tiny pictures of a bar that lies, stands or leans, for networks that must train in no time."""

from dataclasses import replace

import numpy as np

import nnviz
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document.layer_text import read_layers


def bars(layers, colors=False, **settings):
    random, y = np.random.default_rng(0), np.arange(120) % 3
    x, along = random.integers(0, 50, (120, 8, 8, 3 if colors else 1), np.uint8), np.arange(2, 6)
    for picture, label, at in zip(x, y, random.integers(2, 6, 120), strict=True):
        picture[((at, along), (along, at), (along, along + at - 4))[label]] = 255
    x, shape = x.reshape(120, -1), (8, 8, 3) if colors else (8, 8)
    splits = {"train": Split(x[:90], y[:90]), "test": Split(x[90:], y[90:])}
    data = Dataset("bars", Pictures(*shape), Classes(("lies", "stands", "leans")), **splits)
    return nnviz.Project.create(data, read_layers(layers), **{"batch_size": 16, **settings})


def changed(project, b, cells, values):
    weights = [W.copy() for W in project.network.weights]
    weights[b - 1][cells] = values
    network = project.network.with_weights(weights)
    return replace(project, checkpoint=replace(project.checkpoint, network=network))
