"""What a new project starts with. These learn well on every built-in data set."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nnviz.data.dataset import Dataset
from nnviz.engine.architecture import Layer


@dataclass(frozen=True)
class Defaults:
    hidden: tuple[Layer, ...]
    epochs: int
    batch_size: int | None = 32
    learning_rates: Mapping[str, float] = field(
        default_factory=lambda: {"sgd": 0.1, "momentum": 0.03, "adam": 0.01}
    )


def _tanh(*widths: int) -> tuple[Layer, ...]:
    return tuple(Layer(width, "tanh") for width in widths)


_BY_DATA = {
    "spiral": Defaults(
        (Layer(8, "relu"),) * 3, 300, 16, {"sgd": 0.1, "momentum": 0.015, "adam": 0.01}
    ),
    "circle": Defaults(_tanh(4, 2), 200),
    "xor": Defaults(_tanh(8), 200),
    "blobs": Defaults(_tanh(4), 100),
    "wave": Defaults(_tanh(8), 500),
    # Mini-batches would jitter around the least-squares solution and never settle on it.
    "houses": Defaults(_tanh(4), 1000, batch_size=None),
    "mnist": Defaults((Layer(200, "relu"),), 8, 128, {"sgd": 0.3, "momentum": 0.1, "adam": 0.001}),
}


def defaults_for(data: Dataset) -> Defaults:
    return _BY_DATA.get(data.name, Defaults(_tanh(6), 100))
