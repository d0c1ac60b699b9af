"""The explainer of each kind of layer, which knows how it is drawn and written."""

from nnviz.engine.architecture import Architecture
from nnviz.engine.layers import counterparts
from nnviz.engine.layers.kind import Kind
from nnviz.explain.layers.explainer import Explainer
from nnviz.explain.parts import Weight

EXPLAINERS: dict[type[Kind], type[Explainer]] = counterparts(__name__)


def explainer_of(architecture: Architecture, b: int) -> Explainer:
    layer = architecture.layers[b - 1]
    return EXPLAINERS[type(layer)](architecture, layer, b)


def explainers(architecture: Architecture) -> dict[int, Explainer]:
    """By b = 1 … B."""
    return {b: explainer_of(architecture, b) for b in range(1, architecture.depth + 1)}


def entry_name(architecture: Architecture, weight: Weight) -> str:
    return explainer_of(architecture, weight.layer).entry_name(weight.source, weight.target)
