"""What `generate` has made, as the contents of a file."""

import io
from math import ceil, sqrt
from pathlib import Path

import numpy as np
from PIL import Image

from nnviz.data.inputs import Numbers
from nnviz.data.tables.writing import csv_bytes
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.errors import InputError

GAP = 2


def samples_file(project: Project, samples: list[str] | Matrix, name: str = "") -> bytes:
    """Text, a table, or for a name that ends in .png a sheet of pictures."""
    suffix, has_pictures = Path(name).suffix.lower(), bool(project.data.target.image_shape)
    if suffix == ".png" and not has_pictures:
        ending = ".txt" if isinstance(samples, list) else ".csv"
        raise InputError(f"This network makes no pictures. Choose a name that ends in {ending}.")
    if isinstance(samples, list):
        text = ("\n\n" if project.data.input.is_prose else "\n").join(samples)
        return f"{text}\n".encode(errors="replace")
    if suffix not in ("", ".csv", ".txt", ".png"):
        sheet = ", or in .png for a sheet of pictures" if has_pictures else ""
        raise InputError(f"Choose a name that ends in .csv{sheet}, not in {suffix}.")
    return _sheet(project, samples) if suffix == ".png" else _table(project, samples)


def _table(project: Project, rows: Matrix) -> bytes:
    given = project.data.input
    if not (isinstance(given, Numbers) and given.encoding and project.data.target.reconstructs):
        return csv_bytes(given.header[: rows.shape[1]], (row.tolist() for row in rows))
    rows, start = rows.copy(), 0
    for column in given.encoding:
        part = rows[:, start : (start := start + len(column.input_names))]
        if column.categories:  # The likeliest one is written.
            part[:] = np.arange(part.shape[1]) == part.argmax(axis=1, keepdims=True)
    return csv_bytes(given.header, map(given.cells, rows))


def _sheet(project: Project, rows: Matrix) -> bytes:
    """About as many pictures across as down, each as the data has it."""
    shape = project.data.target.image_shape
    across, height, width = ceil(sqrt(len(rows))), shape[0] + GAP, shape[1] + GAP
    size = across * width - GAP, ceil(len(rows) / across) * height - GAP
    sheet = Image.new("L" if len(shape) == 2 else "RGB", size, "gray")
    for i, row in enumerate(rows):
        picture = Image.fromarray(np.rint(255 * row).astype(np.uint8).reshape(shape))
        sheet.paste(picture, (i % across * width, i // across * height))
    sheet.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
