"""Which pieces of ink make up each digit, and which digits each line."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from nnviz.engine.arrays import Matrix

MOST_PIECES, SAMPLES = 3000, 120


@dataclass(frozen=True, eq=False)
class Mark:
    """Some pieces together."""

    pieces: tuple[int, ...]
    points: Matrix
    """Rows of x and y, with y down."""
    is_blot: bool = False
    """Whether it is a dot or a patch, in which no stroke shows."""

    @cached_property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        (left, top), (right, bottom) = self.points.min(axis=0), self.points.max(axis=0)
        return float(left), float(top), float(right), float(bottom)

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]

    @property
    def middle(self) -> complex:
        return complex(self.box[0] + self.box[2], self.box[1] + self.box[3]) / 2

    @cached_property
    def is_straight(self) -> bool:
        across, along = np.linalg.eigvalsh(np.cov(self.points.T, bias=True))
        return bool(across <= 0.05 * along)

    @property
    def is_stem(self) -> bool:
        return self.height > 1.2 * self.width and self.is_straight

    @cached_property
    def is_elbow(self) -> bool:
        """Whether it runs down and then to the right, like an L."""
        points = self.points[:: len(self.points) // SAMPLES + 1] @ np.array([1, 1j])
        low = points[points.imag >= self.middle.imag]
        top, end = points[points.imag.argmin()], low[low.real.argmax()]
        if self.is_blot or self.is_straight or top == end:
            return False
        corner = points[((points - top) / (end - top)).imag.argmax()]
        path = np.r_[np.linspace(top, corner, 20), np.linspace(corner, end, 20)]
        misses = np.abs(points[:, None] - path).min(axis=1)
        return bool(np.quantile(misses, 0.9) < 0.2 * max(self.width, self.height))

    @property
    def is_plain(self) -> bool:
        return self.is_blot or self.is_straight or self.is_elbow

    def __or__(self, other: "Mark") -> "Mark":
        return Mark(self.pieces + other.pieces, np.vstack([self.points, other.points]))

    def distance(self, other: "Mark") -> float:
        own, theirs = (
            m.points[:: len(m.points) // SAMPLES + 1] @ np.array([1, 1j]) for m in (self, other)
        )
        return float(np.abs(own[:, None] - theirs).min())


def usual_height(marks: Sequence[Mark]) -> float:
    """Of the digits. Each piece counts by its own height, so that specks don't."""
    heights = np.sort([mark.height for mark in marks])
    weights = np.cumsum(heights**2)
    return float(heights[np.searchsorted(weights, weights[-1] / 2)])


def digits_among(
    marks: Sequence[Mark], doubtful: Sequence[Mark] = (), faint: Sequence[Mark] = ()
) -> tuple[list[Mark], list[Mark]]:
    """The digits, and the ink that is left out, apart from specks.

    What is small, faint or made of doubtful pieces alone is a digit only in line with other digits.
    Faint pieces never join the others, as most are the remains of ruled lines.
    """
    height, sure = usual_height(marks), {piece for mark in marks for piece in mark.pieces}
    digits, others, rest = list[Mark](), list[Mark](), list[Mark]()
    for mark in _joined(marks, doubtful, height):
        is_digit = mark.height >= 0.4 * height and not sure.isdisjoint(mark.pieces)
        (digits if is_digit else others).append(mark)
    others += [m for m in _joined([], faint, height) if not any(_overlaps(m, d) for d in digits)]
    for mark in others:
        is_sure, size = not sure.isdisjoint(mark.pieces), max(mark.width, mark.height)
        least = (0.3 if mark.is_straight else 0.2) if is_sure else 0.6
        is_beside = size >= 0.05 * height and any(_stands_beside(mark, d) for d in digits)
        if is_beside and not mark.is_blot and mark.height >= max(least * height, 0.7 * mark.width):
            digits.append(mark)
            continue
        # Away from the writing, a plain shape is a speck or a bit of ruling, unless it is large.
        is_writing = size >= 0.2 * height and not mark.is_plain
        if is_writing or (is_sure and (is_beside or size >= 0.6 * height)):
            rest.append(mark)
    return digits, rest


def _overlaps(mark: Mark, digit: Mark) -> bool:
    way = mark.middle - digit.middle
    return 2 * abs(way.real) < mark.width + digit.width and 2 * abs(way.imag) < digit.height


def _stands_beside(mark: Mark, digit: Mark) -> bool:
    way = mark.middle - digit.middle
    return (
        abs(way.imag) < 0.55 * digit.height - 0.25 * mark.height
        and digit.width / 2 < abs(way.real) < digit.width / 2 + 2.5 * digit.height
    )


def _joined(marks: Sequence[Mark], doubtful: Sequence[Mark], height: float) -> list[Mark]:
    """From the tallest down, each piece joins the nearest digit that it can be a part of."""
    digits = list[Mark]()
    middles, is_alone = np.zeros(0, complex), 0 < sum(m.height > height / 3 for m in marks) < 4
    for mark in sorted([*marks, *doubtful], key=lambda mark: -mark.height)[:MOST_PIECES]:
        near = np.flatnonzero(np.abs(middles - mark.middle) < 1.3 * max(height, mark.height))
        fits = {
            i: gap
            for i in near.tolist()
            if (gap := _gap_within(digits[i], mark, height, is_alone)) is not None
        }
        if fits:
            digits[min(fits, key=lambda i: fits[i])] |= mark
        else:
            digits.append(mark)
            middles = np.append(middles, mark.middle)
    return digits


