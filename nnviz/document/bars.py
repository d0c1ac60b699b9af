"""A convolutional network small enough to work out by hand: vertical or horizontal bar?"""

from dataclasses import replace
from itertools import product

import numpy as np

from nnviz.data.dataset import Dataset, Provenance
from nnviz.data.inputs import Pictures
from nnviz.data.preprocessing import Preprocessing
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document.blank import BY_HAND
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.pooling import MaxPool
from nnviz.engine.network import Network
from nnviz.engine.trainer import Checkpoint

SIDE = 5


def bars_project() -> Project:
    """Its weights have one decimal, and no z is 0, where ReLU has its kink."""
    layers = Conv(2, 2, "relu"), MaxPool(2), Layer(1, "sigmoid")
    filters = [[-0.2, 0.9, -0.5, 0.7, -0.8], [-0.1, 0.8, 0.6, -0.4, -0.9]]
    output = [[0.1, -0.4, 0.3, 0.5, -0.2, -0.3, 0.6, 0.2, -0.5]]
    weights = [np.transpose(filters), np.empty((0, 0)), np.transpose(output)]
    network = Network(Architecture((SIDE, SIDE, 1), layers), weights)
    settings = replace(BY_HAND, loss="cross_entropy")
    return Project(_bars(), Preprocessing(), settings, Checkpoint(network))


def _bars() -> Dataset:
    """All bars of 3 to 5 pixels in an inner column or row. Every fourth pair is held out."""
    spans = [(start, start + length) for length in (3, 4, 5) for start in range(SIDE - length + 1)]
    pictures = np.zeros((3 * len(spans), SIDE, SIDE), np.uint8)
    for picture, ((start, stop), column) in zip(pictures, product(spans, (1, 2, 3)), strict=True):
        picture[start:stop, column] = 255
    pairs = np.stack([pictures, pictures.swapaxes(1, 2)], axis=1)
    is_held = np.arange(len(pairs)) % 4 == 3
    train, test = (
        Split(pairs[chosen].reshape(-1, SIDE**2), np.tile([1, 0], chosen.sum()))
        for chosen in (~is_held, is_held)
    )
    input, target = Pictures(SIDE, SIDE), Classes(("horizontal", "vertical"), "bar")
    return Dataset("bars", input, target, train, test, provenance=Provenance.EXERCISE)
