"""Build a neural network and watch it learn.

`__all__` is the whole public API; `docs/python.md` describes it. Importing it loads no Qt.
"""

from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from nnviz.data.sources import load_data
from nnviz.document.edits import with_settings, with_weights
from nnviz.document.examples import load
from nnviz.document.experiments.sweep import sweep
from nnviz.document.generating import generate, next_probabilities
from nnviz.document.other_data import with_data
from nnviz.document.project import Project
from nnviz.document.scoring import evaluate
from nnviz.document.storage import save
from nnviz.document.training import DivergedError, train
from nnviz.document.transfer import transfer
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.add import Add
from nnviz.engine.layers.attention import Attention
from nnviz.engine.layers.context import Context
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.dropout import Dropout
from nnviz.engine.layers.embedding import Embedding
from nnviz.engine.layers.kind import Tokens
from nnviz.engine.layers.layer_norm import LayerNorm
from nnviz.engine.layers.normalization import BatchNorm
from nnviz.engine.layers.pooling import AvgPool, MaxPool
from nnviz.engine.layers.position import Position
from nnviz.engine.layers.recurrent import Recurrent
from nnviz.engine.layers.sample import Sample
from nnviz.engine.network import Network
from nnviz.errors import InputError, as_path, of_type
from nnviz.explain.analysis.attribution import attribute
from nnviz.explain.analysis.fooling import Fooling
from nnviz.exports.formats import export

if TYPE_CHECKING:
    from nnviz.course.marking.reports import StudentReport

__all__ = [
    "Add",
    "Architecture",
    "Attention",
    "AvgPool",
    "BatchNorm",
    "Context",
    "Conv",
    "DivergedError",
    "Dropout",
    "Embedding",
    "InputError",
    "Layer",
    "LayerNorm",
    "MaxPool",
    "Network",
    "Position",
    "Project",
    "Recurrent",
    "Sample",
    "Tokens",
    "evaluate",
    "export",
    "fool",
    "generate",
    "load",
    "load_data",
    "mark",
    "next_probabilities",
    "save",
    "show",
    "sweep",
    "train",
    "transfer",
    "why",
    "with_data",
    "with_settings",
    "with_weights",
]


def show(project: Project) -> Project:
    """Open the window on a project. Once it is closed, return the project that it then held."""
    from nnviz.gui import open_window

    return open_window(of_type(project, Project, "show"), is_guest=True)


def why(project: Project, x: ArrayLike, method: str, target: int | None = None) -> Matrix:
    """How much each input of the row x speaks for a class, by default the predicted one.

    `method` is "occlusion", "gradient", "integrated" or "gradcam". The result has x's shape.
    """
    return attribute(of_type(project, Project, "why"), x, method, target)


def fool(project: Project, x: ArrayLike, epsilon: float) -> Matrix:
    """The row x, with each input moved by at most epsilon against the gradient of its answer."""
    return Fooling.of(of_type(project, Project, "fool"), x).by(epsilon).reshape(np.shape(x))


def mark(
    assignment: str | PathLike[str], submissions: str | PathLike[str]
) -> "list[StudentReport]":
    """Mark a download of hand-ins as `nnviz mark` does, and return each student's marks."""
    from nnviz.course.marking.marks import Marker
    from nnviz.course.marking.reports import report
    from nnviz.course.reading import read_assignment

    marker = Marker(read_assignment(as_path(assignment, "mark")))
    return [report(student) for student in marker.mark_all(as_path(submissions, "mark"))]


def _as_html(thing: Architecture | Network | Project) -> str:
    from nnviz.notebook import html_of

    return html_of(thing)


# Drawing is the work of the floors above these classes, which they can't import.
for _kind in Architecture, Network, Project:
    _kind._repr_html_ = _as_html  # type: ignore[union-attr]
