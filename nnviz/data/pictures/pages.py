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
from nnviz.engine.arrays import Matrix


class Digit(NamedTuple):
    x: Matrix
    """28 × 28 values in [0, 1]."""
    box: tuple[float, float, float, float]
    """Its left, top, right and bottom, as shares of the picture's width and height."""


@dataclass(frozen=True, eq=False)
class Page:
    image: Image.Image
    lines: list[list[Digit]]


def read_page(source: Path | BinaryIO, name: str) -> Page:
    image = open_picture(source, name, LARGEST_SIDE)
    if image.mode in ("RGB", "L"):
        image = image.resize(working_size(image), Image.Resampling.BILINEAR)
    ink = ink_on(image)
    if ink is None or not (marks := list(_marks(ink))):
        return Page(image, [])
    height = usual_height(marks)
    digits = [part for digit in digits_among(marks) for part in _parted(digit, height)]
    lines, slope = in_lines(digits)
    return Page(image, [[_digit(ink, mark, slope) for mark in line] for line in lines])


def _marks(ink: Matrix) -> Iterator[Mark]:
    """The connected pieces, without faint ones, and without a frame or what lines the edge."""
    numbers, count = ndimage.label(ink > 0.25, np.ones((3, 3)))
    sizes = np.bincount(numbers[ink > 0.7], minlength=count + 1)
    places, (height, width) = ndimage.find_objects(numbers), ink.shape
    inner, outer = list[Mark](), list[Mark]()
    for number in np.argsort(-sizes)[: min(np.count_nonzero(sizes), MOST_PIECES)].tolist():
        rows, columns = places[number - 1]
        y, x = np.nonzero(numbers[rows, columns] == number)
        y, x = y + rows.start, x + columns.start
        margins = np.minimum(np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y))
        is_edge = np.mean(margins < 0.03 * max(height, width)) > 0.6
        (outer if is_edge else inner).append(Mark((number,), np.column_stack([x, y]).astype(float)))
    yield from inner or outer


def _parted(mark: Mark, usual: float) -> list[Mark]:
    """Digits that touch are cut where there is least ink."""
    if mark.width < 1.55 * max(mark.height, usual):
        return [mark]
    x = (mark.points[:, 0] - mark.box[0]).astype(int)
    count = round(mark.width / (0.8 * mark.height))
    amounts, step = np.bincount(x), mark.width / count
    windows = ((int((i - 0.3) * step), int((i + 0.3) * step) + 1) for i in range(1, count))
    cuts = [0, *(start + int(amounts[start:end].argmin()) for start, end in windows), len(amounts)]
    parts = (mark.points[(start <= x) & (x < end)] for start, end in pairwise(cuts))
    marks = (Mark(mark.pieces, points) for points in parts if len(points))
    return [each for each in marks if each.height > 0.4 * usual]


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
    height, width = ink.shape
    box = left / width, top / height, (right + 1) / width, (bottom + 1) / height
    return Digit(_prepared(own), box)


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
