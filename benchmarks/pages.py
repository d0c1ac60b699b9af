"""Photographed pages of digits: python -m benchmarks.pages [STROKES.jsonl.gz mfeat-pix.csv]

Their digits are MNIST's test digits, and those of the files, which `benchmarks.handwriting`
describes. With --training they are training digits and generated ones instead, on other pages,
which is what the reading may be tuned on.
"""

import subprocess
import sys
import tempfile
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np

import nnviz
from benchmarks import handwriting
from nnviz.data.handwriting.styles import write
from nnviz.document.prediction import answer_file
from tests.pages import on_desk, photographed, strip

PAGES, LEAST, MOST_SECONDS, MOST_MEGABYTES = 24, 0.97, 2, 500
KINDS = {
    "pages": photographed,
    "sheets on a desk": on_desk,
    "tight strips": strip,
    "lines with a thin 1": partial(strip, odd="thin"),
    "lines with a small digit": partial(strip, odd="small"),
    "lines with an open 4": partial(strip, odd="open"),
}


def labelled(split):
    return list(zip(split.stored.reshape(-1, 28, 28), split.y, strict=True))


def writers(arguments):
    """Each is a list of digits with their labels."""
    random, mnist = np.random.default_rng(0), nnviz.load_data("mnist")
    split = mnist.train.first(10_000) if "--training" in arguments else mnist.test
    found = {"MNIST": labelled(split)}
    if "--training" in arguments:
        found["generated"] = [(write(i % 10, random), i % 10) for i in range(1500)]
    elif arguments:
        strokes, maps = arguments
        records = handwriting.pen_strokes(strokes)
        found["pen strokes"] = [(each["strokes"], each["label"]) for each in records]
        found["map digits"] = labelled(handwriting.map_digits(maps))
    return found


def errors(read, true):
    """Digits that are wrong, missing or too many, and line breaks that are."""
    changes = SequenceMatcher(None, "/".join(read), "/".join(true), autojunk=False).get_opcodes()
    return sum(max(i2 - i1, j2 - j1) for kind, i1, i2, j1, j2 in changes if kind != "equal")


def share_right(project, digits, path, make, first_seed):
    wrong = total = 0
    for seed in range(first_seed, first_seed + PAGES):
        true = make(path, digits, seed)
        read = answer_file(project, path, lambda _: None).predictions[0]["lines"]
        wrong, total = wrong + errors(read, true), total + len("".join(true))
    return 1 - wrong / total, total


if __name__ == "__main__":
    project, passed = nnviz.load("digits-conv"), []
    first_seed = 0 if "--training" in sys.argv else 7000
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page.jpg")
        for name, digits in writers(sys.argv[1:]).items():
            for kind, make in KINDS.items():
                share, total = share_right(project, digits, path, make, first_seed)
                print(f"{name}: {share:.1%} of {total:,} digits on {PAGES} {kind}", flush=True)
                passed.append(share >= LEAST)
        photographed(path, labelled(project.data.test), 2, (4000, 3000))
        start = process_time()
        answer_file(project, path, lambda _: None)
        seconds = process_time() - start
        # A process starts with its parent's peak, so the command is run by a small one.
        command = [sys.executable, "-m", "nnviz", "predict", "digits-conv", str(path)]
        script = (
            "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL); "
            "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
        )
        megabytes = int(subprocess.check_output([sys.executable, "-c", script, *command])) / 1024
    print(f"12 megapixels: {seconds:.2f} s, and {megabytes:.0f} MB for the whole command")
    sys.exit(not all(passed) or seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES)
