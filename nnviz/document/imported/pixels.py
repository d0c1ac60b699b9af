"""Pictures as an imported network expects them.

Every network in nnviz takes pixels from 0 to 1, and digits of 28 × 28. Another range, or a border
around the digit, goes into the first layer. So the views, training and the exports need no case
for either.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnviz.data.builtin import shipped
from nnviz.data.inputs import Digits, Input
from nnviz.data.preprocessing import PIXEL_RANGES, Pixels
from nnviz.data.split import Split
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.kind import Maps, Shape
from nnviz.engine.layers.layer_norm import LayerNorm
from nnviz.engine.layers.normalization import EPSILON, BatchNorm
from nnviz.engine.network import Network
from nnviz.errors import InputError, look_up

BORDERS: dict[Shape, int] = {Digits().shape: 0, Maps((32, 32, 1)): 2}
"""The pictures that a digit reader takes, and the black rings that make MNIST's so large."""
FEWEST_DIGITS, MOST_DIGITS, MULTIPLICATIONS = 100, 1000, 2 * 10**9
"""Each range is tried on as many digits as that work allows."""
READS_DIGITS = 0.5
"""The accuracy below which a network was made for other pictures. Guessing gives 0.1."""
TIE, NEAR, UNSURE, CLEARLY_LOWER = 0.005, 0.03, 1, 2 / 3
"""Two gaps between accuracies, a loss, and a ratio of losses."""
_NOTE = "The model gets pixels"


class Trial(NamedTuple):
    accuracy: float
    loss: float


