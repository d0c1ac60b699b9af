"""What a new project starts with. Tuned for each built-in data set, and sized for any other."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from nnviz.data.builtin.catalog import DATA_SETS
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Pictures, Text
from nnviz.document.layer_text import read_layers
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.attention import Attention
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.dropout import Dropout
from nnviz.engine.layers.pooling import MaxPool


def _rates(sgd: float, momentum: float, adam: float) -> Mapping[str, float]:
    """AdaGrad's steps keep shrinking, and RMSProp's lack the momentum that steadies Adam's."""
    derived = {"adagrad": 10 * adam, "rmsprop": adam / 2}
    rates = {"sgd": sgd, "momentum": momentum, "adam": adam}
    return rates | {name: float(f"{rate:.3g}") for name, rate in derived.items()}


class Defaults(NamedTuple):
    hidden: tuple[AnyLayer, ...]
    epochs: int
    batch_size: int | None = 32
    learning_rates: Mapping[str, float] = _rates(0.1, 0.03, 0.01)
    schedule: Mapping[str, Any] = {}
    """The settings that make the learning rate fall, if it should."""
    initialization: str = "suited"


def _tanh(*widths: int) -> tuple[Layer, ...]:
    return tuple(Layer(width, "tanh") for width in widths)


_BY_DATA = {
    "spiral": Defaults((Layer(8, "relu"),) * 3, 300, 16, _rates(0.1, 0.015, 0.01)),
    "circle": Defaults(_tanh(4, 2), 200),
    "xor": Defaults(_tanh(8), 200),
    "blobs": Defaults(_tanh(4), 100),
    "wave": Defaults(_tanh(8), 500),
    # Mini-batches would jitter around the least-squares solution and never settle on it.
    "houses": Defaults(_tanh(4), 1000, batch_size=None),
    "mnist": Defaults((Layer(200, "relu"),), 8, 128, _rates(0.3, 0.1, 0.001)),
}


# A filter reads a few pixels, so a picture's brightness doesn't set the size of its steps.
_RATES_FOR_FILTERS = _rates(0.05, 0.01, 0.001)
# A network as deep as ResNet-18 comes trained, and larger steps would undo that.
_RATES_FOR_FINE_TUNING = _rates(0.005, 0.001, 0.0001)


def defaults_for(data: Dataset, layers: Sequence[AnyLayer] = (), frozen: int = 0) -> Defaults:
    """They also depend on the layers, if those are given, and on how many are `frozen`."""
    if isinstance(data.input, Text):
        return _for_text(data.input, len(data.train), layers)
    if data.target.denoises:
        return _for_diffusion(len(data.train))
    defaults = _for_data(data)
    if data.target.reconstructs:
        return _for_autoencoder(data, defaults, any(layer.samples for layer in layers))
    if frozen and isinstance(data.input, Pictures) and not any(e.mixes for e in layers[frozen:-1]):
        return _for_last_layer(data, defaults)
    if filters := sum(layer.window.all_channels for layer in layers):
        rates = _RATES_FOR_FILTERS if filters < 12 else _RATES_FOR_FINE_TUNING
        if data.has_photos:
            epochs = min(_epochs(len(data.train), defaults.batch_size or 32, 600), 40)
            defaults = defaults._replace(epochs=epochs)
        return defaults._replace(learning_rates=rates)
    return _for_depth(defaults, sum(layer.mixes for layer in layers[frozen:-1]))


def _for_depth(usual: Defaults, hidden: int) -> Defaults:
    """The steps of all layers add up in f(x), so past ten hidden ones, γ falls as 1 / depth."""
    if hidden <= 10:
        return usual
    rates = {
        name: float(f"{rate * 10 / hidden:.2g}") for name, rate in usual.learning_rates.items()
    }
    return usual._replace(learning_rates=rates)


def _for_data(data: Dataset) -> Defaults:
    if data.input.is_handwriting and (data.options.size or 0) in range(1, 20_000):
        return _for_pictures(data)._replace(hidden=_BY_DATA["mnist"].hidden)
    if is_built_in(data) and data.name in _BY_DATA:
        return _BY_DATA[data.name]
    if data.has_photos:
        return _for_pictures(data)._replace(hidden=_for_photos(min(data.input.image_shape[:2])))
    if isinstance(data.input, Pictures):
        return _for_pictures(data)
    if data.input.names and not is_built_in(data):
        return _for_table(data)
    return Defaults(_tanh(6), 100)


def is_built_in(data: Dataset) -> bool:
    """The name alone can't tell, because a user's file or folder may have any."""
    entry = DATA_SETS.get(data.name)
    return bool(entry and (entry.input, entry.target.name) == (data.input, data.target.own.name))


