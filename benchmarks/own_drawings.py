"""Teaching `digits-conv`: python -m benchmarks.own_drawings STROKES.jsonl.gz mfeat-pix.csv

`benchmarks.handwriting` describes the files. The map digits name no writers, so they are dealt
into ten groups, each of which stands for one.
"""

import sys
from collections import defaultdict
from time import process_time

import numpy as np

import nnviz
from benchmarks import doodles, handwriting
from nnviz.data.handwriting.drawings import Drawing
from nnviz.data.handwriting.strokes import picture_of
from nnviz.document.own_drawings import add_drawings, learned
from nnviz.document.training import one_blas_thread

EACH, GROUPS, SECONDS = 5, 10, 3


def misread(project, drawings):
    f = project.predict(np.vstack([each.x for each in drawings]))
    answers = project.data.target.predictions(f)
    return [d for d, answer in zip(drawings, answers, strict=True) if answer["label"] != d.label]


def by_writer(path):
    writers = defaultdict(list)
    for record in handwriting.pen_strokes(path):
        drawing = Drawing.of(str(record["label"]), picture_of(record["strokes"]))
        writers[record["writer"]].append(drawing)
    return writers


def by_group(path):
    digits = handwriting.map_digits(path)
    drawings = [Drawing.of(str(y), x) for x, y in zip(digits.x, digits.y, strict=True)]
    return {group: drawings[group::GROUPS] for group in range(GROUPS)}


def learns_each_hand(start, writers):
    before = after = count = slowest = 0
    for drawings in writers.values():
        digits = [[each for each in drawings if each.label == d] for d in start.data.classes]
        others = [each for digit in digits for each in digit[EACH:]]
        began = process_time()
        project = learned(add_drawings(start, *(e for digit in digits for e in digit[:EACH])))
        slowest = max(slowest, process_time() - began)
        before += len(misread(start, others))
        after += len(misread(project, others))
        count += len(others)
    print(f"Errors in {count:,} other drawings: {before} before, {after} after; {slowest:.2f} s")
    return after <= before / 2 and slowest < SECONDS


def forgets_little(start, writers):
    """The validation digits are MNIST's last 10,000 training digits. No correction sees them."""
    drawings = [each for own in writers.values() for each in own]
    wrong, held = misread(start, drawings), start.data.train.picked(slice(-10_000, None))
    accuracies = []
    for count in (0, 1, 10, len(wrong)):
        project = learned(add_drawings(start, *wrong[:count]))
        accuracies.append((project.predict(held.x).argmax(axis=1) == held.y).mean())
        left = misread(project, drawings)
        print(
            f"{count} corrections: {accuracies[-1]:.2%} of MNIST's validation digits; "
            f"{len(set(left) & set(wrong[:count]))} still misread, "
            f"{len(set(left) - set(wrong))} new errors in all hands"
        )
    return min(accuracies) >= accuracies[0] - 0.005


def learns_new_classes(start):
    random = np.random.default_rng(7000)
    for kind, shapes in (("letters", doodles.LETTERS), ("figures", doodles.FIGURES)):
        scores = []
        for _ in range(10):
            taught, others = [], []
            for name in random.choice(list(shapes), 4, replace=False).tolist():
                pictures = doodles.pictures(doodles.one_of({name: shapes[name]}), 55, random)
                drawings = [Drawing.of(name, each) for each in pictures]
                taught, others = taught + drawings[:EACH], others + drawings[EACH:]
            project = learned(add_drawings(start, *taught))
            scores.append(1 - len(misread(project, others)) / len(others))
        print(f"Four generated {kind}: {np.mean(scores):.1%}, at worst {min(scores):.1%}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    start, writers, groups = (
        nnviz.load("digits-conv"),
        by_writer(sys.argv[1]),
        by_group(sys.argv[2]),
    )
    with one_blas_thread():
        print("Pen strokes")
        passed = learns_each_hand(start, writers) & forgets_little(start, writers)
        print("Map digits")
        learns_each_hand(start, groups)
        forgets_little(start, groups)
        learns_new_classes(start)
    sys.exit(not passed)
