"""A language model meets another text, which has its own characters and its own length."""

from dataclasses import replace

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.data.inputs import ASKS, Text
from nnviz.data.split import Split
from nnviz.data.text_data import only_known, target_of, windows
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Flags
from nnviz.engine.layers.position import Position
from nnviz.engine.network import Network
from nnviz.errors import InputError

PASSAGE = 40
"""So many equal characters in a row are taken for a passage that two texts share."""


def in_tokens_of(text: Text, data: Dataset) -> Dataset:
    """The data as a network for `text` reads it, without characters that it has no token for."""
    own, notes = data.input, list[str]()
    if own == text:
        return data
    is_too_long = text.is_lines and data.inputs > text.length
    if not isinstance(own, Text) or own.is_lines != text.is_lines or is_too_long:
        raise InputError(f"The network takes {text}, and {data.name} has {own}.")
    if own.has_answers != text.has_answers or not set(own.alphabet[1:]) & set(text.alphabet):
        raise InputError(f"The network was trained on a different kind of text from {data.name}.")

    def change(split: Split) -> Split:
        if text.is_prose:
            return windows(only_known([_whole(own, split)], text, notes)[0], text)
        x, y = text.points(only_known(own.texts(split.stored, split.y), text, notes))
        return replace(split, stored=x, labels=y)

    data = data.with_each(change, input=text, target=target_of(text))
    if text.is_prose and data.validation:
        data = replace(data, held=len(data.train) + np.arange(len(data.validation)))
    return replace(data, notes=(*data.notes, *notes[:1]))


def retokenized(network: Network, old: Text, new: Text, seed: int) -> Network:
    """Each character keeps its weights. New characters and positions get starting ones."""
    *hidden, _ = network.architecture.layers
    architecture = Architecture(new.shape, [*hidden, target_of(new).output_layer], softmax=True)
    start = Network.initialize(architecture, seed).astype(network.theta.dtype)
    weights, shared = [W.copy() for W in start.weights], sorted({*old.alphabet} & {*new.alphabet})
    was, now = ([text.alphabet.index(each) for each in shared] for text in (old, new))
    for layer, W, known in zip(hidden, weights, network.weights, strict=False):
        if layer.embeds:
            W[now] = known[was]
        elif isinstance(layer, Position):
            W[: old.length] = known[: new.length]
        else:
            W[:] = known
    weights[-1][:] = 0
    weights[-1][:, now] = network.weights[-1][:, was]
    return Network(architecture, weights)


def has_read(old: Dataset, points: Split, text: Text) -> Flags:
    """Which of the points are lines or questions that `old` trains on, or have passages of it."""
    assert isinstance(old.input, Text)
    if text.is_lines:
        known = set(_keys(old.input, old.pool))
        return np.array([key in known for key in _keys(text, points)], bool)
    read, new = _whole(old.input, old.pool), _whole(text, points)
    known = {read[i : i + PASSAGE] for i in range(0, len(read), PASSAGE)}
    found = np.zeros(len(points), bool)
    for i in range(len(new) - PASSAGE + 1):
        if new[i : i + PASSAGE] in known:
            found[i // text.length : (i + PASSAGE - 2) // text.length + 1] = True
    return found


def _keys(text: Text, points: Split) -> list[str]:
    lines = text.texts(points.stored, points.y)
    return [line.partition(ASKS)[0] for line in lines] if text.has_answers else lines


def _whole(text: Text, points: Split) -> str:
    """Each window ends with the character that the next one begins with."""
    parts = text.texts(points.stored, points.y)
    return "".join(parts) if text.is_lines else parts[0][0] + "".join(each[1:] for each in parts)
