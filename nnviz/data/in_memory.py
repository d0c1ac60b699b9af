"""Data that a program holds: a pair of arrays, or a data frame of pandas or Polars."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.data.builtin.catalog import checked
from nnviz.data.dataset import DataOptions, Dataset
from nnviz.data.handwriting.strokes import SIDE
from nnviz.data.inputs import Digits, Input, Numbers, Pictures
from nnviz.data.split import Split
from nnviz.data.splitting import USUAL_SHARE, hold_out
from nnviz.data.tables.further_rows import are_placeholders, class_codes
from nnviz.data.tables.plan import Task, make_dataset, propose, targets_of
from nnviz.data.tables.reading import table_of
from nnviz.data.tables.suspects import tidied_up
from nnviz.data.tables.table import MAX_CELLS, MAX_COLUMNS, Table, too_many_cells
from nnviz.data.targets import Values
from nnviz.engine.arrays import as_floats, as_rows
from nnviz.errors import InputError, described

NAME = "data"


def frame_table(frame: Any) -> Table:
    return _table(_named_columns(frame))


def paired_data(
    pair: Any,
    options: DataOptions,
    task: Task | None = None,
    group: str | None = None,
    tidy: bool = True,
) -> Dataset:
    """Every column of X is an input."""
    X, y = _checked_pair(pair)
    options = checked(options)
    task = task or ("classes" if y.ndim == 1 and _are_indices(y) else None)
    if y.ndim == 1 and (hasattr(X, "columns") or X.ndim == 2):
        columns = _named_columns(X)
        table = _table([*columns, (str(getattr(pair[1], "name", None) or "y"), y)])
        table = tidied_up(table) if tidy else table
        plan = propose(table, str(len(columns) + 1), group)
        inputs = tuple(column.name for column in table.columns[:-1])
        plan = replace(plan, inputs=inputs, task=task or plan.task)
        return make_dataset(
            table, plan, test_fraction=options.test_fraction, seed=options.seed or 0
        )
    input = _input(X)
    x = input.stored(np.asarray(X))
    if y.ndim == 1:
        table = tidied_up(_table([("y", y)])) if tidy else _table([("y", y)])
        y, known, target = targets_of(table.columns[0], task or propose(table, "y").task)
        x = x[known]
    else:
        y = as_floats(y, "y").astype(float).reshape(len(y), -1)
        target = Values(y.shape[1])
    if input == Pictures(SIDE, SIDE) and target.classes:
        input = Digits()
    random = np.random.default_rng(options.seed or 0)
    train, test = hold_out(x, y, options.test_fraction or USUAL_SHARE, random)
    return Dataset(NAME, input, target, train, test, is_drawn=True)


def paired_table(pair: Any, target: str) -> Table | None:
    """If X is a frame, whose columns go by their names."""
    X, y = _checked_pair(pair)
    return _table([*_named_columns(X), (target, y)]) if hasattr(X, "columns") else None


def paired_points(pair: Any, data: Dataset) -> Split:
    """X holds the data's inputs. Classes go by their names, or else by their indices."""
    X, y = _checked_pair(pair)
    x = data.input.stored(as_rows(X.reshape(len(X), -1), data.inputs, "X"))
    if not data.classes:
        y = as_rows(y, data.outputs, "y").astype(float)
        known = ~are_placeholders(y[:, 0], data) | (data.outputs > 1)
        if not known.any():
            raise InputError("y holds only placeholders for missing values.")
        return Split(x[known], y[known])
    codes = class_codes(_table([("y", y.ravel())]).columns[0], data.classes)
    if (codes < 0).any() and y.dtype.kind in "iufb" and np.isin(y, range(len(data.classes))).all():
        codes = y.astype(np.int64)
    if (codes < 0).any() or len(codes) != len(x):
        raise InputError(f"y must hold one of the {len(data.classes)} classes for each row of X.")
    return Split(x, codes)


def _checked_pair(pair: Any) -> tuple[Any, NDArray[Any]]:
    if len(pair) != 2:
        raise InputError(f"Arrays come as a pair (X, y), and this has {len(pair):,} parts.")
    try:
        X, y = pair[0] if hasattr(pair[0], "columns") else np.asarray(pair[0]), np.asarray(pair[1])
    except ValueError:
        raise InputError(
            "All rows of X must have the same length, and so must those of y."
        ) from None
    if not (X.shape and y.shape):
        raise InputError(f"X and y must be arrays or lists, not {described(pair[bool(X.shape)])}.")
    if len(X) != len(y) or not len(y):
        raise InputError(f"X has {len(X):,} rows, and y has {len(y):,}.")
    return X[:, None] if len(X.shape) == 1 else X, y[:, 0] if y.shape[1:] == (1,) else y


def _are_indices(y: NDArray[Any]) -> bool:
    values = np.unique(y) if y.dtype.kind in "iu" else ()
    return 1 < len(values) <= min(len(y) / 2, 256) and np.array_equal(values, range(len(values)))


def _named_columns(X: Any) -> list[tuple[str, Any]]:
    if X.shape[1] > MAX_COLUMNS or X.shape[0] * X.shape[1] > MAX_CELLS:
        raise too_many_cells("The data")
    if isinstance(X, np.ndarray):
        return [(f"input {j}", column) for j, column in enumerate(X.T, 1)]
    series = X.get_columns() if hasattr(X, "get_columns") else [each for _, each in X.items()]
    return [(str(each.name), each) for each in series]


def _table(columns: list[tuple[str, Any]]) -> Table:
    if not columns or not len(columns[0][1]):
        raise InputError("The data is empty.")
    return table_of(NAME, [(name, _cells(name, values)) for name, values in columns])


def _cells(name: str, values: Any) -> NDArray[Any] | list[str]:
    array = np.asarray(values)
    if array.dtype.kind == "c" or (array.dtype.kind == "f" and np.isinf(array).any()):
        raise InputError(f"{name} must hold finite real numbers.")
    if array.dtype.kind in "iuf" and not np.isnan(array).all():
        return array.astype(float)
    texts = map(str, array.tolist() if array.dtype.kind != "M" else array)
    return ["" if text in ("None", "<NA>", "NaT", "nan") else text for text in texts]


def _input(X: Any) -> Input:
    if X.ndim <= 2:
        return Numbers(X.shape[1], tuple(name for name, _ in _named_columns(X)))
    if X.ndim > 4 or (X.ndim == 4 and X.shape[3] not in (1, 3)):
        raise InputError(
            f"Pictures go by row, column and then 1 or 3 channels, but X has the shape {X.shape}."
        )
    return Pictures(*X.shape[1:])
