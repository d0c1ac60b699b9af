"""Reading drawings from a JSON Lines file: one object a line, with a list of `strokes`."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nnviz.data.text_files import decoded, read_bytes
from nnviz.engine.arrays import Matrix
from nnviz.errors import InputError

MAX_BYTES = 200 * 2**20
MAX_POINTS, MAX_COORDINATE = 100_000, 1e12
_FORM = 'It needs "strokes": a list of strokes, each a list of [x, y] points.'


def read_drawings(path: Path) -> Iterator[list[Matrix]]:
    text = decoded(read_bytes(path, MAX_BYTES)).text
    if not (text and text.strip()):
        raise InputError(f"{path} holds no lines of JSON text.")
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield _strokes(line)
            except InputError as error:
                raise InputError(f"Line {number} of {path} can't be used. {error}") from None


def _strokes(line: str) -> list[Matrix]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError("It is not one complete JSON object.") from None
    items = record.items() if isinstance(record, dict) else ()
    fields = {key.strip().lower(): value for key, value in items}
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