def _gap_within(digit: Mark, piece: Mark, usual: float, is_alone: bool) -> float | None:
    """How far apart they are, if they may be one digit. With few pieces, that is likelier."""
    both, height = digit | piece, max(digit.height, 0.8 * usual)
    if both.height > 2.3 * height or both.width > max(1.35 * both.height, digit.width):
        return None
    shared = digit.width + piece.width - both.width
    gap = digit.distance(piece)
    if _is_open_four(digit, piece) or _is_open_four(piece, digit):
        # The arm belongs to this stem, even if the digit before it is nearer.
        return 0 if gap <= 0.35 * both.height else None
    if both.height > 1.55 * height:  # The two rings of an 8, unless all digits are that small.
        reach = 0.2 if shared > 0 and is_alone else -1
    elif _may_be_digit(piece, height) and shared < 0.5 * piece.width:
        reach = 0.07
    elif piece.is_stem and shared < 0 and 0.3 * height < piece.height < 0.5 * height:  # A small 1.
        reach = 0.12
    elif piece.height < 0.5 * height:  # A cap, a bar or a foot.
        reach = 0.35 if shared > 0 else 0.25
    elif piece.is_stem and digit.is_stem and piece.height > 0.7 * both.height:  # Two 1s.
        reach = 0.035
    elif piece.height < 0.8 * both.height and both.width < 1.1 * both.height:  # A broken stroke.
        reach = 0.25 if shared > 0 else 0.12
    elif shared > 0.6 * min(digit.width, piece.width):
        reach = 0.2
    else:
        reach = 0.14 if is_alone and both.width < both.height else 0.035
    return gap if gap <= reach * height else None


def _may_be_digit(piece: Mark, height: float) -> bool:
    """A small one, that is. The pieces that come off a digit are flat, or have one bend at most."""
    is_upright = max(0.2 * height, 0.8 * piece.width) < piece.height < 0.7 * height
    return is_upright and not piece.is_plain


def _is_open_four(arm: Mark, stem: Mark) -> bool:
    """An L that points at a stem on its right, which reaches further down."""
    return (
        arm.middle.real < stem.middle.real
        and min(arm.width, arm.height) > 0.2 * stem.height
        and stem.box[1] + 0.15 * stem.height < arm.box[3] < stem.box[3] - 0.12 * stem.height
        and stem.height > 0.6 * arm.height
        and stem.is_stem
        and arm.is_elbow
        and arm.points[arm.points[:, 1].argmin(), 0] < arm.box[2] - 0.15 * arm.width
    )


def in_lines(digits: Sequence[Mark]) -> tuple[list[list[Mark]], float]:
    """Top to bottom, each from left to right; and the slope of the lines."""
    slope = 0.0
    for _ in range(2):  # The slope that one round finds lets the next bridge wider gaps.
        lines: list[list[Mark]] = []
        for digit in sorted(digits, key=lambda digit: digit.middle.real):
            offs = [_off(line[-1], digit, slope) for line in lines]
            if offs and min(offs) < 0.6:
                lines[int(np.argmin(offs))].append(digit)
            else:
                lines.append([digit])
        # A small digit may stand high or low in its line.
        full = [[d for d in line if d.height >= 0.7 * usual_height(line)] for line in lines]
        ways = [line[-1].middle - line[0].middle for line in full if len(line) > 2]
        slope = float(np.median([way.imag / (way.real or 1) for way in ways])) if ways else 0
    lines.sort(
        key=lambda line: sum(d.middle.imag - slope * d.middle.real for d in line) / len(line)
    )
    return lines, slope


def _off(last: Mark, digit: Mark, slope: float) -> float:
    way = digit.middle - last.middle
    return abs(way.imag - slope * way.real) / (max(last.height, digit.height) or 1)


def written_lines(strokes: Sequence[ArrayLike]) -> list[list[list[int]]]:
    """For each line of a drawing and each digit in it, the numbers of its strokes."""
    paths = {i: path for i, s in enumerate(strokes) if len(path := np.reshape(s, (-1, 2)))}
    whole = [[list(paths)]] if paths else []
    if not 1 < len(paths) <= MOST_PIECES:
        return whole
    digits, _ = digits_among([Mark((i,), _evenly(path)) for i, path in paths.items()])
    if len(digits) < 2:
        return whole
    lines = in_lines(digits)[0]
    return [[sorted(digit.pieces) for digit in line] for line in lines]


def _evenly(path: Matrix) -> Matrix:
    along = np.r_[0, np.hypot(*np.diff(path, axis=0).T).cumsum()]
    places = np.linspace(0, along[-1], SAMPLES // 2 - 1)
    return np.column_stack([np.interp(places, along, each) for each in path.T])
