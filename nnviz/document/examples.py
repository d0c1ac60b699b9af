"""The projects that nnviz offers by name."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from nnviz.assets import asset
from nnviz.data.builtin.catalog import load_data
from nnviz.data.dataset import Progress
from nnviz.document import storage
from nnviz.document.bars import bars_project
from nnviz.document.blank import blank_project, homework_project
from nnviz.document.imported.pixels import with_pixels
from nnviz.document.layer_text import read_layers
from nnviz.document.project import Project
from nnviz.document.resnet import RESNET, resnet_project
from nnviz.document.three_tokens import attention_project
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.dense import Layer
from nnviz.errors import InputError, as_path, listing, look_up

FIRST_EXAMPLE = "spiral"


class Example(NamedTuple):
    title: str
    about: str
    make: Callable[[Progress], Project]


def _on(data: str, *hidden: Sequence[AnyLayer], **settings: Any) -> Callable[[Progress], Project]:
    """What isn't given is the default of `nnviz train`."""
    return lambda _: Project.create(load_data(data), *hidden, **settings)


EXAMPLES = {
    "spiral": Example(
        "Spiral",
        "Three tanh layers untangle two spiral arms",
        _on("spiral", [Layer(width, "tanh") for width in (8, 8, 4)], batch_size="all"),
    ),
    "circle": Example("Circle", "Four hidden neurons separate a disk from a ring", _on("circle")),
    "xor": Example("XOR", "One hidden layer solves what a straight line can't", _on("xor")),
    "blobs": Example("Blobs", "Three classes and softmax", _on("blobs")),
    "wave": Example("Wave", "Tanh neurons add up to a curve", _on("wave")),
    "houses": Example("House prices", "Linear regression is a single neuron", _on("houses", [])),
    "penguins": Example("Penguins", "Three species from four measurements", _on("penguins")),
    "mnist": Example("MNIST 784-200-10", "Train it, then draw a digit", _on("mnist")),
    "digits": Example(
        "Digits, trained",
        "Draw a digit, and the network reads it",
        lambda _: storage.read(asset("examples/digits.nnviz")),
    ),
    "bars": Example(
        "Bars, by hand", "Step through a convolution of 5 × 5 pixels", lambda _: bars_project()
    ),
    "lenet": Example(
        "LeNet",
        "Watch filters form, then draw a digit",
        _on("mnist", read_layers("conv:8:5:relu,maxpool:2,conv:16:5:relu,maxpool:2")),
    ),
    "digits-conv": Example(
        "Digits, convolutional",
        "Draw a digit and follow it through every feature map",
        lambda _: storage.read(asset("examples/digits-conv.nnviz")),
    ),
    "resnet18": Example(
        "ResNet-18",
        f"Names the object in your photo, out of 1,000 classes ({RESNET.megabytes} MB download)",
        resnet_project,
    ),
    "autoencoder": Example(
        "Autoencoder",
        "Compress each digit into two numbers, then rebuild it",
        _on("mnist", reconstruct=True),
    ),
    "vae": Example(
        "Variational autoencoder",
        "Generate new digits from random codes",
        _on(
            "mnist",
            read_layers("256:relu,sample:2,256:relu"),
            reconstruct=True,
            learning_rate=0.002,
        ),
    ),
    "diffusion": Example(
        "Diffusion",
        "Learn to remove noise, then generate new points of a spiral",
        _on("spiral", denoise=True),
    ),
    "cats": Example(
        "Cat or no cat", "Tell sketches of cats from other sketches", _on("cat-sketches")
    ),
    "names": Example("Names", "A small transformer learns to invent first names", _on("names")),
    "names-trained": Example(
        "Names, trained",
        "Type a few letters, and the network finishes the name",
        lambda _: storage.read(asset("examples/names.nnviz")),
    ),
    "sort": Example("Sort", "A transformer learns to put six digits in order", _on("sort")),
    "homework": Example(
        "Homework 3-2-2-1", "Small enough to work out by hand", lambda _: homework_project()
    ),
    "attention": Example(
        "Attention, by hand",
        "Step through attention on three tokens of two numbers each",
        lambda _: attention_project(),
    ),
    "empty": Example(
        "Blank project", "Type your own inputs, targets and weights", lambda _: blank_project()
    ),
}


def open_example(name: str, progress: Progress = lambda _: None) -> Project:
    example = look_up(EXAMPLES, name.strip().lower(), "example")
    return replace(example.make(progress), title=example.title)


def load(
    source: str | os.PathLike[str],
    pixels: str | None = None,
    *,
    progress: Progress = lambda _: None,
) -> Project:
    """Open a project file, an ONNX model, or an example by its name.

    `pixels` is what an imported model expects: "0..1", "0..255", "-1..1" or "mnist".
    `progress` is told the share of a download that is done.
    """
    as_path(source, "load")
    if pixels is not None and storage.is_imported(Path(source)):
        return storage.read_imported(Path(source), pixels)
    project = _open(source, progress)
    return project if pixels is None else with_pixels(project, pixels)


def _open(source: str | os.PathLike[str], progress: Progress) -> Project:
    name = str(source)
    if name.lower() in EXAMPLES and not Path(source).is_file():
        return open_example(name, progress)
    if not Path(source).suffix and not os.path.lexists(source):
        raise InputError(
            f"{source} is neither a file nor an example. "
            f"The examples are {listing(EXAMPLES, 'and')}."
        )
    return storage.read(source)
