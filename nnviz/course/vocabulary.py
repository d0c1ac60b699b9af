"""All that a condition can be about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from nnviz.course.deeds import DEEDS, deeds_of
from nnviz.course.situation import Situation
from nnviz.document.kernels import READY_KERNELS, kernel_of
from nnviz.document.layer_text import TRANSFORMER, layers_text
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.layers import KINDS
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.optimizers import OPTIMIZERS


@dataclass(frozen=True)
class Term:
    words: str
    about: Literal["scores", "layers", "settings", "weights", "deeds"]
    value: Callable[[Situation], Any]
    """None where the project has no such thing, as a regression has no accuracy."""
    kind: Literal["number", "share", "name", "names", "layers"] = "number"
    options: Mapping[str, str] = field(default_factory=dict)
    """Each name that it can have, with its words."""


def _labels(*tables: Mapping[str, Any]) -> dict[str, str]:
    return {name: each.label for table in tables for name, each in table.items()}


def _hidden(now: Situation) -> str:
    return layers_text(now.project.architecture.layers[:-1])


def _output(now: Situation) -> str:
    architecture = now.project.architecture
    return "softmax" if architecture.softmax else architecture.layers[-1].activation


def _parts(now: Situation) -> set[str]:
    hidden = now.project.architecture.layers[:-1]
    shapes = now.project.architecture.shapes
    weighted = (layer for layer, shape in zip(hidden, shapes, strict=False) if all(shape))
    blocks = {TRANSFORMER} if TRANSFORMER in _hidden(now) else set()
    return {layer.name for layer in hidden} | {layer.activation for layer in weighted} | blocks


def _weights_changed(now: Situation) -> int | None:
    before, after = now.start.network.theta, now.project.network.theta
    return int(np.count_nonzero(before != after)) if before.shape == after.shape else None


def _ready_kernels(now: Situation) -> set[str]:
    network = now.project.network
    first = network.architecture.layers[0]
    if not isinstance(first, Conv):
        return set()
    kernels = [kernel_of(network, 1, j + 1)[..., 0] for j in range(first.filters)]
    return {
        name
        for name, ready in READY_KERNELS.items()
        if any(np.allclose(kernel, ready.entries(first.kernel)) for kernel in kernels)
    }


def _setting(name: str, words: str, *more: Any) -> Term:
    return Term(words, "settings", lambda now: getattr(now.project.settings, name), *more)


VOCABULARY = {
    "accuracy": Term("accuracy", "scores", lambda now: now.score(now.held_out).accuracy, "share"),
    "rmse": Term("RMSE", "scores", lambda now: now.score(now.held_out).rmse),
    "loss": Term("loss", "scores", lambda now: now.score(now.held_out).loss),
    "train_loss": Term("training loss", "scores", lambda now: now.score("train").loss),
    "parameters": Term("parameters", "layers", lambda now: now.project.architecture.parameters),
    "depth": Term("layers", "layers", lambda now: now.project.architecture.depth),
    "width": Term("widest hidden layer", "layers", lambda now: now.project.width),
    "skips": Term("skip connections", "layers", lambda now: len(now.project.architecture.skips)),
    "hidden": Term("hidden layers", "layers", _hidden, "layers"),
    "output": Term(
        "output activation",
        "layers",
        _output,
        "name",
        _labels(ACTIVATIONS) | {"softmax": "Softmax"},
    ),
    "uses": Term(
        "hidden layers",
        "layers",
        _parts,
        "names",
        _labels(KINDS, ACTIVATIONS) | {TRANSFORMER: "Transformer"},
    ),
    "degree": Term("polynomial degree", "layers", lambda now: now.project.preprocessing.degree),
    "optimizer": _setting("optimizer", "optimizer", "name", _labels(OPTIMIZERS)),
    "learning_rate": _setting("learning_rate", "learning rate"),
    "batch_size": Term("batch size", "settings", lambda now: now.project.batch_size),
    "l1": _setting("l1", "L1 penalty"),
    "l2": _setting("l2", "L2 penalty"),
    "patience": _setting("patience", "patience of early stopping"),
    "frozen": _setting("frozen", "frozen layers"),
    "balance": Term(
        "class balancing",
        "settings",
        lambda now: "on" if now.project.settings.balance else "off",
        "name",
        {"on": "On", "off": "Off"},
    ),
    "epoch": Term("epochs", "weights", lambda now: now.project.epoch),
    "weights_changed": Term("changed weights", "weights", _weights_changed),
    "kernel": Term("ready kernels", "weights", _ready_kernels, "names", _labels(READY_KERNELS)),
    "did": Term(
        "done", "deeds", deeds_of, "names", {name: each.words for name, each in DEEDS.items()}
    ),
}
_SUBJECTS = {
    "parameters": "Number of parameters",
    "depth": "Number of layers",
    "skips": "Number of skip connections",
    "frozen": "Number of frozen layers",
    "width": "Neurons in the widest hidden layer",
    "uses": "The hidden layers",
    "hidden": "List of hidden layers",
    "epoch": "Epochs trained",
    "weights_changed": "Number of changed weights",
    "kernel": "The first layer's kernels",
    "did": "The student",
}
_VERBS = {
    "uses": {"is": "use", "is_not": "don't use"},
    "kernel": {"is": "include", "is_not": "don't include"},
    "did": {"is": "must", "is_not": "must not"},
}


def subject_of(name: str) -> str:
    """How a teacher's sentence about it begins."""
    words = VOCABULARY[name].words
    return _SUBJECTS.get(name, words[0].upper() + words[1:])


def verbs_of(name: str) -> dict[str, str]:
    """How that sentence can go on, for each test. The usual one is first."""
    term, same = VOCABULARY[name], {"is": "is", "is_not": "is not"}
    if term.kind not in ("number", "share"):
        return _VERBS.get(name, same)
    most, least = {"at_most": "is at most"}, {"at_least": "is at least"}
    return (least | most if term.kind == "share" else most | least) | same
