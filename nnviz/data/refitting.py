"""A data set's pictures in another size, read from their files again wherever those are at hand."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from nnviz.data.contents import opened
from nnviz.data.dataset import Dataset, Progress
from nnviz.data.inputs import Pictures
from nnviz.data.picture_labels import labels_beside
from nnviz.data.pictures.folders import files_by_name, image_for, pixels_for
from nnviz.data.split import Split
from nnviz.errors import InputError


def refitted(data: Dataset, input: Pictures, progress: Progress) -> tuple[dict[Split, Split], bool]:
    """Each split's new form, and whether that was made from the copies in memory.

    If any file is missing then all are, or the network could tell the two sorts apart.
    """
    with ExitStack() as stack, suppress(InputError, KeyError):
        folders = [_files(path, stack, progress) for path in data.folders] or [{}]
        files = {
            split: [
                folders[-1 if origin == "test" else 0][split.name(i)] for i in range(len(split))
            ]
            for origin, split in data.splits.items()
        }
        images = (image_for(path, path.name, input) for each in files.values() for path in each)
        return _splits(list(files), images, input, progress), False
    splits, shape = list(data.splits.values()), data.input.image_shape
    copies = (Image.fromarray(row.reshape(shape)) for each in splits for row in each.stored)
    return _splits(splits, copies, input, progress), True


def _files(path: Path, stack: ExitStack, progress: Progress) -> dict[str, Path]:
    found, _ = stack.enter_context(opened(path, lambda share: progress(0), neighbors=False))
    files: dict[str, Path] = {}
    if found.arrays is None and found.path.is_dir():
        for labels in (labels_beside(found.path), None):
            with suppress(InputError):
                files |= files_by_name(found.path, lambda share: progress(0), labels)
    return files


def _splits(
    splits: list[Split], images: Iterator[Image.Image], input: Pictures, progress: Progress
) -> dict[Split, Split]:
    new, done, total = {}, 0, sum(map(len, splits))
    for split in splits:
        x = np.empty((len(split), input.size), np.uint8)
        for row in x:
            progress(done / total)
            row[:], done = pixels_for(next(images), input).ravel(), done + 1
        new[split] = replace(split, stored=x)
    return new
