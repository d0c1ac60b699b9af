"""The test accuracy on a folder of pictures, seed by seed: the default network, and two others.

Those are the dense and the convolutional candidate that do best across folds of the training
pictures.
"""

import argparse
import sys
from dataclasses import replace
from itertools import product
from statistics import mean

import numpy as np

import nnviz
from nnviz.data.split import Split
from nnviz.document.layer_text import read_layers

SEEDS, FOLDS, EPOCHS, LEAST = range(5), 3, 40, 0.73
LEAST_DENSE = 0.66
"""For 32 ReLU neurons and the default settings. Both targets are for the cat photos."""
_PLAIN = "conv:16:3:relu,maxpool:2,conv:32:3:relu,maxpool:2,dropout:0.5"
_DEEPER = "conv:16:3:relu,maxpool:2,conv:32:3:relu,maxpool:2,conv:64:3:relu,avgpool:4"
_NORMALIZED = (
    "conv:16:3:relu,maxpool:2,batchnorm,conv:32:3:relu,maxpool:2,batchnorm,"
    "conv:64:3:relu,avgpool:4,dropout:0.3"
)
CANDIDATES = [(_PLAIN, False), (_PLAIN, True), (_DEEPER, True), (_NORMALIZED, True)]
"""The hidden layers, and whether to augment."""
DENSE = list(product((16, 32, 128), (0.00002, 0.00005, 0.0002, 0.001)))
"""The width and the learning rate."""


def accuracy(project, epochs=None):
    return nnviz.evaluate(nnviz.train(project, epochs)).test.accuracy


def dense(data, candidate, seed):
    width, rate = candidate
    hidden = [nnviz.Layer(width, "relu")]
    return accuracy(nnviz.Project.create(data, hidden, seed=seed, learning_rate=rate))


def convolutional(data, candidate, seed):
    hidden, augment = candidate
    settings = {"learning_rate": 0.003, "schedule": "cosine", "schedule_epochs": EPOCHS}
    project = nnviz.Project.create(
        data, read_layers(hidden), seed=seed, augment=augment, **settings
    )
    return accuracy(project, EPOCHS)


def folds(data):
    x, y = data.train.stored, data.train.y
    for fold in range(FOLDS):
        held = np.arange(len(y)) % FOLDS == fold
        yield replace(data, train=Split(x[~held], y[~held]), test=Split(x[held], y[held]))


def report(name, accuracies):
    each = " ".join(f"{value:.1%}" for value in accuracies)
    print(f"{name}: mean {mean(accuracies):.1%} of {each}", flush=True)
    return mean(accuracies)


def tested_best(data, score, candidates):
    def across_folds(candidate):
        scores = [score(fold, candidate, seed) for seed, fold in enumerate(folds(data))]
        return report(f"Held-out training pictures, {candidate}", scores)

    best = max(candidates, key=across_folds)
    return report(f"Test, {best}", [score(data, best, seed) for seed in SEEDS])


def measure(data):
    """Whether it meets the targets."""
    report("Test, default", [accuracy(nnviz.Project.create(data, seed=seed)) for seed in SEEDS])
    plain = nnviz.Project.create(data, [nnviz.Layer(32, "relu")])
    is_learned = report("Test, dense with the defaults", [accuracy(plain)]) >= LEAST_DENSE
    tested_best(data, dense, DENSE)
    return tested_best(data, convolutional, CANDIDATES) >= LEAST and is_learned


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="a folder of pictures, or the name of a picture set")
    try:
        sys.exit(not measure(nnviz.load_data(parser.parse_args().folder)))
    except nnviz.InputError as error:
        parser.error(str(error))
