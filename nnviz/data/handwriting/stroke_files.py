"""Reading drawings from a JSON Lines file: one object a line, with a list of `strokes`."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize

import numpy as np

from nnviz.data.dataset import Progress
from nnviz.data.text_files import decoded, read_bytes
from nnviz.engine.arrays import Matrix
from nnviz.errors import InputError

T = TypeVar("T")
Fields = dict[str, Any]
MAX_BYTES = 200 * 2**20
MAX_POINTS, MAX_COORDINATE = 100_000, 1e12
_FORM = 'It needs "strokes": a list of strokes, each a list of [x, y] points.'


def read_drawings(path: Path) -> Iterator[list[Matrix]]:
    return _read(path, _strokes, lambda share: None)


def read_labeled(path: Path, progress: Progress) -> Iterator[tuple[str, list[Matrix]]]:
    return _read(path, _labeled, progress)


def _read(path: Path, take: Callable[[Fields], T], progress: Progress) -> Iterator[T]:
    text = decoded(read_bytes(path, MAX_BYTES)).text
    if not (text and text.strip()):
        raise InputError(f"{path} holds no lines of JSON text.")
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if line.strip():
            progress(number / len(lines))
            try:
                yield take(_fields(line))
            except InputError as error:
                raise InputError(f"Line {number} of {path} can't be used. {error}") from None


def _fields(line: str) -> Fields:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError("It is not one complete JSON object.") from None
    items = record.items() if isinstance(record, dict) else ()
    return {key.strip().lower(): value for key, value in items}


def _labeled(fields: Fields) -> tuple[str, list[Matrix]]:
    strokes, label = _strokes(fields), fields.get("label")
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    name = " ".join(str(label).split()) if isinstance(label, str | int) else ""
    if not (name and name.isprintable()):
        raise InputError('It needs a "label" that names its class, such as "7" or "heart".')
    return normalize("NFC", name), strokes


def _strokes(fields: Fields) -> list[Matrix]:
    if not isinstance(fields.get("strokes"), list):
        raise InputError(_FORM)
    strokes = [_points(stroke) for stroke in fields["strokes"] if stroke != []]
    if sum(map(len, strokes)) > MAX_POINTS:
        raise InputError(f"It has more than the limit of {MAX_POINTS:,} points.")
    return strokes


def _points(stroke: object) -> Matrix:
    try:
        points = np.array(stroke, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(_FORM) from None
    if points.ndim != 2 or points.shape[1] != 2:
        raise InputError(_FORM)
    if not np.abs(points).max() <= MAX_COORDINATE:
        raise InputError(
            f"Coordinates must be finite numbers of at most {MAX_COORDINATE:g} in size."
        )
    return points
