"""Looking at a network on some of its training points."""

import numpy as np

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.kind import Maps
from nnviz.engine.network import Network
from nnviz.engine.propagation import Propagation

MOST_VALUES, MOST_WORK = 2**23, 10**10


def points_at_once(architecture: Architecture, most: int) -> int:
    """How many points a pass that keeps every value can take, in bounded time and memory."""
    in_memory = MOST_VALUES * (1 if reads_pictures(architecture) else 8) // architecture.footprint
    return min(most, max(2, min(in_memory, MOST_WORK // architecture.cost)))


def effort(architecture: Architecture) -> int:
    """The time for one point, in multiplications. A convolution first has to gather its patches."""
    return (architecture.cost + 40 * sum(architecture.widths)) * (1 + reads_pictures(architecture))


def reads_pictures(architecture: Architecture) -> bool:
    return isinstance(architecture.output_shapes[0], Maps)


def calibrated(network: Network, x: Matrix) -> Network:
    """The network whose batch normalization takes the mean and variance of these very points.

    Running statistics lag behind the weights, and mean nothing for other weights.
    """
    architecture = network.architecture
    if not architecture.has_statistics:
        return network
    run = Propagation(architecture, len(x), network.theta.dtype)
    statistics = list(network.statistics)
    run.layers[0].read(x)
    with np.errstate(all="ignore"):
        for i, layer in enumerate(run.layers):
            if channels := statistics[i].shape[1]:
                values = layer.inputs[:, 1:].T.reshape(-1, channels, len(x))
                statistics[i] = np.array([values.mean(axis=(0, 2)), values.var(axis=(0, 2))])
            layer.statistics = statistics[i]
            layer.forward(network.weights[i])
    return Network(architecture, network.weights, statistics)
