"""Readers of the real data that ships with nnviz."""

import csv
import gzip
from functools import cache

import numpy as np
from numpy.typing import NDArray

from nnviz.assets import asset
from nnviz.data.builtin.generated import Sample
from nnviz.data.handwriting.strokes import SIDE
from nnviz.data.split import Split

HOUSE_COLUMNS = ("sqft", "beds", "baths")
PENGUIN_COLUMNS = ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")
SPECIES = ("Adelie", "Chinstrap", "Gentoo")


def houses() -> Sample:
    rows = _table("sacramento.csv")
    x = np.array([[float(row[name]) for name in HOUSE_COLUMNS] for row in rows])
    return x, np.array([[float(row["price"])] for row in rows])


def penguins() -> Sample:
    # Two of the birds have none of the four measurements.
    rows = [row for row in _table("penguins.csv") if row["body_mass_g"] != "NA"]
    x = np.array([[float(row[name]) for name in PENGUIN_COLUMNS] for row in rows])
    return x, np.array([SPECIES.index(row["species"]) for row in rows])


@cache
def mnist() -> tuple[Split, Split]:
    return mnist_part("train"), mnist_part("t10k")


def mnist_part(part: str, count: int | None = None) -> Split:
    """Read the first `count` digits, or all, of the part "train" or "t10k"."""
    labels = _idx(f"{part}-labels-idx1-ubyte.gz", 8, count or -1)
    pixels = _idx(f"{part}-images-idx3-ubyte.gz", 16, len(labels) * SIDE * SIDE)
    return Split(pixels.reshape(len(labels), -1), labels.astype(np.int64))


def text(name: str) -> str:
    return gzip.decompress(asset(f"data/{name}.txt.gz").read_bytes()).decode()


def _idx(name: str, header: int, size: int) -> NDArray[np.uint8]:
    with gzip.open(asset(f"data/mnist/{name}")) as file:
        file.read(header)
        return np.frombuffer(file.read(size), np.uint8)


def _table(name: str) -> list[dict[str, str]]:
    with asset(f"data/{name}").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
