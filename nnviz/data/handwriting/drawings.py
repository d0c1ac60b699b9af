"""Drawings that the user has labeled, and the data set that they make."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nnviz.data.dataset import Dataset, Provenance, in_natural_order
from nnviz.data.inputs import Digits
from nnviz.data.split import Split, as_values
from nnviz.data.targets import Classes
from nnviz.engine.arrays import Matrix


class Drawing(NamedTuple):
    label: str
    pixels: bytes

    @classmethod
    def of(cls, label: str, picture: Matrix) -> "Drawing":
        return cls(label, (255 * picture).round().astype(np.uint8).tobytes())

    @property
    def x(self) -> Matrix:
        return as_values(np.frombuffer(self.pixels, np.uint8))[None]


def labels_of(drawings: Sequence[Drawing]) -> tuple[str, ...]:
    return in_natural_order({each.label for each in drawings})


def points_of(drawings: Sequence[Drawing], classes: Sequence[str]) -> Split:
    pixels = np.frombuffer(b"".join(each.pixels for each in drawings), np.uint8)
    codes = {name: code for code, name in enumerate(classes)}
    labels = np.array([codes[each.label] for each in drawings], np.int64)
    return Split(pixels.reshape(-1, Digits().size), labels)


def drawings_in(points: Split, classes: Sequence[str]) -> tuple[Drawing, ...]:
    pairs = zip(points.labels, points.stored, strict=True)
    return tuple(Drawing(classes[label], pixels.tobytes()) for label, pixels in pairs)


def drawn_data(name: str, drawings: Sequence[Drawing]) -> Dataset:
    """All of them are for training."""
    classes = labels_of(drawings)
    points, target = points_of(drawings, classes), Classes(classes, "label")
    return Dataset(name, Digits(), target, points, points, provenance=Provenance.FEW, from_pen=True)
