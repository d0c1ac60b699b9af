"""Finding a sheet of paper on a darker desk, and cutting it out."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from nnviz.engine.arrays import Matrix

Mask = NDArray[np.bool_]
Corners = NDArray[np.complex128]
"""Those of a polygon in order, each as x + y·j."""
SIDE = 300
"""The sheet is looked for in a picture of at most this many pixels a side."""
NARROWEST = 10
"""In those pixels."""


def sheet_in(image: Image.Image) -> Image.Image | None:
    """The paper alone, set straight. None if no paper stands out from a darker ground.

    Where that ground may be more writing, in a shadow, the whole picture is returned.
    """
    if min(image.size) < 48:
        return None
    if image.has_transparency_data and image.convert("RGBA").getchannel("A").histogram()[0]:
        return None
    if image.mode.startswith(("I", "F")):  # More than eight bits.
        deep = np.nan_to_num(np.asarray(image.convert("F")), posinf=0).clip(0)
        image = Image.fromarray((deep * (255 / (deep.max() or 1))).astype(np.uint8))
    image = image if image.mode in ("RGB", "L") else image.convert("RGB")
    small = image.reduce(-(-max(image.size) // SIDE))
    colors = np.asarray(small.convert("RGB"), np.float32) / 255
    gray = (colors.mean(axis=2) + colors.min(axis=2)) / 2  # Wood is less white than shaded paper.
    darkest, brightest = np.quantile(gray, [0.02, 0.995])
    levels = np.linspace(darkest, brightest, 20)[1:-1]
    # The lowest level that parts paper from desk keeps the paper's shaded parts too.
    for level, higher in pairwise(levels):
        if (paper := _paper_above(gray, level)) is not None:
            # At that level, though, the desk's brightest spots still cling to it.
            cleaner = _paper_above(gray, higher)
            if cleaner is not None and cleaner.sum() > 0.93 * paper.sum():
                paper = cleaner
            if not _may_be_shadow(colors, paper):
                tilt = float(np.angle(_squareness(_hull(paper), paper))) / 4
                return _cut_out(image, small, paper, tilt)
            # A shadow's edge says nothing of the tilt, and there may be writing in it.
            ground = ndimage.minimum_filter(~paper, 5)
            is_blank = np.sum((ndimage.grey_closing(gray, 9) - gray)[ground] > 0.02) < 5
            return _cut_out(image, small, paper, 0) if is_blank else image
    return None


def _paper_above(gray: Matrix, level: float) -> Mask | None:
    """All sheets that are brighter than `level`, if little else is as bright as they are."""
    numbers, _ = ndimage.label(ndimage.minimum_filter(gray > level, 3))
    sizes, paper = np.bincount(numbers.ravel())[1:], np.zeros(gray.shape, bool)
    for number in np.argsort(-sizes)[:4]:
        if 2 * NARROWEST**2 < sizes[number] < 0.97 * gray.size:
            bright = ndimage.maximum_filter(numbers == number + 1, 3)
            region = _without_holes(bright)
            if region.mean() < 0.97 and _is_sheet(gray, region, region & (gray <= level)):
                paper |= region
    if not paper.any():
        return None
    shaded, white, lit = np.quantile(gray[paper], [0.25, 0.5, 0.99])
    if shaded < max(1.1 * level, 0.35 * lit):  # Much of the desk is in it too.
        return None
    if _borders_reached(paper) > 2 and _width(~paper) < 0.06 * max(gray.shape):
        return None  # What is dark may be digits that reach the border.
    is_alone = paper[gray >= 0.95 * white].mean() > 0.75
    return paper if is_alone and np.median(gray[~paper]) < 0.85 * white else None


def _without_holes(region: Mask) -> Mask:
    """Nor the slits that are left by strokes which run off the paper."""
    numbers, _ = ndimage.label(~ndimage.grey_closing(np.pad(region, 5), 5))
    return np.asarray(numbers[5:-5, 5:-5] != numbers[0, 0])


def _is_sheet(gray: Matrix, region: Mask, holes: Mask) -> bool:
    """It has sharp, straight edges at about right angles, and only thin marks on it.

    A thick light 0 is round or has a wide hole, and a thick light 1 is long and blank.
    """
    corners = _hull(region)
    # Seen at a slant, a sheet's angles are less right, but it still has only four corners.
    least = 0.25 if _area(_four_of(corners)) > 0.93 * _area(corners) else 0.6
    if abs(_squareness(corners, region)) < least or region.sum() < 0.9 * _area(corners):
        return False
    rim = region & ~ndimage.minimum_filter(region, 3)
    steps = ndimage.minimum_filter(gray, 5)[rim] / ndimage.maximum_filter(gray, 5)[rim]
    width = _width(region)
    if np.mean(steps < 0.8) < 0.9 or width < NARROWEST or _width(holes) > 0.16 * width:
        return False
    is_long = region.sum() > 1.8 * width**2
    if not (is_long or _borders_reached(region)):
        return True
    marks = gray < 0.9 * ndimage.grey_closing(gray, int(0.2 * width) + 3)
    marks &= ndimage.minimum_filter(region, 5)
    pieces, _ = ndimage.label(marks, np.ones((3, 3)))
    tallest = max((rows.stop - rows.start for rows, _ in ndimage.find_objects(pieces)), default=0)
    if is_long and region.any(axis=1).sum() > region.any(axis=0).sum():
        # The grain of a chalk 1 is no writing: it is fine, or it is everywhere.
        return bool(tallest > max(4, 0.1 * width) and marks.sum() < 0.12 * region.sum())
    return bool(tallest > max(2, 0.02 * width))


def _hull(region: Mask) -> Corners:
    """The convex one. SciPy's takes longer to load than the whole search for a sheet."""
    rows = np.flatnonzero(region.any(axis=1))
    lefts, rights = region[rows].argmax(axis=1), region.shape[1] - region[rows, ::-1].argmax(axis=1)
    y = np.r_[rows[:-1], rows[-1] + 1]  # The last row counts by its lower edge.
    left, right = lefts + 1j * y, rights + 1j * y
    corners = list[complex]()
    for side in (left, right[::-1]):
        own = list[complex]()
        for point in side.tolist():
            while len(own) > 1 and ((own[-1] - own[-2]).conjugate() * (point - own[-1])).imag >= 0:
                own.pop()
            own.append(point)
        corners += own
    return np.array(corners)


