"""The weights that a seed gives, and whether a network still has them."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import DTypeLike

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.network import Network
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint

_DRAWN: WeakKeyDictionary[Network, tuple[int, str]] = WeakKeyDictionary()
"""Networks never change, so one that was drawn here need not be drawn again to be recognized."""


def drawn(architecture: Architecture, settings: Settings, dtype: DTypeLike) -> Checkpoint:
    origin = settings.seed, settings.initialization
    network = Network.initialize(architecture, *origin).astype(dtype)
    _DRAWN[network] = origin
    return Checkpoint(network, borrowed=settings.frozen)


def redrawn(old: Checkpoint, architecture: Architecture, settings: Settings) -> Checkpoint:
    """The old frozen layers, and then starting weights. A last layer that learns alone gets 0."""
    network, frozen, dtype = old.network, settings.frozen, old.network.theta.dtype
    if not frozen:
        return drawn(architecture, settings, dtype)
    if frozen == architecture.depth - 1 and settings.initialization == "suited":
        fresh: Sequence[Matrix] = [np.zeros(architecture.shapes[-1], dtype)]
    else:
        fresh = drawn(architecture, settings, dtype).network.weights[frozen:]
    statistics = network.statistics[:frozen] + architecture.starting_statistics[frozen:]
    network = Network(architecture, [*network.weights[:frozen], *fresh], statistics)
    return Checkpoint(network, borrowed=min(old.borrowed, frozen))


def is_as_drawn(checkpoint: Checkpoint, settings: Settings) -> bool:
    network = checkpoint.network
    layers = zip(network.architecture.layers, network.weights, strict=True)
    # Biases start at 0.
    if checkpoint.step or any(W[:1].any() for each, W in layers if each.has_biases):
        return False
    return _DRAWN.get(network) == (settings.seed, settings.initialization) or np.array_equal(
        network.theta, drawn(network.architecture, settings, network.theta.dtype).network.theta
    )
