"""Pictures of a few pixels, on which a convolutional network trains in no time."""

from functools import cache

import numpy as np

import nnviz
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document.layer_text import read_layers


@cache
def small_pictures(picture=(12, 12)):
    """Noise with a bright row, a bright column or neither."""
    random, y = np.random.default_rng(0), np.arange(90) % 3
    x = random.integers(0, 120, (90, *picture), np.uint8)
    for i in range(0, 90, 3):
        x[i, random.integers(picture[0])] = x[i + 1, :, random.integers(picture[1])] = 255
    x = x.reshape(90, -1)
    train, test, classes = Split(x[:60], y[:60]), Split(x[60:], y[60:]), ("row", "column", "none")
    return Dataset("bars", Pictures(*picture), Classes(classes), train, test)


def fresh_with(hidden, picture=(12, 12)):
    return nnviz.Project.create(small_pictures(picture), read_layers(hidden), learning_rate=0.01)


@cache
def trained_with(hidden, picture=(12, 12)):
    return nnviz.train(fresh_with(hidden, picture), 4)


@cache
def autoencoder_with(hidden, picture=(4, 6)):
    data, layers = small_pictures(picture), read_layers(hidden)
    return nnviz.train(nnviz.Project.create(data, layers, reconstruct=True), 4)
