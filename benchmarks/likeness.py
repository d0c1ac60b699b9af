"""Train the network that tells digits from other drawings: python -m benchmarks.likeness

It is written to resources/data/likeness.npy. No test digit takes part.
"""

from pathlib import Path

import numpy as np

import nnviz
from benchmarks import doodles
from nnviz.data.dataset import Dataset
from nnviz.data.handwriting.styles import generated_digits
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document import likeness
from nnviz.document.layer_text import read_layers

TAUGHT = (
    (doodles.one_of(doodles.LETTERS), 12_000),
    (doodles.one_of(doodles.FIGURES), 5000),
    (doodles.scribble, 10_000),
    (doodles.turned, 4000),
    (doodles.two_digits, 2000),
)
EPOCHS, HELD_OUT = 10, 10_000
FALSE_ALARMS = 0.002
"""The share of the held-out digits that is called unlike a digit."""


def digits_and_others():
    """The test split is only digits: half of them from MNIST's training set, half generated."""
    random = np.random.default_rng(0)
    real = random.permutation(nnviz.load_data("mnist").train.stored)[:30_000]
    digits = np.stack([real, generated_digits(len(real)).stored], axis=1).reshape(-1, 784)
    others = np.vstack([doodles.pictures(forms, count, random) for forms, count in TAUGHT])
    held, digits = (Split(x, np.ones(len(x), int)) for x in np.split(digits, [HELD_OUT]))
    others = Split((255 * others).round().astype(np.uint8), np.zeros(len(others), int))
    train = Split.joined(digits, others)
    return Dataset("likeness", Pictures(28, 28), Classes(("other", "digit")), train, held)


def trained_weights(data):
    project = nnviz.Project.create(
        data,
        read_layers(likeness.LAYERS)[:-1],
        learning_rate=0.003,
        batch_size=128,
        augment=True,
        schedule="cosine",
        schedule_epochs=EPOCHS,
    )
    network = nnviz.train(project, EPOCHS).network
    z = np.vstack([network.signals(x).z[-1] for x in np.split(data.test.x, 100)])
    theta = network.theta.copy()
    network.architecture.matrices(theta)[-1][0] -= np.quantile(z, FALSE_ALARMS)
    return theta


if __name__ == "__main__":
    path = Path(__file__).parents[1] / "resources" / likeness.WEIGHTS
    np.save(path, trained_weights(digits_and_others()))
