"""How much ink lies on each pixel of a photo, scan or screenshot, apart from its paper."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops
from scipy import ndimage

from nnviz.data.pictures.ruling import ruled_angles, without_ruling
from nnviz.engine.arrays import Matrix

SMALLEST_SIDE, LARGEST_SIDE = 320, 1400
FAINTEST = 0.07
"""Marks that differ from the paper by less than this share of black to white are not ink."""


def working_size(image: Image.Image) -> tuple[int, int]:
    scale = min(max(max(image.size), SMALLEST_SIDE), LARGEST_SIDE) / max(image.size)
    return max(round(scale * image.width), 1), max(round(scale * image.height), 1)


def ink_on(image: Image.Image, is_paper: bool = False) -> tuple[Matrix, Matrix] | None:
    """The ink, and apart from it the strokes that are much fainter. None if there is no ink.

    Both run from 0 to 1, at the working size. Ink may be light on dark, unless it is on paper.
    """
    gray = _gray(image)
    is_light = not is_paper and _is_light_on_dark(gray)
    gray = 1 - gray if is_light else gray
    reach = _reach(gray)
    marks, floor = _marks(gray, reach)
    if angles := ruled_angles(marks, floor):
        if image.mode == "RGB" and not is_light:  # Colored lines fade in their own color's light.
            brightest = reduce(ImageChops.lighter, image.split())
            paler, own_floor = _marks(_gray(brightest), reach)
            if _strength(paler, own_floor) > max(0.4 * _strength(marks, floor), 2 * own_floor):
                marks, floor, angles = paler, own_floor, ruled_angles(paler, own_floor)
        marks = without_ruling(marks, angles, floor)
    peak = _strength(marks, floor)
    if not peak:
        return None
    ink = _stretched(marks, peak, floor)
    faint = np.zeros_like(ink)
    numbers, _ = ndimage.label(marks > max(floor, 0.1 * peak), np.ones((3, 3)))
    for number, (rows, columns) in enumerate(ndimage.find_objects(numbers), 1):
        if max(rows.stop - rows.start, columns.stop - columns.start) < 8:
            continue
        box = tuple(slice(max(each.start - 3, 0), each.stop + 3) for each in (rows, columns))
        own = numbers[box] == number
        strength = float(np.quantile(marks[box][own], 0.8))
        if _is_shadow_tip(gray[box], own):
            ink[box][own] = 0
        # A thin pen comes out pale beside a thick one, so such a stroke is measured by itself.
        elif strength > 1.3 * floor and np.mean(ink[box][own] > 0.7) < 0.05:
            faint[box][own] = _stretched(marks[box][own], strength, floor)
            ink[box][own] = 0
    return ink, faint


def _is_shadow_tip(gray: Matrix, piece: NDArray[np.bool_]) -> bool:
    """A stroke has lighter paper all around it. A tip goes on into its shadow."""
    around = gray[ndimage.maximum_filter(piece, 7) & ~ndimage.maximum_filter(piece, 3)]
    if len(around) < 20:
        return False
    own, (darker, lighter) = np.quantile(gray[piece], 0.25), np.quantile(around, [0.25, 0.75])
    return bool(darker - own < 0.15 * (lighter - own))


def _stretched(marks: Matrix, peak: float, floor: float) -> Matrix:
    low = max(0.25 * peak, min(0.6 * floor, 0.5 * peak))
    return np.asarray(((marks - low) / (0.75 * peak - low)).clip(0, 1), np.float32)


def _gray(image: Image.Image) -> Matrix:
    """Brightness from 0 to 1 at the working size, with a transparent background filled in."""
    size = working_size(image)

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


def _reduced(gray: Matrix, side: int) -> tuple[Matrix, int]:
    factor = -(-max(gray.shape) // side)
    return ndimage.gaussian_filter(np.asarray(Image.fromarray(gray).reduce(factor)), 0.7), factor


def _paper(gray: NDArray[Any], reach: int) -> Matrix:
    """What is left once all dark marks that are narrower than `reach` are filled in.

    The edge of a shadow or of a desk stays where it is.
    """
    pad = reach // 2 + 1
    closed = ndimage.grey_closing(np.pad(gray, pad, "edge"), reach)[pad:-pad, pad:-pad]
    return np.asarray(closed)


def _is_light_on_dark(gray: Matrix) -> bool:
    """Taking away marks of the right kind leaves the flatter picture."""
    small, _ = _reduced(gray, 700)
    reach = max(small.shape) // 3 | 1

    def roughness(paper: Matrix) -> float:
        return float(sum(np.square(np.diff(paper, axis=axis)).sum() for axis in (0, 1)))

    papers = [ndimage.grey_closing(each, reach, mode="reflect") for each in (-small, small)]
    without_light, without_dark = map(roughness, papers)
    if max(without_light, without_dark) < 0.03 * roughness(small):
        # Writing that fills the picture leaves it flat either way. There is less ink than paper.
        return bool((papers[0] + small).sum() < (papers[1] - small).sum())
    return without_light < 0.8 * without_dark


def _reach(gray: Matrix) -> int:
    """A width that the pen's strokes fit into, and little more, or a shadow's tip would too.

    Each wider reach fills in more. Strokes make that gain rise and fall; a tip never ends.
    """
    small, factor = _reduced(gray, 480)
    reaches = [each for each in (1, 3, 5, 9, 15, 25, 41, 67, 109) if each < max(small.shape) / 2.5]
    filled = [np.square((_paper(small, each) - small - FAINTEST).clip(0)).sum() for each in reaches]
    gains = np.diff(filled)
    crests = [
        i
        for i in range(len(gains) - 1)
        if gains[i] > gains[i + 1] and gains[i] >= gains[max(i - 1, 0)]
    ]
    crests = [i for i in crests if gains[i] > 0.15 * gains[crests].max()]
    return factor * reaches[min(crests[-1] + 3, len(reaches) - 1) if crests else -1] | 1


def _marks(gray: Matrix, reach: int) -> tuple[Matrix, float]:
    """The share of the paper's light that each pixel takes away, and the least that counts."""
    smooth = ndimage.gaussian_filter(gray, 0.9)
    paper = _paper(smooth, reach)
    # Filling in a frame or a stroke along the edge would need what lies beyond it.
    if min(gray.shape) < 6 * reach:
        paper = np.maximum(
            paper,
            ndimage.grey_closing(smooth, reach, mode="constant", cval=np.quantile(smooth, 0.7)),
        )
    marks = (paper - smooth) / np.maximum(paper, 0.5 * np.quantile(paper[::8, ::8], 0.8) + 1e-3)
    low, grain = np.quantile(marks[::3, ::3], [0.1, 0.4])
    return marks - grain, max(FAINTEST, min(7 * float(grain - low), 0.4))


def _strength(marks: Matrix, floor: float) -> float:
    """That of a typical stroke's middle."""
    marked = marks[marks > floor]
    if len(marked) < 12:
        return 0
    return float(np.quantile(marked[marked > 0.45 * np.quantile(marked, 0.995)], 0.75))
