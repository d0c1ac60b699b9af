"""The inputs as the user knows them: their columns, their usual values and their range."""

from typing import NamedTuple

import numpy as np

from nnviz.data.dataset import Dataset, Provenance
from nnviz.engine.arrays import Flags, Vector


class Column(NamedTuple):
    name: str
    inputs: slice
    """One number, or an input for each category."""
    is_categorical: bool


def columns_of(data: Dataset) -> list[Column]:
    """Pictures have none, and each word that is counted is one."""
    found, start = [], 0
    for column in data.columns:
        for name in column.input_names if column.words else [column.name]:
            inputs = slice(start, start := start + (len(column.categories) or 1))
            found.append(Column(name, inputs, bool(column.categories)))
    return found


def categorical(data: Dataset) -> Flags:
    """Which inputs stand for a category."""
    flags = np.zeros(data.inputs, bool)
    for column in columns_of(data):
        flags[column.inputs] = column.is_categorical
    return flags


def baseline(data: Dataset) -> Vector:
    """The input that says nothing: a black picture, or the mean of the training rows."""
    return data.train.x.mean(axis=0) if _has_real_rows(data) else np.zeros(data.inputs)


def spreads(data: Dataset) -> Vector:
    """The standard deviation of each input of a table."""
    return data.train.x.std(axis=0) if _has_real_rows(data) else np.ones(data.inputs)


def input_range(data: Dataset) -> tuple[Vector, Vector]:
    """Each input's least and greatest value: 0 and 1 for a pixel, or else the training rows'."""
    if data.input.image_shape:
        return np.zeros(data.inputs), np.ones(data.inputs)
    if _has_real_rows(data):
        return data.train.x.min(axis=0), data.train.x.max(axis=0)
    return data.train.x.min(axis=0, initial=-1), data.train.x.max(axis=0, initial=1)


def _has_real_rows(data: Dataset) -> bool:
    """A point or two to work out by hand, or a stand-in, says nothing of what is usual."""
    return data.provenance is Provenance.REAL and not data.input.image_shape
