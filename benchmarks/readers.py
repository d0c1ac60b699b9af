"""Digit readers, through the commands: python -m benchmarks.readers STROKES.jsonl.gz

The README's network is trained in full. `benchmarks.handwriting` describes the file.
"""

import gzip
import io
import json
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

import nnviz
from benchmarks import handwriting
from nnviz.cli import main
from nnviz.data.handwriting.styles import generated_digits
from tests.digit_pictures import FORMS, SHAPES, answers, as_files

README = "train", "--data", "mnist", "--hidden", "200:relu", "--epochs", "8"
EXAMPLES = {"digits": (0.992, 0.975, 0.94), "digits-conv": (0.995, 0.988, 0.97)}
"""The least that is read of the test digits, of the pen strokes, and of their worst digit."""


def report_of(*words):
    with redirect_stdout(io.StringIO()) as printed:
        if status := main([*map(str, words), "--json"]):
            sys.exit(status)
    return json.loads(printed.getvalue())


def shares(strokes, folder):
    """What is read, the share of it that is right, and the least that should be."""
    records, drawings = handwriting.pen_strokes(strokes), folder / "strokes.jsonl"
    drawings.write_bytes(gzip.decompress(strokes.read_bytes()))
    labels = np.array([str(each["label"]) for each in records])

    trained = report_of(*README, "--out", out := folder / "digits.nnviz")
    yield "the README's network, test digits", trained["test_accuracy"], 0.975
    some = [records[i] for i in np.random.default_rng(0).permutation(len(records))[:1000]]
    inked = handwriting.inked(*([each[key] for each in some] for key in ("strokes", "label")))
    yield "the README's network, pen strokes", accuracy(project := nnviz.load(out), inked), 0.88
    generated = generated_digits(300)
    read = project.predict(generated.x).argmax(axis=1)
    usual = [np.bincount(read[generated.y == digit]).argmax() == digit for digit in range(10)]
    yield "the README's network, generated digits by their commonest reading", np.mean(usual), 1

    for name, (least, least_drawn, least_of_a_digit) in EXAMPLES.items():
        project = nnviz.load(name)
        yield f"{name}, test digits", accuracy(project, project.data.test), least
        found = report_of("predict", name, drawings)["predictions"]
        right = labels == [each["label"] for each in found]
        yield f"{name}, pen strokes", right.mean(), least_drawn
        worst = min(right[labels == digit].mean() for digit in "0123456789")
        yield f"{name}, the worst digit of those", worst, least_of_a_digit

    project = nnviz.load("digits")
    test = project.data.test.first(100)
    read = answers(project, as_files(test))
    yield "digits, test digits as pictures", np.mean(read == test.y), 0.98
    for label in SHAPES:
        read = answers(project, [form(label) for form in FORMS.values()])
        yield f"digits, a {label} in {len(FORMS)} forms", np.mean(read == int(label)), 1


def accuracy(project, points):
    return np.mean(project.predict(points.x).argmax(axis=1) == points.y)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    passed = []
    with tempfile.TemporaryDirectory() as folder:
        for what, share, least in shares(Path(sys.argv[1]), Path(folder)):
            print(f"{what}: {share:.2%}, and the target is {least:.1%}", flush=True)
            passed.append(share >= least)
    sys.exit(not all(passed))
