"""A file of labeled drawings as a data set, or as further points for one."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from nnviz.data.builtin import catalog
from nnviz.data.dataset import DataOptions, Dataset, Progress, Provenance
from nnviz.data.handwriting.drawings import Drawing, drawn_data, labels_of, points_of
from nnviz.data.handwriting.stroke_files import read_labeled
from nnviz.data.handwriting.strokes import picture_of
from nnviz.data.split import Split
from nnviz.data.splitting import USUAL_SHARE, hold_out
from nnviz.data.tables.spelling import label_key
from nnviz.errors import InputError, counted, some

FEW = 20
"""Up to this many drawings for each class, none can be spared for a test."""


def drawing_data(path: Path, options: DataOptions, needs_test: bool, progress: Progress) -> Dataset:
    options = catalog.checked(options)
    drawings, notes = _read(path, progress)
    data = replace(drawn_data(path.stem, drawings), notes=tuple(notes))
    if not needs_test:
        return data
    if options.test_fraction is None and len(drawings) <= FEW * len(data.classes):
        said = (
            f"There are only {counted(len(drawings), 'drawing')}, so there is no test set. The "
            "training accuracy doesn't tell how well the network reads new drawings."
        )
        return replace(data, notes=(*notes, said))
    if len(drawings) < 2:
        raise InputError(f"{path} has only one drawing.")
    share, random = options.test_fraction or USUAL_SHARE, np.random.default_rng(options.seed or 0)
    train, test = hold_out(data.train.stored, data.train.labels, share, random)
    return replace(data, train=train, test=test, provenance=Provenance.REAL, is_drawn=True)


def drawing_points(path: Path, data: Dataset, progress: Progress) -> tuple[Split, list[str]]:
    if not (data.input.is_handwriting and data.classes):
        raise InputError(f"{path} holds labeled drawings, which don't fit {data.name}.")
    drawings, notes = _read(path, progress, data.classes)
    if unknown := [name for name in labels_of(drawings) if name not in data.classes]:
        raise InputError(
            f"{path} has drawings of {some(unknown, 8)}, and the classes are {data.target}."
        )
    return points_of(drawings, data.classes), notes


def _read(
    path: Path, progress: Progress, known: tuple[str, ...] = ()
) -> tuple[list[Drawing], list[str]]:
    def key(label: str) -> str:
        """Cat and cat are one class, but the letters A and a are two."""
        return label if len(label) == 1 else label_key(label)

    spellings, drawings, blank = {key(name): name for name in known}, [], 0
    for label, strokes in read_labeled(path, progress):
        if (picture := picture_of(strokes)) is None:
            blank += 1
        else:
            drawings.append(Drawing.of(spellings.setdefault(key(label), label), picture))
    if not drawings:
        raise InputError(f"Every drawing in {path} is empty.")
    return drawings, [f"Left out {counted(blank, 'empty drawing')}."] if blank else []
