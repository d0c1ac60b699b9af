"""The project that a task begins with."""

import hashlib
import unicodedata
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nnviz.course.records import Recipe
from nnviz.course.secrecy import TWO_CLOUDS
from nnviz.data.builtin import catalog
from nnviz.data.builtin.altered_digits import (
    framed_digits,
    marked_digits,
    mislabeled_digits,
    without_marks,
)
from nnviz.data.builtin.letters import thirty_letters
from nnviz.data.builtin.screening import screening
from nnviz.data.dataset import Dataset
from nnviz.data.sources import NAMES, load_data
from nnviz.data.split import Split
from nnviz.data.splitting import ready_for_choosing
from nnviz.data.targets import Classes
from nnviz.document import edits, storage, surgery
from nnviz.document.examples import EXAMPLES, open_example
from nnviz.document.layer_text import read_layers
from nnviz.document.project import Project
from nnviz.document.training import Training
from nnviz.document.transfer import transfer
from nnviz.engine.trainer import Breathe
from nnviz.errors import InputError


def _two_clouds() -> Dataset:
    blobs = catalog.load_data("blobs")
    train, test = (Split(s.x[s.y < 2], s.y[s.y < 2]) for s in (blobs.train, blobs.test))
    return Dataset(TWO_CLOUDS, blobs.input, Classes(blobs.classes[:2]), train, test)


TEACHING_SETS: dict[str, Callable[[], Dataset]] = {
    "two-clouds": _two_clouds,
    "centered-digits": partial(framed_digits, False),
    "shifted-digits": partial(framed_digits, True),
    "mislabeled-digits": mislabeled_digits,
    "marked-digits": marked_digits,
    "cleaned-digits": lambda: without_marks(marked_digits()),
    "patients": screening,
    "thirty-letters": thirty_letters,
}


def file_named(start: str | Recipe | None) -> str | None:
    """The file that a start needs, if it needs one."""
    if isinstance(start, Recipe):
        return None if start.data.lower() in (*NAMES, *TEACHING_SETS) else start.data
    return None if start is None or start.lower() in EXAMPLES else start


def make(start: str | Recipe, file: Path | None, breathe: Breathe) -> Project:
    if isinstance(start, str):
        return storage.read(file) if file else open_example(start.lower())
    data = _data(start, file)
    data = ready_for_choosing(data) if start.hide_test else data
    settings = _given(start, "seed stop_epoch hide_test optimizer learning_rate batch_size balance")
    if start.example is None:
        build = _given(start, "degree reconstruct denoise")
        project = Project.create(data, read_layers(start.hidden), **build, **settings)
        project = edits.with_settings(project, **_given(start, "frozen"))
    elif (start.hidden, start.degree, start.reconstruct) != ("none", 1, False):
        raise InputError(
            "With from, the example sets hidden, degree and reconstruct, so leave those out."
        )
    elif start.denoise:
        raise InputError("With from, the example decides what is learned, so leave out denoise.")
    else:
        example = open_example(start.example, lambda _: breathe())
        project = edits.with_settings(transfer(example, data, frozen=start.frozen), **settings)
    if start.output:
        project = surgery.set_activation(project, len(project.architecture.layers), start.output)
    if start.trained and not start.stop_epoch:
        raise InputError("A trained start needs a stop_epoch.")
    return trained(project, breathe) if start.trained else project


def _data(recipe: Recipe, file: Path | None) -> Dataset:
    options = _given(recipe, "target size noise read_as context test_fraction validation_fraction")
    if recipe.data.lower() not in TEACHING_SETS:
        return load_data(file or recipe.data, neighbors=False, **options)  # Students get no others.
    if options:
        raise InputError(f"{recipe.data} is always the same, so it takes no {min(options)}.")
    return TEACHING_SETS[recipe.data.lower()]()


def _given(recipe: Recipe, names: str) -> dict[str, Any]:
    return {name: value for name in names.split() if (value := getattr(recipe, name)) is not None}


def trained(project: Project, breathe: Breathe) -> Project:
    """To the epoch at which its settings stop."""
    training = Training(project, breathe)
    while not training.stopped:
        training.finish_epoch()
    return training.measure()[0]


def plain_id(student: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", student).casefold().split())


def student_code(student: str) -> str:
    """Stands for an ID in a project file. Empty for no ID."""
    return hashlib.sha256(plain.encode()).hexdigest()[:16] if (plain := plain_id(student)) else ""


def personal(project: Project, task: str, student: str) -> Project:
    """With weights of the student's own. On typed points they are tenths, to work out by hand."""
    digest = hashlib.sha256(f"{task}\n{plain_id(student)}".encode()).digest()
    project = edits.set_seed(project, int.from_bytes(digest[:3]))
    if not project.data.is_typed:
        return project
    # The digest's own stream, unlike a library's generator, is the same in every version.
    weights = []
    for b, W in enumerate(project.network.weights):
        stream = hashlib.shake_256(digest + bytes([b])).digest(W.size)
        draws = np.frombuffer(stream, np.uint8).reshape(W.shape) % 18
        weights.append((np.where(draws < 9, draws - 9.0, draws - 8.0) / 10).astype(W.dtype))
    return edits.with_weights(project, weights)
