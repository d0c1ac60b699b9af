"""Array types, and the checks that turn a caller's numbers into floats."""

from contextlib import suppress
from math import prod
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from nnviz.errors import InputError, counted

Matrix = NDArray[np.floating[Any]]
Vector = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> Matrix:
    """An empty array. A large one starts on a cache line, so that no vector load straddles two."""
    size = prod(shape) * np.dtype(dtype).itemsize
    if size <= 16384:  # Finding the address would take longer than it saves.
        return np.empty(shape, dtype)
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def real_number(value: object, demand: str) -> float:
    """Return `value` as a float. `demand` starts the message if no float can hold it."""
    if isinstance(value, Real):
        with suppress(OverflowError):
            return float(value)
    raise InputError(f"{demand}, not {value!r}.")


def as_floats(values: ArrayLike, what: str) -> Matrix:
    """Return finite floats: float32 stays float32, and anything else becomes float64."""
    try:
        array = np.asarray(values)
        if np.iscomplexobj(array):
            raise TypeError
        floats = array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    except (OverflowError, TypeError, ValueError):
        raise InputError(f"{what} must be a rectangular block of real numbers.") from None
    if not np.isfinite(floats).all():
        raise InputError(f"{what} must hold finite numbers only.")
    return floats


def as_rows(values: ArrayLike, columns: int, what: str) -> Matrix:
    """Return one row for each data point. A flat list is one point, or one column of points."""
    array = as_floats(values, what)
    rows = array.reshape(-1, 1) if array.ndim < 2 and columns == 1 else np.atleast_2d(array)
    if rows.ndim != 2 or rows.shape[1] != columns:
        raise InputError(
            f"{what} must have one row for each data point and {counted(columns, 'column')}, "
            f"but its shape is {array.shape}."
        )
    return rows


def shape_text(shape: tuple[int, ...]) -> str:
    return " × ".join(map(str, shape))
