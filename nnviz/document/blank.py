"""A blank project has no data set. Its points are typed in, and so are all its widths."""

from dataclasses import replace
from math import ceil

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.data.preprocessing import Preprocessing
from nnviz.data.split import Split
from nnviz.document.edits import reset
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.dense import Layer
from nnviz.engine.network import Network
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint
from nnviz.errors import InputError

MAX_POINTS = 1000
BY_HAND = Settings(loss="squared", optimizer="sgd", learning_rate=0.1, batch_size=None, seed=0)


def blank_project() -> Project:
    """The least that a network can be: one input and one output.

    Its weights are its seed's, since a network that grows from zeros could never learn.
    """
    network = Network(Architecture(1, [Layer(1, "identity")]), [np.zeros((2, 1))])
    return reset(_by_hand(network, [0], [0]))


def homework_project() -> Project:
    """Its weights have one decimal and stay in float64, to agree with a calculation by hand."""
    architecture = Architecture(3, [Layer(2, "sigmoid"), Layer(2, "sigmoid"), Layer(1, "identity")])
    random, tenths = np.random.default_rng(0), np.r_[-9:0, 1:10] / 10
    weights = [random.choice(tenths, shape) for shape in architecture.shapes]
    return _by_hand(Network(architecture, weights), [1, 0.5, -1], [1])


def _by_hand(network: Network, x: list[float], y: list[float]) -> Project:
    data = Dataset.typed(Split(np.array([x], float), np.array([y], float)))
    return Project(data, Preprocessing(), BY_HAND, Checkpoint(network))


def set_points(project: Project, points: Matrix) -> Project:
    """Each row holds the inputs of a point and then its targets."""
    if not 1 <= len(points) <= MAX_POINTS:
        raise InputError(f"A blank project has from 1 to {MAX_POINTS:,} points.")
    inputs = project.data.inputs
    data = Dataset.typed(Split(points[:, :inputs].copy(), points[:, inputs:].copy()))
    preprocessing = Preprocessing.fit(data, False, project.preprocessing.degree)
    changed = replace(project, data=data, preprocessing=preprocessing)
    return changed.with_checkpoint(seen=ceil(project.epoch) * len(points))


def set_value(project: Project, row: int, column: int, value: float) -> Project:
    """Under softmax with cross-entropy, typing 1 as a target makes that the point's class."""
    points, inputs = points_of(project), project.data.inputs
    one_hot = project.architecture.softmax and project.settings.loss == "cross_entropy"
    if one_hot and column >= inputs and value == 1:
        points[row, inputs:] = 0
    points[row, column] = value
    return set_points(project, points)


def add_point(project: Project) -> Project:
    points = points_of(project)
    return set_points(project, np.vstack([points, points[-1]]))


def remove_point(project: Project, row: int) -> Project:
    return set_points(project, np.delete(points_of(project), row, axis=0))


def points_of(project: Project) -> Matrix:
    return np.hstack([project.data.train.x, project.data.train.y])
