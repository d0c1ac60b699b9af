"""The frozen layers at the start of a network. They give a point the same values in each epoch."""

from collections.abc import Callable

import numpy as np

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.budget import chunks
from nnviz.engine.network import Network
from nnviz.engine.propagation import Propagations


def head_of(architecture: Architecture, frozen: int) -> Architecture:
    """The layers after the last frozen one that no skip jumps over. A step runs only these."""
    cut = architecture.last_cut(frozen)
    return architecture.after(cut) if cut else architecture


class Base:
    """The layers up to that cut, as a function. Without any, it passes x on."""

    def __init__(self, network: Network, frozen: int) -> None:
        self.depth = depth = network.architecture.last_cut(frozen)
        self.width, self.dtype = network.architecture.widths[depth], network.theta.dtype
        self.architecture = network.architecture.up_to(depth) if depth else network.architecture
        self._weights, self._statistics = network.weights[:depth], network.statistics[:depth]
        self._passes = Propagations(self.architecture, self.dtype)

    def __call__(self, x: Matrix, between: Callable[[], None] = lambda: None) -> Matrix:
        if not self.depth:
            return x
        a = np.empty((len(x), self.width), self.dtype)
        with np.errstate(all="ignore"):
            for part in chunks(self.architecture, len(x)):
                between()
                run = self._passes[len(x[part])]
                a[part] = run.forward(self._weights, self._statistics, x[part])
        return a

    def is_like(self, other: "Base") -> bool:
        own, others = (each._weights + each._statistics for each in (self, other))
        return (self.architecture, self.dtype) == (other.architecture, other.dtype) and all(
            mine is theirs or np.array_equal(mine, theirs)
            for mine, theirs in zip(own, others, strict=True)
        )

    def release(self) -> None:
        """Give back the memory of its passes."""
        self._passes.clear()
