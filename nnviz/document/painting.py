"""Painting points into a data set with two inputs. The network keeps its weights throughout."""

from dataclasses import replace

import numpy as np

from nnviz.data.dataset import DataOptions, Dataset
from nnviz.data.inputs import Numbers
from nnviz.data.split import Split
from nnviz.data.splitting import with_splits
from nnviz.data.targets import Classes
from nnviz.document.project import Project
from nnviz.document.surgery.learned import Learned, rebuilt
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.dense import Layer
from nnviz.errors import InputError

COLORS = ("orange", "blue", "green", "pink", "sky", "olive")
MAX_POINTS, TEST_EVERY, ERASER = 20_000, 4, 0.25


def fresh_canvas() -> Project:
    """No split can be empty, so there is a point of two classes in each to begin with."""
    x, y = np.array([[-1.0, 0], [1, 0]]), np.arange(2)
    test = Split(x + np.array([0, 0.15]), y)
    data = Dataset("painted", Numbers(2), Classes(COLORS[:2]), Split(x, y), test)
    return Project.create(data, [Layer(8, "relu")] * 2)


def paint(project: Project, points: Matrix, index: int) -> Project:
    """Every fourth point is held out for testing."""
    data = project.data
    count = sum(map(len, data.splits.values()))
    if count + len(points) > MAX_POINTS:
        raise InputError(f"A painted set has {MAX_POINTS:,} points at most.")
    held = (count + np.arange(len(points))) % TEST_EVERY == 0

    def with_points(split: Split, x: Matrix) -> Split:
        return Split(np.vstack([x, split.x]), np.r_[np.full(len(x), index), split.y])

    train, test = with_points(data.train, points[~held]), with_points(data.test, points[held])
    return _with_splits(project, train, data.validation, test)


def erase(project: Project, place: tuple[float, float]) -> Project:
    def without(split: Split) -> Split:
        kept = np.linalg.norm(split.x - place, axis=1) > ERASER
        return split if kept.all() or not kept.any() else Split(split.x[kept], split.y[kept])

    data = project.data
    splits = without(data.train), data.validation and without(data.validation), without(data.test)
    is_same = splits == (data.train, data.validation, data.test)
    return project if is_same else _with_splits(project, *splits)


def add_class(project: Project) -> Project:
    """The output gains a neuron. A sigmoid of z becomes softmax of (0, z), which is the same."""
    old, target = project.architecture, Classes(COLORS[: len(project.data.classes) + 1])
    last = np.pad(project.network.weights[-1], ((0, 0), (int(old.outputs == 1), 1)))
    architecture = Architecture(old.inputs, [*old.layers[:-1], target.output_layer], softmax=True)
    data = replace(project.data, name="painted", target=target, options=DataOptions())
    project = project.with_checkpoint(moments=(), updates=0)
    return rebuilt(project, architecture, lambda kept: [*kept[:-1], Learned(last)], data=data)


def _with_splits(project: Project, train: Split, validation: Split | None, test: Split) -> Project:
    data = replace(project.data, name="painted", options=DataOptions())
    return project.at_same_epoch(with_splits(data, train, validation, test))
