"""Between a sequence as callers have it, one flat row a point, and a pass's row a position."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnviz.engine.arrays import Indices, Matrix, as_floats, as_rows
from nnviz.engine.layers.kind import Tokens
from nnviz.errors import InputError, counted

UNSCORED = -1
"""In y, at a position that the loss leaves out."""


def token_rows(X: ArrayLike, tokens: Tokens) -> Matrix:
    """Return checked rows of token indices. They may be shorter than the network's length."""
    given = np.atleast_2d(as_floats(X, "X"))
    if given.ndim != 2 or not 1 <= given.shape[1] <= tokens.length:
        raise InputError(
            f"X must have one row for each sequence, of 1 to {counted(tokens.length, 'token')}, "
            f"but its shape is {given.shape}."
        )
    _check_indices(given, 0, tokens.count, "A token in X must be")
    return given.astype(np.float32)  # It brings in no precision, so the weights decide that.


def next_token_rows(y: ArrayLike, points: int, tokens: Tokens) -> Indices:
    rows = as_rows(y, tokens.length, "y")
    if len(rows) != points:
        raise InputError(f"X has {points:,} rows, but y has {len(rows):,}.")
    _check_indices(rows, UNSCORED, tokens.count, "A token in y must be −1 (not scored) or")
    return rows.astype(np.intp)


def _check_indices(values: Matrix, least: int, count: int, demand: str) -> None:
    wrong = values[(values < least) | (values >= count) | (values != np.floor(values))]
    if wrong.size:
        raise InputError(f"{demand} a whole number from 0 to {count - 1}, not {wrong[0]:g}.")


def cut_to_scored(x: Matrix, y: Matrix) -> tuple[Matrix, Matrix]:
    """Leave out the positions after the last scored one. The loss doesn't depend on them."""
    length = 1 + (y != UNSCORED).any(axis=0).nonzero()[0].max(initial=0)
    return x[:, : length * (x.shape[1] // y.shape[1])], y[:, :length]


def joined(values: NDArray[Any], length: int) -> NDArray[Any]:
    """From a row for each position to a row for each point."""
    return values.reshape(len(values) // length, length * values.shape[1])


class Joined(Sequence[Matrix]):
    """The layers' buffers, each `joined` when it is asked for."""

    def __init__(self, buffers: Sequence[Matrix], length: int) -> None:
        self._buffers, self._length = buffers, length

    def __len__(self) -> int:
        return len(self._buffers)

    @overload
    def __getitem__(self, i: int) -> Matrix: ...
    @overload
    def __getitem__(self, i: slice) -> "Joined": ...
    def __getitem__(self, i: int | slice) -> "Matrix | Joined":
        if isinstance(i, slice):
            return Joined(self._buffers[i], self._length)
        return joined(self._buffers[i], self._length)
