"""The arrays in a project file, checked as they are taken out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.errors import InputError

Arrays = dict[str, NDArray[Any]]
_TYPES = {"b": ["bool"], "u": ["uint8"], "i": ["int64"], "f": ["float32", "float64"]}
"""Those that nnviz computes with, by kind. In a narrower one, its sums would overflow."""


def checked(
    arrays: Arrays, name: str, *shape: int | None, kind: str = "f", gaps: bool = False
) -> NDArray[Any]:
    """Return an array that has this shape, where None allows any length.

    Its numbers are finite, or with `gaps` NaN.
    """
    array = arrays.get(name)
    if (
        array is None
        or array.dtype.kind != kind
        or not np.can_cast(array.dtype, _TYPES[kind][-1])
        or array.ndim != len(shape)
        or any(n not in (None, found) for n, found in zip(shape, array.shape, strict=True))
        or (np.isinf(array).any() if gaps else not np.isfinite(array).all())
    ):
        raise damaged(name)
    return array if array.dtype in _TYPES[kind] else array.astype(_TYPES[kind][0])


def damaged(name: str) -> InputError:
    return InputError(f"It is damaged: its array {name!r} is missing or doesn't fit the rest.")


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def by_prefix(arrays: Arrays) -> dict[str, Arrays]:
    found: dict[str, Arrays] = {}
    for path, array in arrays.items():
        prefix, _, name = path.rpartition("/")
        found.setdefault(prefix, {})[name] = array
    return found
