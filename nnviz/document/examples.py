"""The projects that nnviz offers by name."""

from dataclasses import dataclass
from typing import Literal

from nnviz.data.catalog import load_data
from nnviz.document.project import Project
from nnviz.engine.architecture import Layer
from nnviz.errors import look_up

FIRST_EXAMPLE = "spiral"


@dataclass(frozen=True)
class Example:
    title: str
    about: str
    data: str
    hidden: tuple[Layer, ...] | None = None
    """None takes the data set's default, as `nnviz train` does."""
    batch_size: Literal["all"] | None = None


EXAMPLES = {
    "spiral": Example(
        "Spiral",
        "Three tanh layers untangle two spiral arms",
        "spiral",
        (Layer(8, "tanh"), Layer(8, "tanh"), Layer(4, "tanh")),
        "all",
    ),
    "circle": Example("Circle", "Four straight cuts combine into a closed boundary", "circle"),
    "xor": Example("XOR", "One hidden layer solves what no line can", "xor"),
    "blobs": Example("Blobs", "Three classes and softmax", "blobs"),
    "wave": Example("Wave", "Tanh neurons add up to a curve", "wave"),
    "houses": Example("House prices", "Linear regression is a single neuron", "houses", ()),
    "penguins": Example("Penguins", "Three species from four measurements", "penguins"),
    "mnist": Example("MNIST 784-200-10", "Train it, then draw a digit", "mnist"),
}


def open_example(name: str) -> Project:
    example = look_up(EXAMPLES, name.strip().lower(), "example")
    return Project.create(load_data(example.data), example.hidden, batch_size=example.batch_size)
