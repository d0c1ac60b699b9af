"""How well digits are read: python -m benchmarks.digits [STROKES.jsonl.gz]

The file holds one drawing a line, with its `label` and its `strokes`.
"""

import gzip
import json
import sys
from statistics import median

import numpy as np

import nnviz
from nnviz.data.handwriting.strokes import picture_of

PUBLISHED = (  # The hidden widths, the loss, and the test error in percent on LeCun's MNIST page.
    ((), "cross_entropy", 12.0),
    ((300,), "squared", 4.7),
    ((300, 100), "cross_entropy", 3.05),
    ((800,), "cross_entropy", 1.6),
)


def create(widths, **settings):
    hidden = [nnviz.Layer(width, "relu") for width in widths]
    return nnviz.Project.create(nnviz.load_data("mnist"), hidden, **settings)


def matches_published(widths, loss, published):
    project = nnviz.train(create(widths, optimizer="momentum", learning_rate=0.1, loss=loss), 20)
    error = 100 * (1 - nnviz.evaluate(project).test.accuracy)
    print(f"{project.network}, {loss}: {error:.2f}% wrong, published {published}%")
    return error <= published + 0.2


def augmenting_at_most_doubles_an_epoch():
    seconds = {False: [], True: []}
    for augment in (False, True) * 3:
        nnviz.train(
            create([800], augment=augment), 1, on_epoch=lambda _, s, a=augment: seconds[a].append(s)
        )
    plain, augmented = map(median, seconds.values())
    print(f"An epoch of 784-800-10: {plain:.2f} s, and {augmented:.2f} s with augmentation")
    return augmented <= 2 * plain


def reads(name, project, least, drawings, least_drawn):
    accuracy = nnviz.evaluate(project).test.accuracy
    print(f"{name}: {accuracy:.2%} of the test digits")
    if not drawings:
        return accuracy >= least
    labels = np.array([int(each["label"]) for each in drawings])
    pictures = [picture_of(each["strokes"]).ravel() for each in drawings]
    right = project.predict(pictures).argmax(axis=1) == labels
    worst = min(right[labels == digit].mean() for digit in range(10))
    print(f"{name}: {right.mean():.2%} of the drawings, and {worst:.1%} of the worst digit")
    return accuracy >= least and right.mean() >= least_drawn


if __name__ == "__main__":
    drawings = []
    for name in sys.argv[1:]:
        with gzip.open(name) as file:
            drawings += map(json.loads, file)
    passed = [
        augmenting_at_most_doubles_an_epoch(),
        reads("digits", nnviz.load("digits"), 0.992, drawings, 0.975),
        reads(
            "784-200-10, augmented",
            nnviz.train(create([200], augment=True), 40),
            0.988,
            drawings,
            0.92,
        ),
        *(matches_published(*row) for row in PUBLISHED),
    ]
    sys.exit(not all(passed))