def trials(network: Network, shape: Shape) -> dict[str, Trial]:
    """How well each range reads MNIST's training digits. Empty unless one of them does."""
    architecture = network.architecture
    if shape not in BORDERS or architecture.outputs != 10:
        return {}
    count = min(max(MULTIPLICATIONS // architecture.cost, FEWEST_DIGITS), MOST_DIGITS)
    digits, rings = shipped.mnist_part("train", count), (BORDERS[shape],) * 2
    x = np.pad(digits.x.reshape(count, *Digits().image_shape), [(0, 0), rings, rings])
    scorer = Network(replace(architecture, softmax=False), network.weights, network.statistics)
    found = {}
    for name, each in PIXEL_RANGES.items():
        z = scorer(x.reshape(count, -1) * each.factor + each.shift).astype(float)
        if architecture.layers[-1].activation == "sigmoid":
            z = np.log(z + 1e-12)
        losses = np.logaddexp.reduce(z, axis=1) - z[np.arange(count), digits.labels]
        accuracy = np.mean(z.argmax(axis=1) == digits.labels)
        found[name] = Trial(float(accuracy), float(np.nan_to_num(losses.mean(), nan=np.inf)))
    return found if max(each.accuracy for each in found.values()) >= READS_DIGITS else {}


def best_range(found: dict[str, Trial]) -> str:
    """A ReLU network is about as accurate at any scale, and may even be a little more accurate at
    a wrong one. So the loss decides among the ranges that come near the best accuracy.

    But larger pixels also lower the loss of a network that is merely unsure of itself. So 0 to 1
    stays unless that range is more accurate, or its loss is clearly lower.
    """
    best = max(each.accuracy for each in found.values())
    near = [k for k, t in found.items() if best - t.accuracy <= (NEAR if t.loss < UNSURE else TIE)]
    name = min(near, key=lambda name: found[name].loss)
    usual, other = found["0..1"], found[name]
    is_better = other.accuracy > usual.accuracy + TIE or other.loss < CLEARLY_LOWER * usual.loss
    return name if is_better or "0..1" not in near else "0..1"


def reads_digits(input: Input, classes: tuple[str, ...]) -> bool:
    return isinstance(input, Digits) and classes == tuple("0123456789")


def range_name(pixels: str) -> str:
    name = "".join(pixels.lower().split()).replace("−", "-") if isinstance(pixels, str) else pixels
    look_up(PIXEL_RANGES, name, "range of pixels")
    return name


def pixels_note(name: str, reason: str = "") -> str:
    return f"{_NOTE} {PIXEL_RANGES[name].label}{reason}."


def notes_on_pixels(project: Project) -> list[str]:
    return [note for note in project.data.notes if note.startswith(_NOTE)]


def with_pixels(project: Project, pixels: str) -> Project:
    """The same imported network, as if it had been opened with this range."""
    name, old, data = range_name(pixels), project.preprocessing.pixels, project.data
    if old is None:
        raise InputError("The range of pixels can be chosen only for an imported picture model.")
    if name == old.range:
        return project
    before, after = PIXEL_RANGES[old.range], PIXEL_RANGES[name]
    factor, shift = after.factor / before.factor, (after.shift - before.shift) / before.factor
    network = _rescaled(project.network, data.input.shape, factor, shift, old.border)
    if data.is_stand_in:
        points = data.train
        if not reads_digits(data.input, data.classes):
            points = Split(points.stored, data.target.answered(network(points.x).astype(float)))
        notes = [note for note in data.notes if not note.startswith(_NOTE)]
        data = replace(data, train=points, test=points, notes=(*notes, pixels_note(name)))
    return replace(
        project,
        data=data,
        preprocessing=replace(project.preprocessing, pixels=Pixels(name, old.border)),
        checkpoint=replace(project.checkpoint, network=network, moments=(), updates=0),
    ).noting(pixels_note(name))


def taking(network: Network, shape: Shape, pixels: Pixels) -> Network:
    """From a network that expects such pictures, one that takes nnviz's own."""
    wanted = PIXEL_RANGES[pixels.range]
    network = _rescaled(network, shape, wanted.factor, wanted.shift, 0)
    return _without_border(network, shape, pixels.border) if pixels.border else network


def can_lose_border(network: Network) -> bool:
    architecture, i = network.architecture, _first(network)
    if any(s <= i for s, _ in architecture.skips):
        return False
    return architecture.reads_pictures or isinstance(architecture.layers[i], Layer)


def _first(network: Network) -> int:
    """The place of the first layer that acts on a prediction."""
    return next(i for i, layer in enumerate(network.architecture.layers) if not layer.drops)


def _rescaled(network: Network, shape: Shape, factor: float, shift: float, border: int) -> Network:
    """x ↦ network(factor · x + shift). So many rings of its padding stand for black pixels."""
    if (factor, shift) == (1, 0):
        return network
    architecture, i = network.architecture, _first(network)
    weights, statistics = list(network.weights), list(network.statistics)
    layer, W = architecture.layers[i], weights[i].astype(float)
    pads_with_zeros = isinstance(layer, Conv) and layer.padding > border
    if any(s <= i for s, _ in architecture.skips):  # A skip reads the pixels too.
        return _rescaled(_behind_copy(network, shape, 0), shape, factor, shift, border)
    if layer.mixes and not (shift and pads_with_zeros):
        W = np.vstack([W[0] + shift * W[1:].sum(axis=0), factor * W[1:]])
    elif isinstance(layer, BatchNorm):
        mean, variance = statistics[i].astype(float)
        statistics[i] = np.array([(mean - shift) / factor, variance / factor**2])
        W[1] *= factor * np.sqrt((statistics[i][1] + EPSILON) / (variance + EPSILON))
    elif not isinstance(layer, LayerNorm):  # That one undoes any such scaling itself.
        if isinstance(layer, Conv):
            layers = list(architecture.layers)
            layers[i] = layer.changed(padding=layer.padding - border)
            architecture = Architecture(_padded(shape, border), layers, architecture.softmax)
            network = Network(architecture, weights, statistics)
        return _rescaled(_behind_copy(network, shape, border), shape, factor, shift, border)
    weights[i] = W.astype(network.theta.dtype)
    return Network(architecture, weights, statistics)


def _without_border(network: Network, shape: Shape, border: int) -> Network:
    """Black pixels are zeros, so the border is a convolution's padding."""
    architecture, i, inner = network.architecture, _first(network), _padded(shape, -border)
    layers = list(architecture.layers)
    if not isinstance(layer := layers[i], Conv):
        return _behind_copy(network, inner, border)
    layers[i] = layer.changed(padding=layer.padding + border)
    architecture = Architecture(inner, layers, architecture.softmax)
    return Network(architecture, network.weights, network.statistics)


def _behind_copy(network: Network, shape: Shape, border: int) -> Network:
    """With a new first layer, which passes the picture on inside a black border."""
    old, channels = network.architecture, shape[-1]
    layers = [Conv(channels, 1, "identity", padding=border), *old.layers]
    W = np.eye(channels + 1, channels, -1, network.theta.dtype)
    statistics = [np.empty((0, 0)), *network.statistics]
    return Network(Architecture(shape, layers, old.softmax), [W, *network.weights], statistics)


def _padded(shape: Shape, border: int) -> Maps:
    return Maps((shape[0] + 2 * border, shape[1] + 2 * border, shape[2]))