def _for_autoencoder(data: Dataset, usual: Defaults, samples: bool) -> Defaults:
    """The loss adds up over the outputs, so plain gradients grow with their number."""
    side, adam = Layer(16, "tanh"), usual.learning_rates["adam"]
    step = 0.4
    if isinstance(data.input, Pictures):
        side, adam = Layer(256, "relu"), 0.002
        if samples:  # The loss is then the cross-entropy, which curves far less.
            adam, step = 0.001, 4
    sgd = float(f"{min(0.03, step / data.outputs):.1g}")
    hidden = side, Layer(2 if data.inputs > 2 else 1, "identity"), side
    return Defaults(hidden, max(usual.epochs, 10), usual.batch_size, _rates(sgd, sgd / 5, adam))


def _for_diffusion(count: int) -> Defaults:
    """Sines draw the shape's details. A few points would soon be learned by heart."""
    hidden = Layer(64, "sine"), Layer(64, "silu"), Layer(64, "silu")
    epochs = ceil(min(max(8 * count, 2000), 8000) / ceil(count / 256))
    schedule = {"schedule": "cosine", "schedule_epochs": epochs}
    rates = _rates(0.1, 0.03, 0.01)
    return Defaults(hidden, epochs, 256, rates, schedule, "wide")


def _for_photos(side: int) -> tuple[AnyLayer, ...]:
    """Convolution and pooling in turn, until the maps are a few pixels wide."""
    layers: list[AnyLayer] = []
    while side >= 16 or (side >= 8 and len(layers) < 4):
        stride = max(side // 48, 1)
        size = max(3, stride + 1)
        layers += [Conv(32 if layers else 16, size, "relu", stride=stride), MaxPool(2)]
        side = ((side - size) // stride + 1) // 2
    return (*layers, Dropout(0.5))


def _for_last_layer(data: Dataset, usual: Defaults) -> Defaults:
    if data.from_pen and len(data.train) <= 10_000:
        return Defaults(usual.hidden, 60, None, _rates(0.01, 0.003, 0.003))
    epochs = min(_epochs(len(data.train), usual.batch_size or 32, 150), 40)
    return usual._replace(epochs=epochs, learning_rates=_rates(0.01, 0.002, 0.002))


def _for_pictures(data: Dataset) -> Defaults:
    count = len(data.train)
    width = 32 if count < 5000 else 128
    most = min(16 if count < 500 else 32 if count < 1000 else 64 if count < 20_000 else 128, count)
    # A last batch of a few pictures would end every epoch on its noisiest step.
    batch_size = min(range(most, most * 3 // 4, -1), key=lambda size: -count % size)
    # Pixels are never negative, so a step moves all of a neuron's weights the same way, and z by
    # the picture's total brightness times as much. That is about 100 for a digit and 1,500 for a
    # color photo, whose accuracy would jump from epoch to epoch at a digit's learning rate.
    brightness = data.train.first(200).stored.sum(axis=1, dtype=np.uint32).mean() / 255
    slower = 1 if brightness < 300 else 5 if brightness < 1100 else 20
    rates = _rates(0.05 / slower, 0.01 / slower, 0.001 / slower)
    return Defaults((Layer(width, "relu"),), _epochs(count, batch_size, 2000), batch_size, rates)


def _for_text(text: Text, count: int, layers: Sequence[AnyLayer]) -> Defaults:
    """A small transformer. The wider one is, the smaller the steps that it can take."""
    width, batch_size = (32, 32) if text.is_lines else (64, 16)
    hidden = read_layers(f"embed:{width},position,transformer:4,transformer:4,layernorm")
    layers, adam = layers or hidden, 0.01
    if any(isinstance(layer, Attention) for layer in layers):
        adam = min(0.256 / max(layers[0].units, 1), 0.01)
    steps = ceil(count / batch_size)
    # Unlike a cosine, this never reaches 0, so training can go on for as long as one likes.
    schedule = {"schedule": "inverse", "schedule_epochs": max(round(500 / steps), 1)}
    rates = _rates(30 * adam, 10 * adam, float(f"{adam:.2g}"))
    # Free text is soon learned by heart, whereas answers that follow a rule take many steps.
    epochs = _epochs(count, batch_size, 2800) if text.has_answers else min(ceil(4000 / steps), 10)
    return Defaults(tuple(hidden), epochs, batch_size, rates, schedule)


def _for_table(data: Dataset) -> Defaults:
    count = len(data.train)
    width = 8 if count < 1000 else 16 if count < 10_000 else 64
    batch_size = 32 if count < 10_000 else 128
    rates = _rates(0.03, 0.01, 0.003)
    return Defaults((Layer(width, "relu"),), _epochs(count, batch_size, 1500), batch_size, rates)


def _epochs(count: int, batch_size: int, steps: int) -> int:
    """A round number of epochs that takes about so many steps."""
    return min(max(round(steps * batch_size / count / 5) * 5, 10), 200)
