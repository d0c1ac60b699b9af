"""Answers for drawings and pictures of digits."""

from collections.abc import Iterable, Iterator
from typing import TypedDict

import numpy as np

from nnviz.data.shipped import SIDE
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.errors import InputError, counted


class Prediction(TypedDict):
    """Both are None for an empty drawing."""

    label: str | None
    probabilities: list[float] | None


def check_reads_digits(project: Project) -> None:
    if project.data.picture != (SIDE, SIDE):
        raise InputError(
            f"A digit has {SIDE * SIDE} pixels, but this network takes "
            f"{counted(project.data.inputs, 'input')} of {project.data.name} data. "
            "The digits example reads digits."
        )


def classify(project: Project, pictures: Iterable[Matrix | None]) -> Iterator[Prediction]:
    for picture in pictures:
        if picture is None:
            yield Prediction(label=None, probabilities=None)
            continue
        f = project.predict(picture.reshape(1, -1))[0]
        if not np.isfinite(f).all():
            raise InputError("This network's output overflows, because its weights are too large.")
        yield Prediction(label=project.data.classes[f.argmax()], probabilities=f.tolist())
