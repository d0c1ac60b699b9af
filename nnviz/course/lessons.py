"""The built-in lessons, in the order of a first course."""

from functools import cache

from nnviz.assets import asset
from nnviz.course.assignment import Assignment
from nnviz.course.reading import from_text

WEEKS = {
    "One neuron": ("linear-regression", "logistic-regression"),
    "Layers of neurons": ("features", "anatomy", "matrices"),
    "How a network learns": ("gradient-descent", "backpropagation", "optimizers"),
    "Hidden layers at work": ("activations", "not-convex", "depth"),
    "Classifying pictures": ("cats", "softmax", "mnist", "untangling"),
    "Overfitting": ("dropout", "validation"),
    "Convolution": ("kernels", "shifted-digits"),
    "Deep networks": ("batch-normalization", "skips", "transfer"),
    "Can you trust it?": ("rare-class", "shortcut"),
    "Predicting text": ("pairs", "memory"),
    "Attention": ("attention", "heads"),
    "Making new things": ("autoencoder", "new-digits", "diffusion"),
}
"""A lesson's name is that of its file. A student's tick is stored under it, so it must stay."""

NAMES = tuple(name for names in WEEKS.values() for name in names)


@cache
def lesson(name: str) -> Assignment:
    path = asset("lessons") / f"{name}.toml"
    return from_text(path.read_text("utf-8"), path, path.parent, name)


def lessons() -> list[Assignment]:
    return [lesson(name) for name in NAMES]
