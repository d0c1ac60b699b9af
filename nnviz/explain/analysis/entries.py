"""What the entries of a layer's W stand for."""

import numpy as np

from nnviz.engine.architecture import Architecture
from nnviz.explain.parts import Weight
from nnviz.explain.patches import has_maps


def weighted_layers(architecture: Architecture) -> list[int]:
    return [b for b, (rows, _) in enumerate(architecture.shapes, 1) if rows]


def kernel_shape(architecture: Architecture, b: int) -> tuple[int, int, int] | None:
    """The rows, columns and channels of a layer's kernels, if it has any."""
    window = architecture.layers[b - 1].window
    if not window.all_channels:
        return None
    return window.size, window.size, architecture.output_shapes[b - 1][2]


def entry_name(architecture: Architecture, weight: Weight) -> str:
    b, i, j = weight.layer, weight.source, weight.target
    if architecture.layers[b - 1].normalizes:
        return f"{'scale' if i else 'shift'} of {'map ' * has_maps(architecture, b)}{j}"
    if not (shape := kernel_shape(architecture, b)):
        return f"weight from {i} to {j}" if i else f"bias of {j}"
    if not i:
        return f"bias of filter {j}"
    row, column, channel = np.add(np.unravel_index(i - 1, shape), 1)
    return f"filter {j}, row {row}, column {column}" + f", channel {channel}" * (shape[2] > 1)
