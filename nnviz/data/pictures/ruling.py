"""Finding the lines of ruled or squared paper among the marks on it, and taking them away."""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from nnviz.engine.arrays import Indices, Matrix

STEEPEST, THICKEST, MOST_POINTS = 0.4, 6, 30_000
Ruling = tuple[bool, float]
"""Whether its lines run down the picture and not across, and their slope."""


def ruled_angles(marks: Matrix, floor: float) -> list[Ruling]:
    found = ((down, _slope(marks.T if down else marks, floor)) for down in (False, True))
    return [(down, slope) for down, slope in found if slope is not None]


def without_ruling(marks: Matrix, rulings: list[Ruling], floor: float) -> Matrix:
    """A stroke keeps what is clearly darker than the lines, and where it crosses one."""
    if not rulings:
        return marks
    lines = np.zeros_like(marks)
    for down, slope in rulings:
        lines += _lines(marks.T, slope).T if down else _lines(marks, slope)
    rest = (marks - 1.15 * lines).clip(0)
    clear = rest > 0.6 * floor
    rest[clear] = marks[clear] - 0.4 * lines[clear]
    gap, bridged = 11 + max(marks.shape) // 350 * 2, rest
    for down, _ in rulings:
        bridged = np.maximum(bridged, ndimage.grey_closing(rest, (1, gap) if down else (gap, 1)))
    return np.asarray(np.minimum(marks, bridged))


def _slope(marks: Matrix, floor: float) -> float | None:
    """That of lines across the picture. One line must be longer, or fainter, than many."""
    height, width = marks.shape
    middle = marks[1:-1]
    rows, columns = np.nonzero(
        (middle > marks[:-2]) & (middle >= marks[2:]) & (middle > 0.6 * floor)
    )
    above, below = (marks[(rows + 1 + way) % height, columns] for way in (-THICKEST, THICKEST))
    is_thin = middle[rows, columns] > 2 * np.maximum(above, below)
    rows, columns = rows[is_thin], columns[is_thin]
    if len(rows) < width:
        return None
    every = len(rows) // MOST_POINTS + 1
    y, x, strengths = rows[::every], columns[::every], marks[rows + 1, columns][::every]

    def levels(slope: float) -> Indices:
        return np.asarray((y - slope * x + STEEPEST * 1.1 * width) / 2, int)

    def sharpness(slope: float) -> float:
        return float(np.square(np.bincount(levels(slope))).sum())

    slope = max(np.arange(-STEEPEST, STEEPEST, 0.006).tolist(), key=sharpness)
    slope = max((slope + np.arange(-0.006, 0.006, 0.0006)).tolist(), key=sharpness)
    cover = every * np.convolve(np.bincount(levels(slope)), np.ones(3), "same") / width
    long, fair = (ndimage.label(cover > share)[1] for share in (0.8, 0.5))
    on_a_line = strengths[cover[levels(slope)] > 0.8]
    is_faint = long and np.median(on_a_line) < 0.75 * strengths.max()
    if (lengths := height / width) > 1.4:
        # Across a strip, the digits' own strokes run from edge to edge. Ruling is denser or paler.
        is_pale = is_faint and np.median(on_a_line) < 0.55 * np.quantile(marks, 0.995)
        return slope if fair >= 5 * lengths or (is_pale and long >= max(3, 0.6 * lengths)) else None
    return slope if long >= 3 or is_faint or (fair >= 5 and height > 200) else None


def _lines(marks: Matrix, slope: float) -> Matrix:
    """What runs on across the picture for long, and is no darker than its lines usually are."""
    height, width = marks.shape
    shifts = np.round(slope * np.arange(width)).astype(int)
    tops = shifts.max() - shifts
    edges = [0, *(np.flatnonzero(np.diff(tops)) + 1).tolist(), width]
    # Each run of columns moves down by its own amount, which makes the lines level.
    runs = [(slice(tops[a], tops[a] + height), slice(a, b)) for a, b in pairwise(edges)]
    level = np.zeros((height + tops.max(), width), np.float32)
    for rows, columns in runs:
        level[rows, columns] = marks[:, columns]
    level = ndimage.maximum_filter1d(ndimage.uniform_filter1d(level, 5, axis=1), 5, axis=0)
    lines = ndimage.grey_opening(level, (1, width // 5 | 1))
    usual = (
        np.quantile(level[lines > 0.3 * np.quantile(lines, 0.995)], 0.75) if lines.max() > 0 else 0
    )
    # Toward the edges a line leaves the picture, and is short.
    lines = ndimage.maximum_filter1d(np.minimum(1.25 * lines, usual), width // 5 | 1, axis=1)
    return np.hstack([lines[run] for run in runs])