def _area(corners: Corners) -> float:
    return float(abs((corners.conj() * np.roll(corners, 1)).imag.sum()) / 2)


def _four_of(corners: Corners) -> Corners:
    """The corner that adds the least area is dropped, until four are left."""
    while len(corners) > 4:
        before, after = np.roll(corners, 1) - corners, np.roll(corners, -1) - corners
        corners = np.delete(corners, np.abs((before.conj() * after).imag).argmin())
    return corners


def _squareness(corners: Corners, region: Mask) -> complex:
    """The mean of e^(4i·angle) along the sides, without those on the picture's border.

    A rectangle's sides agree, so that mean has length 1 and four times its tilt. A circle's is 0.
    """
    sides, (height, width) = np.roll(corners, -1) - corners, region.shape
    on_border = (sides.real == 0) & np.isin(corners.real, (0, width))
    on_border |= (sides.imag == 0) & np.isin(corners.imag, (0, height))
    lengths = np.abs(sides) * ~on_border
    return complex(lengths @ np.exp(4j * np.angle(sides)) / (lengths.sum() or 1))


def _width(region: Mask) -> float:
    """That of the largest circle that fits in."""
    if not region.any():
        return 0
    [box] = ndimage.find_objects(region.astype(np.uint8))
    return 2 * float(ndimage.distance_transform_edt(np.pad(region[box], 1)).max()) - 1


def _borders_reached(region: Mask) -> int:
    return sum(bool(side.any()) for side in (region[0], region[-1], region[:, 0], region[:, -1]))


def _may_be_shadow(colors: Matrix, paper: Mask) -> bool:
    """A shadow runs on across the picture, and leaves the paper's hue and smoothness."""
    if _borders_reached(paper) < 2:
        return False
    lit, shaded = (np.median(colors[part], axis=0) + 1e-3 for part in (paper, ~paper))
    gray = colors.mean(axis=2)
    grain = np.abs(gray - ndimage.median_filter(gray, 5))
    is_smooth = np.median(grain[~paper]) < 2 * np.median(grain[paper]) + 0.004
    shares = shaded / lit
    return bool(is_smooth and shares.mean() > 0.3 and np.ptp(shares) < 0.35 * shares.mean())


def _cut_out(image: Image.Image, small: Image.Image, paper: Mask, tilt: float) -> Image.Image:
    """What remains of the desk in the corners takes the color of the nearest paper."""
    inner = ndimage.minimum_filter(paper, 3, mode="constant")
    y, x = np.nonzero(inner)
    turn = np.exp(1j * tilt)
    scale = image.width / small.width
    places = (x + 0.5 + 1j * (y + 0.5)) / turn
    corner = complex(places.real.min(), places.imag.min()) * turn
    size = round(scale * np.ptp(places.real)) + 1, round(scale * np.ptp(places.imag)) + 1

    def straight(picture: Image.Image, step: int = 1) -> Image.Image:
        """Every `step`th pixel of the sheet, from the large picture or a small one."""
        zoom = picture.width / image.width
        way, start = turn * zoom * step, corner * scale * zoom
        matrix = way.real, -way.imag, start.real, way.imag, way.real, start.imag
        own = -(-size[0] // step), -(-size[1] // step)
        return picture.transform(own, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)

    pixels = np.asarray(small)
    blank = Image.fromarray(ndimage.grey_closing(pixels, (7, 7, 1)[: pixels.ndim]))
    mask, step = Image.fromarray(inner).convert("L"), round(scale)
    is_desk = np.asarray(straight(mask, step)) < 255
    nearest = ndimage.distance_transform_edt(is_desk, return_distances=False, return_indices=True)
    filling = Image.fromarray(np.asarray(straight(blank, step))[tuple(nearest)])
    solid = straight(mask).point(lambda value: 255 * (value > 250))
    return Image.composite(straight(image), filling.resize(size, Image.Resampling.BILINEAR), solid)
