"""The handwritten digits in a picture, each prepared as MNIST's were."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from nnviz.data.handwriting.grouping import MOST_PIECES, Mark, digits_among, in_lines, usual_height
from nnviz.data.handwriting.strokes import BOX, PEN_WIDTH, SIDE, way_to_middle
from nnviz.data.pictures.ink import LARGEST_SIDE, ink_on, working_size
from nnviz.data.pictures.reading import open_picture
from nnviz.data.pictures.sheet import sheet_in
from nnviz.engine.arrays import Matrix

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the picture's width and height."""


class Digit(NamedTuple):
    x: Matrix
    """28 × 28 values in [0, 1]."""
    box: Box


@dataclass(frozen=True, eq=False)
class Page:
    image: Image.Image
    """The picture, or the sheet that was cut out of it."""
    lines: list[list[Digit]]
    left_out: list[Box]
    """Ink that is no digit, such as a sign or a dot."""


def read_page(source: Path | BinaryIO, name: str) -> Page:
    image, is_paper = _opened(source, name)
    if (inks := ink_on(image, is_paper)) is None:
        return Page(image, [], [])
    ink, faint = inks
    inner, outer = list[Mark](), list[Mark]()
    for mark in _marks(ink):
        (outer if _lines_the_edge(mark, ink.shape) else inner).append(mark)
    if not (marks := inner or outer):
        return Page(image, [], [])
    height = usual_height(marks)
    # What is longer than a digit is a frame, a ruled line or the paper's edge.
    doubtful, pale = (
        [mark for mark in each if max(mark.width, mark.height) < 1.5 * height]
        for each in (outer if inner else (), _marks(faint, is_faint=True))
    )
    found, rest = digits_among(marks, doubtful, pale)
    parts = [part for digit in found for part in _parted(digit, height)]
    slivers = [part for part in parts if part not in found and part.height <= 0.4 * height]
    lines, slope = in_lines([part for part in parts if part not in slivers])
    ink = np.maximum(ink, faint)
    return Page(
        image,
        [[_digit(ink, mark, slope) for mark in line] for line in lines],
        [_box(mark, ink.shape) for mark in rest + slivers],
    )


def drawing_on(image: Image.Image) -> Matrix:
    """All of a picture's ink as one figure, prepared like a digit. It is black if there is none."""
    image = image.resize(working_size(image), Image.Resampling.BILINEAR)
    inks = ink_on(image)
    marks = list(_marks(inks[0])) if inks else []
    if not (inks and marks):
        return np.zeros((SIDE, SIDE), np.float32)
    marks = [mark for mark in marks if not _lines_the_edge(mark, inks[0].shape)] or marks
    most = max(len(mark.points) for mark in marks)
    points = np.vstack([mark.points for mark in marks if len(mark.points) > most / 50])
    return _digit(inks[0], Mark((), points), 0).x


def _opened(source: Path | BinaryIO, name: str) -> tuple[Image.Image, bool]:
    """The sheet or else the whole picture, and whether it is a sheet."""
    image = open_picture(source, name, LARGEST_SIDE)
    sheet = sheet_in(image)
    image = sheet or image
    if image.mode in ("RGB", "L"):
        image = image.resize(working_size(image), Image.Resampling.BILINEAR)
    return image, sheet is not None


def _marks(ink: Matrix, is_faint: bool = False) -> Iterator[Mark]:
    """The connected pieces. Faint ones have negative numbers, to keep the two kinds apart."""
    numbers, count = ndimage.label(ink > 0.25, np.ones((3, 3)))
    sizes = np.bincount(numbers[ink > 0.7], minlength=count + 1)
    places = ndimage.find_objects(numbers)
    for number in np.argsort(-sizes)[: min(np.count_nonzero(sizes), MOST_PIECES)].tolist():
        rows, columns = places[number - 1]
        y, x = np.nonzero(numbers[rows, columns] == number)
        points = np.column_stack([x + columns.start, y + rows.start]).astype(float)
        shorter, longer = sorted(np.ptp(points, axis=0) + 1)
        is_blot = longer < 8 or (longer < 2.5 * shorter and len(x) > 0.7 * shorter * longer)
        yield Mark((-number if is_faint else number,), points, bool(is_blot))


def _lines_the_edge(mark: Mark, shape: tuple[int, ...]) -> bool:
    margins = np.minimum(mark.points, np.subtract(shape[::-1], 1) - mark.points).min(axis=1)
    return bool(np.mean(margins < 0.04 * min(shape)) > 0.6)


def _box(mark: Mark, shape: tuple[int, ...]) -> Box:
    (left, top, right, bottom), (height, width) = mark.box, shape
    return left / width, top / height, (right + 1) / width, (bottom + 1) / height


def _parted(mark: Mark, usual: float) -> list[Mark]:
    """Digits that touch are cut where there is least ink."""
    if mark.width < 1.55 * max(mark.height, usual) or not mark.height:
        return [mark]
    x = (mark.points[:, 0] - mark.box[0]).astype(int)
    count = round(mark.width / (0.8 * mark.height))
    amounts, step = np.bincount(x), mark.width / count
    windows = ((int((i - 0.3) * step), int((i + 0.3) * step) + 1) for i in range(1, count))
    cuts = [0, *(start + int(amounts[start:end].argmin()) for start, end in windows), len(amounts)]
    parts = (mark.points[(start <= x) & (x < end)] for start, end in pairwise(cuts))
    return [Mark(mark.pieces, points) for points in parts if len(points)]


def _digit(ink: Matrix, mark: Mark, slope: float) -> Digit:
    left, top, right, bottom = map(int, mark.box)
    own = np.zeros((bottom - top + 1, right - left + 1), np.float32)
    x, y = mark.points.astype(int).T
    own[y - top, x - left] = ink[y, x]
    if abs(slope) > 0.04:
        upright = Image.fromarray(own).rotate(
            np.degrees(np.arctan(slope)), Image.Resampling.BILINEAR, True
        )
        own = np.asarray(upright.crop(upright.getbbox()))
    return Digit(_prepared(own), _box(mark, ink.shape))


def _prepared(ink: Matrix) -> Matrix:
    """Thicken a thin pen to the pad's, fit the digit into its box, and center it by mass."""
    outline = np.hypot(*np.gradient(np.pad(ink, 2))).sum()
    missing = PEN_WIDTH / BOX * max(ink.shape) - 2 * ink.sum() / outline
    if (growth := int(0.5 * missing + 0.3)) > 0:
        ink = np.pad(ink, growth)
        ink = np.maximum(ink, (growth + 1 - ndimage.distance_transform_edt(ink < 0.4)).clip(0, 1))
    image = Image.fromarray((255 * ink).astype(np.uint8))
    size = [max(round(BOX * side / max(image.size)), 1) for side in image.size]
    small = image.resize((size[0], size[1]), Image.Resampling.LANCZOS).convert("F")
    canvas = Image.new("F", (SIDE, SIDE))
    canvas.paste(small, ((SIDE - size[0]) // 2, (SIDE - size[1]) // 2))
    way = way_to_middle(np.asarray(canvas))
    picture = np.asarray(canvas.rotate(0, translate=(round(way.real), round(way.imag))))
    return np.asarray(picture / picture.max(), np.float32)
