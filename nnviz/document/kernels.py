"""A filter's kernel, and the ready ones that can take its place."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nnviz.document.edits import set_weights
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.network import Network
from nnviz.errors import InputError, counted, look_up


@dataclass(frozen=True)
class ReadyKernel:
    label: str
    about: str
    entries: Callable[[int], Matrix]
    """For a kernel of this size."""
    least: int = 1
    """The smallest size that has room for it."""
    needs: str = ""
    """What it needs that room for."""

    def obstacle(self, size: int) -> str | None:
        if size >= self.least:
            return None
        return f"needs {self.least} × {self.least} or more, {self.needs}"


def _centered(block: ArrayLike, size: int) -> Matrix:
    """Surround it with zeros. Where it can't be centered, it stands up and to the left."""
    entries = np.array(block, np.float64)
    spare = size - len(entries)
    return np.pad(entries, (spare // 2, spare - spare // 2))


def _sobel(size: int) -> Matrix:
    return _centered(np.outer([1, 2, 1], [-1, 0, 1]) if size > 2 else [[-1, 1], [-1, 1]], size)


_ACROSS, _AROUND = "to compare two sides", "to compare a pixel with those around it"
READY_KERNELS = {
    "vertical_edges": ReadyKernel(
        "Vertical edges", "Positive where it gets brighter to the right", _sobel, 2, _ACROSS
    ),
    "horizontal_edges": ReadyKernel(
        "Horizontal edges",
        "Positive where it gets brighter downward",
        lambda size: _sobel(size).T,
        2,
        _ACROSS,
    ),
    "outline": ReadyKernel(
        "Outline",
        "Positive where a pixel is brighter than those around it",
        lambda size: _centered([[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]], size),
        3,
        _AROUND,
    ),
    "blur": ReadyKernel(
        "Blur",
        "The mean of the patch",
        lambda size: np.full((size, size), 1 / size**2),
        2,
        "to mix several pixels",
    ),
    "sharpen": ReadyKernel(
        "Sharpen",
        "Adds to a pixel how much it differs from its four neighbors",
        lambda size: _centered([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], size),
        3,
        _AROUND,
    ),
    "identity": ReadyKernel(
        "Identity", "Copies the pixel in the middle", lambda size: _centered([[1]], size)
    ),
}


def kernel_of(network: Network, b: int, j: int) -> Matrix:
    """The kernel of filter j of layer b, by row, column and channel. Both count from 1."""
    size = _convolution(network, b, j).kernel
    return network.weights[b - 1][1:, j - 1].reshape(size, size, -1)


def use_ready_kernel(project: Project, b: int, j: int, name: str) -> Project:
    """Make filter j of layer b apply it to the mean of the channels, with a bias of 0."""
    ready = look_up(READY_KERNELS, name, "kernel")
    size, _, channels = kernel_of(project.network, b, j).shape
    if obstacle := ready.obstacle(size):
        raise InputError(f"This kernel is {size} × {size}. “{ready.label}” {obstacle}.")
    entries = np.repeat(ready.entries(size) / channels, channels)
    return set_weights(project, b, np.s_[:, j - 1], np.r_[0, entries])


def _convolution(network: Network, b: int, j: int) -> Conv:
    layers = network.architecture.layers
    layer = layers[b - 1] if 1 <= b <= len(layers) else None
    if not isinstance(layer, Conv):
        raise InputError(f"Layer {b} is not a convolution, so it has no kernel.")
    if not 1 <= j <= layer.filters:
        raise InputError(f"Layer {b} has {counted(layer.filters, 'filter')}, and no filter {j}.")
    return layer
