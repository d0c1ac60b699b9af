"""Train the digits-conv example, in about an hour: python -m benchmarks.reader

It is written to resources/examples/digits-conv.nnviz. No test digit takes part.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

import nnviz
from nnviz.data.builtin.catalog import with_generated
from nnviz.data.handwriting.styles import generated_digits
from nnviz.data.split import Split
from nnviz.document import edits
from nnviz.document.layer_text import read_layers

HIDDEN = (
    "conv:32:5:relu,maxpool:2,conv:64:3:relu,batchnorm,conv:64:3:relu,maxpool:2,batchnorm,256:relu"
)
NARROWEST = 0.05
"""Generated digits that are narrower than all but this share of the real ones pass for 1s."""


def stage(project, epochs, **settings):
    start = edits.change_settings(edits.restart(project), schedule_epochs=epochs, **settings)
    return nnviz.train(start, epochs)


def roughly():
    data = nnviz.load_data("mnist", generated=70_000)
    project = nnviz.Project.create(data, read_layers(HIDDEN), augment=True, schedule="cosine")
    return stage(project, 26, learning_rate=0.002)


def breadths(digits):
    """The variance of each digit's ink across its long axis, as a share of that along it."""
    places = np.indices((28, 28), np.float32).reshape(2, -1)
    ink = digits.x / digits.x.sum(axis=1, keepdims=True)
    means = ink @ places.T
    squares = (ink @ (places[:, None] * places).reshape(4, -1).T).reshape(-1, 2, 2)
    across, along = np.linalg.eigvalsh(squares - means[:, None] * means[:, :, None]).T
    return across / along


def clear_digits(real):
    """With twice as many 1s, which have the most forms and cause the most training errors."""
    digits, known = generated_digits(110_000, seed=1), breadths(real)
    least = np.array([np.quantile(known[real.y == digit], NARROWEST) for digit in range(10)])
    is_broad = breadths(digits) > least[digits.y]
    kept = (digits.y == 1) | (is_broad & (np.arange(len(digits)) < len(digits) / 2))
    return Split(digits.stored[kept], digits.y[kept])


def finely(project):
    """The last epoch is on undistorted digits, as they will come in use."""
    mnist = nnviz.load_data("mnist")
    project = replace(project, data=with_generated(mnist, clear_digits(mnist.train)))
    project = stage(project, 6, learning_rate=0.0006)
    return stage(project, 1, learning_rate=0.00005, augment=False)


if __name__ == "__main__":
    path = Path(__file__).parents[1] / "resources/examples/digits-conv.nnviz"
    nnviz.save(edits.weights_only(finely(roughly())), path)
