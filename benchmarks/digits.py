"""How well digits are read: python -m benchmarks.digits STROKES.jsonl.gz mfeat-pix.csv penbased.dat

`benchmarks.handwriting` describes the files.
"""

import sys
from statistics import median
from time import process_time

import numpy as np

import nnviz
from benchmarks import doodles, handwriting
from nnviz.document.likeness import is_unlike_a_digit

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
        project, start = create([800], augment=augment), process_time()
        nnviz.train(project, 1)
        seconds[augment].append(process_time() - start)
    plain, augmented = map(median, seconds.values())
    print(f"An epoch of 784-800-10: {plain:.2f} s, and {augmented:.2f} s with augmentation")
    return augmented <= 2 * plain


def reads(name, project, sets, least, least_drawn, least_of_a_digit=0):
    floors, passed = {"test digits": least, "pen strokes": least_drawn}, True
    for what, points in sets.items():
        right = project.predict(points.x).argmax(axis=1) == points.y
        shares = [right[points.y == digit].mean() for digit in range(10)]
        print(
            f"{name}: {right.mean():.2%} of {len(points):,} {what}, "
            f"and {min(shares):.1%} of the worst digit, {np.argmin(shares)}"
        )
        if what in floors:
            passed &= right.mean() >= floors[what] and min(shares) >= least_of_a_digit
    return passed


def tells_what_is_no_digit(sets):
    random = np.random.default_rng(7000)  # The check was developed with other seeds.
    passed = True
    for name, points in sets.items():
        share = is_unlike_a_digit(points.x).mean()
        print(f"Called unlike any digit: {share:.2%} of the {name}")
        passed &= share <= 0.01 or name not in ("test digits", "pen strokes")
    for name, forms, least in (
        ("letters", doodles.one_of(doodles.LETTERS), 0.9),
        ("figures", doodles.one_of(doodles.FIGURES), 0.9),
        ("scribbles", doodles.scribble, 0.8),
        ("shapes that it was never taught", doodles.one_of(doodles.UNSEEN), 0.6),
    ):
        share = is_unlike_a_digit(doodles.pictures(forms, 1000, random)).mean()
        print(f"Called unlike any digit: {share:.1%} of the {name}")
        passed &= share >= least
    return passed


def read_sets(strokes, maps, points):
    records = handwriting.pen_strokes(strokes)
    known, new = handwriting.known_and_new(points, records)
    drawings, labels = ([each[key] for each in records] for key in ("strokes", "label"))
    return {
        "test digits": nnviz.load_data("mnist").test,
        "pen strokes": handwriting.inked(drawings, labels),
        "map digits": handwriting.map_digits(maps),
        "eight-point digits of the same writers": handwriting.through_points(known),
        "eight-point digits of new writers": handwriting.through_points(new),
    }


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sets = read_sets(*sys.argv[1:])
    passed = [
        reads("digits-conv", nnviz.load("digits-conv"), sets, 0.995, 0.988, 0.97),
        reads("digits", nnviz.load("digits"), sets, 0.992, 0.975, 0.94),
        tells_what_is_no_digit(sets),
        augmenting_at_most_doubles_an_epoch(),
        reads(
            "784-200-10, augmented",
            nnviz.train(create([200], augment=True), 40),
            sets,
            0.988,
            0.92,
        ),
        *(matches_published(*row) for row in PUBLISHED),
    ]
    sys.exit(not all(passed))
