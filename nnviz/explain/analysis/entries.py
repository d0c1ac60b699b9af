"""What the entries of a layer's W stand for."""

from nnviz.engine.architecture import Architecture
from nnviz.explain.layers import explainer_of
from nnviz.explain.parts import Weight


def kernel_shape(architecture: Architecture, b: int) -> tuple[int, int, int] | None:
    """The rows, columns and channels of a layer's kernels, if it has any."""
    window = architecture.layers[b - 1].window
    if not window.all_channels:
        return None
    return window.size, window.size, architecture.output_shapes[b - 1][2]


def entry_name(architecture: Architecture, weight: Weight) -> str:
    return explainer_of(architecture, weight.layer).entry_name(weight.source, weight.target)
