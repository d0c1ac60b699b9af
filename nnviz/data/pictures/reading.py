"""Opening a picture, and preparing a photo, scan or screenshot of a digit like MNIST's."""

import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

from nnviz.data.handwriting.strokes import BOX, PEN_WIDTH, SIDE, way_to_middle
from nnviz.engine.arrays import Matrix
from nnviz.errors import InputError

MAX_PIXELS = 80_000_000
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
WORKING_SIDE = 320
FAINTEST = 0.07
"""Marks that differ from the paper by less than this share of black to white are not ink."""

Mask = NDArray[np.bool_]


def open_picture(source: Path | BinaryIO, name: str, side: int) -> Image.Image:
    """Decode a picture and turn it upright. A large JPEG comes reduced, but not below `side`."""
    too_large = InputError(f"{name} is past the limit of {MAX_PIXELS // 10**6} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.draft(None, (side, side))
            upright = ImageOps.exif_transpose(image)
            # Pillow can't take Lab to gray in one step.
            return upright.convert("RGB") if upright.mode == "LAB" else upright
    except Image.DecompressionBombError:
        raise too_large from None
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or it is not a picture"
        raise InputError(f"{name} can't be read: {cause}.") from None


def read_digit(source: Path | BinaryIO, name: str) -> Matrix | None:
    """Return 28 × 28 values in [0, 1], or None if the picture is blank."""
    ink = _ink(_without_desk(_gray(open_picture(source, name, 2 * WORKING_SIDE))))
    return None if ink is None else _prepared(ink)


def _gray(image: Image.Image) -> Matrix:
    """Brightness from 0 to 1 at the working size, with a transparent background filled in."""
    scale = WORKING_SIDE / max(image.size)
    size = max(round(scale * image.width), 1), max(round(scale * image.height), 1)

    def resized(band: Image.Image) -> Matrix:
        return np.asarray(band.resize(size, Image.Resampling.BILINEAR), np.float32)

    if image.mode.startswith(("I", "F")):  # More than eight bits.
        deep = resized(image.convert("F"))
        return np.asarray(deep / (deep.max() or 1))
    if not image.has_transparency_data:
        return resized(image.convert("L")) / 255
    tinted, opacity = (
        resized(band) / 255 for band in image.convert("RGBA").convert("LA").convert("La").split()
    )
    solid = opacity > 0.9
    spanned = solid.any(axis=0).sum() * solid.any(axis=1).sum()
    is_paper = solid.sum() > 0.7 * spanned and np.ptp(tinted[solid]) > 2 * FAINTEST
    if not is_paper:  # What shows is the digit itself, whatever its color.
        return opacity
    return np.asarray(tinted + (1 - opacity) * np.median(tinted[solid]))


def _without_desk(gray: Matrix) -> Matrix:
    """Where a side of the picture shows what the paper lies on, continue the paper over it."""
    height, width = gray.shape
    paper = np.median(gray[height // 4 : height - height // 4, width // 4 : width - width // 4])
    result = gray.copy()
    for turn in range(4):
        side = np.rot90(result, turn)
        off = np.abs(side - paper) > 0.25
        if off[:, 0].mean() > 0.9:
            edge = np.minimum(off.argmin(axis=1) + 4, side.shape[1] - 1)
            beyond = np.maximum(np.arange(side.shape[1]), edge[:, None])
            side[:] = np.take_along_axis(side, beyond, axis=1)
    # A bold digit can fill the middle too, but then there are no marks well inside it.
    marks = np.abs(result - paper) > 0.25
    has_digit = marks[2:-2, 2:-2].sum() == marks.sum() > 0
    return result if has_digit and np.mean(np.abs(gray - paper) < 0.25) > 0.4 else gray


def _ink(gray: Matrix) -> Matrix | None:
    """How much ink lies on each pixel, whether that is darker or lighter than the paper."""
    marks = _blurred(gray)
    rim = np.concatenate([marks[0], marks[-1], marks[:, 0], marks[:, -1]])
    marks = marks - _paper(marks, float(np.median(rim)))
    low, high = np.quantile(marks, [0.0003, 0.9997])
    marks = marks if high > -low else -marks
    peak, noise = max(high, -low), 1.48 * float(np.median(np.abs(marks)))
    if peak < max(FAINTEST, min(6 * noise, 0.4)):
        return None
    floor = max(0.25 * peak, min(3 * noise, 0.5 * peak))
    ink = ((marks - floor) / (0.7 * peak - floor)).clip(0, 1)
    return np.asarray(ink * _main_shapes(ink > 0.3), np.float32)


def _blurred(values: Matrix) -> Matrix:
    padded = np.pad(values, 1, mode="edge")
    across = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
    return np.asarray((across[:-2] + across[1:-1] + across[2:]) / 9)


def _paper(gray: Matrix, rim: float) -> Matrix:
    """The paper's brightness, as a gentle curve through the pixels that are not marks."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in gray.shape), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)
    few, values = terms[::4, ::4].reshape(-1, 6), gray[::4, ::4].ravel()
    curve = np.array([rim, 0, 0, 0, 0, 0])
    for _ in range(6):
        off = np.abs(values - few @ curve)
        bare = off <= 2.5 * np.quantile(off, 0.4) + 0.01
        curve = np.linalg.lstsq(few[bare], values[bare])[0]
    return np.asarray(terms @ curve)


def _main_shapes(inked: Mask) -> Mask:
    """Leave out specks, and a frame or shadow along the edge: keep the pieces of the digit."""
    cell = 4
    padded = np.pad(inked, [(0, -n % cell) for n in inked.shape])
    counts = padded.reshape(len(padded) // cell, cell, -1, cell).sum(axis=(1, 3))
    shapes = np.where(counts > 0, np.arange(1, counts.size + 1).reshape(counts.shape), 0)
    while not np.array_equal(shapes, grown := _largest_nearby(shapes) * (counts > 0)):
        shapes = grown
    sizes = np.bincount(shapes.ravel(), counts.ravel())
    inner = np.bincount(shapes[3:-3, 3:-3].ravel(), counts[3:-3, 3:-3].ravel(), len(sizes))
    if (inner > sizes / 2).any():
        sizes = sizes * (inner > sizes / 2)
    kept = _largest_nearby(((sizes > 0.07 * sizes.max())[shapes]).astype(int)) > 0
    return kept.repeat(cell, axis=0).repeat(cell, axis=1)[: len(inked), : inked.shape[1]]


def _largest_nearby(values: NDArray[np.int_]) -> NDArray[np.int_]:
    for _ in range(2):
        grown = values.copy()
        np.maximum(grown[1:], values[:-1], out=grown[1:])
        np.maximum(grown[:-1], values[1:], out=grown[:-1])
        values = grown.T
    return values


def _prepared(ink: Matrix) -> Matrix | None:
    """Thicken a thin pen to the pad's, fit the digit into its box, and center it by mass."""
    image = Image.fromarray((255 * ink).astype(np.uint8))
    box = image.point(lambda value: 255 * (value > 100)).getbbox()
    if box is None:
        return None
    longest = max(box[2] - box[0], box[3] - box[1])
    outline = np.hypot(*np.gradient(np.pad(ink, 1))).sum()
    missing = PEN_WIDTH / BOX * longest - 2 * ink.sum() / outline
    growth = max(int(0.5 * missing), 0)
    image = ImageOps.expand(image.crop(box), growth)
    for _ in range(growth):
        image = image.filter(ImageFilter.MaxFilter(3))
    size = [max(round(BOX * side / max(image.size)), 1) for side in image.size]
    small = image.resize((size[0], size[1]), Image.Resampling.LANCZOS).convert("F")
    canvas = Image.new("F", (SIDE, SIDE))
    canvas.paste(small, ((SIDE - size[0]) // 2, (SIDE - size[1]) // 2))
    way = way_to_middle(np.asarray(canvas))
    picture = np.asarray(canvas.rotate(0, translate=(round(way.real), round(way.imag))))
    return np.asarray(picture / picture.max(), np.float32)
